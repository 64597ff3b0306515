//! Drives the interview: begins it, asks its questions, and puts its read-back.

use futures_util::{FutureExt, future::BoxFuture};
use wilco_daemon::costs::Purpose;
use wilco_model::{Brief, Card, CardOutcome, Opinion, Project, ProjectKind, Result, Slot, Subject};

use super::{Conversation, consulting::ModelRole, routing::Said};
use crate::{
    BrainEvent, Drafting, Late, Responder,
    interview::{
        DraftRequest, Gist, Heard, InterviewQuestion, Job, Next, QuestionSubject, drafter::DraftProgress, evaluator,
    },
    model::Model,
    responder::SlowWork,
    understanding::Awaiting,
};

impl Conversation {
    pub(crate) fn job(&self) -> Option<Job> {
        self.state().history.job()
    }

    pub(crate) fn set_job(&self, job: Option<Job>) {
        let mut state = self.state();
        state.job_came_last = job.is_some();
        state.history.set_job(job);
    }

    pub(super) fn change_job(&self, change: impl FnOnce(&mut Job)) {
        let mut state = self.state();
        let mut job = state.history.job();
        job.as_mut().map(change);
        state.history.set_job(job);
    }

    /// A pack has one source: once it has been edited on screen, that version is what words go on to correct.
    pub(super) async fn follow_edits(&self) -> Result<()> {
        let Some(Job { brief, .. }) = self.job() else { return Ok(()) };
        let known = brief.edits.map_or(0, |edits| edits.version);
        if let Some(edited) = self.brain.access.edited_brief(brief.job, known).await? {
            self.change_job(|job| job.brief = edited);
        }
        Ok(())
    }

    pub(crate) fn question_budget(&self) -> u8 {
        self.brain.access.settings().params.interview_question_budget.get()
    }

    /// Those of the job's kind, or else all.
    fn projects_for(&self, kind: ProjectKind) -> Vec<Project> {
        let all = self.projects();
        let fitting: Vec<_> = all.iter().filter(|project| project.terms.kind == kind).cloned().collect();
        if kind == ProjectKind::Writing && !fitting.is_empty() { fitting } else { all }
    }

    /// In the project that the words name, or else the one in hand if it suits the job.
    pub(crate) fn new_job(&self, said: &str, words: Vec<String>, request: Option<DraftRequest>) -> Job {
        let mut job = Job::new(words, request);
        let fitting = self.projects_for(job.brief.kind);
        let in_hand = fitting.iter().find(|project| fitting.len() == 1 || self.project().as_ref() == Some(&project.id));
        if let Some(project) = self.project_named(said).and_then(|id| self.known_project(&id)).as_ref().or(in_hand) {
            job.choose(project);
        }
        job
    }

    pub(super) async fn begin_job(&self, request: DraftRequest, said: Said<'_>, responder: &Responder) -> Result<()> {
        if !self.now_awaiting(said.turn, Awaiting::Nothing, responder).await {
            return Ok(());
        }
        self.stop_later(responder).await;
        let words =
            if request.refers_back { self.state().history.words_on_this_subject() } else { vec![said.text.to_owned()] };
        self.set_job(Some(self.new_job(said.text, words, Some(request))));
        self.go_on(said.turn, said.text, responder).await
    }

