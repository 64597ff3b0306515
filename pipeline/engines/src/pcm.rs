//! Little-endian 16-bit samples that arrive in pieces of any length.

#[derive(Default)]
pub struct Pcm16Reader {
    odd_byte: Option<u8>,
}

impl Pcm16Reader {
    pub fn samples(&mut self, bytes: &[u8]) -> Vec<f32> {
        let joined = [self.odd_byte.as_slice(), bytes].concat();
        let (pairs, rest) = joined.as_chunks();
        self.odd_byte = rest.first().copied();
        pairs.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32768.0).collect()
    }
}

pub fn to_i16(sample: f32) -> i16 {
    (sample * 32768.0).round() as i16
}
