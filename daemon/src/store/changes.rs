//! Change notices. Each names its topic, so that only those whom it concerns are woken.

use tokio::sync::watch;
use wilco_model::Topic;

/// How often each topic has changed. A slow watcher sees a burst as one notice, so nothing queues up.
type Counts = [u64; Topic::ALL.len()];

#[derive(Clone, Default)]
pub(super) struct Notices(watch::Sender<Counts>);

pub struct Changes {
    topics: &'static [Topic],
    counts: watch::Receiver<Counts>,
    seen: Counts,
}

impl Notices {
    pub fn announce(&self, topics: &[Topic]) {
        self.0.send_if_modified(|counts| {
            topics.iter().for_each(|topic| counts[*topic as usize] += 1);
            !topics.is_empty()
        });
    }

    pub fn watch(&self, topics: &'static [Topic]) -> Changes {
        Changes { topics, seen: *self.0.borrow(), counts: self.0.subscribe() }
    }
}

impl Changes {
    /// The watched topics that have changed since the last look.
    pub fn take(&mut self) -> Vec<Topic> {
        let now = *self.counts.borrow_and_update();
        let seen = std::mem::replace(&mut self.seen, now);
        self.topics.iter().copied().filter(|topic| now[*topic as usize] != seen[*topic as usize]).collect()
    }

    /// Waits until [`Self::take`] has something. Cancel-safe.
    pub async fn next(&mut self) -> Vec<Topic> {
        loop {
            let changed = self.take();
            if !changed.is_empty() {
                return changed;
            }
            if self.counts.changed().await.is_err() {
                std::future::pending::<()>().await;
            }
        }
    }
}
