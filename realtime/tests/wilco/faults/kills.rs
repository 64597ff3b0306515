//! `kill -9` at seeded points of a note, a dispatch, a verify and a merge. `WILCO_KILLS` sets how many.

use std::{
    collections::BTreeSet,
    fs,
    time::{Duration, Instant},
};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Passkey, Wilco, eventually};

const PHASES: usize = 4;
/// The lock fails if two checks, or a check and what is left of one, ever run at once.
const CHECK: &str = "flock -n .lock sh -c 'touch .checking; sleep 0.1; grep blue colour.txt'\n";

struct Run {
    wilco: Wilco,
    passkey: Passkey,
    acknowledged: BTreeSet<String>,
    /// Of each phase, in the first cycle, which is not disturbed. Kills are spread over them.
    lengths: [Duration; PHASES],
    points: Box<dyn Iterator<Item = wilco_fuzz::Mutator>>,
}

impl Run {
    /// `work` returns when the phase is over, or when the daemon is gone.
    async fn disturb(&mut self, phase: usize, work: impl AsyncFnOnce(&Wilco, &Passkey)) {
        let started = Instant::now();
        if self.lengths[phase].is_zero() {
            work(&self.wilco, &self.passkey).await;
            self.lengths[phase] = started.elapsed();
            return;
        }
        let point = self.lengths[phase].mul_f64(self.points.next().unwrap().below(1000) as f64 / 1000.0);
        let kill = async {
            tokio::time::sleep(point).await;
            self.wilco.signal(Signal::KILL);
        };
        tokio::join!(kill, work(&self.wilco, &self.passkey));
        self.wilco.died().await;
        // Half of the time the next daemon finds the last one's processes still there.
        if self.points.next().unwrap().below(2) == 0 {
            self.wilco.expect_no_orphan().await;
        }
        self.wilco.up().await;
    }

    async fn tasks_for(&self, goal: &str) -> Vec<Value> {
        let all = self.wilco.get("/v1/tasks").await;
        all.as_array().unwrap().iter().filter(|task| task["pack"]["goal"] == goal).cloned().collect()
    }

    async fn cycle(&mut self, number: usize) {
        let mut noted = Vec::new();
        self.disturb(0, async |wilco, _| {
            for text in (0..8).map(|note| format!("Note n{number}x{note}")) {
                noted.extend(wilco.post("/v1/notes", json!({"text": text})).await.map(|_| text));
            }
        })
        .await;
        self.acknowledged.extend(noted);

        let goal = format!("Paint coat {number}");
        let (pack, mut started) = (json!({"project": "shop", "goal": goal, "acceptance": ["Blue"]}), false);
        self.disturb(1, async |wilco, _| {
            let Ok(task) = wilco.post("/v1/tasks", pack.clone()).await else { return };
            started = true;
            while_alive(wilco, task["id"].as_str().unwrap(), |task| task["commit"].is_string()).await;
        })
        .await;
        if !started && self.tasks_for(&goal).await.is_empty() {
            self.wilco.post("/v1/tasks", pack).await.unwrap();
        }
        let [task] = &self.tasks_for(&goal).await[..] else { panic!("{goal} is not one task") };
        let id = task["id"].as_str().unwrap();

        self.wilco.task_when(id, |task| task["commit"].is_string() || task["reason"].is_string()).await;
        self.disturb(2, async |wilco, _| while_alive(wilco, id, |task| task["state"] == "ready_for_review").await)
            .await;
        self.wilco.expect_state(id, "ready_for_review", &[]).await;
        self.wilco.run(&["task", "approve", id]).await;

        let (signature, mut signed) = (self.passkey.sign_merge(&self.wilco, id).await.unwrap(), false);
        self.disturb(3, async |wilco, _| {
            signed = wilco.post(&format!("/v1/tasks/{id}/merge"), signature).await.is_ok();
            while_alive(wilco, id, |task| task["state"] == "task_done").await;
        })
        .await;
        if !signed && self.wilco.settled(id).await["state"] == "review_approved_waiting_merge" {
            self.passkey.merge(&self.wilco, id).await.unwrap();
        }
        assert!(self.wilco.expect_state(id, "task_done", &[]).await["reason"].is_null());
    }
}

async fn while_alive(wilco: &Wilco, id: &str, until: impl Fn(&Value) -> bool) {
    let look = async || {
        let request = wilco.request(reqwest::Method::GET, &format!("/v1/tasks/{id}")).bearer_auth(&wilco.token);
        let task = async { request.send().await?.json::<Value>().await };
        task.await.ok().is_none_or(|task| until(&task)).then_some(())
    };
    eventually("the phase to end", look).await;
}

#[tokio::test]
async fn no_kill_loses_or_repeats_anything() {
    let kills = std::env::var("WILCO_KILLS").map_or(12, |kills| kills.parse::<usize>().unwrap());
    let wilco = Wilco::running(&Wilco::agent(json!([{"write": "colour.txt", "text": "blue\n{prompt}"}]))).await;
    let files = [("verify.sh", CHECK), (".gitignore", ".lock\n")];
    let (shop, passkey) = (wilco.project_with("shop", &files, &[]).await, Passkey::enrolled(&wilco).await);
    let points = Box::new(wilco_fuzz::cases(u64::from(u16::MAX)));
    let (mut run, cycles) = (
        Run { wilco, passkey, acknowledged: BTreeSet::new(), lengths: Default::default(), points },
        1 + kills / PHASES,
    );
    for number in 0..cycles {
        run.cycle(number).await;
    }

    let Run { wilco, acknowledged, .. } = run;
    let notes = wilco.titles("blue").await;
    let distinct = BTreeSet::from_iter(notes.iter().cloned());
    assert!(distinct.len() == notes.len() && distinct.is_superset(&acknowledged), "{notes:?}");
    assert!(notes.iter().all(|title| title.starts_with("Note n")), "{notes:?}");
    let settled = wilco.audited("task_step").await.iter().filter(|step| step["step"] == "settle").count();
    assert_eq!([wilco.audited("task_created").await.len(), settled, wilco.audited("merged").await.len()], [cycles; 3]);
    let subjects = Vec::from_iter((0..cycles).rev().map(|number| format!("Paint coat {number}\n"))).concat();
    assert_eq!(wilco.git(&shop, &["log", "--format=%s"]).await, subjects + "Start");
    assert_eq!(wilco.git(&shop, &["status", "--porcelain"]).await, "");
    assert_eq!(wilco.git(&shop, &["ls-files"]).await, ".gitignore\ncolour.txt\nverify.sh");
    wilco.git(&shop, &["fsck", "--strict"]).await;
    assert!(!fs::exists(shop.join(".git/index.lock")).unwrap());
    wilco.expect_no_orphan().await;
    super::expect_sound_records(&wilco).await;
}
