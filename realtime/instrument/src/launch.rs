//! Builds the interpreter's command. The Python side and its plan travel in the environment, which the first lines of
//! Python restore, so nothing is installed and flags such as `-I` and `-S` make no difference.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context as _, Result};
use serde::Serialize;
use tempfile::TempDir;

use super::{
    invocation::{Entry, Invocation},
    pack::{Call, Event, InstrumentPack},
};

const BOOT: &str = include_str!("../python/boot.py");

/// One expression, which defines no name in `__main__` and which any Python can parse.
const STUB: &str = "exec(compile(__import__('os').environ.pop('WILCO_INSTRUMENT_BOOT'),'<wilco_instrument>','exec'),\
    {'__name__':'wilco_instrument.boot'}) if __import__('sys').version_info>=(3,9) else \
    (__import__('os').write(2,b'wilco: name Python 3.9 or later\\n'),__import__('os')._exit(64))";

macro_rules! sources {
    ($($module:literal),*) => {
        &[
            ("wilco_instrument", include_str!("../python/wilco_instrument/__init__.py")),
            $((concat!("wilco_instrument.", $module), include_str!(concat!("../python/wilco_instrument/", $module, ".py")))),*
        ]
    };
}

/// Each after those that it imports.
const SOURCES: &[(&str, &str)] = sources![
    "plan", "wording", "question", "context", "wire", "plane", "imports", "calls", "witness", "ending", "program",
    "start"
];

pub struct Governance {
    pub packs: Vec<InstrumentPack>,
    pub socket: PathBuf,
    pub scope: String,
    pub wait: bool,
    pub follow_children: bool,
}

/// How `verify` looks on.
#[derive(Clone, Copy)]
pub enum Watch {
    Governed,
    /// No call is replaced. Each effect notes where the chain ended, which is at `chain_from` or later.
    Ungoverned {
        chain_from: i64,
    },
}

/// `python/wilco_instrument/plan.py` has the same shape.
#[derive(Serialize)]
struct Plan<'a> {
    sources: &'a [(&'a str, &'a str)],
    socket: PathBuf,
    scope: &'a str,
    correlation: &'a str,
    wait: bool,
    calls: Vec<&'a Call>,
    events: Vec<&'a Event>,
    watch: Option<WatchPlan>,
    children_folder: Option<&'a Path>,
    entry: Entry,
    typed_flags: &'a [String],
}

#[derive(Serialize)]
struct WatchPlan {
    log: PathBuf,
    chain_from: Option<i64>,
}

pub struct Launch {
    pub command: Command,
    /// Marks this run's decisions in the chain.
    pub correlation: String,
    scratch: Option<TempDir>,
}

impl Launch {
    pub const CORRELATION_PREFIX: &str = "instrument-";
    const LOG: &str = "effects.jsonl";

    pub fn prepare(invocation: &Invocation, governance: &Governance, watch: Option<Watch>) -> Result<Self> {
        let Governance { packs, follow_children, .. } = governance;
        let scratch = (*follow_children || watch.is_some())
            .then(|| tempfile::Builder::new().prefix("wilco-instrument-").tempdir())
            .transpose()
            .context("no temporary folder could be made. Check TMPDIR")?;
        let folder = scratch.as_ref().map(TempDir::path);
        let started = jiff::Timestamp::now().as_millisecond();
        let correlation = format!("{}{started}-{}", Self::CORRELATION_PREFIX, std::process::id());
        let chain_from = if let Some(Watch::Ungoverned { chain_from }) = watch { Some(chain_from) } else { None };
        let plan = Plan {
            sources: SOURCES,
            // The program may change its working folder.
            socket: std::path::absolute(&governance.socket)?,
            scope: &governance.scope,
            correlation: &correlation,
            wait: governance.wait,
            calls: packs.iter().flat_map(|pack| &pack.calls).filter(|_| chain_from.is_none()).collect(),
            events: packs.iter().flat_map(|pack| &pack.events).collect(),
            watch: watch.and(folder).map(|folder| WatchPlan { log: folder.join(Self::LOG), chain_from }),
            children_folder: folder.filter(|_| *follow_children),
            entry: invocation.entry,
            typed_flags: &invocation.typed_flags,
        };
        let plan_json = serde_json::to_string(&plan)?;
        if let Some(watch) = &plan.watch {
            fs::write(&watch.log, "")?;
        }
        if let Some(folder) = plan.children_folder {
            fs::write(folder.join("plan.json"), &plan_json)?;
            fs::write(folder.join("sitecustomize.py"), BOOT)?;
        }
        let mut command = Command::new(&invocation.interpreter);
        command.args(&invocation.flags).args(["-c", STUB]).args(&invocation.program);
        command.env("WILCO_INSTRUMENT_BOOT", BOOT).env("WILCO_INSTRUMENT_PLAN", plan_json);
        Ok(Self { command, correlation, scratch })
    }

    /// If not, this process can simply become the interpreter.
    pub fn needs_tidying(&self) -> bool {
        self.scratch.is_some()
    }

    /// What the audit hook saw, one JSON value a line.
    pub fn effects_log(&self) -> std::io::Result<String> {
        let scratch = self.scratch.as_ref().ok_or(std::io::ErrorKind::NotFound)?;
        fs::read_to_string(scratch.path().join(Self::LOG))
    }
}
