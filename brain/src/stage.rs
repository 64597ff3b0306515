//! How one attempt at an answer reaches the call, and learns whether it may have effects.

use tokio::sync::{mpsc, watch};

use crate::Announcement;

#[derive(Debug, PartialEq)]
pub enum Cue {
    /// The next piece of the reply.
    Words(String),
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

/// Held by the call. Dropping it abandons the answer.
pub struct Permit(watch::Sender<bool>);

impl Permit {
    pub fn grant(&self) {
        self.0.send_replace(true);
    }
}

pub struct Stage {
    thought: u32,
    cues: mpsc::Sender<(u32, Cue)>,
    granted: watch::Receiver<bool>,
}

impl Stage {
    /// Cues are sent with `thought`. When their queue is full, the answer waits.
    pub fn new(thought: u32, cues: mpsc::Sender<(u32, Cue)>) -> (Self, Permit) {
        let (permit, granted) = watch::channel(false);
        (Self { thought, cues, granted }, Permit(permit))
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
        self.granted.clone().wait_for(|granted| *granted).await.is_ok()
    }

    /// Cancel-safe.
    pub(crate) async fn abandoned(&self) {
        let _ = self.granted.clone().wait_for(|_| false).await;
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
