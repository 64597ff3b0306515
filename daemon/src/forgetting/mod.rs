//! A hard forget. It erases a record with what it came from and what came of it, in the database, the files and the
//! backups. Whatever else holds the same words is listed first, and kept unless the user chooses it.
//!
//! All searching is done on a connection of its own, and all writing in short steps, so that no call or ruling waits.

mod copies;
mod files;
mod finding;
mod order;
mod sweep;
mod table;
#[cfg(test)]
mod tests;

use std::{path::PathBuf, sync::Arc};

use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_model::{ForgetPlan, Mention, RecordId, Task, Topic, require_short};

use self::sweep::Sweep;
pub(crate) use self::{copies::apply_to_copy, order::ForgetOrder};
use crate::{
    ErrorKind, Home, Result,
    audit::{self, Actor},
    blocking, cards, ledger,
    memory::Memories,
    records::{self, Batch},
    store::{Store, Tx},
    tasks,
};

/// Plans hard forgets, and carries them out.
#[derive(Clone)]
pub struct Forgetting {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) memories: Memories,
    /// A backup holds it too, since its reading would keep forgotten words in the log.
    pub(crate) lock: Arc<tokio::sync::Mutex<()>>,
}

const ROWS_AT_ONCE: usize = 20;
const LONGEST_ID: usize = 4096;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Forgotten {
    /// Work of yours or of a running agent that holds the words, and damaged backups. Wilco does not alter them.
    pub remaining: Vec<PathBuf>,
    /// Those of the plan's `elsewhere` that were not chosen.
    pub kept: Vec<Mention>,
    pub copies: Vec<PathBuf>,
}

/// Traces the order, and refuses it if it cannot be carried out.
fn checked(db: &Connection, mut order: ForgetOrder) -> Result<ForgetOrder> {
    order.trace(db)?;
    if let Some(id) = order.records.first().filter(|_| order.texts.is_empty()) {
        records::find(db, id)?;
    }
    for id in order.also.clone().into_iter().map(RecordId::from) {
        let latest = records::history(db, &id)?.into_iter().rev().find_map(|event| event.body);
        if latest.is_some_and(|body| order.is_twin(&body)) {
            order.records.insert(id);
        }
    }
    order.trace(db)?;
    for id in &order.records {
        if records::under(db, id)?.iter().any(|under| !order.records.contains(&under.id)) {
            return Err(ErrorKind::Conflict.because("Items still hang under it. Move or forget them first."));
        }
    }
    let loses_its_words = |task: &Task| order.jobs.contains(&task.pack.job) || order.also.contains(&*task.id);
    let unfinished = if order.jobs.len() + order.also.len() == 0 { Vec::new() } else { tasks::unfinished(db)? };
    match unfinished
        .into_iter()
        .find(|task| loses_its_words(task) && (task.state.is_under_way() || task.may_be_running()))
    {
        Some(task) => Err(ErrorKind::Conflict.because(format!(
            "The task {} is still working from those words. Let it finish, or void it, first.",
            task.id
        ))),
        None => Ok(order),
    }
}

/// Takes the records out of use. [`Forgetting::finish_forgetting`] must follow.
pub(crate) fn begin(tx: &Tx<'_>, order: ForgetOrder, actor: &Actor) -> Result<()> {
    let order = checked(tx, order)?;
    table::add_chore(tx, Some(&order))?;
    for id in &order.records {
        records::erase_versions(tx, id)?;
        Batch::by_wilco(tx)?.append(id, None)?;
    }
    cards::withdraw_each(tx, |card| order.raised(card))?;
    audit::append(tx, audit::LEDGER, actor, "forgotten", json!({"records": order.records}))
}

/// The events of the chosen records have been rewritten, and each record has to follow.
fn follow_events(tx: &Tx<'_>, order: &ForgetOrder) -> Result<()> {
    for record in order.also.iter().filter_map(|id| records::find(tx, &id.as_str().into()).ok()) {
        let latest = records::history(tx, &record.id)?.pop().and_then(|event| event.body);
        if let Some(body) = latest.filter(|body| *body != record.body) {
            Batch::by_wilco(tx)?.put(&record.id, body)?;
        }
    }
    Ok(())
}

impl Forgetting {
    /// Changes nothing.
    pub async fn forget_plan(&self, id: RecordId) -> Result<ForgetPlan> {
        self.plan_for(ForgetOrder::of_record(id, Vec::new())).await
    }

