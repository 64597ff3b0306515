//! NVIDIA's Parakeet TDT 0.6B v3 in 8 bits: a FastConformer, and a transducer that also says how far to skip.
//! A pass can be stopped at any layer. It runs on the rayon pool that it is called in.

mod conformer;
mod convert;
mod mel;
mod search;
mod subsampling;
mod transducer;

use std::{io, path::Path};

use rayon::prelude::*;
use wilco_kernels::{Linear, Proceed, TensorFile};

use crate::{conformer::Block, mel::Spectrogram, subsampling::Subsampling, transducer::Transducer};
pub use crate::{convert::convert, search::Heard};

const WIDTH: usize = 1024;
const LAYERS: usize = 24;
/// Of 80 ms each. What comes after 30 s is not heard.
const MOST_FRAMES: usize = 375;

pub struct Model {
    spectrogram: Spectrogram,
    subsampling: Subsampling,
    blocks: Vec<Block>,
    to_transducer: Linear,
    transducer: Transducer,
}

impl Model {
    /// `path` is from [`convert`].
    pub fn load(path: &Path) -> io::Result<Self> {
        let file = TensorFile::open(path)?;
        Ok(Self {
            spectrogram: Spectrogram::new(),
            subsampling: Subsampling::load(&file)?,
            blocks: (0..LAYERS).into_par_iter().map(|layer| Block::load(&file, layer)).collect::<io::Result<_>>()?,
            to_transducer: file.linear("to_transducer", WIDTH, transducer::WIDTH)?,
            transducer: Transducer::load(&file)?,
        })
    }

    /// Whether the file holds all of a model. It reads no weights.
    pub fn is_whole(path: &Path) -> bool {
        TensorFile::open(path).is_ok_and(|file| file.floats("to_transducer.bias", 1).is_ok())
    }

    /// One row for each 80 ms of mono `samples` at 16 kHz. None if it was stopped.
    pub fn encode(&self, samples: &[f32], proceed: Proceed<'_>) -> Option<Vec<f32>> {
        let samples = &samples[..samples.len().min(MOST_FRAMES * 8 * mel::HOP)];
        if samples.len() < 2 * mel::HOP {
            return Some(Vec::new());
        }
        let mut state = self.subsampling.apply(&self.spectrogram.of(samples));
        for block in &self.blocks {
            proceed().then(|| block.apply(&mut state))?;
        }
        Some(self.to_transducer.apply(state))
    }

    /// The model cannot be told the language, so `only_english` keeps it to that alphabet.
    pub fn transcribe(&self, samples: &[f32], only_english: bool, proceed: Proceed<'_>) -> Option<Heard<'_>> {
        self.encode(samples, proceed).map(|frames| search::search(&self.transducer, frames, only_english))
    }
}
