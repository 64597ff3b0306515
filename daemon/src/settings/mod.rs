//! `config.toml` and `.env`.

mod calls;
mod editing;
mod env_file;
mod form;
mod lan;
mod live;
mod models;
mod rescue;
mod token;
pub(crate) mod toml_text;
mod voice;
mod work;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::LazyLock,
};

use regex::Regex;
use serde::Deserialize;
use wilco_redact::Redactor;

use self::models::Providers;
pub use self::{
    calls::{Announce, CallbackSettings, Ntfy},
    form::SettingsForm,
    lan::LanSettings,
    live::LiveSettings,
    models::{ApiModel, Bindings, CliModel, Models, Price, Server, Supply},
    rescue::Rescue,
    voice::{AUTOMATIC, RemoteSpeech, SPEEDS, Vad, Voice},
    work::{AgentSettings, Budget, Confine, Params, ProjectRoots},
};
pub(crate) use self::{
    calls::{Dnd, web_address},
    editing::SettingChange,
    work::AMOUNTS,
};
use crate::{Error, ErrorKind, Home, Result};

#[derive(Default)]
pub struct Settings {
    /// Why the files could not be used. The other fields then hold cautious defaults, and no task runs.
    pub problem: Option<Error>,
    /// Keys that were ignored, each with what may have been meant, and then the hindrances.
    pub warnings: Vec<String>,
    /// The variables that the problem is about: `config.toml` names them, and they are not set.
    pub missing_keys: BTreeSet<String>,
    pub models: Models,
    pub agent: Option<AgentSettings>,
    pub agents: BTreeMap<String, AgentSettings>,
    pub sandbox: Confine,
    pub projects: ProjectRoots,
    pub budget: Budget,
    pub params: Params,
    pub calls: CallbackSettings,
    pub lan: LanSettings,
    pub voice: Voice,
    pub remote_recogniser: Option<RemoteSpeech>,
    pub remote_voice: Option<RemoteSpeech>,
    pub memory: MemorySettings,
    pub store_transcript: bool,
    pub store_audio: bool,
    /// Zero keeps it until it is deleted.
    pub audio_retention_days: u16,
    pub dispatch_enabled: bool,
    /// No command can resolve a script's ask.
    pub card_only: bool,
    /// Knows the configured keys and the token by value.
    pub redactor: Redactor,
    /// The file of all authorities, once a program has needed it.
    pub(crate) certificate_bundle: std::sync::OnceLock<Option<String>>,
    /// A digest of the two files as they were read.
    source: String,
    /// `config.toml` as it was read, if it is valid.
    text: String,
}

/// `config.toml` as it is written. An unknown key is no error, so that a later version's file still works.
#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    models: models::Table,
    agents: BTreeMap<String, AgentSettings>,
    providers: Providers,
    pricing: BTreeMap<String, Price>,
    voice: Voice,
    privacy: Privacy,
    memory: MemorySettings,
    gate0: Gate0,
    control: Control,
    sandbox: Confine,
    projects: ProjectRoots,
    budget: Budget,
    params: Params,
    callbacks: CallbackSettings,
    dnd: Dnd,
    lan: LanSettings,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Privacy {
    store_transcript: Option<bool>,
    store_audio: bool,
    audio_retention_days: u16,
}

#[derive(Clone, Deserialize)]
#[serde(default)]
pub struct MemorySettings {
    pub context_tokens: usize,
    /// Zero switches the countdown off.
    pub countdown_seconds: u8,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self { context_tokens: 1500, countdown_seconds: 5 }
    }
}

#[derive(Default, Deserialize)]
struct Gate0 {
    enabled: Option<bool>,
    bypass: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Control {
    card_only: bool,
}

impl Settings {
    pub fn load(home: &Home) -> Self {
        Self::from_text(home, toml_text::read(&home.config()))
    }

    fn from_text(home: &Home, config: Result<String, String>) -> Self {
        Self::from_texts(home, config, toml_text::read(&home.secrets()))
    }

