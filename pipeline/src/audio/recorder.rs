//! Keeps what was sent for recognition, for a user who has asked for their audio to be stored.

use std::{collections::BTreeMap, io::Cursor, ops::Range};

use wilco_engines::{RECOGNITION_RATE, write_wav};

use crate::{Activity, Output};

#[derive(Default)]
pub(crate) struct Recorder {
    /// By number, since passes overlap.
    frames: BTreeMap<u64, Vec<f32>>,
    /// A turn that reopens goes on in the same recording.
    last: (u32, Vec<f32>),
}

impl Recorder {
    pub fn hear(&mut self, frames: Range<u64>, samples: &[f32]) {
        let length = samples.len().div_ceil(frames.clone().count().max(1)).max(1);
        self.frames.extend(frames.zip(samples.chunks(length).map(<[f32]>::to_vec)));
    }

    /// What never became a turn, such as noise or a cancelled hold, is dropped.
    pub fn follow(&mut self, output: &Output) -> Option<Output> {
        let turn = match output {
            Output::Commit { turn, .. } if !self.frames.is_empty() => *turn,
            Output::Activity(Activity::Idle) => {
                self.frames.clear();
                return None;
            }
            _ => return None,
        };
        if self.last.0 != turn {
            self.last = (turn, Vec::new());
        }
        self.last.1.extend(std::mem::take(&mut self.frames).into_values().flatten());
        let mut wav = Cursor::new(Vec::new());
        write_wav(&mut wav, RECOGNITION_RATE, &self.last.1).ok()?;
        Some(Output::Recording { turn, wav: wav.into_inner() })
    }
}
