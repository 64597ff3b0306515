//! Plays each file in `conversations/` through a real call, against scripted models, and compares all that came of it.
//!
//! A file's indented lines are the snapshot, which `WILCO_WRITE_SNAPSHOTS=1` rewrites. The others are its script:
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `set: ...` | A line of `config.toml` |
//! | `models: dialog evaluator` | The slots that have a scripted model. `thinking=NAME` names one |
//! | `project: shop`, `writing: essays` | A project, with any files after it as JSON |
//! | `task: running`, `asking` or `ready` | A task in shop |
//! | `aloud:` | Replies count as spoken from here on |
//! | `you: ...`, `tap: accept`, `send: JSON`, `reconnect:` | The user's move |
//! | `dialog: ...`, and so on | That model's next answer to the move above: words, or parts joined by ` + ` |
//! | `get: PATH POINTER`, `sent: SLOT` | A look at a route, or at what a model was last told. `all` after it shows every message |
//!
//! A part is words, `call NAME JSON`, `refuse STATUS TEXT`, or `cut` for a stream that breaks off. `{first item}` is
//! the id of the user's first to-do.

use std::{collections::BTreeMap, fs, panic::AssertUnwindSafe};

use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};

use crate::support::{Answer, Call, Model, Wilco, eventually, in_repository, paint};

/// After these, slow work has more to say.
const PROMISES: [&str; 6] = [
    "One moment.",
    "I'm getting a second opinion.",
    "I'm drafting the plan.",
    "我来起草方案。",
    "稍等。",
    "The model didn't answer, so the plan is in your own words.",
];
const SLOTS: [(&str, &str); 4] =
    [("dialog", "gpt-a"), ("thinking", "gpt-b"), ("cheap", "gpt-c"), ("evaluator", "claude-a")];

fn answer(script: &str) -> Answer {
    let (mut deltas, mut finish) = (Vec::new(), Some("stop"));
    for (index, part) in script.split(" + ").enumerate() {
        match part.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["refuse", status, text] => return Answer::raw(status.parse().unwrap(), text),
            ["cut"] => finish = None,
            ["call", name, arguments] => {
                let function = json!({"name": name, "arguments": arguments});
                deltas.push(
                    json!({"tool_calls": [{"index": index, "id": format!("call-{index}"), "function": function}]}),
                );
            }
            _ => deltas.extend(part.replace("\\n", "\n").chars().map(|c| json!({"content": c}))),
        }
    }
    Answer::stream(deltas, finish)
}

struct Stage {
    wilco: Wilco,
    models: BTreeMap<String, Model>,
    call: Option<Call>,
    tools_shown: usize,
}

impl Stage {
    async fn set(script: &[(&str, &str)]) -> Self {
        let of = |wanted| script.iter().filter(move |(key, _)| *key == wanted).map(|(_, value)| *value);
        let (mut config, mut models) = (of("set").collect::<Vec<_>>().join("\n"), BTreeMap::new());
        for slot in of("models").flat_map(str::split_whitespace) {
            let (slot, name) =
                slot.split_once('=').unwrap_or(*SLOTS.iter().find(|(known, _)| slot.starts_with(known)).unwrap());
            let model = Model::answering([]).await;
            config += &format!("\nmodels.{slot} = {{ provider = 'api', via = '{slot}', model = '{name}' }}");
            config += &format!("\nproviders.api.{slot}.base_url = '{}/v1'", model.address);
            models.insert(slot.to_owned(), model);
        }
        let steps = of("task").next().map(|task| match task {
            "running" => json!([{"await": "never"}, {"await": "never", "when": "The user adds"}]),
            "asking" => json!([{"say": "QUESTION: Navy or sky blue?", "unless": "The answer"}, {"await": "never", "when": "The answer"}]),
            _ => json!([paint(), {"say": "I used 2 coats. I kept the file name because scripts read it."}]),
        });
        let wilco = Wilco::running(&format!("{config}\n{}", steps.map(Wilco::agent).unwrap_or_default())).await;
        Self { wilco, models, call: None, tools_shown: 0 }
    }

