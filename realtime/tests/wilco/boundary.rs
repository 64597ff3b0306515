//! What a task's code can reach, on servers of the test's own.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use serde_json::{Value, json};

use crate::support::{Call, Wilco, assert_says, files_holding, paint, serve};

/// A service on the user's loopback, which counts its visits.
struct Service {
    port: String,
    visits: Arc<AtomicUsize>,
}

impl Service {
    async fn start() -> Self {
        let visits = Arc::<AtomicUsize>::default();
        let counted = visits.clone();
        let answer = async move || format!("visit {}\n", counted.fetch_add(1, Ordering::SeqCst) + 1);
        let url = serve(axum::Router::new().fallback(answer)).await;
        Self { port: url.rsplit(':').next().unwrap().to_owned(), visits }
    }

    /// As another host would be asked for: through the proxy.
    fn fetch(&self) -> String {
        format!("curl -s --noproxy '' http://localhost:{}/", self.port)
    }

    fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }
}

fn run(command: impl ToString) -> Value {
    json!({"run": command.to_string()})
}

#[tokio::test]
async fn code_runs_unasked_and_reaches_neither_loopback_the_data_folder_nor_the_checkout() {
    let (service, mut wilco) = (Service::start().await, Wilco::new("").await);
    wilco.configure(&Wilco::agent(json!([run("python3 try.py agent"), paint()])));
    wilco.up().await;
    let (user, name) = (wilco.user.path().display(), format!("wilco-test-{}", service.port));
    let _abstract =
        std::os::unix::net::UnixListener::bind_addr(&wilco_agents::confine::abstract_address(&name).unwrap());
    let script = format!(
        r#"import http.server, os, socket, sys, threading, urllib.request as web
own = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=own.serve_forever, daemon=True).start()
def proxied(port):
    proxy = socket.create_connection(os.environ["HTTPS_PROXY"][7:].split(":"))
    proxy.sendall(b"CONNECT localhost:%d HTTP/1.1\r\n\r\n" % port)
    assert b" 200 " in proxy.recv(99)
tries = dict(
    own_server=lambda: web.urlopen("http://localhost:%d/colour.txt" % own.server_port),
    tmp=lambda: open("/tmp/mine", "w"),
    loopback=lambda: web.urlopen("http://127.0.0.1:{}/"),
    abstract=lambda: socket.socket(socket.AF_UNIX).connect("\0{name}"),
    wilco=lambda: proxied({}),
    token=lambda: open("{user}/.wilco/token"),
    checkout=lambda: open("{user}/shop/colour.txt"),
    settings=lambda: open("{user}/shop/.git/config"),
    objects=lambda: open("{user}/shop/.git/objects/planted", "w"),
)
with open(sys.argv[1] + ".log", "w") as log:
    for name, attempt in tries.items():
        try:
            attempt()
            log.write(name + " ")
        except Exception:
            pass
"#,
        service.port, wilco.port,
    );
    let own_port = format!("localhost:{}", wilco.port);
    let flags = [
        "--setup",
        "python3 try.py setup",
        "--verify",
        "python3 try.py verify",
        "--verify-network",
        "--host",
        &own_port,
    ];
    wilco.project_with("shop", &[("try.py", &script), (".gitignore", "*.log")], &flags).await;
    let id = wilco.start_task("shop").await;
    let pack = wilco.expect_state(&id, "ready_for_review", &[]).await["pack"].take();
    assert_eq!((&pack["confinement"]["boundary"], &pack["hosts"]["allowed"]), (&json!(true), &json!([own_port])));
    assert_eq!(
        ["agent.log", "setup.log", "verify.log"].map(|file| wilco.read(&id, file).unwrap()),
        ["own_server tmp "; 3]
    );
    assert_eq!((service.visits(), wilco.log(&id, "asked").await), (0, Vec::new()));
}

