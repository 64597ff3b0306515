//! Turns about the ledger and memory that code understands: editing, resolving, undoing, remembering, forgetting.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use wilco_daemon::{
    editing::Proposer,
    memory::kind_of,
    records::share_of_words,
    spoken::{date_alone, due_date},
};
use wilco_model::{
    About, Edit, ProjectId, Record, RecordBody, Result,
    Shelf::{self, Expectations, Focuses, Obligations},
};
use wilco_redact::letters;

use super::{Awaiting, Conversation};
use crate::{
    BrainEvent, Responder,
    entries::{Entries, fields, is_personal, negations},
    interview::{LEAST_LIKENESS, named_in},
    reflexes::capitalised,
    words::{self, Bilingual},
};

/// Of the words that name an item, so many must be in its title.
const LEAST_SHARE: f64 = 0.75;

/// The first that matches, and names something that exists, is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wish {
    Undo,
    Recall,
    Remember,
    Forget,
    Learn,
    OpenFocus,
    CloseFocus,
    AbandonFocus,
    ShelveFocus,
    ResumeFocus,
    ArchiveFocus,
    Expect,
    Done,
    Drop,
    NotApplicable,
    Started,
    Blocked,
    Defer,
    Move,
    Rename,
    Confirm,
    Dismiss,
}

#[derive(Deserialize)]
pub struct WishWords {
    it: Vec<String>,
    #[serde(flatten)]
    patterns: BTreeMap<Wish, Vec<String>>,
}

#[derive(Deserialize)]
struct Words {
    reflexes: crate::reflexes::Patterns,
    wishes: WishWords,
}

static WORDS: Bilingual<Words> = LazyLock::new(words::load);

static RULES: LazyLock<Vec<(Wish, Regex)>> = LazyLock::new(|| {
    let rules = [&WORDS[0], &WORDS[1]].into_iter().flat_map(|words| {
        let whole = |rule: &String| format!(r"(?is)^{}(?:{rule})[\s.!?。！？]*$", words.reflexes.lead_in);
        words.wishes.patterns.iter().flat_map(move |(wish, rules)| rules.iter().map(move |rule| (*wish, whole(rule))))
    });
    rules.map(|(wish, rule)| (wish, wilco_redact::pattern(&rule))).collect()
});

pub fn warm() {
    LazyLock::force(&RULES);
}

fn is_it(name: &str) -> bool {
    name.is_empty() || WORDS[0].wishes.it.iter().chain(&WORDS[1].wishes.it).any(|word| word.eq_ignore_ascii_case(name))
}

/// Those that fit the name best. More than one is a tie.
fn best_named<T>(name: &str, items: Vec<T>, title: impl Fn(&T) -> &str) -> Vec<T> {
    let fit = |item: &T| share_of_words(name, title(item)) + f64::from(u8::from(letters(name) == letters(title(item))));
    let best = items.iter().map(fit).fold(LEAST_SHARE, f64::max);
    items.into_iter().filter(|item| fit(item) >= best).collect()
}

