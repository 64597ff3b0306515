//! Does a call's business with the daemon on a task of its own, so that audio never waits for the disk.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use tokio::sync::mpsc;
use wilco_brain::Layer;
use wilco_daemon::{
    Daemon, Result,
    audit::Actor,
    callbacks::Callback,
    cards::{Answer, Card, CardOutcome, SpokenAnswer},
    grounding::{Depth, Knowledge, Progress},
    ledger::Today,
    memory::{Erasure, Said},
    projects::Project,
    tasks::Review,
};

/// Errands past this many are refused. When this much news is unread, the clerk waits.
const QUEUE: usize = 256;

pub enum Errand {
    Tap {
        card: String,
        answer: Answer,
        edited: Option<String>,
    },
    Save(Vec<(u32, serde_json::Value)>),
    CallbackHeard(String),
    Acknowledge(String),
    AcknowledgeTask(String),
    HoldCalls(Option<f64>),
    Brief {
        task: String,
        layer: Layer,
    },
    AddHotWord {
        word: String,
        misheard_as: String,
    },
    FetchClosingStatus,
    LookIfBlank,
    CountedDown(SpokenAnswer),
    SaveAudio {
        exchange: u32,
        wav: Vec<u8>,
    },
    Nominate(Vec<Said>),
    /// Brings its knowledge up to date, and favours its terms.
    TakeInHand(Option<String>),
    Learn(String),
    FetchLearned {
        project: String,
        name: String,
    },
}

pub enum News {
    Changed,
    /// The ledger has never held anything.
    Blank,
    Card(Card),
    CardClosed(Card, CardOutcome),
    /// All that are unheard.
    Callbacks(Vec<Callback>),
    Held(Option<jiff::Timestamp>),
    Briefing(Box<Review>, Layer),
    HotWords(Vec<String>),
    Projects(Vec<Project>),
    /// With how many there have been.
    Forgotten(Arc<Erasure>, usize),
    Learning(BTreeMap<String, Progress>),
    /// At the user's request.
    LearningBegan(Progress),
    Learned {
        name: String,
        knowledge: Box<Knowledge>,
    },
    Answered(Card, Answer),
    ClosingStatus(Today),
    Failed(wilco_daemon::Error),
}

struct Clerk {
    daemon: Daemon,
    session: String,
    actor: Actor,
    news: mpsc::Sender<News>,
    cards_shown: HashSet<String>,
    project: Option<String>,
    forgettings_told: usize,
}

/// Errands are done in order, and all of them, even if the call ends first.
pub fn hire(daemon: Daemon, session: String, actor: Actor) -> (mpsc::Sender<Errand>, mpsc::Receiver<News>) {
    let ((errands, to_do), (news, inbox)) = (mpsc::channel(QUEUE), mpsc::channel(QUEUE));
    let forgettings_told = daemon.forget_count();
    tokio::spawn(
        Clerk { daemon, session, actor, news, cards_shown: HashSet::new(), project: None, forgettings_told }
            .work(to_do),
    );
    (errands, inbox)
}

impl Clerk {
    async fn work(mut self, mut errands: mpsc::Receiver<Errand>) {
        let (mut changes, mut learning) = (self.daemon.changes(), self.daemon.learning());
        learning.mark_changed();
        let mut outcome = self.look().await;
        loop {
            if let Err(error) = outcome {
                self.tell(News::Failed(error)).await;
            }
            outcome = tokio::select! {
                errand = errands.recv() => match errand {
                    Some(errand) => self.run(errand).await,
                    None => return,
                },
                _ = changes.changed() => {
                    self.tell(News::Changed).await;
                    self.look().await
                }
                _ = learning.changed() => {
                    let all = learning.borrow_and_update().clone();
                    let all_ended = all.is_empty();
                    self.tell(News::Learning(all)).await;
                    if all_ended { self.tell_hot_words().await } else { Ok(()) }
                }
            };
        }
    }

    async fn tell(&self, news: News) {
        let _ = self.news.send(news).await;
    }

