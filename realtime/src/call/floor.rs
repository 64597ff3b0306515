//! Only one call at a time may listen and speak: the one that asked most recently.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Floor {
    /// The calls that want it, with the holder last.
    queue: watch::Sender<Vec<u64>>,
    claims: Arc<AtomicU64>,
}

/// One call's place. Dropping it hands the floor to the call that had it before.
pub struct FloorClaim {
    id: u64,
    queue: watch::Sender<Vec<u64>>,
    changes: watch::Receiver<Vec<u64>>,
}

impl Floor {
    pub fn claim(&self) -> FloorClaim {
        FloorClaim {
            id: self.claims.fetch_add(1, Ordering::Relaxed),
            queue: self.queue.clone(),
            changes: self.queue.subscribe(),
        }
    }
}

impl FloorClaim {
    pub fn holds(&self) -> bool {
        self.queue.borrow().last() == Some(&self.id)
    }

    pub fn take(&self) {
        self.queue.send_modify(|queue| {
            queue.retain(|&id| id != self.id);
            queue.push(self.id);
        });
    }

    pub fn leave(&self) {
        self.queue.send_modify(|queue| queue.retain(|&id| id != self.id));
    }

    /// Cancel-safe.
    pub async fn changed(&mut self) {
        let _ = self.changes.changed().await;
    }
}

impl Drop for FloorClaim {
    fn drop(&mut self) {
        self.leave();
    }
}
