//! What an id stands for, when the user has typed only its start.

use rusqlite::Connection;

use crate::{
    Daemon, Result,
    store::{ids_starting, the_only},
    tasks,
};

#[derive(Clone, Copy, Debug)]
pub enum IdKind {
    Callback,
    Card,
    Device,
    Record,
    /// Its short name does too.
    Task,
    /// Anything on the Today page.
    Item,
}

impl Daemon {
    /// What nothing matches comes back as it is, for its subject to refuse.
    pub async fn whole_id(&self, kind: IdKind, typed: String) -> Result<String> {
        let look = move |db: &Connection| {
            let tables: &[&str] = match kind {
                IdKind::Task => return tasks::whole_id(db, &typed).map(|id| id.to_string()),
                IdKind::Callback => &["callbacks"],
                IdKind::Card => &["cards"],
                IdKind::Device => &["devices"],
                IdKind::Record => &["records"],
                IdKind::Item => &["cards", "records", "tasks"],
            };
            let found = tables.iter().map(|table| ids_starting(db, table, &typed)).collect::<Result<Vec<_>>>()?;
            Ok(the_only(&typed, found.concat())?.unwrap_or(typed))
        };
        self.store.read(look).await
    }
}
