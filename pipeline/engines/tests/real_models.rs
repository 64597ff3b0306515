//! The real voice speaks and the real recogniser listens.
#![allow(clippy::unwrap_used)]

use std::{env, path::PathBuf, sync::Arc};

use futures_util::TryStreamExt;
use wilco_engines::{
    Kokoro, Language, Parakeet, Piper, RECOGNITION_RATE, Recogniser, Recognition, Scheduler, Sound, Terms, Transcript,
    Voice, Whisper,
    models::{DEFAULT_ENDPOINT, Kind, ModelStore},
};
use wilco_redact::Redactor;

async fn model(name: &str) -> PathBuf {
    let folder = env::var_os("WILCO_MODELS").map_or(env::home_dir().unwrap().join(".cache/wilco/models"), Into::into);
    ModelStore { folder, endpoint: DEFAULT_ENDPOINT.into(), offline_source: None }
        .ensure(name, Kind::ALL, &|_| {})
        .await
        .unwrap()
        .file
}

async fn recognise(recogniser: &impl Recogniser, samples: &[f32]) -> Transcript {
    recogniser.recognise(Recognition { samples: samples.to_vec(), ..Recognition::default() }).await.unwrap()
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
        let whisper = Whisper::load(model("whisper-base").await, language, &Scheduler::start().unwrap()).await.unwrap();
        assert!(recognise(&whisper, &clip("note")).await.text.contains("the dentist on Friday"));
        for nothing in [&[][..], &[0.0; 32_000], &[f32::NAN; 999], &[f32::INFINITY]] {
            assert_eq!(recognise(&whisper, nothing).await.text, "");
        }
    }
}

/// With this much silence before it, the quick pass writes "( ( (" to its limit, and is sure of it.
#[tokio::test]
async fn a_pass_that_runs_away_is_made_again_with_speech() {
    let whisper = Whisper::load(model("whisper-base").await, Language::En, &Scheduler::start().unwrap()).await.unwrap();
    let mut samples = [vec![0.0; 877], clip("yes")].concat();
    samples.resize(15_616, 0.0);
    assert_eq!(recognise(&whisper, &samples).await.text, "Yes, go ahead.");
}

#[tokio::test]
async fn the_pass_before_changes_no_word_and_a_sentence_cut_short_sounds_unfinished_with_speech() {
    let whisper = Whisper::load(model("whisper-base").await, Language::En, &Scheduler::start().unwrap()).await.unwrap();
    let (note, other) = (clip("note"), clip("question"));
    let whole = recognise(&whisper, &note).await;
    for before in [&note[..], &note[..note.len() / 2], &other] {
        recognise(&whisper, before).await;
        assert_eq!(recognise(&whisper, &note).await.text, whole.text);
    }
    let cut = recognise(&whisper, &other[..other.len() * 7 / 10]).await;
    assert!(whole.odds_of_end.unwrap() > 0.0 && cut.odds_of_end.unwrap() < -1.2, "{whole:?} {cut:?}");
}

