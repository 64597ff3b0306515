//! Does a call's business with the daemon on a task of its own, so that audio never waits for the disk.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};
use wilco_model::Extent;

use tokio::{
    sync::mpsc,
    task::{JoinHandle, spawn_blocking},
};
use wilco_brain::Layer;
use wilco_daemon::{
    Daemon,
    audit::Actor,
    callbacks::Callback,
    cards::SpokenAnswer,
    grounding::{Depth, Knowledge, LearningProgress},
    memory::{Erasure, Said},
    tasks::Review,
    today::Today,
};
use wilco_model::{Answer, CallbackId, Card, CardId, CardOutcome, Project, ProjectId, RecordId, Result, TaskId, Topic};
use wilco_pipeline::engines::Terms;

/// Requests past this many are refused. When this much news is unread, the worker waits.
const QUEUE: usize = 256;

pub enum WorkerRequest {
    Tap(CardId, wilco_model::CardAnswer),
    Save(Vec<(u32, serde_json::Value)>),
    CallbackHeard(CallbackId),
    Acknowledge(CallbackId),
    AcknowledgeTask(TaskId),
    HoldCalls(Option<f64>),
    SetAway(bool),
    Brief {
        task: TaskId,
        layer: Layer,
    },
    AddHotWord {
        word: String,
        misheard_as: String,
    },
    FetchClosingStatus,
    LookIfBlank,
    /// For a voice call that has just begun.
    LookForNews,
    /// From now on, since the user may speak them.
    KnowTheNames,
    Talked,
    Snooze(RecordId, jiff::Timestamp),
    CountedDown(SpokenAnswer),
    SaveAudio {
        exchange: u32,
        wav: Vec<u8>,
    },
    Nominate(Vec<Said>),
    /// Brings its knowledge up to date, and favours its terms.
    TakeInHand(Option<ProjectId>),
    Learn(ProjectId),
    FetchLearned {
        project: ProjectId,
        name: String,
    },
}

pub enum Update {
    Changed(Vec<Topic>),
    /// The ledger has never held anything.
    Blank,
    /// It is the first voice call of the day, and a briefing would have something to say.
    News,
    Snoozed(jiff::Timestamp),
    Card(Card),
    CardClosed(Card, CardOutcome),
    /// All that are unheard.
    Callbacks(Vec<Callback>),
    Held(Option<jiff::Timestamp>),
    /// With the end of the quiet hours, if it is in them.
    Away(bool, Option<jiff::Timestamp>),
    Briefing(Box<Review>, Layer),
    HotWords(Vec<String>),
    Terms(Arc<Terms>),
    Projects(Vec<Project>),
    /// With how many there have been.
    Forgotten(Arc<Erasure>, usize),
    Learning(BTreeMap<ProjectId, LearningProgress>),
    /// At the user's request.
    LearningBegan(LearningProgress),
    Learned {
        name: String,
        knowledge: Box<Knowledge>,
    },
    Answered(Card, Answer, Extent),
    ClosingStatus(Today),
    Failed(wilco_model::Error),
}

struct Worker {
    daemon: Daemon,
    session: String,
    actor: Actor,
    update: mpsc::Sender<Update>,
    cards_shown: HashSet<CardId>,
    project: Option<ProjectId>,
    forgettings_told: usize,
    /// The latest reading of the projects' names. None in a call that has only had text.
    names: Option<JoinHandle<()>>,
}

/// Requests are done in order, and all of them, even if the call ends first.
pub fn spawn(daemon: Daemon, session: String, actor: Actor) -> (mpsc::Sender<WorkerRequest>, mpsc::Receiver<Update>) {
    let ((requests, to_do), (update, inbox)) = (mpsc::channel(QUEUE), mpsc::channel(QUEUE));
    let forgettings_told = daemon.erasures.forget_count();
    tokio::spawn(
        Worker {
            daemon,
            session,
            actor,
            update,
            cards_shown: HashSet::new(),
            project: None,
            forgettings_told,
            names: None,
        }
        .work(to_do),
    );
    (requests, inbox)
}

