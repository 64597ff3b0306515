//! Plays clips through the turn-taking and a real recogniser, faster than real time, and prints the wait after speech
//! against the turns that were cut into: `cargo run --release --example turn_score MODEL FOLDER...`.
//!
//! Each 16 kHz WAV or FLAC file is one turn, with its words in a `.txt` file beside it if they are known. Recognition
//! takes no time here. `WILCO_PATIENCE` lists the milliseconds to add to the wait, `WILCO_LONGEST_PAUSE` skips clips with
//! a pause of more milliseconds, and `WILCO_TERMS` names a file with one of a project's names on each line.

use std::{
    collections::HashMap,
    env,
    error::Error,
    fs,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::BoxStream};
use wilco_pipeline::{
    Event, Line, LineOptions, Mode, Output,
    audio::{Codec, FRAME, FRAME_MS, Format, file, loud_frames},
    engines::{
        EngineChoice, EngineError, EngineFactory, Engines, RECOGNITION_RATE, Recogniser, Recognition, Sound, Terms,
        Transcript, Voice,
        models::{DEFAULT_ENDPOINT, ModelStore},
        to_i16,
    },
    words,
};
use wilco_redact::Redacted;

/// After a clip, in frames.
const SILENCE: usize = 250;

/// Answers before the next frame comes, makes no captions, and remembers each pass for the next value.
struct AtOnce {
    recogniser: Arc<dyn Recogniser>,
    passes: Mutex<HashMap<(usize, u32), (Transcript, u128)>>,
}

impl Recogniser for AtOnce {
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        let key = (request.samples.len(), request.samples.iter().map(|sample| sample.abs()).sum::<f32>().to_bits());
        let (is_a_caption, began) = (request.more_to_come, Instant::now());
        let pass = || {
            let work = self.recogniser.recognise(request);
            let heard = tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(work));
            (heard.unwrap_or_default(), began.elapsed().as_millis())
        };
        let mut passes = self.passes.lock().unwrap_or_else(PoisonError::into_inner);
        let heard = if is_a_caption { Transcript::default() } else { passes.entry(key).or_insert_with(pass).0.clone() };
        std::future::ready(Ok(heard)).boxed()
    }
}

impl Voice for AtOnce {
    fn speak(&self, _: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
        futures_util::stream::empty().boxed()
    }
}

/// The frame of each commit, with its words.
fn commits(mut line: Line, samples: &[f32]) -> Result<Vec<(usize, String)>, Box<dyn Error>> {
    line.set_mode(Mode::HandsFree, Some(Format::negotiate(Codec::Pcm16, RECOGNITION_RATE)?))?;
    line.send(Event::SessionOpen(true));
    let mut commits = Vec::new();
    for (at, frame) in samples.as_chunks().0.iter().chain([&[0.0; FRAME]; SILENCE]).enumerate() {
        line.hear(frame.map(|sample| to_i16(sample).to_le_bytes()).as_flattened())?;
        while let Some(output) = tokio::task::unconstrained(line.next()).now_or_never() {
            match output {
                Output::Think { thought, .. } => line.send(Event::ThoughtEnded { thought }),
                Output::Commit { new_words, .. } => commits.push((at, new_words)),
                _ => {}
            }
        }
    }
    Ok(commits)
}

fn percentile(mut values: Vec<u64>, percent: usize) -> u64 {
    values.sort_unstable();
    values.get(values.len() * percent / 100).copied().unwrap_or_default()
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let choice =
        EngineChoice { recogniser: Some(arguments.next().ok_or("name a model, then folders")?), ..Default::default() };
    let usual = env::home_dir().unwrap_or_default().join(".cache/wilco/models");
    let folder = env::var_os("WILCO_MODELS").map_or(usual, PathBuf::from);
    let factory = EngineFactory::new(ModelStore { folder, endpoint: DEFAULT_ENDPOINT.into(), offline_source: None })?;

    let engine = Arc::new(AtOnce { recogniser: factory.recogniser(&choice, &|_| {}).await?, passes: Mutex::default() });
    let engines = Engines { recogniser: engine.clone(), voice: engine.clone(), calls: factory.scheduler.calls.clone() };
    let names = env::var_os("WILCO_TERMS").map(fs::read_to_string).transpose()?.unwrap_or_default();
    let terms = Arc::new(Terms::new(names.lines().map(str::to_owned)));
    let longest_pause: u64 = env::var("WILCO_LONGEST_PAUSE").map_or(Ok(u64::MAX), |ms| ms.parse())?;
    println!("folder, patience: wait at the median and 90th percentile, cut into, unanswered, word errors");
    for folder in arguments {
        let mut files = Vec::from_iter(fs::read_dir(&folder)?.flatten().map(|entry| entry.path()));
        files.retain(|file| file.extension().is_some_and(|it| it == "wav" || it == "flac"));
        files.sort();
        let mut clips = Vec::new();
        for file in files {
            let samples = file::read(&file)?.samples;
            let loud = loud_frames(samples.as_chunks::<FRAME>().0);
            if loud.windows(2).all(|pair| (pair[1] - pair[0] - 1) as u64 * FRAME_MS <= longest_pause) {
                clips.push((file, samples, loud.last().copied().unwrap_or_default()));
            }
        }
        for patience in env::var("WILCO_PATIENCE").unwrap_or("-100 0 100 200 400".into()).split(' ') {
            let (mut waits, mut cut_into, mut errors, mut said_words) = (Vec::new(), 0, 0, 0);
            for (file, samples, end) in &clips {
                let mut line = Line::new(LineOptions { patience_ms: patience.parse()?, ..LineOptions::default() });
                line.set_engines(engines.clone());
                line.set_terms(terms.clone());
                let (commits, end) = (commits(line, samples)?, *end);
                cut_into += usize::from(commits.iter().any(|(at, _)| *at <= end));
                waits.extend(commits.iter().find(|(at, _)| *at > end).map(|(at, _)| (at - end) as u64 * FRAME_MS));
                let heard = Vec::from_iter(commits.into_iter().map(|(_, words)| words)).join(" ");
                eprintln!("{}: {heard}", file.display());
                if let Ok(said) = fs::read_to_string(file.with_extension("txt")).map(|text| words(&text)) {
                    errors += strsim::generic_levenshtein(&said, &words(&heard));
                    said_words += said.len();
                }
            }
            let (turns, unanswered) = (clips.len(), clips.len() - waits.len());
            let [median, slow] = [50, 90].map(|percent| percentile(waits.clone(), percent));
            println!(
                "{folder}, {patience}: {median} ms, {slow} ms, {cut_into} of {turns}, {unanswered}, {errors} of {said_words}"
            );
        }
    }
    let passes =
        Vec::from_iter(engine.passes.lock().unwrap_or_else(PoisonError::into_inner).values().map(|pass| pass.1 as u64));
    println!("A pass took {} ms at the median.", percentile(passes, 50));
    Ok(())
}
