//! Comments on lines of the diff. They wait with the task until changes are asked for.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::moved_on;
use crate::{
    Daemon, ErrorKind, Result,
    error::required_text,
    git::FileDiff,
    store::{Tx, new_id},
    tasks::{Task, amend, find},
};

const MOST_COMMENTS: usize = 200;
const LONGEST_COMMENT: usize = 4000;
const LONGEST_QUOTE: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NewComment {
    pub path: String,
    pub side: Side,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Comment {
    pub id: String,
    /// The line as it was then, since a later commit may move it.
    pub quote: String,
    #[serde(flatten)]
    pub said: NewComment,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    New,
}

impl Comment {
    pub fn for_the_agent(&self) -> String {
        let NewComment { path, side, line, text } = &self.said;
        let when = if *side == Side::Old { " before your change" } else { "" };
        format!("In {path}, line {line}{when}, `{}`: {text}", self.quote)
    }
}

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

impl Daemon {
    pub async fn add_comment(&self, id: String, mut said: NewComment) -> Result<Task> {
        said.text = self.masked(required_text("comment", &said.text, LONGEST_COMMENT)?);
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
            quote: self.masked(quote.trim().to_owned()).chars().take(LONGEST_QUOTE).collect(),
            said,
        };
        let add = move |tx: &Tx<'_>| match find(tx, &review.task.id)? {
            task if (&task.commit, task.round) != (&review.task.commit, review.task.round) => Err(moved_on()),
            task if task.work.comments.len() >= MOST_COMMENTS => {
                Err(ErrorKind::Invalid.because(format!("A round takes {MOST_COMMENTS} comments. Send these first.")))
            }
            task => amend(tx, &task.id, |task| task.work.comments.push(comment)),
        };
        self.store.write(add).await
    }

    pub async fn remove_comment(&self, id: String, comment: String) -> Result<Task> {
        self.store.write(move |tx| amend(tx, &id, |task| task.work.comments.retain(|kept| kept.id != comment))).await
    }
}
