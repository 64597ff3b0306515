//! `agents`. It needs no daemon.

use anyhow::Result;
use wilco_daemon::agents::{AgentPreset, presets};

use super::{Context, section};

pub fn list(context: &Context) -> Result<()> {
    let settings = context.valid_settings()?;
    let (presets, own) =
        (presets(&settings), settings.all_agents().map(|agent| format!("{}: {}", agent.label(), agent.title())));
    context.print(&presets, presets.iter().map(describe).collect::<String>() + &section("\nYours, for --agent", own))
}

fn describe(preset: &AgentPreset) -> String {
    let tested = preset.tested_with.as_ref().map_or("untried".to_owned(), |version| format!("tested with {version}"));
    let facts = [(true, tested.as_str()), (preset.installed, "installed"), (preset.chosen, "chosen")];
    let facts: Vec<&str> = facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact).collect();
    let gaps: String = preset.gaps.iter().map(|gap| format!("          {gap}\n")).collect();
    format!("{:9} {} ({})\n{gaps}", preset.name, preset.title, facts.join(", "))
}
