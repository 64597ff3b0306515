//! `project`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use wilco_daemon::projects::{NewProject, Project, ProjectPreview, VerifyCommand};

use super::{Context, client::Client, confirm, printable};
use crate::wire::ProjectPath;

#[derive(Subcommand)]
pub enum Command {
    /// Add a git repository, or accept its verify commands again
    Add {
        path: PathBuf,
        /// A shell line that checks the project, besides those in .wilco/project.toml
        #[arg(long, value_name = "LINE")]
        verify: Vec<String>,
        /// Accept the verify commands as they are now
        #[arg(long)]
        yes: bool,
    },
    /// List the projects
    List,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        match self {
            Self::Add { path, verify: lines, yes } => {
                let path = std::path::absolute(path)?;
                let ProjectPreview { path, mut verify, refused_keys, .. } =
                    client.post(&["projects", "inspect"], &ProjectPath { path }).await?;
                verify.extend(
                    lines.into_iter().map(|line| VerifyCommand {
                        name: "verify".into(),
                        argv: vec!["sh".into(), "-c".into(), line],
                    }),
                );
                if !refused_keys.is_empty() {
                    eprintln!(
                        "Ignored in project.toml, since a repository may not set them: {}",
                        printable(&refused_keys.join(", "))
                    );
                }
                if verify.is_empty() {
                    eprintln!(
                        "It has no verify command, so no task can start on it. Add it again with --verify 'LINE'."
                    );
                } else {
                    let listed: String = verify.iter().map(|command| format!("  {:?}\n", command.argv)).collect();
                    confirm(yes, &format!("Wilco will run these after each task:\n{listed}Accept them?"))?;
                }
                let project: Project = client.post(&["projects"], &NewProject { path, verify }).await?;
                context.print(&project, format!("Added {} as {}.", project.name, project.id))
            }
            Self::List => {
                let projects: Vec<Project> = client.get(&["projects"]).await?;
                let text: String =
                    projects.iter().map(|p| format!("{}  {}  {}\n", p.id, p.name, p.path.display())).collect();
                context.print(
                    &projects,
                    if projects.is_empty() {
                        "There are no projects. Add one with `wilco project add PATH`."
                    } else {
                        &text
                    },
                )
            }
        }
    }
}
