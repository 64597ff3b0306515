//! The three breakers: active time, turns and cost. A plain state machine.

use std::time::{Duration, Instant};

use wilco_agents::Usage;
use wilco_model::{Limits, Reason, Spent};

/// How usage becomes money.
#[derive(Clone, Copy)]
pub struct Rates {
    /// The user's own, for a million tokens in and a million out.
    pub tokens: Option<[f64; 2]>,
    pub dollar: f64,
    /// For an agent that is billed, and does not say how much.
    pub dollars_for_tokens: Option<[f64; 2]>,
}

impl Default for Rates {
    fn default() -> Self {
        Self { tokens: None, dollar: 1.0, dollars_for_tokens: None }
    }
}

impl Rates {
    pub fn cost(self, usage: Usage) -> Option<f64> {
        let by_tokens = |[i, o]: [f64; 2]| (i * usage.input_tokens as f64 + o * usage.output_tokens as f64) / 1e6;
        let dollars = usage.cost.or(self.dollars_for_tokens.map(by_tokens));
        self.tokens.map(by_tokens).or(dollars.map(|dollars| dollars * self.dollar))
    }
}

pub struct Meter {
    limits: Limits,
    rates: Rates,
    before: Spent,
    spent: Spent,
    running_since: Option<Instant>,
}

impl Meter {
    pub fn new(limits: Limits, rates: Rates, before: Spent, spent: Spent) -> Self {
        Self { limits, rates, before, spent, running_since: None }
    }

    pub fn set_running(&mut self, running: bool, now: Instant) {
        (self.spent, self.running_since) = (self.spent(now), running.then_some(now));
    }

    pub fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub fn count_turn(&mut self) {
        self.spent.turns += 1;
    }

    pub fn count_usage(&mut self, usage: Usage) {
        let Spent { input_tokens, output_tokens, cost, .. } = &mut self.spent;
        *input_tokens = input_tokens.saturating_add(usage.input_tokens);
        *output_tokens = output_tokens.saturating_add(usage.output_tokens);
        *cost = self.rates.cost(usage).map(|more| more + cost.unwrap_or_default()).or(*cost);
    }

    pub fn spent(&self, now: Instant) -> Spent {
        let running = self.running_since.map_or(0.0, |since| (now - since).as_secs_f64());
        Spent { active_seconds: self.spent.active_seconds + running, ..self.spent }
    }

    pub fn dollars_left(&self) -> f64 {
        (self.cost_left() / self.rates.dollar).max(0.01)
    }

    pub fn time_left(&self, now: Instant) -> Duration {
        let used = self.spent(now).active_seconds - self.before.active_seconds;
        Duration::try_from_secs_f64(60.0 * self.limits.active_minutes - used).unwrap_or_default()
    }

    /// The limit that has been passed.
    pub fn tripped(&self, now: Instant) -> Option<Reason> {
        let Limits { active_minutes, turns, cost, currency } = self.limits.clone();
        match () {
            () if self.cost_left() < 0.0 => Some(Reason::CostCap { cost, currency }),
            () if self.spent.turns - self.before.turns > turns => Some(Reason::TurnLimit { turns }),
            () if self.time_left(now).is_zero() => Some(Reason::TimeLimit { minutes: active_minutes }),
            () => None,
        }
    }

    fn cost_left(&self) -> f64 {
        self.limits.cost - (self.spent.cost.unwrap_or_default() - self.before.cost.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits() -> Limits {
        Limits { active_minutes: 45.0, turns: 80, cost: 20.0, currency: "USD".into() }
    }

    #[test]
    fn the_clock_stops_while_the_user_is_asked() {
        let (start, mut meter) =
            (Instant::now(), Meter::new(limits(), Rates::default(), Spent::default(), Spent::default()));
        let at = |minutes| start + Duration::from_mins(minutes);
        [(true, 0), (false, 40), (true, 600)]
            .into_iter()
            .for_each(|(running, minute)| meter.set_running(running, at(minute)));
        assert_eq!((meter.tripped(at(604)), meter.time_left(at(604))), (None, Duration::from_mins(1)));
        assert!(meter.tripped(at(605)).unwrap().to_string().contains("45 active minutes"));
    }

    #[test]
    fn cost_is_unknown_until_it_is_priced_and_counts_from_the_last_retry() {
        let now = Instant::now();
        for (billed, tokens, dollars_for_tokens, cost, trips) in [
            (None, None, None, None, false),
            (None, None, Some([1.0, 2.0]), Some(28.0), true),
            (Some(3.0), None, Some([1.0, 2.0]), Some(21.0), true),
            (Some(3.0), Some([2.0, 8.0]), None, Some(12.0), false),
        ] {
            let usage = Usage { input_tokens: 2_000_000, output_tokens: 1_000_000, cost: billed };
            let rates = Rates { tokens, dollar: 7.0, dollars_for_tokens };
            let mut meter = Meter::new(limits(), rates, Spent::default(), Spent::default());
            meter.count_usage(usage);
            assert_eq!((meter.spent(now).cost, meter.tripped(now).is_some()), (cost, trips));
            assert_eq!(Meter::new(limits(), Rates::default(), meter.spent(now), meter.spent(now)).tripped(now), None);
        }
    }
}
