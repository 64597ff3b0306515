use jiff::{ToSpan, civil::Weekday};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

/// Each is the words and their date, with a question mark if it is doubtful.
#[track_caller]
fn assert_read(now: &str, rows: &[(&str, &str)]) {
    let read = |text| {
        due_date(text, now.parse().unwrap()).map(|due| format!("{}{}", due.date, if due.doubtful { "?" } else { "" }))
    };
    let found = rows.iter().map(|(text, expected)| (*text, read(text).unwrap_or_default(), *expected));
    assert_eq!(found.filter(|(_, found, expected)| found != expected).collect::<Vec<_>>(), []);
}

/// Both are Wednesdays.
const IN_JANUARY: &str = "2027-01-27T15:00";
const AT_THE_YEARS_END: &str = "2026-12-30T15:00";

#[test]
fn spoken_dates_become_days_and_the_doubtful_ones_say_so() {
    assert_read(
        IN_JANUARY,
        &[
            ("Call the dentist on Friday", "2027-01-29"),
            ("Pay it Monday.", "2027-02-01"),
            ("by Wednesday", "2027-02-03?"),
            ("next Friday", "2027-02-05?"),
            ("Friday next week", "2027-02-05"),
            ("tonight", "2027-01-27"),
            ("the day after tomorrow", "2027-01-29"),
            ("in two weeks", "2027-02-10"),
            ("within twenty-one days", "2027-02-17"),
            ("in a month", "2027-02-27"),
            ("next week", "2027-02-01?"),
            ("by the end of the month", "2027-01-31"),
            ("on March 3rd", "2027-03-03"),
            ("the twenty-first of February", "2027-02-21"),
            ("Jan 5", "2028-01-05?"),
            ("5 May 2029", "2029-05-05"),
            ("by the 5th", "2027-02-05?"),
            ("2027-12-01", "2027-12-01"),
            ("Move it from Thursday to Friday", "2027-01-29"),
            ("a week from today", "2027-02-03"),
            ("two weeks from now", "2027-02-10"),
            ("Call her Fri at 3pm", "2027-01-29"),
            ("Tell Sam tomorrow he owes me", "2027-01-28"),
            ("Ship it by EOD", "2027-01-27"),
            ("in 3 business days", "2027-02-01"),
            ("File it by 2/15", "2027-02-15"),
            ("明天给牙医打电话", "2027-01-28"),
            ("后天", "2027-01-29"),
            ("大后天", "2027-01-30"),
            ("周五交报告", "2027-01-29"),
            ("下周一", "2027-02-01"),
            ("下下周一", "2027-02-08"),
            ("两周后", "2027-02-10"),
            ("十二月二十五号", "2027-12-25?"),
            ("3月8日", "2027-03-08"),
            ("下个月底前交房租", "2027-02-28"),
            ("下个月5号交房租", "2027-02-05"),
            ("周五的前一天", "2027-01-28"),
            ("不是明天，是周五", "2027-01-29"),
        ],
    );
    assert!(due_date("tomorrow", "2027-01-27T01:00".parse().unwrap()).unwrap().doubtful);
}

#[test]
fn a_phrase_is_read_whole() {
    assert_read(
        AT_THE_YEARS_END,
        &[
            ("by the end of next month", "2027-01-31"),
            ("the first Monday of February", "2027-02-01"),
            ("on the last Friday of next month", "2027-01-29"),
            ("a week from Friday", "2027-01-08"),
            ("a week from tomorrow", "2027-01-07"),
            ("the day before Friday", "2026-12-31"),
            ("two days before the end of February", "2027-02-26"),
            ("the Monday after the 15th", "2027-01-18?"),
            ("Tuesday the 12th", "2027-01-12"),
            ("Monday the 18th", "2027-01-18"),
            ("Friday, March 5th", "2027-03-05"),
            ("the 3rd of next month", "2027-01-03"),
            ("the week after next", "2027-01-11?"),
            ("on Friday in two weeks", "2027-01-15"),
            ("on Friday, not tomorrow", "2027-01-01"),
            ("not tomorrow but on Friday", "2027-01-01"),
            ("on Friday, I mean Monday", "2027-01-04"),
            ("by tomorrow for the meeting on Monday", "2026-12-31?"),
            ("For the meeting on Monday, book a room by tomorrow", "2026-12-31?"),
        ],
    );
}

