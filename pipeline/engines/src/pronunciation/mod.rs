//! From text to the phonemes that the local voices were trained on, with no outside program.

mod guess;
pub mod mandarin;
mod normalise;
mod numbers;

use misaki_rs::{G2P, Language, g2p::G2PError, lexicon::PhonemeEntry};

pub use self::guess::WORDS;
use self::{guess::Guesser, normalise::for_speech};

/// Writes misaki's symbols, in which a diphthong or an affricate is one letter.
pub struct English {
    g2p: Box<G2P>,
    pub is_american: bool,
}

impl English {
    pub fn new(is_american: bool) -> Self {
        let language = if is_american { Language::EnglishUS } else { Language::EnglishGB };
        let mut g2p = Box::new(G2P::with_fallback(language, Some(Box::new(Guesser))));
        let ours =
            WORDS.pronunciations.iter().map(|(word, sounds)| (word.clone(), PhonemeEntry::Simple(sounds.clone())));
        g2p.lexicon.golds.extend(ours);
        Self { g2p, is_american }
    }

    pub fn phonemes(&self, text: &str) -> Result<String, G2PError> {
        self.g2p.g2p(&for_speech(text)).map(|(phonemes, _)| phonemes)
    }
}
