//! What the user says about a change in review.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewComment {
    pub path: String,
    pub side: Side,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub id: String,
    /// The line as it was then, since a later commit may move it.
    pub quote: String,
    /// The commit whose version of the file it was written on. Release 0.1.0 kept none.
    #[serde(default)]
    pub commit: Option<String>,
    /// Its line has been changed or removed since, or its file has left the diff.
    #[serde(default)]
    pub outdated: bool,
    #[serde(flatten)]
    pub said: NewComment,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    New,
}

/// A round of work that the user sent back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Round {
    pub round: u32,
    /// What was reviewed, and the commit of the target that it sat on. Null if there was no work yet.
    pub commit: Option<String>,
    pub base: Option<String>,
    /// With the notes on refused sections. It may be empty.
    pub request: String,
    pub comments: Vec<Comment>,
}

impl Comment {
    /// `commit` is the work as it now is.
    pub fn for_the_agent(&self, commit: &Option<String>) -> String {
        let NewComment { path, side, line, text } = &self.said;
        let when = match side {
            Side::Old => " before your change",
            Side::New if self.commit.is_some() && self.commit != *commit => " of an earlier version",
            Side::New => "",
        };
        format!("In {path}, line {line}{when}, `{}`: {text}", self.quote)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SectionRuling {
    pub accepted: bool,
    /// What should change.
    #[serde(default)]
    pub note: String,
}

/// A ruling as it is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruled {
    pub place: String,
    pub ruling: SectionRuling,
}