#[tokio::test]
async fn speech_starts_at_once_and_comes_in_growing_pieces_with_speech() {
    let piper = Piper::load(model("en_US-ljspeech-medium").await, 1.0, &Scheduler::start().unwrap()).await.unwrap();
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

#[tokio::test]
async fn a_file_that_is_no_model_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let whisper = Whisper::load(file.path().into(), Language::En, &Scheduler::start().unwrap()).await.err().unwrap();
    let piper = Piper::load(file.path().into(), 1.0, &Scheduler::start().unwrap()).await.err().unwrap();
    for message in [whisper.to_string(), piper.to_string()] {
        assert!(message.contains(file.path().to_str().unwrap()) && message.contains("choose another"), "{message}");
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

/// By straight lines, which is good enough for a recogniser.
fn at_recognition_rate(sounds: &[Sound]) -> Vec<f32> {
    let (samples, step) =
        (Vec::from_iter(sounds.iter().flat_map(|it| &it.samples)), sounds[0].rate as f32 / RECOGNITION_RATE as f32);
    let between =
        |at: f32| Some(**samples.get(at as usize)? * (1.0 - at.fract()) + **samples.get(at as usize + 1)? * at.fract());
    [0.0; 4000].into_iter().chain((0..).map_while(|index| between(index as f32 * step))).chain([0.0; 4000]).collect()
}

async fn spoken(voice: &impl Voice, text: &str) -> Vec<f32> {
    at_recognition_rate(&voice.speak(Redactor::default().redact(text)).try_collect::<Vec<_>>().await.unwrap())
}

#[tokio::test]
async fn kokoro_is_understood_in_english_and_mandarin_with_speech() {
    let scheduler = Scheduler::start().unwrap();
    let kokoro = Kokoro::load(model("kokoro").await, "af_heart".into(), 1.0, &scheduler).await.unwrap();
    let whisper = Whisper::load(model("whisper-base").await, Language::Auto, &scheduler).await.unwrap();
    for (text, expected) in [
        ("The page is ready for your review.", "ready for your review"),
        ("明天下午给银行打电话。", "下午给银行打电话"),
    ] {
        let sound = spoken(&kokoro, text).await;
        let heard = recognise(&whisper, &sound).await.text;
        assert!(sound.iter().all(|sample| sample.is_finite()) && heard.contains(expected), "{heard}");
    }
    assert!(kokoro.speak(Redactor::default().redact("🎉 ...")).try_collect::<Vec<_>>().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_faster_voice_takes_less_time_with_speech() {
    let mut lengths = Vec::new();
    for speed in [0.75, 1.5] {
        let piper =
            Piper::load(model("en_US-ljspeech-medium").await, speed, &Scheduler::start().unwrap()).await.unwrap();
        lengths.push(spoken(&piper, "The change to the export page is ready for your review.").await.len());
    }
    assert!(lengths[0] > lengths[1] * 4 / 3, "{lengths:?}");
}

async fn knows_the_terms_and_invents_none(recogniser: &impl Recogniser, scheduler: &Scheduler) {
    let voice = Kokoro::load(model("kokoro").await, "af_heart".into(), 1.0, scheduler).await.unwrap();
    let terms = Arc::new(Terms::new(["kubelet", "pydantic", "tokio", "dentyx", "frydai"].map(String::from)));
    let with_terms = async |samples| {
        let request = Recognition { samples, terms: terms.clone(), ..Recognition::default() };
        recogniser.recognise(request).await.unwrap().text.to_lowercase()
    };
    let sound = spoken(&voice, "Add a test for the kubelet handler.").await;
    let (without, with) = (recognise(recogniser, &sound).await.text.to_lowercase(), with_terms(sound).await);
    assert!(!without.contains("kubelet") && with.contains("kubelet"), "{without} {with}");
    for sound in [clip("note"), spoken(&voice, "Don't be so pedantic about the flight to Tokyo.").await] {
        assert_eq!(recognise(recogniser, &sound).await.text.to_lowercase(), with_terms(sound).await);
    }
}

#[tokio::test]
async fn whisper_knows_the_terms_and_invents_none_with_speech() {
    let scheduler = Scheduler::start().unwrap();
    let whisper = Whisper::load(model("whisper-base").await, Language::En, &scheduler).await.unwrap();
    knows_the_terms_and_invents_none(&whisper, &scheduler).await;
}

#[tokio::test]
#[ignore = "it downloads 2.5 GB: make test-parakeet"]
async fn parakeet_knows_the_terms_and_hears_nothing_in_noise() {
    let scheduler = Scheduler::start().unwrap();
    let witness = Whisper::load(model("whisper-base").await, Language::En, &scheduler).await.unwrap();
    let parakeet = Parakeet::load(model("parakeet-v3").await, witness.into(), Language::En, &scheduler).await.unwrap();
    knows_the_terms_and_invents_none(&parakeet, &scheduler).await;
    let hiss = Vec::from_iter(
        (0..20_000_u32).map(|i| (i.wrapping_mul(i).wrapping_mul(0x9e37_79b1) >> 16) as f32 / 262_144.0 - 0.125),
    );
    for nothing in [&[][..], &[0.5], &[0.0; 32_000], &[f32::NAN; 999], &hiss] {
        assert_eq!(recognise(&parakeet, nothing).await.text, "");
    }
    // By itself, it adds ", the".
    assert_eq!(recognise(&parakeet, &clip("short-answer")).await.text.trim_end_matches('.'), "The second one");
    let speech = clip("repeated");
    for start in (0..speech.len() - 24_000).step_by(2400) {
        assert_ne!(recognise(&parakeet, &speech[start..][..24_000]).await.text, "", "from {start}");
    }
    assert!(recognise(&parakeet, &clip("question").repeat(20)).await.text.contains("weather on the moon"));
}

/// The expected words, and values at even steps through the encoder's output, are those of `ParakeetForTDT` in
/// `transformers` 5.9, in 32 bits. The values' root mean square is 0.2.
#[tokio::test]
#[ignore = "it downloads 2.5 GB: make test-parakeet"]
async fn parakeet_in_8_bits_agrees_with_the_reference() {
    let parakeet = wilco_parakeet::Model::load(&model("parakeet-v3").await).unwrap();
    for (name, words, values) in [
        (
            "question",
            "Tell me about the weather on the moon.",
            [-0.32, -0.01, 0.11, -0.1, 0.11, 0.04, 0.16, 0.21, -0.05, -0.19, 0.04, -0.09, 0.27, 0.21, -0.02, -0.03],
        ),
        (
            "repeated",
            "Note this for me, call the dentist by the end of the month, and pay the rent by the end of the month.",
            [-0.12, 0.05, 0.07, 0.21, 0.18, 0.14, -0.12, 0.04, -0.13, 0.44, 0.21, 0.27, 0.12, 0.32, 0.03, 0.01],
        ),
    ] {
        let frames = parakeet.encode(&clip(name), &|| true).unwrap();
        let errors = Vec::from_iter(frames.iter().step_by(frames.len() / 16).zip(values).map(|(a, b)| (a - b).abs()));
        assert!(errors.iter().sum::<f32>() / 16.0 < 0.02, "{name}: {errors:?}");
        assert_eq!(parakeet.transcribe(&clip(name), true, &|| true).unwrap().text.trim(), words);
    }
}
