//! What Wilco says about the ledger, memory and learning a project.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use wilco_daemon::{
    grounding::{Knowledge, LearningProgress, LearningStage},
    ledger::TodayItem,
    local,
    spoken::due_date,
};
use wilco_model::{
    Edit, ForgetPlan, MemoryStatus, Obligation, Origin, Patch, Record, RecordBody, RepeatUnit, word_for,
};

use super::{LONGEST_TITLE, Narrator, fill, shortened};

const MOST_RECALLED: usize = 2;

#[derive(Deserialize)]
pub struct RecordPhrases {
    pub weekdays: Vec<String>,
    pub months: Vec<String>,
    pub date: String,
    pub today: String,
    pub tomorrow: String,
    pub on_date: String,
    pub at: String,
    pub timed: String,
    pub due_soon: String,
    pub overdue: String,
    pub clock: [String; 2],
    pub on_weekdays: String,
    pub working_days: String,
    pub and: String,
    pub every: BTreeMap<RepeatUnit, [String; 2]>,
    open: String,
    closest: String,
    settled: String,
    in_project: String,
    due: String,
    /// By the kind of record.
    one: BTreeMap<String, String>,
    several: String,
    gathered: String,
    held: String,
    /// By a field, or by a field and its new value.
    changes: BTreeMap<String, String>,
    other_change: String,
    affects: String,
    confirm_change: String,
    confirm_dismiss: String,
    confirm_forget: String,
    kept_elsewhere: String,
    kept_in_copies: String,
    with_its_task: String,
    more_recalled: String,
    confirm_undo: String,
    changed: String,
    forgotten: String,
    undone: String,
    ask_which: String,
    /// By origin.
    recalled: BTreeMap<String, String>,
    recalled_elsewhere: String,
    recalled_artifact: String,
    nothing_recalled: String,
    only_a_candidate: String,
    learning: String,
    learning_progress: String,
    studying: String,
    learned: String,
    learned_in_part: String,
    learning_failed: String,
}

