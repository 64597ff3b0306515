//! The decision pack: everything that the user signs before work starts.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wilco_redact::{Redactor, SECRET_REMOVED};

use super::{Confinement, Limits, Opinion, Point};
use crate::{
    Daemon, ErrorKind, Result, audit,
    callbacks::Window,
    costs::Estimate,
    error::required_text,
    gate::{self, is_narrow, plain_words},
    git,
    projects::{Mode, Project, ProjectKind, Terms, VerifyCommand},
    settings::Agent,
    store::{new_id, word_for},
};

pub(super) const LONGEST_TEXT: usize = 20_000;
const MOST_ITEMS: usize = 50;
const SECRET_WARNING: &str = "A secret was taken out of this pack, and is stored nowhere. To hand a key to the agent, put it \
    in .env in the data folder, and name it in config.toml: [models.dev] env = { NAME = \"env:NAME\" }.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Pack {
    /// Shared by all of its versions.
    pub job: String,
    /// From 1.
    pub version: u32,
    pub project: String,
    pub project_name: String,
    pub kind: ProjectKind,
    pub goal: String,
    pub steps: Vec<PackStep>,
    pub acceptance: Vec<String>,
    /// The rest of the checklist, as the user confirmed it.
    pub points: Vec<Point>,
    /// The card on which the user confirmed its points, if that was not this one.
    pub read_back: Option<String>,
    /// The model that wrote the goal, the steps and the preview.
    pub drafted_by: Option<String>,
    /// A model's sketch of the result, as HTML. Show it only in a sandboxed frame.
    pub preview: Option<String>,
    /// Null if it did not come from an interview.
    pub opinion: Option<Opinion>,
    /// The user has changed it since it was drafted and judged.
    pub edited: bool,
    /// The user has changed its steps, so no model drafts them again.
    pub own_steps: bool,
    pub estimate: Estimate,
    /// Null if none was set, and then the first that is set runs it.
    pub agent: Option<SignedAgent>,
    /// The project's own choice for the coding agent.
    pub agent_model: Option<String>,
    /// What the user said about it, as they said it.
    pub words: Vec<String>,
    pub verify: Vec<VerifyCommand>,
    pub verify_network: bool,
    pub setup: Vec<VerifyCommand>,
    pub copy: Vec<String>,
    /// Commands that the agent may run with any further arguments, in this task only.
    pub allowances: Vec<String>,
    pub mode: Mode,
    pub limits: Limits,
    /// The branch that the work is cut from and is meant for.
    pub target: String,
    pub protected: Vec<String>,
    pub confinement: Confinement,
    pub warnings: Vec<String>,
    #[ts(type = "string")]
    pub dnd_window: Window,
    /// It cannot be signed after this.
    #[ts(type = "string | null")]
    pub expires_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SignedAgent {
    pub title: String,
    /// The same for as long as it is the same agent.
    pub identity: String,
}

impl From<&Agent> for SignedAgent {
    /// A preset says which program it is, wherever that is installed. Without one, only the command does.
    fn from(agent: &Agent) -> Self {
        let command = agent.preset().command.is_empty().then_some(&agent.command);
        Self { title: agent.title(), identity: audit::short_digest(&(&agent.name, command), 16) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "Step")]
pub struct PackStep {
    pub owner: Owner,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Agent,
    User,
}

/// What may be chosen about a pack. The rest comes from the project.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewTask {
    /// An id or a name.
    pub project: String,
    pub goal: String,
    pub acceptance: Vec<String>,
    /// One prompt each. Without them, the goal is the only step.
    pub steps: Option<Vec<String>>,
    pub words: Option<Vec<String>>,
    /// Besides the project's.
    pub allowances: Option<Vec<String>>,
    pub mode: Option<Mode>,
    pub verify_network: Option<bool>,
    pub cost_cap: Option<f64>,
}

impl Pack {
    pub(super) fn agent_steps(&self) -> Vec<&str> {
        self.steps.iter().filter(|step| step.owner == Owner::Agent).map(|step| step.text.as_str()).collect()
    }

    /// All that it says is to be done.
    pub(crate) fn statements(&self) -> Vec<&String> {
        let steps = self.steps.iter().filter(|step| step.owner == Owner::Agent).map(|step| &step.text);
        [&self.goal]
            .into_iter()
            .chain(steps)
            .chain(&self.acceptance)
            .chain(self.points.iter().map(|it| &it.text))
            .collect()
    }

    /// It goes into commits, prompts and backups. A warning tells the user of any that was taken out.
    pub(super) fn without_secrets(mut self, redactor: &Redactor) -> Self {
        let steps = self.steps.iter_mut().map(|step| &mut step.text);
        let points = self.points.iter_mut().map(|point| &mut point.text);
        let lists =
            self.acceptance.iter_mut().chain(&mut self.words).chain(&mut self.allowances).chain(&mut self.preview);
        let mut has_lost_one = false;
        for text in [&mut self.goal].into_iter().chain(steps).chain(points).chain(lists) {
            *text = redactor.masked(std::mem::take(text));
            has_lost_one |= text.contains(SECRET_REMOVED);
        }
        self.warnings.retain(|warning| warning != SECRET_WARNING);
        self.warnings.extend(has_lost_one.then(|| SECRET_WARNING.to_owned()));
        self
    }

    pub(super) fn gate_terms(&self) -> gate::Terms {
        let typed = self.verify.iter().filter_map(|command| plain_words(&command.line()));
        gate::Terms {
            verify: self.verify.iter().map(|command| command.argv.clone()).chain(typed).collect(),
            allowances: self.allowances.iter().filter_map(|line| plain_words(line)).collect(),
            protected: self.protected.iter().chain([&self.target]).cloned().collect(),
            secrets: self.copy.iter().map(Into::into).collect(),
        }
    }
}

