//! Where one to-do ends and the next begins, and when each is due.

use std::ops::Range;

use jiff::ZonedDateTime;
use wilco_daemon::spoken::{self, Expecting, When};
use wilco_model::RecordId;
use wilco_redact::{is_han, letters};

use super::{RULES, WORDS, waiting_on};

/// More than a card takes, so that a longer list is refused rather than cut short.
const MOST_GAPS: usize = 100;
const EDGES: [char; 6] = [' ', ',', '，', '.', '。', '、'];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub items: Vec<Item>,
    /// The Focus item that the words name.
    pub focus: Option<RecordId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub text: String,
    pub when: When,
}

/// Where a note's words stand in a turn.
pub enum Wording {
    /// All of these words are kept. With where the model for understanding sees the items, if it is there.
    Whole(Range<usize>, Option<Vec<Range<usize>>>),
    /// Only these are kept, each as an item.
    Marked(Vec<Range<usize>>),
    /// Every comma and every "and" parts two.
    FinelyCut,
}

pub fn joined(items: &[String]) -> String {
    let and = &WORDS[usize::from(items.iter().any(|item| item.contains(is_han)))].entries.and;
    items.join(and)
}

/// An item that lists several things, without the one that `words` name. None if that would be all of it.
pub fn without(item: &str, words: &str) -> Option<String> {
    /// A part of so few words is a thing, and shares the verb of the first.
    const WORDS_OF_A_THING: f32 = 3.0;
    let parts = Vec::from_iter(RULES.between.split(item));
    let is_named = |part: &str| spoken::share_of_words(part, words) > 0.0;
    let mut kept = Vec::from_iter(parts.iter().filter(|part| !is_named(part)).map(|part| part.to_string()));
    let next = kept.first_mut()?;
    if is_named(parts[0]) && wilco_redact::spoken_length(next) <= WORDS_OF_A_THING {
        let first = parts[0].to_ascii_lowercase();
        let named_at = spoken::terms(words).iter().filter_map(|term| first.find(term)).min().unwrap_or_default();
        let article = next.split_inclusive(' ').next().unwrap_or_default();
        *next = format!("{}{next}", parts[0][..named_at].trim_end_matches(article));
    }
    (kept.len() < parts.len()).then(|| joined(&kept))
}

fn gaps_in<'a>(text: &'a str, rule: &'a regex::Regex, within: Range<usize>) -> impl Iterator<Item = Range<usize>> + 'a {
    rule.find_iter(&text[..within.end])
        .map(|gap| gap.range())
        .filter(move |gap| gap.start >= within.start)
        .take(MOST_GAPS)
}

/// The joining words between two marks. Speech may have none.
fn gap_between(text: &str, [before, after]: [&Range<usize>; 2]) -> Range<usize> {
    let near = gaps_in(text, &RULES.between, before.start..text.len())
        .find(|gap| gap.end > before.end.min(after.start - 1) && gap.start <= after.start);
    near.unwrap_or(after.start..after.start)
}

/// The model's marks are often a word or two off, and an item that is cut short loses what the user said.
fn mend(marks: &mut Vec<Range<usize>>, text: &str, now: &ZonedDateTime) {
    // One that holds only a part of a time, as "in forty" of "in forty minutes", is no item.
    let times = spoken::when(text, now, Expecting::Anything).words;
    let is_a_time = |mark: &Range<usize>| times.iter().any(|time| time.start <= mark.start && mark.end <= time.end);
    if !marks.iter().all(is_a_time) {
        marks.retain(|mark| !is_a_time(mark));
    }
    let quotes = Vec::from_iter(text.match_indices('"').map(|(at, _)| at));
    for mark in marks.iter_mut() {
        let around = quotes.as_chunks().0.iter().find(|[open, close]| (*open..*close).contains(&mark.start));
        *mark = around
            .map_or(mark.clone(), |[open, close]| if mark.end > close + 1 { mark.clone() } else { open + 1..*close });
    }
    marks.dedup();
    let Some(last) = marks.last_mut() else { return };
    let end = gaps_in(text, &RULES.between, last.end..text.len()).next().map_or(text.len(), |gap| gap.start);
    let rest = &text[last.end..end];
    let is_telling = !spoken::terms(&spoken::when(rest, now, Expecting::Anything).taken_from(rest)).is_empty();
    let begins_with_a_time = times.iter().any(|time| time.start <= last.end + 1 && time.end > last.end);
    if is_telling && !begins_with_a_time && !rest.starts_with('"') && !RULES.asks_for_a_note.is_match(rest) {
        last.end = end;
    }
}

/// As in "Priya and Marco".
fn joins_two_names(text: &str, gap: &Range<usize>) -> bool {
    let is_a_name = |word: Option<&str>| {
        word.is_some_and(|word| word.starts_with(char::is_uppercase) && word.len() > 1 && !word.contains('\''))
    };
    let [before, after] = [&text[..gap.start], &text[gap.end..]];
    let is_a_day = before.ends_with("day");
    !text[gap.clone()].contains([',', ';', '.'])
        && !gap.is_empty()
        && is_a_name(before.rsplit_once(' ').map(|(_, word)| word))
        && is_a_name(after.split(' ').next())
        && !is_a_day
        && waiting_on(after).is_none()
}

