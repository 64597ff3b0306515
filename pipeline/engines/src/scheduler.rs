//! One queue and one pool of threads for all inference, so that engines never fight each other for the cores.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread,
};

use rten::{RunOptions, ThreadPool};
use tokio::sync::oneshot;
use wilco_kernels::Proceed;

use crate::{Calls, EngineError};

/// A call has a few jobs waiting at most. A job beyond this bound fails at once.
const QUEUE_LIMIT: usize = 64;
/// These small models gain little from more.
const MOST_THREADS: usize = 4;

/// Earlier ones run first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    Understanding,
    AwaitedRecognition,
    Speech,
    BackgroundRecognition,
    Indexing,
}

struct Job {
    priority: Priority,
    run: Box<dyn FnOnce(&Queue) + Send>,
}

struct Queue {
    arriving: Receiver<Job>,
    waiting: RefCell<Vec<Job>>,
}

/// Its threads end when the last clone is dropped.
#[derive(Clone)]
pub struct Scheduler {
    jobs: SyncSender<Job>,
    pool: Arc<ThreadPool>,
    /// The models stay in memory while there is one.
    pub calls: Calls,
}

impl Scheduler {
    pub fn start() -> Result<Self, EngineError> {
        let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
        let ((jobs, arriving), pool) = (sync_channel(QUEUE_LIMIT), Arc::new(ThreadPool::with_num_threads(threads)));
        let (mut queue, its_pool) = (Queue { arriving, waiting: RefCell::default() }, pool.clone());
        let work = move || {
            while let Ok(job) = queue.arriving.recv() {
                queue.waiting.get_mut().push(job);
                queue = its_pool.run(move || {
                    queue.run_all(|_| true);
                    queue
                });
            }
        };
        thread::Builder::new().name("inference".into()).spawn(work).map_err(EngineError::failed)?;
        Ok(Self { jobs, pool, calls: Calls::default() })
    }

    /// Queues the job at once. Dropping the future skips a job that has not begun.
    ///
    /// A long job should often ask whether to proceed: more urgent jobs run then, and it learns if it was dropped.
    pub(crate) fn run<T, F>(
        &self,
        priority: Priority,
        job: F,
    ) -> impl Future<Output = Result<T, EngineError>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(Proceed<'_>) -> Result<T, EngineError> + Send + 'static,
    {
        let (reply, result) = oneshot::channel();
        let run = Box::new(move |queue: &Queue| {
            let proceed = || {
                queue.run_all(|other| other < priority);
                !reply.is_closed()
            };
            if !reply.is_closed() {
                let outcome = job(&proceed);
                let _ = reply.send(outcome);
            }
        });
        let queued = self.jobs.try_send(Job { priority, run }).is_ok();
        async move {
            let cause = if queued { "it crashed on this input" } else { "too much work is waiting" };
            result.await.unwrap_or_else(|_| Err(EngineError::failed(cause)))
        }
    }

    /// Keeps a graph on these threads.
    pub(crate) fn run_options(&self) -> RunOptions {
        RunOptions::default().with_thread_pool(Some(self.pool.clone()))
    }
}

impl Queue {
    fn run_all(&self, urgent_enough: impl Fn(Priority) -> bool) {
        while let Some(job) = self.take(&urgent_enough) {
            // A library's panic costs one job: its caller sees the reply dropped.
            let _ = catch_unwind(AssertUnwindSafe(|| (job.run)(self)));
        }
    }

    fn take(&self, urgent_enough: impl Fn(Priority) -> bool) -> Option<Job> {
        let mut waiting = self.waiting.borrow_mut();
        let room = QUEUE_LIMIT - waiting.len();
        waiting.extend(self.arriving.try_iter().take(room));
        let next = (0..waiting.len()).min_by_key(|&i| waiting[i].priority)?;
        urgent_enough(waiting[next].priority).then(|| waiting.remove(next))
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
    async fn a_long_job_lets_urgent_ones_past_and_learns_that_it_was_dropped() {
        let scheduler = Scheduler::start().unwrap();
        let (news, heard) = channel();
        let endless = scheduler.run(Priority::BackgroundRecognition, move |proceed| {
            news.send("began").unwrap();
            while proceed() {}
            Ok(news.send("stopped"))
        });
        assert_eq!(heard.recv(), Ok("began"));
        assert_eq!(scheduler.run(Priority::Speech, |_| Ok(7)).await.unwrap(), 7);
        assert!(heard.try_recv().is_err());
        drop(endless);
        assert_eq!(heard.recv(), Ok("stopped"));
    }

    #[tokio::test]
    async fn a_panic_costs_one_job() {
        let scheduler = Scheduler::start().unwrap();
        assert!(scheduler.run::<(), _>(Priority::Speech, |_| panic!("inside a library")).await.is_err());
        assert_eq!(scheduler.run(Priority::Speech, |_| Ok(7)).await.unwrap(), 7);
    }
}
