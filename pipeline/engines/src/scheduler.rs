//! The one thread that runs inference, so that engines never fight each other for the cores.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{Receiver, SyncSender, sync_channel},
    thread,
};

use tokio::sync::oneshot;

use crate::EngineError;

/// A call has a few jobs waiting at most. A job beyond this bound fails at once.
const QUEUE_LIMIT: usize = 64;
/// These small models gain little from more.
const MOST_THREADS: usize = 4;

/// Earlier ones run first. A running job is not preempted, so long work is cut into short jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    AwaitedRecognition,
    Speech,
    BackgroundRecognition,
}

/// What a job may use while it runs.
pub(crate) struct Slot {
    pub threads: usize,
}

struct Job {
    priority: Priority,
    run: Box<dyn FnOnce(&Slot) + Send>,
}

/// The thread ends when the last clone is dropped.
#[derive(Clone)]
pub struct Scheduler {
    jobs: SyncSender<Job>,
}

impl Scheduler {
    pub fn start() -> Result<Self, EngineError> {
        let (jobs, queue) = sync_channel(QUEUE_LIMIT);
        thread::Builder::new().name("inference".into()).spawn(move || work(&queue)).map_err(EngineError::failed)?;
        Ok(Self { jobs })
    }

    /// Queues the job at once. Dropping the future skips a job that has not begun.
    pub(crate) fn run<T, F>(
        &self,
        priority: Priority,
        job: F,
    ) -> impl Future<Output = Result<T, EngineError>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Slot) -> Result<T, EngineError> + Send + 'static,
    {
        let (reply, result) = oneshot::channel();
        let run = Box::new(move |slot: &Slot| {
            if !reply.is_closed() {
                let _ = reply.send(job(slot));
            }
        });
        let queued = self.jobs.try_send(Job { priority, run }).is_ok();
        async move {
            let cause = if queued { "it crashed on this input" } else { "too much work is waiting" };
            result.await.unwrap_or_else(|_| Err(EngineError::failed(cause)))
        }
    }
}

fn work(queue: &Receiver<Job>) {
    let slot = Slot { threads: thread::available_parallelism().map_or(1, |n| n.get().min(MOST_THREADS)) };
    let mut waiting: Vec<Job> = Vec::new();
    loop {
        waiting.extend(queue.try_iter().take(QUEUE_LIMIT - waiting.len()));
        match (0..waiting.len()).min_by_key(|&i| waiting[i].priority) {
            Some(next) => {
                let job = waiting.remove(next);
                // A library's panic costs one job: its caller sees the reply dropped.
                let _ = catch_unwind(AssertUnwindSafe(|| (job.run)(&slot)));
            }
            None => match queue.recv() {
                Ok(job) => waiting.push(job),
                Err(_) => return,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex, mpsc::channel};

    use super::*;

    #[tokio::test]
    async fn urgent_jobs_go_first_and_dropped_ones_never_run() {
        let scheduler = Scheduler::start().unwrap();
        let (release, blocked) = channel::<()>();
        let blocker = scheduler.run(Priority::AwaitedRecognition, move |_| Ok(blocked.recv()));
        let order = Arc::new(Mutex::new(Vec::new()));
        let job = |priority, name| {
            let order = order.clone();
            scheduler.run(priority, move |_| {
                order.lock().unwrap().push(name);
                Ok(())
            })
        };
        let caption = job(Priority::BackgroundRecognition, "caption");
        drop(job(Priority::Speech, "dropped"));
        let _speech = job(Priority::Speech, "speech");
        let _turn = job(Priority::AwaitedRecognition, "turn");
        release.send(()).unwrap();
        blocker.await.unwrap().unwrap();
        caption.await.unwrap();
        assert_eq!(*order.lock().unwrap(), ["turn", "speech", "caption"]);
    }

    #[tokio::test]
    async fn a_panic_costs_one_job() {
        let scheduler = Scheduler::start().unwrap();
        assert!(scheduler.run::<(), _>(Priority::Speech, |_| panic!("inside a library")).await.is_err());
        assert_eq!(scheduler.run(Priority::Speech, |_| Ok(7)).await.unwrap(), 7);
    }
}