impl Narrator {
    /// What a hard forget takes along, and what it leaves.
    fn reach(&self, ForgetPlan { task, elsewhere, copies, .. }: &ForgetPlan) -> String {
        let p = self.records;
        let parts = [
            (usize::from(task.is_some()), &p.with_its_task),
            (elsewhere.len(), &p.kept_elsewhere),
            (copies.len(), &p.kept_in_copies),
        ];
        parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, phrase)| fill(phrase, &[("count", &count.to_string())]))
            .collect()
    }

    pub(super) fn put_entries(&self, text: &str, entries: &[RecordBody], doubtful_date: bool) -> String {
        let p = self.records;
        let item = |body: &RecordBody| match body {
            RecordBody::Obligation(Obligation { title, due: Some(due), time: Some(time), repeat, .. }) => {
                self.timed(title, &self.moment(*due, *time, repeat.as_ref()))
            }
            RecordBody::Obligation(obligation)
                if let Some(due) = obligation.due
                    && (doubtful_date || due_date(&obligation.title, self.now.datetime()).is_none()) =>
            {
                fill(&p.due, &[("text", &self.read_back(&obligation.title)), ("date", &self.date(due))])
            }
            body => self.read_back(body.title()),
        };
        match entries {
            [] => fill(&p.one["obligation"], &[("text", &self.read_back(text))]),
            [only @ RecordBody::Memory(memory)] if memory.project.is_some() => {
                fill(&p.one["project_memory"], &[("text", &item(only))])
            }
            [only] => {
                fill(&p.one[serde_json::json!(only)["kind"].as_str().unwrap_or_default()], &[("text", &item(only))])
            }
            all => {
                let items: Vec<String> = all.iter().map(item).collect();
                fill(
                    &p.several,
                    &[("count", &all.len().to_string()), ("items", &self.list(items.iter().map(String::as_str)))],
                )
            }
        }
    }

    pub(super) fn gathered(&self, count: usize) -> String {
        fill(&self.records.gathered, &[("count", &count.to_string())])
    }

    pub(super) fn entries_kept(&self, entries: &[RecordBody]) -> &'static str {
        let is_held =
            |body: &RecordBody| matches!(body, RecordBody::Memory(memory) if memory.status == MemoryStatus::Candidate);
        if entries.iter().any(is_held) { &self.records.held } else { &self.phrases.noted }
    }

    /// None if one would not be conveyed by words.
    pub(super) fn changes(&self, patch: &Patch) -> Option<Vec<String>> {
        let change = |(key, value): (&String, &Value)| {
            let word = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let said = match key.as_str() {
                "due" if let Ok(date) = word.parse() => self.date(date),
                "time" => self.time(word.parse().ok()?),
                "repeat" => self.repeat(&serde_json::from_value(value.clone()).ok()?),
                _ => self.read_back(&word),
            };
            let changes = &self.records.changes;
            Some(fill(changes.get(&format!("{key} {word}")).or_else(|| changes.get(key))?, &[("value", &said)]))
        };
        let said = patch.iter().filter(|(key, _)| *key != "status" || !patch.contains_key("resolution")).map(change);
        Some(said.collect::<Option<Vec<_>>>()?.into_iter().filter(|words| !words.is_empty()).collect())
    }

    /// How one item of the ledger stands.
    pub(crate) fn item(&self, record: &Record) -> String {
        let p = self.records;
        let how = match &record.body {
            RecordBody::Obligation(Obligation { resolution: Some(how), .. }) => {
                p.changes.get(&format!("resolution {}", word_for(how)))
            }
            RecordBody::Expectation(expected) if !expected.is_open() => p.changes.get("resolution done"),
            _ => None,
        };
        match how {
            Some(how) => fill(&p.settled, &[("text", shortened(record.body.title(), LONGEST_TITLE)), ("changes", how)]),
            None => fill(&p.open, &[("text", &self.as_due(&TodayItem::of_record(record)))]),
        }
    }

    pub(crate) fn closest(&self, text: &str) -> String {
        fill(&self.records.closest, &[("text", text)])
    }

    pub(crate) fn in_project(&self, project: &str, text: &str) -> String {
        fill(&self.records.in_project, &[("project", project), ("text", text)])
    }

    /// None if it has a change that words would not convey.
    pub(super) fn put_edit(
        &self,
        text: &str,
        edit: &Edit,
        affects: usize,
        plan: Option<&ForgetPlan>,
    ) -> Option<String> {
        let (p, text) = (self.records, self.read_back(text));
        let (phrase, changes) = match edit {
            Edit::Change { patch, .. } => (&p.confirm_change, self.changes(patch)?),
            Edit::Dismiss { .. } => (&p.confirm_dismiss, Vec::new()),
            Edit::Forget { .. } | Edit::ForgetWords { .. } => (&p.confirm_forget, Vec::new()),
            Edit::Undo { .. } => (&p.confirm_undo, Vec::new()),
        };
        let affects = if affects == 0 { String::new() } else { fill(&p.affects, &[("count", &affects.to_string())]) };
        let affects = plan.map_or(affects, |plan| self.reach(plan));
        let changes = if changes.is_empty() { p.other_change.clone() } else { changes.join(&self.phrases.separator) };
        Some(fill(phrase, &[("text", &text), ("changes", &changes), ("affects", &affects)]))
    }

    pub(super) fn edited(&self, edit: &Edit) -> &'static str {
        match edit {
            Edit::Change { .. } | Edit::Dismiss { .. } => &self.records.changed,
            Edit::Forget { .. } | Edit::ForgetWords { .. } => &self.records.forgotten,
            Edit::Undo { .. } => &self.records.undone,
        }
    }

    pub(crate) fn ask_which<'a>(&self, titles: impl ExactSizeIterator<Item = &'a str>) -> String {
        let titles = titles.map(|title| shortened(title, LONGEST_TITLE));
        fill(&self.records.ask_which, &[("items", &self.list(titles))])
    }

    pub(crate) fn only_a_candidate(&self) -> String {
        self.records.only_a_candidate.clone()
    }

    /// Each with where it came from, and when.
    pub(crate) fn recalled(&self, found: &[Record]) -> String {
        let p = self.records;
        let sentence = |record: &Record| {
            let (phrase, file) = match &record.body {
                RecordBody::Memory(memory) => {
                    let origin = if memory.source.file.is_some() { Origin::Repository } else { memory.source.origin };
                    (p.recalled.get(&word_for(&origin)).unwrap_or(&p.recalled_elsewhere), memory.source.file.as_deref())
                }
                _ => (&p.recalled_artifact, None),
            };
            let date = self.date(local(record.created_at).date());
            fill(
                phrase,
                &[("date", &date), ("file", file.unwrap_or_default()), ("text", &self.read_back(record.body.title()))],
            )
        };
        let more = found.len().checked_sub(MOST_RECALLED).filter(|more| *more > 0);
        let more = more.map(|count| fill(&p.more_recalled, &[("count", &count.to_string())]));
        let sentences: Vec<String> = found.iter().take(MOST_RECALLED).map(sentence).chain(more).collect();
        if found.is_empty() { p.nothing_recalled.clone() } else { sentences.join(" ") }
    }

    pub fn learning(&self, progress: &LearningProgress) -> String {
        let (p, name) = (self.records, ("project", progress.name.as_str()));
        match (progress.stage, progress.seconds_left) {
            (LearningStage::Studying, _) => fill(&p.studying, &[name]),
            (LearningStage::Listing, Some(left @ 1..)) => fill(
                &p.learning_progress,
                &[name, ("files", &progress.files.to_string()), ("seconds", &left.to_string())],
            ),
            _ => fill(&p.learning, &[name]),
        }
    }

    pub fn learned(&self, project: &str, knowledge: &Knowledge) -> String {
        let p = self.records;
        let phrase = match &knowledge.manifest {
            Some(manifest) if knowledge.problem.is_none() && manifest.partial => &p.learned_in_part,
            Some(_) if knowledge.problem.is_none() => &p.learned,
            _ => &p.learning_failed,
        };
        fill(
            phrase,
            &[
                ("project", project),
                ("files", &knowledge.manifest.as_ref().map(|m| m.files.to_string()).unwrap_or_default()),
            ],
        )
    }
}
