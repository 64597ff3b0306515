//! Safetensors files. One is read piece by piece, so that its largest tensor need never be in memory.

use std::{fs::File, io, os::unix::fs::FileExt, path::Path};

use safetensors::{
    Dtype,
    tensor::{Metadata, TensorView},
};

use crate::{Linear, Norm, Quantised};

const LONGEST_HEADER: u64 = 1 << 20;

pub struct TensorFile {
    file: File,
    header: Metadata,
    start: u64,
}

pub fn damaged(what: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("{what} is damaged"))
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

pub fn bytes_of(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|value| value.to_le_bytes()).collect()
}

impl TensorFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact_at(&mut length, 0)?;
        let length =
            Some(u64::from_le_bytes(length)).filter(|it| *it <= LONGEST_HEADER).ok_or_else(|| damaged("its header"))?;
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8)?;
        let (header, start): (Metadata, _) = (serde_json::from_slice(&header)?, 8 + length);
        let is_whole = file.metadata()?.len().checked_sub(start) == Some(header.data_len() as u64);
        if is_whole { Ok(Self { file, header, start }) } else { Err(damaged("its length")) }
    }

    fn place(&self, name: &str) -> io::Result<(usize, usize)> {
        Ok(self.header.info(name).ok_or_else(|| damaged(name))?.data_offsets)
    }

    /// One of the tensor's rows, each of which has `length` bytes.
    pub fn row(&self, name: &str, row: usize, length: usize) -> io::Result<Vec<u8>> {
        let (first, end) = self.place(name)?;
        let at = Some(first + row * length).filter(|at| at + length <= end).ok_or_else(|| damaged(name))?;
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, self.start + at as u64).map(|()| bytes)
    }

    pub fn bytes(&self, name: &str) -> io::Result<Vec<u8>> {
        self.place(name).and_then(|(first, end)| self.row(name, 0, end - first))
    }

    /// The first `count` of the tensor.
    pub fn floats(&self, name: &str, count: usize) -> io::Result<Vec<f32>> {
        self.row(name, 0, 4 * count).map(|bytes| floats(&bytes))
    }

    pub fn linear(&self, name: &str, inputs: usize, outputs: usize) -> io::Result<Linear> {
        let integers =
            self.row(&format!("{name}.weight"), 0, inputs * outputs)?.into_iter().map(|it| it as i8).collect();
        let [scales, bias] = ["scales", "bias"].map(|part| self.floats(&format!("{name}.{part}"), outputs));
        Ok(Linear::of(Quantised { integers, scales: scales? }, bias?))
    }

    pub fn norm(&self, name: &str, width: usize, epsilon: f32) -> io::Result<Norm> {
        let [gain, bias] = ["weight", "bias"].map(|part| self.floats(&format!("{name}.{part}"), width));
        Ok(Norm { gain: gain?, bias: bias?, epsilon })
    }
}

/// What a [`TensorFile`] is written from.
#[derive(Default)]
pub struct Tensors(Vec<(String, Vec<u8>)>);

impl Tensors {
    pub fn bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.push((name.to_owned(), bytes));
    }

    pub fn floats(&mut self, name: &str, values: &[f32]) {
        self.bytes(name, bytes_of(values));
    }

    /// Keeps it in 8 bits. `weights` has one row of inputs for each output.
    pub fn linear(&mut self, name: &str, weights: Vec<f32>, bias: &[f32]) {
        let inputs = weights.len() / bias.len();
        let Quantised { integers, scales } = Quantised::new(weights, inputs);
        self.bytes(&format!("{name}.weight"), integers.into_iter().map(|it| it as u8).collect());
        self.floats(&format!("{name}.scales"), &scales);
        self.floats(&format!("{name}.bias"), bias);
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let views =
            self.0.iter().map(|(name, bytes)| Ok((name, TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?)));
        let views = views.collect::<Result<Vec<_>, _>>();
        views.and_then(|views| safetensors::serialize_to_file(views, None, path)).map_err(io::Error::other)
    }
}
