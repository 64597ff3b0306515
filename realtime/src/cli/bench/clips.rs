//! The recordings to play, and where the speech in each ends.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;
use wilco_model::Language;
use wilco_pipeline::{
    audio::{resample, wav},
    engines::RECOGNITION_RATE,
};

/// 20 ms, as a browser sends.
pub const FRAME: usize = RECOGNITION_RATE as usize / 50;
/// A frame is loud within 25 dB of the loudest.
const LOUD_SHARE: f32 = 1.0 / 316.0;
/// A shorter run of loud frames is a click.
const LEAST_RUN: usize = 3;

pub struct Clip {
    pub name: String,
    pub text: Option<String>,
    pub frames: Vec<[f32; FRAME]>,
    /// Judged by level alone, so that the detector under test has no say in it.
    pub last_loud_frame: usize,
}

impl Clip {
    pub fn seconds(&self) -> f64 {
        (self.frames.len() * FRAME) as f64 / f64::from(RECOGNITION_RATE)
    }
}

#[derive(Deserialize)]
struct Listed {
    file: PathBuf,
    text: Option<String>,
    lang: Option<Language>,
}

/// From a manifest, only the clips that have a transcript and are in `language`.
pub fn load(folder: &Path, language: Language) -> Result<Vec<Clip>> {
    let mut listed = Vec::new();
    if let Ok(manifest) = fs::read_to_string(folder.join("manifest.jsonl")) {
        let lines =
            (1..).zip(manifest.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
        for (number, line) in lines {
            listed
                .push(serde_json::from_str::<Listed>(line).with_context(|| format!("manifest.jsonl, line {number}"))?);
        }
        listed.retain(|clip| {
            clip.text.is_some() && (language == Language::Auto || clip.lang.is_none_or(|lang| lang == language))
        });
    } else {
        for entry in fs::read_dir(folder).with_context(|| format!("could not read the folder {}", folder.display()))? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wav")) {
                let text = fs::read_to_string(path.with_extension("txt")).ok();
                listed.push(Listed { file: path.file_name().unwrap_or_default().into(), text, lang: None });
            }
        }
        listed.sort_by(|a, b| a.file.cmp(&b.file));
    }
    listed.into_iter().map(|Listed { file, text, .. }| read(&folder.join(file), text)).collect()
}

fn read(path: &Path, text: Option<String>) -> Result<Clip> {
    let sound = wav::read(path)?;
    let frames = resample(&sound.samples, sound.rate, RECOGNITION_RATE)?.as_chunks().0.to_vec();
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Clip { name, text, last_loud_frame: last_loud_frame(&frames), frames })
}

fn last_loud_frame(frames: &[[f32; FRAME]]) -> usize {
    // The difference between samples, so that hum does not count.
    let energies: Vec<f32> = frames.iter().map(|frame| frame.windows(2).map(|s| (s[1] - s[0]).powi(2)).sum()).collect();
    let loud = energies.iter().copied().fold(0.0, f32::max) * LOUD_SHARE;
    energies
        .windows(LEAST_RUN)
        .rposition(|run| run.iter().all(|&energy| energy > loud))
        .map_or(0, |at| at + LEAST_RUN - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speech_ends_before_hum_and_clicks() {
        let (voice, hum) = (std::array::from_fn(|i| (i as f32 * 0.5).sin()), [0.5; FRAME]);
        assert_eq!(last_loud_frame(&[hum, voice, voice, voice, voice, hum, hum, voice, hum]), 4);
    }
}
