//! Volcano's binary frames: a header, optional numbers and an id, then a payload. Integers are big-endian.

use serde_json::Value;

use crate::EngineError;

const VERSION_AND_HEADER_WORDS: u8 = 0x11;
const CLIENT_JSON: u8 = 0x10;
const CLIENT_AUDIO: u8 = 0x20;
const SERVER_AUDIO: u8 = 0xb0;
const ERROR: u8 = 0xf0;
const HAS_SEQUENCE: u8 = 1;
const LAST: u8 = 2;
const HAS_EVENT: u8 = 4;
const AS_JSON: u8 = 0x10;
/// Lower events have no id. From here they name the connection, and from 100 the session.
const FIRST_EVENT_WITH_ID: u32 = 50;

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

pub fn configuration(payload: &Value) -> Vec<u8> {
    [vec![VERSION_AND_HEADER_WORDS, CLIENT_JSON, AS_JSON, 0], sized(payload.to_string().as_bytes())].concat()
}

pub fn audio(samples: &[u8], last: bool) -> Vec<u8> {
    [vec![VERSION_AND_HEADER_WORDS, CLIENT_AUDIO | if last { LAST } else { 0 }, 0, 0], sized(samples)].concat()
}

pub fn event(event: u32, session: Option<&str>, payload: &Value) -> Vec<u8> {
    let header = vec![VERSION_AND_HEADER_WORDS, CLIENT_JSON | HAS_EVENT, AS_JSON, 0];
    let id = session.map(|id| sized(id.as_bytes())).unwrap_or_default();
    [header, event.to_be_bytes().into(), id, sized(payload.to_string().as_bytes())].concat()
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub is_audio: bool,
    pub last: bool,
    pub event: Option<u32>,
    pub payload: Vec<u8>,
}

impl Reply {
    /// An error frame becomes an error.
    pub fn parse(frame: &[u8]) -> Result<Self, EngineError> {
        Self::read(frame).unwrap_or_else(|| Err(EngineError::failed("Volcano sent a malformed frame")))
    }

    fn read(frame: &[u8]) -> Option<Result<Self, EngineError>> {
        let &[version, kind_and_flags, encoding, _] = frame.first_chunk()?;
        let (kind, has) = (kind_and_flags & 0xf0, |flag| kind_and_flags & flag != 0);
        let mut rest = Fields(frame.get(4 * usize::from(version & 0x0f)..)?);
        if kind == ERROR {
            let (code, text) = (rest.number()?, String::from_utf8_lossy(rest.sized()?));
            return Some(Err(EngineError::failed(format!("Volcano reported error {code}: {text:.200}"))));
        }
        if has(HAS_SEQUENCE) {
            rest.number()?;
        }
        let event = if has(HAS_EVENT) { Some(rest.number()?) } else { None };
        if event.is_some_and(|event| event >= FIRST_EVENT_WITH_ID) {
            rest.sized()?;
        }
        // Replies mirror our choice, which is never to compress.
        let payload = rest.sized().filter(|_| encoding & 0x0f == 0)?.to_vec();
        Some(Ok(Self { is_audio: kind == SERVER_AUDIO, last: has(LAST), event, payload }))
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.payload).unwrap_or_default()
    }
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn number(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn sized(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.0.split_off(..length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_frame_is_as_documented() {
        assert_eq!(hex::encode(event(1, None, &serde_json::json!({}))), "1114100000000001000000027b7d");
    }

    #[test]
    fn a_fuzzed_frame_is_an_error_or_yields_a_part_of_itself() {
        let error = [&[0x11, ERROR, AS_JSON, 0, 0, 0, 0, 9][..], &sized(b"busy")].concat();
        let samples =
            [event(150, Some("id"), &serde_json::json!({"result": {"text": "茶"}})), audio(&[1; 9], true), error];
        wilco_fuzz::check(
            5000,
            |with| with.bytes(&samples),
            |frame| {
                let Ok(Reply { payload, .. }) = Reply::parse(frame) else { return };
                assert!(payload.is_empty() || frame.windows(payload.len()).any(|part| part == payload));
            },
        );
    }

    #[test]
    fn a_frame_cut_short_anywhere_is_an_error() {
        let frame = hex::decode("11b400000000016000000001730000000201ff").unwrap();
        assert_eq!(
            Reply::parse(&frame).unwrap(),
            Reply { is_audio: true, last: false, event: Some(352), payload: vec![1, 255] }
        );
        assert!((0..frame.len()).all(|length| Reply::parse(&frame[..length]).is_err()));
    }
}
