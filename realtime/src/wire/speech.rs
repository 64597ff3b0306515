//! The bodies of the routes for local speech.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, JsonSchema)]
pub struct SpeechModels {
    /// The names that the settings come to, where they say "auto" too.
    pub recogniser: String,
    pub voice: String,
    /// Those that know the language.
    pub recognisers: Vec<SpeechModel>,
    pub voices: Vec<SpeechModel>,
    /// A recogniser that is more accurate, and would be used if it were here.
    pub offer: Option<SpeechModel>,
    /// The latest that was asked for here, unless it has arrived.
    pub download: Option<Download>,
    /// What choosing each language would download.
    pub bytes_to_switch: BytesByLanguage,
    /// Downloaded models that the settings can do without.
    pub spare: Vec<SpareModel>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BytesByLanguage {
    pub en: u64,
    pub zh: u64,
    pub auto: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SpareModel {
    pub name: String,
    /// On the disk.
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SpeechModel {
    pub name: String,
    pub download_bytes: u64,
    pub is_here: bool,
    /// This machine keeps up with it.
    pub is_fast_enough: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Download {
    pub name: String,
    /// Of the file that is on its way. At 1 after the last, the model is being prepared.
    pub share_done: f64,
    /// Why it stopped.
    pub problem: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SampleRequest {
    pub voice: String,
    pub speed: f64,
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Sample {
    /// A WAV file in base64.
    pub wav: String,
}