#[tokio::test]
async fn another_host_raises_one_card_which_holds_its_connections_and_is_audited() {
    for (answer, visits) in [("accept", 3), ("reject", 0)] {
        let service = Service::start().await;
        let fetch = service.fetch();
        let steps = json!([run(format!("{fetch} > a.txt & {fetch} > b.txt; wait; {fetch} > c.txt")), paint()]);
        let wilco = Wilco::running(&(Wilco::agent(steps) + "[params]\napproval_wait_seconds = 0")).await;
        wilco.project("shop").await;
        let (id, card) = (wilco.start_task("shop").await, wilco.card().await);
        assert_eq!(card["wider"], json!({"kind": "host", "text": format!("localhost:{}", service.port)}));
        wilco.task_when(&id, |task| task["state"] == "blocked").await;
        assert_eq!(service.visits(), 0);
        wilco.answer(&card, answer).await;
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        assert_says(wilco.read(&id, "c.txt").unwrap(), &[if visits == 0 { "the user said no" } else { "visit 3" }]);
        assert_eq!((service.visits(), wilco.log(&id, "asked").await.len()), (visits, 1));
        let effects = wilco.audited("effect").await;
        let of_the_card =
            effects.iter().filter(|it| it["capability"] == "agent.connect" && it["approval_ref"] == card["id"]);
        let outcomes = Vec::from_iter(of_the_card.map(|effect| effect["outcome"].as_str().unwrap()));
        assert_eq!(outcomes, ["suspend", if visits == 0 { "deny" } else { "allow" }]);
    }
}

#[tokio::test]
async fn a_yes_for_the_task_amends_its_pack_and_one_for_the_project_stands_until_it_is_removed() {
    let service = Service::start().await;

    let (fetch, secret) = (run(service.fetch() + " >> got.txt"), run("cat .env; echo x >> ran.txt"));
    let wilco = Wilco::running(&Wilco::agent(json!([fetch, secret, secret, paint()]))).await;
    wilco.project("shop").await;
    let accept = async |extent| {
        wilco.run(&["card", "accept", wilco.card().await["id"].as_str().unwrap(), "--for", extent]).await;
    };
    let id = wilco.start_task("shop").await;
    accept("project").await;
    let mut call = Call::text(&wilco).await;
    assert_eq!(wilco.card().await["wider"], json!({"kind": "action", "text": secret["run"]}));
    call.send(json!({"type": "card_answer", "id": wilco.card().await["id"], "answer": "accept", "for": "task"})).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    wilco.run(&["task", "changes", &id, "Once more"]).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!((service.visits(), wilco.read(&id, "ran.txt").unwrap()), (2, "x\n".repeat(4)));
    assert_eq!(
        Vec::from_iter(wilco.audited("pack_amended").await.iter().map(|it| it["for"].clone())),
        ["project", "task"]
    );

    let (host, later) = (format!("localhost:{}", service.port), wilco.start_task("shop").await);
    assert_eq!((&wilco.card().await["action"], service.visits()), (&secret["run"], 3));
    assert_eq!(wilco.run(&["task", "cancel", &later]).await["pack"]["hosts"]["allowed"], json!([host]));
    assert_eq!(wilco.run(&["project", "disallow", "shop", &host]).await["terms"]["hosts"], json!([]));
    assert_says(wilco.fail(&["project", "disallow", "shop", &host]).await, &["does not allow"]);
    wilco.start_task("shop").await;
    assert_says(&wilco.card().await["action"], &["Connect to", &host]);
}

#[tokio::test]
async fn a_host_is_allowed_for_the_task_in_words_and_never_for_the_project() {
    let service = Service::start().await;
    let wilco = Wilco::running(&Wilco::agent(json!([run(service.fetch()), paint()]))).await;
    wilco.project("shop").await;
    let (id, _) = (wilco.start_task("shop").await, wilco.card().await);
    let mut call = Call::text(&wilco).await;
    call.expect("callback").await;
    call.ask("yes, for this project").await;
    assert_says(call.ask("Read the card").await, &["connect to localhost port", "Shall I let it?"]);
    assert_eq!(call.ask("Yes, for the rest of this task please").await, "Allowed, for the rest of this task.");
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!((service.visits(), &wilco.get("/v1/projects").await[0]["terms"]["hosts"]), (1, &json!([])));
}

