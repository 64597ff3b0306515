//! Engines on another machine, behind the same two interfaces as the local ones.

mod fallback;
mod openai;
mod volcano;

pub use self::{
    fallback::{Notices, WithFallback},
    openai::OpenAi,
    volcano::{VolcanoRecogniser, VolcanoService, VolcanoVoice},
};
use crate::EngineError;

/// The innermost cause, which is the one that a person can act on.
fn failed(error: impl std::error::Error) -> EngineError {
    EngineError::Failed(crate::root_cause(&error))
}
