//! Finds what was remembered on a subject, by its words and by meaning, in any project.

use wilco_daemon::spoken::{share_of_words, terms};
use wilco_model::{Record, RecordBody, Result, Shelf};

use super::{Conversation, consulting::ModelRole, routing::Said};
use crate::{Responder, reader::MOST_BY_MEANING, understanding::likeness, words::replaced};

/// So alike must a question and a memory be for it to be offered as the closest, and as the answer.
const LEAST_LIKENESS: [f32; 2] = [0.64, 0.75];

#[derive(Default)]
struct Recalled {
    records: Vec<Record>,
    /// They are only the closest that there is.
    is_a_guess: bool,
}

impl Conversation {
    /// So that "forget that" can mean it.
    pub(crate) fn recalled(&self, turn: u32, found: &[Record]) {
        self.state().recalled = found.first().map(|record| (turn, record.id.clone()));
    }

    /// By words in the project in hand, then in the others, and then by meaning. A project that is named is the only one.
    async fn memories(&self, subject: &str, said: Said<'_>) -> Result<Recalled> {
        let (access, named, in_hand) = (&self.brain.access, self.project_named(said.text), self.project_for(said.text));
        let name = in_hand.as_ref().and_then(|id| self.known_project(id)).map(|project| project.name);
        let rest = name
            .into_iter()
            .chain(["project".into()])
            .fold(subject.to_owned(), |rest, word| replaced(&rest, &word, "").unwrap_or(rest));
        let is_of_the_project = named.is_some() && terms(&rest).is_empty();
        let others =
            self.projects().into_iter().map(|project| Some(project.id)).filter(|id| named.is_none() && *id != in_hand);
        for project in Vec::from_iter([in_hand.clone()].into_iter().chain(others)) {
            let words = if terms(&rest).is_empty() { subject.to_owned() } else { rest.clone() };
            let mut records = access.recall(words, project.clone()).await?;
            // An artifact is long, and shares some word with most questions.
            records.retain(|record| project == in_hand || !matches!(record.body, RecordBody::Artifact(_)));
            records.sort_by_key(|record| matches!(record.body, RecordBody::Artifact(_)));
            if !records.is_empty() && !is_of_the_project {
                return Ok(Recalled { records, is_a_guess: false });
            }
        }
        let mut records = access.latest_records(Shelf::Trusted, MOST_BY_MEANING).await?;
        records.retain(|record| {
            named.is_none() || record.body.project().map_or(!is_of_the_project, |id| Some(id) == named.as_ref())
        });
        let Some(meaning) = said.meaning.filter(|_| !is_of_the_project) else {
            return Ok(Recalled { records: if is_of_the_project { records } else { Vec::new() }, is_a_guess: false });
        };
        let meanings = self.brain.meanings.of_titles(records.iter().map(|record| record.body.title()).collect()).await;
        let scored =
            records.into_iter().zip(meanings).filter_map(|(record, own)| Some((likeness(meaning, &own?), record)));
        let best = scored.filter(|(score, _)| *score >= LEAST_LIKENESS[0]).max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(best
            .map(|(score, record)| Recalled { records: vec![record], is_a_guess: score < LEAST_LIKENESS[1] })
            .unwrap_or_default())
    }

    pub(super) async fn recall(&self, subject: &str, said: Said<'_>, responder: &Responder) -> Result<()> {
        let found = self.memories(subject, said).await?;
        if found.records.is_empty() || found.is_a_guess {
            let mut to_dos = self.brain.access.records(Shelf::Obligations).await?;
            to_dos.retain(|to_do| share_of_words(subject, to_do.body.title()) == 1.0 && !terms(subject).is_empty());
            if let [only] = &to_dos[..] {
                return self.tell_of_an_item(said.turn, only.id.clone(), responder).await;
            }
        }
        match self.dialog_model(said.text).filter(|_| found.records.is_empty() || found.is_a_guess) {
            Some(model) => self.consult(model, ModelRole::Talks, said.turn, said.text, responder).await?,
            None => {
                let candidates = self.brain.access.latest_records(Shelf::Candidates, MOST_BY_MEANING);
                let is_on_it = |record: &Record| share_of_words(subject, record.body.title()) >= 0.5;
                match found.records.is_empty() && candidates.await?.iter().any(is_on_it) {
                    true => responder.say(self.narrator().only_a_candidate()).await,
                    false => self.tell(found, said, responder).await,
                }
                self.return_to_the_interview(said, responder).await?
            }
        }
        Ok(())
    }

    /// For a question that no dialog model is there to answer. Returns whether memory did.
    pub(super) async fn recall_unasked(&self, said: Said<'_>, responder: &Responder) -> Result<bool> {
        let mut found = self.memories(said.text, said).await?;
        found.records.retain(|record| matches!(record.body, RecordBody::Memory(_)));
        let has_an_answer = said.meaning.is_some() && !found.records.is_empty() && !found.is_a_guess;
        if has_an_answer {
            self.tell(Recalled { is_a_guess: true, ..found }, said, responder).await;
        }
        Ok(has_an_answer)
    }

    async fn tell(&self, Recalled { records, is_a_guess }: Recalled, said: Said<'_>, responder: &Responder) {
        let (narrator, in_hand) = (self.narrator(), self.project_for(said.text));
        self.recalled(said.turn, &records);
        let mut reply = narrator.recalled(&records);
        let foreign =
            records.iter().find_map(|record| record.body.project()).filter(|id| Some(*id) != in_hand.as_ref());
        if let Some(project) = foreign.and_then(|id| self.known_project(id)) {
            if !responder.may_act().await {
                return;
            }
            // The exchange is filed under that project, so that no other project's model is shown it.
            let mut state = self.state();
            let exchange = state.history.edit(Some(said.turn));
            (exchange.project, exchange.named) = (Some(project.id), true);
            reply = narrator.in_project(&project.name, &reply);
        }
        responder.say(if is_a_guess { narrator.closest(&reply) } else { reply }).await;
    }
}