pub(super) fn texts(what: &str, given: &[String]) -> Result<Vec<String>> {
    if given.len() > MOST_ITEMS {
        return Err(ErrorKind::Invalid.because(format!("A task takes at most {MOST_ITEMS} of each {what}. Split it.")));
    }
    given.iter().map(|text| required_text(what, text, LONGEST_TEXT)).collect()
}

pub(super) fn criteria(given: &[String]) -> Result<Vec<String>> {
    let none = || ErrorKind::Invalid.because("A task needs acceptance criteria. Say how you will know that it worked.");
    Some(texts("acceptance criterion", given)?).filter(|criteria| !criteria.is_empty()).ok_or_else(none)
}

/// The project's terms, as the request changes them. An agent may always run the checks, in whole or in part.
fn terms_for(project: &Project, request: &NewTask) -> Result<Terms> {
    let mut terms = project.terms.clone();
    let checks = project.verify.iter().map(VerifyCommand::line);
    let checks = checks.filter(|line| plain_words(line).is_some_and(|words| is_narrow(&words)));
    for line in checks.chain(texts("allowance", request.allowances.as_deref().unwrap_or_default())?) {
        if !terms.allowances.contains(&line) {
            terms.allowances.push(line);
        }
    }
    terms.mode = request.mode.unwrap_or(terms.mode);
    terms.verify_network = request.verify_network.unwrap_or(terms.verify_network);
    terms.cost_cap = request.cost_cap.or(project.models.cost_cap).or(terms.cost_cap);
    terms.check(&project.verify).map(|()| terms)
}

impl Daemon {
    pub(super) async fn build_pack(&self, request: NewTask) -> Result<Pack> {
        self.settings().require_valid()?;
        let (goal, acceptance) = (required_text("goal", &request.goal, LONGEST_TEXT)?, criteria(&request.acceptance)?);
        let project = self.project(&request.project).await?;
        if !self.settings().params.enabled_project_types.contains(&project.terms.kind) {
            let (name, kind) = (&project.name, word_for(&project.terms.kind));
            return Err(ErrorKind::Conflict.because(format!(
                "{name} is a {kind} project, which is switched off. Add it to params.enabled_project_types."
            )));
        }
        if project.verify.is_empty() && project.terms.kind == ProjectKind::Coding {
            return Err(ErrorKind::Conflict.because(format!(
                "{} has no verify command, so no work on it could be checked. Add the project again with one.",
                project.name
            )));
        }
        project.require_in_place()?;
        let terms = terms_for(&project, &request)?;
        let (target, warnings) = self.look_at_checkout(&project).await?;
        let mut steps = texts("step", request.steps.as_deref().unwrap_or_default())?;
        steps.extend(steps.is_empty().then(|| goal.clone()));
        let review = PackStep { owner: Owner::User, text: format!("Review the change and merge it into {target}") };
        let usual = Limits::from_settings(&self.settings().params, &self.settings().budget);
        Ok(Pack {
            confinement: self.prove_confinement(&project).await?,
            estimate: self.estimate(project.id.clone()).await?,
            agent: self.settings().agent.as_ref().map(Into::into),
            agent_model: project.models.dev_model,
            job: new_id(12),
            version: 1,
            project: project.id,
            project_name: project.name,
            kind: terms.kind,
            dnd_window: terms.dnd_window,
            goal,
            steps: steps.into_iter().map(|text| PackStep { owner: Owner::Agent, text }).chain([review]).collect(),
            acceptance,
            words: texts(
                "turn",
                &Vec::from_iter(request.words.into_iter().flatten().filter(|said| !said.trim().is_empty())),
            )?,
            verify: project.verify,
            verify_network: terms.verify_network,
            setup: terms.setup,
            copy: terms.copy,
            allowances: terms.allowances,
            mode: terms.mode,
            limits: Limits {
                active_minutes: terms.active_minutes.unwrap_or(usual.active_minutes),
                turns: terms.max_turns.unwrap_or(usual.turns),
                cost: terms.cost_cap.unwrap_or(usual.cost),
                ..usual
            },
            target,
            protected: terms.protected,
            warnings,
            expires_at: self.store.now().checked_add(hours(self.settings().params.proposed_ttl_hours)).ok(),
            ..Pack::default()
        })
    }

    /// The target branch, and the warnings.
    async fn look_at_checkout(&self, project: &Project) -> Result<(String, Vec<String>)> {
        let copy = project.terms.copy.clone();
        let look = move |repository: &git2::Repository| {
            let target = git::current_branch(repository)?;
            let mut warnings = git::checkout_warnings(repository, &git::tip(repository, &target)?)?;
            if git::has_uncommitted_work(repository)? {
                warnings.push("Your uncommitted changes are left out: the agent starts from the last commit.".into());
            }
            let unfit = copy.iter().filter(|file| !git::is_ignored_file(repository, file));
            warnings.extend(
                unfit.map(|file| format!("{file} will not be copied, since it is not an ignored file of the project.")),
            );
            Ok((target, warnings))
        };
        let (target, mut warnings) = git::read(&project.path, look).await?;
        match self.settings().agent.as_ref().map(|agent| agent.preset()) {
            None => warnings.push("No coding agent is set, so the task will wait for one.".into()),
            Some(preset) if preset.tested_with.is_some() => {}
            Some(preset) => warnings.extend(preset.gaps.iter().map(|gap| format!("{}: {gap}", preset.title))),
        }
        Ok((target, warnings))
    }
}

pub(super) fn hours(hours: f64) -> SignedDuration {
    SignedDuration::from_secs_f64(3600.0 * hours)
}
