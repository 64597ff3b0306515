//! Puts right what a card reads back, so that the user need not say it all again.

use jiff::{
    ToSpan,
    civil::{Date, Time},
};
use serde_json::{Value, json};
use wilco_daemon::{
    editing::Proposer,
    spoken::{self, Expecting, USUAL_TIME, When, share_of_words},
};
use wilco_model::{Card, Edit, Matter, Order, Patch, RecordBody, Repeat, Result, Subject};

use super::{Conversation, routing::Said};
use crate::{
    Responder,
    entries::{Entries, Note, Wording, fields, joined, without},
    interview::chosen,
    understanding::{AboutCard, ThingId, likeness},
    words::{capitalised, replaced},
};

/// So many words are a new wording of the whole.
const WORDS_OF_A_REWORDING: usize = 3;

const MOST_WORDS_COMPARED: usize = 40;

impl Conversation {
    /// Puts a corrected card in its place. Returns false if it is not clear what to correct.
    pub(super) async fn correct_card(
        &self,
        card: &Card,
        correction: AboutCard,
        said: Said<'_>,
        responder: &Responder,
    ) -> Result<bool> {
        let access = &self.brain.access;
        let reworded = async |text: &str, old, new: &str| Some(self.reworded(&[text.to_owned()], old, new).await?.1);
        let new = match (card.subject.clone(), correction) {
            (Subject::Note { entries, doubtful_date, .. }, correction) => {
                let Some(fields) = self.corrected_entries(&entries, &correction, said).await else { return Ok(false) };
                let doubtful_date = doubtful_date || matches!(correction, AboutCard::Reschedule(_));
                if !responder.may_act().await {
                    return Ok(true);
                }
                if fields.is_empty() {
                    access.withdraw_card(card.id.clone()).await?;
                    responder.say(&self.narrator().phrases.dropped).await;
                    return Ok(true);
                }
                self.propose_entries(said.turn, Entries { fields, doubtful_date }).await?
            }
            (Subject::Edit { edit: Edit::Change { mut id, mut patch }, .. }, correction) => {
                match (correction, patch.get("title").and_then(|title| title.as_str())) {
                    (AboutCard::Retarget(ThingId::Record(other)), _) => id = other,
                    (AboutCard::Reschedule(when), _) if patch.contains_key("due") || patch.contains_key("time") => {
                        rescheduled(&mut patch, &when)
                    }
                    (AboutCard::Reword { old, new }, Some(title))
                        if let Some(title) = reworded(title, old.clone(), &new).await =>
                    {
                        patch["title"] = title.into()
                    }
                    _ => return Ok(false),
                }
                let true = responder.may_act().await else { return Ok(true) };
                access.propose_edit(Edit::Change { id, patch }, Proposer::User).await?
            }
            (Subject::Order { mut task, mut order, .. }, correction) => {
                match (correction, &mut order) {
                    (AboutCard::Retarget(ThingId::Task(other)), _) => task = other,
                    (AboutCard::Reword { old, new }, Order::Steer { text } | Order::Changes { text }) => {
                        match reworded(text, old, &new).await {
                            Some(words) => *text = words,
                            None => return Ok(false),
                        }
                    }
                    _ => return Ok(false),
                }
                let true = responder.may_act().await else { return Ok(true) };
                access.propose_order(task, order).await?
            }
            (Subject::Terminal(card), AboutCard::Reword { ref old, ref new })
                if let Matter::ReadBack { text, answers } = card.matter.clone()
                    && let Some(text) = reworded(&text, old.clone(), new).await =>
            {
                let true = responder.may_act().await else { return Ok(true) };
                access.propose_for_terminal(card.from.id, text, answers).await?
            }
            (Subject::Quiet { .. }, AboutCard::Reschedule(when))
                if let Some(minutes) = when.minutes_from(&said.situation.now) =>
            {
                let true = responder.may_act().await else { return Ok(true) };
                access.propose_hold(minutes.ceil()).await?
            }
            _ => return Ok(false),
        };
        access.supersede_card(card.id.clone()).await?;
        self.announce(&new, responder).await;
        Ok(true)
    }

