//! Things that the user says about a task. Words can be misheard, so each goes on a card and is read back first.

use wilco_model::{Card, Commands, Order, Project, Subject, Task, TaskId, TaskState, required_text};

use super::{Tasks, events::obey, find, machine::Command, pack::LONGEST_TEXT};
use crate::{Result, audit::Actor, cards, projects, store::Tx};

pub fn carry_out(tx: &Tx<'_>, id: &TaskId, order: &Order, actor: &Actor) -> Result<Task> {
    let checked = |what, text| required_text(what, text, LONGEST_TEXT).map(|text| tx.redactor.masked(text));
    let command = match order {
        Order::Changes { text } if text.trim().is_empty() => Command::RequestChanges(None),
        Order::Changes { text } => Command::RequestChanges(Some(checked("request", text)?)),
        Order::Steer { text } => Command::Steer(checked("instruction", text)?),
        Order::Approve { commit } => Command::Approve { commit: commit.clone() },
        Order::Void => Command::Void,
        Order::HandOver { agent } => {
            obey(tx, id, Command::UseAgent(agent.clone()), actor)?;
            return carry_out(tx, id, &Order::Retry, actor);
        }
        Order::Retry => new_commands(tx, &find(tx, id)?)?.map_or(Command::Retry, Command::OfferCommands),
    };
    obey(tx, id, command, actor)
}

/// The project's commands, if they were corrected since the task stopped on the old ones.
fn new_commands(tx: &Tx<'_>, Task { state, pack, work, .. }: &Task) -> Result<Option<Commands>> {
    let Project { verify, terms, .. } = projects::find(tx, &pack.project)?;
    let verify_network = terms.verify_network || pack.verify_network;
    let commands = Commands { setup: terms.setup, verify, copy: terms.copy, verify_network };
    let has_stopped = matches!(state, TaskState::Blocked | TaskState::Failed) && !work.agent.parked;
    Ok(Some(commands).filter(|commands| has_stopped && *commands != pack.commands()))
}

impl Tasks {
    /// For what was typed or tapped, which needs no card.
    pub(super) async fn order(&self, id: TaskId, order: Order, actor: Actor) -> Result<Task> {
        self.store.write(move |tx| carry_out(tx, &id, &order, &actor)).await
    }

    pub(crate) async fn propose_order(&self, id: TaskId, mut order: Order) -> Result<Card> {
        if let Order::Approve { commit } = &mut order {
            *commit = self.task_to_approve(id.clone()).await?.commit;
        }
        if let Order::Changes { text } | Order::Steer { text } = &mut order {
            *text = self.settings.masked(std::mem::take(text));
        }
        let propose = move |tx: &Tx<'_>| {
            tx.rehearse(|| carry_out(tx, &id, &order, &Actor::daemon()))?;
            cards::withdraw(tx, |open| matches!(open, Subject::Order { task, .. } if *task == id))?;
            let pack = find(tx, &id)?.pack;
            cards::raise(tx, Subject::Order { task: id, project_name: pack.project_name, goal: pack.goal, order })
        };
        self.store.write(propose).await
    }
}
