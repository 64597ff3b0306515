//! What the records say of the tasks that a dialog model may speak of. They are read in the same turn, given to the
//! model, and shown beside its reply, so that the user can hold its words against them whatever those are.

use serde_json::{Value, json};
use wilco_daemon::spoken::share_of_words;
use wilco_model::{Task, TaskId};

use super::Conversation;
use crate::{TaskRecord, understanding::ThingId};

/// Those that changed last. The model can list the rest with a tool.
const MOST_GIVEN: u32 = 5;
const MOST_SHOWN: usize = 3;
/// Of a goal's words, so many show that a sentence is about it.
const LEAST_SHARE: f64 = 0.3;

pub fn in_short(task: &Task) -> Value {
    json!({"id": task.id, "project": task.pack.project_name, "goal": task.pack.goal, "state": task.state.in_words()})
}

/// The tasks that were read for one turn, each with whether the model asked for it.
#[derive(Default)]
pub struct TasksRead(Vec<(Task, bool)>);

impl Conversation {
    /// Another project's task is given only if the user names it.
    pub(super) async fn read_the_tasks(&self, said: &str) -> String {
        let (mut tasks, project) =
            (self.brain.access.latest_tasks(MOST_GIVEN).await.unwrap_or_default(), self.project_for(said));
        tasks.retain(|task| project.as_ref().is_none_or(|id| *id == task.pack.project) || self.is_about(task, said));
        let lines = String::from_iter(tasks.iter().map(|task| format!("- {}\n", in_short(task))));
        self.state().tasks_read = TasksRead(tasks.into_iter().map(|task| (task, false)).collect());
        if lines.is_empty() { lines } else { format!("\nThe latest tasks:\n{lines}") }
    }

    pub(crate) fn model_has_read(&self, task: &Task) {
        let read = &mut self.state().tasks_read.0;
        read.retain(|(known, _)| known.id != task.id);
        read.insert(0, (task.clone(), true));
    }

    fn is_about(&self, task: &Task, words: &str) -> bool {
        self.subject() == Some(ThingId::Task(task.id.clone())) || share_of_words(&task.pack.goal, words) >= LEAST_SHARE
    }

    /// Of those that were read: the ones that the words are about, or else the ones that the model asked for.
    pub(super) fn tasks_spoken_of(&self, words: &str) -> Vec<Task> {
        let read = self.state().tasks_read.0.clone();
        let named: Vec<TaskId> =
            read.iter().filter(|(task, _)| self.is_about(task, words)).map(|(task, _)| task.id.clone()).collect();
        let is_meant = |(task, was_asked_for): &(Task, bool)| {
            if named.is_empty() { *was_asked_for } else { named.contains(&task.id) }
        };
        let meant =
            Vec::from_iter(read.iter().filter(|it| is_meant(it)).map(|(task, _)| task.clone()).take(MOST_SHOWN));
        match meant.is_empty() && crate::discipline::is_about_work(words) {
            true => read.into_iter().map(|(task, _)| task).take(1).collect(),
            false => meant,
        }
    }

    pub(super) fn records_for(&self, words: &str) -> Vec<TaskRecord> {
        let narrator = self.narrator();
        let record = |task: Task| TaskRecord {
            text: narrator.task(&task),
            id: task.id,
            goal: task.pack.goal,
            project_name: task.pack.project_name,
            state: task.state,
        };
        self.tasks_spoken_of(words).into_iter().map(record).collect()
    }
}
