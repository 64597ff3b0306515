//! How one attempt at an answer reaches the call, and learns whether it may have effects.

use serde::Serialize;
use tokio::sync::{mpsc, watch};
use ts_rs::TS;

use crate::Announcement;

#[derive(Debug, PartialEq)]
pub enum Cue {
    /// The next piece of the reply.
    Words(String),
    /// Said by itself while something takes its time. It is no part of the reply.
    Holding(String),
    /// The whole of a reply that was too long to say, or held code.
    Show(String),
    /// Answers to the question that is being asked.
    Choices(Vec<String>),
    /// Slow work has begun apart from any turn, or has ended.
    Working(Option<Work>),
    Late(Late),
    Announce(Announcement),
    /// Say this, then suspend the session.
    Close(String),
    /// Say the last thing again, or else this.
    Replay(String),
    HotWord {
        word: String,
        misheard_as: String,
    },
    /// The user has answered this task's callbacks.
    Acknowledge {
        task: String,
    },
    Learn {
        project: String,
    },
    /// For so many minutes. None resumes them.
    HoldCalls(Option<f64>),
    WantsToAct,
    /// For the screen: the cause and the next step.
    Problem {
        code: &'static str,
        message: String,
    },
    Ended,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "SlowWork")]
pub enum Work {
    Answering,
    Evaluating,
    Drafting,
    Summarising,
}

/// What slow work has to say, at the next quiet moment.
#[derive(Debug, Default, PartialEq)]
pub struct Late {
    pub text: String,
    pub announces: Option<Announcement>,
}

#[derive(Clone, Copy, Default)]
struct Leave {
    may_act: bool,
    was_told: bool,
}

/// Held by the call. Dropping it abandons the answer.
pub struct Permit(watch::Sender<Leave>);

impl Permit {
    pub fn grant(&self) {
        self.0.send_modify(|leave| leave.may_act = true);
    }

    /// Some of the answer has gone to the user.
    pub fn told(&self) {
        self.0.send_if_modified(|leave| !std::mem::replace(&mut leave.was_told, true));
    }
}

#[derive(Clone)]
pub struct Fate(watch::Receiver<Leave>);

impl Fate {
    /// False if the answer was abandoned with nothing said or done.
    pub async fn was_of_use(mut self) -> bool {
        self.0.wait_for(|leave| leave.may_act || leave.was_told).await.is_ok()
    }
}

pub struct Stage {
    thought: u32,
    cues: mpsc::Sender<(u32, Cue)>,
    leave: watch::Receiver<Leave>,
}

impl Stage {
    /// Cues are sent with `thought`. When their queue is full, the answer waits.
    pub fn new(thought: u32, cues: mpsc::Sender<(u32, Cue)>) -> (Self, Permit) {
        let (permit, leave) = watch::channel(Leave::default());
        (Self { thought, cues, leave }, Permit(permit))
    }

    /// A stage for work that outlasts the turn. Its words are gathered, and reach the call as one [`Cue::Late`].
    pub(crate) fn apart(&self, work: Work) -> (Self, Permit) {
        let ((cues, mut cued), call) = (mpsc::channel(1), self.cues.clone());
        let (stage, permit) = Self::new(self.thought, cues);
        permit.grant();
        let leave = stage.leave.clone();
        tokio::spawn(async move {
            let mut late = Late::default();
            let _ = call.send((0, Cue::Working(Some(work)))).await;
            while let Some((_, cue)) = cued.recv().await {
                match cue {
                    Cue::Words(words) => late.text += &words,
                    Cue::Announce(announcement) => late.announces = Some(announcement),
                    Cue::Holding(_) | Cue::WantsToAct => {}
                    Cue::Ended if leave.has_changed().is_err() => {}
                    Cue::Ended => {
                        let _ = call.send((0, Cue::Late(std::mem::take(&mut late)))).await;
                        let _ = call.send((0, Cue::Working(None))).await;
                    }
                    other => drop(call.send((0, other)).await),
                }
            }
        });
        (stage, permit)
    }

    pub async fn cue(&self, cue: Cue) {
        let _ = self.cues.send((self.thought, cue)).await;
    }

    pub async fn say(&self, text: impl Into<String>) {
        self.cue(Cue::Words(text.into())).await;
    }

    /// Waits until the turn is the user's for good. False if the answer was abandoned first.
    /// After true, an effect is carried through and recorded, even if the user interrupts.
    pub async fn may_act(&self) -> bool {
        self.cue(Cue::WantsToAct).await;
        self.leave.clone().wait_for(|leave| leave.may_act).await.is_ok()
    }

    pub(crate) fn fate(&self) -> Fate {
        Fate(self.leave.clone())
    }

    /// None if the answer is abandoned first, and the work is then dropped.
    pub(crate) async fn unless_abandoned<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut leave = self.leave.clone();
        tokio::select! {
            biased;
            _ = leave.wait_for(|_| false) => None,
            done = work => Some(done),
        }
    }
}

impl Drop for Stage {
    /// However the answer ends, even by a panic, the call hears of it.
    fn drop(&mut self) {
        let (cues, ended) = (self.cues.clone(), (self.thought, Cue::Ended));
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move { cues.send(ended).await });
        }
    }
}
