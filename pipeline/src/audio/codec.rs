//! Between the bytes on the call socket and samples.

use opus::{Application, Bitrate, Channels};
use wilco_engines::{Pcm16Reader, RECOGNITION_RATE, Sound};

use super::{AudioError, Resampler, to_i16};

const OPUS_RATE: u32 = 48_000;
const OPUS_PACKET: usize = OPUS_RATE as usize / 50;
const LONGEST_OPUS_PACKET: usize = RECOGNITION_RATE as usize * 120 / 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Pcm16,
    Opus,
}

/// The audio of one call, in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    codec: Codec,
    rate: u32,
}

impl Format {
    /// Opus packets carry no rate, so the declared one only matters for PCM.
    pub fn negotiate(codec: Codec, declared_rate: u32) -> Result<Self, AudioError> {
        match codec {
            Codec::Opus => Ok(Self { codec, rate: OPUS_RATE }),
            Codec::Pcm16 if (8000..=48_000).contains(&declared_rate) => Ok(Self { codec, rate: declared_rate }),
            Codec::Pcm16 => Err(AudioError::Rate(declared_rate)),
        }
    }

    pub fn rate(self) -> u32 {
        self.rate
    }
}

/// Turns a client's binary frames into samples at the recognisers' rate.
pub struct Decoder(Source);

enum Source {
    Pcm16(Pcm16Reader, Box<Resampler>),
    Opus(opus::Decoder),
}

impl Decoder {
    pub fn new(format: Format) -> Result<Self, AudioError> {
        Ok(Self(match format.codec {
            Codec::Pcm16 => {
                Source::Pcm16(Pcm16Reader::default(), Resampler::new(format.rate, RECOGNITION_RATE)?.into())
            }
            Codec::Opus => Source::Opus(opus::Decoder::new(RECOGNITION_RATE, Channels::Mono)?),
        }))
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Result<Vec<f32>, AudioError> {
        match &mut self.0 {
            Source::Pcm16(reader, resampler) => resampler.push(&reader.samples(bytes)),
            // To libopus an empty packet is a lost one, for which it would invent sound.
            Source::Opus(_) if bytes.is_empty() => Ok(Vec::new()),
            Source::Opus(decoder) => {
                let mut samples = vec![0.0; LONGEST_OPUS_PACKET];
                let length = decoder.decode_float(bytes, &mut samples, false)?;
                samples.truncate(length);
                Ok(samples)
            }
        }
    }
}

/// Turns the sounds of one utterance into binary frames.
pub struct Encoder {
    rate: u32,
    /// With the rate that it takes, which changes if one voice stands in for another.
    resampler: Option<(u32, Resampler)>,
    opus: Option<opus::Encoder>,
    unpacked: Vec<f32>,
}

impl Encoder {
    pub fn new(format: Format) -> Result<Self, AudioError> {
        let mut opus = None;
        if format.codec == Codec::Opus {
            let encoder = opus.insert(opus::Encoder::new(OPUS_RATE, Channels::Mono, Application::LowDelay)?);
            encoder.set_bitrate(Bitrate::Bits(48_000))?;
            encoder.set_complexity(3)?;
        }
        Ok(Self { rate: format.rate, resampler: None, opus, unpacked: Vec::new() })
    }

    pub fn encode(&mut self, sound: &Sound) -> Result<Vec<Vec<u8>>, AudioError> {
        if let Some((_, outdated)) = self.resampler.take_if(|(rate, _)| *rate != sound.rate) {
            self.unpacked.extend(outdated.finish()?);
        }
        let (_, resampler) = match &mut self.resampler {
            Some(resampler) => resampler,
            none => none.insert((sound.rate, Resampler::new(sound.rate, self.rate)?)),
        };
        self.unpacked.extend(resampler.push(&sound.samples)?);
        self.pack()
    }

    pub fn finish(mut self) -> Result<Vec<Vec<u8>>, AudioError> {
        if let Some((_, resampler)) = self.resampler.take() {
            self.unpacked.extend(resampler.finish()?);
        }
        if self.opus.is_some() {
            self.unpacked.resize(self.unpacked.len().next_multiple_of(OPUS_PACKET), 0.0);
        }
        self.pack()
    }

    fn pack(&mut self) -> Result<Vec<Vec<u8>>, AudioError> {
        let Some(opus) = &mut self.opus else {
            let bytes: Vec<u8> = self.unpacked.drain(..).flat_map(|sample| to_i16(sample).to_le_bytes()).collect();
            return Ok(if bytes.is_empty() { Vec::new() } else { vec![bytes] });
        };
        let packets = self.unpacked.chunks_exact(OPUS_PACKET).map(|samples| opus.encode_vec_float(samples, 1275));
        let packets = packets.collect::<Result<Vec<_>, _>>()?;
        self.unpacked.drain(..packets.len() * OPUS_PACKET);
        Ok(packets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::tone;

    fn frames_of_a_tone(format: Format) -> Vec<Vec<u8>> {
        let mut encoder = Encoder::new(format).unwrap();
        let mut frames = encoder.encode(&Sound { rate: 22_050, samples: tone(440.0, 22_050, 22_050) }).unwrap();
        frames.extend(encoder.finish().unwrap());
        frames
    }

    #[test]
    fn a_tone_survives_the_round_trip_in_both_codecs() {
        for (codec, rate) in [(Codec::Pcm16, 8000), (Codec::Pcm16, 44_100), (Codec::Opus, 16_000)] {
            let format = Format::negotiate(codec, rate).unwrap();
            let mut decoder = Decoder::new(format).unwrap();
            let heard: Vec<f32> = frames_of_a_tone(format).iter().flat_map(|f| decoder.decode(f).unwrap()).collect();
            assert!((15_800..=16_000).contains(&heard.len()), "{format:?}: {}", heard.len());
            let cycles = heard[4000..12_000].windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert!((219..=221).contains(&cycles), "{format:?}: {cycles}");
        }
    }

    #[test]
    fn a_frame_may_end_in_the_middle_of_a_sample() {
        let format = Format::negotiate(Codec::Pcm16, 22_050).unwrap();
        let bytes = frames_of_a_tone(format).concat();
        for size in [1, 1697, 4063] {
            let mut decoder = Decoder::new(format).unwrap();
            let pieces: Vec<f32> = bytes.chunks(size).flat_map(|chunk| decoder.decode(chunk).unwrap()).collect();
            assert_eq!(pieces, Decoder::new(format).unwrap().decode(&bytes).unwrap());
        }
    }

    #[test]
    fn bad_rates_and_packets_are_errors() {
        assert!([0, 7999, 96_000].iter().all(|&rate| Format::negotiate(Codec::Pcm16, rate).is_err()));
        let mut decoder = Decoder::new(Format::negotiate(Codec::Opus, 48_000).unwrap()).unwrap();
        assert!(decoder.decode(&[0xff; 3]).is_err());
        assert!(decoder.decode(&[]).unwrap().is_empty());
    }
}
