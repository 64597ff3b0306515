//! The engines on whole sounds and texts, outside any call.

use futures_util::TryStreamExt;
use wilco_engines::{EngineError, RECOGNITION_RATE, Recogniser, Recognition, Sound, Urgency, Voice};
use wilco_redact::Redactor;

use crate::{
    audio::{AudioError, Detector, FRAME, FRAME_MS, VadKind, resample},
    text,
    turns::join,
};

const LONGEST_PIECE: usize = 25_000 / FRAME_MS as usize;
/// A long recording is cut at the quietest stretch of this many frames in the second half of a piece.
const PAUSE: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Audio(#[from] AudioError),
    #[error(transparent)]
    Engine(#[from] EngineError),
}

pub async fn transcribe(recogniser: &dyn Recogniser, sound: &Sound) -> Result<String, FileError> {
    let samples = resample(&sound.samples, sound.rate, RECOGNITION_RATE)?;
    let (mut rest, mut texts, mut detector) =
        (samples.as_chunks::<FRAME>().0, Vec::new(), Detector::new(VadKind::default()));
    while !rest.is_empty() {
        let energy = |&start: &usize| rest[start..start + PAUSE].as_flattened().iter().map(|s| s * s).sum::<f32>();
        let quietest = || (LONGEST_PIECE / 2..LONGEST_PIECE - PAUSE).min_by(|a, b| energy(a).total_cmp(&energy(b)));
        let cut = if rest.len() > LONGEST_PIECE { quietest().unwrap_or_default() + PAUSE / 2 } else { rest.len() };
        let piece;
        (piece, rest) = rest.split_at(cut);
        // The recogniser would invent words for silence.
        if piece.iter().filter(|frame| detector.is_speech(frame)).count() > 0 {
            let request = Recognition {
                samples: piece.as_flattened().to_vec(),
                urgency: Urgency::Background,
                ..Recognition::default()
            };
            texts.push(recogniser.recognise(request).await?.text);
        }
    }
    Ok(join(texts.iter().map(String::as_str)))
}

/// As in a call, the text is redacted and cut into clauses first.
pub async fn say(voice: &dyn Voice, text: &str, redactor: &Redactor, rate: u32) -> Result<Sound, FileError> {
    let mut samples = Vec::new();
    for clause in text::clauses(text, redactor) {
        let sounds: Vec<Sound> = voice.speak(clause).try_collect().await?;
        let whole: Vec<f32> = sounds.iter().flat_map(|sound| &sound.samples).copied().collect();
        samples.extend(resample(&whole, sounds.first().map_or(rate, |sound| sound.rate), rate)?);
    }
    Ok(Sound { rate, samples })
}
