//! An automatic ruling as the agent sees it, with the audit entry on disk, and what the proxy adds to a streamed chunk.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::{
    io::{Read, Write},
    net::TcpListener,
    thread,
    time::{Duration, UNIX_EPOCH},
};

use serde_json::json;
use support::{Wilco, paint};

const COMMANDS: [&str; 5] = [
    "ls -la",
    "bash -lc 'git status --short && git diff | head -200' && true",
    "grep -rn 'TODO|FIXME' . --include='*.rs' | sort | uniq -c",
    "cat > notes.md <<'END'\n# Notes\nThe colour changes.\nEND",
    "cd src && sed -i 's/red/blue/g' *.txt && sh verify.sh || true; python3 -c 'print(1)'",
];

const CHUNKS: usize = 2000;
/// Each chunk holds the time at which it was sent.
const LISTENER: &str = r#"import os, socket, sys, time
port, way = int(sys.argv[1]), sys.argv[2]
server = socket.create_connection(("127.0.0.1", int(os.environ["HTTPS_PROXY"].rsplit(":")[-1]) if way == "tunnel" else port))
lines = server.makefile("rb")
if way == "tunnel":
    server.sendall(b"CONNECT localhost:%d HTTP/1.1\r\n\r\n" % port)
    while lines.readline().strip():
        pass
server.sendall(b"go")
delays = [(time.time_ns() - int(line)) / 1e6 for line in lines]
open(way + ".txt", "w").write("\n".join(map(str, delays)))
"#;

fn report(what: &str, text: &str) {
    let mut waits: Vec<f64> = text.lines().map(|line| line.parse().unwrap()).collect();
    waits.sort_by(f64::total_cmp);
    let [median, p99, worst] = [50, 99, 100].map(|percent| waits[(waits.len() * percent).div_ceil(100) - 1]);
    println!("{} {what}: median {median:.2} ms, 99th percentile {p99:.2} ms, worst {worst:.2} ms", waits.len());
}

/// Streams to each client, a chunk every millisecond.
fn stream_chunks() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            client.set_nodelay(true).and_then(|()| client.read_exact(&mut [0; 2])).unwrap();
            for _ in 0..CHUNKS {
                thread::sleep(Duration::from_millis(1));
                client.write_all(format!("{:0200}\n", UNIX_EPOCH.elapsed().unwrap().as_nanos()).as_bytes()).unwrap();
            }
        }
    });
    port
}

async fn proxy() {
    let port = stream_chunks();
    let wilco =
        Wilco::running(&Wilco::agent(json!([{"run": format!("python3 listen.py {port} tunnel")}, paint()]))).await;
    let shop = wilco.project_with("shop", &[("listen.py", LISTENER)], &["--host", &format!("localhost:{port}")]).await;
    let mut direct = wilco.program("python3");
    assert!(
        direct.args(["listen.py", &port.to_string(), "direct"]).current_dir(&shop).status().await.unwrap().success()
    );
    report("chunks with no sandbox or proxy", &std::fs::read_to_string(shop.join("direct.txt")).unwrap());
    let id = wilco.start_task("shop").await;
    support::eventually("the last chunk", async || wilco.read(&id, "colour.txt").filter(|text| text == "blue\n")).await;
    report("chunks through the proxy", &wilco.read(&id, "tunnel.txt").unwrap());
}

#[tokio::main]
async fn main() {
    rulings().await;
    proxy().await;
}

async fn rulings() {
    let steps = COMMANDS.map(|command| json!({"time": command, "count": 400}));
    let steps: Vec<_> = steps.into_iter().chain([paint()]).collect();
    let wilco = Wilco::running(&format!("{}[params]\nmax_turns = 9999", Wilco::agent(steps.into()))).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.wait_for_file(&id, "waits.txt").await;
    // Asking the daemon for the task's state would compete with the rulings.
    support::eventually("the last ruling", async || wilco.read(&id, "colour.txt").filter(|text| text == "blue\n"))
        .await;
    report("rulings", &wilco.read(&id, "waits.txt").unwrap());
}
