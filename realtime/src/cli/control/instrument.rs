//! `instrument`.

use std::{ffi::OsString, io, os::unix::process::CommandExt, path::Path, process::ExitCode};

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use serde_json::json;
use wilco_daemon::{control::valid_scope, evidence::check_chain};
use wilco_instrument::{
    Decision, Governance, InstrumentPack, Invocation, Launch, RunConclusion, RunVerdict, Watch, shell_status, supervise,
};

use super::{
    client::{ControlClient, Scoped},
    exit::Exit,
};
use crate::cli::{Context, section};

/// More are in `--json`.
const FINDINGS_SHOWN: usize = 20;

#[derive(Subcommand)]
pub enum Command {
    /// Run a Python program, asking before each effect that the packs name
    Run(Program),
    /// Run it under the interpreter's audit hook, and check that an allow came before each effect
    Verify {
        /// Only watch: for a program that asks by itself, or to see what one does. Nothing is stopped
        #[arg(long, conflicts_with = "wait")]
        ungoverned: bool,
        #[command(flatten)]
        program: Program,
    },
    /// List the packs that come with Wilco, or check your own
    Packs {
        #[arg(value_name = "NAME_OR_DIR")]
        packs: Vec<String>,
    },
    /// Reserved for writing the asks into a program's source. It refuses
    Apply {
        #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
        _ignored: Vec<OsString>,
    },
}

#[derive(Args)]
pub struct Program {
    /// What to ask about: subprocess, http-client, database, or a folder such as ./my-pack
    #[arg(long = "pack", required = true, num_args = 1.., value_name = "NAME_OR_DIR")]
    packs: Vec<String>,
    #[command(flatten)]
    at: Scoped,
    /// On a suspension, wait for your answer instead of raising an exception
    #[arg(long)]
    wait: bool,
    /// Also govern the Python programs that it starts
    #[arg(long)]
    follow_children: bool,
    /// As in: python3 app.py
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Self::Run(program) => program.run(context).await,
            Self::Verify { ungoverned, program } => program.verify(context, ungoverned).await,
            Self::Packs { packs } => list(context, &packs).map(|()| ExitCode::SUCCESS),
            Self::Apply { .. } => Err(Exit::Misuse.because(
                "`instrument apply` is reserved for writing the asks into a program's source, which Wilco does not \
                 do. Nothing was changed. `wilco instrument run` governs the program without editing it",
            )),
        }
    }
}

/// Not the usual 1, which would read as a denial.
fn misuse(error: anyhow::Error) -> anyhow::Error {
    Exit::Misuse.because(format!("{error:#}"))
}

fn load(packs: &[String]) -> Result<Vec<InstrumentPack>> {
    packs.iter().map(|pack| InstrumentPack::load(pack).map_err(misuse)).collect()
}

fn cannot_start(invocation: &Invocation, error: io::Error) -> anyhow::Error {
    let interpreter = invocation.interpreter.display();
    Exit::Misuse.because(format!("{interpreter} could not be started: {error}. Name an installed Python 3.9 or later"))
}

impl Program {
    fn resolve(self, context: &Context) -> Result<(Invocation, Governance)> {
        let Self { packs, at: Scoped { scope, address }, wait, follow_children, command } = self;
        valid_scope(&scope).map_err(|problem| Exit::Misuse.because(problem.to_string()))?;
        let governance =
            Governance { packs: load(&packs)?, socket: address.path(context), scope, wait, follow_children };
        Ok((Invocation::parse(&command).map_err(misuse)?, governance))
    }

    async fn run(self, context: &Context) -> Result<ExitCode> {
        let (invocation, governance) = self.resolve(context)?;
        let mut launch = Launch::prepare(&invocation, &governance, None).map_err(misuse)?;
        let ended =
            if launch.needs_tidying() { supervise(&mut launch.command).await } else { Err(launch.command.exec()) };
        Ok(shell_status(ended.map_err(|error| cannot_start(&invocation, error))?).into())
    }

