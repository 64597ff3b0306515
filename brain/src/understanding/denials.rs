//! Turns that have all the words of an effect and do not ask for it. Code checks these, since a model may miss a small word.

use wilco_model::{Edit, Order};

use super::{AboutTask, Guess, Hearing, Intent, Label, Layer, ThingId, phrases::RULES};
use crate::{
    entries::negations,
    interview::{clause_at, clauses, is_a_question},
};

/// With more before the new words, a negation among them is about something else.
const MOST_WORDS_OF_A_REFUSAL: usize = 6;

impl Hearing<'_> {
    /// The intent, or what is left of it if the turn denies, forbids or only wonders about it.
    pub(super) fn unless_denied(&self, guess: &Guess, intent: Intent) -> Intent {
        // New words may say anything, so only what stands before them counts.
        let asking = &self.text[..guess.content.first().map_or(self.text.len(), |new| new.start)];
        let clause = clause_at(asking, guess.name.as_ref().map_or(asking.len(), |name| name.start.min(asking.len())));
        let forbids = |rule: &regex::Regex| rule.captures(clause).is_some_and(|found| found.name("bother").is_none());
        // A short opening, such as "in theory,", holds for the rest.
        let opening = Some(clause_at(asking, 0)).filter(|clause| clause.split_whitespace().count() < 3);
        let is_unreal = opening.into_iter().chain([clause]).any(|clause| RULES.unreal.is_match(clause));
        let is_one_sentence = !self.text.trim_end_matches(['?', '.']).contains(['?', '.']);
        let only_asks = is_one_sentence && is_a_question(self.text) && !RULES.proposes.is_match(asking);
        let is_held_back = is_unreal || only_asks || RULES.forbids.iter().any(forbids);
        // "I'm not going to do it" drops it, where "I haven't done it" closes nothing.
        let is_denied = (negations(clause) > 0 || RULES.in_vain.is_match(self.text))
            && matches!(guess.label, Label::Done | Label::Started | Label::Approve);
        let title = |id| self.situation.things.iter().find(|thing| thing.id == id).map(|thing| thing.title.clone());
        match intent {
            Intent::Which(choices) => {
                Intent::Which(choices.into_iter().map(|(title, it)| (title, self.unless_denied(guess, it))).collect())
            }
            // An echo of Wilco's own question orders nothing.
            _ if intent.has_an_effect() && !guess.is_documented && RULES.asks_leave.is_match(self.text) => {
                Intent::Leave(None)
            }
            Intent::Edit(Edit::Change { id, .. }, _) if only_asks => Intent::ToDo(id),
            Intent::Task(id, AboutTask::Order(_)) if only_asks => Intent::Task(id, AboutTask::Tell(Layer::Sentence)),
            Intent::Forget(Some(subject)) if only_asks => Intent::Recall(subject),
            Intent::Edit(_, title) if is_held_back || is_denied => Intent::Leave(Some(title)),
            Intent::Task(_, AboutTask::Order(Order::Steer { .. } | Order::Changes { .. })) if !is_unreal => intent,
            Intent::Task(id, AboutTask::Order(_)) if is_held_back || is_denied => {
                Intent::Leave(title(ThingId::Task(id)))
            }
            Intent::Forget(_) | Intent::Undo | Intent::Reschedule(_) if is_held_back => Intent::Leave(None),
            Intent::Note(_) | Intent::Change(_) | Intent::Remember(_) if self.turns_it_down(guess) => {
                Intent::Leave(None)
            }
            _ => intent,
        }
    }

    /// As in "we don't need to change the footer".
    fn turns_it_down(&self, guess: &Guess) -> bool {
        let Some(new) = guess.content.first().filter(|_| !guess.is_documented) else { return false };
        let before = clauses(&self.text[..new.start]).last().unwrap_or_default();
        let is_direct =
            before.split_whitespace().count() <= MOST_WORDS_OF_A_REFUSAL && !before.trim().eq_ignore_ascii_case("no");
        is_direct && negations(before) > 0 && !RULES.asks_anyway.is_match(before) && !is_a_question(self.text)
    }
}
