//! Phones: TLS, pairing, and what each surface may do. All of it stays on loopback.

use std::net::SocketAddr;

use reqwest::{Certificate, Client, Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{Call, Wilco, assert_says, eventually, paint};

const ON_LOOPBACK: &str = "lan = { listen = '127.0.0.1', port = 0 }\n";

struct Phone {
    client: Client,
    url: String,
    authority: String,
    credential: String,
}

impl Phone {
    /// It trusts nothing but the certificate that Wilco offers, and finds Wilco by its name.
    async fn beside(wilco: &Wilco) -> Self {
        let url = wilco.get("/v1/devices").await["lan"]["urls"][0].as_str().unwrap().to_owned();
        let authority = wilco.request(Method::GET, "/certificate").send().await.unwrap().text().await.unwrap();
        Self::trusting(url, authority)
    }

    fn trusting(url: String, authority: String) -> Self {
        let name = reqwest::Url::parse(&url).unwrap().host_str().unwrap().to_owned();
        let client =
            Client::builder().no_proxy().tls_certs_only([Certificate::from_pem(authority.as_bytes()).unwrap()]);
        let client = client.resolve(&name, SocketAddr::from(([127, 0, 0, 1], 0))).build().unwrap();
        Self { client, url, authority, credential: String::new() }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    async fn send(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
        let response = self.request(method, path).bearer_auth(&self.credential).json(&body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    async fn pair(&mut self, wilco: &Wilco) -> String {
        let ticket = wilco.post("/v1/pairing", json!({})).await.unwrap()["ticket"].take();
        let (_, claimed) = self.send(Method::POST, "/pair", json!({"ticket": ticket, "name": "<b>Phone</b>"})).await;
        self.credential = claimed["credential"].as_str().unwrap().to_owned();
        assert_eq!(self.send(Method::GET, "/v1/today", json!({})).await.0, 401, "it has not been confirmed");
        let request = wilco.get("/v1/devices").await["request"].take();
        assert_eq!(request["code"], claimed["code"]);
        let id = request["id"].as_str().unwrap().to_owned();
        wilco.post(&format!("/v1/pairing/{id}/answer"), json!({"accept": true})).await.unwrap();
        id
    }

    async fn call(&self) -> Call {
        Call::over_tls(&self.url, &self.authority, &self.credential).await.hello(json!({"mode": "text"})).await
    }
}

async fn serving_phones(config: &str) -> Wilco {
    let mut wilco = Wilco::new(config).await;
    wilco.flags.push("--lan");
    wilco.up().await;
    wilco
}

/// The design's table, written out again: a route that is not here must be shut to a phone.
const FOR_A_PHONE: &str = "GET /v1/brief, GET /v1/call, GET /v1/callbacks, POST /v1/callbacks/hold, POST /v1/callbacks/resume, \
    POST /v1/callbacks/{id}/ack, GET /v1/cards, POST /v1/cards/{id}/answer, GET /v1/cards/{id}/preview, GET /v1/cards/{id}/versions, \
    GET /v1/costs, GET /v1/date, \
    POST /v1/notes, POST /v1/notes/{id}/resolve, POST /v1/notes/{id}/snooze, \
    GET /v1/projects, GET /v1/recall, GET /v1/records, POST /v1/records, \
    GET /v1/records/{id}, POST /v1/records/{id}, GET /v1/records/{id}/history, GET /v1/search, GET /v1/status, \
    GET /v1/tasks, GET /v1/tasks/{id}, \
    POST /v1/tasks/{id}/approve, GET /v1/tasks/{id}/briefing, POST /v1/tasks/{id}/changes, POST /v1/tasks/{id}/comments, \
    POST /v1/tasks/{id}/comments/{comment}, POST /v1/tasks/{id}/comments/{comment}/remove, \
    GET /v1/tasks/{id}/file, GET /v1/tasks/{id}/log, \
    GET /v1/tasks/{id}/progress, POST /v1/tasks/{id}/retry, GET /v1/tasks/{id}/review, \
    POST /v1/tasks/{id}/sections/{section}, POST /v1/tasks/{id}/steer, POST /v1/tasks/{id}/void, \
    POST /v1/tasks/{id}/waive, GET /v1/terminals, POST /v1/terminals/away, POST /v1/terminals/{id}/tell, GET /v1/today, \
    POST /v1/today/{id}/dismiss, GET /v1/undo, POST /v1/undo";
/// A preview asks for a key of its own.
const FOR_ANYONE: &str = "GET /certificate, GET /health, GET /pair, POST /pair, POST /pair/keep, POST /pair/state, \
    POST /pair/withdraw, GET /preview/{card}/{key}";

#[tokio::test]
async fn every_route_is_walked_from_every_surface() {
    let wilco = serving_phones(ON_LOOPBACK).await;
    let mut phone = Phone::beside(&wilco).await;
    phone.pair(&wilco).await;
    let routes: Vec<String> = serde_json::from_value(wilco.get("/v1/routes").await).unwrap();
    assert!(routes.len() > 70, "{routes:?}");
    let let_in = async |request: &dyn Fn(Method, &str) -> RequestBuilder| {
        let mut open = Vec::new();
        for (route, method) in routes
            .iter()
            .flat_map(|route| [Method::GET, Method::POST, Method::PUT, Method::DELETE].map(|method| (route, method)))
        {
            // No route can make anything of this body, or find anything by these ids.
            let response = request(method.clone(), &route.replace(['{', '}'], "")).body("[").send().await.unwrap();
            let problem: Value = response.json().await.unwrap_or_default();
            let is_shut_out =
                ["unauthorized", "not_local", "foreign", "rate_limited"].iter().any(|code| problem["code"] == *code);
            open.extend((!is_shut_out).then(|| format!("{method} {route}")));
        }
        open.join(", ")
    };
    let (on_this_machine, with_readiness) =
        (|method, path: &str| wilco.request(method, path), format!("{FOR_ANYONE}, GET /readyz"));
    assert_eq!(let_in(&|method, path| phone.request(method, path)).await, FOR_ANYONE, "unpaired");
    assert_eq!(
        let_in(&|method, path| phone.request(method, path).bearer_auth(&wilco.token)).await,
        FOR_ANYONE,
        "the token, from the network"
    );
    assert_eq!(
        let_in(&|method, path| phone.request(method, path).bearer_auth(&phone.credential)).await,
        format!("{with_readiness}, {FOR_A_PHONE}")
    );
    assert_eq!(let_in(&on_this_machine).await, with_readiness, "no token");
    assert_eq!(
        let_in(&|method, path| on_this_machine(method, path).bearer_auth(&phone.credential)).await,
        with_readiness,
        "a device, without TLS"
    );
    for header in ["x-forwarded-for", "forwarded", "via"] {
        assert_eq!(
            let_in(&|method, path| on_this_machine(method, path).bearer_auth(&wilco.token).header(header, "10.0.0.2"))
                .await,
            FOR_ANYONE,
            "{header}"
        );
    }
    for (header, value) in [("host", "localhost"), ("host", "wilco.example"), ("origin", "https://wilco.example")] {
        assert_eq!(
            let_in(&|method, path| phone.request(method, path).bearer_auth(&phone.credential).header(header, value))
                .await,
            "",
            "{value}"
        );
    }
    let everything = let_in(&|method, path| on_this_machine(method, path).bearer_auth(&wilco.token)).await;
    assert_eq!(everything.split(", ").count(), 4 * routes.len());
}

#[tokio::test]
async fn a_phone_answers_an_approval_is_refused_a_merge_and_is_dropped_the_moment_it_is_revoked() {
    let mut wilco =
        serving_phones(&format!("{ON_LOOPBACK}{}", Wilco::agent(json!([{"run": "printenv"}, paint()])))).await;
    wilco.project("shop").await;
    let mut phone = Phone::beside(&wilco).await;
    let (device, name) = (phone.pair(&wilco).await, phone.url.rsplit_once(':').unwrap().0.to_owned());

    wilco.crash_and_restart().await;
    let again = Phone { credential: phone.credential, ..Phone::beside(&wilco).await };
    assert!(again.url.starts_with(&name) && again.authority == phone.authority, "its name and its trust must last");
    let (mut call, id) = (again.call().await, wilco.start_task("shop").await);
    let card = call.expect("card").await["id"].take();
    let for_the_project = json!({"type": "card_answer", "id": card, "answer": "accept", "for": "project"});
    call.send(for_the_project.clone()).await;
    assert_says(&call.expect("error").await["message"], &["Only your computer"]);
    assert_eq!(
        again.send(Method::POST, &format!("/v1/cards/{}/answer", card.as_str().unwrap()), for_the_project).await.0,
        403
    );
    call.send(json!({"type": "card_answer", "id": card, "answer": "accept"})).await;
    assert_eq!(call.hear().await, "Allowed, this once.");
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(again.send(Method::POST, &format!("/v1/tasks/{id}/approve"), json!({})).await.0, 200);
    assert_eq!(
        again.send(Method::POST, &format!("/v1/tasks/{id}/merge/challenge"), json!({})).await.1["code"],
        "not_local"
    );
    let entries = wilco.get("/v1/audit/tasks?before=9999").await;
    let by_the_phone = entries.as_array().unwrap().iter().filter(|entry| entry["principal"]["via"][0]["id"] == device);
    assert_eq!(
        Vec::from_iter(by_the_phone.map(|entry| entry["kind"].as_str().unwrap())),
        ["merge_refused", "task_step", "card"]
    );

    assert_eq!(wilco.run(&["device", "list"]).await[0]["name"], "<b>Phone</b>");
    wilco.run(&["device", "rename", &device[..4], "Work phone"]).await;
    assert_says(wilco.fail(&["device", "rename", &device, " "]).await, &["name is empty"]);
    assert_eq!(wilco.run(&["device", "list"]).await[0]["name"], "Work phone");
    wilco.run(&["device", "revoke", &device]).await;
    assert_eq!(call.expect("error").await["code"], "revoked");
    call.expect_the_end().await;
    assert_eq!(again.send(Method::GET, "/v1/today", json!({})).await.0, 401);
}

#[tokio::test]
async fn a_project_is_added_by_talking_and_only_on_the_computer() {
    let wilco = serving_phones(ON_LOOPBACK).await;
    let mut phone = Phone::beside(&wilco).await;
    phone.pair(&wilco).await;
    let folder = wilco.repository("atlas", &[("Makefile", "test:\n\ttrue\n")]).await;
    let request = format!("Add the project {}", folder.display());
    assert_says(phone.call().await.ask(&request).await, &["Only your computer"]);

    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("Add a project").await, &["Which folder"]);
    assert_says(call.ask(&folder.display().to_string()).await, &["atlas", "make test"]);
    let route = format!("/v1/cards/{}/answer", wilco.card().await["id"].as_str().unwrap());
    assert_eq!(phone.send(Method::POST, &route, json!({"answer": "accept"})).await.0, 403);
    assert_eq!(wilco.get("/v1/projects").await, json!([]));
    assert_says(call.ask("yes").await, &["added"]);
    assert_eq!(wilco.get("/v1/projects").await[0]["verify"][0]["argv"], json!(["make", "test"]));
    assert_says(call.ask(&request).await, &["atlas already"]);
}

#[tokio::test]
async fn guessing_at_a_ticket_is_cut_short_and_does_not_lock_a_paired_phone_out() {
    let wilco = serving_phones(ON_LOOPBACK).await;
    let mut phone = Phone::beside(&wilco).await;
    phone.pair(&wilco).await;
    let invitation = wilco.post("/v1/pairing", json!({})).await.unwrap();
    assert_says(&invitation["links"][0], &[&format!("{}/#ticket=", phone.url), "<svg"]);
    let mut statuses = Vec::new();
    for ticket in [&json!("0000-0000-0000"); 5].into_iter().chain([&invitation["ticket"]]) {
        statuses.push(phone.send(Method::POST, "/pair", json!({"ticket": ticket, "name": "Guess"})).await.0);
    }
    assert_eq!(statuses, [403, 403, 403, 403, 403, 429]);
    assert_eq!(phone.send(Method::GET, "/v1/status", json!({})).await.1["device"], "<b>Phone</b>");
}

#[tokio::test]
async fn the_users_own_certificate_is_served_and_a_bad_one_is_explained() {
    let own = rcgen::generate_simple_self_signed(["box.tail.example".to_owned()]).unwrap();
    let mut wilco = Wilco::new("[lan]\nlisten = '127.0.0.1'\nport = 0\ntailnet_hosts = ['box.tail.example']\ncertificate = '~/c.pem'\nkey = '~/k.pem'").await;
    std::fs::write(wilco.user.path().join("c.pem"), own.cert.pem()).unwrap();
    assert_says(wilco.fail(&["up", "--no-open", "--port", "0", "--lan"]).await, &["k.pem", "[lan]"]);
    std::fs::write(wilco.user.path().join("k.pem"), own.signing_key.serialize_pem()).unwrap();
    wilco.flags.push("--lan");
    wilco.up().await;
    let lan = wilco.get("/v1/devices").await["lan"].take();
    let phone = Phone::trusting(lan["urls"][0].as_str().unwrap().into(), own.cert.pem());
    assert_eq!(phone.send(Method::GET, "/pair", json!({})).await, (200, json!({"fingerprint": null})));
    assert!(phone.url.starts_with("https://box.tail.example:") && !wilco.home().join("lan-authority").exists());
}

#[tokio::test]
async fn the_settings_form_changes_all_or_nothing_and_the_voice_follows() {
    let wilco = Wilco::running("# Mine").await;
    assert_says(wilco.post("/v1/pairing", json!({})).await.unwrap_err(), &["--lan"]);
    for (values, cause) in [
        (json!({"budget.monthly": 5, "dnd.window": "late"}), "window"),
        (json!({"gate0.bypass": true}), "cannot be changed here"),
    ] {
        assert_says(wilco.post("/v1/settings", values).await.unwrap_err(), &[cause]);
    }
    assert_eq!(wilco.get("/v1/settings").await["values"]["budget.monthly"], 200.0);
    let values = json!({"budget.monthly": 5, "dnd.window": null, "voice.asr_model": "whisper-small"});
    let form = wilco.post("/v1/settings", values).await.unwrap();
    assert_eq!(
        (&form["values"]["budget.monthly"], &form["values"]["dnd.window"]),
        (&json!(5.0), &json!("23:00-08:00"))
    );
    eventually("the new voice", async || {
        wilco.get("/v1/status").await["voice"].to_string().contains("whisper-small").then_some(())
    })
    .await;
}