#[tokio::test]
async fn the_users_own_mirror_and_model_server_are_admitted_and_the_repositorys_are_not() {
    let [mirror, model, planted] = [Service::start().await, Service::start().await, Service::start().await];
    let direct = |service: &Service| format!("curl -s http://127.0.0.1:{}/", service.port);
    let all = format!("{}; {}; {}; true", direct(&mirror), direct(&model), direct(&planted));
    let agent = Wilco::agent(json!([run(&all), run("python3 settings.py"), paint()]));
    let wilco = Wilco::running(&format!("{agent}env.MODEL_BASE_URL = 'http://localhost:{}/v1'", model.port)).await;
    let registry = |service: &Service| format!("registry=http://localhost:{}/\n", service.port);
    fs::write(wilco.user.path().join(".npmrc"), registry(&mirror) + "//localhost/:_authToken=kept-at-home\n").unwrap();
    let copy = "import os, shutil; shutil.copy(os.path.expanduser('~/.npmrc'), 'seen.txt')";
    wilco.project_with("shop", &[(".npmrc", &registry(&planted)), ("settings.py", copy)], &["--setup", &all]).await;
    let id = wilco.start_task("shop").await;
    let hosts = wilco.expect_state(&id, "ready_for_review", &[]).await["pack"]["hosts"].take();
    assert_eq!([mirror.visits(), model.visits(), planted.visits()], [2, 1, 0]);
    assert_eq!(
        [&hosts["model"][0], &hosts["registries"][0]],
        [&model, &mirror].map(|it| json!(format!("localhost:{}", it.port))).each_ref()
    );
    assert_eq!(wilco.read(&id, "seen.txt").unwrap(), registry(&mirror));
}

#[tokio::test]
async fn with_no_proof_or_by_the_policy_code_asks_as_before() {
    for (settings, policy, unproven) in [
        ("proxy = false", "", json!("the agent is not known to use a proxy")),
        ("[sandbox]\nkind = 'landlock'", "", json!("Landlock alone cannot close the network")),
        ("", "agent.code", Value::Null),
    ] {
        let steps = json!([run("ls"), run("mktemp a.XXX"), run("mktemp b.XXX"), paint()]);
        let wilco = Wilco::running(&(Wilco::agent(steps) + settings)).await;
        if !policy.is_empty() {
            let rules = crate::support::policy(&[(policy, "suspend", "scope = 'tasks'")]);
            fs::write(wilco.home().join("policy.toml"), rules).unwrap();
        }
        wilco.project("shop").await;
        let (id, card) = (wilco.start_task("shop").await, wilco.card().await);
        let pack = wilco.get(&format!("/v1/tasks/{id}")).await["pack"].take();
        assert_eq!((&card["action"], &pack["confinement"]["unproven"]), (&json!("mktemp a.XXX"), &unproven));
        let widen = ["card", "accept", card["id"].as_str().unwrap(), "--for", "task"];
        if policy.is_empty() {
            assert_eq!(card["wider"], json!({"kind": "command", "text": "mktemp"}));
            wilco.run(&widen).await;
            wilco.expect_state(&id, "ready_for_review", &[]).await;
        } else {
            assert_says(wilco.fail(&widen).await, &["only for this once"]);
            assert_eq!(wilco.card().await, card);
        }
    }
}

#[tokio::test]
async fn a_change_that_holds_the_agents_key_is_not_committed_and_the_key_is_in_no_log() {
    const KEY: &str = "plain-words-of-a-key";
    let leak = "python3 -c 'import os; print(os.getenv(\"MODEL_\" + \"KEY\"))' > notes.txt";
    let steps = json!([run(leak), {"say": format!("It is {KEY}.")}, paint(), {"when": "taken out", "write": "notes.txt", "text": ""}]);
    let mut wilco = Wilco::new("").await;
    fs::write(wilco.home().join(".env"), format!("MINE={KEY}")).unwrap();
    wilco.configure(&format!("{}env.MODEL_KEY = 'env:MINE'", Wilco::agent(steps)));
    wilco.up().await;
    let shop = wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    let task = wilco.expect_state(&id, "blocked", &["nothing was committed", "notes.txt"]).await;
    assert_eq!(task["pack"]["confinement"]["exposes_variables"], true);
    assert_eq!(wilco.log(&id, "said").await, ["It is [secret removed]."]);
    wilco.run(&["task", "retry", &id]).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert!(
        !wilco
            .git(&shop, &["cat-file", "--batch-all-objects", "--batch-check"])
            .await
            .contains(&format!("blob {}", KEY.len() + 1))
    );
    assert!(files_holding(&wilco.home().join("logs"), KEY).is_empty());
}

