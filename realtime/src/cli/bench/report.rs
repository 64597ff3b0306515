//! The figures of a run. What could not be measured is null, or "unknown".

use std::fmt::{self, Display};

use serde::Serialize;
use wilco_pipeline::words;

use super::usage::Usage;
use crate::wire::Timing;

#[derive(Default, Serialize)]
pub struct Turn {
    pub clip: String,
    pub seconds: f64,
    /// From the clip's last loud frame to the reply's first audio.
    pub delay_ms: Option<u32>,
    /// Wilco made a sound before that frame.
    pub cut_in: bool,
    /// How often a speaker playing in real time would have run out in the middle of an utterance.
    pub gaps: usize,
    pub memory_mb: Option<u64>,
    pub stages: Option<Timing>,
    pub said: Option<String>,
    pub heard: String,
}

#[derive(Serialize)]
pub struct Report {
    delays: Vec<Delay>,
    word_error_percent: Option<f64>,
    cut_ins: usize,
    unanswered: usize,
    playback_gaps: usize,
    resources: Option<Resources>,
    turns: Vec<Turn>,
}

#[derive(Serialize)]
struct Delay {
    stage: &'static str,
    median_ms: Option<u32>,
    p90_ms: Option<u32>,
}

#[derive(Serialize)]
struct Resources {
    cpu_seconds_a_minute_talking: f64,
    cpu_seconds_a_minute_silent: f64,
    memory_at_start_mb: u64,
    memory_at_end_mb: u64,
    peak_memory_mb: u64,
}

impl Report {
    /// `usage` is from before the turns, after them, and after the silence.
    pub fn new(turns: Vec<Turn>, usage: Option<[Usage; 3]>) -> Self {
        let delay = |stage, of: fn(&Turn) -> Option<u32>| {
            let mut values: Vec<u32> = turns.iter().filter_map(of).collect();
            values.sort_unstable();
            let nearest_rank =
                |percent: usize| values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied();
            Delay { stage, median_ms: nearest_rank(50), p90_ms: nearest_rank(90) }
        };
        let scored = turns.iter().filter_map(|turn| Some((words(turn.said.as_ref()?), words(&turn.heard))));
        let counts = scored.map(|(said, heard)| (strsim::generic_levenshtein(&said, &heard), said.len()));
        let (errors, total) = counts.fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
        Self {
            delays: vec![
                delay("transcript", |turn| Some(turn.stages?.transcript_ms)),
                delay("first token", |turn| Some(turn.stages?.first_token_ms)),
                delay("turn committed", |turn| Some(turn.stages?.commit_ms)),
                delay("first audio sent", |turn| Some(turn.stages?.first_audio_ms)),
                delay("whole delay", |turn| turn.delay_ms),
            ],
            word_error_percent: (total > 0).then(|| 100.0 * errors as f64 / total as f64),
            cut_ins: turns.iter().filter(|turn| turn.cut_in).count(),
            unanswered: turns.iter().filter(|turn| turn.delay_ms.is_none()).count(),
            playback_gaps: turns.iter().map(|turn| turn.gaps).sum(),
            resources: usage.map(|[start, talked, end]| Resources {
                cpu_seconds_a_minute_talking: talked.cpu_seconds_a_minute_since(start),
                cpu_seconds_a_minute_silent: end.cpu_seconds_a_minute_since(talked),
                memory_at_start_mb: start.resident_mb,
                memory_at_end_mb: end.resident_mb,
                peak_memory_mb: end.peak_mb,
            }),
            turns,
        }
    }
}

fn known(value: Option<impl Display>) -> String {
    value.map_or("unknown".to_owned(), |value| value.to_string())
}

impl Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let delay = self.delay_ms.map_or("no answer".to_owned(), |ms| format!("{ms} ms"));
        write!(
            f,
            "{} ({:.1} s): {delay}{}: {}",
            self.clip,
            self.seconds,
            if self.cut_in { ", cut in" } else { "" },
            self.heard
        )
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:18} {:>7} {:>7}", "ms after speech", "median", "p90")?;
        for Delay { stage, median_ms, p90_ms } in &self.delays {
            writeln!(f, "{stage:18} {:>7} {:>7}", known(*median_ms), known(*p90_ms))?;
        }
        let errors = known(self.word_error_percent.map(|percent| format!("{percent:.1}%")));
        writeln!(
            f,
            "{} turns; word errors {errors}; cut in {}; unanswered {}; gaps in playback {}",
            self.turns.len(),
            self.cut_ins,
            self.unanswered,
            self.playback_gaps
        )?;
        let Some(r) = &self.resources else { return writeln!(f, "CPU and memory: not measured") };
        writeln!(
            f,
            "CPU seconds a minute: {:.1} talking, {:.2} silent",
            r.cpu_seconds_a_minute_talking, r.cpu_seconds_a_minute_silent
        )?;
        writeln!(
            f,
            "Memory: {} MB at the start, {} at the end, {} at the peak",
            r.memory_at_start_mb, r.memory_at_end_mb, r.peak_memory_mb
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_counted_by_word_or_character_and_unknowns_stay_unknown() {
        let turn = |said: &str, heard: &str, delay_ms| Turn {
            said: Some(said.into()),
            heard: heard.into(),
            delay_ms,
            ..Turn::default()
        };
        let turns = vec![
            turn("open the red door", "Open a red door.", Some(300)),
            turn("打开红门", "打开门", Some(100)),
            turn("go on", "", None),
        ];
        let report = Report::new(turns, None);
        assert_eq!((report.word_error_percent, report.unanswered), (Some(40.0), 1));
        assert_eq!(report.delays.iter().map(|d| (d.median_ms, d.p90_ms)).next_back(), Some((Some(100), Some(300))));
        assert!(report.delays[0].median_ms.is_none() && report.to_string().contains("unknown"));
    }
}
