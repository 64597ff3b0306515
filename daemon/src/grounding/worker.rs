//! Reads one project at a time in the background, within a budget, and says how far it has got.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use wilco_git as git;
use wilco_model::{Project, ProjectId, Subject, tokens};

use super::{
    Architect, Grounding, Manifest, architecture,
    documents::{self, EXCERPT, Excerpt},
    export, generations,
    inventory::{self, FileListing},
    manifest, terms,
};
use crate::{Result, cards, ledger, projects, store::Tx};

const REPORT_EVERY: Duration = Duration::from_millis(250);
/// Manifests are parsed, so they are read whole.
const LARGEST_KEY_FILE: u64 = 256 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Only what git says has changed.
    Refresh,
    Full,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LearningProgress {
    pub project: ProjectId,
    pub name: String,
    pub stage: LearningStage,
    pub files: usize,
    /// As many as git tracks.
    pub expected: Option<usize>,
    /// Null if it cannot be told yet.
    pub seconds_left: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LearningStage {
    Waiting,
    Listing,
    Reading,
    /// The thinking model is writing the architecture note.
    Studying,
}

#[derive(Clone, Default)]
pub struct Learning {
    wanted: watch::Sender<BTreeMap<ProjectId, Depth>>,
    progress: watch::Sender<BTreeMap<ProjectId, LearningProgress>>,
    problems: watch::Sender<BTreeMap<ProjectId, String>>,
}

impl Learning {
    pub(super) fn state_of(&self, project: &str) -> (Option<LearningProgress>, Option<String>) {
        (self.progress.borrow().get(project).cloned(), self.problems.borrow().get(project).cloned())
    }

    fn report(&self, progress: LearningProgress) {
        self.progress.send_modify(|all| drop(all.insert(progress.project.clone(), progress)));
    }
}

impl LearningProgress {
    fn of(project: &Project, stage: LearningStage, files: usize, expected: Option<usize>, spent: Duration) -> Self {
        let left =
            expected.filter(|_| files > 0).map(|all| spent.mul_f64(all.saturating_sub(files) as f64 / files as f64));
        let (name, seconds_left) = (project.name.clone(), left.map(|left| left.as_secs()));
        Self { project: project.id.clone(), name, stage, files, expected, seconds_left }
    }
}

impl Grounding {
    /// Queues it. A refresh shows no progress, unless it turns out to need a full look.
    pub async fn learn(&self, project: &str, depth: Depth) -> Result<LearningProgress> {
        let project = projects::named(&self.store, project).await?;
        let waiting = LearningProgress::of(&project, LearningStage::Waiting, 0, None, Duration::ZERO);
        if depth == Depth::Full {
            self.learning.report(waiting.clone());
        }
        self.learning.wanted.send_modify(|wanted| {
            let queued = wanted.entry(project.id).or_insert(depth);
            *queued = depth.max(*queued);
        });
        Ok(waiting)
    }

    /// By project.
    pub fn learning(&self) -> watch::Receiver<BTreeMap<ProjectId, LearningProgress>> {
        self.learning.progress.subscribe()
    }

    pub async fn run_grounding(self, architect: Option<Arc<dyn Architect>>) {
        let mut wanted = self.learning.wanted.subscribe();
        while wanted.wait_for(|wanted| !wanted.is_empty()).await.is_ok() {
            let mut next = None;
            self.learning.wanted.send_modify(|wanted| next = wanted.pop_first());
            let Some((project, depth)) = next else { continue };
            let problem = self.ground(&project, depth, architect.as_deref()).await.err();
            self.learning.problems.send_modify(|all| match problem {
                Some(problem) => drop(all.insert(project.clone(), problem.message)),
                None => drop(all.remove(&project)),
            });
            if !wanted.borrow().contains_key(&project) {
                self.learning.progress.send_modify(|all| drop(all.remove(&project)));
            }
        }
    }

    pub(super) async fn ground(&self, project: &str, depth: Depth, architect: Option<&dyn Architect>) -> Result<()> {
        let project = projects::named(&self.store, project).await?;
        projects::require_in_place(&project)?;
        let deadline =
            Instant::now() + Duration::from_secs_f64(60.0 * self.settings.get().params.foundation_budget_min);
        let (daemon, own) = (self.clone(), project.clone());
        let (began, known) = (self.store.now(), manifest(&self.home, &project.id).await?);
        let studies =
            git::read(&project.path, move |repository| daemon.read_project(&own, repository, depth, deadline)).await?;
        if known.is_some() && known != manifest(&self.home, &project.id).await? {
            let id = project.id.clone();
            self.store.write(move |tx| lapse_packs(tx, &id, began)).await?;
        }
        let Some((architect, files)) = architect.filter(|architect| architect.is_set_for(&project)).zip(studies) else {
            return Ok(());
        };
        self.learning.report(LearningProgress::of(
            &project,
            LearningStage::Studying,
            files.len(),
            None,
            Duration::ZERO,
        ));
        self.write_architecture(&project, files, architect, deadline).await
    }

    /// Returns the files if this was a first or a requested look, after which the architecture note is written.
    fn read_project(
        &self,
        project: &Project,
        repository: &wilco_git::Repository,
        depth: Depth,
        deadline: Instant,
    ) -> Result<Option<BTreeSet<String>>> {
        let (root, folder, began) = (project.path.as_path(), self.home.knowledge(&project.id), Instant::now());
        let (mut listing, is_first) = (FileListing::of(repository)?, generations::manifest(&folder).is_none());
        let earlier = generations::listing(&folder).filter(|_| depth == Depth::Refresh && !is_first);
        let changed = earlier.as_ref().and_then(|earlier| listing.changed_since(earlier, repository));
        if let Some((earlier, changed)) = earlier.zip(changed.as_ref()) {
            listing.files = earlier.files;
            listing.files.retain(|file| {
                !Path::new(file).ancestors().filter_map(Path::to_str).any(|path| changed.contains(path))
            });
        }
        let report = |stage, files| {
            let expected = || git::tracked_files(repository);
            changed
                .is_none()
                .then(|| self.learning.report(LearningProgress::of(project, stage, files, expected(), began.elapsed())))
        };
        let (mut partial, mut reported) = (false, began);
        report(LearningStage::Listing, 0);
        for file in inventory::walk(root, changed.as_ref()) {
            let now = Instant::now();
            partial = now >= deadline;
            if partial {
                break;
            }
            listing.files.insert(file);
            if now > reported + REPORT_EVERY {
                reported = report(LearningStage::Listing, listing.files.len()).map_or(now, |()| Instant::now());
            }
        }
        report(LearningStage::Reading, listing.files.len());
        let (whole, mut budget) =
            (self.read_key_files(root, &listing.files), self.settings.get().params.foundation_budget_tokens);
        let mut excerpts = Vec::new();
        for Excerpt { role, path, text } in &whole {
            let text: String = text.chars().take(EXCERPT).collect();
            match budget.checked_sub(tokens(&text)) {
                Some(left) => budget = left,
                None => {
                    partial = true;
                    continue;
                }
            }
            excerpts.push(Excerpt { role: *role, path: path.clone(), text });
        }
        let (mut pages, summary) = documents::write(project, &listing.files, &excerpts, partial);
        let note = generations::documents(&folder).remove(architecture::FILE);
        pages
            .extend(note.map(|note| (architecture::FILE.to_owned(), architecture::still_cited(&note, &listing.files))));
        let (made_at, files) = (self.store.now(), listing.files.len());
        generations::publish(
            &folder,
            Manifest {
                generation: 0,
                made_at,
                files,
                partial,
                terms: terms::of(&whole),
                folders: documents::top_folders(&listing.files),
                summary,
            },
            &pages,
        )?;
        generations::keep_listing(&folder, Some(&listing).filter(|_| !partial))?;
        Ok((is_first || depth == Depth::Full).then_some(listing.files))
    }

    fn read_key_files(&self, root: &Path, files: &BTreeSet<String>) -> Vec<Excerpt> {
        let read = |(role, path): (documents::DocumentRole, &String)| {
            // The list may be from before it became a link.
            let text = inventory::may_read(root, path).then(|| inventory::text(root, path, LARGEST_KEY_FILE))??;
            Some(Excerpt { role, path: path.clone(), text: self.settings.masked(export::without_pointer(&text)) })
        };
        documents::key_files(files)
            .into_iter()
            .filter_map(read)
            .filter(|excerpt| !excerpt.text.trim().is_empty())
            .collect()
    }
}

/// Nobody should start work on what is no longer known to be so. What the pack asked for is kept as a to-do.
fn lapse_packs(tx: &Tx<'_>, project: &ProjectId, before: Timestamp) -> Result<()> {
    for card in cards::open(tx)?.into_iter().filter(|card| card.created_at <= before) {
        if let Subject::Pack { pack } = &card.subject
            && pack.project == *project
        {
            cards::lapse(tx, &card)?;
            let (name, criteria) = (&pack.project_name, pack.acceptance.join("; "));
            let request = format!("Goal: {}; Acceptance: {criteria}", pack.goal);
            ledger::add_to_do(tx, &format!("Ask again for a plan in {name}, which has changed since. {request}"))?;
        }
    }
    Ok(())
}
