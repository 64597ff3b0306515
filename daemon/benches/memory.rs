//! Today, a turn's context and a hard forget at two sizes of ledger and memory, and the grounding of a large repository.
#![allow(clippy::unwrap_used)]

use std::{
    cell::Cell,
    fs,
    path::Path,
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use wilco_daemon::{Daemon, Home, audit::Actor, backups, grounding::Depth, projects::NewProject, tasks::MergeRefusal};

const OPEN_ITEMS: usize = 200;
const VOCABULARY: f64 = 20_000.0;
const SAMPLES: usize = 400;
const FILES: usize = 50_000;
const BETWEEN_PROBES: Duration = Duration::from_millis(10);

/// Seeded words, a few of them very common and most of them rare, as in speech.
struct Words(u64);

impl Words {
    fn sentence(&mut self) -> String {
        let word = |_| {
            self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            format!("w{}", VOCABULARY.powf((self.0 >> 40) as f64 / f64::from(1 << 24)) as u32)
        };
        (0..10).map(word).collect::<Vec<_>>().join(" ")
    }
}

fn git(repository: &Path, line: &str) {
    let mut git = Command::new("git");
    git.current_dir(repository).args(["-c", "user.name=Bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]);
    assert!(git.args(line.split(' ')).output().unwrap().status.success());
}

fn repository(folder: &Path, files: usize) {
    for n in 0..files {
        let file = folder.join(format!("shop/part{}/module{}/file{n}.rs", n % 50, n % 1000));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, format!("pub fn number() -> usize {{ {n} }}\n")).unwrap();
    }
    fs::write(folder.join("shop/README.md"), "# Shop\n\nIt sells kites.\n").unwrap();
    ["init -b main", "add -A", "commit -q -m Start"].iter().for_each(|line| git(&folder.join("shop"), line));
}

fn open(folder: &Path) -> Daemon {
    let home = Home::new(&folder.join("data"));
    fs::create_dir(home.root()).unwrap();
    fs::write(home.config(), format!("projects.roots = [{folder:?}]")).unwrap();
    let daemon = Daemon::open(home, Arc::new(jiff::Timestamp::now), "/nonexistent".as_ref()).unwrap();
    tokio::spawn(daemon.grounding.clone().run_grounding(None));
    daemon
}

/// Returns once it has been read.
async fn add_project(daemon: &Daemon, folder: &Path) {
    let project = NewProject { path: folder.join("shop"), verify: Vec::new(), terms: Default::default() };
    daemon.add_project(project, Actor::user("bench")).await.unwrap();
    daemon.grounding.learning().wait_for(|all| all.is_empty()).await.unwrap();
}

async fn p95(mut work: impl AsyncFnMut()) -> f64 {
    let mut times = Vec::new();
    for _ in 0..SAMPLES {
        let began = Instant::now();
        work().await;
        times.push(began.elapsed());
    }
    times.sort();
    times[SAMPLES * 95 / 100].as_secs_f64() * 1000.0
}

/// Does `work` again and again until the forget is over. Returns the longest that it took.
async fn longest_of(is_over: &Cell<bool>, mut work: impl AsyncFnMut()) -> Duration {
    let mut longest = Duration::ZERO;
    while !is_over.get() {
        let began = Instant::now();
        work().await;
        longest = longest.max(began.elapsed());
        tokio::time::sleep(BETWEEN_PROBES).await;
    }
    longest
}

/// Forgets an old memory, which is in a backup too. A turn reads its context and saves its exchange, and a ruling is
/// one durable write with an audit entry.
async fn forget_under_load(daemon: &Daemon, words: &mut Words) -> (Duration, [Duration; 2]) {
    let query = json!({"shelf": "trusted", "limit": 1, "offset": 5000});
    let old = daemon.records(serde_json::from_value(query).unwrap()).await.unwrap().remove(0);
    backups::take(daemon.home(), backups::BackupReason::Manual, jiff::Timestamp::now(), None).unwrap();
    let (is_over, mut number) = (Cell::new(false), 0);
    let forget = async {
        let began = Instant::now();
        daemon.forgetting.forget_plan(old.id.clone()).await.unwrap();
        daemon.forgetting.forget(old.id, Vec::new(), Actor::user("bench")).await.unwrap();
        is_over.set(true);
        began.elapsed()
    };
    let turn = longest_of(&is_over, async || {
        daemon.memories.context(Some("shop".into()), words.sentence()).await.unwrap();
        number += 1;
        daemon.transcripts.save_exchange("bench".into(), number, json!({"user": words.sentence()})).await.unwrap();
    });
    let refuse =
        async || daemon.tasks.record_refused_merge(None, MergeRefusal::Spoken, Actor::user("bench")).await.unwrap();
    let (took, turn, ruling) = tokio::join!(forget, turn, longest_of(&is_over, refuse));
    (took, [turn, ruling])
}

async fn at_size(size: usize) -> [f64; 2] {
    let (folder, mut words) = (tempfile::tempdir().unwrap(), Words(1));
    repository(folder.path(), 1);
    let daemon = open(folder.path());
    add_project(&daemon, folder.path()).await;
    for start in (0..size).step_by(25) {
        let pair = |n: usize| {
            let (status, project) = (
                if n.is_multiple_of(size / OPEN_ITEMS) { "open" } else { "resolved" },
                (!n.is_multiple_of(10)).then_some("shop"),
            );
            [
                json!({"kind": "obligation", "title": words.sentence(), "status": status}),
                json!({"kind": "memory", "text": words.sentence(), "project": project}),
            ]
        };
        let entries: Vec<Value> = (start..start + 25).flat_map(pair).collect();
        daemon.editor.add_records(serde_json::from_value(entries.into()).unwrap(), Actor::user("bench")).await.unwrap();
    }
    let today = p95(async || assert_eq!(daemon.today().await.unwrap().blue.len(), OPEN_ITEMS)).await;
    let context = p95(async || {
        assert!(daemon.memories.context(Some("shop".into()), words.sentence()).await.unwrap().tokens > 500)
    })
    .await;
    let (took, [turn, ruling]) = forget_under_load(&daemon, &mut words).await;
    println!("{size} memories and {size} obligations, p95: Today {today:.2} ms, context {context:.2} ms.");
    println!("  A hard forget: {took:.1?}. The longest wait meanwhile: a turn {turn:.0?}, a ruling {ruling:.0?}");
    [today, context]
}

fn megabytes(field: &str) -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    Some(
        status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.parse::<f64>().ok()?
            / 1024.0,
    )
}

async fn grounding() {
    let folder = tempfile::tempdir().unwrap();
    repository(folder.path(), FILES);
    let (daemon, before, began) = (open(folder.path()), megabytes("VmRSS:"), Instant::now());
    add_project(&daemon, folder.path()).await;
    let (first, files) =
        (began.elapsed(), async || daemon.grounding.knowledge("shop").await.unwrap().manifest.unwrap().files);
    let more = megabytes("VmHWM:")
        .zip(before)
        .map_or("unknown".to_owned(), |(peak, before)| format!("{:.0} MB", peak - before));
    assert_eq!(files().await, FILES + 1);
    fs::write(folder.path().join("shop/new.rs"), "").unwrap();
    let began = Instant::now();
    daemon.grounding.learn("shop", Depth::Refresh).await.unwrap();
    while files().await == FILES + 1 {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    println!(
        "Adding and grounding {FILES} files: {first:.2?}, and {more} more memory at the peak. A refresh: {:.2?}",
        began.elapsed()
    );
}

#[tokio::main]
async fn main() {
    // First, while the peak of memory is still its own.
    grounding().await;
    let ([today, context], large) = (at_size(10_000).await, at_size(100_000).await);
    println!("At the larger size: Today {:.2} times as slow, context {:.2}", large[0] / today, large[1] / context);
}