    /// It takes the place of a card that was just put for the same item.
    pub(super) async fn put_edit_instead(&self, edit: Edit, said: Said<'_>, responder: &Responder) -> Result<()> {
        let is_for_it = |card: &Card| matches!((&card.subject, &edit), (Subject::Edit { edit: Edit::Change { id: a, .. }, .. }, Edit::Change { id: b, .. }) if a == b);
        if let Some(old) = self.card_in_hand(said).await?.filter(is_for_it)
            && responder.may_act().await
        {
            self.brain.access.supersede_card(old.id).await?;
        }
        self.put_edit(edit, responder).await
    }

    async fn corrected_entries(
        &self,
        entries: &[RecordBody],
        correction: &AboutCard,
        said: Said<'_>,
    ) -> Option<Vec<Patch>> {
        let (titles, now) = (Vec::from_iter(entries.iter().map(|entry| entry.title().to_owned())), &said.situation.now);
        let mut all = Vec::from_iter(entries.iter().map(|entry| fields(json!(entry))));
        let named = |words: &str| {
            let by_place = chosen(words, &titles);
            let share = |title: &String| {
                share_of_words(&spoken::when(title, now, Expecting::Anything).taken_from(title), words)
            };
            Vec::from_iter(
                (0..titles.len())
                    .filter(|at| by_place.contains(&titles[*at]) || (by_place.is_empty() && share(&titles[*at]) > 0.0)),
            )
        };
        // New words are read afresh, and keep a time that was said apart from the old.
        let anew = |old: &Patch, words: &str, wording: Wording| {
            let mut new = self.entries(said.turn, said.text, &Note::of(words, wording, now, [].into_iter())).fields;
            let was_apart = spoken::when(old.get("title")?.as_str()?, now, Expecting::Anything).due.is_none();
            for entry in &mut new {
                let kept: &[&str] = if was_apart && !entry.contains_key("due") {
                    &["focus", "due", "time", "calls_at", "repeat"]
                } else {
                    &["focus"]
                };
                entry.extend(old.clone().into_iter().filter(|(key, _)| kept.contains(&key.as_str())));
            }
            Some(new)
        };
        let as_one = |words: &str| Wording::Marked(vec![std::ops::Range { start: 0, end: words.len() }]);
        match correction {
            AboutCard::Reschedule(when) => {
                let dated =
                    Vec::from_iter((0..all.len()).filter(|at| all[*at].get("due").is_some_and(|due| !due.is_null())));
                let meant = [named(&when.taken_from(said.text)), dated, (0..all.len()).collect()]
                    .into_iter()
                    .find(|it| !it.is_empty())?;
                for at in meant {
                    all[at].get("owner")?;
                    all[at]["title"] =
                        capitalised(&spoken::when(&titles[at], now, Expecting::Anything).taken_from(&titles[at]))
                            .into();
                    rescheduled(&mut all[at], when);
                }
            }
            AboutCard::Reword { old, new } => {
                let (at, words) = self.reworded(&titles, old.clone(), new).await?;
                match &entries[at] {
                    RecordBody::Obligation(_) => {
                        drop(all.splice(at..=at, anew(&all[at].clone(), &words, as_one(&words))?))
                    }
                    RecordBody::Memory(_) => all[at]["text"] = words.into(),
                    _ => all[at]["title"] = words.into(),
                }
            }
            AboutCard::Add(note) => all.extend(self.entries(said.turn, said.text, note).fields),
            AboutCard::LeaveOut(words) => {
                let [at] = named(words)[..] else { return None };
                let undated = spoken::when(&titles[at], now, Expecting::Anything).taken_from(&titles[at]);
                match without(&undated, words).filter(|_| matches!(entries[at], RecordBody::Obligation(_))) {
                    Some(rest) => all[at]["title"] = capitalised(&rest).into(),
                    None => drop(all.remove(at)),
                }
            }
            AboutCard::Split => {
                let meant = named(said.text);
                let cut = |(at, entry): (usize, &Patch)| {
                    anew(entry, &titles[at], Wording::FinelyCut)
                        .filter(|_| meant.is_empty() || meant.contains(&at))
                        .unwrap_or(vec![entry.clone()])
                };
                all =
                    Some(Vec::from_iter(all.iter().enumerate().flat_map(cut))).filter(|more| more.len() > all.len())?;
            }
            AboutCard::Join => {
                let meant = Some(named(said.text))
                    .filter(|it| it.len() > 1)
                    .or((all.len() > 1).then(|| (0..all.len()).collect()))?;
                let parts = meant.iter().enumerate().map(|(index, at)| {
                    if index == 0 { titles[*at].clone() } else { as_it_was_said(&titles[*at], &self.words_so_far()) }
                });
                let words = joined(&Vec::from_iter(parts));
                all[meant[0]] = anew(&all[meant[0]], &words, as_one(&words))?.pop()?;
                meant[1..].iter().rev().for_each(|at| drop(all.remove(*at)));
            }
            _ => return None,
        }
        Some(all)
    }

