//! Natural turns with a real dialog model behind llama.cpp. `realtime/interop/dialog.sh` runs it.
#![allow(clippy::unwrap_used)]

#[path = "../tests/wilco/natural/stage.rs"]
mod stage;
#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::{env, fs, process::Stdio, time::Instant};

use stage::{Stage, talks};
use support::{Model, Wilco, eventually, in_repository};

/// The namespace has nothing else on it.
const ADDRESS: &str = "http://127.0.0.1:18080";

#[tokio::main]
async fn main() {
    let setting = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let file = setting("WILCO_TURNS").unwrap_or("realtime/tests/wilco/natural/held_out.txt".into());
    let (file, every) =
        (fs::read_to_string(in_repository(&file)).unwrap(), setting("WILCO_EVERY").unwrap_or("1".into()));
    let talks = Vec::from_iter(talks(&file).into_iter().step_by(every.parse().unwrap()));
    let config = format!("{}timeout_seconds = 110\n{}", Model::config_for(ADDRESS), Stage::agents());
    let is_alone = setting("WILCO_ALONE").is_some();
    let wilco = if is_alone { Wilco::new(&config).await } else { Wilco::with_models(&config).await };

    let program = setting("WILCO_LLAMA_SERVER").unwrap_or("target/interop-llama.cpp/bin/llama-server".into());
    let mut server = wilco.program(in_repository(&program).to_str().unwrap());
    server.arg("-m").arg(setting("WILCO_GGUF").unwrap());
    server.args("--jinja --port 18080 -c 8192 -np 1 --temp 0 -n 200 --reasoning off --no-webui --metrics".split(' '));
    let log = fs::File::create(in_repository("target/llama-server.log")).unwrap();
    let _server = server.stdout(Stdio::null()).stderr(log).spawn().unwrap();
    let get = async |path: &str| reqwest::get(format!("{ADDRESS}/{path}")).await.ok()?.error_for_status().ok();
    eventually("the server", async || get("health").await).await;

    let stage = Stage::set(wilco).await;
    eventually("the models", async || {
        (stage.wilco.get("/v1/status").await["voice"]["state"] != "loading").then_some(())
    })
    .await;
    let began = Instant::now();
    let counts = stage.score(&talks).await;
    let total = stage.wilco.get("/v1/costs").await["total"].take();
    println!("right, missed and wrong: {counts:?}, in {:.0?}\n{total}", began.elapsed());
}