/// With no model, commas part a list that ends as one does, and "and" alone parts only what someone else owes.
fn plain_gaps(text: &str, body: &Range<usize>) -> Vec<Range<usize>> {
    let gaps = Vec::from_iter(gaps_in(text, &RULES.between, body.clone()));
    let has_a_comma = |gap: &Range<usize>| text[gap.clone()].contains([',', '.', '，', '。', '、']);
    let closing = gaps.iter().rposition(|gap| RULES.ends_a_list.is_match(&text[gap.clone()]));
    let is_a_list = closing.is_some_and(|last| gaps[..last].iter().any(has_a_comma))
        || gaps.iter().filter(|gap| has_a_comma(gap)).count() > 2;
    let closing = closing.filter(|last| !has_a_comma(&gaps[last.saturating_sub(1)]) || *last + 1 == gaps.len());
    let has_a_closing_comma = gaps.iter().any(|gap| has_a_comma(gap) && RULES.ends_a_list.is_match(&text[gap.clone()]));
    let parts = |(index, gap): &(usize, &Range<usize>)| {
        (is_a_list && (has_a_comma(gap) || (Some(*index) == closing && !has_a_closing_comma)))
            || waiting_on(&text[gap.end..body.end]).is_some_and(|who| !who.contains([',', '，']))
    };
    gaps.iter().enumerate().filter(parts).map(|(_, gap)| gap.clone()).collect()
}