    async fn look(&mut self) -> Result<()> {
        self.tell_forgotten().await;
        // Callbacks are read first and told last, so that the card of an approval is never behind its call.
        let (callbacks, open) = (self.daemon.unheard_callbacks().await?, self.daemon.open_cards().await?);
        let closed: Vec<String> =
            self.cards_shown.extract_if(|shown| open.iter().all(|card| card.id != *shown)).collect();
        for id in closed {
            if let (card, Some(outcome)) = self.daemon.card(id).await? {
                self.tell(News::CardClosed(card, outcome)).await;
            }
        }
        for card in open {
            if self.cards_shown.insert(card.id.clone()) {
                self.tell(News::Card(card)).await;
            }
        }
        self.tell(News::Callbacks(callbacks)).await;
        self.tell(News::Projects(self.daemon.projects().await?)).await;
        self.tell_hot_words().await
    }

    async fn tell_hot_words(&self) -> Result<()> {
        self.tell(News::HotWords(self.daemon.hot_words(self.project.as_deref()).await?)).await;
        Ok(())
    }

    async fn tell_forgotten(&mut self) {
        for erasure in self.daemon.erasures_after(self.forgettings_told) {
            self.forgettings_told += 1;
            self.tell(News::Forgotten(erasure, self.forgettings_told)).await;
        }
    }

    async fn run(&mut self, errand: Errand) -> Result<()> {
        match errand {
            Errand::Tap { card, answer, edited } => {
                let card = self.daemon.answer_by_tap(card, answer, edited, self.actor.clone()).await?;
                self.tell_forgotten().await;
                self.tell(News::Answered(card, answer)).await;
            }
            Errand::Save(exchanges) => {
                for (number, content) in exchanges {
                    self.daemon.save_exchange(self.session.clone(), number, content).await?;
                }
            }
            Errand::CallbackHeard(id) => self.daemon.callback_heard(id).await?,
            Errand::Acknowledge(id) => self.daemon.acknowledge_callback(id).await?,
            Errand::AcknowledgeTask(task) => self.daemon.acknowledge_task(task).await?,
            Errand::HoldCalls(Some(minutes)) => {
                self.tell(News::Held(Some(self.daemon.hold_calls(minutes).await?))).await
            }
            Errand::HoldCalls(None) => self.tell(News::Held(self.daemon.resume_calls().await.map(|()| None)?)).await,
            Errand::Brief { task, layer } => {
                let review = self.daemon.review(task.clone()).await?;
                self.daemon.acknowledge_task(task).await?;
                self.tell(News::Briefing(review.into(), layer)).await;
            }
            Errand::AddHotWord { word, misheard_as } => {
                self.daemon.add_hot_word(word, misheard_as, self.actor.clone()).await?
            }
            Errand::CountedDown(answer) => {
                let card = self.daemon.answer_by_words(answer, self.actor.clone()).await?;
                self.tell(News::Answered(card, Answer::Accept)).await;
            }
            Errand::SaveAudio { exchange, wav } => self.daemon.save_audio(&self.session, exchange, wav).await?,
            Errand::Nominate(said) => self.daemon.nominate(self.session.clone(), said).await?,
            Errand::TakeInHand(project) => {
                self.project = project;
                if let Some(project) = &self.project {
                    self.daemon.learn(project, Depth::Refresh).await?;
                }
                self.tell_hot_words().await?;
            }
            Errand::Learn(project) => {
                self.tell(News::LearningBegan(self.daemon.learn(&project, Depth::Full).await?)).await
            }
            Errand::FetchLearned { project, name } => {
                self.tell(News::Learned { name, knowledge: self.daemon.knowledge(&project).await?.into() }).await;
            }
            Errand::LookIfBlank => {
                if self.daemon.desk().is_blank().await? {
                    self.tell(News::Blank).await;
                }
            }
            Errand::FetchClosingStatus => self.tell(News::ClosingStatus(self.daemon.today().await?)).await,
        }
        Ok(())
    }
}
