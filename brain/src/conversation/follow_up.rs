//! Answering a callback straight back: "tell me more", "needs changes: …", "approve it".

use std::time::{Duration, Instant};

use wilco_model::{Order, Result, Slot, Task, TaskId};

use super::{Awaiting, Conversation};
use crate::{BrainEvent, Layer, Responder, distiller, reflexes::AboutTask, responder::SlowWork};

/// For this long after an agent's question was spoken, any words are taken for its answer.
const ANSWER_WAIT: Duration = Duration::from_secs(60);

/// The task that "it" means.
pub struct FollowUpSubject {
    task: TaskId,
    /// The last turn that was about it.
    turn: Option<u32>,
    /// Wilco has said nothing else since.
    fresh: bool,
    spoken_at: Option<Instant>,
}

impl FollowUpSubject {
    pub fn wilco_spoke(&mut self, turn: Option<u32>) {
        self.fresh &= turn.is_none() || turn == self.turn;
        self.spoken_at.take_if(|_| turn.is_some());
    }
}

impl Conversation {
    /// A callback or a briefing has put this task to the user.
    pub fn told_about(&self, task: &TaskId, aloud: bool) {
        self.state().topic = Some(FollowUpSubject {
            task: task.to_owned(),
            turn: None,
            fresh: true,
            spoken_at: aloud.then(Instant::now),
        });
    }

    pub(super) fn is_on_a_task(&self) -> bool {
        self.state().topic.as_ref().is_some_and(|topic| topic.fresh)
    }

    /// The last one spoken of, or else the one that most recently began to wait for the user.
    async fn task_meant(&self) -> Result<Option<Task>> {
        let topic = self.state().topic.as_ref().map(|topic| (topic.task.clone(), topic.fresh));
        if let Some((id, true)) = topic {
            return self.brain.access.task(id).await.map(Some);
        }
        let rank =
            |task: &Task| (topic.as_ref().is_some_and(|t| t.0 == task.id), !task.state.is_under_way(), task.updated_at);
        Ok(self.brain.access.unfinished_tasks().await?.into_iter().max_by_key(rank))
    }

    /// The task whose question was just spoken.
    pub(super) async fn task_asking(&self) -> Result<Option<TaskId>> {
        let just_now =
            |topic: &FollowUpSubject| topic.fresh && topic.spoken_at.is_some_and(|at| at.elapsed() <= ANSWER_WAIT);
        if !self.state().topic.as_ref().is_some_and(just_now) {
            return Ok(None);
        }
        Ok(self.task_meant().await?.filter(|task| task.question.is_some()).map(|task| task.id))
    }

    pub(super) async fn follow_up(&self, turn: u32, about: AboutTask, responder: &Responder) -> Result<()> {
        let (access, narrator, task) =
            (&self.brain.access, self.narrator(), self.task_meant().await?.map(|task| task.id));
        if !responder.may_act().await {
            return Ok(());
        }
        if about == AboutTask::Merge {
            access.refuse_spoken_merge(task.clone()).await?;
            responder.say(&narrator.phrases.no_spoken_merge).await;
        }
        let Some(task) = task else {
            if about != AboutTask::Merge {
                responder.say(&narrator.phrases.no_tasks).await;
            }
            return Ok(());
        };
        self.state().topic =
            Some(FollowUpSubject { task: task.clone(), turn: Some(turn), fresh: true, spoken_at: None });
        responder.send(BrainEvent::Acknowledge { task: task.clone() }).await;
        match about {
            AboutTask::Tell(Layer::Decisions) => self.tell_decisions(access.task(task).await?, responder).await?,
            AboutTask::Tell(layer) => responder.say(narrator.layer(&access.review(task).await?, layer)).await,
            AboutTask::GotIt => responder.say(&narrator.phrases.left_waiting).await,
            AboutTask::Order(Order::Changes { text }) if text.is_empty() => {
                self.ask(narrator.phrases.ask_changes.clone(), Awaiting::Changes(task), responder).await;
            }
            AboutTask::Order(order) => self.put_order(task, order, responder).await?,
            AboutTask::Merge => {}
        }
        Ok(())
    }

    /// The first time, the cheap model puts them in short. If it fails, they are told as the agent gave them.
    async fn tell_decisions(&self, task: Task, responder: &Responder) -> Result<()> {
        let model = self.brain.model(Slot::Cheap, self.known_project(&task.pack.project).as_ref(), None);
        let Some((mut model, account)) = model.zip(task.account_to_distil().map(str::to_owned)) else {
            responder.say(self.narrator().decisions(&task)).await;
            return Ok(());
        };
        model.purpose.task = Some(task.id.clone());
        responder.send(BrainEvent::Holding(self.narrator().phrases.holding.clone())).await;
        let this = self.clone();
        self.later(SlowWork::Summarising, responder, |responder| async move {
            let Some(distilled) = responder.unless_abandoned(distiller::distil(&model, &account, task.round)).await
            else {
                return;
            };
            let kept = match distilled {
                Ok((decisions, _)) => {
                    this.brain.access.keep_distilled(task.id.clone(), task.round, decisions).await.ok()
                }
                Err(error) => {
                    responder.send(BrainEvent::Problem { code: "model", message: this.brain.explain(&error) }).await;
                    None
                }
            };
            responder.say(this.narrator().decisions(&kept.unwrap_or(task))).await;
        });
        Ok(())
    }

    pub(super) async fn put_order(&self, task: TaskId, order: Order, responder: &Responder) -> Result<()> {
        if self.now_awaiting(Awaiting::Nothing, responder).await {
            self.announce(&self.brain.access.propose_order(task, order).await?, responder).await;
        }
        Ok(())
    }
}
