//! What an interview found, and the only ways from it to a pack. Code decides whether it is enough.

use wilco_model::{Brief, Card, CardId, ChecklistItem, Edits, JobId, Pack, Point, ProjectKind, Subject, word_for};

use super::{
    NewTask, PackEdit, Tasks,
    pack::texts,
    versions::{edited, raise_pack},
};
use crate::{ErrorKind, Result, cards, ledger, projects, store::Tx};

const LARGEST_PREVIEW: usize = 60_000;

/// All that a model may put into a pack.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub result: Option<String>,
    pub steps: Vec<String>,
    pub preview: Option<String>,
    pub by: Option<String>,
    /// Why no model drafted it.
    pub warning: Option<String>,
}

/// A read-back that was confirmed goes too, so that a draft that is under way comes to nothing.
pub(crate) fn withdraw(tx: &Tx<'_>, job: &JobId) -> Result<()> {
    let confirmed = cards::with_unused_receipt(tx)?.into_iter().filter(|card| card.subject.job() == Some(job));
    confirmed.into_iter().try_for_each(|card| cards::void_receipt(tx, &card.id).map(drop))?;
    cards::withdraw(tx, |open| open.job() == Some(job))
}

impl Tasks {
    async fn pack_from(&self, brief: &Brief, mut draft: Draft) -> Result<Pack> {
        if let Some(Edits { goal, headline, steps, .. }) = brief.edits.clone() {
            let goal = goal.filter(|_| headline == brief.headline());
            (draft.result, draft.steps) = (goal.or(draft.result), steps.unwrap_or(draft.steps));
        }
        let project = projects::named(&self.store, &brief.project).await?;
        let brief = Brief { kind: project.terms.kind, ..brief.clone() };
        if let Some(item) = brief.missing().find(|item| item.is_critical()) {
            return Err(ErrorKind::Conflict
                .because(format!("The {} is not covered, so there can be no pack. Say it first.", word_for(&item))));
        }
        self.grounding.require_grounded(&project).await?;
        let (request, points) = request_for(&brief, &draft);
        texts("point", &Vec::from_iter(points.iter().map(|point| point.text.clone())))?;
        let mut pack = self.build_pack(request).await?;
        pack.warnings.extend(draft.warning);
        let preview = draft.preview.filter(|page| !page.trim().is_empty() && page.len() <= LARGEST_PREVIEW);
        let pack = Pack { job: brief.job, points, preview, opinion: brief.opinion, drafted_by: draft.by, ..pack };
        let Some(Edits { steps, allowances, mode, cost_cap, .. }) = brief.edits else { return Ok(pack) };
        let terms = PackEdit {
            allowances: Some(allowances),
            mode: Some(mode),
            cost_cap: Some(cost_cap),
            ..PackEdit::default()
        };
        edited(Pack { own_steps: steps.is_some(), ..pack }, terms)
    }

    /// Fails now if its pack would, so that nobody confirms in vain.
    pub(crate) async fn propose_read_back(&self, brief: Brief) -> Result<Card> {
        self.pack_from(&brief, Draft::default()).await?;
        let subject = self.settings.without_secrets(Subject::ReadBack { brief: brief.clone().into() });
        self.store.write(move |tx| withdraw(tx, &brief.job).and_then(|()| cards::raise(tx, subject))).await
    }

    /// For a request that was clear at once. The pack holds only the user's points, so its card is their read-back.
    pub(crate) async fn propose_plain_pack(&self, brief: Brief) -> Result<Card> {
        let pack = self.pack_from(&brief, Draft::default()).await?;
        self.store.write(move |tx| raise_pack(tx, pack)).await
    }

    /// Those that the user has confirmed and that have no pack yet, each with its card.
    pub(crate) async fn briefs_to_draft(&self) -> Result<Vec<(CardId, Brief)>> {
        let brief =
            |card: Card| if let Subject::ReadBack { brief } = card.subject { Some((card.id, *brief)) } else { None };
        Ok(self.store.read(cards::with_unused_receipt).await?.into_iter().filter_map(brief).collect())
    }

    /// Spends the read-back's receipt, so there is no pack without it and never two.
    pub(crate) async fn propose_drafted_pack(&self, read_back: CardId, draft: Draft) -> Result<Card> {
        let subject = {
            let id = read_back.clone();
            self.store.read(move |db| cards::find(db, &id)).await?.0.subject
        };
        let Subject::ReadBack { brief } = &subject else {
            return Err(ErrorKind::Invalid.because("That card is not a read-back. Confirm one first."));
        };
        let pack = Pack { read_back: Some(read_back.clone()), ..self.pack_from(brief, draft).await? };
        self.store.write(move |tx| cards::redeem(tx, &read_back, &subject).and_then(|()| raise_pack(tx, pack))).await
    }

    /// What the user confirmed is kept as a to-do. Returns false if they had taken it back.
    pub(crate) async fn give_up_drafting(&self, read_back: CardId) -> Result<bool> {
        let give_up = move |tx: &Tx<'_>| match cards::find(tx, &read_back)?.0.subject {
            Subject::ReadBack { brief } if cards::void_receipt(tx, &read_back)? => {
                let lines = Vec::from_iter(brief.points.iter().map(Point::line)).join("; ");
                ledger::add_to_do(tx, &format!("Ask again for a plan in {}. {lines}", brief.project_name))
                    .map(|()| true)
            }
            _ => Ok(false),
        };
        self.store.write(give_up).await
    }
}

/// A piece of writing is accepted against its critical items.
fn request_for(brief: &Brief, draft: &Draft) -> (NewTask, Vec<Point>) {
    let goal = draft.result.clone().unwrap_or_else(|| match brief.kind {
        ProjectKind::Coding => brief.headline(),
        ProjectKind::Writing => format!("Write a piece that argues: {}", brief.headline()),
    });
    let criteria = brief.points.iter().filter(|point| point.item.is_critical() && point.item != ChecklistItem::Goal);
    let acceptance =
        criteria.map(|point| if point.item == ChecklistItem::Acceptance { point.text.clone() } else { point.line() });
    let others = brief
        .points
        .iter()
        .filter(|point| point.item != ChecklistItem::Acceptance && point.text != goal)
        .cloned()
        .collect();
    let (steps, words) = (Some(draft.steps.clone()), Some(brief.words.clone()));
    (
        NewTask {
            project: brief.project.to_string(),
            goal,
            acceptance: acceptance.collect(),
            steps,
            words,
            agent: brief.agent.clone(),
            after: brief.after.as_ref().map(ToString::to_string),
            ..NewTask::default()
        },
        others,
    )
}