    pub(super) async fn hear_for_job(&self, mut gist: Gist, said: Said<'_>, responder: &Responder) -> Result<()> {
        let (Some(mut job), narrator, Said { turn, text, .. }) = (self.job(), self.narrator(), said) else {
            return Ok(());
        };
        let (before, asked, statements) =
            (job.brief.clone(), job.asked.as_ref().map(|asked| asked.about), job.statements());
        if let Gist::Replaces { old: old @ None, new } = &mut gist {
            *old = self.words_meant(&statements, new).await;
        }
        let (heard, model) = (job.hear(text, gist.clone(), &said.situation.projects), self.dialog_model(text));
        if !responder.may_act().await {
            return Ok(());
        }
        if heard == Heard::Waits {
            self.keep_waiting(turn);
            responder.say(narrator.not_taken(heard)).await;
            return Ok(());
        }
        if heard == Heard::NotUnderstood && asked.is_none() {
            return self.put_the_card_again(&narrator.jobs.no_such_item, said, responder).await;
        }
        self.stop_later(responder).await;
        self.state().history.edit(Some(turn)).recorded = true;
        self.brain.access.withdraw_job(job.brief.job.clone()).await?;
        if job.brief.points != before.points {
            job.note_words(text);
        }
        let asks_on = matches!(job.next(text, self.question_budget()), Next::Ask(_));
        let suggestion = asked
            .filter(|_| heard == Heard::WantsHelp && gist != Gist::Asks)
            .and_then(|about| narrator.suggestion(about));
        let goal = job.brief.headline();
        self.set_job(Some(job));
        match (heard, model, suggestion) {
            (Heard::Dropped, ..) => {
                // A draft that was under way will no longer report its end.
                responder.send(BrainEvent::Working(None)).await;
                responder.say(self.give_up_the_job()).await
            }
            (Heard::Corrected, ..) if asks_on => {
                responder.say(narrator.corrected(&before.headline(), &goal)).await;
                self.move_on(text, responder).await?
            }
            (Heard::Taken | Heard::Corrected, ..) => self.go_on(turn, text, responder).await?,
            (Heard::WantsHelp, Some(model), suggestion) if !model.supply.is_slow() || suggestion.is_none() => {
                self.consult(model, ModelRole::Helps, turn, text, responder).await?
            }
            (.., Some(suggestion)) => self.put_question(suggestion, false, responder).await,
            (Heard::NotUnderstood, Some(model), _)
                if asked == Some(QuestionSubject::Mistake) && !model.lacks_tools() =>
            {
                self.consult(model, ModelRole::Interviews, turn, text, responder).await?
            }
            (Heard::WantsHelp, ..) if gist != Gist::Asks => {
                responder.say(narrator.not_taken(Heard::Needed)).await;
                self.move_on(text, responder).await?;
            }
            (Heard::Aside, ..) => {
                responder.say(narrator.not_taken(heard)).await;
                self.repeat_question(text, responder).await?
            }
            (heard, ..) => {
                responder.say(narrator.not_taken(heard)).await;
                self.move_on(text, responder).await?;
            }
        }
        Ok(())
    }

    pub(super) fn give_up_the_job(&self) -> String {
        self.set_job(None);
        self.narrator().phrases.dropped.clone()
    }

    pub(super) fn ask_what_was_wrong(&self, brief: &Brief) -> String {
        let question = self.narrator().question(QuestionSubject::Mistake, brief, &[], &[]);
        self.change_job(|job| {
            job.reopen();
            job.ask(question.clone(), true);
        });
        self.narrator().put(&question)
    }

    pub(super) async fn card_of_our_job(&self) -> Result<Option<Card>> {
        Ok(self.brain.access.open_cards().await?.into_iter().rfind(|card| self.is_about_our_job(&card.subject)))
    }

    /// Returns false if no point held the word that was misheard.
    pub(super) async fn correct_job(&self, misheard: &str, word: &str, responder: &Responder) -> Result<bool> {
        let Some(mut job) = self.job().and_then(|mut job| job.correct(misheard, word).then_some(job)) else {
            return Ok(false);
        };
        job.reopen();
        self.stop_later(responder).await;
        self.set_job(Some(job.clone()));
        self.brain.access.withdraw_job(job.brief.job).await.map(|()| true)
    }

    pub(super) fn has_a_question_to_word(&self, said: &str) -> bool {
        self.job().is_some_and(|job| {
            !job.unaided && matches!(job.next(said, self.question_budget()), Next::Ask(QuestionSubject::Item(_)))
        })
    }

    /// A fast model may word the question. A slow one stays behind the checklist.
    async fn go_on(&self, turn: u32, text: &str, responder: &Responder) -> Result<()> {
        match self.dialog_model(text).filter(|model| model.can_interview() && self.has_a_question_to_word(text)) {
            Some(model) => self.consult(model, ModelRole::Interviews, turn, text, responder).await,
            None => self.move_on(text, responder).await,
        }
    }

    pub(super) async fn repeat_question(&self, said: &str, responder: &Responder) -> Result<()> {
        match self.job().and_then(|job| job.asked) {
            Some(question) => self.put_question(question, false, responder).await,
            None => self.move_on(said, responder).await?,
        }
        Ok(())
    }

