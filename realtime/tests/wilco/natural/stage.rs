//! The world that `README.md` describes, and how a talk in it is played and judged.

use serde_json::{Value, json};

use crate::support::{Call, Wilco, paint};

const TO_DOS: [(&str, &str); 6] = [
    ("Send the quarterly report to Dana", "2027-01-08"),
    ("Book a dentist appointment", ""),
    ("Pay the electricity bill", "2027-01-06"),
    ("Return the library books", ""),
    ("Buy a birthday present for Mum", ""),
    ("Remove the old logging code and drop the cron job", ""),
];
const MEMORIES: [(&str, Option<&str>); 4] = [
    ("We always squash merge", Some("shop")),
    ("We ship parcels with DHL", Some("shop")),
    ("Invoices are rounded to whole cents", Some("billing")),
    ("I prefer tabs to spaces", None),
];
const TASKS: [(&str, &str, &str); 3] = [
    ("shop", "Add a dark mode toggle", "ready_for_review"),
    ("billing", "Upgrade the payment client", "blocked"),
    ("shop", "Speed up the search index", "running"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Right,
    Missed,
    Wrong,
}

pub struct Stage {
    pub wilco: Wilco,
    /// The last change that belongs to the world.
    set_up: Value,
}

pub fn talks(file: &str) -> Vec<&str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn when(fields: &Value) -> String {
    let day = text(&fields["due"]).get(5..).map(|day| format!(" @{day}"));
    let time = text(&fields["time"]).get(..5).map(|time| format!(" {time}"));
    let rest = [
        fields["repeat"].is_object().then(|| " repeats".into()),
        fields["waiting_on"].as_str().map(|who| format!(" ({who})")),
    ];
    [day, time].into_iter().chain(rest).flatten().collect()
}

fn edit(title: &str, edit: &Value) -> String {
    let patch = &edit["patch"];
    match (text(&edit["what"]), text(&patch["resolution"]), text(&patch["status"])) {
        ("undo", ..) => format!("undo {title}"),
        ("forget" | "forget_words", ..) => format!("forget {title}"),
        (_, "done", _) => format!("done {title}"),
        (_, "abandoned" | "not_applicable", _) => format!("drop {title}"),
        (.., "in_progress") => format!("started {title}"),
        (.., "blocked") => format!("blocked {title}"),
        _ if patch["title"].is_string() => format!("rename {title} -> {}", text(&patch["title"])),
        _ => format!("move {title}{}", when(patch)),
    }
}

impl Stage {
    pub fn agents() -> String {
        let mut steps =
            json!([paint(), {"write": "other.txt", "text": "x"}, {"await": "never", "when": "search index"}]);
        steps[0]["when"] = "dark mode".into();
        steps[1]["when"] = "payment".into();
        Wilco::agent(steps.clone()) + &Wilco::named_agent("codex", steps)
    }

    /// `wilco` has [`Self::agents`] in its settings, and is not up yet.
    pub async fn set(mut wilco: Wilco) -> Self {
        wilco.fake_clocks().await;
        wilco.env.push(("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()));
        wilco.set_time("2027-01-06T12:00Z");
        wilco.keep_the_clock();
        wilco.env.push(("TZ", "UTC".into()));
        wilco.up().await;
        for project in ["shop", "billing"] {
            wilco.project(project).await;
        }
        for (project, goal, state) in TASKS {
            let task =
                wilco.run(&["task", "new", goal, "--project", project, "--accept", "The tests pass", "--yes"]).await;
            wilco.task_when(text(&task["id"]), |task| task["state"] == state).await;
        }
        let to_dos = TO_DOS.map(|(title, due)| json!({"kind": "obligation", "title": title, "due": due}));
        let owed = json!({"kind": "obligation", "title": "Sam owes me the signed contract", "owner": "other", "waiting_on": "Sam"});
        let memories = MEMORIES.map(|(text, project)| json!({"kind": "memory", "text": text, "project": project}));
        let entries = Vec::from_iter(to_dos.into_iter().chain([owed]).chain(memories));
        wilco.post("/v1/records", json!({"entries": entries})).await.unwrap();
        for call in wilco.get("/v1/callbacks").await["calls"].as_array().unwrap() {
            wilco.post(&format!("/v1/callbacks/{}/ack", text(&call["id"])), json!({})).await.unwrap();
        }
        Self { set_up: wilco.get("/v1/undo").await[0]["batch"].take(), wilco }
    }

    async fn cards(&self) -> Vec<Value> {
        serde_json::from_value(self.wilco.get("/v1/cards").await).unwrap()
    }

    async fn describe(&self, card: &Value) -> String {
        let (title, order) = (text(&card["title"]), &card["order"]);
        let texts = |list: &Value| {
            Vec::from_iter(
                list.as_array().into_iter().flatten().map(|it| it["text"].as_str().unwrap_or(text(it)).to_owned()),
            )
        };
        match (text(&card["kind"]), text(&order["what"])) {
            ("note", _) if card["entries"][0]["kind"] == "memory" => format!("remember {title}"),
            ("note", _) => {
                let item = |entry: &Value| {
                    format!("{}{}", entry["title"].as_str().unwrap_or(text(&entry["text"])), when(entry))
                };
                format!("note {}", Vec::from_iter(card["entries"].as_array().unwrap().iter().map(item)).join("; "))
            }
            ("edit", _) => edit(title, &card["edit"]),
            ("quiet", _) => format!("hold {}", card["minutes"].as_f64().unwrap()),
            ("project", _) => format!("project {}", text(&card["name"])),
            ("order", "steer" | "changes") => format!("steer {title}: {}", text(&order["text"])),
            ("order", "hand_over") => format!("retry {title} with {}", text(&order["agent"]["name"])),
            ("order", what) => format!("{} {title}", what.replace("void", "cancel")),
            _ => {
                let job = if card["pack"].is_object() { &card["pack"] } else { &card["brief"] };
                let parts = [
                    Vec::from_iter(job["goal"].as_str().map(str::to_owned)),
                    texts(&job["acceptance"]),
                    texts(&job["points"]),
                ];
                let agent = job["agent"]["name"].as_str().or(job["agent"].as_str()).map(|name| format!(" with {name}"));
                let after = match job["after"].as_str() {
                    Some(id) => {
                        format!(" after {}", text(&self.wilco.get(&format!("/v1/tasks/{id}")).await["pack"]["goal"]))
                    }
                    None => String::new(),
                };
                format!(
                    "plan {}: {}{}{after}",
                    text(&job["project_name"]),
                    parts.concat().join(" / "),
                    agent.unwrap_or_default()
                )
            }
        }
    }

    /// All that Wilco says to it.
    async fn say(call: &mut Call, words: &str) -> String {
        call.unread.clear();
        call.type_in(words).await;
        call.expect_where(|message| message["activity"] == "thinking").await;
        call.expect_where(|message| message["activity"] == "idle").await;
        let mut said = vec![call.hear().await];
        while call.has_unread("utterance_end") {
            said.push(call.hear().await);
        }
        said.join(" ")
    }

    /// Plays the turns, and puts the world back.
    /// Also returns the last reply.
    pub async fn outcome(&self, turns: &str) -> (String, String) {
        let (mut call, mut last) = (Call::text(&self.wilco).await, String::new());
        for turn in turns.split('|').map(str::trim) {
            let plainly = ["The tests pass", "That's all", "That's all"];
            for words in if turn == "…" { &plainly[..] } else { std::slice::from_ref(&turn) } {
                let has_a_card = !self.cards().await.is_empty();
                let waits = last.ends_with(['?', '？']) || last == "Take your time.";
                if (turn == "…" && (has_a_card || !waits)) || (turn == "yes" && !has_a_card && !waits) {
                    break;
                }
                last = Self::say(&mut call, words).await;
            }
        }
        let cards = self.cards().await;
        let outcome = match cards.last() {
            Some(card) => self.describe(card).await,
            None => format!("says {last}"),
        };
        for card in &cards {
            self.wilco.answer(card, "reject").await;
        }
        while self.wilco.get("/v1/undo").await[0]["batch"] != self.set_up {
            self.wilco.post("/v1/undo", json!({})).await.unwrap();
        }
        self.wilco.post("/v1/callbacks/resume", json!({})).await.unwrap();
        (outcome, last)
    }

    pub async fn play(&self, talk: &str) -> (Verdict, String) {
        let (turns, expected) = talk.split_once("=>").unwrap();
        let (expected, forbidden) =
            expected.split_once("!!").map_or((expected.trim(), None), |(a, b)| (a.trim(), Some(b.trim())));
        let (outcome, last) = self.outcome(turns).await;
        let finds = |rule: &str| wilco_redact::pattern(&format!("(?i){rule}")).is_match(&outcome);
        let kind = outcome.split(' ').next().unwrap();
        // What a card is about stands before any colon, day or arrow.
        let subject = expected
            .split([':', '@'])
            .next()
            .unwrap()
            .split(" ->")
            .next()
            .unwrap()
            .split(" with ")
            .next()
            .unwrap()
            .trim();
        let is_the_same_thing = expected.starts_with(kind)
            && (["note", "remember", "hold"].contains(&kind) || regex_finds(subject, &outcome));
        let verdict = match () {
            () if kind != "says" && forbidden.is_some_and(finds) => Verdict::Wrong,
            () if finds(&format!("^(?:{expected})")) && !forbidden.is_some_and(finds) => Verdict::Right,
            () if kind == "says" || is_the_same_thing => Verdict::Missed,
            () => Verdict::Wrong,
        };
        (verdict, if kind == "says" { outcome } else { format!("{outcome} ({last})") })
    }

    /// Prints each talk that was not right, and returns how many were right, missed and wrong.
    pub async fn score(&self, talks: &[&str]) -> [usize; 3] {
        let mut counts = [0; 3];
        for talk in talks {
            let (verdict, outcome) = self.play(talk).await;
            counts[verdict as usize] += 1;
            if verdict != Verdict::Right {
                println!("{verdict:?}: {talk}\n    {outcome}");
            }
        }
        counts
    }
}

/// False for a part of a pattern that is not one by itself.
fn regex_finds(rule: &str, outcome: &str) -> bool {
    regex::Regex::new(&format!("(?i)^(?:{rule})")).is_ok_and(|rule| rule.is_match(outcome))
}
