//! What each label means when nothing has been asked.

use std::{ops::RangeInclusive, path::PathBuf};

use jiff::{ToSpan, civil::Date};
use wilco_daemon::spoken::{self, Expecting, share_of_words};
use wilco_model::ProjectKind;

use super::{
    AboutCard, AboutTask, Awaiting, BORNE_OUT, Fit, Guess, Hearing, Intent, LIKELY, Label, Layer, NOT_BORNE_OUT,
    NamedAgent, OUT_OF_PLACE, Reading, Remark, Thing, ThingId, ThingKind, Understood,
    naming::{Found, Match, is_past},
    phrases::RULES,
    tasks::is_an_open_task,
};
use crate::{
    entries::{Item, Note, Wording, is_personal},
    interview::{DraftRequest, LEAST_LIKENESS, Size, clause_at, is_a_question, named_in},
    words::capitalised,
};

const USUAL_HOLD_MINUTES: f64 = 60.0;
/// "I want a change in the shop project" has four telling words. With more, a request has a goal of its own.
const MOST_WORDS_WITH_NO_GOAL: usize = 4;
/// Of a request's chance, so much must be for a small job to take the quick lane, and for a large one to ask it all.
const SHARE_OF_A_SIZE: [f32; 2] = [0.6, 0.4];

