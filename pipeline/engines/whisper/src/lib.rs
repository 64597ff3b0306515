//! Whisper on rten's kernels, arranged for a conversation: a pass costs what its sound is long, reuses the words of
//! the pass before, and can be stopped at any moment. It runs on the rayon pool that it is called in.

mod decoder;
mod encoder;
mod file;
mod layers;
mod marks;
mod mel;
mod search;
mod vocabulary;

use std::path::Path;

pub use wilco_kernels::{Proceed, Token};

use crate::{decoder::Decoder, encoder::Encoder, file::ModelFile, vocabulary::Vocabulary};
pub use crate::{file::LoadError, marks::Marks, search::Heard};

#[derive(Clone, Copy, Debug)]
pub enum Language {
    English,
    Chinese,
}

/// How closely the silence that fills the sound out to 30 s is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Quick,
    Wide,
    /// Whisper as it was trained.
    Full,
}

impl Context {
    fn stand_ins(self) -> usize {
        match self {
            Self::Quick => 84,
            Self::Wide => 300,
            Self::Full => usize::MAX,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Pass<'a> {
    /// Mono, at 16 kHz. Only the first 30 s are heard.
    pub samples: &'a [f32],
    /// None to find out.
    pub language: Option<Language>,
    /// Taken as the text that came before, which biases spelling and style.
    pub prompt: &'a str,
    /// Follows the prompt if the language is Chinese.
    pub chinese_prompt: &'a str,
    /// What it will probably hear. A good draft saves time, and none changes the result.
    pub draft: &'a [Token],
    pub context: Context,
    pub most_tokens: usize,
}

pub struct Model {
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
}

impl Model {
    pub fn load(ggml_file: &Path) -> Result<Self, LoadError> {
        let mut file = ModelFile::open(ggml_file)?;
        let vocabulary = Vocabulary::new(std::mem::take(&mut file.token_bytes), file.shape.tokens);
        Ok(Self { encoder: Encoder::load(&file)?, decoder: Decoder::load(file)?, vocabulary })
    }

    /// Whether the file holds all of a model. It reads no weights.
    pub fn is_whole(ggml_file: &Path) -> bool {
        ModelFile::open(ggml_file).is_ok_and(|file| file.has_every_tensor())
    }

    /// None if it was stopped.
    pub fn transcribe(&self, pass: &Pass<'_>, proceed: Proceed<'_>) -> Option<Heard<'_>> {
        let sound = self.encoder.encode(pass.samples, pass.context, proceed)?;
        search::search(&self.vocabulary, self.decoder.begin(sound, proceed)?, pass, proceed)
    }
}
