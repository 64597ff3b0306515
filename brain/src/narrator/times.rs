//! How Wilco says when something is due.

use jiff::{
    Timestamp,
    civil::{Date, Time},
};
use wilco_daemon::{
    ledger::TodayItem,
    spoken::{self, Expecting, due_date, without_outdated_day},
};
use wilco_model::{Repeat, RepeatUnit};

use super::{LONGEST_TITLE, Narrator, fill, shortened};

const WORKING_DAYS: [u8; 5] = [0, 1, 2, 3, 4];

impl Narrator {
    pub(super) fn date(&self, date: Date) -> String {
        let p = self.records;
        let (weekday, month) =
            (&p.weekdays[date.weekday().to_monday_zero_offset() as usize], &p.months[date.month() as usize - 1]);
        fill(&p.date, &[("weekday", weekday), ("month", month), ("day", &date.day().to_string())])
    }

    fn day(&self, date: Date) -> String {
        match date {
            _ if date == self.now.date() => self.records.today.clone(),
            _ if self.now.date().tomorrow().is_ok_and(|tomorrow| tomorrow == date) => self.records.tomorrow.clone(),
            _ => fill(&self.records.on_date, &[("date", &self.date(date))]),
        }
    }

    pub(super) fn time(&self, time: Time) -> String {
        time.strftime(&self.records.clock[usize::from(time.minute() != 0)]).to_string()
    }

    pub(super) fn repeat(&self, Repeat { every, unit, weekdays, .. }: &Repeat) -> String {
        let p = self.records;
        let named =
            Vec::from_iter(weekdays.iter().filter_map(|day| p.weekdays.get(usize::from(*day)).cloned())).join(&p.and);
        let interval = fill(&p.every[unit][usize::from(*every != 1)], &[("count", &every.to_string())]);
        match (*unit, *every) {
            (RepeatUnit::Week, 1) if *weekdays == WORKING_DAYS => fill(&p.on_weekdays, &[("days", &p.working_days)]),
            (RepeatUnit::Week, 1) if !named.is_empty() => fill(&p.on_weekdays, &[("days", &named)]),
            (RepeatUnit::Week, _) if !named.is_empty() => {
                format!("{interval} {}", fill(&p.on_date, &[("date", &named)]))
            }
            _ => interval,
        }
    }

    /// Such as "tomorrow at 3 pm" or "every Monday at 9 am".
    pub(super) fn moment(&self, due: Date, time: Time, repeat: Option<&Repeat>) -> String {
        let day = repeat.map_or_else(|| self.day(due), |repeat| self.repeat(repeat));
        fill(&self.records.at, &[("day", &day), ("time", &self.time(time))])
    }

    /// A title's "in 20 minutes" is soon untrue.
    pub(super) fn without_its_time(&self, title: &str) -> String {
        Some(spoken::when(title, &self.now, Expecting::Anything).taken_from(title))
            .filter(|rest| !rest.is_empty())
            .unwrap_or(title.to_owned())
    }

    pub(super) fn timed(&self, title: &str, moment: &str) -> String {
        fill(&self.records.timed, &[("text", &self.read_back(&self.without_its_time(title))), ("when", moment)])
    }

    pub fn snoozed(&self, until: Timestamp) -> String {
        let at = self.now.time_zone().to_datetime(until);
        fill(&self.phrases.snoozed, &[("when", &self.moment(at.date(), at.time(), None))])
    }

    /// With its day, unless its own words say that. "Friday" is another day once it has been moved, or the week has passed.
    pub(super) fn as_due(&self, TodayItem { title, due, time, repeat, .. }: &TodayItem) -> String {
        let (p, now) = (self.records, self.now.datetime());
        let Some(due) = *due else { return shortened(title, LONGEST_TITLE).to_owned() };
        let rest = without_outdated_day(title, due, now);
        let text = shortened(rest.as_deref().unwrap_or(title), LONGEST_TITLE);
        match time {
            Some(time) if repeat.is_some() || due >= now.date() => {
                self.timed(shortened(title, LONGEST_TITLE), &self.moment(due, *time, repeat.as_ref()))
            }
            _ if due < now.date() => fill(&p.overdue, &[("text", &self.without_its_time(text))]),
            _ if rest.is_none() && due_date(title, now).is_some() => text.to_owned(),
            _ => fill(&p.due_soon, &[("text", text), ("day", &self.day(due))]),
        }
    }
}
