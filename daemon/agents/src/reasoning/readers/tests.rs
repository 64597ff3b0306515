use serde_json::json;

use super::*;
use crate::Usage;

const TRIED: [&str; 6] = ["claude", "codex", "gemini", "qwen", "copilot", "grok"];

fn read(name: &str, output: &str) -> Result<CliAnswer, ReasoningError> {
    let mut reader = Reader::new(&Cli::all()[name]);
    for line in output.lines() {
        if let Some(remark) = line.strip_prefix("! ") {
            reader.remark(remark)?;
        } else if let Some(answer) = reader.event(line)? {
            return Ok(answer);
        }
    }
    Err(reader.unanswered())
}

fn recorded(name: &str, case: &str) -> &'static str {
    let title = format!("{name} {case}\n");
    include_str!("recorded.txt").split("\n# ").find_map(|section| section.strip_prefix(&title)).unwrap()
}

fn replay(name: &str, case: &str) -> Result<CliAnswer, ReasoningError> {
    read(name, recorded(name, case))
}

#[test]
fn an_answer_names_a_model_only_if_the_server_did() {
    for name in TRIED {
        let CliAnswer { text, served, usage } = replay(name, "answer").unwrap();
        assert_eq!(text, r#"{"reply":"Hi"}"#, "{name}");
        assert_eq!(served.as_deref(), Cli::all()[name].names_its_model.then_some("served-1"), "{name}");
        let tokens = if name == "copilot" { (0, 0) } else { (100, 10) };
        assert_eq!(((usage.input_tokens, usage.output_tokens), usage.cost.is_some()), (tokens, name == "claude"));
    }
}

#[test]
fn a_subscription_call_has_no_cost() {
    let answer = read("claude", &recorded("claude", "answer").replace("ANTHROPIC_API_KEY", "none")).unwrap();
    assert_eq!(answer.usage, Usage { input_tokens: 100, output_tokens: 10, cost: None });
}

#[test]
fn a_tool_call_voids_the_answer() {
    let shell = "run_shell_command";
    for (name, tool) in TRIED.into_iter().zip(["Bash", "file_change", shell, shell, shell, shell]) {
        assert_eq!(replay(name, "tool"), Err(ReasoningError::UsedATool(tool.into())), "{name}");
    }
    assert_eq!(replay("codex", "script"), Err(ReasoningError::UsedATool("exec".into())));
    assert_eq!(replay("codex", "unknown"), Err(ReasoningError::UsedATool("unsupported call: exec_command".into())));
    assert!(matches!(read("cursor", r#"{"type":"tool_call"}"#), Err(ReasoningError::UsedATool(_))));
    // One CLI's way to answer is a tool like any other elsewhere.
    assert!(matches!(read("grok", recorded("claude", "answer")), Err(ReasoningError::UsedATool(_))));
}

/// Qwen Code prints nothing.
#[test]
fn a_limit_is_reported_at_the_first_refusal() {
    for name in TRIED.into_iter().filter(|name| *name != "qwen") {
        let mut reader = Reader::new(&Cli::all()[name]);
        let first_error = recorded(name, "429").lines().find_map(|line| match line.strip_prefix("! ") {
            Some(remark) => reader.remark(remark).err(),
            None => reader.event(line).err(),
        });
        assert!(matches!(first_error, Some(ReasoningError::Limited(_))), "{name}: {first_error:?}");
    }
}

#[test]
fn going_past_a_plan_is_a_limit_and_nearing_its_end_is_not() {
    let after = |limit: Value| {
        let event = json!({"type": "rate_limit_event", "rate_limit_info": limit});
        read("claude", &format!("{event}\n{}", recorded("claude", "answer")))
    };
    assert!(after(json!({"status": "allowed_warning", "isUsingOverage": false})).is_ok());
    for limit in [json!({"status": "rejected"}), json!({"status": "allowed", "isUsingOverage": true})] {
        assert!(matches!(after(limit), Err(ReasoningError::Limited(_))));
    }
}

#[test]
fn a_logged_out_cli_says_how_to_log_in() {
    for name in TRIED {
        let error = replay(name, "logged out").unwrap_err();
        assert!(matches!(error, ReasoningError::LoggedOut(_)), "{name}: {error}");
        assert!(error.to_string().contains(&format!("`{}`", Cli::all()[name].login_command)));
    }
}

#[test]
fn an_answer_may_speak_of_limits_and_may_be_fenced() {
    for name in TRIED {
        let output = recorded(name, "answer").replace("Hi", "Not logged in: you hit your usage limit");
        assert!(read(name, &output).unwrap().text.contains("usage limit"), "{name}");
    }
    assert_eq!(["```json\n{}\n```\n", "```\n{}```", " {} "].map(unfenced), ["{}"; 3]);
}

#[test]
fn a_stream_that_is_cut_off_or_senseless_is_a_failure_with_a_short_cause() {
    for name in TRIED {
        let lines: Vec<&str> = recorded(name, "answer").lines().filter(|line| line.starts_with('{')).collect();
        assert!(matches!(read(name, &lines[..lines.len() - 1].join("\n")), Err(ReasoningError::Failed(_))), "{name}");
    }
    let noise = format!("[1]\n{{\"type\":7}}\n! {}\n{{\"type\":\"result\"}}", "界".repeat(5000));
    for name in Cli::all().keys() {
        assert!(matches!(read(name, &noise), Err(ReasoningError::Failed(cause)) if cause.len() <= LONGEST_CAUSE));
    }
}

#[test]
fn an_answer_by_one_of_several_models_names_none() {
    let models = |other: u64| only_author(&json!({"a": {"tokens": 5}, "b": {"tokens": other}}), "tokens");
    assert_eq!([models(0), models(1)], [Some("a".into()), None]);
}

#[test]
fn fuzzed_output_before_a_tool_call_never_hides_it() {
    for name in TRIED {
        let lines =
            Vec::from_iter(recorded(name, "answer").lines().filter_map(|line| line.parse::<serde_json::Value>().ok()));
        let make = |with: &mut wilco_fuzz::Mutator| {
            Vec::from_iter(lines.iter().map(|line| with.json(line).to_string())).join("\n")
        };
        wilco_fuzz::check(300, make, |output| {
            // Unless it has answered already.
            if read(name, output).is_err() {
                assert!(read(name, &format!("{output}\n{}", recorded(name, "tool"))).is_err());
            }
        });
    }
}
