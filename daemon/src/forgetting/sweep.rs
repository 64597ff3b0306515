//! Finds the rows that hold forgotten words, and tells what came of them from what only says the same.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use rusqlite::Connection;
use serde_json::Value;
use wilco_model::{JobId, Mention, MentionPlace, RecordBody, Task, TaskId, Turn, rewrite};

use super::ForgetOrder;
use crate::{
    Result,
    forgetting::table::{COLUMNS, Column},
    memory::{
        Erasure,
        quotations::{FORGOTTEN, Quotations},
    },
    tasks,
};

const LONGEST_TITLE: usize = 200;

/// A row that is to be rewritten.
#[derive(Clone, Copy)]
pub struct SweepTarget(Column, i64);

enum Finding {
    Erase(String),
    Keep(Mention),
}

pub struct Sweep {
    pub order: ForgetOrder,
    pub erasure: Arc<Erasure>,
    pub tasks: HashMap<TaskId, Task>,
    /// By job.
    task_ids: HashMap<JobId, TaskId>,
    /// Its open cards are of the past.
    is_a_copy: bool,
}

#[derive(Default)]
pub struct Findings {
    pub targets: Vec<SweepTarget>,
    pub kept: Vec<Mention>,
}

fn without(quotations: &Quotations, is_a_document: bool, text: &str) -> Option<String> {
    if !is_a_document {
        return quotations.removed_from(text);
    }
    let mut document: Value = serde_json::from_str(text).ok()?;
    quotations.scrub(&mut document).then(|| document.to_string())
}

impl Sweep {
    pub fn new(db: &Connection, mut order: ForgetOrder, is_a_copy: bool) -> Result<Self> {
        order.trace_sessions(db)?;
        let tasks = HashMap::<_, _>::from_iter(tasks::all(db)?.into_iter().map(|task| (task.id.clone(), task)));
        let task_ids = tasks.values().map(|task| (task.pack.job.clone(), task.id.clone())).collect();
        Ok(Self { erasure: order.erasure().into(), order, tasks, task_ids, is_a_copy })
    }

    /// The words came from its pack, or its agent was given them.
    pub fn came_of_it(&self, task: &Task) -> bool {
        self.order.jobs.contains(&task.pack.job) || !task.work.agent.memories.is_disjoint(&self.order.records)
    }

    pub fn find(&self, db: &Connection) -> Result<Findings> {
        let (mut targets, mut kept) = (Vec::new(), BTreeMap::new());
        for column in COLUMNS {
            column.visit(db, None, |rowid, owner, text| match self.judge(column, owner, text) {
                Some(Finding::Erase(_)) => targets.push(SweepTarget(column, rowid)),
                Some(Finding::Keep(mention)) => drop(kept.insert(mention.id.clone(), mention)),
                None => {}
            })?;
        }
        Ok(Findings { targets, kept: kept.into_values().collect() })
    }

    /// Each row is judged again, since it may have changed. Returns the turns of the transcripts among them.
    pub fn erase(&self, db: &Connection, targets: &[SweepTarget]) -> Result<Vec<Turn>> {
        let mut turns = Vec::new();
        for &SweepTarget(column, rowid) in targets {
            let mut found = None;
            column.visit(db, Some(rowid), |_, owner, text| {
                found = Some((turn(owner), self.judge(column, owner, text)))
            })?;
            if let Some((turn, Some(Finding::Erase(new)))) = found {
                column.replace(db, rowid, &new)?;
                turns.extend(turn.filter(|_| column.0 == "exchanges"));
            }
        }
        Ok(turns)
    }

    fn judge(&self, Column(table, column, ..): Column, owner: &str, text: &str) -> Option<Finding> {
        match table {
            "events" => self.judge_record(owner, text),
            "cards" => self.judge_card(owner, text),
            "approvals" => without(&self.erasure.distinctive, false, text)
                .map(|new| self.if_chosen(owner, MentionPlace::Card, text, new)),
            "exchanges" => turn(owner).and_then(|(session, number)| {
                let mut exchange = serde_json::from_str(text).ok()?;
                self.erasure
                    .scrub_exchange(&session, number, &mut exchange)
                    .then(|| Finding::Erase(exchange.to_string()))
            }),
            _ => self.tasks.get(owner).and_then(|task| self.judge_task(task, column, text)),
        }
    }

