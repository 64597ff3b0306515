//! `models` and `speech`. These need no daemon.

use std::{
    io::{self, Read},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::json;
use wilco_daemon::settings::Settings;
use wilco_pipeline::{
    audio::file,
    engines::{meaning, models::Kind},
    files,
};

use super::{Context, remark, write_out};
use crate::voice::Loader;

#[derive(Subcommand)]
pub enum ModelsCommand {
    /// Download and prepare a model, or all that the settings need
    Pull {
        name: Option<String>,
        /// Copy from this folder instead: another machine's models, or the files from Hugging Face
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Delete a downloaded model that the settings do not need
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum Command {
    /// Print standard input with whatever may not be spoken replaced
    Redact,
    /// Print the words in a sound file: WAV, m4a, mp3, flac, ogg or opus
    Transcribe { file: PathBuf },
    /// Speak into a 16-bit mono WAV file
    Say {
        text: String,
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The sample rate
        #[arg(long, default_value_t = 22_050, value_parser = clap::value_parser!(u32).range(8000..=48_000))]
        rate: u32,
    },
}

impl ModelsCommand {
    pub async fn run(self, context: &Context) -> Result<()> {
        let settings = context.valid_settings()?;
        let loader = Loader::new(&settings)?;
        match self {
            Self::Pull { name, from } => Self::pull(context, loader, name, from).await,
            Self::Remove { name } => {
                loader.remove(&settings, &name).await?;
                context.print(&json!({"removed": name}), format!("Removed {name}."))
            }
        }
    }

    async fn pull(context: &Context, mut loader: Loader, name: Option<String>, from: Option<PathBuf>) -> Result<()> {
        let mut ready = Vec::new();
        loader.factory.store.offline_source = from;
        let [recogniser, voice] = loader.names().await;
        let wanted = match name {
            Some(name) => vec![(name, Kind::ALL)],
            None => vec![(recogniser, Kind::RECOGNISERS), (voice, Kind::VOICES), (meaning::NAME.to_owned(), Kind::ALL)],
        };
        for (name, kinds) in wanted {
            ready.push(loader.fetch(&name, kinds).await?);
            if name == meaning::NAME {
                loader.meanings().await?;
            }
        }
        context.print(&ready, ready.iter().map(|file| format!("Ready: {}\n", file.display())).collect::<String>())
    }
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Redact => {
                let mut input = Vec::new();
                io::stdin().read_to_end(&mut input)?;
                let text =
                    Settings::load(&context.home).redactor.redact(&String::from_utf8_lossy(&input)).into_string();
                if context.json { context.print(&json!({"text": text}), "") } else { write_out(&text) }
            }
            Self::Transcribe { file } => {
                let (sound, settings) = (file::read(&file)?, context.valid_settings()?);
                let text = files::transcribe(&*Loader::new(&settings)?.recogniser().await?, &sound).await?;
                if text.is_empty() {
                    remark(format!("No speech was found in {}.\n", file.display()));
                }
                context.print(&json!({"text": text}), &text)
            }
            Self::Say { text, output, rate } => {
                let settings = context.valid_settings()?;
                let sound =
                    files::say(&*Loader::new(&settings)?.voice().await?, &text, &settings.redactor, rate).await?;
                ensure!(!sound.samples.is_empty(), "the text has nothing that this voice can say. Give it some words");
                file::write(&output, &sound)?;
                let seconds = sound.samples.len() as f64 / f64::from(rate);
                context.print(
                    &json!({"file": output, "seconds": seconds}),
                    format!("Wrote {seconds:.1} s to {}.", output.display()),
                )
            }
        }
    }
}
