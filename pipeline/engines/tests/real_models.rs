//! The real voice speaks and the real recogniser listens.
#![allow(clippy::unwrap_used)]

use std::{env, path::PathBuf};

use futures_util::TryStreamExt;
use wilco_engines::{
    Language, Piper, RECOGNITION_RATE, Recogniser, Recognition, Scheduler, Sound, Transcript, Urgency, Voice, Whisper,
    models::{DEFAULT_ENDPOINT, ModelStore},
};
use wilco_redact::Redactor;

async fn model(name: &str) -> PathBuf {
    let folder = env::var_os("WILCO_MODELS").map_or(env::home_dir().unwrap().join(".cache/wilco/models"), Into::into);
    ModelStore { folder, endpoint: DEFAULT_ENDPOINT.into(), offline_source: None }
        .ensure(name, None, &|_| {})
        .await
        .unwrap()
}

async fn recognise(whisper: &Whisper, samples: &[f32]) -> Transcript {
    let (samples, hot_words) = (samples.to_vec(), Vec::new());
    whisper.recognise(Recognition { samples, hot_words, urgency: Urgency::Waiting, more_to_come: false }).await.unwrap()
}

fn clip(name: &str) -> Vec<f32> {
    let clip =
        hound::WavReader::open(format!("{}/../../audio-fixtures/{name}.wav", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert_eq!(clip.spec().sample_rate, RECOGNITION_RATE);
    clip.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0).collect()
}

#[tokio::test]
async fn a_clip_is_recognised_and_what_is_no_sound_is_not_with_speech() {
    for language in [Language::En, Language::Auto] {
        let whisper = Whisper::load(&model("whisper-base").await, language, Scheduler::start().unwrap()).unwrap();
        assert!(recognise(&whisper, &clip("note")).await.text.contains("the dentist on Friday"));
        for nothing in [&[][..], &[0.0; 32_000], &[f32::NAN; 999], &[f32::INFINITY]] {
            assert_eq!(recognise(&whisper, nothing).await.text, "");
        }
    }
}

#[tokio::test]
async fn the_pass_before_changes_no_word_and_a_sentence_cut_short_sounds_unfinished_with_speech() {
    let whisper = Whisper::load(&model("whisper-base").await, Language::En, Scheduler::start().unwrap()).unwrap();
    let (note, other) = (clip("note"), clip("question"));
    let whole = recognise(&whisper, &note).await;
    for before in [&note[..], &note[..note.len() / 2], &other] {
        recognise(&whisper, before).await;
        assert_eq!(recognise(&whisper, &note).await.text, whole.text);
    }
    let cut = recognise(&whisper, &other[..other.len() * 7 / 10]).await;
    assert!(whole.sentence_ended.unwrap() > 0.8 && cut.sentence_ended.unwrap() < 0.5, "{whole:?} {cut:?}");
}

#[tokio::test]
async fn speech_starts_at_once_and_comes_in_growing_pieces_with_speech() {
    let piper = Piper::load(&model("en_US-ljspeech-medium").await, Scheduler::start().unwrap()).unwrap();
    let say = |text| piper.speak(Redactor::default().redact(text)).try_collect::<Vec<Sound>>();
    let sounds = say("The change to the export page is ready for your review.").await.unwrap();
    let seconds: Vec<f32> = sounds.iter().map(|sound| sound.samples.len() as f32 / sound.rate as f32).collect();
    assert!(seconds[0] < 0.3 && seconds[1] > seconds[0], "{seconds:?}");
    assert!((2.0..5.0).contains(&seconds.iter().sum::<f32>()), "{seconds:?}");
    assert!(sounds[0].samples[0].abs() > 0.001);
    assert_eq!(say("Again.").await.unwrap()[0].samples, say("Again.").await.unwrap()[0].samples);
    assert!(say("🎉 ...").await.unwrap().is_empty());
    assert!(say("记下了。").await.unwrap_err().to_string().contains("only English"));
}

#[test]
fn a_file_that_is_no_model_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let whisper = Whisper::load(file.path(), Language::En, Scheduler::start().unwrap()).err().unwrap();
    let piper = Piper::load(file.path(), Scheduler::start().unwrap()).err().unwrap();
    for message in [whisper.to_string(), piper.to_string()] {
        assert!(message.contains(file.path().to_str().unwrap()) && message.contains("config.toml"), "{message}");
    }
}

/// The expected values are the start of what `transformers` 5.9 gives in 32 bits for the text in lower case, as Wilco reads it.
#[tokio::test]
async fn the_encoder_in_8_bits_agrees_with_the_reference_with_speech() {
    let encoder = wilco_meaning::Encoder::load(&model(wilco_engines::meaning::NAME).await).unwrap();
    for (text, expected) in [
        ("Pay the electricity bill", [0.049, 0.063, 0.007, 0.013, 0.066, -0.032, 0.055, -0.001]),
        ("I've settled the POWER bill, café & all…", [0.039, 0.04, 0.044, -0.001, 0.036, -0.022, 0.057, 0.0]),
        ("明天下午三点给老王打电话", [0.027, 0.094, 0.046, 0.007, 0.058, -0.008, -0.015, 0.029]),
        ("rename parse_row to parse_line in src/io.rs", [0.028, 0.048, -0.003, -0.004, 0.049, 0.015, 0.07, 0.003]),
    ] {
        let found = encoder.meaning(text).unwrap();
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.008), "{text}: {:?}", &found[..8]);
    }
}
