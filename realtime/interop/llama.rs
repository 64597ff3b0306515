//! A streamed conversation with a real llama.cpp server.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Call, Wilco, assert_says, eventually, in_repository};

/// The namespace has nothing else on it.
const PORT: &str = "18080";

#[tokio::test]
async fn the_wizard_finds_llama_cpp_and_a_conversation_streams_through_it() {
    let mut wilco = Wilco::new("").await;
    let mut server = wilco.program(in_repository("target/interop-llama.cpp/bin/llama-server").to_str().unwrap());
    server.arg("-m").arg(in_repository("target/interop-models/SmolLM2-135M-Instruct.gguf"));
    server.args([
        "--jinja",
        "--port",
        PORT,
        "-c",
        "8192",
        "-np",
        "1",
        "-t",
        "1",
        "--temp",
        "0",
        "-n",
        "120",
        "--no-webui",
    ]);
    let _server = server.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wilco.env.extend([("LLAMA_ARG_PORT", PORT.to_owned()), ("OLLAMA_HOST", wilco.hub.clone())]);
    wilco.up().await;
    let look =
        async || wilco.post("/v1/models/inventory", json!({"local": true})).await.unwrap()["plans"].get(0).cloned();
    let plan = eventually("the server", look).await;
    assert_eq!(plan["kind"], "local");
    wilco.post("/v1/models", plan["choice"].clone()).await.unwrap();
    let view = eventually("the check", async || {
        Some(wilco.get("/v1/models").await).filter(|view| view["run"]["state"] != "running")
    })
    .await;
    assert_eq!((&view["run"]["state"], &view["slots"][0]["family"]), (&json!("applied"), &json!("smollm")), "{view}");
    assert_says(&view["slots"][0]["check"]["problem"], &["cannot call tools"]);

    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("What is the capital of France?").await, &["Paris"]);
    call.type_in("Tell me about that city in five sentences.").await;
    call.expect("reply").await;
    let counted = async || wilco.get("/v1/costs").await["total"].take();
    assert!(
        counted().await["unknown_calls"].as_u64() < Some(3),
        "the first words must come before the answer has ended"
    );
    call.expect("utterance_end").await;
    let total =
        eventually("the counts", async || Some(counted().await).filter(|total| total["unknown_calls"] == 3)).await;
    assert!(
        total["estimated_calls"] == 0 && total["output_tokens"].as_f64() > Some(10.0) && !call.has_unread("error"),
        "{total}"
    );
}