    fn from_texts(home: &Home, config: Result<String, String>, env: Result<String, String>) -> Self {
        let source = crate::audit::digest(&[&config, &env]);
        let (secrets, unreadable) = match &env {
            Ok(text) => env_file::parse(text),
            Err(cause) => (BTreeMap::new(), Some(cause.clone())),
        };
        let mut missing_keys = BTreeSet::from_iter(variables_named_in(config.as_deref().unwrap_or_default()));
        let secrets = Secrets(secrets);
        let unknown = toml_text::unknown_keys::<File>(config.as_deref().unwrap_or_default());
        let read = match (unreadable, config) {
            (Some(cause), _) => Err(invalid(&home.secrets(), cause)),
            (None, Err(cause)) => Err(invalid(&home.config(), cause)),
            (None, Ok(text)) => Self::read(home, &text, &unknown, &secrets),
        };
        let settings = read.unwrap_or_else(|problem| Self { problem: Some(problem), ..Self::default() });
        // A mistake in either file must not let the keys be spoken.
        let (token, keys) = (home.token(), settings.models.keys());
        let speech_keys = settings.remote_recogniser.iter().chain(&settings.remote_voice).filter_map(RemoteSpeech::key);
        let agent_keys = settings.all_agents().flat_map(AgentSettings::secret_values);
        let redactor = Redactor::new(
            secrets.0.values().chain(&keys).chain(speech_keys).chain(agent_keys).chain(&token).map(String::as_str),
        );
        let hindrances = settings.hindrances().into_iter().map(|(key, why)| format!("{key}: {why}"));
        let faults = unknown.iter().map(ToString::to_string).chain(hindrances);
        let warnings = faults.map(|fault| format!("{}: {fault}", home.config().display())).collect();
        missing_keys.retain(|name| {
            let is_the_problem = settings.problem.as_ref().is_some_and(|problem| problem.message.contains(name));
            secrets.get(name).is_none()
                && (is_the_problem || env_file::has_broken_line(env.as_deref().unwrap_or_default(), name))
        });
        Self { redactor, source, warnings, missing_keys, ..settings }
    }

    /// Values that can be read, but with which a part of Wilco cannot work. No form may bring one in.
    fn hindrances(&self) -> Vec<(&'static str, &'static str)> {
        let Self { params, budget, .. } = self;
        let is_a_code = budget.currency.len() == 3 && budget.currency.chars().all(|c| c.is_ascii_alphabetic());
        let all = [
            (params.max_turns == 0, "params.max_turns", "At 0, no task can take a turn. Give at least 1."),
            (params.active_minutes == 0.0, "params.active_minutes", "At 0, every task stops at once. Give more."),
            (!is_a_code, "budget.currency", "That is not a currency's code. Give three letters, as in EUR."),
            (
                budget.dollar().is_none(),
                "budget.usd_rate",
                "Without a rate, a dollar counts as one unit of your currency. Give what a dollar is worth in it.",
            ),
        ];
        all.into_iter().filter(|(applies, ..)| *applies).map(|(_, key, why)| (key, why)).collect()
    }

    /// From `.env`, or else the environment.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.models.secrets.get(name)
    }

    /// How many settings take their value from that variable.
    pub(crate) fn uses_of_key(&self, name: &str) -> usize {
        variables_named_in(&self.text).iter().chain(&self.sandbox.env).filter(|named| *named == name).count()
    }

    /// The default first.
    pub fn all_agents(&self) -> impl Iterator<Item = &AgentSettings> {
        self.agent.iter().chain(self.agents.values())
    }

    /// With no name, the default.
    pub fn agent_named(&self, name: Option<&str>) -> Option<&AgentSettings> {
        self.all_agents().find(|agent| agent.own_name.as_deref() == name)
    }

    /// For a name as the user typed it.
    pub(crate) fn require_agent(&self, name: &str) -> Result<&AgentSettings> {
        let is_it = |agent: &&AgentSettings| agent.label().eq_ignore_ascii_case(name.trim());
        self.all_agents().find(is_it).ok_or_else(|| {
            let known = Vec::from_iter(self.all_agents().map(AgentSettings::label)).join(", ");
            let choice =
                if known.is_empty() { "Add it".to_owned() } else { format!("Choose one of {known}, or add it") };
            ErrorKind::Invalid
                .because(format!("There is no agent {name:?}. {choice} under [agents.NAME] in config.toml."))
        })
    }

    pub fn require_valid(&self) -> Result<()> {
        self.problem.clone().map_or(Ok(()), Err)
    }