#[test]
fn a_plain_word_or_a_part_of_a_phrase_is_no_date() {
    let none = [
        "Fix the tap on the 4th floor",
        "Check that one may log in",
        "Ask April one more time",
        "Give Jan 2 copies",
        "Ask Jan first",
        "Send the minutes of the December 15 meeting",
        "Fix the Friday report",
        "Fix the end of month report",
        "Redesign the Today page",
        "Plan for Black Friday",
        "Read up on sun damage",
        "Ask about last Monday",
        "Read today's news",
        "It may be the second door",
        "Add 1/2 cup",
        "February 30",
        "in 99999999999999999999 days",
        "on Monday the 12th",
        "on Friday or Monday",
        "every Friday",
        "the Friday before Christmas",
        "two days before the launch on Friday",
        "in a week and a half",
        "a week ago Friday",
        "on Friday of the week after the launch",
        "上周三的会",
        "看一下周报",
        "一周三次",
        "去4号楼",
    ];
    assert_read(AT_THE_YEARS_END, &none.map(|text| (text, "")));
}

#[test]
fn a_field_takes_short_forms_and_nothing_beside_them() {
    let read =
        |text| date_alone(text, AT_THE_YEARS_END.parse().unwrap()).map(|date| date.to_string()).unwrap_or_default();
    for (text, expected) in [
        ("Fri", "2027-01-01"),
        (" sat. ", "2027-01-02"),
        ("the 15th", "2027-01-15"),
        ("15", "2027-01-15"),
        ("2 weeks", "2027-01-13"),
        ("by\u{a0}March five", "2027-03-05"),
        ("Friday at 3pm", "2027-01-01"),
        ("15/1/2027", "2027-01-15"),
        ("15号", "2027-01-15"),
        ("2020-02-29", "2020-02-29"),
        ("3/4", ""),
        ("Friday-ish maybe", ""),
        ("not Friday", ""),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn a_title_loses_a_day_that_is_no_longer_its_own() {
    let without =
        |title, due: &str| without_outdated_day(title, due.parse().unwrap(), AT_THE_YEARS_END.parse().unwrap());
    assert_eq!(without("Call Ada on Friday", "2027-01-01"), None);
    assert_eq!(without("Call Ada on Friday", "2027-01-04").unwrap(), "Call Ada");
    assert_eq!(without("Tomorrow, call Ada at 3", "2026-12-30").unwrap(), "call Ada at 3");
}

fn ordinal(day: i8) -> String {
    let ending = if day / 10 == 1 { "th" } else { ["th", "st", "nd", "rd"].get(day as usize % 10).unwrap_or(&"th") };
    format!("{day}{ending}")
}

/// Ways to say `date` on `today`.
fn ways_to_say(date: Date, today: Date) -> Vec<String> {
    let (days, nth) = ((date - today).get_days(), ordinal(date.day()));
    let (weekday, month) = (date.strftime("%A").to_string(), date.strftime("%B").to_string());
    let place = ["first", "second", "third", "fourth", "last"][(date.day() as usize - 1) / 7];
    let monday = |day: Date| day.tomorrow().unwrap().nth_weekday(-1, Weekday::Monday).unwrap();
    let is_next_month = date.first_of_month() == today.first_of_month() + 1.month();
    let ways = [
        (true, date.to_string()),
        (true, format!("{month} {nth}")),
        (true, format!("the {nth} of {month}")),
        (true, date.strftime("%a, %-d %b %Y").to_string()),
        (true, format!("the {place} {weekday} of {month}")),
        (true, format!("{days} days from now")),
        (days <= 7, weekday.clone()),
        (days <= 27, format!("{weekday} the {nth}")),
        (monday(date) == monday(today) + 1.week(), format!("{weekday} next week")),
        (is_next_month, format!("the {nth} of next month")),
        (date == date.last_of_month(), format!("the end of {month}")),
    ];
    ways.into_iter().filter(|(applies, _)| *applies).map(|(_, words)| words).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Default::default() })]

    #[test]
    fn every_way_to_say_a_day_gives_that_day(start in 0..3000_i32, ahead in prop_oneof![1..15_i32, 1..300_i32], shift in 0..5_usize, frame in 0..4_usize) {
        let today = jiff::civil::date(2026, 1, 1) + start.days();
        let (now, inner) = (today.at(12, 0, 0, 0), today + ahead.days());
        let (shift, date) = [
            ("", inner),
            ("a week from ", inner + 7.days()),
            ("the day before ", inner - 1.day()),
            ("three days after ", inner + 3.days()),
            ("the Sunday after ", inner.nth_weekday(1, Weekday::Sunday).unwrap()),
        ][shift];
        for words in ways_to_say(inner, today) {
            let frames = ["Pay the rent by #", "By #, give Jan 2 copies", "Call Ada on #, not tomorrow.", "It is due # at 5pm"];
            let sentence = frames[frame].replace('#', &format!("{shift}{words}"));
            prop_assert_eq!(due_date(&sentence, now).map(|due| due.date), Some(date), "{}", sentence);
            prop_assert_eq!(date_alone(&format!("{shift}{words}").to_uppercase(), now), Some(date), "{}{}", shift, words);
        }
    }
}
