//! `evidence`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand, value_parser};
use serde_json::json;
use wilco_daemon::{
    audit::AuditEntry,
    evidence::{Chain, EvidencePage, LARGEST_PAGE},
};
use wilco_model::word_for;

use super::{
    Context, Exit, bundles,
    client::{ControlClient, Scoped},
};
use crate::cli::{visible, write_out};

#[derive(Subcommand)]
pub enum Command {
    /// List a scope's entries
    History {
        #[command(flatten)]
        range: Range,
        #[arg(long, default_value_t = LARGEST_PAGE, value_parser = value_parser!(i64).range(1..=LARGEST_PAGE))]
        page_size: i64,
        /// Every page, not only the first
        #[arg(long)]
        all: bool,
    },
    /// Check a scope's chain, or a saved bundle. Exits 0 if it holds, 6 if it is damaged, 7 if that cannot be told
    Audit {
        #[command(flatten)]
        range: Range,
        /// A bundle, which needs no daemon
        #[arg(long, conflicts_with_all = ["scope", "socket", "from", "to"])]
        file: Option<PathBuf>,
    },
    /// Save a scope's entries as bundles that anyone can check, and check them
    Export {
        #[command(flatten)]
        range: Range,
        /// A new file. Past 10,000 entries, more are saved beside it
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Close the scope's epoch first. An open one exits 7
        #[arg(long)]
        close: bool,
    },
    /// Check every bundle in a folder, with no daemon
    Exports {
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct Range {
    #[command(flatten)]
    pub at: Scoped,
    /// The first entry
    #[arg(long, default_value_t = 1, value_parser = value_parser!(i64).range(1..))]
    pub from: i64,
    /// The last entry [default: the newest]
    #[arg(long, value_parser = value_parser!(i64).range(1..))]
    pub to: Option<i64>,
}

impl Range {
    async fn connect(&self, context: &Context) -> Result<ControlClient> {
        if self.to.is_some_and(|to| to < self.from) {
            return Err(Exit::Misuse.because("--to must be at least --from"));
        }
        self.at.address.connect(context).await
    }

    async fn page(&self, plane: &ControlClient, from: i64, size: i64) -> Result<EvidencePage> {
        let to = self.to.unwrap_or(i64::MAX);
        let query = [("from_sequence", from.to_string()), ("page_size", size.min(to - from + 1).to_string())];
        let page: EvidencePage = plane.get(&["scopes", &self.at.scope, "evidence"], &query).await?;
        Ok(EvidencePage { next_from: page.next_from.filter(|&next| from < next && next <= to), ..page })
    }
}

impl Command {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::History { range, page_size, all } => history(context, &range, page_size, all).await,
            Self::Audit { file: Some(file), .. } => bundles::check_one(context, &file),
            Self::Audit { range, .. } => audit(context, &range).await,
            Self::Export { range, out, close } => {
                bundles::export(context, &range.connect(context).await?, &range, &out, close).await
            }
            Self::Exports { folder } => bundles::check_folder(context, &folder),
        }
    }
}

fn line(AuditEntry { sequence, recorded_at, kind, body, .. }: &AuditEntry) -> String {
    let telling = ["outcome", "capability", "reason", "decision_id", "card", "event", "grade", "task"];
    let facts: Vec<&str> = telling.iter().filter_map(|member| body[member].as_str()).collect();
    format!("{sequence:>6}  {recorded_at}  {kind:<14}  {}\n", facts.join("  "))
}

async fn history(context: &Context, range: &Range, size: i64, all: bool) -> Result<Exit> {
    let (plane, mut entries, mut from) = (range.connect(context).await?, Vec::new(), range.from);
    let (next_from, is_empty) = loop {
        let page = range.page(&plane, from, size).await?;
        let is_empty = page.entries.is_empty();
        match context.json {
            true => entries.extend(page.entries),
            false => write_out(&visible(&page.entries.iter().map(line).collect::<String>()))?,
        }
        match page.next_from {
            Some(next) if all => from = next,
            next_from => break (next_from, is_empty),
        }
    };
    let ending = match next_from {
        Some(next) => format!("There is more: use --from {next}, or --all."),
        None if is_empty => format!("The scope {} has no entry from {from} on.", range.at.scope),
        None => "That is the last.".to_owned(),
    };
    let listing = json!({"scope": range.at.scope, "entries": entries, "next_from": next_from});
    context.print(&listing, ending).map(|()| Exit::Holds)
}

/// The daemon's own verdict on each page, beside one made here over all of them.
async fn audit(context: &Context, range: &Range) -> Result<Exit> {
    let (plane, mut chain) = (range.connect(context).await?, Chain::new(&range.at.scope, range.from));
    let mut page = range.page(&plane, range.from, LARGEST_PAGE).await?;
    let served = loop {
        page.entries.iter().for_each(|entry| _ = chain.push(entry));
        match page.next_from.filter(|_| page.verification.is_intact()) {
            Some(next) => page = range.page(&plane, next, LARGEST_PAGE).await?,
            None => break page.verification,
        }
    };
    let local = chain.verification();
    let (exit, found) = match (local.damage(), local.up_to) {
        (Some(damage), _) => (Exit::Finding, format!("Damaged: {damage}.")),
        _ if local.condition != served.condition => (Exit::Finding, "The daemon and this check disagree.".to_owned()),
        (None, Some(last)) => (Exit::Holds, format!("Entries {} to {last} of {} are intact.", range.from, local.scope)),
        (None, None) => (Exit::Inconclusive, "There is no entry here that can be checked.".to_owned()),
    };
    let [theirs, ours] = [served.condition, local.condition].map(|condition| word_for(&condition));
    let text = format!("{found}\nThe daemon says {theirs}, and this check says {ours}.");
    context.print(&json!({"served": served, "local_check": local}), text).map(|()| exit)
}
