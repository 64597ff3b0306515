//! The owner of all durable state. It knows nothing of audio or the web server.
//!
//! Each subject adds its own methods to [`Daemon`]. The brain gets only a [`Desk`], which can read and propose.

pub mod agents;
pub mod audit;
pub mod backups;
pub mod callbacks;
pub mod cards;
pub mod control;
pub mod costs;
mod desk;
pub mod devices;
mod error;
pub mod evidence;
pub mod gate;
mod git;
pub mod grounding;
mod home;
pub mod ledger;
pub mod memory;
pub mod passkeys;
pub mod projects;
pub mod records;
pub mod settings;
pub mod spoken;
mod store;
pub mod supply;
pub mod tasks;
#[cfg(test)]
mod testing;
mod token;
mod transcripts;

use std::{fs::File, path::Path, sync::Arc};

use jiff::Timestamp;
use tokio::sync::{Mutex, watch};
pub use wilco_agents::confine::serve_as_helper;
use wilco_redact::{pattern, root_cause};

pub use crate::{
    desk::Desk,
    error::{Error, ErrorKind, Result},
    home::Home,
    store::{new_id, word_for},
};
use crate::{settings::Settings, store::Store};

pub type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

#[derive(Clone)]
pub struct Daemon {
    home: Arc<Home>,
    store: Store,
    settings: watch::Sender<Arc<Settings>>,
    editing_settings: Arc<Mutex<()>>,
    checks: supply::Checks,
    totals: costs::Totals,
    devices: devices::Devices,
    account: watch::Sender<Arc<control::Account>>,
    last_policy: control::policy_file::LastParsed,
    token: watch::Sender<Arc<str>>,
    keeper: Arc<Path>,
    consoles: callbacks::Consoles,
    ceremonies: passkeys::Ceremonies,
    learning: grounding::Learning,
    open_notes: Arc<std::sync::Mutex<memory::OpenNotes>>,
    /// The last event that the Markdown files reflect.
    memory_files: Arc<Mutex<i64>>,
    /// A backup holds it too, since its reading would keep forgotten words in the log.
    forgetting: Arc<Mutex<()>>,
    forgotten: memory::forgetting::Erasures,
    _only_instance: Arc<File>,
}

impl Daemon {
    /// Takes the data folder, creating or migrating it. Blocks on the disk.
    ///
    /// Tasks' programs run under `keeper`, an executable whose `main` starts with [`serve_as_helper`].
    pub fn open(home: Home, clock: Clock, keeper: &Path) -> Result<Self> {
        let lock = home.claim()?;
        backups::require_nothing_to_restore(&home)?;
        let back_up = |is_new| match is_new {
            true => backups::require_none(&home),
            false => backups::take(&home, backups::Reason::Migration, clock(), None).map(drop),
        };
        let database = store::schema::open(&home.database(), back_up)?;
        let token = watch::Sender::new(home.token_or_create()?.into());
        let settings = Settings::load(&home);
        settings.take_effect(&home);
        let account = control::Account::look_up(clock());
        control::policy_file::write_starter(&home, &account)?;
        let in_memory = |tx: &store::Tx<'_>| {
            records::projection::rebuild_if_due(tx)?;
            audit::epochs::mark_crashed(tx)?;
            Ok((supply::Checks::load(tx)?, costs::Totals::load(tx, &settings)?, devices::Devices::load(tx)?))
        };
        let (store, (checks, totals, devices)) = Store::start(database, clock, settings.redactor.clone(), in_memory)?;
        // What a crash left of them.
        let _ = wilco_agents::confine::remove_tree(&home.cages());
        Ok(Self {
            forgotten: memory::forgetting::Erasures::after_those_in(&home),
            home: home.into(),
            store,
            settings: watch::Sender::new(settings.into()),
            editing_settings: Default::default(),
            checks,
            totals,
            devices,
            account: watch::Sender::new(account.into()),
            last_policy: Default::default(),
            token,
            keeper: keeper.into(),
            consoles: Default::default(),
            ceremonies: Default::default(),
            learning: Default::default(),
            open_notes: Default::default(),
            memory_files: Default::default(),
            forgetting: Default::default(),
            _only_instance: lock.into(),
        })
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// As they are now.
    pub fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    pub(crate) fn masked(&self, text: String) -> String {
        self.settings().redactor.masked(text)
    }

    /// The last step of a clean stop. Afterwards `wilco.db` alone holds everything.
    pub async fn close(&self) -> Result<()> {
        self.close_epochs().await.and(self.store.close().await)
    }

    /// Fires after each committed change that a person could see.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.store.changes()
    }
}

/// Runs work that waits for the disk away from the async threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let crashed = |_| Err(ErrorKind::Failed.because("Reading the disk crashed. Please report it."));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(crashed)
}
