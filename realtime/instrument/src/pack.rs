//! Instrumentation packs: which calls are asked about, and which audit events show that they happened.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use wilco_daemon::control::forms;

const SHIPPED: [&str; 3] = [
    include_str!("../packs/database/pack.toml"),
    include_str!("../packs/http-client/pack.toml"),
    include_str!("../packs/subprocess/pack.toml"),
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InstrumentPack {
    format: u32,
    pub name: String,
    pub about: String,
    #[serde(default, rename = "call")]
    pub calls: Vec<Call>,
    #[serde(default, rename = "event")]
    pub events: Vec<Event>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub targets: Vec<String>,
    capability: String,
    says: String,
    #[serde(default)]
    arguments: BTreeMap<String, Argument>,
    #[serde(default)]
    awaited: bool,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub names: Vec<String>,
    pub capability: String,
    says: String,
    #[serde(default)]
    arguments: BTreeMap<String, Argument>,
    when: Option<String>,
    #[serde(default)]
    within: Vec<String>,
    #[serde(default)]
    outside: Vec<String>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Argument {
    #[serde(default, rename(deserialize = "from"))]
    sources: Vec<String>,
    /// For when no source has a value.
    default: Option<String>,
    #[serde(default, rename(deserialize = "as"))]
    form: Form,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Form {
    #[default]
    Value,
    Command,
    Url,
    Dsn,
    Path,
}

impl InstrumentPack {
    pub fn shipped() -> Result<Vec<Self>> {
        SHIPPED.into_iter().map(Self::parse).collect()
    }

    /// A folder is spelled with a separator, so that none can stand in for a shipped pack by accident.
    pub fn load(name_or_folder: &str) -> Result<Self> {
        if name_or_folder.contains('/') {
            let file = Path::new(name_or_folder).join("pack.toml");
            let text = fs::read_to_string(&file).with_context(|| {
                format!("a pack is a folder with a pack.toml, and {} cannot be read", file.display())
            })?;
            return Self::parse(&text).with_context(|| format!("{} needs correcting", file.display()));
        }
        let shipped = Self::shipped()?;
        let names = shipped.iter().map(|pack| pack.name.as_str()).collect::<Vec<_>>().join(", ");
        shipped.into_iter().find(|pack| pack.name == name_or_folder).with_context(|| {
            format!("there is no pack {name_or_folder:?}. Name one of {names}, or a folder as in ./{name_or_folder}")
        })
    }

    /// Sorted, each once.
    pub fn capabilities(&self) -> Vec<&str> {
        let of_calls = self.calls.iter().map(|call| call.capability.as_str());
        let mut all: Vec<_> = of_calls.chain(self.events.iter().map(|event| event.capability.as_str())).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn parse(text: &str) -> Result<Self> {
        let pack: Self = toml::from_str(text)?;
        ensure!(pack.format == 1, "`format` is {}, and only 1 is known", pack.format);
        ensure!(!pack.name.trim().is_empty(), "`name` is empty");
        ensure!(!(pack.calls.is_empty() && pack.events.is_empty()), "it has no [[call]] and no [[event]]");
        for (index, call) in pack.calls.iter().enumerate() {
            call.check().with_context(|| format!("[[call]] {}", index + 1))?;
        }
        for (index, event) in pack.events.iter().enumerate() {
            event.check().with_context(|| format!("[[event]] {}", index + 1))?;
        }
        Ok(pack)
    }
}

impl Call {
    fn check(&self) -> Result<()> {
        ensure!(!self.targets.is_empty(), "`targets` is empty");
        for target in &self.targets {
            match target.split_once(':') {
                Some(("__main__", _)) => bail!("{target:?} is in the program itself. Move it to an imported module"),
                Some((module, path)) if module.split('.').chain(path.split('.')).all(is_name) => {}
                _ => bail!("the target {target:?} is not like \"module:function\" or \"module:Class.method\""),
            }
        }
        check_question(&self.capability, &self.says, &self.arguments)
    }
}

impl Event {
    fn check(&self) -> Result<()> {
        ensure!(!self.names.is_empty() && self.names.iter().all(|name| !name.is_empty()), "`names` needs audit events");
        if let Some(package) = self.within.iter().chain(&self.outside).find(|package| !is_name(package)) {
            bail!("{package:?} is not the name of a top-level package");
        }
        for source in self.arguments.values().flat_map(|argument| &argument.sources).chain(&self.when) {
            check_source(source)?;
            ensure!(source.starts_with(|c: char| c.is_ascii_digit()), "an event has positions only, not {source:?}");
        }
        check_question(&self.capability, &self.says, &self.arguments)
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_numeric()) && word.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn check_question(capability: &str, says: &str, arguments: &BTreeMap<String, Argument>) -> Result<()> {
    forms::CAPABILITY.check(&format!("the capability {capability:?}"), capability).map_err(anyhow::Error::msg)?;
    for (name, argument) in arguments {
        ensure!(is_name(name), "the argument name {name:?} may hold only letters, digits and `_`");
        ensure!(!argument.sources.is_empty() || argument.default.is_some(), "`from` of the argument {name:?} is empty");
        argument.sources.iter().try_for_each(|source| check_source(source))?;
    }
    ensure!(!says.trim().is_empty(), "`says` is empty");
    for after_brace in says.split('{').skip(1) {
        let (name, _) = after_brace.split_once('}').context("`says` has a `{` without its `}`")?;
        ensure!(arguments.contains_key(name), "`says` uses {{{name}}}, but there is no `arguments.{name}`");
    }
    let brackets: String = says.matches(['[', ']']).collect();
    ensure!(brackets.replace("[]", "").is_empty(), "the square brackets of `says` must pair, and cannot nest");
    Ok(())
}

fn check_source(source: &str) -> Result<()> {
    let is_position = |step: &str| (1..=4).contains(&step.len()) && step.chars().all(|c| c.is_ascii_digit());
    ensure!(
        source.strip_suffix("..").is_some_and(is_position)
            || source.split('.').all(|step| is_position(step) || is_name(step)),
        "the source {source:?} is not like \"0\", \"keyword\", \"0.attribute\" or \"2..\""
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = r#"
        format = 1
        name = "mail"
        about = "Sending mail"
        [[call]]
        targets = ["smtplib:SMTP.sendmail"]
        capability = "mail.send"
        says = "Send mail[ to {to}]"
        arguments.to = { from = ["2", "to_addrs"], as = "value" }
        [[event]]
        names = ["smtplib.send"]
        capability = "mail.send"
        says = "Talk to a mail server"
        when = "1"
        outside = ["logging"]
    "#;

    #[test]
    fn each_mistake_in_a_pack_is_named() {
        assert_eq!(InstrumentPack::parse(GOOD).unwrap().capabilities(), ["mail.send"]);
        for (right, wrong, message) in [
            ("format = 1", "format = 2", "only 1 is known"),
            ("targets", "target", "unknown field `target`"),
            ("smtplib:SMTP", "smtplib.SMTP", "[[call]] 1: the target"),
            ("smtplib:", "__main__:", "in the program itself"),
            ("[\"smtplib:SMTP.sendmail\"]", "[]", "`targets` is empty"),
            ("mail.send", "mail_send", "the capability"),
            ("{to}", "{whom}", "no `arguments.whom`"),
            ("{to}", "{to", "without its `}`"),
            ("mail[", "mail", "must pair"),
            ("to_addrs", "to_addrs()", "the source"),
            ("\"value\"", "\"text\"", "unknown variant `text`"),
            ("when = \"1\"", "when = \"data\"", "[[event]] 1: an event has positions only"),
            ("logging", "logging.handlers", "top-level package"),
        ] {
            let error = format!("{:#}", InstrumentPack::parse(&GOOD.replace(right, wrong)).unwrap_err());
            assert!(error.contains(message), "{wrong}: {error}");
        }
    }
}
