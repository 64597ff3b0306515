use jiff::tz::TimeZone;

use super::*;

/// A Wednesday.
fn now() -> ZonedDateTime {
    "2026-12-30T12:10:30".parse::<jiff::civil::DateTime>().unwrap().to_zoned_datetime(TimeZone::UTC).unwrap()
}

fn short(when: &When) -> String {
    let repeat = when.repeat.as_ref().map(|it| format!(" {} {:?} {:?}", it.every, it.unit, it.weekdays));
    let parts =
        [when.due.map(|due| due.strftime("%m-%d").to_string()), when.time.map(|it| it.strftime(" %R").to_string())];
    parts.into_iter().chain([repeat]).flatten().collect()
}

#[test]
fn a_time_is_read_wherever_it_stands_and_its_words_can_be_left_out() {
    for (text, expected, rest) in [
        ("Call Priya at 3 pm", "12-30 15:00", "Call Priya"),
        ("at 3 p.m. call Priya", "12-30 15:00", "call Priya"),
        ("tomorrow at 9:30 call the bank", "12-31 09:30", "call the bank"),
        ("Call the bank at nine thirty tomorrow", "12-31 09:30", "Call the bank"),
        ("Stand-up at 11", "12-30 23:00", "Stand-up"),
        ("Stand-up at 11am", "12-31 11:00", "Stand-up"),
        ("Leave at half past four on Friday", "01-01 16:30", "Leave"),
        ("Leave at quarter to one", "12-30 12:45", "Leave"),
        ("Lunch at noon on Monday", "01-04 12:00", "Lunch"),
        ("Deploy at 18:45", "12-30 18:45", "Deploy"),
        ("Submit by midnight tonight", "12-31 00:00", "Submit"),
        ("Ring Ada at 8 tonight", "12-30 20:00", "Ring Ada"),
        ("Ring Ada tomorrow morning", "12-31 09:00", "Ring Ada"),
        ("Ring Ada this morning", "12-30", "Ring Ada"),
        ("Stretch in 20 minutes", "12-30 12:30", "Stretch"),
        ("in half an hour, check the oven", "12-30 12:40", "check the oven"),
        ("Check it in an hour and a half", "12-30 13:40", "Check it"),
        ("Check it in a couple of hours", "12-30 14:10", "Check it"),
        ("for Monday at 9am to file it", "01-04 09:00", "to file it"),
        ("sat 11am market", "01-02 11:00", "market"),
        ("Stretch after 20m", "12-30 12:30", "Stretch"),
        ("Back up weekly, Tuesdays at noon", "01-05 12:00 1 Week [1]", "Back up"),
        ("tmrw 10:30 call the vet", "12-31 10:30", "call the vet"),
        ("a weekday reminder at 9:15am", "12-31 09:15 1 Week [0, 1, 2, 3, 4]", "a reminder"),
        ("Bins every Monday", "01-04 09:00 1 Week [0]", "Bins"),
        ("every Tuesday and Thursday at 7pm go swimming", "12-31 19:00 1 Week [1, 3]", "go swimming"),
        ("Timesheet every other Friday at 4", "01-01 16:00 2 Week [4]", "Timesheet"),
        ("Pills every evening", "12-30 18:00 1 Day []", "Pills"),
        ("Stand-up on weekdays at 9:45", "12-31 09:45 1 Week [0, 1, 2, 3, 4]", "Stand-up"),
        ("Rent on the 1st of every month", "01-01 09:00 1 Month []", "Rent"),
        ("Back up weekly at 5pm", "12-30 17:00 1 Week []", "Back up"),
        ("明天下午三点给老王打电话", "12-31 15:00", "给老王打电话"),
        ("今晚八点半吃药", "12-30 20:30", "吃药"),
        ("二十分钟后关火", "12-30 12:30", "关火"),
        ("每周一早上九点开会", "01-04 09:00 1 Week [0]", "开会"),
    ] {
        let found = when(text, &now(), Expecting::Anything);
        assert_eq!((short(&found).as_str(), found.taken_from(text).as_str()), (expected, rest), "{text}");
    }
}

#[test]
fn a_number_that_is_no_time_makes_no_call() {
    for text in [
        "Look at 3 bugs",
        "Meet at 5 Main Street",
        "Write the weekly report",
        "Read every Monday's log",
        "Cut the talk to 20 minutes",
        "Fix localhost:8080",
        "Pin it at 2.30.1",
        "Have a look at a draft",
        "快一点回复",
        "写三点建议",
    ] {
        assert_eq!(when(text, &now(), Expecting::Anything).time, None, "{text}");
    }
}

#[test]
fn a_length_of_time_is_kept_to_the_second_across_a_clock_change() {
    let before = "2027-03-14T01:50:30-05:00".parse::<Timestamp>().unwrap();
    let found = when(
        "in 20 minutes",
        &before.to_zoned_datetime(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap()),
        Expecting::Anything,
    );
    assert_eq!((found.calls_at, short(&found).as_str()), (Some(before + 20.minutes()), "03-14 03:10"));
}

#[test]
fn where_a_time_is_expected_fewer_words_make_one() {
    for (text, expected) in
        [("snooze it for ten minutes", "12-30 12:20"), ("make it four", "12-30 16:00"), ("Thursday's better", "12-31")]
    {
        assert_eq!(short(&when(text, &now(), Expecting::ATime)), expected, "{text}");
    }
    for (text, expected) in [
        ("Fri 3pm", Some("01-01 15:00")),
        ("15", Some("01-15")),
        ("every Friday", Some("01-01 09:00 1 Week [4]")),
        ("3pm or so", None),
    ] {
        assert_eq!(when_alone(text, &now()).as_ref().map(short).as_deref(), expected, "{text}");
    }
}
