//! The decision pack: everything that the user signs before work starts.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_gate::{self, GateTerms, is_narrow, plain_words};
use wilco_git as git;
use wilco_model::{
    AllowanceKind, ExecutionMode, Hosts, Limits, Owner, Pack, PackStep, Project, ProjectKind, SignedAgent, Task, Terms,
    VerifyCommand, required_text, word_for,
};
use wilco_redact::{Redactor, SECRET_REMOVED};

use super::{Tasks, hosts};
use crate::{
    ErrorKind, Result, audit,
    projects::{self, check_terms},
    settings::AgentSettings,
    store::new_id,
};

pub(super) const LONGEST_TEXT: usize = 20_000;
const MOST_ITEMS: usize = 50;
const SECRET_WARNING: &str = "A secret was taken out of this pack, and is stored nowhere. To hand a key to a task, put it \
    in .env in the data folder, and name it in config.toml: [sandbox] env = [\"NAME\"].";

impl From<&AgentSettings> for SignedAgent {
    /// A preset says which program it is, wherever that is installed. Without one, only the command does.
    fn from(agent: &AgentSettings) -> Self {
        let command = agent.preset().command.is_empty().then_some(&agent.command);
        Self { title: agent.title(), identity: audit::short_digest(&(&agent.name, command), 16) }
    }
}

/// What may be chosen about a pack. The rest comes from the project.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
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
    pub mode: Option<ExecutionMode>,
    pub verify_network: Option<bool>,
    pub cost_cap: Option<f64>,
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
    check_terms(&terms, &project.verify).map(|()| terms)
}

impl Tasks {
    pub(super) async fn build_pack(&self, request: NewTask) -> Result<Pack> {
        self.settings.get().require_valid()?;
        let (goal, acceptance) = (required_text("goal", &request.goal, LONGEST_TEXT)?, criteria(&request.acceptance)?);
        let project = projects::named(&self.store, &request.project).await?;
        if !self.settings.get().params.enabled_project_types.contains(&project.terms.kind) {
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
        projects::require_in_place(&project)?;
        let terms = terms_for(&project, &request)?;
        let (target, warnings) = self.look_at_checkout(&project).await?;
        let mut steps = texts("step", request.steps.as_deref().unwrap_or_default())?;
        steps.extend(steps.is_empty().then(|| goal.clone()));
        let review = PackStep { owner: Owner::User, text: format!("Review the change and merge it into {target}") };
        let settings = self.settings.get();
        let confinement = self.prove_confinement(&project, settings.agent.as_ref()).await?;
        let hosts = if confinement.boundary { hosts::for_a_task(&settings, &terms.hosts) } else { Hosts::default() };
        Ok(Pack {
            confinement,
            hosts,
            actions: terms.actions,
            estimate: self.estimate(project.id.clone()).await?,
            agent: self.settings.get().agent.as_ref().map(Into::into),
            agent_model: project.models.dev_model,
            job: new_id(12).into(),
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
                active_minutes: terms.active_minutes.unwrap_or(settings.params.active_minutes),
                turns: terms.max_turns.unwrap_or(settings.params.max_turns),
                cost: terms.cost_cap.unwrap_or(settings.budget.task_max_default),
                currency: settings.budget.currency.clone(),
            },
            target,
            protected: terms.protected,
            warnings,
            expires_at: self.store.now().checked_add(hours(self.settings.get().params.proposed_ttl_hours)).ok(),
            ..Pack::default()
        })
    }

    /// The target branch, and the warnings.
    async fn look_at_checkout(&self, project: &Project) -> Result<(String, Vec<String>)> {
        let copy = project.terms.copy.clone();
        let look = move |repository: &wilco_git::Repository| {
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
        match self.settings.get().agent.as_ref().map(|agent| agent.preset()) {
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

/// It goes into commits, prompts and backups. A warning tells the user of any that was taken out.
pub(super) fn without_secrets(mut pack: Pack, redactor: &Redactor) -> Pack {
    let steps = pack.steps.iter_mut().map(|step| &mut step.text);
    let points = pack.points.iter_mut().map(|point| &mut point.text);
    let lists = pack.acceptance.iter_mut().chain(&mut pack.words).chain(&mut pack.allowances).chain(&mut pack.preview);
    let mut has_lost_one = false;
    for text in [&mut pack.goal].into_iter().chain(steps).chain(points).chain(lists) {
        *text = redactor.masked(std::mem::take(text));
        has_lost_one |= text.contains(SECRET_REMOVED);
    }
    pack.warnings.retain(|warning| warning != SECRET_WARNING);
    pack.warnings.extend(has_lost_one.then(|| SECRET_WARNING.to_owned()));
    pack
}

pub(super) fn gate_terms(Task { pack, work, .. }: &Task) -> GateTerms {
    let allowances = pack.allowances.iter().chain(work.consents.amended(AllowanceKind::Command));
    let typed = pack.verify.iter().filter_map(|command| plain_words(&command.line()));
    GateTerms {
        verify: pack.verify.iter().map(|command| command.argv.clone()).chain(typed).collect(),
        allowances: allowances.filter_map(|line| plain_words(line)).collect(),
        protected: pack.protected.iter().chain([&pack.target]).cloned().collect(),
        secrets: pack.copy.iter().map(Into::into).collect(),
        boundary: None,
    }
}
