use std::{fs, os::unix::fs::PermissionsExt};

use reqwest::Method;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::support::{Call, Wilco, assert_says};

#[tokio::test]
async fn every_private_route_needs_the_token_and_every_route_our_host_and_origin() {
    let wilco = Wilco::running("").await;
    let status = async |request: reqwest::RequestBuilder| request.send().await.unwrap().status().as_u16();
    let private =
        ["today", "status", "call", "notes", "cards/c/answer", "projects", "tasks/t", "tasks/t/approve", "unknown"];
    for (method, path) in
        private.iter().flat_map(|path| [Method::GET, Method::POST].map(|m| (m, format!("/v1/{path}"))))
    {
        assert_eq!(status(wilco.request(method.clone(), &path)).await, 401, "{path}");
        assert_eq!(status(wilco.request(method, &path).bearer_auth("0".repeat(64))).await, 401, "{path}");
    }
    assert_eq!(status(wilco.request(Method::GET, &format!("/v1/today?token={}", wilco.token))).await, 401);
    for path in ["/", "/health", "/readyz", "/v1/today", "/v1/call"] {
        let port = wilco.port;
        for (name, value) in [
            ("host", format!("wilco.example:{port}")),
            ("host", format!("localhost.wilco.example:{port}")),
            ("origin", format!("http://wilco.example:{port}")),
            ("origin", "http://localhost:1".into()),
            ("origin", "null".into()),
        ] {
            assert_eq!(
                status(wilco.request(Method::GET, path).bearer_auth(&wilco.token).header(name, &value)).await,
                403,
                "{path} {value}"
            );
        }
    }
    let own = wilco
        .request(Method::GET, "/v1/today")
        .bearer_auth(&wilco.token)
        .header("origin", format!("http://localhost:{}", wilco.port));
    assert_says(
        own.send().await.unwrap().headers()["content-security-policy"].to_str().unwrap(),
        &["default-src 'self'"],
    );
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(wilco.home()), mode(wilco.home().join("token"))), (0o700, 0o600));
}

#[tokio::test]
async fn a_malformed_frame_or_body_is_explained_and_the_call_goes_on() {
    let wilco = Wilco::running("").await;
    let mut call = Call::connect(&wilco).await;
    let hello = |protocol, rate| json!({"type": "hello", "protocol": protocol, "mode": "hands_free", "audio": {"codec": "pcm16", "rate": rate}});
    for (frame, expected) in [
        (Message::text(r#"{"type": "text", "text": "early"}"#), "Send hello"),
        (Message::text(hello(2, 16_000).to_string()), "protocol 1"),
        (Message::text(hello(1, 96_000).to_string()), "8000 to 48000"),
        (Message::text("{"), "EOF"),
        (Message::text("[".repeat(50_000)), "not understood"),
        (Message::text(r#"{"type": "played", "utterance": -1, "ms": 0}"#), "-1"),
        (Message::text(r#"{"type": "text", "text": " "}"#), "empty"),
        (Message::text(r#"{"type": "card_answer", "id": "x", "answer": "accept"}"#), "no such card"),
        (Message::binary(vec![0; 640]), "text mode"),
    ] {
        call.send_frame(frame).await;
        assert_says(&call.expect("error").await["message"], &[expected]);
    }
    call.send(json!({"type": "from_a_newer_client"})).await;
    assert_eq!(call.ask("status").await, "No tasks are under way.");
    assert!(!call.has_unread("error"));

    let refusal =
        wilco.request(Method::POST, "/v1/notes").bearer_auth(&wilco.token).body("{\"text\": 7}").send().await.unwrap();
    assert_eq!(refusal.status(), 400);
    assert_says(refusal.text().await.unwrap(), &["expected a string"]);
}
