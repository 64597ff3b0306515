//! Things that the user says about a task. Words can be misheard, so each goes on a card and is read back first.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{control, find, review};
use crate::{
    Daemon, Result,
    audit::Actor,
    cards::{self, Card, Subject},
    store::Tx,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Order {
    Changes {
        text: String,
    },
    Steer {
        text: String,
    },
    /// The commit is filled in when the card is raised.
    Approve {
        commit: Option<String>,
    },
    Void,
    Retry,
}

pub fn carry_out(tx: &Tx<'_>, id: &str, order: &Order, actor: &Actor) -> Result<()> {
    match order {
        Order::Changes { text } => review::request_changes(tx, id, text, actor).map(drop),
        Order::Steer { text } => control::steer(tx, id, text, actor).map(drop),
        Order::Approve { commit } => review::approve(tx, id, commit.as_deref(), actor).map(drop),
        Order::Void => control::void(tx, id, actor).map(drop),
        Order::Retry => control::retry(tx, id, actor).map(drop),
    }
}

impl Daemon {
    pub(crate) async fn propose_order(&self, id: String, mut order: Order) -> Result<Card> {
        if let Order::Approve { commit } = &mut order {
            *commit = self.task_to_approve(id.clone()).await?.commit;
        }
        if let Order::Changes { text } | Order::Steer { text } = &mut order {
            *text = self.masked(std::mem::take(text));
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