    async fn call(&mut self) -> &mut Call {
        if self.call.is_none() {
            self.call = Some(Call::text(&self.wilco).await);
        }
        self.call.as_mut().unwrap()
    }

    async fn play(&mut self, key: &str, value: &str) -> Vec<String> {
        let (first, rest) = value.split_once(' ').unwrap_or((value, ""));
        match key {
            "project" => {
                let files: BTreeMap<String, String> = serde_json::from_str(rest).unwrap_or_default();
                self.wilco
                    .project_with(first, &Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text))), &[])
                    .await;
                let knowledge = format!("/v1/projects/{first}/knowledge");
                eventually("grounding", async || {
                    Some(self.wilco.get(&knowledge).await)
                        .filter(|k| k["manifest"].is_object() && k["progress"].is_null())
                })
                .await;
            }
            "writing" => drop(self.wilco.post("/v1/projects/managed", json!({"name": value})).await.unwrap()),
            "task" => {
                let id = self.wilco.start_task("shop").await;
                self.wilco
                    .task_when(&id, |task| {
                        task["state"] != "queued" && (task["state"] == "running") == (value == "running")
                    })
                    .await;
                if value != "running" {
                    self.call().await.expect("callback").await;
                }
            }
            "reconnect" => {
                // Exchanges are saved in order, and before anything that follows them.
                let mut call = self.call.take().unwrap();
                call.send(json!({"type": "card_answer", "id": "none", "answer": "reject"})).await;
                call.expect("error").await;
                self.call = Some(
                    Call::connect(&self.wilco).await.hello(json!({"mode": "text", "session": call.session})).await,
                );
            }
            "get" => return vec![self.wilco.get(first).await.pointer(rest).unwrap_or(&Value::Null).to_string()],
            "sent" if rest == "all" => {
                return self.models[first].last_messages().as_array().unwrap().iter().map(Value::to_string).collect();
            }
            "sent" => {
                return self.models[value].last_messages().as_array().unwrap().last().unwrap()["content"]
                    .as_str()
                    .unwrap()
                    .lines()
                    .map(str::to_owned)
                    .collect();
            }
            "you" => return self.move_with(json!({"type": "text", "text": value})).await,
            "send" => return self.move_with(serde_json::from_str(value).unwrap()).await,
            "tap" => {
                let card = self.wilco.get("/v1/cards").await.as_array().unwrap().last().unwrap()["id"].clone();
                return self.move_with(json!({"type": "card_answer", "id": card, "answer": value})).await;
            }
            "aloud" => {
                let call = self.call().await;
                call.send(json!({"type": "hello", "protocol": 1, "mode": "text", "aloud": true})).await;
                call.expect("ready").await;
            }
            "set" | "models" => {}
            other => assert!(self.models.contains_key(other), "{other} is no line of a script"),
        }
        Vec::new()
    }

    async fn move_with(&mut self, message: Value) -> Vec<String> {
        let asked_before: Vec<usize> = self.models.values().map(|model| model.requests().len()).collect();
        let call = self.call().await;
        call.unread.clear();
        call.send(message.clone()).await;
        if message["type"] == "text" {
            call.expect_where(|message| message["activity"] == "thinking").await;
            call.expect_where(|message| message["activity"] == "idle").await;
        }
        let mut said = vec![call.hear().await];
        while call.has_unread("utterance_end") || PROMISES.contains(&said.last().unwrap().as_str()) {
            said.push(call.hear().await);
        }
        let noteworthy = call.unread.iter().filter_map(|message| match message["type"].as_str()? {
            "error" => Some(format!("on screen: {}", message["message"].as_str()?)),
            "shown" => Some(format!("on screen: {}", message["text"])),
            _ => None,
        });
        // Whether this one is said depends on how fast the machine is.
        said.retain(|text| text != PROMISES[0]);
        let spoken: Vec<String> = said.into_iter().map(|text| format!("wilco: {text}")).chain(noteworthy).collect();
        let mut lines = self.new_tool_results();
        for ((slot, model), before) in self.models.iter().zip(asked_before) {
            lines.extend((model.unused() > 0).then(|| {
                format!("({slot} was asked {} times, and has answers left)", model.requests().len() - before)
            }));
        }
        lines.into_iter().chain(spoken).collect()
    }

    /// As the dialog model was told them, which may be a turn later.
    fn new_tool_results(&mut self) -> Vec<String> {
        let Some(request) = self.models.get("dialog").and_then(|model| model.requests().pop()) else {
            return Vec::new();
        };
        let results =
            Vec::from_iter(request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool"));
        let shown = std::mem::replace(&mut self.tools_shown, results.len());
        let told = results.into_iter().skip(shown).map(|message| message["content"].as_str().unwrap());
        told.filter(|result| !result.starts_with("{\"status\":\"shown") && !result.contains("\"asked\""))
            .map(|result| format!("tool: {result}"))
            .collect()
    }
}

