//! The model for understanding, on the scheduler's threads.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
};

use wilco_meaning::{Encoder, Example, Network, Reading};

use crate::{EngineError, Scheduler, Urgency, resident::Resident, scheduler::Priority};

/// The catalog's name for it.
pub const NAME: &str = "granite-embedding-107m-multilingual";
const TAUGHT: &str = "taught";
/// Raised whenever the same examples would teach something else.
const TEACHING_VERSION: u32 = 1;

/// Gives how many labels there are, and the turns that teach them.
pub type Lessons = fn() -> (usize, Vec<Example>);

#[derive(Clone)]
pub struct Meanings(Resident<(Encoder, Network)>);

impl Meanings {
    pub(crate) async fn load(file: PathBuf, lessons: Lessons, scheduler: &Scheduler) -> Result<Self, EngineError> {
        let load = move || {
            taught(&file, lessons)
                .map_err(|cause| format!("could not load {}: {cause}. Delete it, then try again", file.display()))
        };
        Resident::load(scheduler, load).await.map(Self)
    }

    pub fn read(&self, text: String, hint: bool) -> impl Future<Output = Result<Reading, EngineError>> + use<> {
        self.0.run(Priority::Understanding, move |(encoder, network), _| {
            network.read(encoder, &text, hint).map_err(EngineError::failed)
        })
    }

    pub fn meaning(
        &self,
        text: String,
        urgency: Urgency,
    ) -> impl Future<Output = Result<Vec<f32>, EngineError>> + use<> {
        let priority = if urgency == Urgency::Waiting { Priority::Understanding } else { Priority::Indexing };
        self.0.run(priority, move |(encoder, _), _| encoder.meaning(&text).map_err(EngineError::failed))
    }
}

/// What the examples teach is kept beside the encoder, so that only the first start has to learn it.
fn taught(file: &Path, lessons: Lessons) -> io::Result<(Encoder, Network)> {
    let (encoder, (labels, examples), mut digest) = (Encoder::load(file)?, lessons(), DefaultHasher::new());
    (TEACHING_VERSION, &examples).hash(&mut digest);
    let kept = file.with_file_name(format!("{:016x}.{TAUGHT}", digest.finish()));
    if let Some(network) = fs::read(&kept).ok().and_then(|saved| Network::restored(labels, &saved)) {
        return Ok((encoder, network));
    }
    tracing::info!("Learning from the example turns. This is done once, and takes about half a minute.");
    let mut network = Network::taught(&encoder, labels, &examples)?;
    if let Err(error) = keep(&kept, &network.saved()) {
        tracing::warn!("Could not write {}, so each start learns again: {error}.", kept.display());
    }
    Ok((encoder, network))
}

/// In place of what earlier examples taught.
fn keep(file: &Path, saved: &[u8]) -> io::Result<()> {
    let siblings = fs::read_dir(file.parent().unwrap_or(file))?.flatten().map(|entry| entry.path());
    siblings.filter(|path| path.extension().is_some_and(|it| it == TAUGHT)).for_each(|old| drop(fs::remove_file(old)));
    crate::models::write_whole(file, |partial| fs::write(partial, saved))
}