    fn read(home: &Home, text: &str, unknown: &[toml_text::UnknownKey], secrets: &Secrets) -> Result<Self> {
        let at_its_line = |cause| invalid(&home.config(), toml_text::with_suggestions(cause, unknown));
        let in_config = |cause| at_its_line(toml_text::with_line(text, cause));
        let mut file: File = toml_text::parse(text).map_err(at_its_line)?;
        Ok(Self {
            problem: None,
            missing_keys: BTreeSet::new(),
            redactor: Redactor::default(),
            certificate_bundle: Default::default(),
            source: String::new(),
            warnings: Vec::new(),
            text: text.to_owned(),
            agent: file.models.dev.take().map(|agent| agent.resolve(None, secrets)).transpose().map_err(in_config)?,
            agents: (file.agents.into_iter())
                .map(|(name, agent)| Ok((name.clone(), agent.resolve(Some(name), secrets)?)))
                .collect::<Result<_, String>>()
                .map_err(in_config)?,
            lan: file.lan.resolve().map_err(in_config)?,
            sandbox: file.sandbox,
            projects: file.projects,
            budget: file.budget,
            params: file.params,
            calls: CallbackSettings {
                ntfy: Ntfy::from_secrets(secrets).map_err(|cause| invalid(&home.secrets(), cause))?,
                ..file.callbacks.resolve(file.dnd).map_err(in_config)?
            },
            remote_recogniser: (file.voice.remote_recogniser(&file.providers, secrets))
                .map_err(|cause| in_config(format!("voice.asr: {cause}")))?,
            remote_voice: (file.voice.remote_voice(&file.providers, secrets))
                .map_err(|cause| in_config(format!("voice.tts: {cause}")))?,
            models: Models::new(file.models, file.providers, file.pricing, secrets.clone()).map_err(in_config)?,
            voice: file.voice.require_in_range().map(|()| file.voice).map_err(in_config)?,
            store_transcript: file.privacy.store_transcript.unwrap_or(true),
            store_audio: file.privacy.store_audio,
            audio_retention_days: file.privacy.audio_retention_days,
            memory: file.memory,
            card_only: file.control.card_only,
            dispatch_enabled: file.gate0.enabled != Some(false) && file.gate0.bypass != Some(true),
        })
    }
}

const ADVICE: &str = ". Correct it and save it.";

fn invalid(path: &Path, cause: String) -> Error {
    ErrorKind::Settings.because(format!("{}: {cause}{ADVICE}", path.display()))
}

/// The cause that [`invalid`] was given, without its line.
fn cause_of<'a>(problem: &'a Error, home: &Home) -> &'a str {
    let in_file = |path: std::path::PathBuf| problem.message.strip_prefix(&format!("{}: ", path.display()));
    let cause = in_file(home.config()).or(in_file(home.secrets())).unwrap_or(&problem.message).trim_end_matches(ADVICE);
    cause.strip_prefix("line ").and_then(|rest| rest.split_once(": ")).map_or(cause, |(_, cause)| cause)
}

/// Each `"env:NAME"`, also of a file that is not valid.
fn variables_named_in(config: &str) -> Vec<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| wilco_redact::pattern(r#"["']env:\s*(\w+)\s*["']"#));
    let lines = config.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| REFERENCE.captures_iter(line)).map(|found| found[1].to_owned()).collect()
}

#[derive(Clone, Default)]
struct Secrets(BTreeMap<String, String>);

impl Secrets {
    /// From `.env`, or else the environment.
    fn get(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned().or_else(|| std::env::var(name).ok()).filter(|value| !value.is_empty())
    }

    /// Looks up `env:NAME`.
    fn resolve(&self, setting: &str, reference: &str) -> Result<String, String> {
        let Some(name) = reference.strip_prefix("env:").map(str::trim) else {
            return Err(format!("{setting} must name a variable, as in \"env:MY_KEY\", with the key itself in .env"));
        };
        self.get(name).ok_or_else(|| format!("{setting} names {name}, which is not set in .env or the environment"))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const DIALOG: &str = "[models]\ndialog = { provider = \"api\", via = \"box\", model = \"m\" }\n";
    const PROVIDER: &str = "[providers.api.box]\nbase_url = \"http://127.0.0.1:1/v1/\"\n";

    fn load(config: &str, env: &str) -> Settings {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path());
        fs::write(home.config(), config).unwrap();
        fs::write(home.secrets(), env).unwrap();
        Settings::load(&home)
    }