impl Worker {
    async fn work(mut self, mut requests: mpsc::Receiver<WorkerRequest>) {
        let (mut changes, mut learning) = (self.daemon.changes(&Topic::ALL), self.daemon.grounding.learning());
        learning.mark_changed();
        let mut outcome = self.look(&Topic::ALL).await;
        loop {
            if let Err(error) = outcome {
                self.tell(Update::Failed(error)).await;
            }
            outcome = tokio::select! {
                request = requests.recv() => match request {
                    Some(request) => self.run(request).await,
                    None => return,
                },
                topics = changes.next() => {
                    self.tell(Update::Changed(topics.clone())).await;
                    self.look(&topics).await
                }
                _ = learning.changed() => {
                    let all = learning.borrow_and_update().clone();
                    let all_ended = all.is_empty();
                    self.tell(Update::Learning(all)).await;
                    if all_ended && self.names.is_some() { self.read_names(); }
                    if all_ended { self.tell_hot_words().await } else { Ok(()) }
                }
            };
        }
    }

    async fn tell(&self, update: Update) {
        let _ = self.update.send(update).await;
    }

    /// Reads only what those topics can have changed.
    async fn look(&mut self, topics: &[Topic]) -> Result<()> {
        let has = |wanted: &[Topic]| wanted.iter().any(|topic| topics.contains(topic));
        self.tell_forgotten().await;
        if has(&[Topic::Cards, Topic::Callbacks, Topic::Settings]) {
            self.tell_cards_and_callbacks().await?;
        }
        if has(&[Topic::Projects]) {
            self.tell(Update::Projects(self.daemon.projects().await?)).await;
        }
        if has(&[Topic::Records]) {
            self.tell_hot_words().await?;
        }
        Ok(())
    }

    async fn tell_cards_and_callbacks(&mut self) -> Result<()> {
        // Callbacks are read first and told last, so that the card of an approval is never behind its call.
        let (callbacks, open) = (self.daemon.callbacks.unheard_callbacks().await?, self.daemon.open_cards().await?);
        let closed: Vec<CardId> =
            self.cards_shown.extract_if(|shown| open.iter().all(|card| card.id != *shown)).collect();
        for id in closed {
            if let (card, Some(outcome)) = self.daemon.card(id).await? {
                self.tell(Update::CardClosed(card, outcome)).await;
            }
        }
        for card in open {
            if self.cards_shown.insert(card.id.clone()) {
                self.tell(Update::Card(card)).await;
            }
        }
        self.tell(Update::Callbacks(callbacks)).await;
        Ok(())
    }

    async fn tell_hot_words(&self) -> Result<()> {
        self.tell(Update::HotWords(self.daemon.memories.hot_words(self.project.as_ref()).await?)).await;
        Ok(())
    }

    /// Apart from the other requests, since it reads hundreds of files.
    fn read_names(&mut self) {
        let (grounding, project, update) = (self.daemon.grounding.clone(), self.project.clone(), self.update.clone());
        let reading = tokio::spawn(async move {
            let names = grounding.names(project).await.unwrap_or_default();
            if let Ok(terms) = spawn_blocking(|| Terms::new(names)).await {
                let _ = update.send(Update::Terms(terms.into())).await;
            }
        });
        self.names.replace(reading).inspect(|earlier| earlier.abort());
    }

    async fn tell_forgotten(&mut self) {
        for erasure in self.daemon.erasures.erasures_after(self.forgettings_told) {
            self.forgettings_told += 1;
            self.tell(Update::Forgotten(erasure, self.forgettings_told)).await;
        }
    }

