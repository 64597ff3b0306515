//! `backup` and `restore`.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;
use wilco_daemon::{
    Clock, Home,
    backups::{self, BackupReason},
    restore::{self, Restored},
    settings::Settings,
};
use wilco_model::word_for;

use super::{Context, confirm, local_time, section};

const WHEN: &str = "%Y-%m-%d %H:%M";

#[derive(Args)]
pub struct Backup {
    /// Put it in this folder, where Wilco never deletes it [default: backups/ in the data folder]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Only list the data folder's backups
    #[arg(long, conflicts_with = "to")]
    list: bool,
}

#[derive(Args)]
pub struct Restore {
    /// Its name, its folder, or a folder of backups [default: the newest]
    backup: Option<PathBuf>,
    /// Another data folder, which need not exist
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
    /// Do not ask before replacing what is there
    #[arg(long)]
    yes: bool,
}

impl Backup {
    pub fn run(self, context: &Context) -> Result<()> {
        if !self.list {
            let backup = backups::take(&context.home, BackupReason::Manual, Timestamp::now(), self.to.as_deref())?;
            return context.print(&backup, format!("Backed up to {}, without your keys.", backup.path.display()));
        }
        let line = |it: &backups::Backup| {
            format!("{}  {:9}  {}\n", local_time(it.taken_at, WHEN), word_for(&it.reason), it.path.display())
        };
        match backups::list(&context.home) {
            all if all.is_empty() => context.print(&all, "There is no backup yet. `wilco backup` takes one."),
            all => context.print(&all, all.iter().map(line).collect::<String>()),
        }
    }
}

impl Restore {
    pub fn run(self, context: &Context) -> Result<()> {
        let backup = backups::find(&context.home, self.backup.as_deref())?;
        let home = self.into.as_deref().map_or_else(|| context.home.clone(), Home::new);
        let (root, when) = (home.root().display(), local_time(backup.taken_at, WHEN));
        ensure!(
            home.is_free(),
            "Wilco is running on {root}. Stop it with `wilco down`, or restore --into another folder"
        );
        restore::require_a_place_for_data(&home)?;
        let is_new = ![home.database(), home.config()].iter().any(|file| file.exists());
        confirm(self.yes || is_new, &format!("Take {root} back to {when}? What is there now is kept as a backup."))?;
        let restored = restore::restore(&backup, &context.home, &home, &(Arc::new(Timestamp::now) as Clock))?;
        let Restored { replaced, unlinked, held_tasks, unpaired_devices, has_lost_passkeys, .. } = &restored;
        let notes = [
            replaced.as_ref().map(|replaced| format!("What was there is in {}.", replaced.path.display())),
            (!held_tasks.is_empty())
                .then(|| format!("These tasks were under way, and wait for you: {}.", held_tasks.join(", "))),
            (*unpaired_devices > 0).then(|| "Pair your phones again.".to_owned()),
            has_lost_passkeys.then(|| "Enrol your passkey again, with `wilco passkey code`.".to_owned()),
            Settings::load(&home).problem.map(|problem| format!("A backup holds no .env. {problem}")),
        ];
        let links = unlinked.iter().map(|path| format!("{} was a link, and is not any more.", path.display()));
        let notes = section("Note", notes.into_iter().flatten().chain(links));
        context.print(&restored, format!("Restored {root} as of {when}.\n{notes}"))
    }
}
