//! How soon `/health` answers, and then 10 sockets, one of them talking, beside 5 running tasks. Linux only.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::{
    fs,
    process::Stdio,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt, future::join_all};
use rustix::process::Signal;
use serde_json::{Value, json};
use support::{Answer, Call, Model, Wilco};
use tokio_tungstenite::{connect_async_with_config, tungstenite::Message};
use wilco_pipeline::engines::{RECOGNITION_RATE, to_i16};

const LAUNCHES: usize = 20;
const SOCKETS: usize = 10;
const TASKS: usize = 5;
const FRAME: Duration = Duration::from_millis(20);
const FRAME_SAMPLES: usize = RECOGNITION_RATE as usize / 50;
/// A question, its answer, and a rest.
const FRAMES_A_TURN: usize = 500;
const FRAMES_A_PING: usize = 10;

#[derive(Debug, Default)]
struct Counts {
    pings: usize,
    pongs: usize,
    spoken: usize,
    heard_whole: usize,
    answered: usize,
    audio_frames: usize,
    /// Frames that came after the one before had been played.
    late_frames: usize,
    errors: usize,
}

#[tokio::main]
async fn main() {
    let minutes: usize = std::env::var("WILCO_SOAK_MINUTES").map_or(10, |minutes| minutes.parse().unwrap());
    let model = Model::answering([Answer::words("It has no weather. There is no air there to carry any.")]).await;
    let agent = Wilco::agent(json!([{"poll": "git status", "ms": 500}]));
    let params = format!("[params]\nparallel_tasks = {TASKS}\nmax_turns = 1000000\nactive_minutes = 1000\n");
    let mut wilco = Wilco::with_voice(&format!("{agent}{params}{}", model.config)).await;
    for name in (0..TASKS).map(|number| format!("shop{number}")) {
        wilco.project(&name).await;
        wilco.start_task(&name).await;
    }
    let watch = async {
        for minute in 1..=minutes {
            tokio::time::sleep(Duration::from_secs(60)).await;

            let handles = fs::read_dir(format!("/proc/{}/fd", wilco.pid())).unwrap().count();
            let tasks = wilco.get("/v1/tasks").await;
            let running = tasks.as_array().unwrap().iter().filter(|task| task["state"] == "running").count();
            println!("minute {minute}: {:.0} MB, {handles} file handles, {running} tasks running", wilco.megabytes());
        }
    };
    let sockets = join_all((0..SOCKETS).map(|number| hold(&wilco, number == 0, minutes * 60 * 50)));
    let (counts, ()) = tokio::join!(sockets, watch);
    let sum = |count: fn(&Counts) -> usize| counts.iter().map(count).sum::<usize>();
    println!("all sockets: {} pings, {} pongs, {} errors", sum(|it| it.pings), sum(|it| it.pongs), sum(|it| it.errors));
    let Counts { spoken, heard_whole, answered, audio_frames, late_frames, .. } = counts[0];
    println!(
        "talking: {spoken} turns, {heard_whole} heard whole, {answered} answered; {late_frames} of {audio_frames} frames late"
    );

    wilco.stop(Signal::TERM).await;
    let mut waits = Vec::new();
    for _ in 0..LAUNCHES {
        waits.push(launch(&wilco).await);
    }
    waits.sort_unstable();
    println!("launch to /health, of {LAUNCHES}: median {:.0?}, worst {:.0?}", waits[LAUNCHES / 2], waits[LAUNCHES - 1]);
}

/// On the folder that the soak has left, with its tasks to resume.
async fn launch(wilco: &Wilco) -> Duration {
    let (request, started) = (wilco.request(reqwest::Method::GET, "/health"), Instant::now());
    let mut daemon =
        wilco.command(&["up", "--no-open", "--port", &wilco.port.to_string()]).stderr(Stdio::null()).spawn().unwrap();
    while !request.try_clone().unwrap().send().await.is_ok_and(|answer| answer.status().is_success()) {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    let wait = started.elapsed();
    wilco.run(&["down"]).await;
    daemon.wait().await.map(|_| wait).unwrap()
}

async fn hold(wilco: &Wilco, talks: bool, frames: usize) -> Counts {
    let url = format!("ws://127.0.0.1:{}/v1/call?token={}", wilco.port, wilco.token);
    let (mut socket, _) = connect_async_with_config(url, None, true).await.unwrap();
    let (text, mode) = (|message: Value| Message::text(message.to_string()), if talks { "hands_free" } else { "text" });
    let audio = json!({"codec": "pcm16", "rate": RECOGNITION_RATE});
    socket.send(text(json!({"type": "hello", "protocol": 1, "mode": mode, "audio": audio}))).await.unwrap();
    let mut turn = Call::clip("question");
    turn.resize(FRAMES_A_TURN * FRAME_SAMPLES, 0.0);
    let (mut counts, mut pace, mut sent) = (Counts::default(), tokio::time::interval(FRAME), 0);
    // The utterance that is playing, when it began, and when its sound runs out.
    let mut playing: Option<(u32, Instant, Instant)> = None;
    // A second more, for the last answers.
    while sent < frames + 50 {
        tokio::select! {
            _ = pace.tick() => {
                let (at, mut out) = (sent % FRAMES_A_TURN, Vec::new());
                if talks && sent < frames {
                    counts.spoken += usize::from(at == 0);
                    let samples = turn[at * FRAME_SAMPLES..][..FRAME_SAMPLES].iter();
                    out.push(Message::binary(Vec::from_iter(samples.flat_map(|&sample| to_i16(sample).to_le_bytes()))));
                }
                if sent % FRAMES_A_PING == 0 && sent < frames {
                    counts.pings += 1;
                    out.push(text(json!({"type": "ping"})));
                    out.extend(playing.map(|(utterance, began, ends)| {
                        text(json!({"type": "played", "utterance": utterance, "ms": (Instant::now().min(ends) - began).as_millis()}))
                    }));
                }
                for message in out {
                    socket.send(message).await.unwrap();
                }
                sent += 1;
            }
            frame = socket.next() => match frame.unwrap().unwrap() {
                Message::Binary(bytes) => {
                    let ((number, sound), now) = (bytes.split_first_chunk().unwrap(), Instant::now());
                    let number = u32::from_be_bytes(*number);
                    let (_, began, ends) = playing.filter(|(utterance, ..)| *utterance == number).unwrap_or((number, now, now));
                    counts.audio_frames += 1;
                    counts.late_frames += usize::from(now > ends);
                    let length = Duration::from_secs(sound.len() as u64 / 2) / RECOGNITION_RATE;
                    playing = Some((number, began, ends.max(now) + length));
                }
                Message::Text(message) => {
                    let message: Value = message.parse().unwrap();
                    let words = message["text"].as_str().unwrap_or_default().to_lowercase();
                    counts.pongs += usize::from(message["type"] == "pong");
                    counts.errors += usize::from(message["type"] == "error");
                    counts.answered += usize::from(message["type"] == "reply" && words.contains("carry any"));
                    counts.heard_whole += usize::from(message["final"] == true && words.starts_with("tell me about the weather on the moon"));
                }
                _ => {}
            },
        }
    }
    counts
}
