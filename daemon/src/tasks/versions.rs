//! A pack is never changed. An edit makes its next version, on a new card, and the old one can no longer be signed.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Owner, Pack, PackStep, Point,
    pack::{LONGEST_TEXT, criteria, hours, texts},
};
use crate::{
    Daemon, ErrorKind, Result, audit,
    cards::{self, Card, CardOutcome, Subject},
    error::required_text,
    projects::{Mode, Terms},
    store::Tx,
};

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct PackEdit {
    pub goal: Option<String>,
    pub acceptance: Option<Vec<String>>,
    /// The agent's. With none, the goal is the only one.
    pub steps: Option<Vec<String>>,
    pub points: Option<Vec<Point>>,
    pub allowances: Option<Vec<String>>,
    pub mode: Option<Mode>,
    pub cost_cap: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PackVersion {
    pub card: Card,
    /// Null while it is open.
    pub outcome: Option<CardOutcome>,
    /// What a signature is bound to.
    pub digest: String,
}

/// Oldest first.
fn versions(db: &Connection, job: &str) -> Result<Vec<PackVersion>> {
    let version = |(card, outcome): (Card, _)| PackVersion { digest: audit::digest(&card.subject), card, outcome };
    Ok(cards::packs_of(db, job)?.into_iter().map(version).collect())
}

/// It supersedes any unsigned pack for the same project.
pub(super) fn raise_pack(tx: &Tx<'_>, pack: Pack) -> Result<Card> {
    let is_older = |open: &Subject| matches!(open, Subject::Pack { pack: older } if older.project == pack.project);
    cards::supersede(tx, is_older)?;
    super::brief::withdraw(tx, &pack.job)?;
    let version = versions(tx, &pack.job)?.len() as u32 + 1;
    cards::raise(tx, Subject::Pack { pack: Pack { version, ..pack }.into() })
}

fn edited(old: Pack, edit: PackEdit) -> Result<Pack> {
    let goal = required_text("goal", edit.goal.as_ref().unwrap_or(&old.goal), LONGEST_TEXT)?;
    let mut steps = edit.steps.unwrap_or_else(|| old.agent_steps().into_iter().map(str::to_owned).collect());
    // A lone step that only repeats the goal follows it.
    if steps.is_empty() || steps == [old.goal.clone()] {
        steps = vec![goal.clone()];
    }
    let steps = texts("step", &steps)?.into_iter().map(|text| PackStep { owner: Owner::Agent, text });
    let steps: Vec<_> = steps.chain(old.steps.iter().filter(|step| step.owner == Owner::User).cloned()).collect();
    let (allowances, cost) = (texts("allowance", edit.allowances.as_ref().unwrap_or(&old.allowances))?, edit.cost_cap);
    Terms { allowances: allowances.clone(), cost_cap: cost, ..Terms::default() }.check(&[])?;
    let points = edit.points.unwrap_or(old.points.clone());
    texts("point", &Vec::from_iter(points.iter().map(|point| point.text.clone())))?;
    Ok(Pack {
        preview: old.preview.clone().filter(|_| goal == old.goal && steps == old.steps),
        acceptance: criteria(edit.acceptance.as_ref().unwrap_or(&old.acceptance))?,
        mode: edit.mode.unwrap_or(old.mode),
        limits: super::Limits { cost: cost.unwrap_or(old.limits.cost), ..old.limits.clone() },
        edited: true,
        goal,
        steps,
        points,
        allowances,
        ..old
    })
}

impl Daemon {
    pub async fn edit_pack(&self, card: String, edit: PackEdit) -> Result<Card> {
        let life = hours(self.settings().params.proposed_ttl_hours);
        let revise = move |tx: &Tx<'_>| match cards::still_open(tx, &card)?.subject {
            Subject::Pack { pack } => {
                raise_pack(tx, Pack { expires_at: tx.now.checked_add(life).ok(), ..edited(*pack, edit)? })
            }
            _ => Err(ErrorKind::Invalid.because("That card is not a decision pack. Answer it instead.")),
        };
        self.store.write(revise).await
    }

    /// Of the pack on this card, oldest first.
    pub async fn pack_versions(&self, card: String) -> Result<Vec<PackVersion>> {
        let read = move |db: &Connection| versions(db, cards::find(db, &card)?.0.subject.job().unwrap_or_default());
        self.store.read(read).await
    }
}
