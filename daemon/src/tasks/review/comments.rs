//! Comments on lines of the diff. They wait with the task until changes are asked for.

use wilco_model::{Comment, FileDiff, NewComment, Side, Task, TaskId, required_text};

use crate::{
    ErrorKind, Result,
    store::new_id,
    tasks::{
        Tasks,
        machine::{Command, Event},
    },
};

const LONGEST_COMMENT: usize = 4000;
const LONGEST_QUOTE: usize = 200;

fn line_in(file: &FileDiff, side: Side, wanted: u32) -> Option<&str> {
    let (own, other) = if side == Side::Old { ('-', '+') } else { ('+', '-') };
    let mut number = 0;
    for line in file.patch.lines().filter(|line| !line.starts_with([other, '\\'])) {
        if line.starts_with("@@") {
            number = line.split(' ').find_map(|range| range.strip_prefix(own))?.split(',').next()?.parse().ok()?;
        } else if number == wanted {
            return line.get(1..);
        } else {
            number += 1;
        }
    }
    None
}

impl Tasks {
    pub async fn add_comment(&self, id: TaskId, mut said: NewComment) -> Result<Task> {
        said.text = self.settings.masked(required_text("comment", &said.text, LONGEST_COMMENT)?);
        let review = self.whole_review(id).await?;
        review.task.require_open_to_remarks()?;
        let quote = review
            .files
            .iter()
            .filter(|file| file.path == said.path)
            .find_map(|file| line_in(file, said.side, said.line));
        let quote = quote.ok_or_else(|| ErrorKind::Invalid.because("The diff has no such line. Reload the review."))?;
        let comment = Comment {
            id: new_id(8),
            quote: self.settings.masked(quote.trim().to_owned()).chars().take(LONGEST_QUOTE).collect(),
            said,
        };
        let Task { id, commit, round, .. } = review.task;
        self.tell(&id, Event::User(Command::Comment { comment, commit, round })).await
    }

    pub async fn remove_comment(&self, id: TaskId, comment: String) -> Result<Task> {
        self.tell(&id, Event::User(Command::RemoveComment(comment))).await
    }
}
