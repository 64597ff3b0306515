//! `bench`: real clips, in real time, through a real daemon on a scratch data folder.

mod caller;
mod clips;
mod report;
mod usage;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;
use tokio::process::{Child, Command};
use wilco_daemon::Home;

use self::{caller::Caller, report::Report, usage::Usage};
use super::{Context, client::Client, remark};
use crate::wire::{Status, VoiceStatus};

#[derive(Args)]
pub struct Bench {
    /// WAV files, each with its words in a .txt beside it if known; or a manifest.jsonl with `file` and `text`
    folder: PathBuf,
    /// Skip clips longer than this many seconds
    #[arg(long, value_name = "SECONDS")]
    longest: Option<f64>,
    /// Skip clips with a pause of more than this many seconds
    #[arg(long, value_name = "SECONDS")]
    longest_pause: Option<f64>,
    /// Measure another server that speaks the call protocol, at this address
    #[arg(long, value_name = "URL")]
    socket: Option<String>,
    /// Play the clips again and again for at least this long, to see whether memory stays flat
    #[arg(long, default_value_t = 0)]
    minutes: u16,
    /// How many seconds of a silent call to measure at the end
    #[arg(long, default_value_t = 20, value_name = "SECONDS", value_parser = clap::value_parser!(u16).range(1..))]
    idle: u16,
}

impl Bench {
    pub async fn run(self, context: &Context) -> Result<()> {
        let mut clips = clips::load(&self.folder, context.valid_settings()?.voice.language())?;
        clips.retain(|clip| self.longest.is_none_or(|longest| clip.seconds() <= longest));
        clips.retain(|clip| self.longest_pause.is_none_or(|longest| clip.longest_pause() <= longest));
        ensure!(!clips.is_empty(), "{} holds no clip to play. Put WAV files in it", self.folder.display());

        let scratch = tempfile::tempdir()?;
        let (daemon, socket) = match self.socket {
            Some(socket) => (None, socket),
            None => start_daemon(&context.home, scratch.path()).await.map(|(daemon, socket)| (Some(daemon), socket))?,
        };
        let usage = || Usage::of(daemon.as_ref()?.id()?);
        let mut caller = Caller::connect(&socket).await?;
        // The first turn also pays for whatever is set up on first use.
        caller.take_turn(&clips[0]).await?;
        let (at_start, mut turns) = (usage(), Vec::new());
        let until = Instant::now() + Duration::from_mins(self.minutes.into());
        while turns.is_empty() || Instant::now() < until {
            for clip in &clips {
                let mut turn = caller.take_turn(clip).await?;
                turn.memory_mb = usage().map(|usage| usage.resident_mb);
                remark(format!("{turn}\n"));
                turns.push(turn);
            }
        }
        let after_turns = usage();
        caller.stay_silent(Duration::from_secs(self.idle.into())).await?;
        let report = Report::new(turns, at_start.zip(after_turns).zip(usage()).map(|((a, b), c)| [a, b, c]));
        context.print(&report, report.to_string())
    }
}

/// With the user's settings but none of their data, since a clip may well ask for a note. Also returns its call socket.
async fn start_daemon(settings_from: &Home, scratch: &Path) -> Result<(Child, String)> {
    for name in ["config.toml", ".env"] {
        if settings_from.root().join(name).exists() {
            fs::copy(settings_from.root().join(name), scratch.join(name))?;
        }
    }
    let mut command = Command::new(env::current_exe()?);
    command.args(["up", "--no-open", "--port", "0", "--home"]).arg(scratch).env("WILCO_LOG", "off");
    let mut daemon = command.stdin(Stdio::null()).kill_on_drop(true).spawn().context("could not start a daemon")?;
    loop {
        ensure!(daemon.try_wait()?.is_none(), "the scratch daemon exited. Check that `wilco up` works");
        if let Ok(client) = Client::connect(&Home::new(scratch)).await {
            match client.get::<Status>(&["status"]).await?.voice {
                VoiceStatus::Ready => {
                    return Ok((daemon, format!("ws://127.0.0.1:{}/v1/call?token={}", client.port, client.token)));
                }
                VoiceStatus::Failed { message } => bail!(message),
                VoiceStatus::Loading | VoiceStatus::Downloading { .. } => {}
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
