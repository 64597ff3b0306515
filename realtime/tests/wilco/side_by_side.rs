//! Several tasks and several agents in one repository.

use std::fs;

use serde_json::json;

use crate::support::{Approved, Passkey, Wilco, assert_says, eventually, paint};

/// Adds a file named after its task, and waits until it is let go.
fn adding(agent: &str) -> serde_json::Value {
    json!([{"run": format!("echo {agent} > $(basename $PWD).txt")}, {"await": "go"}])
}

#[tokio::test]
async fn five_tasks_by_two_agents_are_all_merged_although_wilco_is_killed_twice() {
    let config = Wilco::agent(adding("first"))
        + &Wilco::named_agent("second", adding("second"))
        + "[params]\nparallel_tasks = 5";
    let mut wilco = Wilco::running(&config).await;
    let shop = wilco.project_with("shop", &[("verify.sh", "true"), (".gitignore", "go\n")], &[]).await;
    let (passkey, mut tasks) = (Passkey::enrolled(&wilco).await, Vec::new());
    for agent in ["default", "second", "default", "second", "default"] {
        tasks.push((
            wilco.start_quick_task("shop", "Add a file", &["--agent", agent]).await,
            agent.replace("default", "first"),
        ));
    }
    for (id, _) in &tasks {
        wilco.wait_for_file(id, &format!("{id}.txt")).await;
    }
    wilco.crash_and_restart().await;
    tasks.iter().for_each(|(id, _)| fs::write(wilco.in_worktree(id, "go"), "").unwrap());
    for (id, _) in &tasks {
        wilco.expect_state(id, "ready_for_review", &[]).await;
        wilco.run(&["task", "approve", id]).await;
    }
    for (index, (id, _)) in tasks.iter().enumerate() {
        // Nobody asks for the others to be combined.
        let tip = wilco.git(&shop, &["rev-parse", "main"]).await;
        let is_ready = async || {
            let review = wilco.get(&format!("/v1/tasks/{id}/review")).await;
            (review["proof"]["base"] == tip && review["task"]["state"] == "review_approved_waiting_merge").then_some(())
        };
        eventually("its combination", is_ready).await;
        passkey.merge(&wilco, id).await.unwrap();
        wilco.expect_state(id, "task_done", &[]).await;
        if index == 1 {
            wilco.crash_and_restart().await;
        }
    }
    for (id, agent) in &tasks {
        assert_eq!(fs::read_to_string(shop.join(format!("{id}.txt"))).unwrap().trim(), agent);
    }
    assert_eq!(
        (&*wilco.git(&shop, &["rev-list", "--count", "main"]).await, &*wilco.git(&shop, &["status", "-s"]).await),
        ("6", "")
    );
}

#[tokio::test]
async fn tasks_listen_on_the_same_port_and_are_told_of_the_files_that_they_share() {
    let listen = "import socket,time,os; s=socket.create_server(('127.0.0.1', 8123)); open('colour.txt','w').write('blue')\nwhile not os.path.exists('go'): time.sleep(0.05)";
    let wilco = Wilco::running(&Wilco::agent(json!([{"run": format!("python3 -c \"{listen}\"")}]))).await;
    wilco.project("shop").await;
    let ids = [wilco.start_task("shop").await, wilco.start_task("shop").await];
    let first = wilco.task_when(&ids[0], |task| task["overlaps"] != json!([])).await;
    assert_eq!(first["overlaps"], json!([{"task": ids[1], "name": "Paint blue 2", "files": ["colour.txt"]}]));
    assert_says(wilco.text(&["task", "show", &ids[1]]).await, &["(running)", "the same files", &ids[0]]);
    wilco.run(&["task", "void", &ids[1]]).await;
    wilco.task_when(&ids[0], |task| task["overlaps"] == json!([])).await;
}

