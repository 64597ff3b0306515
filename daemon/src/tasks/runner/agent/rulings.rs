//! Rules on each request of the agent's, and answers it.

use std::{mem, sync::Arc, time::Instant};

use serde_json::json;
use wilco_agents::{Action, Agent, Request, confine::Cell};
use wilco_gate::Grade;
use wilco_model::{Reason, Setback};

use super::AgentRunner;
use crate::{
    Result,
    audit::{self, Actor},
    control::Policy,
    tasks::{
        approvals::{GradedRequest, RUNS_CODE, Reply},
        gate,
        runner::{install_scripts, workspace::Workspace},
    },
};

const MOST_OPEN_REQUESTS: usize = 20;
const MOST_FORBIDDEN_REQUESTS: u32 = 3;

impl AgentRunner<'_> {
    pub(super) async fn rule(
        &mut self,
        agent: &mut Agent,
        workspace: &Workspace,
        request: Request,
        action: Action,
    ) -> Result<(), Setback> {
        let (mut ruling, shown) = (self.gate.rule(&action), self.gate.describe(&action));
        if ruling.grade > Grade::S0 {
            self.meter.count_turn();
        }
        self.check_limits()?;
        if self.repeats.is_a_loop(&shown, &workspace.worktree).await? {
            return Err(Setback::Blocked(Reason::Looping { text: shown }));
        }
        for install in mem::take(&mut ruling.installs).iter().filter(|_| self.has_boundary) {
            let cell = Cell { network: workspace.connections.network(&self.task, None), ..workspace.cell.clone() };
            if let Some(reason) = install_scripts::objection(install, &cell).await.filter(|_| ruling.grade < Grade::S3)
            {
                (ruling.grade, ruling.reason) = (Grade::S2, reason);
            }
        }
        let (policy, account) = (self.policy().await?, self.tasks.control.account().await);
        let is_watched = self.has_boundary && policy.rules.iter().any(|rule| rule.capability == RUNS_CODE);
        let runs_code =
            is_watched && ruling.grade < Grade::S2 && gate(&self.task, false).rule(&action).grade >= Grade::S2;
        let graded = GradedRequest { task: self.task.id.clone(), action, shown, ruling, runs_code, policy, account };
        let may_ask = self.waiting.len() < MOST_OPEN_REQUESTS;
        let (reply, graded) = self.write(move |tx| Ok((graded.decide(tx, may_ask)?, graded))).await?;
        if graded.ruling.grade == Grade::S3
            && self.tasks.task(self.task.id.clone()).await?.work.agent.forbidden_requests >= MOST_FORBIDDEN_REQUESTS
        {
            return Err(Setback::Blocked(Reason::KeptOverstepping { text: graded.shown }));
        }
        self.act_on(reply, agent, request, graded);
        Ok(())
    }

    /// An unreadable file may hide a rule, so nothing is allowed meanwhile.
    pub(super) async fn policy(&self) -> Result<Arc<Policy>, Setback> {
        self.tasks
            .control
            .policy()
            .await
            .map_err(|problem| Setback::Blocked(Reason::PolicyUnreadable { message: problem.message }))
    }

    pub(super) fn act_on(&mut self, reply: Reply, agent: &mut Agent, request: Request, graded: GradedRequest) {
        match reply {
            Reply::Allow => agent.allow(request),
            Reply::Refuse(why) => {
                let refusal = format!("`{}` was refused: {why}", graded.shown);
                self.untold.extend((!agent.refuse(request, &refusal)).then_some(refusal));
            }
            Reply::Ask(card) => {
                self.park_at = self.park_at.or(Some(Instant::now() + self.patience()));
                self.waiting.push((card, request, graded));
            }
        }
    }

    pub(super) async fn report_unasked(&mut self, action: &Action) -> Result<Setback> {
        let (task, shown) = (self.task.id.clone(), self.gate.describe(action));
        let body = json!({"task": task, "arguments_digest": audit::digest(&shown)});
        self.write(move |tx| audit::append(tx, audit::TASKS, &Actor::agent(&task), "unruled_action", body)).await?;
        Ok(Setback::Blocked(Reason::ActedUnasked { text: shown }))
    }
}
