//! Reads whisper.cpp's ggml files, one tensor at a time.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Read, Seek},
    ops::Range,
    os::unix::fs::FileExt,
    path::Path,
};

use half::{f16, slice::HalfFloatSliceExt};

use crate::mel::FREQUENCY_BINS;

const MAGIC: usize = 0x6767_6d6c;
/// The weights in one block of a quantised tensor.
const BLOCK: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Format(String),
}

fn check(holds: bool, otherwise: &str) -> Result<(), LoadError> {
    holds.then_some(()).ok_or_else(|| LoadError::Format(otherwise.to_owned()))
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub tokens: usize,
    pub audio_positions: usize,
    pub text_positions: usize,
    pub width: usize,
    pub heads: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub mel_bands: usize,
}

pub struct ModelFile {
    pub shape: Shape,
    pub mel_filters: Vec<f32>,
    pub token_bytes: Vec<Vec<u8>>,
    file: File,
    tensors: HashMap<String, Stored>,
}

struct Stored {
    encoding: Encoding,
    offset: u64,
    values: usize,
}

#[derive(Clone, Copy)]
enum Encoding {
    F32,
    F16,
    Q5_0,
    Q5_1,
    Q8_0,
}

impl ModelFile {
    pub fn open(path: &Path) -> Result<Self, LoadError> {
        let mut file = BufReader::new(File::open(path)?);
        let length = file.get_ref().metadata()?.len();
        check(length > 4 && integers(&mut file)? == [MAGIC], "it is not a ggml file")?;
        let [tokens, audio_positions, width, heads, encoder_layers] = integers(&mut file)?;
        let [text_positions, text_width, text_heads, decoder_layers, mel_bands, _] = integers(&mut file)?;
        let known = (51_864..=51_866).contains(&tokens)
            && (audio_positions, text_positions, width, heads) == (1500, 448, text_width, text_heads)
            && (1..=20).contains(&heads)
            && width == 64 * heads
            && [encoder_layers, decoder_layers].iter().all(|layers| (1..=32).contains(layers))
            && [80, 128].contains(&mel_bands)
            && integers(&mut file)? == [mel_bands, FREQUENCY_BINS];
        check(known, "its sizes are not those of a Whisper model")?;
        let shape =
            Shape { tokens, audio_positions, text_positions, width, heads, encoder_layers, decoder_layers, mel_bands };
        let mel_filters = Encoding::F32.decode(&bytes(&mut file, 4 * mel_bands * FREQUENCY_BINS)?);

        let [listed] = integers(&mut file)?;
        check(listed <= tokens, "its vocabulary is damaged")?;
        let token = |_| integers(&mut file).and_then(|[length]| bytes(&mut file, length));
        let token_bytes = (0..listed).map(token).collect::<Result<_, _>>()?;

        let mut tensors = HashMap::new();
        while file.stream_position()? < length {
            let (name, stored) = Stored::read_header(&mut file)?;
            let size = stored.encoding.size(stored.values);
            check(stored.offset + size as u64 <= length, "it is cut short")?;
            file.seek_relative(size as i64)?;
            tensors.insert(name, stored);
        }
        Ok(Self { shape, mel_filters, token_bytes, file: file.into_inner(), tensors })
    }

    /// Eleven stand outside the layers. An encoder's layer has 15, and a decoder's 24.
    pub fn has_every_tensor(&self) -> bool {
        self.tensors.len() >= 11 + 15 * self.shape.encoder_layers + 24 * self.shape.decoder_layers
    }

    /// The tensor must hold exactly this many `values`.
    pub fn tensor(&self, name: &str, values: usize) -> Result<Vec<f32>, LoadError> {
        self.part(name, values, 0..values)
    }

    /// `part` must begin and end with a row.
    pub fn part(&self, name: &str, values: usize, part: Range<usize>) -> Result<Vec<f32>, LoadError> {
        let stored = self.tensors.get(name).filter(|stored| stored.values == values);
        let stored = stored.ok_or_else(|| LoadError::Format(format!("{name} is missing or has the wrong size")))?;
        let mut data = vec![0; stored.encoding.size(part.len())];
        self.file.read_exact_at(&mut data, stored.offset + stored.encoding.size(part.start) as u64)?;
        Ok(stored.encoding.decode(&data))
    }
}

impl Stored {
    fn read_header(file: &mut BufReader<File>) -> Result<(String, Self), LoadError> {
        let [rank, name_length, encoding] = integers(file)?;
        check(rank <= 4, "a tensor is damaged")?;
        let mut values = 1_usize;
        for _ in 0..rank {
            values = values.saturating_mul(integers::<1>(file)?[0]);
        }
        check(values < 1 << 30, "a tensor is damaged")?;
        let encoding = match encoding {
            0 => Encoding::F32,
            1 => Encoding::F16,
            6 => Encoding::Q5_0,
            7 => Encoding::Q5_1,
            8 => Encoding::Q8_0,
            _ => return Err(LoadError::Format("its weights are not f32, f16, q8_0, q5_0 or q5_1".into())),
        };
        check(
            matches!(encoding, Encoding::F32 | Encoding::F16) || values.is_multiple_of(BLOCK),
            "a tensor is damaged",
        )?;
        let name = String::from_utf8_lossy(&bytes(file, name_length)?).into_owned();
        Ok((name, Self { encoding, offset: file.stream_position()?, values }))
    }
}

