//! Local recognition with whisper.cpp.

mod cleanup;
pub(crate) mod convert;

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use futures_util::future::BoxFuture;
use whisper_rs::{FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperState};

use crate::{
    EngineError, Language, RECOGNITION_RATE, Recogniser, Recognition, Transcript, Urgency,
    scheduler::{Priority, Scheduler},
};

const FULL_CONTEXT: usize = 1500;
/// Whisper writes words for noise too, but it is much less sure of them.
const LEAST_MEAN_LOG_PROBABILITY: f32 = -1.45;

pub struct Whisper {
    scheduler: Scheduler,
    model: Arc<Model>,
}

struct Model {
    context: WhisperContext,
    /// Only the scheduler's thread takes this lock.
    state: Mutex<WhisperState>,
    language: Language,
}

impl Whisper {
    /// Blocks while it reads the file.
    pub fn load(ggml_file: &Path, language: Language, scheduler: Scheduler) -> Result<Self, EngineError> {
        whisper_rs::install_logging_hooks();
        let unreadable = |error| {
            let file = ggml_file.display();
            EngineError::Load(format!(
                "{file} is not a usable Whisper model ({error}). Delete it and run `wilco models pull`, or correct \
                 voice.asr_model in config.toml"
            ))
        };
        let mut options = WhisperContextParameters::default();
        // On a CPU it is slower, and makes a result depend on the utterance before.
        options.flash_attn(false);
        let context = WhisperContext::new_with_params(ggml_file, options).map_err(unreadable)?;
        let state = Mutex::new(context.create_state().map_err(unreadable)?);
        Ok(Self { scheduler, model: Arc::new(Model { context, state, language }) })
    }

    /// Runs it once, so that the first turn does not pay for page faults and thread start-up.
    pub async fn warm(&self) -> Result<(), EngineError> {
        let samples = vec![0.0; RECOGNITION_RATE as usize];
        let request = Recognition { samples, hot_words: Vec::new(), urgency: Urgency::Waiting, more_to_come: false };
        self.recognise(request).await.map(drop)
    }
}

impl Recogniser for Whisper {
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        let priority = match request.urgency {
            Urgency::Waiting => Priority::AwaitedRecognition,
            Urgency::Background => Priority::BackgroundRecognition,
        };
        let (model, wanted) = (self.model.clone(), Arc::new(()));
        let still_wanted = Arc::downgrade(&wanted);
        let result = self.scheduler.run(priority, move |slot| model.transcribe(&request, slot.threads, still_wanted));
        Box::pin(async move {
            let _until_dropped = wanted;
            result.await
        })
    }
}

impl Model {
    fn transcribe(&self, request: &Recognition, threads: usize, wanted: Weak<()>) -> Result<Transcript, EngineError> {
        if request.samples.is_empty() {
            return Ok(Transcript::default());
        }
        let seconds = request.samples.len() as f32 / RECOGNITION_RATE as f32;
        // Whisper takes them as the text that came before.
        let hint: String = request.hot_words.iter().map(|word| format!(" {}.", word.replace('\0', ""))).collect();
        let hint = self.context.tokenize(&hint, hint.len() + 1).map_err(EngineError::failed)?;
        let tokens_per_second = if self.language == Language::En { 6.0 } else { 12.0 };

        // Timestamps stay on: without them a short context repeats itself.
        let mut params = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        params.set_n_threads(threads as i32);
        params.set_audio_ctx(self.context_for(seconds) as i32);
        params.set_language(Some(self.language.code().unwrap_or("auto")));
        params.set_max_tokens((8.0 + tokens_per_second * seconds) as i32);
        params.set_temperature_inc(0.0);
        params.set_single_segment(true);
        params.set_no_context(true);
        params.set_print_progress(false);
        params.set_tokens(&hint);
        // The binding calls a plain closure wrongly; a boxed one works.
        let abandoned: Box<dyn FnMut() -> bool> = Box::new(move || wanted.strong_count() == 0);
        params.set_abort_callback_safe::<_, Box<dyn FnMut() -> bool>>(Some(abandoned));

        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.full(params, &request.samples).map_err(EngineError::failed)?;
        let (mut raw, mut log_probabilities) = (String::new(), Vec::new());
        for segment in state.as_iter() {
            raw.push_str(&segment.to_str_lossy().map_err(EngineError::failed)?);
            let tokens = (0..segment.n_tokens()).filter_map(|i| segment.get_token(i)).map(|token| token.token_data());
            log_probabilities.extend(tokens.filter(|token| token.id < self.context.token_eot()).map(|t| t.plog));
        }
        let mean = log_probabilities.iter().sum::<f32>() / log_probabilities.len().max(1) as f32;
        Ok(Transcript {
            text: if mean < LEAST_MEAN_LOG_PROBABILITY { String::new() } else { cleanup::spoken_words(&raw) },
        })
    }

    /// The encoder's cost follows its context, which is 30 s unless it is sized to the audio.
    fn context_for(&self, seconds: f32) -> usize {
        let tiny = self.context.model_n_audio_layer() <= 4;
        // A lone word needs more too, and has the time, since there is so little to decode.
        let least = if tiny || seconds < 1.5 { 384 } else { 256 };
        ((50.0 * seconds) as usize + 64).next_multiple_of(32).clamp(least, FULL_CONTEXT)
    }
}