impl Note {
    /// `focuses` are the Focus items, with their titles.
    pub fn of<'a>(
        text: &str,
        mut wording: Wording,
        now: &ZonedDateTime,
        mut focuses: impl Iterator<Item = (&'a RecordId, &'a str)>,
    ) -> Self {
        let when = |words: &str| spoken::when(words, now, Expecting::Anything);
        if let Wording::Marked(marks) = &mut wording {
            mend(marks, text, now);
        }
        let (mut body, marks) = match &wording {
            Wording::Whole(body, marks) => (body.clone(), marks.clone()),
            Wording::Marked(marks) => (marks[0].start..marks[marks.len() - 1].end, Some(marks.clone())),
            Wording::FinelyCut => (0..text.len(), None),
        };
        let named = [body.start, 0]
            .into_iter()
            .find_map(|start| Some((start, RULES.under_focus.captures(&text[start..body.end])?)));
        let focus = named.and_then(|(start, found)| {
            let name = letters(found.iter().skip(1).flatten().next()?.as_str());
            let (id, _) = focuses.find(|(_, title)| letters(title) == name)?;
            body.start = body.start.max(start + found.get_match().end());
            Some(id.clone())
        });
        let marks = marks.map(|marks| {
            Vec::from_iter(marks.into_iter().filter(|mark| mark.end > body.start && mark.start < body.end))
        });
        let mut gaps = match (&wording, &marks) {
            (Wording::FinelyCut, _) => gaps_in(text, &RULES.between, body.clone()).collect(),
            (_, Some(marks)) if !marks.is_empty() => {
                let gaps = marks.windows(2).map(|pair| gap_between(text, [&pair[0], &pair[1]]));
                // Whoever has written one comma would have written the others.
                let is_punctuated = text[body.clone()].contains([',', ';']);
                let follows_a_small_word = |gap: &Range<usize>| {
                    text[..gap.start]
                        .split_whitespace()
                        .next_back()
                        .is_some_and(|word| spoken::terms(word).is_empty() && word != "it")
                };
                let is_made_up = |gap: &Range<usize>| gap.is_empty() && (is_punctuated || follows_a_small_word(gap));
                gaps.filter(|gap| !is_made_up(gap) && !joins_two_names(text, gap)).collect()
            }
            _ => plain_gaps(text, &body),
        };
        gaps.extend(gaps_in(text, &RULES.always_between, body.clone()));
        gaps.sort_by_key(|gap| (gap.start, std::cmp::Reverse(gap.end)));

        // A time by itself, as in "On Friday, call Ada", is no item.
        let is_an_item = |words: Range<usize>| {
            text.get(words).is_some_and(|words| when(words).taken_from(words).contains(char::is_alphanumeric))
        };
        let (mut parts, mut start) = (Vec::new(), body.start);
        for gap in gaps {
            if is_an_item(start..gap.start) {
                parts.push(std::mem::replace(&mut start, gap.end)..gap.start);
            }
        }
        match parts.last_mut() {
            Some(last) if !is_an_item(start..body.end) => last.end = body.end,
            _ => parts.push(start..body.end),
        }

        // "Twenty minutes, remind me to …" has its time in a clause of its own.
        let first_clause = text[..body.start].split_once(',').and_then(|(clause, _)| spoken::when_alone(clause, now));
        // So has "put down for Monday that …".
        let bare_day = || {
            Some(spoken::when(&format!("{},", text[..body.start].split(" that ").next()?), now, Expecting::Anything))
        };
        let first_clause = first_clause.or_else(bare_day);
        let opening =
            Some(when(&text[..body.start])).filter(|it| it.due.is_some()).or(first_clause).unwrap_or_default();
        let last = parts.len() - 1;
        let item = |(index, part): (usize, Range<usize>)| {
            let own =
                when(&text[if index == 0 { 0 } else { part.start }..if index == last { text.len() } else { part.end }]);
            let overlapping =
                Vec::from_iter(marks.iter().flatten().filter(|mark| mark.start < part.end && mark.end > part.start));
            let words = match (&wording, overlapping.first().zip(overlapping.last())) {
                (Wording::Marked(_), Some((first, last))) => first.start.max(part.start)..last.end.min(part.end),
                _ => part,
            };
            Item {
                text: text[words].trim_matches(EDGES).to_owned(),
                when: if own.due.is_some() { own } else { opening.clone() },
            }
        };
        Self { items: parts.into_iter().enumerate().map(item).filter(|item| !item.text.is_empty()).collect(), focus }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(text: &str, wording: Wording) -> Vec<String> {
        let now = "2027-01-27T15:00Z".parse::<jiff::Timestamp>().unwrap().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        let shown =
            |Item { text, when }: Item| text + &when.due.map(|due| format!(" @{}", due.day())).unwrap_or_default();
        Note::of(text, wording, &now, [].into_iter()).items.into_iter().map(shown).collect()
    }

    #[test]
    fn with_no_model_only_the_shape_of_a_list_parts_it() {
        for (text, expected) in [
            ("Call Ada, buy stamps and renew the domain.", &["Call Ada", "buy stamps", "renew the domain"][..]),
            (
                "Iron a shirt on Friday, salt and pepper, and jog",
                &["Iron a shirt on Friday @29", "salt and pepper", "jog"],
            ),
            ("Buy bread and butter", &["Buy bread and butter"]),
            ("Ask Bob to review it and sign the contract", &["Ask Bob to review it and sign the contract"]),
            ("Write and send the report", &["Write and send the report"]),
            ("On Friday, call the dentist", &["On Friday, call the dentist @29"]),
            ("Stamps; the domain, and also milk", &["Stamps", "the domain", "milk"]),
            ("Pay the rent and I'm waiting for Sam to reply", &["Pay the rent", "I'm waiting for Sam to reply"]),
            ("明天买邮票，还有给牙医打电话", &["明天买邮票 @28", "给牙医打电话"]),
        ] {
            assert_eq!(items(text, Wording::Whole(0..text.len(), None)), expected);
        }
    }

    #[test]
    fn a_mark_that_is_a_little_off_loses_no_words() {
        for (text, marked, expected) in [
            ("I must set up a talk with Noor, by the way", &["set up a"][..], "set up a talk with Noor"),
            ("put \"fix the tap\" on my own list", &["\"fix the"], "fix the tap"),
            ("I'm waiting for Lee to sign", &["I'm waiting for", "Lee to", "sign"], "I'm waiting for Lee to sign"),
            ("put stamps on the shopping list", &["stamps"], "stamps"),
            ("I must talk to Ada and Lee about it", &["talk to Ada", "Lee about it"], "talk to Ada and Lee about it"),
        ] {
            let marks = marked.iter().map(|words| text.find(words).map(|at| at..at + words.len()).unwrap());
            assert_eq!(items(text, Wording::Marked(marks.collect())), [expected]);
        }
    }

    #[test]
    fn a_time_that_stands_apart_before_the_item_is_kept() {
        for (text, expected) in
            [("put down for Friday that I must jog", "jog @29"), ("Ten hours, nudge me to jog", "jog @28")]
        {
            let mark = Range { start: text.len() - 3, end: text.len() };
            assert_eq!(items(text, Wording::Marked(vec![mark])), [expected]);
        }
    }

    #[test]
    fn marks_part_the_items_and_a_time_before_them_holds_for_all_that_have_none() {
        let text = "nudge me on Friday to jog and to iron, and tomorrow shop";
        let marks = vec![22..25, 33..37, 52..56];
        assert_eq!(items(text, Wording::Marked(marks.clone())), ["jog @29", "iron @29", "shop @28"]);
        assert_eq!(items(text, Wording::Whole(22..56, Some(marks))), ["jog @29", "iron @29", "tomorrow shop @28"]);
    }
    #[test]
    fn leaving_out_one_thing_keeps_the_rest_of_its_item() {
        for (item, words, left) in [
            ("Buy milk and bread", "the milk", Some("Buy bread")),
            ("Buy milk, eggs and bread", "eggs", Some("Buy milk and bread")),
            ("Order the tiles and the grout", "tiles", Some("Order the grout")),
            ("Call Tom and ask about the late invoice", "Tom", Some("ask about the late invoice")),
            ("买牛奶和面包", "牛奶", Some("买面包")),
            ("Buy milk", "milk", None),
            ("Buy milk and bread", "the first one", None),
        ] {
            assert_eq!(without(item, words).as_deref(), left, "{item}");
        }
    }
}
