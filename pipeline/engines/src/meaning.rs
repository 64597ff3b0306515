//! The model for understanding, on the scheduler's threads.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
    sync::Arc,
};

use wilco_meaning::{Encoder, Example, Network, Reading};

use crate::{EngineError, Scheduler, Urgency, scheduler::Priority};

/// The catalog's name for it.
pub const NAME: &str = "granite-embedding-107m-multilingual";
pub(crate) const FILE_NAME: &str = "encoder-8-bit.safetensors";
const TAUGHT: &str = "taught";
/// Raised whenever the same examples would teach something else.
const TEACHING_VERSION: u32 = 1;

#[derive(Clone)]
pub struct Meanings {
    model: Arc<(Encoder, Network)>,
    scheduler: Scheduler,
}

impl Meanings {
    /// What the examples teach is kept beside the encoder, so that only the first start has to learn it. Blocks.
    pub(crate) fn load(
        file: &Path,
        labels: usize,
        examples: &[Example],
        scheduler: Scheduler,
    ) -> Result<Self, EngineError> {
        let unloaded = |cause| {
            EngineError::Load(format!(
                "could not load {}: {cause}. Delete it and run `wilco models pull`",
                file.display()
            ))
        };
        let (encoder, mut digest) = (Encoder::load(file).map_err(unloaded)?, DefaultHasher::new());
        (TEACHING_VERSION, examples).hash(&mut digest);
        let kept = file.with_file_name(format!("{:016x}.{TAUGHT}", digest.finish()));
        let network = match fs::read(&kept).ok().and_then(|saved| Network::restored(labels, &saved)) {
            Some(network) => network,
            None => {
                tracing::info!("Learning from the example turns. This is done once, and takes about half a minute.");
                let mut network =
                    scheduler.on_threads(|| Network::taught(&encoder, labels, examples)).map_err(unloaded)?;
                if let Err(error) = keep(&kept, &network.saved()) {
                    tracing::warn!("Could not write {}, so each start learns again: {error}.", kept.display());
                }
                network
            }
        };
        Ok(Self { model: Arc::new((encoder, network)), scheduler })
    }

    pub fn read(&self, text: String, hint: bool) -> impl Future<Output = Result<Reading, EngineError>> + use<> {
        let model = self.model.clone();
        self.scheduler
            .run(Priority::Understanding, move |_| model.1.read(&model.0, &text, hint).map_err(EngineError::failed))
    }

    pub fn meaning(
        &self,
        text: String,
        urgency: Urgency,
    ) -> impl Future<Output = Result<Vec<f32>, EngineError>> + use<> {
        let priority = if urgency == Urgency::Waiting { Priority::Understanding } else { Priority::Indexing };
        let model = self.model.clone();
        self.scheduler.run(priority, move |_| model.0.meaning(&text).map_err(EngineError::failed))
    }
}

/// In place of what earlier examples taught.
fn keep(file: &Path, saved: &[u8]) -> std::io::Result<()> {
    let siblings = fs::read_dir(file.parent().unwrap_or(file))?.flatten().map(|entry| entry.path());
    siblings.filter(|path| path.extension().is_some_and(|it| it == TAUGHT)).for_each(|old| drop(fs::remove_file(old)));
    crate::models::write_whole(file, saved)
}
