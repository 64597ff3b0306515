//! Whether a check runs anything after its tests, as `pytest && mypy` does. Old failures then keep that from running.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use wilco_redact::pattern;

/// Scripts can call each other.
const DEEPEST: usize = 4;

static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(^|[ /])(pytest|unittest|jest|vitest|mocha|ava|tape|nextest|(cargo|go|bun) test|node --test)( |$)")
});
/// It can decide nothing.
static IDLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^($|#|\w+=\S*$|(echo|exit|true|fi|done|esac|cd|rm)\b|[})])"));

fn recipe(file: &str, name: &str) -> String {
    let mut lines =
        file.lines().skip_while(|line| line.split_once(':').is_none_or(|(head, _)| head.trim_end() != name));
    let needs = lines.next().and_then(|line| line.split_once(':')).map_or("", |(_, needs)| needs);
    let own = lines.take_while(|line| line.starts_with([' ', '\t']) || line.is_empty()).map(str::to_owned);
    Vec::from_iter(needs.split_whitespace().map(|need| format!("make {need}")).chain(own)).join("\n")
}

/// The simple commands in the order that they run, with recipes and scripts in the place of their calls.
fn steps(text: &str, mut folder: String, depth: usize, read: &dyn Fn(&str) -> String) -> Vec<String> {
    let mut all = Vec::new();
    for step in text.replace("\\\n", " ").replace("&&", ";").split([';', '\n']) {
        let step = step.trim().trim_start_matches(['@', '-']);
        let file = |name: &str| read(&format!("{folder}{}", name.trim_start_matches("./")));
        let inner = match Vec::from_iter(step.split_whitespace())[..] {
            ["cd", to] => {
                folder = format!("{folder}{to}/");
                continue;
            }
            _ if depth == DEEPEST || RUNNER.is_match(step) => String::new(),
            ["make" | "just", name] => recipe(&(file("Makefile") + &file("justfile")), name),
            ["npm" | "pnpm" | "yarn" | "bun", "run", name, ..] | ["npm" | "pnpm" | "yarn", name, ..] => {
                let package: Value = serde_json::from_str(&file("package.json")).unwrap_or_default();
                let scripts = ["pre", "", "post"].map(|when| package["scripts"][format!("{when}{name}")].as_str());
                Vec::from_iter(scripts.into_iter().flatten()).join("\n")
            }
            ["sh" | "bash", script, ..] => file(script),
            [script, ..] if script.ends_with(".sh") => file(script),
            _ => String::new(),
        };
        match inner.is_empty() {
            true => all.push(step.to_owned()),
            false => all.extend(steps(&inner, folder.clone(), depth + 1, read)),
        }
    }
    all
}

/// `read` gives a file of the repository.
pub fn goes_on_after_its_tests(line: &str, read: &dyn Fn(&str) -> String) -> bool {
    let mut all = steps(line, String::new(), 0, read);
    all.retain(|step| !IDLE.is_match(step));
    all.iter().position(|step| RUNNER.is_match(step)).is_some_and(|index| index + 1 < all.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_after_the_tests_are_found_through_recipes_and_scripts() {
        let read = |file: &str| {
            match file {
                "Makefile" => "all: test lint\ntest:\n\t@pytest \\\n\t  -q\n\techo done\n\nlint:\n\truff check\n",
                "web/package.json" => r#"{"scripts": {"test": "xo && ava && tsd", "unit": "xo && ava"}}"#,
                "check.sh" => "set -e\n# Runs pytest\nsh check.sh\n",
                _ => "",
            }
            .to_owned()
        };
        for (line, expected) in [
            ("pytest && mypy", true),
            ("mypy && .venv/bin/pytest -q 2>&1", false),
            ("make test", false),
            ("make all", true),
            ("cd web && npm test", true),
            ("cd web && npm run unit", false),
            ("./check.sh", false),
        ] {
            assert_eq!(goes_on_after_its_tests(line, &read), expected, "{line}");
        }
    }
}
