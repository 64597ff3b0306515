//! Comments on lines of the diff. They wait with the task until changes are asked for, and then stay with their round.

use std::collections::BTreeMap;

use wilco_git::{self as git, Repository};
use wilco_model::{Comment, FileDiff, NewComment, Side, Task, TaskId, required_text};

use super::FileQuery;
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

/// Moves each comment to where its line is in `files`, the diff from `base` to `commit`, or marks it as outdated.
pub(super) fn place<'a>(
    repository: &Repository,
    comments: impl Iterator<Item = &'a mut Comment>,
    files: &[FileDiff],
    [base, commit]: [&str; 2],
) {
    let mut by_step = BTreeMap::<_, Vec<_>>::new();
    for comment in comments {
        let NewComment { path, side, line, .. } = comment.said.clone();
        let file = files.iter().find(|file| file.path == path || file.old_path.as_ref() == Some(&path));
        let Some(then) = comment.commit.clone() else {
            let now = file.and_then(|file| line_in(file, side, line));
            comment.outdated = now.is_none_or(|now| !now.trim().starts_with(&comment.quote));
            continue;
        };
        let (now, path) = match side {
            Side::Old => (base, file.and_then(|file| file.old_path.clone()).unwrap_or(path)),
            Side::New => (commit, path),
        };
        by_step.entry((then, now)).or_default().push(((path, line), comment));
    }
    for ((then, now), found) in by_step {
        let (lines, comments): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        // Git may have collected the commit of an earlier round.
        let mut followed = git::follow_lines(repository, &then, now, &lines).unwrap_or_default().into_iter();
        for comment in comments {
            let in_the_diff = |(path, line): (String, u32)| {
                let is_it = |file: &&FileDiff| match (comment.said.side, &file.old_path) {
                    (Side::Old, Some(old_path)) => *old_path == path,
                    _ => file.path == path,
                };
                Some((files.iter().find(is_it)?.path.clone(), line))
            };
            match followed.next().flatten().and_then(in_the_diff) {
                Some(place) => (comment.said.path, comment.said.line) = place,
                None => comment.outdated = true,
            }
        }
    }
}

impl Tasks {
    pub async fn add_comment(&self, id: TaskId, mut said: NewComment) -> Result<Task> {
        said.text = self.comment_text(&said.text)?;
        let task = self.task(id).await?;
        task.require_open_to_remarks()?;
        let of = |since| FileQuery { path: said.path.clone(), old_path: None, since, whole: true };
        let mut file = self.compare_file(&task, of(None)).await?;
        // A file that this round has put back as it was is only among the changes since the last.
        let last = task.work.remarks.rounds.iter().rfind(|round| round.commit.is_some());
        if let Some(last) = last.filter(|_| file.is_none() && said.side == Side::New) {
            file = self.compare_file(&task, of(Some(last.round))).await?;
        }
        let quote = file.as_ref().and_then(|file| line_in(file, said.side, said.line));
        let quote = quote.ok_or_else(|| ErrorKind::Invalid.because("The diff has no such line. Reload the review."))?;
        let Task { id, commit, round, work, .. } = task;
        let comment = Comment {
            id: new_id(8),
            quote: self.settings.masked(quote.trim().to_owned()).chars().take(LONGEST_QUOTE).collect(),
            commit: if said.side == Side::Old { work.checkout.base } else { commit.clone() },
            outdated: false,
            said,
        };
        self.tell(&id, Event::User(Command::Comment { comment, commit, round })).await
    }

    pub async fn reword_comment(&self, id: TaskId, comment: String, text: &str) -> Result<Task> {
        self.tell(&id, Event::User(Command::RewordComment { id: comment, text: self.comment_text(text)? })).await
    }

    fn comment_text(&self, text: &str) -> Result<String> {
        Ok(self.settings.masked(required_text("comment", text, LONGEST_COMMENT)?))
    }

    pub async fn remove_comment(&self, id: TaskId, comment: String) -> Result<Task> {
        self.tell(&id, Event::User(Command::RemoveComment(comment))).await
    }
}
