//! How long understanding takes, what memory its model needs, and what the brain adds before a dialog model is asked.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::{
    fs,
    time::{Duration, Instant},
};

use serde_json::json;
use support::{Answer, Call, Model, Wilco, eventually, in_repository};
use wilco_pipeline::engines::meaning;

const RECORDS: usize = 1000;
const TURNS: usize = 500;
const SUBJECTS: [&str; 5] = ["checkout page", "monthly report", "login flow", "search box", "upload step"];
/// A person cannot answer sooner, and the last turn's writes have ended by then.
const REST: Duration = Duration::from_millis(50);

fn report(what: &str, mut delays: Vec<Duration>) {
    delays.sort();
    let at = |percent: usize| 1000.0 * delays[(delays.len() * percent).div_ceil(100) - 1].as_secs_f64();
    let ([median, p99, worst], count) = ([50, 99, 100].map(at), delays.len());
    println!("{what}, {count} turns: median {median:.2} ms, 99th percentile {p99:.2}, worst {worst:.2}");
}

/// With no speech models, so that the one for understanding is all that differs.
async fn start(config: &str, understands: bool) -> Wilco {
    let (pulled, mut wilco) = (Wilco::with_models("").await.models, Wilco::new(config).await);
    fs::create_dir(&wilco.models).unwrap();
    if understands {
        std::os::unix::fs::symlink(pulled.join(meaning::NAME), wilco.models.join(meaning::NAME)).unwrap();
    }
    wilco.up().await;
    eventually("the model", async || (wilco.get("/v1/status").await["voice"]["state"] != "loading").then_some(()))
        .await;
    wilco.project("shop").await;
    wilco
}

/// Returns once the daemon has taken them in.
async fn fill(wilco: &Wilco, numbers: std::ops::Range<usize>) {
    for (n, subject) in numbers.zip(SUBJECTS.iter().cycle()) {
        let memory = json!({"kind": "memory", "project": "shop", "text": format!("The {subject} has part {n}")});
        let to_do = json!({"kind": "obligation", "title": format!("Look at part {n} of the {subject}")});
        wilco.post("/v1/records", json!({"entries": [memory, to_do]})).await.unwrap();
    }
    let ticks =
        || fs::read_to_string(format!("/proc/{}/stat", wilco.pid())).unwrap().split(' ').nth(13).map(String::from);
    loop {
        let before = ticks();
        tokio::time::sleep(Duration::from_secs(2)).await;
        if ticks() == before {
            return;
        }
    }
}

/// From the first turn of each held-out talk leaving the client to the first words of its reply.
async fn replies(wilco: &Wilco) -> Vec<Duration> {
    let talks = fs::read_to_string(in_repository("realtime/tests/wilco/natural/held_out.txt")).unwrap();
    let mut delays = Vec::new();
    for (turns, _) in talks.lines().filter_map(|line| line.split_once("=>")) {
        let mut call = Call::text(wilco).await;
        tokio::time::sleep(REST).await;
        let sent = Instant::now();
        call.type_in(turns.split('|').next().unwrap().trim()).await;
        call.expect("reply").await;
        delays.push(sent.elapsed());
        for card in wilco.get("/v1/cards").await.as_array().unwrap() {
            wilco.answer(card, "reject").await;
        }
    }
    delays
}

#[tokio::main]
async fn main() {
    for (understands, with) in [(false, "Without"), (true, "With")] {
        println!("{with} the model for understanding");
        let wilco = start("", understands).await;
        for numbers in [0..30, 30..RECORDS] {
            fill(&wilco, numbers.clone()).await;
            report(&format!("  To the reply, with {} to-dos and memories", numbers.end), replies(&wilco).await);
            println!("  Memory: {:.0} MB", wilco.megabytes());
        }
        let model = Model::answering([Answer::words("It is slow because each row makes a query of its own.")]).await;
        let wilco = start(&format!("pricing.m = [1, 1]\n{}", model.config), understands).await;
        fill(&wilco, 0..RECORDS).await;
        let (mut call, mut delays) = (Call::text(&wilco).await, Vec::new());
        for subject in SUBJECTS.iter().cycle().take(TURNS) {
            tokio::time::sleep(REST).await;
            let sent = Instant::now();
            call.ask(&format!("Why is the {subject} in shop so slow on large accounts?")).await;
            delays.extend(model.last_asked_at().and_then(|at| at.checked_duration_since(sent)));
            call.unread.clear();
        }
        let size = model.requests().pop().unwrap().to_string().len();
        report(&format!("  To the dialog model's server, with up to {size} bytes"), delays);
    }
}
