//! What an interview found, and the only ways from it to a pack. Code decides whether it is enough.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    NewTask, Pack, PackEdit,
    pack::texts,
    versions::{edited, raise_pack},
};
use crate::{
    Daemon, ErrorKind, Result,
    cards::{self, Card, Subject},
    ledger,
    memory::rewrite,
    projects::{Mode, ProjectKind},
    store::{Tx, word_for},
    supply::SlotReason,
};

const LARGEST_PREVIEW: usize = 60_000;

/// An item of a checklist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ChecklistItem")]
pub enum Item {
    Goal,
    Acceptance,
    Scope,
    Constraints,
    Thesis,
    Readers,
    Form,
    Outline,
    Material,
}

impl Item {
    /// In the order in which they are asked. Both kinds also need a project that has been read.
    pub fn checklist(kind: ProjectKind) -> &'static [Self] {
        match kind {
            ProjectKind::Coding => &[Self::Goal, Self::Acceptance, Self::Scope, Self::Constraints],
            ProjectKind::Writing => &[Self::Thesis, Self::Readers, Self::Form, Self::Outline, Self::Material],
        }
    }

    pub fn is_critical(self) -> bool {
        matches!(self, Self::Goal | Self::Acceptance | Self::Thesis | Self::Readers | Self::Form)
    }
}

/// What the user said to one item. There may be several acceptance criteria.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Point {
    pub item: Item,
    pub text: String,
}

impl Point {
    pub fn line(&self) -> String {
        let item = word_for(&self.item);
        format!("{}{}: {}", item[..1].to_uppercase(), &item[1..], self.text)
    }
}

/// The evaluator's word on whether it is enough to start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Opinion {
    Ready { model: String },
    Doubtful { model: String, doubts: Vec<String> },
    Unarmed { why: SlotReason },
    Failed { reason: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Brief {
    /// The same through every version of it and of its pack.
    pub job: String,
    pub project: String,
    pub project_name: String,
    pub kind: ProjectKind,
    pub points: Vec<Point>,
    /// The user's turns on it, as they said them.
    pub words: Vec<String>,
    pub opinion: Option<Opinion>,
    /// Null unless its pack was edited on screen.
    pub edits: Option<Edits>,
}

/// What an edited pack holds that no point does. A correction in words leaves it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Edits {
    /// Of that pack.
    pub version: u32,
    /// It stands for as long as the headline is the same.
    pub goal: Option<String>,
    pub headline: String,
    pub steps: Option<Vec<String>>,
    pub allowances: Vec<String>,
    pub mode: Mode,
    pub cost_cap: f64,
}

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

impl Brief {
    pub fn said(&self, item: Item) -> impl Iterator<Item = &str> {
        self.points.iter().filter(move |point| point.item == item).map(|point| point.text.as_str())
    }

    /// The goal or the thesis.
    pub fn headline(&self) -> String {
        self.said(Item::checklist(self.kind)[0]).next().unwrap_or_default().to_owned()
    }

    pub fn missing(&self) -> impl Iterator<Item = Item> {
        Item::checklist(self.kind).iter().copied().filter(|item| self.said(*item).all(|text| text.trim().is_empty()))
    }

    /// A piece of writing is accepted against its critical items.
    fn request(&self, draft: &Draft) -> (NewTask, Vec<Point>) {
        let goal = draft.result.clone().unwrap_or_else(|| match self.kind {
            ProjectKind::Coding => self.headline(),
            ProjectKind::Writing => format!("Write a piece that argues: {}", self.headline()),
        });
        let criteria = self.points.iter().filter(|point| point.item.is_critical() && point.item != Item::Goal);
        let acceptance =
            criteria.map(|point| if point.item == Item::Acceptance { point.text.clone() } else { point.line() });
        let others =
            self.points.iter().filter(|point| point.item != Item::Acceptance && point.text != goal).cloned().collect();
        let (steps, words) = (Some(draft.steps.clone()), Some(self.words.clone()));
        (
            NewTask {
                project: self.project.clone(),
                goal,
                acceptance: acceptance.collect(),
                steps,
                words,
                ..NewTask::default()
            },
            others,
        )
    }
}

/// A read-back that was confirmed goes too, so that a draft that is under way comes to nothing.
pub(crate) fn withdraw(tx: &Tx<'_>, job: &str) -> Result<()> {
    let confirmed = cards::with_unused_receipt(tx)?.into_iter().filter(|card| card.subject.job() == Some(job));
    confirmed.into_iter().try_for_each(|card| cards::void_receipt(tx, &card.id).map(drop))?;
    cards::withdraw(tx, |open| open.job() == Some(job))
}

impl Daemon {
    async fn pack_from(&self, brief: &Brief, mut draft: Draft) -> Result<Pack> {
        if let Some(Edits { goal, headline, steps, .. }) = brief.edits.clone() {
            let goal = goal.filter(|_| headline == brief.headline());
            (draft.result, draft.steps) = (goal.or(draft.result), steps.unwrap_or(draft.steps));
        }
        let project = self.project(&brief.project).await?;
        let brief = Brief { kind: project.terms.kind, ..brief.clone() };
        if let Some(item) = brief.missing().find(|item| item.is_critical()) {
            return Err(ErrorKind::Conflict
                .because(format!("The {} is not covered, so there can be no pack. Say it first.", word_for(&item))));
        }
        self.require_grounded(&project).await?;
        let (request, points) = brief.request(&draft);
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
        let mut subject = serde_json::json!(Subject::ReadBack { brief: brief.clone().into() });
        rewrite(&mut subject, "", &|_, text| self.settings().redactor.without_secrets(text));
        let subject = serde_json::from_value(subject).map_err(|cause| ErrorKind::Failed.because(cause.to_string()))?;
        self.store.write(move |tx| withdraw(tx, &brief.job).and_then(|()| cards::raise(tx, subject))).await
    }

    /// For a request that was clear at once. The pack holds only the user's points, so its card is their read-back.
    pub(crate) async fn propose_plain_pack(&self, brief: Brief) -> Result<Card> {
        let pack = self.pack_from(&brief, Draft::default()).await?;
        self.store.write(move |tx| raise_pack(tx, pack)).await
    }

    /// Those that the user has confirmed and that have no pack yet, each with its card.
    pub(crate) async fn briefs_to_draft(&self) -> Result<Vec<(String, Brief)>> {
        let brief =
            |card: Card| if let Subject::ReadBack { brief } = card.subject { Some((card.id, *brief)) } else { None };
        Ok(self.store.read(cards::with_unused_receipt).await?.into_iter().filter_map(brief).collect())
    }

    /// Spends the read-back's receipt, so there is no pack without it and never two.
    pub(crate) async fn propose_drafted_pack(&self, read_back: String, draft: Draft) -> Result<Card> {
        let subject = self.card(read_back.clone()).await?.0.subject;
        let Subject::ReadBack { brief } = &subject else {
            return Err(ErrorKind::Invalid.because("That card is not a read-back. Confirm one first."));
        };
        let pack = Pack { read_back: Some(read_back.clone()), ..self.pack_from(brief, draft).await? };
        self.store.write(move |tx| cards::redeem(tx, &read_back, &subject).and_then(|()| raise_pack(tx, pack))).await
    }

    /// What the user confirmed is kept as a to-do. Returns false if they had taken it back.
    pub(crate) async fn give_up_drafting(&self, read_back: String) -> Result<bool> {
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
