//! Past each limit comes a refusal that says so, and everything else goes on.

use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{connect_async, tungstenite::Message};

use crate::support::{Call, Wilco, assert_says, eventually};

#[tokio::test]
async fn too_many_connections_or_calls_are_refused_until_some_close() {
    let (wilco, mut calls, mut idle) = (Wilco::running("").await, Vec::new(), Vec::new());
    for _ in 0..128 {
        calls.push(Call::connect(&wilco).await);
    }
    let call = async || connect_async(format!("ws://127.0.0.1:{}/v1/call?token={}", wilco.port, wilco.token)).await;
    assert_says(call().await.unwrap_err(), &["503"]);
    calls.clear();
    eventually("room for a call", async || call().await.ok()).await;

    for _ in 0..256 {
        idle.push(TcpStream::connect(("127.0.0.1", wilco.port)).await.unwrap());
    }
    assert_says(&wilco.get("/health").await["message"], &["256 connections", "Close some"]);
    idle.clear();
    eventually("room", async || (wilco.get("/health").await["ok"] == true).then_some(())).await;
}

#[tokio::test]
async fn a_large_body_is_refused_with_its_limit() {
    let wilco = Wilco::running("").await;
    let refusal = wilco.post("/v1/notes", json!({"text": "a".repeat(2 << 20)})).await.unwrap_err();
    assert_says(refusal, &["2 MB", "in parts"]);
}

#[tokio::test]
async fn fuzzed_messages_and_audio_crash_nothing_with_speech() {
    let wilco = Wilco::with_voice("").await;
    let hello = |mode, codec| json!({"type": "hello", "protocol": 1, "mode": mode, "audio": {"codec": codec, "rate": 16000}, "language": "zh"});
    let samples: Value = json!([
        hello("push_to_talk", "opus"),
        hello("push_to_talk", "pcm16"),
        hello("hands_free", "pcm16"),
        {"type": "text", "text": "Note this for me, call Ann at 3 pm on the 21st of March", "over_speech": true},
        {"type": "text", "text": "Hold my calls for 2 hours"},
        {"type": "text", "text": "记一下，下周三交报告"},
        {"type": "talk_start"},
        {"type": "talk_end", "action": "cancel"},
        {"type": "played", "utterance": 1, "ms": 500},
        {"type": "card_answer", "id": "abc", "answer": "accept", "edited": "ls"},
        {"type": "callback_ack", "id": "abc"},
        {"type": "brief", "task": "abc", "layer": "walkthrough"},
        {"type": "about", "project": "shop", "focus": "abc"},
    ]);
    let (samples, audio) = (samples.as_array().unwrap(), [[0x78, 0x80, 0x12, 0x34].repeat(20), vec![0; 640]]);
    for mut with in wilco_fuzz::cases(20) {
        let mut call = Call::text(&wilco).await.deaf();
        for _ in 0..40 {
            let sample = with.one_of(samples);
            let frame = match with.below(6) {
                0 => Message::binary(with.bytes(&audio)),
                1 => Message::text(with.text(&[sample.to_string()])),
                2 => Message::text(sample.to_string()),
                _ => Message::text(with.json(sample).to_string()),
            };
            call.send_frame(frame).await;
        }
        call.send(json!({"type": "ping"})).await;
        call.expect("pong").await;
    }
    let log = wilco.run(&["logs"]).await.to_string();
    assert!(!log.contains("crashed"), "{log}");
}