    /// The checklist's own next move. Boxed, since a second opinion leads back to it.
    pub(super) fn move_on<'a>(&'a self, said: &'a str, responder: &'a Responder) -> BoxFuture<'a, Result<()>> {
        let work = async move {
            let (Some(job), narrator, budget) = (self.job(), self.narrator(), self.question_budget()) else {
                return Ok(());
            };
            match (job.next(said, budget), job.asked.clone()) {
                (Next::Rest(about), _) => {
                    self.change_job(|job| job.asked = None);
                    responder.say(format!("\n{}", narrator.out_of_questions(about))).await;
                }
                (_, Some(unanswered)) if job.has_questions_left(budget) => {
                    self.put_question(unanswered, true, responder).await
                }
                (Next::Ask(about), _) => {
                    let folders = self.brain.access.manifest(&job.brief.project).await?.unwrap_or_default().folders;
                    let question = narrator.question(about, &job.brief, &self.projects_for(job.brief.kind), &folders);
                    self.put_question(question, true, responder).await;
                }
                (Next::Confirm, _) => self.confirm(job, said, responder).await?,
            }
            Ok(())
        };
        work.boxed()
    }

    pub(super) async fn put_question(&self, question: InterviewQuestion, counts: bool, responder: &Responder) {
        self.state().model_spoke_last = false;
        self.change_job(|job| job.ask(question.clone(), counts));
        responder.send(BrainEvent::Choices(question.choices.clone())).await;
        responder.say(format!("\n{}", self.narrator().put(&question))).await;
    }

    async fn confirm(&self, mut job: Job, said: &str, responder: &Responder) -> Result<()> {
        job.asked = None;
        let project = self.known_project(&job.brief.project).unwrap_or_default();
        if job.brief.opinion.is_none() {
            match self.brain.access.evaluator(&project).await {
                Err(why) => job.brief.opinion = Some(Opinion::Unarmed { why }),
                Ok(supply) => {
                    let (project, id) = (Some(project.id), Some(job.brief.job.clone()));
                    let model =
                        self.brain.model_on(supply, Purpose { slot: Slot::Evaluator, project, job: id, task: None });
                    self.set_job(Some(job.clone()));
                    responder.send(BrainEvent::Holding(self.narrator().phrases.second_opinion.clone())).await;
                    let (this, said) = (self.clone(), said.to_owned());
                    self.later(SlowWork::Evaluating, responder, |responder| async move {
                        this.report(this.get_opinion(&model, job, &said, &responder).await, &responder).await;
                    });
                    return Ok(());
                }
            }
        }
        let (access, brief) = (&self.brain.access, job.brief.clone());
        self.set_job(Some(job.clone()));
        self.state().history.edit(None).recorded = true;
        let card = if job.is_clear_from(said) {
            access.propose_plain_pack(brief).await
        } else {
            access.propose_read_back(brief).await
        };
        self.announce(&card?, responder).await;
        Ok(())
    }

    /// It can ask for more, but it cannot cover an item, and a failed one stops nothing.
    async fn get_opinion(&self, model: &Model, mut job: Job, said: &str, responder: &Responder) -> Result<()> {
        let Some(judged) = responder.unless_abandoned(evaluator::judge(model, &job.brief)).await else { return Ok(()) };
        // The dialog model may have changed it meanwhile, and that turn has then made the next move.
        if self.job().as_ref() != Some(&job) {
            return Ok(());
        }
        let (opinion, doubt) = match judged {
            Ok(judgement) => (judgement.opinion, judgement.question),
            Err(error) => (Opinion::Failed { reason: self.brain.explain(&error) }, None),
        };
        job.brief.opinion = Some(opinion);
        let doubt = doubt.filter(|(item, _)| job.may_ask_doubt(*item, self.question_budget()));
        self.set_job(Some(job));
        match doubt {
            Some((item, text)) => {
                self.put_question(
                    InterviewQuestion {
                        about: QuestionSubject::Item(item),
                        text,
                        choices: Vec::new(),
                        suggests: false,
                    },
                    true,
                    responder,
                )
                .await
            }
            None => self.move_on(said, responder).await?,
        }
        Ok(())
    }

    /// For a client that has just connected.
    pub fn open_choices(&self) -> Option<Vec<String>> {
        Some(self.job()?.asked?.choices)
    }

    pub(super) fn is_about_our_job(&self, subject: &Subject) -> bool {
        self.job().is_some_and(|job| subject.job() == Some(&job.brief.job))
    }

    /// An interview ends with its pack, wherever that was answered.
    pub fn card_closed(&self, card: &Card, outcome: CardOutcome) {
        self.state().job_card.take_if(|ours| ours.id == card.id);
        let is_final = matches!(outcome, CardOutcome::Accepted | CardOutcome::Rejected | CardOutcome::Expired);
        if is_final && matches!(card.subject, Subject::Pack { .. }) && self.is_about_our_job(&card.subject) {
            self.set_job(None);
        }
    }

    /// The events for news of a pack, if it is this conversation's.
    pub fn drafted(&self, Drafting { job, progress }: Drafting) -> Vec<BrainEvent> {
        let late = match progress {
            _ if self.job().is_none_or(|ours| ours.brief.job != job) => return Vec::new(),
            DraftProgress::Began => return vec![BrainEvent::Working(Some(SlowWork::Drafting))],
            DraftProgress::TakenBack => Late::default(),
            DraftProgress::Ended(Ok(card)) => {
                self.state().job_card = Some(*card.clone());
                Late { announces: Some(self.narrator().announce(&card)), ..Late::default() }
            }
            DraftProgress::ModelFailed => Late { text: self.narrator().phrases.undrafted.clone(), announces: None },
            DraftProgress::Ended(Err(error)) => Late { text: error.message, announces: None },
        };
        vec![BrainEvent::Late(late), BrainEvent::Working(None)]
    }
}