    fn if_chosen(&self, id: &str, place: MentionPlace, title: &str, new: String) -> Finding {
        let title = title.lines().next().unwrap_or_default().chars().take(LONGEST_TITLE).collect();
        match self.order.also.contains(id) {
            true => Finding::Erase(new),
            false => Finding::Keep(Mention { id: id.to_owned(), place, title }),
        }
    }

    fn judge_record(&self, id: &str, text: &str) -> Option<Finding> {
        let new = without(&self.erasure.all, true, text).filter(|_| !self.order.records.contains(id))?;
        let body: RecordBody = serde_json::from_str(text).ok()?;
        let new = if self.order.is_twin(&body) { new } else { without(&self.erasure.distinctive, true, text)? };
        Some(self.if_chosen(id, MentionPlace::Record, body.title(), new))
    }

    /// `column` is `pack` for all that the user signed, and otherwise holds what happened afterwards.
    fn judge_task(&self, task: &Task, column: &str, text: &str) -> Option<Finding> {
        let is_a_document = !["reason", "text"].contains(&column);
        if self.order.jobs.contains(&task.pack.job) {
            return self.without_the_job(is_a_document, text);
        }
        let new = without(&self.erasure.distinctive, is_a_document, text)?;
        Some(match column != "pack" && self.came_of_it(task) {
            true => Finding::Erase(new),
            false => self.if_chosen(&task.id, MentionPlace::Task, &task.pack.goal, new),
        })
    }

    fn without_the_job(&self, is_a_document: bool, text: &str) -> Option<Finding> {
        let new = without(&self.erasure.all, is_a_document, text)?;
        let Ok(mut document) = serde_json::from_str::<Value>(&new) else { return Some(Finding::Erase(new)) };
        // A sketch puts them in other words.
        rewrite(&mut document, "", &|key, _| (key == "preview").then(|| FORGOTTEN.to_owned()));
        Some(Finding::Erase(if is_a_document { document.to_string() } else { new }))
    }

    fn judge_card(&self, owner: &str, text: &str) -> Option<Finding> {
        let (id, mut card) = (owner.trim_start_matches("open "), serde_json::from_str::<Value>(text).ok()?);
        if (card["kind"] == "note" || card["kind"] == "edit") && (id == owner || self.is_a_copy) {
            // Once it is closed, such a card is only a spare copy of what it proposed.
            let had_a_plan = card.get_mut("plan").is_some_and(|plan| !plan.take().is_null());
            return (self.erasure.all.scrub(&mut card) || had_a_plan).then(|| Finding::Erase(card.to_string()));
        }
        let at = |pointers: [&str; 2]| pointers.iter().find_map(|pointer| card.pointer(pointer)?.as_str());
        let job = at(["/pack/job", "/brief/job"]);
        let task = at(["/task", "/terms/task"]).or_else(|| self.task_ids.get(job?).map(|id| &**id));
        match task.and_then(|id| self.tasks.get(id)) {
            Some(task) => self.judge_task(task, "pack", text),
            None if job.is_some_and(|job| self.order.jobs.contains(job)) => self.without_the_job(true, text),
            None => {
                let new = without(&self.erasure.distinctive, true, text)?;
                let title = at(["/text", "/pack/goal"]).or(at(["/brief/points/0/text", "/capability"]));
                Some(self.if_chosen(id, MentionPlace::Card, title.unwrap_or_default(), new))
            }
        }
    }
}

fn turn(owner: &str) -> Option<Turn> {
    let (number, session) = owner.split_once(' ')?;
    Some((session.to_owned(), number.parse().ok()?))
}
