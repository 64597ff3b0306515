//! What a sentence means: a frozen multilingual encoder in 8 bits, and a small network on it that is taught by examples.
//! It runs on the rayon pool that it is called in.

mod convert;
mod encoder;
mod features;
mod marks;
mod network;
mod teaching;
mod vocabulary;

use std::ops::Range;

pub use crate::{convert::convert, encoder::Encoder, network::Network};

/// Words that a label's examples single out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mark {
    pub words: Range<usize>,
    /// They name something that exists. Otherwise they are new content.
    pub is_a_name: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Example {
    pub text: String,
    /// One thing that the caller knows and the words do not show.
    pub hint: bool,
    pub label: usize,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub struct Reading {
    /// For each label: its probability, and the marks that the text has if that is what it means. Only the first
    /// label has them however unlikely it is.
    pub labels: Vec<(f32, Vec<Mark>)>,
    pub meaning: Vec<f32>,
}
