//! A remote engine with the local one standing by.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use futures_util::{
    FutureExt, StreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use tokio::{sync::broadcast, time::Instant};
use wilco_redact::Redacted;

use crate::{EngineError, Recogniser, Recognition, Sound, Transcript, Voice};

/// How long someone waits in silence before the local engine is tried.
const PATIENCE: Duration = Duration::from_secs(5);
/// After a failure the remote engine is left alone for this long, so that each turn does not wait for it again.
const REST: Duration = Duration::from_secs(60);

/// Carries the cause each time that a remote engine stops working. A listener that lags loses the oldest.
pub type Notices = broadcast::Sender<String>;

pub struct WithFallback<E: ?Sized> {
    remote: Arc<E>,
    local: Arc<E>,
    health: Arc<Health>,
}

struct Health {
    /// None while it works.
    failed_at: Mutex<Option<Instant>>,
    notices: Notices,
}

impl<E: ?Sized> WithFallback<E> {
    pub fn new(remote: Arc<E>, local: Arc<E>, notices: Notices) -> Self {
        Self { remote, local, health: Arc::new(Health { failed_at: Mutex::default(), notices }) }
    }
}

impl Health {
    fn is_resting(&self) -> bool {
        self.failed_at.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|at| at.elapsed() < REST)
    }

    /// None if the work failed or was too slow. An outage is announced once, however long it lasts.
    async fn attempt<T>(&self, work: impl Future<Output = Result<T, EngineError>>) -> Option<T> {
        let too_slow = |_| Err(EngineError::failed("it did not answer in time"));
        let outcome = tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(too_slow);
        let mut failed_at = self.failed_at.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Err(error), None) = (&outcome, *failed_at) {
            let _ = self.notices.send(error.to_string());
        }
        *failed_at = outcome.is_err().then(Instant::now);
        outcome.ok()
    }
}

impl Recogniser for WithFallback<dyn Recogniser> {
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        if self.health.is_resting() || (request.more_to_come && self.remote.bills_each_pass()) {
            return self.local.recognise(request);
        }
        let (remote, local, health) = (self.remote.recognise(request.clone()), self.local.clone(), self.health.clone());
        async move {
            match health.attempt(remote).await {
                Some(transcript) => Ok(transcript),
                None => local.recognise(request).await,
            }
        }
        .boxed()
    }
}

impl Voice for WithFallback<dyn Voice> {
    /// Once a clause has made a sound its failure stands, since starting again would repeat words.
    fn speak(&self, clause: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
        if self.health.is_resting() {
            return self.local.speak(clause);
        }
        let (mut remote, local, health) = (self.remote.speak(clause.clone()), self.local.clone(), self.health.clone());
        let chosen = async move {
            let first =
                remote.next().map(|first| first.unwrap_or_else(|| Err(EngineError::failed("it sent no sound"))));
            match health.attempt(first).await {
                Some(first) => stream::iter([Ok(first)]).chain(remote).boxed(),
                None => local.speak(clause),
            }
        };
        chosen.flatten_stream().boxed()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use wilco_redact::Redactor;

    use super::*;

    /// Plays its script for every clause: a rate stands for a sound, 0 for a failure and 1 for a stall.
    struct Scripted(&'static [u32], AtomicUsize);

    impl Voice for Scripted {
        fn speak(&self, _: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
            self.1.fetch_add(1, Relaxed);
            let step = async |&rate| match rate {
                0 => Err(EngineError::failed("down")),
                1 => std::future::pending().await,
                rate => Ok(Sound { rate, samples: Vec::new() }),
            };
            stream::iter(self.0).then(step).boxed()
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_local_voice_stands_in_only_before_the_first_sound_and_an_outage_is_told_once() {
        for (script, expected, tries, told) in
            [(&[0][..], &[8][..], 2, 1), (&[1], &[8], 2, 1), (&[], &[8], 2, 1), (&[24, 0], &[24, 0], 3, 0)]
        {
            let (remote, (notices, heard)) = (Arc::new(Scripted(script, 0.into())), broadcast::channel(8));
            let voice = WithFallback::<dyn Voice>::new(remote.clone(), Arc::new(Scripted(&[8], 0.into())), notices);
            for wait in [Duration::ZERO, Duration::ZERO, REST] {
                tokio::time::advance(wait).await;
                let sounds =
                    voice.speak(Redactor::default().redact("Hello.")).map(|sound| sound.map_or(0, |sound| sound.rate));
                assert_eq!(sounds.collect::<Vec<_>>().await, expected);
            }
            assert_eq!((remote.1.load(Relaxed), heard.len()), (tries, told));
        }
    }
}