    #[test]
    fn no_settings_are_valid_settings() {
        let settings = Settings::load(&Home::new(tempfile::tempdir().unwrap().path()));
        assert!(settings.problem.is_none() && settings.models.bindings.dialog.is_none() && settings.dispatch_enabled);
        assert_eq!(settings.voice.asr_model, "auto");
    }

    #[test]
    fn the_templates_work_as_they_are_and_with_every_example_switched_on() {
        let config = include_str!("../../../docs/templates/config.toml");
        let env = include_str!("../../../docs/templates/env");
        let all = wilco_redact::pattern(r#"(?m)^# (\[|[\w"-]+ = )"#).replace_all(config, "$1");
        for (config, keys, endpoints) in [(config, "OPENROUTER_API_KEY=", 1), (&*all, "_API_KEY=", 7)] {
            let settings = load(config, &env.replace(keys, &format!("{keys}a-key")));
            assert_eq!((&settings.problem, &settings.warnings), (&None, &Vec::new()));
            let Models { providers, secrets, .. } = &settings.models;
            let usable = providers.api.keys().filter(|via| providers.model(via, "m".into(), secrets).is_ok());
            assert_eq!(usable.count(), endpoints);
        }
    }

    #[test]
    fn files_saved_on_windows_work_and_their_keys_are_redacted() {
        let config =
            format!("\u{feff}{DIALOG}{PROVIDER}api_key = \"env:BOX\"\n[later]\nkey = 1\n").replace('\n', "\r\n");
        let settings = load(&config, "\u{feff}BOX=plainsecret\r\n");
        let Ok(Supply::Api(dialog)) = settings.models.resolve(settings.models.bindings.dialog.as_ref().unwrap()) else {
            panic!()
        };
        assert_eq!(
            (dialog.base_url.as_str(), dialog.api_key.as_deref()),
            ("http://127.0.0.1:1/v1", Some("plainsecret"))
        );
        assert_eq!(settings.redactor.redact("plainsecret").as_str(), "a credential");
    }

    #[test]
    fn a_problem_names_the_file_and_the_fix_and_fails_closed() {
        for (config, env, expected) in [
            ("\n[models\n", "", "config.toml: line 2"),
            ("[voice]\nlanguage = \"fr\"", "", "line 2: the value must be one of \"en\", \"zh\""),
            ("[params]\nparallel_tasks = 0", "", "line 2: the value must be a whole number from 1 to 255."),
            ("[budget]\nmonthly = \"sk-pasted\"", "", "line 2: the value must be a number."),
            ("[privacy]\nstore_audio = \"yes\"", "", "line 2: the value must be true or false."),
            ("[pricing]\nm = [1]", "", "line 2: the value must be two prices"),
            ("[pricing]\ngpt-4.1 = [1, 2]", "", "line 2: a name with a dot, a slash or a colon needs quotes"),
            ("[pricing]\nqwen/qwen3:8b = [1, 2]", "", "line 2: a name with a dot"),
            ("\n[pricing.gpt-4.1]\ninput = 1\noutput = 2", "", "line 2: a name with a dot"),
            ("[budget]\nmonthly\u{a0}= 5", "", "line 2: it has a no-break"),
            ("[budget]\nmonthly = 5\u{a0}", "", "line 2: it has a no-break"),
            ("[budget]\ncurrency = “EUR”", "", "line 2: it has curly quotes"),
            (DIALOG, "", "no [providers.api.box]"),
            (
                "[models]\ncheap = { provider = \"claude\" }",
                "",
                "models.cheap: the provider is \"claude\", but must be one of api, claude_cli",
            ),
            ("[models]\ncheap = { provider = \"kimi_cli\" }", "", "tools cannot be proven to be off"),
            ("[models]\ndialog = { provider = \"api\" }", "", "needs both via and model"),
            ("[pricing]\nm = [1, -2]", "", "line 2: the number must be from 0"),
            ("[voice]\nasr = \"openai\"", "", "asr_model under [voice.openai]"),
            ("[voice]\ntts = \"volc\"", "VOLC_API_KEY=\nDOUBAO_TTS_API_KEY=\nVOLC_APP_ID=", "VOLC_ACCESS_TOKEN"),
            (&format!("{DIALOG}{PROVIDER}api_key = \"sk-pasted\""), "", "must name a variable"),
            (&format!("{DIALOG}{PROVIDER}api_key = \"env:WILCO_UNSET\""), "", "WILCO_UNSET, which is not set"),
            ("[models.dev]\nagent = \"acp\"\ncommand = []", "", "command is empty"),
            ("[models.dev]\nagent = \"clod\"", "", "must be one of acp, claude"),
            ("[agents.second]\nagent = \"acp\"", "", "agents.second.command is empty"),
            ("[agents.default]\nagent = \"codex\"", "", "Give it another name"),
            ("[params]\nactive_minutes = -1", "", "line 2: the number must be from 0"),
            ("[lan]\ntailnet_hosts = [\"*.ts.net\"]", "", "no scheme, port or wildcard"),
            ("[lan]\ncertificate = \"a.pem\"", "", "go together"),
            ("[dnd]\nwindow = \"late\"", "", "line 2: the window must be two different times"),
            ("", "NTFY_TOPIC=ntfy.sh/mine", ".env: NTFY_TOPIC must be only"),
            ("", "NTFY_TOPIC=mine\nNTFY_SERVER=ntfy.sh", "NTFY_SERVER must start with"),
            ("", "A=1\nsk-pasted", ".env: line 2"),
        ] {
            let settings = load(config, &format!("{env}\nOTHER=plainsecret"));
            assert_eq!(settings.redactor.redact("plainsecret").as_str(), "a credential");
            let message = settings.require_valid().unwrap_err().message;
            assert!(message.contains(expected) && !message.contains("sk-pasted"), "{message}");
            assert!(!settings.dispatch_enabled && !settings.store_transcript);
            assert!(message.contains(".env: ") || message.contains("config.toml: line "), "{message}");
        }
    }

    #[test]
    fn a_problem_that_only_shows_later_is_traced_to_its_line() {
        for (config, line) in [
            (format!("{DIALOG}\n{PROVIDER}api_key = \"sk-pasted\""), 6),
            (format!("# Mine\n{DIALOG}"), 3),
            ("[voice]\nvad = \"both\"\ntts = \"openai\"".into(), 3),
            ("[lan]\nport = 1\ntailnet_hosts = [\"a b\"]".into(), 3),
            ("\n\n[models.dev]\nagent = \"acp\"".into(), 3),
        ] {
            let message = load(&config, "").require_valid().unwrap_err().message;
            assert!(message.contains(&format!("config.toml: line {line}: ")), "{message}");
        }
    }

    #[test]
    fn fuzzed_settings_are_valid_or_name_their_file() {
        let home = Home::new("/nonexistent".as_ref());
        let config = [format!(
            "{DIALOG}{PROVIDER}timeout_seconds = 9\n[dnd]\nwindow = \"22:00-07:30\"\n[pricing]\nm = [1, 2]\n"
        )];
        wilco_fuzz::check(
            500,
            |with| with.text(&config),
            |text| {
                let problem = Settings::from_text(&home, Ok(text.clone())).problem;
                assert!(problem.is_none_or(|problem| problem.message.contains("config.toml: line ")));
            },
        );
    }

    #[test]
    fn a_misspelt_key_gets_a_suggestion_at_any_depth() {
        let dialog = DIALOG.replace(" }", ", reasonng = \"low\" }");
        let settings = load(&format!("{dialog}{PROVIDER}API-Key = \"x\"\n[privcy]\n[voice]\nengine = 1\n"), "");
        let said = Vec::from_iter(settings.warnings.iter().map(|warning| warning.split_once("toml: ").unwrap().1));
        let expected = [
            "line 2: models.dialog.reasonng is not a setting. Did you mean models.dialog.reasoning?",
            "line 5: providers.api.box.API-Key is not a setting. Did you mean providers.api.box.api_key?",
            "line 6: privcy is not a setting. Did you mean privacy?",
            "line 8: voice.engine is not a setting, and is ignored.",
        ];
        assert_eq!((settings.problem.clone(), said), (None, expected.to_vec()));
        let message = load(&PROVIDER.replace("base_url", "baseurl"), "").require_valid().unwrap_err().message;
        assert!(message.contains("line 2 has baseurl, perhaps for base_url"), "{message}");
    }
}