    /// Which of the texts is corrected, and how it then reads.
    async fn reworded(&self, texts: &[String], old: Option<String>, new: &str) -> Option<(usize, String)> {
        let old = match old.filter(|old| texts.iter().any(|text| replaced(text, old, "").is_some())) {
            Some(old) => old,
            None => self.words_meant(texts, new).await?,
        };
        texts.iter().enumerate().find_map(|(at, text)| Some((at, capitalised(&replaced(text, &old, new)?))))
    }

    /// The words of `texts` that `new` most likely stands in for, when the user has not said.
    pub(super) async fn words_meant(&self, texts: &[String], new: &str) -> Option<String> {
        let length = wilco_redact::spoken_length(new).round().max(1.0) as usize;
        let is_whole = length >= WORDS_OF_A_REWORDING || new.contains(wilco_redact::is_han) && length > 1;
        let runs = |text: &String| {
            let words = Vec::from_iter(text.split_whitespace().map(|word| word.trim_matches([',', '.', ';', ':'])));
            Vec::from_iter(
                words.windows(length).filter(|run| !spoken::terms(run[length - 1]).is_empty()).map(|run| run.join(" ")),
            )
        };
        let candidates =
            if is_whole { texts.to_vec() } else { texts.iter().flat_map(runs).take(MOST_WORDS_COMPARED).collect() };
        let shape = |words: &str| {
            (
                words.contains(|c: char| c.is_ascii_digit()),
                words.contains(['_', '.', '/']),
                words.chars().skip(1).any(char::is_uppercase),
            )
        };
        let (meaning, mut best) = (self.brain.meanings.of(new).await?, (f32::MIN, None));
        for words in candidates.into_iter().filter(|words| !words.eq_ignore_ascii_case(new)) {
            let looks_alike = f32::from(shape(&words) == shape(new)) + strsim::jaro(&words, new) as f32 / 2.0;
            let score = likeness(&meaning, &self.brain.meanings.of(&words).await?) + 0.2 * looks_alike;
            best = if score > best.0 { (score, Some(words)) } else { best };
        }
        best.1
    }
}

/// A new day keeps the time of day, and a new time keeps the day. With neither, it is no longer due.
fn rescheduled(fields: &mut Patch, when: &When) {
    fields.remove("calls_at");
    let day = fields.get("due").and_then(|due| due.as_str()?.parse::<Date>().ok());
    match (day, when) {
        (_, When { due: None, .. }) => {
            return fields.extend(["due", "time", "repeat"].map(|key| (key.into(), Value::Null)));
        }
        // "Every week" counts from the day that is there, at the time that is there.
        (Some(day), When { repeat: Some(repeat), due: Some(first), .. })
            if when.time == Some(USUAL_TIME) && when.words.len() == 1 =>
        {
            let time = fields.remove("time").filter(|time| !time.is_null()).unwrap_or(json!(when.time));
            let from = if repeat.weekdays.is_empty() || repeat.falls_on(day) { day } else { *first };
            let new = json!({"due": from, "time": time, "repeat": Repeat { from, ..repeat.clone() }});
            return fields.extend(self::fields(new));
        }
        _ => {}
    }
    if when.names_a_day {
        fields.remove("repeat");
    }

    let old = fields.get("time").and_then(|time| time.as_str()?.parse::<Time>().ok());
    fields.extend(if day.is_some() { when.changes() } else { when.fields() });
    // "No, eleven" after ten in the morning is not at night.
    if let Some((old, new)) = old.zip(when.time).filter(|_| when.either_half) {
        let nearer = [new, new.wrapping_add(12.hours())].into_iter().min_by_key(|time| time.duration_since(old).abs());
        fields.insert("time".into(), json!(nearer));
    }
}

/// A title begins with a capital, which it may not have had in the turn.
fn as_it_was_said(title: &str, exchanges: &[(String, String)]) -> String {
    let mut characters = title.chars();
    let lower = String::from_iter(characters.next().into_iter().flat_map(char::to_lowercase).chain(characters));
    if exchanges.iter().any(|(said, _)| said.contains(&lower)) { lower } else { title.to_owned() }
}