impl Conversation {
    /// Returns false if the turn is about something else.
    pub(super) async fn grant_wish(&self, turn: u32, text: &str, responder: &Responder) -> Result<bool> {
        let plain = text.trim().replace('’', "'");
        for (wish, found) in RULES.iter().filter_map(|(wish, rule)| Some((*wish, rule.captures(&plain)?))) {
            let [item, to] = ["item", "to"].map(|group| found.name(group).map_or("", |found| found.as_str().trim()));
            let denies_it = matches!(wish, Wish::Done | Wish::Started) && negations(&plain) > 0;
            if !denies_it && self.try_wish(wish, turn, text, [item, to], responder).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn try_wish(
        &self,
        wish: Wish,
        turn: u32,
        text: &str,
        [item, to]: [&str; 2],
        responder: &Responder,
    ) -> Result<bool> {
        let (access, project) = (&self.brain.access, self.project_for(text));
        let entry = |entry: Value| Entries { fields: vec![fields(entry)], doubtful_date: false };
        match wish {
            Wish::Undo => {
                let undone = access.last_changed().await?;
                self.put_edit(Edit::Undo { batch: None }, responder).await?;
                self.state().recalled = undone.map(|id| (turn, id));
            }
            Wish::Recall => return self.recall(turn, item, project, responder).await,
            Wish::Forget => return self.forget(turn, item, project, responder).await,
            Wish::Remember => {
                self.put_entries(turn, entry(self.memory(turn, text, &capitalised(to))), responder).await?
            }
            Wish::Learn => {
                let named = named_in(item, &self.state().projects, LEAST_LIKENESS).map(|project| project.id);
                let Some(project) = named.or(project.filter(|_| is_it(item))) else { return Ok(false) };
                if responder.may_act().await {
                    responder.send(BrainEvent::Learn { project }).await;
                }
            }
            Wish::OpenFocus => {
                let projects = Vec::from_iter(self.project_named(text));
                self.put_entries(
                    turn,
                    entry(json!({"kind": "focus", "title": capitalised(to), "projects": projects})),
                    responder,
                )
                .await?;
            }
            Wish::Dismiss => {
                let today = access.today().await?;
                let found =
                    best_named(item, [today.orange, today.blue, today.green, today.gray].concat(), |item| &item.title);
                let Some(first) = found.first() else { return Ok(false) };
                self.put_edit(Edit::Dismiss { id: first.id.as_str().into() }, responder).await?;
            }
            _ => return self.edit_by_name(wish, turn, [item, to], responder).await,
        }
        Ok(true)
    }

    async fn edit_by_name(&self, wish: Wish, turn: u32, [item, to]: [&str; 2], responder: &Responder) -> Result<bool> {
        let now = self.brain.access.local_time();
        let due = date_alone(to, now).or_else(|| Some(due_date(to, now)?.date));
        let (shelves, patch): (&[Shelf], Value) = match wish {
            Wish::CloseFocus => (&[Focuses], json!({"state": "closed"})),
            Wish::AbandonFocus => (&[Focuses], json!({"state": "abandoned"})),
            Wish::ShelveFocus => (&[Focuses], json!({"state": "dormant"})),
            Wish::ResumeFocus => (&[Focuses], json!({"state": "active"})),
            Wish::ArchiveFocus => (&[Focuses], json!({"state": "archived"})),
            Wish::Expect => (&[Focuses], Value::Null),
            Wish::Done => (&[Obligations, Expectations], json!({"status": "resolved", "resolution": "done"})),
            Wish::Drop => (&[Obligations, Expectations], json!({"status": "resolved", "resolution": "abandoned"})),
            Wish::NotApplicable => {
                (&[Obligations, Expectations], json!({"status": "resolved", "resolution": "not_applicable"}))
            }
            Wish::Started => (&[Obligations], json!({"status": "in_progress"})),
            Wish::Blocked => (&[Obligations], json!({"status": "blocked"})),
            Wish::Defer if to.is_empty() => (&[Obligations], json!({"status": "deferred"})),
            Wish::Defer if due.is_some() => (&[Obligations], json!({"status": "deferred", "due": due})),
            Wish::Move if due.is_some() => (&[Obligations], json!({"due": due})),
            Wish::Rename => (&[Obligations, Expectations, Focuses], json!({"title": capitalised(to)})),
            Wish::Confirm => (&[Obligations, Expectations, Focuses], json!({"unconfirmed": false})),
            _ => return Ok(false),
        };
        let Record { id, body, .. } = match &self.records_named(item, shelves).await?[..] {
            [] => return Ok(false),
            [only] => only.clone(),
            several => {
                responder.say(self.narrator().ask_which(several.iter().map(|record| record.body.title()))).await;
                return Ok(true);
            }
        };
        let patch = match (wish, body) {
            (Wish::Expect, _) => {
                let fields = vec![fields(json!({"kind": "expectation", "title": capitalised(to), "focus": id}))];
                return self
                    .put_entries(turn, Entries { fields, doubtful_date: false }, responder)
                    .await
                    .map(|()| true);
            }
            (Wish::Done, RecordBody::Expectation(_)) => json!({"state": "met"}),
            (Wish::Drop | Wish::NotApplicable, RecordBody::Expectation(_)) => json!({"state": "dropped"}),
            _ => patch,
        };
        self.put_edit(Edit::Change { id, patch: fields(patch) }, responder).await.map(|()| true)
    }

    /// "It" is what was last changed, unless the talk has moved to a task or to the model.
    async fn records_named(&self, name: &str, shelves: &[Shelf]) -> Result<Vec<Record>> {
        let mut all = Vec::new();
        for shelf in shelves {
            all.extend(self.brain.access.records(*shelf).await?);
        }
        if !is_it(name) {
            return Ok(best_named(name, all, |record| record.body.title()));
        }
        let moved_on = self.is_on_a_task() || self.state().model_spoke_last;
        let last = self.brain.access.last_changed().await?.filter(|_| !moved_on);
        Ok(all.into_iter().filter(|record| Some(&record.id) == last.as_ref()).collect())
    }

    /// What is about the user goes to their profile, unless they named a project. The rest is the project's in hand.
    pub(crate) fn memory(&self, turn: u32, said: &str, text: &str) -> Value {
        let project = match kind_of(text) {
            About::Preference => self.project_named(said),
            About::Fact if is_personal(text) => self.project_named(said),
            _ => self.project_for(said),
        };
        json!({"kind": "memory", "text": text, "about": kind_of(text), "project": project, "source": self.source(turn)})
    }

    async fn recall(
        &self,
        turn: u32,
        subject: &str,
        project: Option<ProjectId>,
        responder: &Responder,
    ) -> Result<bool> {
        let name = self
            .state()
            .projects
            .iter()
            .find(|known| Some(&known.id) == project.as_ref())
            .map(|known| known.name.to_lowercase());
        let subject = subject.to_lowercase();
        let without_it =
            name.map(|name| subject.replace(&name, "").replace("project", "")).filter(|rest| !letters(rest).is_empty());
        let found = self.brain.access.recall(without_it.unwrap_or(subject), project).await?;
        if found.is_empty() && self.dialog_model("").is_some() {
            return Ok(false);
        }
        self.recalled(turn, &found);
        responder.say(self.narrator().recalled(&found)).await;
        Ok(true)
    }

    /// "This" is what the last turn recalled, undid or recorded, or else its own words.
    async fn forget(&self, turn: u32, name: &str, project: Option<ProjectId>, responder: &Responder) -> Result<bool> {
        let access = &self.brain.access;
        let named = |turn| (self.session.to_string(), self.exchange(turn));
        let record = |id| Edit::Forget { id, turns: vec![named(turn)] };
        let edit = if is_it(name) {
            let (before, recalled) = {
                let state = self.state();
                (state.history.last_remark(turn), state.recalled.clone())
            };
            let is_of_that_turn = |when: u32| before.as_ref().is_some_and(|(turn, _)| *turn == when);
            let card = self.state().last_entries.clone().filter(|(when, _)| is_of_that_turn(*when)).map(|(_, id)| id);
            match (recalled.filter(|(when, _)| is_of_that_turn(*when)), before.clone()) {
                (Some((_, id)), _) => Some(record(id)),
                (None, Some((said_in, text))) => {
                    // A turn from before this connection has no number in it.
                    let turns = [said_in, turn].into_iter().filter(|turn| *turn > 0).map(named).collect();
                    Some(Edit::ForgetWords { text, card, turns })
                }
                (None, None) => access.last_changed().await?.map(record),
            }
        } else {
            let mut found = access.forgettable(name.to_owned(), project).await?;
            if found.iter().any(|(_, title)| letters(title) == letters(name)) {
                found.retain(|(_, title)| letters(title) == letters(name));
            }
            if found.iter().any(|(_, title)| letters(title) != letters(&found[0].1)) {
                responder.say(self.narrator().ask_which(found.iter().map(|(_, title)| title.as_str()))).await;
                return Ok(true);
            }
            found.into_iter().next().map(|(id, _)| record(id))
        };
        match edit {
            Some(edit) => self.put_edit(edit, responder).await?,
            None if self.dialog_model("").is_some() => return Ok(false),
            None => responder.say(self.narrator().recalled(&[])).await,
        }
        Ok(true)
    }

    /// So that "forget that" can mean it.
    pub(crate) fn recalled(&self, turn: u32, found: &[Record]) {
        self.state().recalled = found.first().map(|record| (turn, record.id.clone()));
    }

    pub(super) async fn put_entries(&self, turn: u32, entries: Entries, responder: &Responder) -> Result<()> {
        if responder.may_act().await {
            // A note in the middle of another question does not end it.
            if self.state().awaiting == Awaiting::Note {
                self.state().awaiting = Awaiting::Nothing;
            }
            self.state().history.edit(Some(turn)).recorded = true;
            let card = self
                .brain
                .access
                .propose_entries(entries.fields, self.session.to_string(), entries.doubtful_date)
                .await?;
            self.state().last_entries = Some((turn, card.id.clone()));
            self.announce(&card, responder).await;
        }
        Ok(())
    }

    async fn put_edit(&self, edit: Edit, responder: &Responder) -> Result<()> {
        if responder.may_act().await {
            self.announce(&self.brain.access.propose_edit(edit, Proposer::User).await?, responder).await;
        }
        Ok(())
    }
}