    pub(crate) async fn plan_for(&self, order: ForgetOrder) -> Result<ForgetPlan> {
        let home = self.home.clone();
        let plan = move |db: &Connection| {
            let versions = order.records.first().map(|id| records::history(db, id)).transpose()?.unwrap_or_default();
            let title = versions.into_iter().rev().find_map(|event| Some(event.body?.title().to_owned()));
            let sweep = Sweep::new(db, checked(db, order)?, false)?;
            let mut elsewhere = [sweep.find(db)?.kept, sweep.scrub_knowledge(&home)?].concat();
            let own = Vec::from_iter(cards::open(db)?.into_iter().filter(|card| sweep.order.raised(card)));
            elsewhere.retain(|mention| own.iter().all(|card| *card.id != mention.id));
            let task = sweep.tasks.values().find(|task| sweep.order.jobs.contains(&task.pack.job));
            let (title, task) = (title.unwrap_or_default(), task.map(|task| task.id.clone()));
            Ok(ForgetPlan { title, task, elsewhere, copies: home.copies() })
        };
        self.store.scan(plan).await
    }

    /// `also` has ids from the plan's `elsewhere`.
    pub async fn forget(&self, id: RecordId, also: Vec<String>, actor: Actor) -> Result<Forgotten> {
        require_short("request", &json!({"also": also}), LONGEST_ID)?;
        let _one_at_a_time = self.lock.lock().await;
        self.store.write(move |tx| begin(tx, ForgetOrder::of_record(id, also), &actor)).await?;
        self.carry_out_forgetting().await
    }

    /// Does nothing unless a hard forget has begun.
    pub(crate) async fn finish_forgetting(&self) -> Result<Forgotten> {
        let _one_at_a_time = self.lock.lock().await;
        self.carry_out_forgetting().await
    }

    async fn carry_out_forgetting(&self) -> Result<Forgotten> {
        let mut forgotten = Forgotten::default();
        for (chore, order) in self.store.read(table::chores).await? {
            let Forgotten { remaining, kept, copies } = self.erase(order).await?;
            let places = Vec::from_iter(remaining.iter().map(|path| path.display().to_string())).join(", ");
            let done = move |tx: &Tx<'_>| {
                table::finish_chore(tx, chore)?;
                let to_do =
                    format!("Words that were forgotten still stand in work that Wilco does not alter: {places}");
                if places.is_empty() { Ok(()) } else { ledger::add_to_do(tx, &to_do) }
            };
            self.store.write(done).await?;
            forgotten = Forgotten { remaining: [forgotten.remaining, remaining].concat(), kept, copies };
        }
        if self.store.read(table::is_wiping_due).await? {
            self.store.wipe().await?;
            self.store.write(|tx| table::mark_wiped(tx)).await?;
        }
        Ok(forgotten)
    }

    async fn erase(&self, order: ForgetOrder) -> Result<Forgotten> {
        let home = self.home.clone();
        let prepare = move |db: &Connection| {
            let sweep = Sweep::new(db, order, false)?;
            sweep.order.keep_in(home.root()).map(|()| Arc::new(sweep))
        };
        let sweep = self.store.scan(prepare).await?;
        // From here on, a call that still remembers the words cannot save them again.
        self.memories.erasures.add(self.store.now(), sweep.erasure.clone());
        // This also waits for any exchange that was on its way to the disk.
        self.store.write(|_| Ok(())).await?;
        self.store.announce(Topic::Records);
        let finder = sweep.clone();
        let (found, mut turns) = (self.store.scan(move |db| finder.find(db)).await?, Vec::new());
        for targets in found.targets.chunks(ROWS_AT_ONCE).map(<[_]>::to_vec) {
            let sweep = sweep.clone();
            turns.extend(self.store.write(move |tx| sweep.erase(tx, &targets)).await?);
        }
        let (order, home) = (sweep.order.clone(), self.home.clone());
        self.store.write(move |tx| follow_events(tx, &order)).await?;
        [Topic::Records, Topic::Cards, Topic::Tasks].into_iter().for_each(|topic| self.store.announce(topic));
        self.memories.write_memory_files(true).await?;
        blocking(move || {
            let kept = [found.kept, sweep.scrub_knowledge(&home)?].concat();
            let remaining = [sweep.scrub_work(&home, &turns)?, copies::apply_to_backups(&sweep.order, &home)?].concat();
            Ok(Forgotten { remaining, kept, copies: home.copies() })
        })
        .await
    }
}
