//! The profiles in `clis.toml`, which explains their fields.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use super::{LoginStatus, listing::ModelListing, login::Sign, readers::Stream};
use crate::Preset;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cli {
    #[serde(skip)]
    pub title: String,
    /// None if it serves models of several families.
    pub family: Option<String>,
    #[serde(skip)]
    pub command: Vec<String>,
    /// None if it has never been run.
    pub tested_with: Option<String>,
    pub login_command: String,
    pub install_command: String,
    /// Its output reveals the model that the server served, and not just the one that was asked for.
    pub names_its_model: bool,
    /// What confining it cannot prove.
    pub gaps: Vec<String>,
    #[serde(skip)]
    pub(super) preset: Option<&'static Preset>,
    pub(super) stream: Stream,
    pub(super) arguments: Vec<String>,
    pub(super) effort_flag: Option<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) files: BTreeMap<String, String>,
    pub(super) settings: BTreeMap<String, Vec<String>>,
    pub(super) attaches_mentions: bool,
    pub(super) starts_late: bool,
    pub(super) listing: ModelListing,
    pub(super) status: Vec<String>,
    pub(super) status_says: Vec<(String, LoginStatus)>,
    pub(super) overrides: Vec<Sign>,
    pub(super) logins: Vec<Sign>,
}

impl Cli {
    /// The command and title of each CLI that is recognised, but has no settings that are proven to keep its tools off.
    pub const UNCAGED: [(&str, &str); 2] = [("kimi", "Kimi Code"), ("opencode", "opencode")];

    /// By the name of the CLI's preset.
    pub fn all() -> &'static BTreeMap<String, Self> {
        static CLIS: LazyLock<BTreeMap<String, Cli>> = LazyLock::new(|| {
            let mut clis: BTreeMap<String, Cli> =
                toml::from_str(include_str!("clis.toml")).expect("the built-in profiles are valid");
            for (name, cli) in &mut clis {
                let preset = &Preset::all()[name];
                (cli.title, cli.command, cli.preset) = (preset.title.clone(), preset.command.clone(), Some(preset));
            }
            clis
        });
        &CLIS
    }

    /// Whether its arguments or environment carry the "instructions", or the "schema".
    pub(super) fn is_given(&self, what: &str) -> bool {
        let (inline, file) = (format!("{{{what}}}"), format!("{{given}}/{what}."));
        self.arguments.iter().chain(self.env.values()).any(|text| *text == inline || text.contains(&file))
    }
}
