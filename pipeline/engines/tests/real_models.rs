//! The real voice speaks and the real recogniser listens.
#![allow(clippy::unwrap_used)]

use std::{env, path::PathBuf};

use futures_util::TryStreamExt;
use wilco_engines::{
    Language, Piper, RECOGNITION_RATE, Recogniser, Recognition, Scheduler, Sound, Urgency, Voice, Whisper,
    models::{DEFAULT_ENDPOINT, ModelStore},
};
use wilco_redact::Redactor;

async fn model(name: &str) -> PathBuf {
    let folder = env::var_os("WILCO_MODELS").map_or(env::home_dir().unwrap().join(".cache/wilco/models"), Into::into);
    ModelStore { folder, endpoint: DEFAULT_ENDPOINT.into() }.ensure(name, None, &|_| {}).await.unwrap()
}

async fn recognise(whisper: &Whisper, samples: Vec<f32>) -> String {
    let request = Recognition { samples, hot_words: Vec::new(), urgency: Urgency::Waiting, more_to_come: false };
    whisper.recognise(request).await.unwrap().text
}

#[tokio::test]
async fn a_clip_is_recognised_and_silence_is_not() {
    let whisper = Whisper::load(&model("whisper-base").await, Language::En, Scheduler::start().unwrap()).unwrap();
    let clip = hound::WavReader::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../audio-fixtures/note.wav")).unwrap();
    assert_eq!(clip.spec().sample_rate, RECOGNITION_RATE);
    let samples = clip.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0).collect();
    assert!(recognise(&whisper, samples).await.contains("the dentist on Friday"));
    assert_eq!(recognise(&whisper, vec![0.0; 32_000]).await, "");
    assert_eq!(recognise(&whisper, Vec::new()).await, "");
}

#[tokio::test]
async fn speech_starts_at_once_and_comes_in_growing_pieces() {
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
