//! Turns each confirmed read-back into a pack. It works from the database, so no lost call or crash loses one.

use std::collections::HashSet;

use tokio::task::JoinSet;
use wilco_daemon::tasks::Draft;
use wilco_model::{Brief, CardId, Slot, Topic};

use crate::{
    Brain,
    interview::drafter::{DraftProgress, Drafting, draft},
};

impl Brain {
    pub async fn run_drafting(self) {
        let (mut changes, mut begun, mut running) =
            (self.access.changes(&[Topic::Cards]), HashSet::new(), JoinSet::new());
        loop {
            for (card, brief) in self.access.briefs_to_draft().await.unwrap_or_default() {
                if begun.insert(card.clone()) {
                    running.spawn(self.clone().see_to(card, brief));
                }
            }
            while running.try_join_next().is_some() {}
            changes.next().await;
        }
    }

    /// No other model stands in for one that fails, since that could turn a usage limit into a bill.
    async fn see_to(self, card: CardId, brief: Brief) {
        let tell = |progress| drop(self.drafts.send(Drafting { job: brief.job.clone(), progress }));
        let project =
            self.access.projects().await.unwrap_or_default().into_iter().find(|project| project.id == brief.project);
        let drafted = match self.model(Slot::Thinking, project.as_ref(), Some(&brief.job)) {
            Some(model) => {
                tell(DraftProgress::Began);
                let undrafted = |error| Draft {
                    warning: Some(format!(
                        "No model drafted this, so it holds your own words. {}",
                        self.explain(&error)
                    )),
                    ..Draft::default()
                };
                draft(&model, &brief).await.map_or_else(undrafted, |(draft, _)| draft)
            }
            None => Draft::default(),
        };
        if drafted.warning.is_some() {
            tell(DraftProgress::ModelFailed);
        }
        let outcome = self.access.propose_drafted_pack(card.clone(), drafted).await;
        let was_taken_back = outcome.is_err() && self.access.give_up_drafting(card).await == Ok(false);
        tell(if was_taken_back { DraftProgress::TakenBack } else { DraftProgress::Ended(outcome.map(Box::new)) });
    }
}
