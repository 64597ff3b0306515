//! Finds the parts of a repository that have manifests of their own, and joins their commands.

use std::path::{Path, PathBuf};

use wilco_model::VerifyCommand;

use super::{
    detect::{PYTHON_MANIFESTS, detect},
    parse_command,
};

const DEEPEST: usize = 3;
const MOST_PARTS: usize = 20;
const OTHER_MANIFESTS: [&str; 3] = ["package.json", "Cargo.toml", "go.mod"];
/// A manifest in one of these is not the project's own work.
const PASSED_OVER: &str = "node_modules vendor third_party external example examples sample samples demo demos template templates \
    test tests testdata fixtures __fixtures__ e2e doc docs fuzz bench benches benchmark benchmarks";

#[derive(Debug, Default)]
pub struct Found {
    pub verify: Vec<VerifyCommand>,
    pub setup: Vec<VerifyCommand>,
    pub allowances: Vec<String>,
    pub warnings: Vec<String>,
}

/// Each folder before those inside it. Ignored and hidden ones, and other repositories, are left out.
fn folders_with_a_manifest(top: &Path) -> Vec<PathBuf> {
    let is_own = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && !PASSED_OVER.split_whitespace().any(|name| entry.file_name().eq_ignore_ascii_case(name))
            && !entry.path().join(".git").exists()
    };
    let walk =
        ignore::WalkBuilder::new(top).max_depth(Some(DEEPEST)).filter_entry(is_own).sort_by_file_name(Ord::cmp).build();
    let has_one =
        |folder: &PathBuf| OTHER_MANIFESTS.iter().chain(&PYTHON_MANIFESTS).any(|name| folder.join(name).is_file());
    walk.flatten().filter(|entry| entry.depth() > 0).map(ignore::DirEntry::into_path).filter(has_one).collect()
}

/// Pytest fails where it finds no test.
fn has_python_tests(folder: &Path) -> bool {
    let is_a_test = |name: &str| name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"));
    ignore::WalkBuilder::new(folder)
        .max_depth(Some(DEEPEST + 1))
        .build()
        .flatten()
        .any(|entry| is_a_test(&entry.file_name().to_string_lossy()))
}

pub fn detect_all(top: &Path) -> Found {
    let (mut found, mut parts, mut above) = (Found::default(), 0, Vec::<(PathBuf, Vec<&str>, bool)>::new());
    for folder in [top.to_owned()].into_iter().chain(folders_with_a_manifest(top)) {
        above.retain(|(outer, ..)| folder.starts_with(outer));
        let is_the_top = above.is_empty();
        let mut covered = Vec::from_iter(above.iter().flat_map(|(_, covers, _)| covers).copied());
        covered.extend(PYTHON_MANIFESTS.into_iter().filter(|_| !is_the_top && !has_python_tests(&folder)));
        let (mut part, place) =
            (detect(&folder, &covered), folder.strip_prefix(top).unwrap_or(&folder).to_string_lossy().into_owned());
        let is_checked_from_above = above.iter().any(|(.., has_a_recipe)| *has_a_recipe);
        above.push((folder, part.covers, part.has_a_recipe));
        if !is_the_top && part.verify.is_empty() {
            continue;
        }
        parts += 1;
        if parts > MOST_PARTS {
            found.warnings.push(format!(
                "Only {MOST_PARTS} parts were looked at, and {place} was the next. Give the commands yourself."
            ));
            break;
        }
        part.verify.retain(|_| !is_checked_from_above);
        // A name that starts with a dash would be taken for an option.
        let into = shlex::try_quote(&if place.starts_with('-') { format!("./{place}") } else { place.clone() })
            .unwrap_or_default()
            .into_owned();
        for (commands, job, lines) in
            [(&mut found.verify, "test", part.verify), (&mut found.setup, "setup", part.setup)]
        {
            for (line, number) in lines.into_iter().zip(1..) {
                let job = if job == "test" && number > 1 { format!("test {number}") } else { job.to_owned() };
                commands.push(match is_the_top {
                    true => parse_command(&job, &line),
                    false => parse_command(&format!("{place} {job}"), &format!("cd {into} && {line}")),
                });
            }
        }
        part.allowances.retain(|line| !found.allowances.contains(line));
        found.allowances.extend(part.allowances);
        found.warnings.extend(
            part.warnings.into_iter().map(|warning| if is_the_top { warning } else { format!("{place}/{warning}") }),
        );
    }
    found
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const PACKAGE: &str = r#"{"scripts": {"test": "vitest"}, "dependencies": {}}"#;

    fn found_in(files: &[(&str, &str)]) -> [Vec<String>; 2] {
        let top = tempfile::tempdir().unwrap();
        for (name, text) in files.iter().chain(&[(".git/HEAD", ""), (".gitignore", "scratch/")]) {
            fs::create_dir_all(top.path().join(name).parent().unwrap())
                .and_then(|()| fs::write(top.path().join(name), text))
                .unwrap();
        }
        let Found { verify, setup, .. } = detect_all(top.path());
        [verify, setup].map(|commands| commands.iter().map(|it| format!("{}: {}", it.name, it.line())).collect())
    }

    #[test]
    fn each_part_is_set_up_and_checked_in_its_own_folder() {
        let [verify, setup] = found_in(&[
            ("apps/my web/package.json", PACKAGE),
            ("apps/my web/bun.lock", ""),
            ("api/pyproject.toml", ""),
            ("api/poetry.lock", ""),
            ("api/tests/test_a.py", ""),
            ("engine/Cargo.toml", "[workspace]"),
            ("engine/core/Cargo.toml", ""),
            ("scripts/requirements.txt", ""),
            ("examples/app/package.json", PACKAGE),
            ("scratch/go.mod", ""),
            ("library/.git", ""),
            ("library/go.mod", ""),
        ]);
        let expected = [
            "api test: cd api && .venv/bin/python -m pytest",
            "apps/my web test: cd 'apps/my web' && bun run test",
            "engine test: cd engine && cargo test",
        ];
        assert_eq!((verify, setup.len()), (expected.map(String::from).into(), 3));
    }

    #[test]
    fn a_workspace_or_a_recipe_at_the_top_speaks_for_what_is_below() {
        let members = r#"{"workspaces": ["packages/*"], "scripts": {"test": "vitest"}}"#;
        let [verify, setup] =
            found_in(&[("package.json", members), ("packages/a/package.json", PACKAGE), ("tool/go.mod", "")]);
        assert_eq!(
            (&verify[..], setup.len()),
            (&["test: npm test", "tool test: cd tool && go test -v ./..."].map(String::from)[..], 2)
        );
        let [verify, setup] =
            found_in(&[("Makefile", "test:\n"), ("web/package.json", PACKAGE), ("web/package-lock.json", "")]);
        assert_eq!([verify, setup], [["test: make test"], ["web setup: cd web && npm ci --ignore-scripts"]]);
    }
}
