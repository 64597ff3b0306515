//! Work that takes too long for a turn, and getting a model ready ahead of one.

use wilco_model::Slot;

use super::Conversation;
use crate::{AttemptControl, BrainEvent, Responder, model::Model, responder::SlowWork};

impl Conversation {
    /// The project's own, if it has one.
    pub(super) fn dialog_model(&self, text: &str) -> Option<Model> {
        let project = self.project_for(text).and_then(|id| self.known_project(&id));
        let job = self.job().map(|job| job.brief.job);
        self.brain.model(Slot::Dialog, project.as_ref(), job.as_ref())
    }

    pub(super) fn has_a_fast_model(&self) -> bool {
        self.dialog_model("").is_some_and(|model| !model.supply.is_slow())
    }

    /// Call it whenever a turn may be coming. It does nothing if the model is ready.
    pub fn get_ready(&self) {
        if let Some(model) = self.dialog_model("").filter(|_| !self.state().resting) {
            let warm_process = self.warm_process.clone();
            tokio::spawn(async move { model.get_ready(&warm_process).await });
        }
    }

    /// While a session is suspended, no process waits for it.
    pub fn set_resting(&self, resting: bool) {
        self.state().resting = resting;
        self.get_ready();
        if resting {
            let warm_process = self.warm_process.clone();
            tokio::spawn(async move { warm_process.stop().await });
        }
    }

    /// The call is over, so slow work has nobody to tell.
    pub fn end(&self) {
        self.state().later = None;
        self.set_resting(true);
    }

    /// There is one such piece of work at a time, and a newer one abandons it.
    pub(super) fn later<F>(&self, work: SlowWork, responder: &Responder, run: impl FnOnce(Responder) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (apart, control) = responder.apart(work);
        self.state().later = Some(control);
        tokio::spawn(run(apart));
    }

    pub(super) fn is_working(&self) -> bool {
        self.state().later.as_ref().is_some_and(AttemptControl::is_at_work)
    }

    pub(super) async fn stop_later(&self, responder: &Responder) {
        let stopped = self.state().later.take();
        if stopped.is_some() {
            responder.send(BrainEvent::Working(None)).await;
        }
    }
}
