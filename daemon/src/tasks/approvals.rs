//! An S2 action's way from its card to running once. All of it is in the database, so it survives a restart.

use std::sync::Arc;

use wilco_agents::Action;

use super::{Grant, LogKind, Step, Task, amend, find, log, pack::LONGEST_TEXT, take_step};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    callbacks,
    cards::{self, Card, CardOutcome, Subject},
    control::{self, Account, Outcome, Policy, Question, Reason, Rule, decisions::Effect},
    error::required_text,
    gate::{Grade, Ruling},
    projects::Mode,
    store::Tx,
};

const SAID_NO: &str = "the user said no";

/// One request of the agent's, graded. The user's policy can only make its ruling stricter.
#[derive(Clone)]
pub struct Case {
    pub task: String,
    pub action: Action,
    pub shown: String,
    pub ruling: Ruling,
    pub policy: Arc<Policy>,
    pub account: Arc<Account>,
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
        let refuse = |why: String, reason| self.record(tx, Verdict::Refuse(why), reason, None);
        if let Some(why) = self.prohibition() {
            return refuse(why, Reason::PolicyDenies);
        }
        let reason = match (self.ruling.grade, self.rule(Outcome::Suspend)) {
            (Grade::S0 | Grade::S1, None) => return self.record(tx, Verdict::Allow, Reason::PolicyAllows, None),
            (Grade::S0 | Grade::S1, Some(rule)) => format!("your policy asks for a review ({})", rule.reason),
            _ => self.ruling.reason.clone(),
        };
        let task = find(tx, &self.task)?;
        if let Some(card) = self.use_grant(tx, &task)? {
            self.record(tx, Verdict::Allow, Reason::ApprovalGranted, Some(card))
        } else if task.work.declined.contains(&self.shown) {
            refuse(SAID_NO.into(), Reason::ApprovalRejected)
        } else if !may_ask {
            refuse("too many requests are waiting for the user".into(), Reason::PolicyDenies)
        } else if self.ruling.grade == Grade::S2 && task.pack.mode == Mode::DirectToReview && !task.work.refused_unasked
        {
            amend(tx, &task.id, |task| task.work.refused_unasked = true)?;
            let why = format!("it is outside the signed allowances, because {reason}. Ask again only if you must");
            refuse(why, Reason::PolicyDenies)
        } else {
            log::append(tx, &task.id, LogKind::Asked, &format!("{}\n{reason}", self.shown))?;
            let card = cards::raise(
                tx,
                Subject::Approval {
                    task: task.id.clone(),
                    pack_digest: task.pack_digest,
                    project_name: task.pack.project_name,
                    action: self.shown.clone(),
                    reason,
                    editable: matches!(self.action, Action::Run { .. }),
                },
            )?;
            callbacks::enqueue(tx, Some(&task.id), Some(&card.id))?;
            self.record(tx, Verdict::Ask(card.id.clone()), Reason::PolicyRequiresReview, Some(card.id))
        }
    }

    /// None while the card is open.
    pub fn after_answer(&self, tx: &Tx<'_>, card: &str) -> Result<Option<Verdict>> {
        let (card, Some(outcome)) = cards::find(tx, card)? else { return Ok(None) };
        let record = |verdict, reason| self.record(tx, verdict, reason, Some(card.id.clone())).map(Some);
        if let Some(why) = self.prohibition() {
            return record(Verdict::Refuse(why), Reason::PolicyDenies);
        }
        let why = match outcome {
            CardOutcome::Accepted if card.title != self.shown => {
                format!("the user approved this instead. Run it exactly as written: {}", card.title)
            }
            CardOutcome::Accepted if self.use_grant(tx, &find(tx, &self.task)?)?.is_some() => {
                return record(Verdict::Allow, Reason::ApprovalGranted);
            }
            CardOutcome::Rejected => SAID_NO.into(),
            _ => "the request was withdrawn".into(),
        };
        record(Verdict::Refuse(why), Reason::ApprovalRejected)
    }

    /// What no yes can allow.
    fn prohibition(&self) -> Option<String> {
        let by_grade =
            (self.ruling.grade == Grade::S3).then(|| format!("it is never allowed, because {}", self.ruling.reason));
        by_grade
            .or_else(|| self.rule(Outcome::Deny).map(|rule| format!("the user's policy forbids it ({})", rule.reason)))
    }

    fn as_a_question<T>(&self, ask: impl FnOnce(Question<'_>) -> T) -> T {
        let capability = match self.action {
            Action::Read(_) => "agent.read",
            Action::Write(_) | Action::Delete(_) => "agent.write",
            Action::Run { .. } | Action::Other(_) => "agent.exec",
        };
        let (principals, digest) = (self.account.references(), audit::digest(&self.shown));
        ask(Question { scope: audit::TASKS, capability, principals: &principals, arguments_digest: Some(&digest) })
    }

    fn rule(&self, outcome: Outcome) -> Option<&Rule> {
        self.as_a_question(|question| self.policy.rule_for(question)).filter(|rule| rule.outcome == outcome)
    }

    /// Returns the card whose yes it has spent.
    fn use_grant(&self, tx: &Tx<'_>, task: &Task) -> Result<Option<String>> {
        let at = task.work.grants.iter().position(|grant| grant.action == self.shown);
        let Some(at) = at.filter(|_| task.has_agent()) else { return Ok(None) };
        let (card, _) = cards::find(tx, &task.work.grants[at].card)?;
        amend(tx, &task.id, |task| drop(task.work.grants.remove(at)))?;
        let for_this_pack =
            matches!(&card.subject, Subject::Approval { pack_digest, .. } if *pack_digest == task.pack_digest);
        Ok((for_this_pack && cards::redeem(tx, &card.id, &card.subject).is_ok()).then_some(card.id))
    }

    fn record(&self, tx: &Tx<'_>, verdict: Verdict, reason: Reason, card: Option<String>) -> Result<Verdict> {
        let effect = self.as_a_question(|question| Effect::new(tx, &self.account, &self.policy, question));
        let mut effect = effect.of_an_agent(&self.task, self.ruling.grade).because(reason);
        effect.approval_ref = card;
        match &verdict {
            // It was logged as its card was answered, when no agent need have been waiting.
            Verdict::Refuse(why) if why == SAID_NO && effect.approval_ref.is_some() => {}
            Verdict::Allow => log::append(tx, &self.task, LogKind::Allowed, &self.shown)?,
            Verdict::Refuse(why) => log::append(tx, &self.task, LogKind::Refused, &format!("{}\n{why}", self.shown))?,
            Verdict::Ask(card) => control::approvals::open(tx, card, &effect, None)?,
        }
        effect.record(tx, audit::TASKS, &Actor::agent(&self.task), &self.policy).map(|_| verdict)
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
    if !accepted {
        log::append(tx, id, LogKind::Refused, &format!("{action}\n{SAID_NO}"))?;
    }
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
