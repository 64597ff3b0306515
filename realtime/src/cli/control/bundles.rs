//! Saves bundles and checks them, one in memory at a time.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use futures_util::TryStreamExt;
use serde::Serialize;
use serde_json::{Value, json};
use wilco_daemon::evidence::{Conclusion, LARGEST_BUNDLE, Verdict, verify};

use super::{Context, Exit, client::ControlClient, evidence::Range};
use crate::cli::section;

#[derive(Serialize)]
struct Checked {
    file: PathBuf,
    #[serde(flatten)]
    verdict: Verdict,
}

/// `buffer` is reused, so that many bundles take the memory of one.
fn check(file: &Path, buffer: &mut Vec<u8>) -> Result<Checked> {
    buffer.clear();
    let read = fs::File::open(file).and_then(|mut opened| std::io::Read::read_to_end(&mut opened, buffer));
    read.map_err(|cause| Exit::Misuse.because(format!("could not read {}: {cause}. Check the path", file.display())))?;
    Ok(Checked { file: file.to_owned(), verdict: verify(buffer) })
}

pub(super) fn check_one(context: &Context, file: &Path) -> Result<Exit> {
    report(context, vec![check(file, &mut Vec::new())?])
}

pub(super) fn check_folder(context: &Context, folder: &Path) -> Result<Exit> {
    let unreadable =
        |cause| Exit::Misuse.because(format!("could not list {}: {cause}. Name a folder", folder.display()));
    let mut files: Vec<_> = fs::read_dir(folder).map_err(unreadable)?.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file() && file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")));
    files.sort();
    check_all(context, &files)
}

fn check_all(context: &Context, files: &[PathBuf]) -> Result<Exit> {
    let largest = files.iter().filter_map(|file| usize::try_from(file.metadata().ok()?.len()).ok()).max();
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(largest.unwrap_or_default())?;
    let mut all = files.iter().map(|file| check(file, &mut buffer)).collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| (&a.verdict.scope, a.verdict.from_sequence).cmp(&(&b.verdict.scope, b.verdict.from_sequence)));
    for at in 1..all.len() {
        let (before, rest) = all.split_at_mut(at);
        let (next, earlier) = (&mut rest[0].verdict, before.iter().map(|checked| &checked.verdict));
        // It holds all that the next has in common with any of them.
        let furthest = earlier.filter(|it| it.scope == next.scope).max_by_key(|it| it.to_sequence);
        furthest.into_iter().for_each(|furthest| next.must_follow(furthest));
    }
    report(context, all)
}

fn report(context: &Context, all: Vec<Checked>) -> Result<Exit> {
    let conclusion = all.iter().map(|checked| checked.verdict.conclusion).max().unwrap_or(Conclusion::Inconclusive);
    let text: String =
        if all.is_empty() { "There is no .json file here.".into() } else { all.iter().map(describe).collect() };
    context.print(&json!({"conclusion": conclusion, "bundles": all}), text)?;
    Ok(match conclusion {
        Conclusion::Confirmed => Exit::Holds,
        Conclusion::Inconclusive => Exit::Inconclusive,
        Conclusion::Damaged => Exit::Finding,
    })
}

fn describe(Checked { file, verdict }: &Checked) -> String {
    let Verdict { scope, from_sequence, to_sequence, decisions, rederived, .. } = verdict;
    let holds = match (scope, from_sequence, to_sequence) {
        (Some(scope), Some(from), Some(to)) => format!(
            "Entries {from} to {to} of {scope} are intact, and {rederived} of {decisions} decisions follow from the policy"
        ),
        _ => "It has no entry".to_owned(),
    };
    let file = file.display();
    match verdict.conclusion {
        Conclusion::Confirmed => format!("{file}: confirmed. {holds}.\n"),
        Conclusion::Inconclusive => section(&format!("{file}: inconclusive. {holds}, but"), &verdict.doubts),
        Conclusion::Damaged => section(&format!("{file}: DAMAGED"), &verdict.findings),
    }
}

pub(super) async fn export(
    context: &Context,
    plane: &ControlClient,
    range: &Range,
    out: &Path,
    close: bool,
) -> Result<Exit> {
    let scope = &range.at.scope;
    if out.symlink_metadata().is_ok() {
        return Err(Exit::Misuse.because(format!("{} exists. Choose another name", out.display())));
    }
    if close {
        plane.post::<Value>(&["scopes", scope, "evidence", "close"], &json!({})).await?;
    }
    let last = plane.last_sequence(scope).await?.min(range.to.unwrap_or(i64::MAX));
    if last < range.from {
        let message = format!("the scope {scope} has no entry from {} on, so nothing was saved", range.from);
        return Err(Exit::Inconclusive.because(message));
    }
    let mut files = Vec::new();
    for from in (range.from..=last).step_by(usize::try_from(LARGEST_BUNDLE)?) {
        let file = if from == range.from { out.to_owned() } else { out.with_extension(format!("{from}.json")) };
        let query = [("from_sequence", from.to_string()), ("to_sequence", last.to_string())];
        let mut pieces = plane.download(&["scopes", scope, "evidence", "export"], &query).await?.into_data_stream();
        let unsaved =
            |cause| Exit::Misuse.because(format!("could not save {}: {cause}. Choose another", file.display()));
        // A bundle that was cut short would look like a damaged one, so it gets its name only when it is whole.
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(""))).map_err(unsaved)?;
        while let Some(piece) = pieces.try_next().await? {
            draft.write_all(&piece).map_err(unsaved)?;
        }
        draft.persist_noclobber(&file).map_err(|refused| unsaved(refused.error))?.sync_all().map_err(unsaved)?;
        files.push(file);
    }
    check_all(context, &files)
}
