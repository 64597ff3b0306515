//! Finds out when a usage limit resets, from the vendor's own notice of it.

use std::sync::LazyLock;

use jiff::{SignedDuration, Span, Timestamp, civil::Date, tz::TimeZone};
use regex::Regex;
use wilco_model::{Hold, Wait};
use wilco_redact::pattern;

const GUESS: SignedDuration = SignedDuration::from_hours(1);

static SECONDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\|(\d{10})\b"));
static SPAN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:again|retry|resets?) (?:in|after) ((?:\d[\d.]* ?[dhms][a-z]*,? ?)+)"));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let day = r"(?:(?<month>[A-Z][a-z]{2})[a-z]* (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?";
    let time = r"(?<hour>\d{1,2})(?::(?<minute>\d\d))? ?(?<half>[aApP][mM])?(?: \((?<zone>[\w/+-]+)\))?";
    pattern(&format!(r"(?:again|resets?)(?: at| on)? {day}{time}"))
});

fn by_the_clock(notice: &str, now: Timestamp, own: &TimeZone) -> Option<Timestamp> {
    let found = CLOCK.captures(notice).filter(|found| found.name("minute").or(found.name("half")).is_some())?;
    let part = |name| found.name(name).map(|part| part.as_str());
    let zone = part("zone").map_or(Some(own.clone()), |zone| TimeZone::get(zone).ok())?;
    let today = zone.to_datetime(now).date();
    let (hour, minute): (i8, i8) = (part("hour")?.parse().ok()?, part("minute").unwrap_or("0").parse().ok()?);
    let hour = part("half").map_or(hour, |half| hour % 12 + if half.eq_ignore_ascii_case("pm") { 12 } else { 0 });
    let days = match part("month").zip(part("day")) {
        Some((month, day)) => {
            [0, 1].map(|later| Date::strptime("%Y %b %d", format!("{} {month} {day}", today.year() + later)).ok())
        }
        None => [Some(today), today.tomorrow().ok()],
    };
    let time = jiff::civil::Time::new(hour, minute, 0, 0).ok()?;
    let moments = days.into_iter().flatten().filter_map(|day| zone.to_timestamp(day.to_datetime(time)).ok());
    // The seconds were left out, so the limit may last to the end of that minute.
    moments.map(|at| at + SignedDuration::from_mins(1)).find(|at| *at > now)
}

/// `told` is what the agent's protocol said, if anything.
pub fn offer(notice: &str, told: Option<Timestamp>, now: Timestamp, zone: &TimeZone) -> Hold {
    let in_seconds = || Timestamp::from_second(SECONDS.captures(notice)?[1].parse().ok()?).ok();
    let after_a_span = || {
        let span: Span = SPAN.captures(notice)?[1].trim_end_matches([',', ' ']).parse().ok()?;
        zone.to_timestamp(zone.to_datetime(now).checked_add(span).ok()?).ok()
    };
    let said = [told, in_seconds(), after_a_span(), by_the_clock(notice, now, zone)];
    let known = said.into_iter().flatten().find(|at| *at > now);
    let until = known.unwrap_or(now + GUESS);
    let local = zone.to_datetime(until);
    let time = local
        .strftime(if local.date() == zone.to_datetime(now).date() { "%H:%M" } else { "%Y-%m-%d %H:%M" })
        .to_string();
    Hold::UsageLimit { wait: Wait { until, time }, is_known: known.is_some() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reset_is_read_in_each_vendors_words_or_said_to_be_unknown() {
        let (now, zone) = ("2026-12-31T13:00:00Z".parse().unwrap(), TimeZone::fixed(jiff::tz::offset(1)));
        for (notice, expected) in [
            ("You've hit your limit · resets 5pm", Some("17:01")),
            ("You've hit your limit · resets 3:30am (UTC)", Some("2027-01-01 04:31")),
            ("Weekly limit reached · resets Jan 4, 12pm", Some("2027-01-04 12:01")),
            ("You've hit your usage limit. Try again at Jan 2nd, 2027 9:05 AM.", Some("2027-01-02 09:06")),
            ("Upgrade, or try again in 2 days 3 hours 5 minutes.", Some("2027-01-02 17:05")),
            ("Your quota will reset after 1h2m3s.", Some("15:02")),
            ("Usage limit reached|1798729200", Some("16:00")),
            ("Usage limit reached|1000000000", None),
            ("Try again 3 times, or try again at 99:99", None),
            ("API Error: 429", None),
        ] {
            let Hold::UsageLimit { wait, is_known } = offer(notice, None, now, &zone) else { panic!() };
            assert_eq!((&*wait.time, is_known), (expected.unwrap_or("15:00"), expected.is_some()), "{notice}");
        }
    }
}
