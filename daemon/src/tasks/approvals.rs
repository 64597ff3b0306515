//! An S2 action's way from its card to running once. All of it is in the database, so it survives a restart.

use serde_json::json;
use wilco_agents::Action;

use super::{Grant, LogKind, Step, Task, amend, find, log, pack::LONGEST_TEXT, take_step};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    callbacks,
    cards::{self, Card, CardOutcome, Subject},
    error::required_text,
    gate::{Grade, Ruling},
    projects::Mode,
    store::Tx,
};

/// One request of the agent's, graded.
#[derive(Clone)]
pub struct Case {
    pub task: String,
    pub action: Action,
    pub shown: String,
    pub ruling: Ruling,
}

pub enum Verdict {
    Allow,
    /// With what to tell the agent.
    Refuse(String),
    /// On this card.
    Ask(String),
}

impl Case {
    /// The audit entry is durable before the agent hears the verdict.
    pub fn decide(&self, tx: &Tx<'_>, may_ask: bool) -> Result<Verdict> {
        let reason = &self.ruling.reason;
        match self.ruling.grade {
            Grade::S0 | Grade::S1 => return self.record(tx, Verdict::Allow, "policy_allows"),
            Grade::S3 => {
                return self.record(
                    tx,
                    Verdict::Refuse(format!("it is never allowed, because {reason}")),
                    "policy_denies",
                );
            }
            Grade::S2 => {}
        }
        let task = find(tx, &self.task)?;
        if self.use_grant(tx, &task)? {
            self.record(tx, Verdict::Allow, "approval_granted")
        } else if task.work.declined.contains(&self.shown) {
            self.record(tx, Verdict::Refuse("the user said no".into()), "approval_rejected")
        } else if !may_ask {
            self.record(tx, Verdict::Refuse("too many requests are waiting for the user".into()), "policy_denies")
        } else if task.pack.mode == Mode::DirectToReview && !task.work.refused_unasked {
            amend(tx, &task.id, |task| task.work.refused_unasked = true)?;
            let why = format!("it is outside the signed allowances, because {reason}. Ask again only if you must");
            self.record(tx, Verdict::Refuse(why), "policy_denies")
        } else {
            let card = cards::raise(
                tx,
                Subject::Approval {
                    task: task.id.clone(),
                    pack_digest: audit::digest(&task.pack),
                    project_name: task.pack.project_name,
                    action: self.shown.clone(),
                    reason: reason.clone(),
                    editable: matches!(self.action, Action::Run { .. }),
                },
            )?;
            callbacks::enqueue(tx, &task.id, Some(&card.id))?;
            self.record(tx, Verdict::Ask(card.id), "policy_requires_review")
        }
    }

    /// None while the card is open.
    pub fn after_answer(&self, tx: &Tx<'_>, card: &str) -> Result<Option<Verdict>> {
        let (card, Some(outcome)) = cards::find(tx, card)? else { return Ok(None) };
        let why = match outcome {
            CardOutcome::Accepted if card.title != self.shown => {
                format!("the user approved this instead. Run it exactly as written: {}", card.title)
            }
            CardOutcome::Accepted if self.use_grant(tx, &find(tx, &self.task)?)? => {
                return self.record(tx, Verdict::Allow, "approval_granted").map(Some);
            }
            CardOutcome::Rejected => "the user said no".into(),
            _ => "the request was withdrawn".into(),
        };
        self.record(tx, Verdict::Refuse(why), "approval_rejected").map(Some)
    }

    fn use_grant(&self, tx: &Tx<'_>, task: &Task) -> Result<bool> {
        let at = task.work.grants.iter().position(|grant| grant.action == self.shown);
        let Some(at) = at.filter(|_| task.has_agent()) else { return Ok(false) };
        let (card, _) = cards::find(tx, &task.work.grants[at].card)?;
        amend(tx, &task.id, |task| drop(task.work.grants.remove(at)))?;
        let for_this_pack =
            matches!(&card.subject, Subject::Approval { pack_digest, .. } if *pack_digest == audit::digest(&task.pack));
        Ok(for_this_pack && cards::redeem(tx, &card.id, &card.subject).is_ok())
    }

    fn record(&self, tx: &Tx<'_>, verdict: Verdict, reason: &str) -> Result<Verdict> {
        let capability = match self.action {
            Action::Read(_) => "agent.read",
            Action::Write(_) | Action::Delete(_) => "agent.write",
            Action::Run { .. } | Action::Other(_) => "agent.exec",
        };
        let (outcome, kind, line) = match &verdict {
            Verdict::Allow => ("allow", LogKind::Allowed, self.shown.clone()),
            Verdict::Refuse(why) => ("deny", LogKind::Refused, format!("{}\n{why}", self.shown)),
            Verdict::Ask(_) => ("suspend", LogKind::Asked, format!("{}\n{}", self.shown, self.ruling.reason)),
        };
        let body = json!({
            "task": self.task,
            "capability": capability,
            "arguments_digest": audit::digest(&self.shown),
            "grade": self.ruling.grade,
            "outcome": outcome,
            "reason": reason,
        });
        audit::append(tx, audit::TASKS, &Actor::agent(&self.task), "ruling", body)?;
        log::append(tx, &self.task, kind, &line).map(|()| verdict)
    }
}

pub fn is_waiting(tx: &Tx<'_>, id: &str) -> Result<bool> {
    Ok(cards::open(tx)?.iter().any(|card| card.subject.is_approval_for(id)))
}

/// Blocks a running task and calls the user, unless its cards have been answered meanwhile. Returns whether it did.
pub fn park(tx: &Tx<'_>, id: &str) -> Result<bool> {
    let parks = is_waiting(tx, id)? && find(tx, id)?.state.after(Step::Park).is_some();
    let reason = "The agent is waiting for your approval. It goes on when you answer the card.";
    parks.then(|| take_step(tx, id, Step::Park, Some(reason.into()), &Actor::daemon())).transpose().map(|_| parks)
}

pub fn unpark_if_answered(tx: &Tx<'_>, id: &str, actor: &Actor) -> Result<()> {
    if find(tx, id)?.work.parked && !is_waiting(tx, id)? {
        take_step(tx, id, Step::Unpark, None, actor)?;
    }
    Ok(())
}

pub fn answered(tx: &Tx<'_>, id: &str, card: &Card, accepted: bool, actor: &Actor) -> Result<()> {
    let action = card.title.clone();
    amend(tx, id, |task| match accepted {
        true => task.work.grants.push(Grant { card: card.id.clone(), action }),
        false => task.work.declined.push(action),
    })?;
    unpark_if_answered(tx, id, actor)
}

/// The same request for the user's own command.
pub fn edited(tx: &Tx<'_>, mut subject: Subject, command: &str) -> Result<Subject> {
    let Subject::Approval { task, action, reason, editable: true, .. } = &mut subject else {
        return Err(ErrorKind::Invalid.because("Only a command can be edited. Accept or reject this card as it is."));
    };
    let (gate, command) = (find(tx, task)?.gate(), required_text("command", command, LONGEST_TEXT)?);
    let run = Action::Run { command, cwd: None };
    let ruling = gate.rule(&run);
    if ruling.grade == Grade::S3 {
        return Err(
            ErrorKind::Invalid.because(format!("That is never allowed, because {}. Edit it again.", ruling.reason))
        );
    }
    (*action, *reason) = (gate.describe(&run), ruling.reason);
    Ok(subject)
}