impl Encoding {
    fn size(self, values: usize) -> usize {
        match self {
            Self::F32 => 4 * values,
            Self::F16 => 2 * values,
            Self::Q5_0 => 22 * (values / BLOCK),
            Self::Q5_1 => 24 * (values / BLOCK),
            Self::Q8_0 => 34 * (values / BLOCK),
        }
    }

    /// A quantised block starts with its scale, and for `Q5_1` its least value.
    fn decode(self, data: &[u8]) -> Vec<f32> {
        let half = |bytes: &[u8]| f16::from_le_bytes([bytes[0], bytes[1]]).to_f32();
        let blocks = data.chunks_exact(self.size(BLOCK));
        match self {
            Self::F32 => data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Self::F16 => data.as_chunks().0.iter().map(|&b| f16::from_le_bytes(b)).collect::<Vec<_>>().to_f32_vec(),
            Self::Q5_0 => blocks.flat_map(|b| five_bits(&b[2..]).map(|q| (q - 16.0) * half(b))).collect(),
            Self::Q5_1 => blocks.flat_map(|b| five_bits(&b[4..]).map(|q| q * half(b) + half(&b[2..]))).collect(),
            Self::Q8_0 => blocks.flat_map(|b| b[2..].iter().map(move |&q| f32::from(q as i8) * half(b))).collect(),
        }
    }
}

/// Four bytes of top bits, then sixteen whose low halves come before all of their high halves.
fn five_bits(packed: &[u8]) -> [f32; BLOCK] {
    std::array::from_fn(|i| {
        let top = (packed[i / 8] >> (i % 8)) & 1;
        f32::from((top << 4) | ((packed[4 + i % 16] >> (4 * (i / 16))) & 0xf))
    })
}

fn integers<const N: usize>(file: &mut impl Read) -> io::Result<[usize; N]> {
    let mut raw = [[0; 4]; N];
    file.read_exact(raw.as_flattened_mut())?;
    Ok(raw.map(|bytes| u32::from_le_bytes(bytes) as usize))
}

/// Grows as it reads, so that a damaged length cannot claim more memory than the file is long.
fn bytes(file: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut data = Vec::with_capacity(length.min(64));
    file.take(length as u64).read_to_end(&mut data)?;
    if data.len() == length { Ok(data) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantised_blocks_are_unpacked() {
        let (two, minus_one) = (f16::from_f32(2.0).to_le_bytes(), f16::from_f32(-1.0).to_le_bytes());
        // The first weight is 19, the seventeenth 5, the last 16, and the others 0.
        let fives = [&[1, 0, 0, 0x80, 0x53][..], &[0; 15]].concat();
        let picks = |values: Vec<f32>| [values[0], values[1], values[16], values[31]];
        assert_eq!(picks(Encoding::Q5_0.decode(&[&two[..], &fives].concat())), [6.0, -32.0, -22.0, 0.0]);
        assert_eq!(picks(Encoding::Q5_1.decode(&[&two[..], &minus_one, &fives].concat())), [37.0, -1.0, 9.0, 31.0]);
        assert_eq!(picks(Encoding::Q8_0.decode(&[&two[..], &[0xff], &[3; 31]].concat())), [-2.0, 6.0, 6.0, 6.0]);
    }

    #[test]
    fn a_damaged_file_is_an_error_wherever_it_is_damaged() {
        let numbers = |values: &[usize]| values.iter().flat_map(|&v| (v as u32).to_le_bytes()).collect::<Vec<_>>();
        let header = numbers(&[MAGIC, 51_865, 1500, 64, 1, 1, 448, 64, 1, 1, 80, 1, 80, FREQUENCY_BINS]);
        let rest = [numbers(&[1, 1]), b"a".to_vec(), numbers(&[1, 1, 0, 1]), b"w".to_vec(), vec![0, 0, 0, 0x40]];
        let whole = [header.clone(), vec![0; 4 * 80 * FREQUENCY_BINS], rest.concat()].concat();
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |data: &[u8]| {
            std::fs::write(file.path(), data).unwrap();
            ModelFile::open(file.path()).and_then(|model| model.tensor("w", 1))
        };
        assert_eq!(read(&whole).unwrap(), [2.0]);
        let unchecked = [44..48, whole.len() - 22..whole.len() - 21, whole.len() - 4..whole.len()];
        for at in (0..header.len()).chain(whole.len() - rest.concat().len()..whole.len()) {
            assert!(read(&whole[..at]).is_err(), "cut at {at}");
            let mut damaged = whole.clone();
            damaged[at] = 0xff;
            assert_eq!(read(&damaged).is_ok(), unchecked.iter().any(|free| free.contains(&at)), "byte {at}");
        }
    }
}