    async fn run(&mut self, request: WorkerRequest) -> Result<()> {
        match request {
            WorkerRequest::Tap(card, given) => {
                let (answer, extent) = (given.answer, given.extent);
                let card = self.daemon.answer_by_tap(card, given, self.actor.clone()).await?;
                self.tell_forgotten().await;
                self.tell(Update::Answered(card, answer, extent)).await;
            }
            WorkerRequest::Save(exchanges) => {
                for (number, content) in exchanges {
                    self.daemon.transcripts.save_exchange(self.session.clone(), number, content).await?;
                }
            }
            WorkerRequest::CallbackHeard(id) => self.daemon.callbacks.callback_heard(id).await?,
            WorkerRequest::Acknowledge(id) => self.daemon.callbacks.acknowledge_callback(id).await?,
            WorkerRequest::AcknowledgeTask(task) => self.daemon.callbacks.acknowledge_task(task).await?,
            WorkerRequest::HoldCalls(Some(minutes)) => {
                self.tell(Update::Held(Some(self.daemon.callbacks.hold_calls(minutes).await?))).await
            }
            WorkerRequest::HoldCalls(None) => {
                self.tell(Update::Held(self.daemon.callbacks.resume_calls().await.map(|()| None)?)).await
            }
            WorkerRequest::SetAway(is_away) => {
                self.daemon.terminals.set_away(is_away).await?;
                if !is_away {
                    self.daemon.callbacks.resume_calls().await?;
                }
                let quiet = self.daemon.callbacks.outbox().await?.quiet;
                self.tell(Update::Away(is_away, quiet.map(|quiet| quiet.until))).await;
            }
            WorkerRequest::Brief { task, layer } => {
                let review = self.daemon.tasks.review(task.clone()).await?;
                self.daemon.callbacks.acknowledge_task(task).await?;
                self.tell(Update::Briefing(review.into(), layer)).await;
            }
            WorkerRequest::AddHotWord { word, misheard_as } => {
                self.daemon.memories.add_hot_word(word, misheard_as, self.actor.clone()).await?
            }
            WorkerRequest::CountedDown(answer) => {
                let card = self.daemon.answer_by_words(answer, self.actor.clone()).await?;
                self.tell(Update::Answered(card, Answer::Accept, Extent::Once)).await;
            }
            WorkerRequest::SaveAudio { exchange, wav } => {
                self.daemon.transcripts.save_audio(&self.session, exchange, wav).await?
            }
            WorkerRequest::Nominate(said) => self.daemon.memories.nominate(self.session.clone(), said).await?,
            WorkerRequest::TakeInHand(project) => {
                self.project = project;
                match &self.project {
                    // Its names are read when that ends.
                    Some(project) => drop(self.daemon.grounding.learn(project, Depth::Refresh).await?),
                    None if self.names.is_some() => self.read_names(),
                    None => {}
                }
                self.tell_hot_words().await?;
            }
            WorkerRequest::Learn(project) => {
                self.tell(Update::LearningBegan(self.daemon.grounding.learn(&project, Depth::Full).await?)).await
            }
            WorkerRequest::FetchLearned { project, name } => {
                self.tell(Update::Learned { name, knowledge: self.daemon.grounding.knowledge(&project).await?.into() })
                    .await;
            }
            WorkerRequest::LookIfBlank => {
                if self.daemon.brain_access().is_blank().await? {
                    self.tell(Update::Blank).await;
                }
            }
            WorkerRequest::LookForNews => {
                if self.daemon.offer_news().await?.is_some() {
                    self.tell(Update::News).await;
                }
            }
            WorkerRequest::KnowTheNames if self.names.is_some() => {}
            WorkerRequest::KnowTheNames => self.read_names(),
            WorkerRequest::Talked => self.daemon.talked().await?,
            WorkerRequest::Snooze(record, until) => {
                self.daemon.editor.snooze(record, until, self.actor.clone()).await?;
                self.tell(Update::Snoozed(until)).await;
            }
            WorkerRequest::FetchClosingStatus => self.tell(Update::ClosingStatus(self.daemon.today().await?)).await,
        }
        Ok(())
    }
}
