//! Finds the rows that hold forgotten words, and tells what came of them from what only says the same.
//!
//! It also runs on backups, so its SQL must suit every released version of the database.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use rusqlite::{Connection, Row, params};
use serde_json::Value;

use super::{Erasure, Mention, Order, Place};
use crate::{
    Result,
    memory::needles::{FORGOTTEN, Needles, rewrite},
    records::Body,
    store::rows,
    tasks::{self, Task},
};

const LONGEST_TITLE: usize = 200;

/// A table, its column of words, and SQL for whose each row is.
#[derive(Clone, Copy)]
struct Column(&'static str, &'static str, &'static str);

const COLUMNS: [Column; 8] = [
    Column("events", "body", "record"),
    Column("cards", "subject", "iif(outcome IS NULL, 'open ', '') || id"),
    Column("approvals", "resolution_reason", "card"),
    Column("tasks", "pack", "id"),
    Column("tasks", "work", "id"),
    Column("tasks", "reason", "id"),
    Column("task_log", "text", "task"),
    Column("exchanges", "content", "number || ' ' || session"),
];

/// A row that is to be rewritten.
#[derive(Clone, Copy)]
pub struct Target(Column, i64);

enum Verdict {
    Erase(String),
    Keep(Mention),
}

pub struct Sweep {
    pub order: Order,
    pub erasure: Arc<Erasure>,
    pub tasks: HashMap<String, Task>,
    /// By job.
    task_ids: HashMap<String, String>,
    /// Its open cards are of the past.
    is_a_copy: bool,
}

#[derive(Default)]
pub struct Findings {
    pub targets: Vec<Target>,
    pub kept: Vec<Mention>,
}

fn without(needles: &Needles, is_a_document: bool, text: &str) -> Option<String> {
    if !is_a_document {
        return needles.removed_from(text);
    }
    let mut document: Value = serde_json::from_str(text).ok()?;
    needles.scrub(&mut document).then(|| document.to_string())
}

impl Sweep {
    pub fn new(db: &Connection, mut order: Order, is_a_copy: bool) -> Result<Self> {
        order.trace_sessions(db)?;
        let tasks = HashMap::<_, _>::from_iter(tasks::all(db)?.into_iter().map(|task| (task.id.clone(), task)));
        let task_ids = tasks.values().map(|task| (task.pack.job.clone(), task.id.clone())).collect();
        Ok(Self { erasure: Erasure::of(&order).into(), order, tasks, task_ids, is_a_copy })
    }

    /// The words came from its pack, or its agent was given them.
    pub fn came_of_it(&self, task: &Task) -> bool {
        self.order.jobs.contains(&task.pack.job) || !task.work.memories.is_disjoint(&self.order.records)
    }

    pub fn find(&self, db: &Connection) -> Result<Findings> {
        let (mut targets, mut kept) = (Vec::new(), BTreeMap::new());
        for at @ Column(table, column, owner) in COLUMNS {
            let mut query =
                db.prepare(&format!("SELECT {owner}, {column}, rowid FROM {table} WHERE {column} IS NOT NULL"))?;
            let mut all = query.query([])?;
            while let Some(row) = all.next()? {
                match self.judge(at, row)? {
                    Some(Verdict::Erase(_)) => targets.push(Target(at, row.get(2)?)),
                    Some(Verdict::Keep(mention)) => drop(kept.insert(mention.id.clone(), mention)),
                    None => {}
                }
            }
        }
        Ok(Findings { targets, kept: kept.into_values().collect() })
    }

    /// Each row is judged again, since it may have changed. Returns whose each was, if it is a transcript's.
    pub fn erase(&self, db: &Connection, targets: &[Target]) -> Result<Vec<super::Turn>> {
        let mut turns = Vec::new();
        for &Target(at @ Column(table, column, owner), rowid) in targets {
            let sql = format!("SELECT {owner}, {column} FROM {table} WHERE rowid = ? AND {column} IS NOT NULL");
            let read = |row: &Row<'_>| Ok((row.get::<_, String>(0)?, self.judge(at, row)?));
            if let Some((owner, Some(Verdict::Erase(new)))) = rows(db, &sql, [rowid], read)?.pop() {
                db.execute(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"), params![new, rowid])?;
                turns.extend(turn(&owner).filter(|_| table == "exchanges"));
            }
        }
        Ok(turns)
    }

    fn judge(&self, Column(table, column, _): Column, row: &Row<'_>) -> rusqlite::Result<Option<Verdict>> {
        let (owner, text) = (row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?);
        Ok(match table {
            "events" => self.judge_record(owner, text),
            "cards" => self.judge_card(owner, text),
            "approvals" => {
                without(&self.erasure.distinctive, false, text).map(|new| self.if_chosen(owner, Place::Card, text, new))
            }
            "exchanges" => turn(owner).and_then(|(session, number)| {
                let mut exchange = serde_json::from_str(text).ok()?;
                self.erasure
                    .scrub_exchange(&session, number, &mut exchange)
                    .then(|| Verdict::Erase(exchange.to_string()))
            }),
            _ => self.tasks.get(owner).and_then(|task| self.judge_task(task, column, text)),
        })
    }

    fn if_chosen(&self, id: &str, place: Place, title: &str, new: String) -> Verdict {
        let title = title.lines().next().unwrap_or_default().chars().take(LONGEST_TITLE).collect();
        match self.order.also.contains(id) {
            true => Verdict::Erase(new),
            false => Verdict::Keep(Mention { id: id.to_owned(), place, title }),
        }
    }

    fn judge_record(&self, id: &str, text: &str) -> Option<Verdict> {
        let new = without(&self.erasure.all, true, text).filter(|_| !self.order.records.contains(id))?;
        let body: Body = serde_json::from_str(text).ok()?;
        let new = if self.order.is_twin(&body) { new } else { without(&self.erasure.distinctive, true, text)? };
        Some(self.if_chosen(id, Place::Record, body.title(), new))
    }

    /// `column` is `pack` for all that the user signed, and otherwise holds what happened afterwards.
    fn judge_task(&self, task: &Task, column: &str, text: &str) -> Option<Verdict> {
        let is_a_document = !["reason", "text"].contains(&column);
        if self.order.jobs.contains(&task.pack.job) {
            return self.without_the_job(is_a_document, text);
        }
        let new = without(&self.erasure.distinctive, is_a_document, text)?;
        Some(match column != "pack" && self.came_of_it(task) {
            true => Verdict::Erase(new),
            false => self.if_chosen(&task.id, Place::Task, &task.pack.goal, new),
        })
    }

    fn without_the_job(&self, is_a_document: bool, text: &str) -> Option<Verdict> {
        let new = without(&self.erasure.all, is_a_document, text)?;
        let Ok(mut document) = serde_json::from_str::<Value>(&new) else { return Some(Verdict::Erase(new)) };
        // A sketch puts them in other words.
        rewrite(&mut document, "", &|key, _| (key == "preview").then(|| FORGOTTEN.to_owned()));
        Some(Verdict::Erase(if is_a_document { document.to_string() } else { new }))
    }

    fn judge_card(&self, owner: &str, text: &str) -> Option<Verdict> {
        let (id, mut card) = (owner.trim_start_matches("open "), serde_json::from_str::<Value>(text).ok()?);
        if (card["kind"] == "note" || card["kind"] == "edit") && (id == owner || self.is_a_copy) {
            // Once it is closed, such a card is only a spare copy of what it proposed.
            let had_a_plan = card.get_mut("plan").is_some_and(|plan| !plan.take().is_null());
            return (self.erasure.all.scrub(&mut card) || had_a_plan).then(|| Verdict::Erase(card.to_string()));
        }
        let at = |pointers: [&str; 2]| pointers.iter().find_map(|pointer| card.pointer(pointer)?.as_str());
        let job = at(["/pack/job", "/brief/job"]);
        let task = at(["/task", "/terms/task"]).or_else(|| self.task_ids.get(job?).map(String::as_str));
        match task.and_then(|id| self.tasks.get(id)) {
            Some(task) => self.judge_task(task, "pack", text),
            None if job.is_some_and(|job| self.order.jobs.contains(job)) => self.without_the_job(true, text),
            None => {
                let new = without(&self.erasure.distinctive, true, text)?;
                let title = at(["/text", "/pack/goal"]).or(at(["/brief/points/0/text", "/capability"]));
                Some(self.if_chosen(id, Place::Card, title.unwrap_or_default(), new))
            }
        }
    }
}

fn turn(owner: &str) -> Option<super::Turn> {
    let (number, session) = owner.split_once(' ')?;
    Some((session.to_owned(), number.parse().ok()?))
}