#[tokio::test]
async fn a_task_that_follows_another_starts_from_its_result_on_its_target() {
    let wilco = Wilco::running(&Wilco::agent(json!([{"run": "cat colour.txt >> seen"}, paint()]))).await;
    let shop = wilco.project("shop").await;
    wilco.git(&shop, &["branch", "release"]).await;
    let new = |flags: &[&'static str]| [&["task", "new", "Paint", "--project", "shop", "--yes"], flags].concat();
    assert_says(wilco.fail(&new(&["--base", "origin/next"])).await, &["no local branch", "git switch next"]);
    let first = wilco.start_task_with("shop", &["--base", "release"]).await;
    let second = wilco.start_task_with("shop", &["--after", &first[..5]]).await;
    let third = wilco.start_task_with("shop", &["--after", &second]).await;
    wilco.expect_state(&first, "ready_for_review", &[]).await;
    assert_says(&wilco.run(&["task", "show", &second]).await["reason"], &[&first, "is delivered"]);

    wilco.run(&["task", "approve", &first]).await;
    wilco.git(&shop, &["branch", "-f", "release", &format!("wilco/{first}")]).await;
    wilco.run(&["task", "merged", &first]).await;
    assert_eq!(wilco.expect_state(&second, "ready_for_review", &[]).await["pack"]["target"], "release");
    assert_eq!(wilco.read(&second, "seen").unwrap(), "red\nblue\n");

    wilco.run(&["task", "void", &second]).await;
    wilco.expect_state(&third, "blocked", &["is void", &second]).await;
    wilco.run(&["task", "retry", &third]).await;
    wilco.expect_state(&third, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn a_merge_by_hand_holds_while_the_task_is_being_combined() {
    let check = "[ $(ls *.txt | wc -l) -lt 3 ] || sleep 999";
    let wilco = Wilco::running(&Wilco::agent(json!([{"run": "echo new > $(basename $PWD).txt"}]))).await;
    let shop = wilco.project_with("shop", &[("verify.sh", check)], &[]).await;
    let other = wilco.start_task("shop").await;
    let task = Approved::start(wilco, shop).await;
    task.wilco.expect_state(&other, "ready_for_review", &[]).await;
    let approved = task.wilco.run(&["task", "approve", &other]).await["commit"].take();
    task.git(&format!("merge wilco/{}", task.id)).await;
    task.wilco.run(&["task", "merged", &task.id]).await;
    task.wilco.task_when(&other, |task| task["is_combining"] == true).await;
    task.git(&format!("merge --no-edit {}", approved.as_str().unwrap())).await;
    let delivered = task.wilco.run(&["task", "merged", &other]).await;
    assert_eq!((&delivered["state"], &delivered["unreviewed"]), (&json!("task_done"), &json!(false)));
    task.wilco.expect_no_orphan().await;
}

#[tokio::test]
async fn a_task_that_met_a_usage_limit_waits_for_the_reset_or_goes_to_another_agent() {
    let limited = Wilco::named_agent("limited", json!([{"say": "You've hit your usage limit. Try again in 3 hours."}]));
    let wilco = Wilco::running(&(Wilco::agent(json!([paint()])) + &limited)).await;
    wilco.project("shop").await;
    assert_says(wilco.fail(&["project", "agent", "shop", "limted"]).await, &["default, limited"]);
    wilco.run(&["project", "agent", "shop", "Limited"]).await;
    let id = wilco.start_task("shop").await;
    assert_eq!(wilco.expect_state(&id, "blocked", &["usage limit"]).await["pack"]["agent"]["name"], "limited");
    let card = wilco.card().await;
    assert_eq!((&card["hold"]["why"], &card["hold"]["is_known"]), (&json!("usage_limit"), &json!(true)));
    wilco.answer(&card, "accept").await;
    let waiting = wilco.task_when(&id, |task| task["reason"].is_string()).await;
    assert_says(
        format!("{} {}", waiting["state"], waiting["reason"]),
        &["queued", card["hold"]["wait"]["time"].as_str().unwrap()],
    );

    wilco.run(&["task", "retry", &id, "--agent", "default"]).await;
    let task = wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!((&task["agent"]["name"], &task["pack"]["agent"]["name"]), (&json!(null), &json!("limited")));
    assert_eq!(wilco.audited("agent_chosen").await.len(), 1);
}
