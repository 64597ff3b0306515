//! Performs the operations that the machine orders, one after another, and reports on each.

mod agent;
mod checks;
mod connections;
mod ignored;
mod install_scripts;
mod kept_setup;
mod landing;
mod loops;
mod secrets;
mod setup;
mod workspace;

use wilco_model::{Operation, Reason, Run, Sandbox, Setback, Task};

use self::{agent::AgentRunner, checks::BaseCheck, workspace::Workspace};
pub use self::{checks::remove_scratch, ignored::IgnoredFiles};
use super::{
    Tasks,
    machine::{Event, Report},
    merge::require_unchanged,
};
use crate::{Result, projects, settings};

/// Returns when the machine has ordered a stop. Dropping the future ends every process that it started.
pub async fn run(tasks: Tasks, mut task: Task, agent: Option<settings::AgentSettings>) -> Result<()> {
    let mut runner = Runner {
        agent: agent.map(|agent| AgentRunner::new(&tasks, &task, agent)),
        workspace: None,
        base_check: BaseCheck::new(),
        tasks: &tasks,
    };
    while let Some(Run { operation, .. }) = task.work.run.clone().filter(Run::is_going) {
        let mut outcome = runner.perform(operation, &task).await;
        if let Some(workspace) = runner.workspace.as_ref().filter(|it| it.cell.sandbox != Sandbox::Bubblewrap) {
            outcome = workspace.worktree.mend_link().await.map_err(Setback::from).and(outcome);
        }
        task = tasks
            .tell(&task.id, Event::Done(outcome.map_err(|setback| tasks.settings.without_secrets(setback))))
            .await?;
    }
    Ok(())
}

struct Runner<'a> {
    tasks: &'a Tasks,
    agent: Option<AgentRunner<'a>>,
    /// Made by [`Operation::Prepare`].
    workspace: Option<Workspace>,
    base_check: BaseCheck,
}

impl Runner<'_> {
    async fn perform(&mut self, operation: Operation, task: &Task) -> Result<Report, Setback> {
        let project = projects::named(&self.tasks.store, &task.pack.project).await?;
        let out_of_order = || Setback::Failed(Reason::Crashed);
        let workspace = self.workspace.as_mut().ok_or_else(out_of_order);
        Ok(match operation {
            Operation::Prepare => {
                let (workspace, report) =
                    Workspace::prepare(self.tasks, task, &project, self.agent.as_ref().map(|agent| &agent.chosen))
                        .await?;
                self.workspace = Some(workspace);
                report
            }
            Operation::CreateWorktree => workspace?.create(task).await?,
            Operation::SetUp => workspace?.set_up(task).await?,
            Operation::Tidy => workspace?.restore(task).await.map(|()| Report::Finished)?,
            Operation::Verify(occasion) => workspace?.verify(task, occasion, &mut self.base_check).await?,
            Operation::RunAgent => {
                let workspace = workspace?;
                let task = workspace.begin_base_check(task, &mut self.base_check).await?;
                self.agent.as_mut().ok_or_else(out_of_order)?.work(workspace, &task).await?;
                Report::Finished
            }
            Operation::Commit => workspace?.commit(task).await?,
            Operation::Combine => workspace?.combine(task, &project).await?,
            Operation::LookAtTarget => Report::Target(landing::look_at_target(&project, task).await?),
            Operation::CompareWorktree => require_unchanged(&project, task).await.map(|()| Report::Finished)?,
            Operation::RunHooks { keeps_changes } => {
                Report::HooksRan(landing::run_hooks(workspace?, task, keeps_changes).await?)
            }
            Operation::MakeMergeCommit { message } => {
                Report::CommitMade(landing::commit(&project, task, &message).await?)
            }
            Operation::MakeBranch { message } => {
                Report::CommitMade(landing::make_branch(&project, task, &message).await?)
            }
            Operation::MoveTarget => Report::Target(landing::move_target(&project, task).await?),
            Operation::UpdateCheckouts => Report::CheckoutsUpdated(landing::update_checkouts(&project, task).await?),
            Operation::Stop(_) => return Err(out_of_order()),
        })
    }
}