/// Ids and dates differ from run to run.
fn steady(line: &str) -> String {
    wilco_redact::pattern(r#""[0-9a-f]{8,}"|(?:\w+day )?\d{4}-\d\d-\d\d(?:, \d\d:\d\d)?"#)
        .replace_all(line, "…")
        .into_owned()
}

async fn replay(file: &str) -> String {
    let lines: Vec<&str> = file.lines().filter(|line| !line.starts_with("  ")).collect();
    let script: Vec<(&str, &str)> = lines
        .iter()
        .map(|line| {
            line.split_once(':')
                .filter(|_| !line.starts_with('#'))
                .map_or(("set", ""), |(key, value)| (key, value.trim()))
        })
        .collect();
    let (mut stage, mut written, mut pending) = (Stage::set(&script).await, String::new(), Vec::<String>::new());
    for (at, (key, value)) in script.iter().enumerate() {
        if !stage.models.contains_key(*key) {
            written.extend(pending.drain(..).map(|line| format!("  {}\n", steady(&line))));
            let answers = || script[at + 1..].iter().take_while(|(key, _)| stage.models.contains_key(*key));
            let first_item =
                stage.wilco.get("/v1/today").await["blue"][0]["id"].as_str().unwrap_or_default().to_owned();
            for (slot, model) in &stage.models {
                let its_own = answers().filter(|(key, _)| key == slot);
                model.only_answering(its_own.map(|(_, script)| answer(&script.replace("{first item}", &first_item))));
            }
            pending = stage.play(key, value).await.into_iter().filter(|line| !line.is_empty()).collect();
        }
        written += &format!("{}\n", lines[at]);
    }
    written + &pending.iter().map(|line| format!("  {}\n", steady(line))).collect::<String>()
}

#[tokio::test(flavor = "multi_thread")]
async fn each_scripted_conversation_goes_as_its_snapshot_says() {
    let folder = fs::read_dir(in_repository("realtime/tests/wilco/conversations")).unwrap();
    let only = std::env::var("WILCO_CONVERSATION").unwrap_or_default();
    let files = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.file_name().unwrap().to_str().unwrap().contains(&only));
    let play = async |path: std::path::PathBuf| {
        let expected = fs::read_to_string(&path).unwrap();
        let played = AssertUnwindSafe(replay(&expected)).catch_unwind().await;
        let Ok(actual) = played else { return Some(format!("{} could not be played", path.display())) };
        if std::env::var_os("WILCO_WRITE_SNAPSHOTS").is_some() {
            fs::write(&path, &actual).unwrap();
            return None;
        }
        (actual != expected).then(|| format!("{} went like this instead:\n{actual}", path.display()))
    };
    let outcomes: Vec<Option<String>> = futures_util::stream::iter(files).map(play).buffer_unordered(3).collect().await;
    assert!(!outcomes.is_empty(), "no conversation was played");
    assert!(outcomes.iter().all(Option::is_none), "{}", outcomes.into_iter().flatten().collect::<Vec<_>>().join("\n"));
}
