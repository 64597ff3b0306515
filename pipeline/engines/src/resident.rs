//! Keeps a model in memory while it is of use, and gives the memory back when it is not.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use tokio::{sync::watch, task::spawn_blocking};
use wilco_kernels::Proceed;

use crate::{EngineError, Scheduler, scheduler::Priority};

/// With no call open, a model leaves memory this long after its last use.
const KEPT_UNUSED: Duration = Duration::from_secs(120);

/// Counts the calls in which someone may speak at any moment.
#[derive(Clone, Default)]
pub struct Calls(watch::Sender<usize>);

/// Counts until it is dropped.
pub struct OpenCall(Calls);

impl Calls {
    /// Models that had left memory begin to load.
    pub fn open(&self) -> OpenCall {
        self.0.send_modify(|count| *count += 1);
        OpenCall(self.clone())
    }

    pub fn count(&self) -> watch::Receiver<usize> {
        self.0.subscribe()
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.0.0.send_modify(|count| *count -= 1);
    }
}

type Loading<M> = Shared<BoxFuture<'static, Result<Arc<M>, EngineError>>>;

pub(crate) struct Resident<M>(Arc<Lodging<M>>);

struct Lodging<M> {
    load: Arc<dyn Fn() -> Result<M, String> + Send + Sync>,
    /// None while it is not in memory.
    model: Mutex<Option<Loading<M>>>,
    used: watch::Sender<()>,
    scheduler: Scheduler,
}

impl<M> Clone for Resident<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<M: Send + Sync + 'static> Resident<M> {
    /// `load` may block. It runs now, and again whenever the model is wanted back.
    pub async fn load(
        scheduler: &Scheduler,
        load: impl Fn() -> Result<M, String> + Send + Sync + 'static,
    ) -> Result<Self, EngineError> {
        let (used, model, scheduler) = (watch::Sender::new(()), Mutex::default(), scheduler.clone());
        let lodging = Arc::new(Lodging { load: Arc::new(load), model, used, scheduler });
        lodging.model().await?;
        tokio::spawn(come_and_go(Arc::downgrade(&lodging), lodging.used.subscribe(), lodging.scheduler.calls.count()));
        Ok(Self(lodging))
    }

    /// As [`Scheduler::run`], once the model is in memory.
    pub fn run<T, F>(&self, priority: Priority, job: F) -> impl Future<Output = Result<T, EngineError>> + use<M, T, F>
    where
        T: Send + 'static,
        F: FnOnce(&M, Proceed<'_>) -> Result<T, EngineError> + Send + 'static,
    {
        let (model, scheduler) = (self.0.model(), self.0.scheduler.clone());
        self.0.used.send_replace(());
        async move {
            let model = model.await?;
            scheduler.run(priority, move |proceed| job(&model, proceed)).await
        }
    }
}

impl<M: Send + Sync + 'static> Lodging<M> {
    fn place(&self) -> MutexGuard<'_, Option<Loading<M>>> {
        self.model.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Loading goes on even if the future is dropped. One that failed is tried again.
    fn model(&self) -> Loading<M> {
        let begin = || {
            let load = self.load.clone();
            let loading = spawn_blocking(move || {
                let model = load().map(Arc::new).map_err(EngineError::Load);
                give_back_freed_memory();
                model
            });
            loading.map(|outcome| outcome.map_err(EngineError::failed)?).boxed().shared()
        };
        let mut place = self.place();
        place.take_if(|loading| loading.peek().is_some_and(Result::is_err));
        place.get_or_insert_with(begin).clone()
    }
}

async fn come_and_go<M: Send + Sync + 'static>(
    lodging: Weak<Lodging<M>>,
    mut used: watch::Receiver<()>,
    mut calls: watch::Receiver<usize>,
) {
    let mut is_in_memory = true;
    loop {
        let in_a_call = *calls.borrow_and_update() > 0;
        if let Some(lodging) = lodging.upgrade().filter(|_| in_a_call) {
            drop(lodging.model());
            is_in_memory = true;
        }
        tokio::select! {
            outcome = used.changed() => match outcome {
                Ok(()) => is_in_memory = true,
                Err(_dropped) => return drop(spawn_blocking(give_back_freed_memory)),
            },
            Ok(()) = calls.changed() => {}
            () = tokio::time::sleep(KEPT_UNUSED), if is_in_memory && !in_a_call => {
                let model = lodging.upgrade().and_then(|lodging| lodging.place().take());
                is_in_memory = false;
                let _ = spawn_blocking(move || {
                    drop(model);
                    give_back_freed_memory();
                })
                .await;
            }
        }
    }
}

/// glibc keeps what was freed for the process's later use, unless it is asked.
fn give_back_freed_memory() {
    // SAFETY: it takes no pointer, and may be called from any thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    use tokio::{sync::mpsc, time::Instant};

    use super::*;

    struct Model(mpsc::UnboundedSender<&'static str>);

    impl Drop for Model {
        fn drop(&mut self) {
            let _ = self.0.send("left");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_model_leaves_when_idle_stays_through_a_call_and_comes_back_for_one() {
        let (scheduler, (news, mut heard)) = (Scheduler::start().unwrap(), mpsc::unbounded_channel());
        let load = move || Ok(news.send("came").map(|()| Model(news.clone())).unwrap());
        let (resident, began) = (Resident::load(&scheduler, load).await.unwrap(), Instant::now());
        assert_eq!([heard.recv().await, heard.recv().await], [Some("came"), Some("left")]);
        assert_eq!(began.elapsed(), KEPT_UNUSED);

        let call = scheduler.calls.open();
        assert_eq!(heard.recv().await, Some("came"));
        tokio::time::sleep(10 * KEPT_UNUSED).await;
        assert!(heard.is_empty());
        drop(call);
        assert_eq!(heard.recv().await, Some("left"));

        assert_eq!(resident.run(Priority::Speech, |_, _| Ok(7)).await.unwrap(), 7);
        assert_eq!([heard.recv().await, heard.recv().await], [Some("came"), Some("left")]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_model_that_could_not_come_back_is_tried_again() {
        let outcomes = Mutex::new(vec![Ok(2), Err("the disk is away".to_owned()), Ok(1)]);
        let load = move || outcomes.lock().unwrap().pop().unwrap();
        let resident = Resident::load(&Scheduler::start().unwrap(), load).await.unwrap();
        tokio::time::sleep(2 * KEPT_UNUSED).await;
        let run = || resident.run(Priority::Speech, |model, _| Ok(*model));
        assert_eq!(run().await.unwrap_err().to_string(), "the disk is away");
        assert_eq!(run().await.unwrap(), 2);
    }
}
