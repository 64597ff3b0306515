//! The console is embedded. `make` builds it first; a plain `cargo install` has it built here.

use std::{env, fs, io, path::Path, process::Command};

const NOT_SOURCES: [&str; 4] = ["node_modules", "dist", "e2e", "test-results"];

fn main() {
    // Its files' names change with their content.
    println!("cargo::rerun-if-changed=../web/dist");
    if !Path::new("../web/dist/index.html").exists()
        && let Err(cause) = build_console()
    {
        println!("cargo::error=The console could not be built: {cause}.");
        println!("cargo::error=It needs Node.js 20.19 or later, with npm and its registry. Then try again.");
    }
}

/// In a copy, so that no packages are left in Cargo's checkout.
fn build_console() -> io::Result<()> {
    let (web, copy) = (fs::canonicalize("../web")?, Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("web"));
    fs::create_dir_all(&copy)?;
    let sources =
        fs::read_dir(&web)?.flatten().filter(|entry| NOT_SOURCES.iter().all(|name| entry.file_name() != *name));
    run(Command::new("cp").arg("-R").args(sources.map(|entry| entry.path())).arg(&copy))?;
    run(Command::new("npm").args(["ci", "--include=dev", "--ignore-scripts"]).current_dir(&copy))?;
    run(Command::new("npm").args(["run", "build", "--", "--outDir"]).arg(web.join("dist")).current_dir(&copy))?;
    fs::remove_dir_all(copy)
}

fn run(command: &mut Command) -> io::Result<()> {
    // Cargo reads standard output as orders.
    match command.stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("{} ended with {status}", command.get_program().display()))),
        Err(cause) => Err(io::Error::other(format!("{} did not start: {cause}", command.get_program().display()))),
    }
}