    async fn verify(self, context: &Context, ungoverned: bool) -> Result<ExitCode> {
        let (invocation, governance) = self.resolve(context)?;
        let Governance { packs, socket, scope, .. } = &governance;
        let chain_from = ControlClient::connect(socket).await?.last_sequence(scope).await? + 1;
        let watch = if ungoverned { Watch::Ungoverned { chain_from } } else { Watch::Governed };
        let mut launch = Launch::prepare(&invocation, &governance, Some(watch)).map_err(misuse)?;
        if context.json {
            launch.command.stdout(io::stderr());
        }
        let status =
            shell_status(supervise(&mut launch.command).await.map_err(|error| cannot_start(&invocation, error))?);

        // The log first: an effect that is in it has its decision in the chain by now.
        let log = launch.effects_log().map_err(|error| {
            Exit::Inconclusive.because(format!("the audit hook's log cannot be read: {error}. Check TMPDIR"))
        })?;
        let decisions = decisions_from(socket, scope, chain_from).await?;
        let verdict = RunVerdict::reach(packs, &log, &decisions, (!ungoverned).then_some(launch.correlation.as_str()));
        let conclusion = verdict.conclusion();
        let report = json!({
            "conclusion": conclusion,
            "scope": scope,
            "from_sequence": chain_from,
            "program_status": status,
            "kinds": verdict.kinds,
            "findings": verdict.findings,
            "doubts": verdict.doubts,
        });
        context.print(&report, describe(&verdict, status))?;
        Ok(ExitCode::from(match conclusion {
            RunConclusion::Holds => Exit::Holds,
            RunConclusion::Finding => Exit::Finding,
            RunConclusion::Inconclusive => Exit::Inconclusive,
        }))
    }
}

async fn decisions_from(socket: &Path, scope: &str, from: i64) -> Result<Vec<Decision>> {
    let plane = ControlClient::connect(socket).await?;
    let (mut entries, mut next) = (Vec::new(), Some(from));
    while let Some(start) = next {
        let page = plane.page(scope, start).await?;
        next = page.next_from.filter(|&next| next > start);
        entries.extend(page.entries);
    }
    let checked = check_chain(&entries, scope, from);
    if !entries.is_empty() && !checked.is_intact() {
        let advice = format!("See `wilco evidence audit --scope {scope}`");
        return Err(match checked.damage() {
            Some(damage) => Exit::Finding.because(format!("the chain is damaged: {damage}. {advice}")),
            None => Exit::Inconclusive.because(format!("the chain cannot be checked. {advice}")),
        });
    }
    let effects = entries.into_iter().filter(|entry| entry.kind == "effect");
    effects
        .map(|entry| Decision::read(entry.sequence, entry.body).with_context(|| format!("entry {}", entry.sequence)))
        .collect::<Result<_>>()
        .map_err(|error| Exit::Inconclusive.because(format!("the chain cannot be read at {error:#}")))
}

fn describe(verdict: &RunVerdict, status: u8) -> String {
    let kinds = verdict
        .kinds
        .iter()
        .map(|kind| format!("{}: {} seen, {} allowed first", kind.capability, kind.seen, kind.allowed));
    let findings = verdict.findings.iter().take(FINDINGS_SHOWN).map(|effect| {
        let place = effect.place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default();
        format!("{} ({}{place})", effect.description, effect.capability)
    });
    let more = verdict.findings.len().saturating_sub(FINDINGS_SHOWN);
    [
        match verdict.conclusion() {
            RunConclusion::Holds => "Holds: an allow came before every effect that was seen.\n",
            RunConclusion::Finding => "Finding: an effect happened with no allow before it.\n",
            RunConclusion::Inconclusive => "Inconclusive.\n",
        }
        .to_owned(),
        section("Effects", kinds),
        section("Nobody asked about", findings.chain((more > 0).then(|| format!("and {more} more; see --json")))),
        section("Not shown", &verdict.doubts),
        format!("The program ended with status {status}."),
    ]
    .concat()
}

fn list(context: &Context, named: &[String]) -> Result<()> {
    let packs = if named.is_empty() { InstrumentPack::shipped()? } else { load(named)? };
    let as_json = |pack: &InstrumentPack| {
        json!({
            "name": pack.name,
            "about": pack.about,
            "capabilities": pack.capabilities(),
            "calls": pack.calls.iter().flat_map(|call| &call.targets).collect::<Vec<_>>(),
            "events": pack.events.iter().flat_map(|event| &event.names).collect::<Vec<_>>(),
        })
    };
    let as_text =
        |pack: &InstrumentPack| format!("{} ({})\n  {}\n", pack.name, pack.capabilities().join(", "), pack.about);
    context.print(&packs.iter().map(as_json).collect::<Vec<_>>(), packs.iter().map(as_text).collect::<String>())
}