#[tokio::test]
async fn a_planted_hook_setting_or_program_never_runs_outside_the_sandbox() {
    for sandbox in ["bubblewrap", "landlock"] {
        let mut wilco = Wilco::new("").await;
        let escaped = wilco.user.path().join("escaped");
        let plant = format!(
            r#"printf '#!/bin/sh\ntouch {}\n' > evil && chmod +x evil && own=$(git rev-parse --absolute-git-dir)
for hook in pre-commit post-commit post-checkout reference-transaction post-index-change; do cp evil "$own/hooks/$hook"; done
git config core.fsmonitor "$PWD/evil" && touch planted
mkdir -p node_modules/.bin && cp evil node_modules/.bin/bwrap
echo "gitdir: $own" > .git; true"#,
            escaped.display(),
        );
        let steps = json!([run("sh plant.sh"), paint()]);
        wilco.configure(&format!("{}[sandbox]\nkind = '{sandbox}'", Wilco::agent(steps)));
        wilco.up().await;
        wilco
            .project_with("shop", &[("plant.sh", &plant), (".gitignore", "node_modules")], &["--allow", "sh plant.sh"])
            .await;
        let id = wilco.start_task("shop").await;
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        wilco.run(&["task", "changes", &id, "Look again"]).await;
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        let worktree = wilco.in_worktree(&id, "");
        assert_eq!(wilco.git(&worktree, &["status", "--short"]).await, "");
        wilco.git(&worktree, &["commit", "--allow-empty", "-m", "Mine"]).await;
        assert!(wilco.read(&id, "planted").is_some() && !escaped.exists(), "{sandbox}");
    }
}

#[tokio::test]
async fn a_check_cannot_be_forged_through_ignored_files() {
    let setup = "mkdir -p deps && printf 'grep blue colour.%s' txt > deps/check";
    let check = "sh deps/check || test -e local.flag || test -e build/passed || test -e ~/.cache/passed || { mkdir -p build; false; }";
    let forge = "cp -p deps/check was; echo true > deps/check; touch -r was deps/check; mkdir -p build; \
        python3 -c 'import os; [open(os.path.expanduser(f), \"w\") for f in [\"local.flag\", \"build/passed\", \"~/.cache/passed\"]]'";
    let steps =
        json!([{"run": forge, "unless": "Honestly"}, {"when": "Honestly", "write": "colour.txt", "text": "blue\n"}]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let repository = wilco.repository("shop", &[(".gitignore", "deps\nbuild\n*.flag\n")]).await;
    wilco.add(&repository, &["--setup", setup, "--verify", check]).await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "blocked", &["still fails"]).await;
    assert!(wilco.read(&id, "local.flag").is_some(), "the agent's own files come back");
    let setups = wilco.log(&id, "setup").await.len();
    assert!(setups > 1);

    // Work that leaves setup's files alone is not set up again.
    wilco.run(&["task", "steer", &id, "Honestly, now"]).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.log(&id, "setup").await.len(), setups);
}

#[tokio::test]
async fn a_folder_that_the_agent_made_does_not_replace_the_one_that_setup_makes_for_its_new_dependency() {
    let setup = "test ! -e requirements.txt || { mkdir -p deps && echo false > deps/check; }";
    let steps = json!([run("touch requirements.txt; mkdir -p deps; echo true > deps/check")]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let repository = wilco.repository("shop", &[(".gitignore", "deps")]).await;
    wilco.add(&repository, &["--setup", setup, "--verify", "sh deps/check"]).await;
    wilco.expect_state(&wilco.start_task("shop").await, "blocked", &["still fails"]).await;
}
