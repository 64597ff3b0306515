//! Which project some words name.

use wilco_model::Project;
use wilco_redact::letters;

/// How alike a spoken name must be to a project's, from 0 to 1.
pub const LEAST_LIKENESS: f64 = 0.75;
const LONGEST_NAME_WORDS: usize = 5;

/// The project whose name is most like some run of the words, ignoring spaces and punctuation. A tie is no match.
pub fn named_in(text: &str, projects: &[Project], least: f64) -> Option<Project> {
    let words: Vec<String> =
        text.split(|c: char| !c.is_alphanumeric()).map(letters).filter(|word| !word.is_empty()).collect();
    let runs: Vec<String> = (1..=LONGEST_NAME_WORDS).flat_map(|n| words.windows(n).map(<[String]>::concat)).collect();
    let score = |project: &Project| {
        let name = letters(&project.name);
        // Chinese has no spaces to mark the name off.
        let likeness = |run: &String| {
            if !run.is_ascii() && run.contains(&name) { 1.0 } else { strsim::normalized_levenshtein(run, &name) }
        };
        (runs.iter().map(likeness).fold(0.0, f64::max), name.len())
    };
    let mut scored: Vec<_> =
        projects.iter().map(|project| (score(project), project)).filter(|((s, _), _)| *s >= least).collect();
    scored.sort_by(|(a, _), (b, _)| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    match scored[..] {
        [(best, _), (next, _), ..] if best == next => None,
        _ => scored.first().map(|(_, project)| (*project).clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_found_by_its_spoken_name() {
        let project = |name: &str| Project { id: name.into(), name: name.into(), ..Project::default() };
        let projects = ["shop", "shop-api", "ledgerly", "blog"].map(project);
        let found = |text| named_in(text, &projects, LEAST_LIKENESS).map(|project| project.name);
        assert_eq!(found("The Shop project.").unwrap(), "shop");
        assert_eq!(found("shop API").unwrap(), "shop-api");
        assert_eq!(found("Ledger Ly, I think").unwrap(), "ledgerly");
        assert_eq!(found("Ledgerley").unwrap(), "ledgerly");
        assert_eq!(found("是blog这个").unwrap(), "blog");
        assert_eq!((found("the other one"), found("shop or blog")), (None, None));
    }
}
