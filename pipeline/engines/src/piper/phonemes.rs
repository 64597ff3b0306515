//! Text to the IPA symbols that Piper voices were trained on, which are espeak-ng's.

use std::{
    error::Error,
    io::Write,
    process::{Command, Stdio},
};

use crate::pronunciation::English;

/// misaki writes diphthongs and affricates as single letters.
const TO_ESPEAK: &[(&str, &str)] = &[
    ("A", "eɪ"),
    ("I", "aɪ"),
    ("W", "aʊ"),
    ("Y", "ɔɪ"),
    ("Q", "əʊ"),
    ("O", "oʊ"),
    ("T", "ɾ"),
    ("ʤ", "dʒ"),
    ("ʧ", "tʃ"),
    ("ᵊ", "ə"),
    ("ɛː", "eə"),
    ("—", ","),
    ("…", "."),
];
const AMERICAN_TO_ESPEAK: &[(&str, &str)] =
    &[("ɜɹ", "ɜː"), ("əɹ", "ɚ"), ("ˈi", "ˈiː"), ("u", "uː"), ("ɑ", "ɑː"), ("ɔɹ", "ɔːɹ")];

pub enum Phonemiser {
    English(English),
    /// Other languages need the `espeak-ng` program, whose licence keeps it out of the binary.
    Espeak {
        voice: String,
    },
}

impl Phonemiser {
    pub fn for_voice(espeak_voice: &str) -> Result<Self, Box<dyn Error>> {
        if espeak_voice != "en" && !espeak_voice.starts_with("en-") {
            espeak(espeak_voice, "a")?;
            return Ok(Self::Espeak { voice: espeak_voice.to_owned() });
        }
        Ok(Self::English(English::new(espeak_voice == "en-us")))
    }

    pub fn phonemes(&self, text: &str) -> Result<String, Box<dyn Error>> {
        match self {
            Self::Espeak { voice } => espeak(voice, text),
            Self::English(_) if text.contains(wilco_redact::is_han) => {
                Err("this voice speaks only English; choose Chinese or a Kokoro voice in the settings".into())
            }
            Self::English(english) => {
                let accent = if english.is_american { AMERICAN_TO_ESPEAK } else { &[] };
                let phonemes = english.phonemes(text)?;
                Ok(accent.iter().chain(TO_ESPEAK).fold(phonemes, |phonemes, (from, to)| phonemes.replace(from, to)))
            }
        }
    }
}

fn espeak(voice: &str, text: &str) -> Result<String, Box<dyn Error>> {
    let mut program = Command::new("espeak-ng")
        .args(["-q", "--ipa", "--stdin", "-v", voice])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| format!("a voice that is not English needs the espeak-ng program; install it ({error})"))?;
    let written = program.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
    let output = program.wait_with_output()?;
    if !output.status.success() {
        return Err(format!("espeak-ng has no voice called {voice:?}").into());
    }
    written.transpose()?;
    // It prints a line for each clause, and marks a change of language as "(en)".
    let printed = String::from_utf8_lossy(&output.stdout);
    let unmarked: String = printed.split(['(', ')']).step_by(2).collect();
    Ok(unmarked.lines().map(str::trim).collect::<Vec<_>>().join(", ") + ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_is_dropped() {
        let english = Phonemiser::for_voice("en").unwrap();
        for (text, sound) in [
            ("Kubernetes", "kˌuːbənˈɛtiːz"),
            ("WiFi", "faɪ"),
            ("at 3:45", "fˈɔːti"),
            ("main.rs", "dˈɒt"),
            ("npm", "ˈɛn"),
            ("blorptastic", "blˈɔːp"),
            ("$3.14", "dˈɒlə"),
            ("v1.2.3", "pˈɔɪnt"),
            ("café", "kˈaf"),
            ("user_id", "jˈuːzə"),
            ("87%", "sˈɛnt"),
        ] {
            let phonemes = english.phonemes(text).unwrap();
            assert!(
                phonemes.replace('ˌ', "").contains(&sound.replace('ˌ', "")) && !phonemes.contains('❓'),
                "{text}: {phonemes}"
            );
        }
    }
}
