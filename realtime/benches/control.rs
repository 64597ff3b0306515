//! An ask beside the real sayfirst daemon, and the memory that a long export takes. Linux only.
#![allow(clippy::unwrap_used)]

#[path = "../interop/real_plane.rs"]
mod real_plane;
#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::{fs, path::Path, time::Instant};

use real_plane::{RealDaemon, sayfirst};
use rustix::process::Signal;
use support::{Plane, Wilco};

const ROUNDS: usize = 10;
const ASKS_A_ROUND: usize = 200;
const CRASHES: usize = 20;
const PEAK_OF: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

#[tokio::main]
async fn main() {
    let mut wilco = Wilco::running("").await;
    wilco.set_rules(&[("read", "allow", ""), ("wipe", "deny", ""), ("deploy", "suspend", "")]);
    let real = RealDaemon::beside(&wilco).await;
    for (how, reconnects) in [("on a kept connection", false), ("with a new connection each", true)] {
        let mut waits = [Vec::new(), Vec::new()];
        // In turns, so that both meet the same disk and the same load.
        for _ in 0..ROUNDS {
            for (socket, waits) in [wilco.socket(), real.socket.clone()].iter().zip(&mut waits) {
                waits.extend(time_asks(socket, reconnects).await);
            }
        }
        for (name, mut waits) in ["Wilco", "sayfirst"].into_iter().zip(waits) {
            waits.sort_by(f64::total_cmp);
            let [median, p99] = [50, 99].map(|percent| waits[(waits.len() * percent).div_ceil(100) - 1]);
            println!("{name}, {} asks {how}: median {median:.2} ms, 99th percentile {p99:.2} ms", waits.len());
        }
    }
    real.stop().await;
    export_memory(&mut wilco).await;

    for _ in 0..CRASHES {
        let decision = Plane::connect(&wilco.socket()).await.ask("read").await;
        wilco.crash_and_restart().await;
        wilco.exits(0, &["explain", decision["decision_ref"].as_str().unwrap()]).await;
    }
    println!("Killed straight after its answer {CRASHES} times, Wilco had the decision each time");
}

async fn time_asks(socket: &Path, reconnects: bool) -> Vec<f64> {
    let (mut plane, mut waits) = (Plane::connect(socket).await, Vec::new());
    for _ in 0..ASKS_A_ROUND {
        let began = Instant::now();
        if reconnects {
            plane = Plane::connect(socket).await;
        }
        assert_eq!(plane.ask("read").await["outcome"], "allow");
        waits.push(began.elapsed().as_secs_f64() * 1000.0);
    }
    waits
}

async fn export_memory(wilco: &mut Wilco) {
    let mut plane = Plane::connect(&wilco.socket()).await;
    while plane.ask("read").await["sequence"].as_i64() < Some(100_000) {}
    for count in ["10000", "100000"] {
        wilco.stop(Signal::TERM).await;
        wilco.up().await;
        let mut measured = sayfirst(wilco, "python");
        measured.args([
            "-c",
            PEAK_OF,
            env!("CARGO_BIN_EXE_wilco"),
            "evidence",
            "export",
            "--to",
            count,
            "--out",
            count,
        ]);
        let began = Instant::now();
        let command: f64 = String::from_utf8(measured.output().await.unwrap().stdout).unwrap().trim().parse().unwrap();
        let status = fs::read_to_string(format!("/proc/{}/status", wilco.pid())).unwrap();
        let daemon: f64 = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
        let ([command, daemon], seconds) =
            ([command, daemon].map(|kib| kib * 1024.0 / 1e6), began.elapsed().as_secs_f64());
        println!(
            "{count} entries exported and checked in {seconds:.1} s: peaks of {command:.1} MB in the command and {daemon:.1} MB in the daemon"
        );
    }
}
