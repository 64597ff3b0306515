//! The machine against a scripted world: a microphone, engines, a brain and a speaker, stepped one frame at a time.

mod barge_in;
mod ending;
mod simulation;

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use wilco_engines::Sound;
use wilco_redact::Redactor;

use super::*;
use crate::audio::FRAME_MS;

/// Each spoken word, ours or the user's, lasts this long.
const WORD_MS: u64 = 320;

#[derive(Default)]
struct Playback {
    received_ms: f64,
    played_ms: f64,
    paused: bool,
}

struct World {
    dialogue: Dialogue,
    start: Instant,
    ms: u64,
    /// The word that ends at each microphone frame.
    tape: Vec<Option<String>>,
    /// Inputs that are on their way, by arrival time. Cancelled work still arrives, as it may in life.
    due: BTreeMap<(u64, usize), Input>,
    scheduled: usize,
    playback: BTreeMap<u32, Playback>,
    log: Vec<(u64, Output)>,
    recognitions: Vec<Range<u64>>,
    favoured: Vec<String>,

    loudness: f32,
    is_voiced: bool,
    /// The detector finds no voice, and has stopped taking the sound for speech.
    whispers: bool,
    recognition_ms: u64,
    thinking_ms: u64,
    synthesis_ms: u64,
    /// What the recogniser makes of sound with no words.
    invented: &'static str,
    doubtful: bool,
    odds_of_end: Option<f32>,
    /// `{}` stands for the thought's number.
    reply: &'static str,
    /// The brain asks to act, and replies only once it may.
    uses_a_tool: bool,
    can_be_taken_back: bool,
    speaker_works: bool,
    awaiting_permission: HashMap<u32, String>,
}

impl World {
    fn new(mode: Mode) -> Self {
        let start = Instant::now();
        let mut world = Self {
            dialogue: Dialogue::new(Redactor::default(), start),
            start,
            ms: 0,
            tape: Vec::new(),
            due: BTreeMap::new(),
            scheduled: 0,
            playback: BTreeMap::new(),
            log: Vec::new(),
            recognitions: Vec::new(),
            favoured: Vec::new(),
            loudness: 1.0,
            is_voiced: false,
            whispers: false,
            recognition_ms: 100,
            thinking_ms: 20,
            synthesis_ms: 50,
            invented: "",
            doubtful: false,
            odds_of_end: None,
            reply: "Alpha is first. Bravo is second. Charlie is third.",
            uses_a_tool: false,
            can_be_taken_back: false,
            speaker_works: true,
            awaiting_permission: HashMap::new(),
        };
        world.dialogue.set_mode(mode, false, start);
        world.input(Input::VoiceReady(mode != Mode::Text));
        world.send(Event::SessionOpen(true));
        world
    }

    fn now(&self) -> Instant {
        self.start + Duration::from_millis(self.ms)
    }

    fn send(&mut self, event: Event) {
        self.input(Input::Event(event));
    }

    fn after(&mut self, delay: u64, input: Input) {
        self.scheduled += 1;
        self.due.insert((self.ms + delay, self.scheduled), input);
    }

    fn input(&mut self, input: Input) {
        let effects = self.dialogue.handle(input, self.now());
        self.perform(effects);
    }

