//! When to say how the learning of a project is going. A plain state machine: a quick one passes in silence.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use wilco_daemon::grounding::{LearningProgress, LearningStage};
use wilco_model::ProjectId;

const FIRST_REMARK: Duration = Duration::from_secs(2);
const BETWEEN_REMARKS: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Commentary(HashMap<ProjectId, Followed>);

struct Followed {
    name: String,
    next_remark: Instant,
    /// The user knows of it, and so is told how it ends.
    mentioned: bool,
}

impl Commentary {
    pub fn asked_for(&mut self, progress: &LearningProgress, now: Instant) {
        self.0.insert(
            progress.project.clone(),
            Followed { name: progress.name.clone(), next_remark: now + BETWEEN_REMARKS, mentioned: true },
        );
    }

    /// Returns what is worth a remark, and the ids and names of those whose end is.
    pub fn update<'a>(
        &mut self,
        all: &'a BTreeMap<ProjectId, LearningProgress>,
        now: Instant,
    ) -> (Option<&'a LearningProgress>, Vec<(ProjectId, String)>) {
        let ended = self.0.extract_if(|id, _| !all.contains_key(id)).filter(|(_, followed)| followed.mentioned);
        let ended = ended.map(|(id, followed)| (id, followed.name)).collect();
        let is_due = |progress: &&LearningProgress| {
            let new = || Followed { name: progress.name.clone(), next_remark: now + FIRST_REMARK, mentioned: false };
            let followed = self.0.entry(progress.project.clone()).or_insert_with(new);
            // A model takes long, and reports nothing meanwhile.
            let due = now >= followed.next_remark || (progress.stage == LearningStage::Studying && !followed.mentioned);
            if due {
                (followed.next_remark, followed.mentioned) = (now + BETWEEN_REMARKS, true);
            }
            due
        };
        (all.values().find(is_due), ended)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_one_is_remarked_on_now_and_then_and_a_quick_one_never() {
        let progress = LearningProgress {
            project: "p".into(),
            name: "shop".into(),
            stage: LearningStage::Listing,
            files: 0,
            expected: None,
            seconds_left: None,
        };
        let (busy, idle, start) = (BTreeMap::from([("p".into(), progress)]), BTreeMap::new(), Instant::now());
        let mut commentary = Commentary::default();
        let said = [(&busy, 0), (&idle, 1), (&busy, 10), (&busy, 12), (&busy, 31), (&busy, 32), (&idle, 33)].map(
            |(all, seconds)| {
                let (remark, ended) = commentary.update(all, start + Duration::from_secs(seconds));
                usize::from(remark.is_some()) + ended.len()
            },
        );
        assert_eq!(said, [0, 0, 0, 1, 0, 1, 1]);
    }
}
