//! A pack is never changed. An edit makes its next version, on a new card, and the old one can no longer be signed.

use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{
    Brief, CHECKS_PASS, Card, CardId, CardOutcome, ChecklistItem, Edits, ExecutionMode, JobId, Limits, Pack, PackStep,
    Point, ProjectKind, Subject, Terms, required_text,
};

use super::{
    Tasks,
    pack::{LONGEST_TEXT, accepts_old_failures, criteria, hours, texts, without_secrets, work_steps},
};
use crate::{
    ErrorKind, Result, cards,
    projects::check_terms,
    spoken::{share_of_words, terms},
    store::Tx,
};

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PackEdit {
    pub goal: Option<String>,
    pub acceptance: Option<Vec<String>>,
    /// Without the review. With none, the goal is the only one. One that starts with "User:" is the user's.
    pub steps: Option<Vec<String>>,
    pub points: Option<Vec<Point>>,
    pub allowances: Option<Vec<String>>,
    pub mode: Option<ExecutionMode>,
    pub cost_cap: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PackVersion {
    pub card: Card,
    /// Null while it is open.
    pub outcome: Option<CardOutcome>,
    /// What a signature is bound to.
    pub digest: String,
}

/// Oldest first.
fn versions(db: &Connection, job: &JobId) -> Result<Vec<PackVersion>> {
    let version = |(card, outcome): (Card, _)| Ok(PackVersion { digest: cards::digest(db, &card.id)?, card, outcome });
    cards::of_job(db, job)?
        .into_iter()
        .filter(|(card, _)| matches!(card.subject, Subject::Pack { .. }))
        .map(version)
        .collect()
}

/// Takes out of the user's turns each that says what they have since changed, so that no agent is told both.
pub fn drop_superseded(turns: &mut Vec<String>, earlier: &[&String], now: &[&String]) {
    for old in earlier.iter().filter(|old| !now.contains(old)) {
        let closest = now.iter().max_by(|a, b| share_of_words(old, a).total_cmp(&share_of_words(old, b)));
        let (mut gone, kept) = (terms(old), closest.map(|new| terms(new)).unwrap_or_default());
        gone.retain(|term| !kept.contains(term));
        turns.retain(|turn| !terms(turn).iter().any(|term| gone.contains(term)));
    }
}

/// It supersedes any unsigned pack for the same project.
pub(super) fn raise_pack(tx: &Tx<'_>, pack: Pack) -> Result<Card> {
    let mut pack = without_secrets(pack, &tx.redactor);
    let is_older = |open: &Subject| matches!(open, Subject::Pack { pack: older } if older.project == pack.project);
    cards::supersede(tx, is_older)?;
    super::brief::withdraw(tx, &pack.job)?;
    let mut words = std::mem::take(&mut pack.words);
    for (card, _) in cards::of_job(tx, &pack.job)? {
        let earlier = match &card.subject {
            // A model words its goal and steps anew each time.
            Subject::Pack { pack } if pack.drafted_by.is_some() => {
                pack.acceptance.iter().chain(pack.points.iter().map(|point| &point.text)).collect()
            }
            other => other.statements(),
        };
        drop_superseded(&mut words, &earlier, &pack.statements());
    }
    let version = versions(tx, &pack.job)?.len() as u32 + 1;
    cards::raise(tx, Subject::Pack { pack: Pack { version, words, ..pack }.into() })
}

/// The job as its latest pack has it, if the user has edited that since `version`.
pub(crate) fn edited_brief(db: &Connection, job: &JobId, version: u32) -> Result<Option<Brief>> {
    let Some(Subject::Pack { pack }) = cards::of_job(db, job)?.pop().map(|(card, _)| card.subject) else {
        return Ok(None);
    };
    if !pack.edited || pack.version <= version {
        return Ok(None);
    }
    let steps = pack.own_steps.then(|| pack.work_steps().iter().map(PackStep::line).collect());
    let Pack {
        job,
        version,
        project,
        project_name,
        kind,
        goal,
        acceptance,
        mut points,
        words,
        allowances,
        mode,
        limits,
        agent,
        after,
        ..
    } = *pack;
    let has_the_users_goal = points.iter().any(|point| point.item == ChecklistItem::Goal);
    let criteria =
        Vec::from_iter(acceptance.into_iter().filter(|text| points.iter().all(|point| point.line() != *text)));
    points.extend(criteria.into_iter().map(|text| Point { item: ChecklistItem::Acceptance, text }));
    if kind == ProjectKind::Coding && !has_the_users_goal {
        points.push(Point { item: ChecklistItem::Goal, text: goal.clone() });
    }
    points.sort_by_key(|point| point.item);
    let mut brief = Brief {
        job,
        project,
        project_name,
        kind,
        points,
        words,
        agent: agent.and_then(|it| it.name),
        after,
        ..Brief::default()
    };
    let (goal, headline) = (Some(goal).filter(|_| !has_the_users_goal), brief.headline());
    brief.edits = Some(Edits { version, goal, headline, steps, allowances, mode, cost_cap: limits.cost });
    Ok(Some(brief))
}

/// A piece of writing has its critical points among its criteria too, so a change to either is made to both.
fn mirror(old: &Pack, points: &mut Vec<Point>, acceptance: &mut Vec<String>) {
    for was in old.points.iter().filter(|point| old.acceptance.contains(&point.line())) {
        let label = Point { item: was.item, text: String::new() }.line();
        match (points.iter().position(|point| point == was), acceptance.iter().position(|text| *text == was.line())) {
            (Some(at), None) => match acceptance.iter().find_map(|text| text.strip_prefix(&label)) {
                Some(text) => points[at].text = text.to_owned(),
                None => drop(points.remove(at)),
            },
            (None, Some(at)) => match points.iter().find(|point| point.item == was.item && !old.points.contains(point))
            {
                Some(point) => acceptance[at] = point.line(),
                None => drop(acceptance.remove(at)),
            },
            _ => {}
        }
    }
}

pub(super) fn edited(old: Pack, edit: PackEdit) -> Result<Pack> {
    let goal = required_text("goal", edit.goal.as_ref().unwrap_or(&old.goal), LONGEST_TEXT)?;
    let old_steps = Vec::from_iter(old.work_steps().iter().map(PackStep::line));
    let mut steps = edit.steps.unwrap_or(old_steps.clone());
    let own_steps = (old.own_steps || steps != old_steps) && !steps.is_empty();
    // A lone step that only repeats the goal follows it, and a model's steps were for the goal that it was given.
    if steps.is_empty() || steps == [old.goal.clone()] || (goal != old.goal && old.drafted_by.is_some() && !own_steps) {
        steps = vec![goal.clone()];
    }
    let own_steps = own_steps && steps != [goal.clone()];
    let steps = [&work_steps(&goal, &steps)?[..], &old.steps[old.work_steps().len()..]].concat();
    let (allowances, cost) = (texts("allowance", edit.allowances.as_ref().unwrap_or(&old.allowances))?, edit.cost_cap);
    check_terms(&Terms { allowances: allowances.clone(), cost_cap: cost, ..Terms::default() }, &[])?;
    let (mut points, mut acceptance) =
        (edit.points.unwrap_or(old.points.clone()), edit.acceptance.unwrap_or(old.acceptance.clone()));
    points.retain(|point| point.item != ChecklistItem::Goal || goal == old.goal || !old.points.contains(point));
    mirror(&old, &mut points, &mut acceptance);
    texts("point", &Vec::from_iter(points.iter().map(|point| point.text.clone())))?;
    let is_wilcos = |text: &&String| *text == CHECKS_PASS && old.accepts_old_failures;
    let own = Vec::from_iter(acceptance.iter().filter(|text| !is_wilcos(text)).cloned());
    Ok(Pack {
        accepts_old_failures: accepts_old_failures(&goal, &own, &old.verify),
        preview: old.preview.clone().filter(|_| goal == old.goal && steps == old.steps),
        acceptance: criteria(&acceptance)?,
        mode: edit.mode.unwrap_or(old.mode),
        limits: Limits { cost: cost.unwrap_or(old.limits.cost), ..old.limits.clone() },
        edited: true,
        own_steps,
        goal,
        steps,
        points,
        allowances,
        ..old
    })
}

impl Tasks {
    pub async fn edit_pack(&self, card: CardId, edit: PackEdit) -> Result<Card> {
        let life = hours(self.settings.get().params.proposed_ttl_hours);
        let revise = move |tx: &Tx<'_>| match cards::still_open(tx, &card)?.subject {
            Subject::Pack { pack } => {
                raise_pack(tx, Pack { expires_at: tx.now.checked_add(life).ok(), ..edited(*pack, edit)? })
            }
            _ => Err(ErrorKind::Invalid.because("That card is not a decision pack. Answer it instead.")),
        };
        self.store.write(revise).await
    }

    /// Of the pack on this card, oldest first.
    pub async fn pack_versions(&self, card: CardId) -> Result<Vec<PackVersion>> {
        let read = move |db: &Connection| {
            cards::find(db, &card)?.0.subject.job().map_or(Ok(Vec::new()), |job| versions(db, job))
        };
        self.store.read(read).await
    }
}
