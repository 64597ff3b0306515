//! An automatic ruling as the agent sees it: from its request to the answer, with the audit entry on disk.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use serde_json::json;
use support::{Wilco, paint};

const COMMANDS: [&str; 5] = [
    "ls -la",
    "bash -lc 'git status --short && git diff | head -200'",
    "grep -rn 'TODO|FIXME' . --include='*.rs' | sort | uniq -c",
    "cat > notes.md <<'END'\n# Notes\nThe colour changes.\nEND",
    "cd src && sed -i 's/red/blue/g' *.txt && sh verify.sh || true; sudo true",
];

#[tokio::main]
async fn main() {
    let steps = COMMANDS.map(|command| json!({"time": command, "count": 400}));
    let steps: Vec<_> = steps.into_iter().chain([paint()]).collect();
    let wilco = Wilco::running(&format!("{}[params]\nmax_turns = 9999", Wilco::agent(steps.into()))).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.wait_for_file(&id, "waits.txt").await;
    // Asking the daemon for the task's state would compete with the rulings.
    support::eventually("the last ruling", async || wilco.read(&id, "colour.txt").filter(|text| text == "blue\n"))
        .await;
    let mut waits: Vec<f64> = wilco.read(&id, "waits.txt").unwrap().lines().map(|line| line.parse().unwrap()).collect();
    waits.sort_by(f64::total_cmp);
    let [median, p99, worst] = [50, 99, 100].map(|percent| waits[(waits.len() * percent).div_ceil(100) - 1]);
    println!("{} rulings: median {median:.2} ms, 99th percentile {p99:.2} ms, worst {worst:.2} ms", waits.len());
}