impl Hearing<'_> {
    pub(super) fn in_open_talk(&self, guess: &Guess) -> Option<Fit> {
        use Label::*;
        let (text, projects) = (self.text, &self.situation.projects);
        let content = || capitalised(self.content(guess).unwrap_or(text).trim_end_matches(['.', '。']));
        let remark = |remark| (Intent::Remark(remark), 1.0);
        let intent = match guess.label {
            // "And I fed the cat too" tells what was done.
            Note | Add if let Some(fit) = self.done_already(guess) => return Some(fit),
            Note => {
                let note = self.note(guess)?;
                // A folder by itself is nothing to do.
                if matches!(&note.items[..], [item] if self.folder().is_some_and(|folder| folder.as_os_str() == &*item.text))
                {
                    return Some((Intent::AddProject(self.folder()), 1.0));
                }
                let fit = if guess.is_documented { 1.0 } else { self.fit_of_a_note(&note) };
                return Some((Intent::Note(note), fit));
            }
            Today => Intent::Today(self.days()),
            NeedsMe => Intent::NeedsMe,
            Brief => Intent::Brief,
            Status | Details | Decisions | Approve | Retry | Steer | UseAgent | Merge | GotIt | Void | NeedsChanges
            | TellAgent => return self.about_a_task(guess),
            Drop | Done | NotDone | Started | Blocked | Move | Rename | Snooze | CloseFocus | AbandonFocus
            | ShelveFocus | ResumeFocus | ArchiveFocus | Expect | NotApplicable | Defer | Confirm | Dismiss => {
                return self.about_a_record(guess);
            }
            Merged => Intent::Merged,
            Undo => Intent::Undo,
            OpenFocus => Intent::OpenFocus(content()),
            // A second sentence is more often what the first leads up to.
            Remember if !guess.is_documented && content().contains(". ") => {
                return Some((Intent::Remember(content()), OUT_OF_PLACE));
            }
            Remember => Intent::Remember(content()),
            Recall => Intent::Recall(self.name(guess).unwrap_or(text).to_owned()),
            Forget => Intent::Forget(self.name(guess).map(str::to_owned)),
            Learn => match self.name(guess) {
                Some(name) => Intent::Learn(Some(named_in(name, projects, LEAST_LIKENESS)?.id)),
                None => Intent::Learn(None),
            },
            ChangeSmall | ChangeVague | ChangeLarge | Write => {
                let fit = match (self.is_placed(), self.opens_with_a_project()) {
                    // "Why is it slow in shop?" asks for an answer first.
                    _ if is_a_question(text) && !RULES.proposes.is_match(text) => NOT_BORNE_OUT,
                    (true, true) => BORNE_OUT * LIKELY,
                    (true, false) => BORNE_OUT,
                    (false, _) => 1.0,
                };
                return Some((Intent::Change(self.request(guess)), fit));
            }
            AddProject => Intent::AddProject(self.folder()),
            HoldCalls => self.hold(guess),
            ResumeCalls => Intent::ResumeCalls,
            Away => Intent::Away(true),
            TellTerminal => return self.tell_a_terminal(guess).map(|intent| (intent, 1.0)),
            WrapUp => Intent::WrapUp,
            Repeat => Intent::Repeat,
            ReadCard => Intent::Card(AboutCard::Read),
            Thanks => return Some(remark(Remark::Thanks)),
            Hello => return Some(remark(Remark::Hello)),
            Help => return Some(remark(Remark::Help)),
            Wait => return Some(remark(Remark::Wait)),
            Back => return Some(remark(Remark::Back)),
            Chat => Intent::Talk,
            // Just after a note was kept, these go on with it.
            Correct
                if !guess.is_documented
                    && let Some(fit @ (Intent::Edit(..), _)) =
                        self.about_a_record(&Guess { label: Move, name: None, ..guess.clone() }) =>
            {
                return Some((fit.0, 1.0));
            }
            _ if guess.is_documented => return None,
            Add if self.situation.last_changed.is_some() => {
                return Some((Intent::Note(self.note(guess)?), OUT_OF_PLACE));
            }
            LeaveOut => {
                return self
                    .about_a_record(&Guess { label: Drop, ..guess.clone() })
                    .map(|(intent, fit)| (intent, fit * NOT_BORNE_OUT));
            }
            GiveUp | Agree | Enough => return Some((Intent::Remark(Remark::Okay), NOT_BORNE_OUT)),
            Cost | Explain | DontKnow => return Some((Intent::Talk, NOT_BORNE_OUT)),
            Correct | Add | Split | Join | OtherProject | After | Answer | LeaveOpen => {
                return Some((Intent::Talk, OUT_OF_PLACE));
            }
        };
        Some((intent, 1.0))
    }

    fn done_already(&self, guess: &Guess) -> Option<Fit> {
        let [words] = &guess.content[..] else { return None };
        let is_told = !guess.is_documented && self.text[words.clone()].split(' ').next().is_some_and(is_past);
        let done = Guess { label: Label::Done, name: Some(words.clone()), content: Vec::new(), ..guess.clone() };
        let (intent, _) = is_told.then(|| self.about_a_record(&done))??;
        matches!(intent, Intent::Edit(..)).then_some((intent, 1.0))
    }

    /// A time of day speaks for a new to-do, and one that is there already speaks against it.
    fn fit_of_a_note(&self, note: &Note) -> f32 {
        let is_there = |item: &Item| {
            let words = item.when.taken_from(&item.text);
            let is_it = |title: &str| share_of_words(title, &words) == 1.0 && share_of_words(&words, title) == 1.0;
            self.situation.things.iter().any(|thing| thing.kind == ThingKind::ToDo && is_it(&thing.title))
        };
        match &note.items[..] {
            [only] if is_there(only) => NOT_BORNE_OUT,
            items if items.iter().any(|item| item.when.time.is_some()) => LIKELY,
            _ if self.is_placed() && self.opens_with_a_project() && !is_personal(self.text) => OUT_OF_PLACE,
            _ => 1.0,
        }
    }

    /// After a documented opening every word is kept, and the model only says where the items part.
    pub(super) fn note(&self, guess: &Guess) -> Option<Note> {
        let (now, parts) = (&self.situation.now, self.reading.map(|reading| reading.items()));
        let is_a_time = |words: &str| spoken::when(words, now, Expecting::Anything).taken_from(words).is_empty();
        let wording = match guess.content.first() {
            Some(words) if guess.is_documented => Wording::Whole(words.clone(), parts),
            None if guess.is_documented => return Some(Note::default()),
            _ if !guess.is_documented && self.names_no_to_do() => return Some(Note::default()),
            None => Wording::Whole(0..self.text.len(), parts),
            Some(_) if self.content(guess).is_none_or(is_a_time) => Wording::Whole(0..self.text.len(), None),
            Some(_) => Wording::Marked(guess.content.clone()),
        };
        // In "remind me … to", what stands between has to be a time.
        if guess.is_documented && guess.name.clone().is_some_and(|words| !is_a_time(&self.text[words])) {
            return None;
        }
        let focuses = self.situation.things.iter().filter_map(|thing| match &thing.id {
            ThingId::Record(id) if thing.kind == ThingKind::Focus => Some((id, thing.title.as_str())),
            _ => None,
        });
        Some(Note::of(self.text, wording, now, focuses))
    }

    /// As in "set a reminder for two".
    fn names_no_to_do(&self) -> bool {
        let rest = spoken::when(self.text, &self.situation.now, Expecting::Anything).taken_from(self.text);
        RULES.only_asks_for_a_note.is_match(&rest)
    }

    /// None for today. A week is taken whole.
    fn days(&self) -> Option<RangeInclusive<Date>> {
        let (today, said) =
            (self.situation.now.date(), spoken::when(self.text, &self.situation.now, Expecting::Anything));
        let day = said.due.filter(|day| said.names_a_day && (*day != today || said.doubtful))?;
        let monday = day.checked_sub(i64::from(day.weekday().to_monday_zero_offset()).days()).ok()?;
        let is_a_week = said.doubtful && day != today.tomorrow().ok()?;
        Some(if is_a_week { monday.max(today)..=monday.checked_add(6.days()).ok()? } else { day..=day })
    }

    /// How large a job the turn would be, if it were a request.
    pub(super) fn size(&self) -> Option<Size> {
        let chances = |reading: &Reading| {
            [Label::ChangeSmall, Label::ChangeVague, Label::ChangeLarge].map(|label| reading.labels[label as usize].0)
        };
        let size = |[small, vague, large]: [f32; 3]| match small + vague + large {
            all if small >= SHARE_OF_A_SIZE[0] * all => Size::Small,
            all if large >= SHARE_OF_A_SIZE[1] * all => Size::Large,
            _ => Size::Modest,
        };
        self.reading.map(chances).map(size)
    }

    /// The request with its size, and the agent that it asks for.
    fn sized(&self, mut request: DraftRequest) -> DraftRequest {
        request.size = self.size().filter(|_| request.kind == ProjectKind::Coding && request.has_a_goal());
        request.agent = self.agent(true).map(|named| named.label.clone());
        request
    }

    fn request(&self, guess: &Guess) -> DraftRequest {
        let kind = if guess.label == Label::Write { ProjectKind::Writing } else { ProjectKind::Coding };
        let mut goal = guess
            .content
            .first()
            .zip(guess.content.last())
            .map_or(0..self.text.len(), |(first, last)| first.start..last.end);
        let waits = RULES.waits_for.iter().filter_map(|rule| rule.captures(self.text)).find_map(|found| {
            let Found::Some(tasks, _) = self.finder.find(Some(found.name("name")?.as_str()), false, is_an_open_task)
            else {
                return None;
            };
            let [Thing { id: ThingId::Task(task), .. }] = tasks[..] else { return None };
            Some((task.clone(), found.get_match().range()))
        });
        let mut text = self.text;
        match &waits {
            Some((_, words)) if words.start == 0 => (text, goal) = (&text[words.end..], 0..text.len() - words.end),
            Some((_, words)) => (text, goal) = (&text[..words.start], goal.start.min(words.start)..words.start),
            None => {}
        }
        let mut request = DraftRequest::meant(text, Some(goal), kind, &self.situation.projects);
        request.after = waits.map(|(task, _)| task);
        self.sized(request)
    }

    /// As in "In shop, …".
    fn opens_with_a_project(&self) -> bool {
        let opening = clause_at(self.text, 0);
        opening.split(' ').count() == 2 && named_in(opening, &self.situation.projects, 1.0).is_some()
    }

    /// Whether a project is named as the place of something: "in shop", but not "to the shop".
    pub(super) fn is_placed(&self) -> bool {
        let said = self.text.to_lowercase();
        let is_the_place =
            |name: String| said.match_indices(&name).any(|(at, _)| RULES.places_it.is_match(&said[..at]));
        named_in(self.text, &self.situation.projects, 1.0)
            .is_some_and(|project| is_the_place(project.name.to_lowercase()))
    }

    /// A question that seemed to be about none of Wilco's jobs may still name something that it can tell of. It is unsure,
    /// so a dialog model comes first.
    pub(super) fn or_a_question(&self, understood: Understood) -> Understood {
        if understood.intent != Intent::Talk || self.reading.is_none() || self.situation.card.is_some() {
            return understood;
        }
        if !is_a_question(self.text) {
            // Little but a project's name, as in "switch to billing", turns to that project.
            let project = named_in(self.text, &self.situation.projects, 1.0).filter(|_| self.finder.words_said() < 2);
            let status = |id| Understood { intent: Intent::Status(Some(id)), confidence: 0.0, otherwise: None };
            return project.map_or(understood, |project| status(project.id));
        }
        let intent = match self.finder.find(None, true, |thing| thing.kind != ThingKind::Focus) {
            Found::Some(things, Match::Exact | Match::Close)
                if let [Thing { id, title, .. }] = things[..]
                    && share_of_words(title, self.text) > 0.3 =>
            {
                match id.clone() {
                    ThingId::Record(id) => Intent::ToDo(id),
                    ThingId::Task(id) => Intent::Task(id, AboutTask::Tell(Layer::Sentence)),
                }
            }
            _ => return understood,
        };
        Understood { intent, confidence: 0.0, otherwise: None }
    }

    /// A request in the documented words. One that could be meant otherwise is left to the model for understanding.
    pub(super) fn documented_request(&self) -> Option<Fit> {
        let (request, confidence) = DraftRequest::documented(self.text, &self.situation.projects)?;
        let is_an_answer = self.situation.job.as_ref().is_some_and(|job| job.asked.is_some()) && !request.stands_alone;
        let says_more = if request.has_a_goal() {
            !request.stands_alone
        } else {
            spoken::terms(self.text).len() > MOST_WORDS_WITH_NO_GOAL && self.finder.words_said() > 2
        };
        let is_for_the_model = self.reading.is_some() && says_more;
        // The greeting's question is often passed over.
        let is_awaited =
            !matches!(self.situation.awaiting, Awaiting::Nothing | Awaiting::Choice { .. } | Awaiting::FirstNotes);
        Some((Intent::Change(self.sized(request)), if is_awaited { confidence.min(0.9) } else { confidence }))
            .filter(|_| !is_an_answer && !is_for_the_model)
    }

    /// "Fix the spelling of the greeting" may sound like an edit of a to-do. Where it names none, and no day, it is a request.
    pub(super) fn or_a_request(&self, understood: Understood) -> Understood {
        let names_a_day = || spoken::when(self.text, &self.situation.now, Expecting::Anything).due.is_some();
        if !matches!(understood.intent, Intent::Missing(_)) || self.situation.projects.is_empty() || names_a_day() {
            return understood;
        }
        DraftRequest::documented(self.text, &self.situation.projects).map_or(understood, |(request, confidence)| {
            Understood { intent: Intent::Change(self.sized(request)), confidence: confidence.min(0.9), otherwise: None }
        })
    }

    /// With `as_a_choice`, only after words such as "use", since a goal may be about an agent.
    pub(super) fn agent(&self, as_a_choice: bool) -> Option<&NamedAgent> {
        let said = self.text.to_lowercase();
        let is_said = |name: &str| {
            let name = name.split(' ').next().unwrap_or_default().to_lowercase();
            let stands_apart = |at: usize| {
                !said[..at].ends_with(|it: char| it.is_ascii_alphanumeric())
                    && !said[at + name.len()..].starts_with(|it: char| it.is_ascii_alphanumeric())
            };
            said.match_indices(&name)
                .any(|(at, _)| stands_apart(at) && (!as_a_choice || RULES.names_an_agent.is_match(&said[..at])))
        };
        let agents = || self.situation.agents.iter();
        agents()
            .find(|named| named.agent.name.as_deref().is_some_and(is_said))
            .or_else(|| agents().find(|named| is_said(&named.agent.title)))
    }

    /// The one path in the user's own words. Wilco never makes one up.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        let written = RULES
            .spoken_path
            .iter()
            .fold(self.text.to_owned(), |text, (said, sign)| said.replace_all(&text, *sign).into());
        let mut paths = RULES
            .path
            .captures_iter(&written)
            .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str().to_owned()));
        let path = paths.next().filter(|_| paths.next().is_none())?;
        let path = path.trim_end_matches(['.', ',', '?', '!']);
        Some(if path.starts_with(['/', '~']) { path.into() } else { format!("~/{path}").into() })
    }

    fn hold(&self, guess: &Guess) -> Intent {
        let now = &self.situation.now;
        let until = |words: &str| spoken::when(words, now, Expecting::ATime).minutes_from(now);
        let minutes = match self.content(guess).filter(|_| guess.is_documented) {
            Some(length) => spoken::minutes(length).or_else(|| until(length)),
            None => until(self.text).map(f64::ceil).or(Some(USUAL_HOLD_MINUTES)),
        };
        Intent::HoldCalls { minutes, reads_back: !guess.is_documented }
    }
}
