use std::fs;

use axum::{Router, routing::get};
use rustix::process::Signal;
use serde_json::json;

use crate::support::{Call, Wilco, assert_says, eventually, serve};

async fn status_code(wilco: &Wilco, arguments: &[&str]) -> Option<i32> {
    wilco.command(&["status"]).args(arguments).output().await.unwrap().status.code()
}

#[tokio::test]
async fn a_second_daemon_and_a_busy_port_are_refused_with_the_next_step() {
    let mut first = Wilco::running("").await;
    let (other, port) = (Wilco::new("").await, first.port.to_string());
    assert_says(first.fail(&["up", "--no-open", "--port", "0"]).await, &["already running", "--home"]);
    assert_says(other.fail(&["up", "--no-open", "--port", &port]).await, &["in use", "--port"]);
    assert_eq!((status_code(&first, &[]).await, status_code(&other, &["--port", &port]).await), (Some(0), Some(2)));
    assert!(first.stop(Signal::TERM).await);
    assert_eq!(status_code(&first, &[]).await, Some(1));
    assert_says(first.fail(&["today"]).await, &["not running", "wilco up"]);
}

#[tokio::test]
async fn a_command_never_gives_the_token_to_a_stranger_on_the_port() {
    let mut wilco = Wilco::running("").await;
    assert!(wilco.stop(Signal::INT).await);
    let stranger = serve(Router::new().fallback(async || axum::Json(json!({"ok": true})))).await;
    fs::write(wilco.home().join("port"), stranger.rsplit(':').next().unwrap()).unwrap();
    assert_says(wilco.fail(&["note", "Private"]).await, &["not running"]);
}

#[tokio::test]
async fn health_and_text_chat_answer_while_the_models_are_loading() {
    let mut wilco = Wilco::new("").await;
    wilco.hub = serve(Router::new().fallback(get(std::future::pending::<()>))).await;
    wilco.up().await;
    assert_eq!(
        (wilco.get("/health").await, wilco.get("/readyz").await),
        (json!({"ok": true}), json!({"voice_ready": false}))
    );
    let mut call = Call::hands_free(&wilco).await;
    assert_says(&call.expect("error").await["message"], &["still loading", "Type"]);
    assert_eq!(call.ask("What's on today?").await, "Nothing is on today.");
}

#[tokio::test]
async fn a_failed_download_gives_its_cause_and_the_next_step() {
    let wilco = Wilco::running("").await;
    let message =
        eventually("the failure", async || wilco.get("/v1/status").await["voice"].get("message").cloned()).await;
    assert_says(&message, &["404", "try again"]);
    assert!(!message.to_string().contains('`'), "the console shows it, so it has no command: {message}");
    assert_says(&Call::hands_free(&wilco).await.expect("error").await["message"], &["404", "Typing still works"]);
    assert_says(wilco.fail(&["models", "pull"]).await, &["404", "HF_ENDPOINT", "--from"]);
    assert_says(wilco.fail(&["models", "pull", "whisper-huge"]).await, &["whisper-huge", "whisper-base"]);
}

#[tokio::test]
async fn models_that_failed_are_loaded_at_a_second_try_with_speech() {
    let (wilco, pulled) = (Wilco::running("").await, Wilco::with_models("").await.models.clone());
    let reaches = async |state: &str| {
        eventually(state, async || (wilco.get("/v1/status").await["voice"]["state"] == state).then_some(())).await
    };
    reaches("failed").await;
    for name in ["whisper-base", "en_US-ljspeech-medium"] {
        let _ = fs::remove_dir_all(wilco.models.join(name));
        std::os::unix::fs::symlink(pulled.join(name), wilco.models.join(name)).unwrap();
    }
    wilco.post("/v1/speech/retry", json!({})).await.unwrap();
    reaches("ready").await;

    wilco.post("/v1/settings", json!({"voice.language": "zh"})).await.unwrap();
    let to_switch = wilco.get("/v1/speech").await["bytes_to_switch"].take();
    assert_eq!([&to_switch["en"], &to_switch["zh"]], [0, 0], "those are here, and these are on their way already");
}

#[tokio::test]
async fn only_a_downloaded_model_that_is_not_needed_is_removed() {
    let wilco = Wilco::running("").await;
    for name in ["whisper-base", "kokoro", "de_DE-thorsten-low", "holiday photos"] {
        fs::create_dir_all(wilco.models.join(name)).unwrap();
        fs::write(wilco.models.join(name).join("some.part"), "12345").unwrap();
    }
    let spare = json!([{"name": "de_DE-thorsten-low", "bytes": 5}, {"name": "kokoro", "bytes": 5}]);
    assert_eq!(wilco.get("/v1/speech").await["spare"], spare);
    assert_says(wilco.fail(&["models", "remove", "whisper-base"]).await, &["in use"]);
    let own = wilco.models.join("holiday photos/some.part");
    for name in ["holiday photos", "..", "whisper-small", own.to_str().unwrap()] {
        assert_says(wilco.fail(&["models", "remove", name]).await, &["not among the downloaded"]);
    }
    wilco.run(&["models", "remove", "kokoro-af_heart"]).await;
    wilco.post("/v1/speech/models/de_DE-thorsten-low/remove", json!({})).await.unwrap();
    assert_eq!(wilco.get("/v1/speech").await["spare"], json!([]));
    assert!(own.exists() && wilco.models.join("whisper-base/some.part").exists());
}

#[tokio::test]
async fn broken_settings_leave_notes_working_and_stop_tasks() {
    let wilco = Wilco::running("[models").await;
    wilco.run(&["note", "Mend the settings"]).await;
    assert_says(wilco.fail(&["task", "list"]).await, &["config.toml", "line 1"]);
}
