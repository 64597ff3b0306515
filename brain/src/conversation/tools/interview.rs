//! The tools for an interview. The model reports and words things; code decides what is covered.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use wilco_model::{ChecklistItem, Result};

use super::{Setting, Tool, ToolOutcome, refusal};
use crate::interview::{InterviewQuestion, LEAST_LIKENESS, QuestionSubject, named_in};

const MOST_CHOICES: usize = 3;
const LONGEST_QUESTION: usize = 200;
const LONGEST_CHOICE: usize = 100;

/// Begin or add to the plan for a change to a project, or a piece of writing. Give only what the user has said, in their words. Once the checklist is covered, Wilco reads it back to them.
#[derive(Deserialize, JsonSchema)]
pub struct ProposePack {
    /// The project's name.
    project: Option<String>,
    /// True to leave the open interview for another job.
    another_job: Option<bool>,
    /// True if these criteria or constraints replace the earlier ones.
    instead: Option<bool>,
    /// For code: what should change.
    goal: Option<String>,
    /// For code: how they will know that it worked. Each must be something to check.
    acceptance: Option<Vec<String>>,
    /// For code: where it may make changes.
    scope: Option<String>,
    /// For code: what it must not do.
    constraints: Option<String>,
    /// For writing: what the user wants to argue.
    thesis: Option<String>,
    readers: Option<String>,
    /// For writing: its form and length.
    form: Option<String>,
    outline: Option<String>,
    /// For writing: what to draw on.
    material: Option<String>,
}

/// Ask the user one question in the open interview. Wilco speaks it, and files the answer.
#[derive(Deserialize, JsonSchema)]
pub struct Ask {
    /// The checklist's item that it is about.
    #[schemars(with = "String")]
    item: ChecklistItem,
    /// One short question.
    question: String,
    /// Up to three likely answers, each whole in itself.
    choices: Option<Vec<String>>,
}

impl Tool for ProposePack {
    const NAME: &'static str = "propose_pack";

    async fn run(self, Setting { access, conversation, said, words, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let projects = access.projects().await?;
        if projects.is_empty() {
            return Ok(refusal("There is no project. Tell the user to add one on the Projects page."));
        }
        let open = conversation.job().filter(|_| self.another_job != Some(true));
        let mut job = open.clone().unwrap_or_else(|| conversation.new_job(said, words.to_vec(), None));
        let turns = [&job.brief.words, words].concat();
        // The model may spell a name that was misheard, but it may not pick one.
        let named = self.project.and_then(|name| named_in(&name, &projects, LEAST_LIKENESS));
        let was_named = |project: &_| {
            turns.iter().any(|turn| named_in(turn, std::slice::from_ref(project), LEAST_LIKENESS).is_some())
        };
        if let Some(project) = named.filter(|project| was_named(project) && project.id != job.brief.project) {
            job.choose(&project);
        }
        let Self { goal, acceptance, scope, constraints, thesis, readers, form, outline, material, instead, .. } = self;
        let single = [goal, scope, constraints, thesis, readers, form, outline, material].map(Vec::from_iter);
        let items = [
            ChecklistItem::Goal,
            ChecklistItem::Scope,
            ChecklistItem::Constraints,
            ChecklistItem::Thesis,
            ChecklistItem::Readers,
            ChecklistItem::Form,
            ChecklistItem::Outline,
            ChecklistItem::Material,
        ];
        let offered =
            items.into_iter().zip(single).chain([(ChecklistItem::Acceptance, acceptance.unwrap_or_default())]);
        let not_taken: Vec<String> =
            offered.flat_map(|(item, texts)| job.offer(item, texts, instead == Some(true), &turns)).collect();
        if open.is_none() && job.brief.points.is_empty() && !not_taken.is_empty() {
            return Ok(refusal("The user said none of that. Give their own words, or ask them what they want."));
        }
        if open.is_some_and(|before| before.brief != job.brief) {
            job.changed_by(said);
            access.withdraw_job(job.brief.job.clone()).await?;
        }
        let mut state = job.summary(conversation.question_budget());
        if !not_taken.is_empty() {
            state["not_said_by_the_user_or_not_checkable"] = json!(not_taken);
        }
        conversation.set_job(Some(job));
        Ok(ToolOutcome::Covered(state))
    }
}

impl Tool for Ask {
    const NAME: &'static str = "ask";

    async fn run(self, Setting { conversation, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let (text, mut choices) = (self.question.trim().to_owned(), self.choices.unwrap_or_default());
        choices.retain(|choice| (1..=LONGEST_CHOICE).contains(&choice.trim().chars().count()));
        choices.truncate(MOST_CHOICES);
        let is_one_question = text.matches(['?', '？']).count() == 1 && text.chars().count() <= LONGEST_QUESTION;
        Ok(match conversation.job().filter(|job| !job.brief.project.is_empty()) {
            None => refusal("No interview is open in a project. Call propose_pack first."),
            Some(job) if !job.may_ask(self.item, conversation.question_budget()) => {
                refusal("No question is left for that item.")
            }
            Some(_) if !is_one_question || crate::discipline::makes_a_claim(&text) => {
                refusal("Ask exactly one short question, and say nothing else.")
            }
            Some(_) => ToolOutcome::Asks(InterviewQuestion {
                about: QuestionSubject::Item(self.item),
                text,
                choices,
                suggests: false,
            }),
        })
    }
}