    fn perform(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Recognise(Pass { job, frames, likely_words, .. }) => {
                    self.favoured.extend_from_slice(likely_words);
                    let words: Vec<_> =
                        self.tape[frames.start as usize..frames.end as usize].iter().flatten().cloned().collect();
                    let text = if words.is_empty() { self.invented.into() } else { words.join(" ") };
                    let transcript = Transcript { text, doubtful: self.doubtful, odds_of_end: self.odds_of_end };
                    self.recognitions.push(frames);
                    self.after(self.recognition_ms, Input::Recognised { job, transcript });
                }
                Effect::Synthesise { job, text } => {
                    let samples = vec![0.0; text.as_str().split(' ').count() * WORD_MS as usize];
                    self.after(self.synthesis_ms, Input::Sound { job, sound: Sound { rate: 1000, samples } });
                    self.after(self.synthesis_ms, Input::Synthesised { job, succeeded: true });
                }
                Effect::Play { utterance, sound } => {
                    self.playback.entry(utterance).or_default().received_ms += sound.samples.len() as f64
                }
                Effect::CancelRecognition(_) | Effect::StopSynthesis => {}
                Effect::Output(output) => {
                    self.react(&output);
                    self.log.push((self.ms, output));
                }
            }
        }
    }

    fn react(&mut self, output: &Output) {
        match *output {
            Output::Think { thought, .. } => {
                let reply = self.reply.replace("{}", &thought.to_string());
                if self.can_be_taken_back {
                    self.after(0, Input::Event(Event::CanBeTakenBack { thought }));
                }
                if self.uses_a_tool {
                    self.awaiting_permission.insert(thought, reply);
                    self.after(self.thinking_ms, Input::Event(Event::WantsToAct { thought }));
                } else {
                    self.answer(thought, &reply);
                }
            }
            Output::Act { thought } => {
                let reply = self.awaiting_permission.remove(&thought).expect("a tool ran twice");
                self.answer(thought, &reply);
            }
            Output::Pause(utterance) => self.playback.entry(utterance).or_default().paused = true,
            Output::Resume(utterance) => self.playback.entry(utterance).or_default().paused = false,
            Output::Flush { utterance, .. } => _ = self.playback.remove(&utterance),
            _ => {}
        }
    }

    fn answer(&mut self, thought: u32, reply: &str) {
        for (i, word) in (0..).zip(reply.split_inclusive(' ')) {
            self.after(self.thinking_ms + i, Input::Event(Event::Words { thought, text: word.into() }));
        }
        self.after(self.thinking_ms + 100, Input::Event(Event::ThoughtEnded { thought }));
    }

    /// One frame of time. With no frame, the microphone has stopped.
    fn step(&mut self, frame: Option<(bool, Option<&str>)>) {
        self.ms += FRAME_MS;
        if let Some((speech, word)) = frame {
            self.tape.push(word.map(str::to_owned));
            let energy = self.loudness * if word.is_some() { 0.5 } else { 1.0 };
            let (like_speech, speech) = (speech, speech && !self.whispers);
            self.input(Input::Frame(Frame {
                speech,
                like_speech,
                energy,
                breath_energy: energy,
                pitch: (speech && self.is_voiced).then_some(120.0),
            }));
        }
        while let Some(due) = self.due.first_entry().filter(|due| due.key().0 <= self.ms) {
            let input = due.remove();
            self.input(input);
        }
        let playing = self.playback.iter_mut().find(|(_, playback)| playback.played_ms < playback.received_ms);
        if let Some((&utterance, playback)) = playing.filter(|(_, playback)| self.speaker_works && !playback.paused) {
            playback.played_ms = playback.received_ms.min(playback.played_ms + FRAME_MS as f64);
            let ms = playback.played_ms;
            self.send(Event::Played { utterance, ms });
        }
        if self.dialogue.deadline().is_some_and(|deadline| deadline <= self.now()) {
            self.input(Input::Tick);
        }
    }

    fn say(&mut self, text: &str) {
        for word in text.split(' ') {
            self.say_briefly(word, WORD_MS);
        }
    }

    fn say_briefly(&mut self, word: &str, ms: u64) {
        self.is_voiced = true;
        self.noise(ms - FRAME_MS);
        self.step(Some((true, Some(word))));
        self.is_voiced = false;
    }

    fn noise(&mut self, ms: u64) {
        (0..ms / FRAME_MS).for_each(|_| self.step(Some((true, None))));
    }

    fn silence(&mut self, ms: u64) {
        (0..ms / FRAME_MS).for_each(|_| self.step(Some((false, None))));
    }

    fn no_frames(&mut self, ms: u64) {
        (0..ms / FRAME_MS).for_each(|_| self.step(None));
    }

    fn all<T>(&self, pick: impl Fn(&Output) -> Option<T>) -> Vec<T> {
        self.log.iter().filter_map(|(_, output)| pick(output)).collect()
    }

    fn count(&self, matches: impl Fn(&Output) -> bool) -> usize {
        self.log.iter().filter(|(_, output)| matches(output)).count()
    }

    fn time_of(&self, matches: impl Fn(&Output) -> bool) -> u64 {
        self.log.iter().find(|(_, output)| matches(output)).expect("it never happened").0
    }

    fn commits(&self) -> Vec<(u32, &str)> {
        let commits = self.log.iter().filter_map(|(_, output)| match output {
            Output::Commit { turn, new_words, .. } => Some((*turn, new_words.as_str())),
            _ => None,
        });
        commits.collect()
    }

    fn asked(&self) -> Vec<String> {
        self.all(|output| if let Output::Think { text, .. } = output { Some(text.clone()) } else { None })
    }

    /// What was heard of each utterance that began, and whether that was all of it.
    fn heard(&self) -> Vec<(String, bool)> {
        self.all(|output| match output {
            Output::Finished(finished) if finished.began => Some((finished.heard.clone(), finished.whole)),
            _ => None,
        })
    }

    fn whole_reply(&self) -> (String, bool) {
        (self.reply.to_owned(), true)
    }
}

fn is_reply(output: &Output) -> bool {
    matches!(output, Output::Reply { .. })
}

fn is_commit(output: &Output) -> bool {
    matches!(output, Output::Commit { .. })
}

fn is_act(output: &Output) -> bool {
    matches!(output, Output::Act { .. })
}
