//! Callbacks through a real ntfy server, and a real notification daemon on a real session bus.

use std::{fs, net::TcpListener, path::PathBuf, process::Stdio};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Child,
};

use crate::support::{Wilco, assert_says, eventually, in_repository, paint};

struct Ntfy {
    port: u16,
    server: Option<Child>,
}

impl Ntfy {
    async fn get(&self, path: &str) -> Option<String> {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        client.get(format!("http://127.0.0.1:{}/{path}", self.port)).send().await.ok()?.text().await.ok()
    }

    async fn up(&mut self, wilco: &Wilco) {
        let program: PathBuf = in_repository("target/interop-ntfy/bin/ntfy");
        let mut command = wilco.program(program.to_str().unwrap());
        command.args(["serve", "--config", "/dev/null", "--listen-http", &format!("127.0.0.1:{}", self.port)]);
        self.server = Some(command.stderr(Stdio::null()).spawn().unwrap());
        eventually("ntfy", async || self.get("v1/health").await).await;
    }

    async fn messages(&self) -> Vec<Value> {
        self.get("mine/json?poll=1").await.unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[tokio::test]
async fn a_push_arrives_through_ntfy_also_when_the_server_was_down() {
    let steps = json!([paint(), {"when": "Goal: 修复", "stop": "refusal"}]);
    let mut wilco = Wilco::new(&Wilco::agent(steps)).await;
    let mut ntfy = Ntfy { port: TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port(), server: None };
    fs::write(wilco.home().join(".env"), format!("NTFY_TOPIC=mine\nNTFY_SERVER=http://127.0.0.1:{}", ntfy.port))
        .unwrap();
    ntfy.up(&wilco).await;
    wilco.up().await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.calls_when(|calls| calls[0]["state"] == "notified").await;
    let [push] = &ntfy.messages().await[..] else { panic!("there should be one push") };
    assert_says(&push["message"], &["Ready for your review: Paint it blue, in shop. One file changed"]);
    assert_eq!(push["click"], format!("http://localhost:{}/#/tasks/{id}/briefing", wilco.port));

    ntfy.server.take().unwrap().kill().await.unwrap();
    wilco.post("/v1/tasks", json!({"project": "shop", "goal": "修复登录页", "acceptance": ["Blue"]})).await.unwrap();
    let calls = wilco.calls_when(|calls| calls[0]["failures"][0].is_object()).await;
    assert_says(&calls[0]["failures"][0]["message"], &["could not be reached"]);
    wilco.crash_and_restart().await;
    ntfy.up(&wilco).await;
    wilco.calls_when(|calls| calls[0]["state"] == "notified" && calls[0]["failures"] == json!([])).await;
    let [push] = &ntfy.messages().await[..] else { panic!("only the missed push should be sent") };
    assert_eq!(push["priority"], 4);
    assert_says(&push["message"], &["A task is blocked and needs you: 修复登录页"]);
}

/// Starts a server that prints its address.
async fn start(wilco: &Wilco, program: &str, arguments: &[&str]) -> (Child, String) {
    let mut child =
        wilco.program(program).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let address = BufReader::new(child.stdout.as_mut().unwrap()).lines().next_line().await.unwrap().unwrap();
    (child, address)
}

#[tokio::test]
async fn a_desktop_notification_reaches_dunst_as_text() {
    let mut wilco = Wilco::new(&Wilco::agent(json!([paint()]))).await;
    let config = wilco.user.path().join("bus.conf");
    let policy = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;
    fs::write(
        &config,
        format!("<busconfig><listen>unix:dir={}</listen>{policy}</busconfig>", wilco.user.path().display()),
    )
    .unwrap();
    let (_bus, bus) =
        start(&wilco, "dbus-daemon", &["--print-address", "--config-file", config.to_str().unwrap()]).await;
    let (_screen, screen) = start(&wilco, "Xvfb", &["-displayfd", "1", "-nolisten", "unix"]).await;
    let shown = wilco.user.path().join("shown");
    let mut dunst = wilco.program("dunst");
    dunst.arg("-print").env("DISPLAY", format!(":{screen}")).env("DBUS_SESSION_BUS_ADDRESS", &bus);
    let _dunst = dunst.stdout(fs::File::create(&shown).unwrap()).stderr(Stdio::null()).spawn().unwrap();

    wilco.env.push(("DBUS_SESSION_BUS_ADDRESS", bus));
    wilco.up().await;
    wilco.project("shop").await;
    wilco.post("/v1/tasks", json!({"project": "shop", "goal": "Mend <b> & co", "acceptance": ["Blue"]})).await.unwrap();
    wilco.calls_when(|calls| calls[0]["delivered"] == json!(["desktop"])).await;
    let printed =
        eventually("dunst", async || fs::read_to_string(&shown).ok().filter(|text| text.contains("briefing"))).await;
    assert_says(printed, &["summary: 'Wilco'", "Ready for your review: Mend &lt;b&gt; &amp; co"]);
}
