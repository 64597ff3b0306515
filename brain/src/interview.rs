//! The fixed questions that lead to a decision pack with no model: the project, the goal, the acceptance criteria.

use wilco_daemon::{projects::Project, tasks::NewTask};

use crate::Narrator;

/// How alike a spoken name must be to a project's, from 0 to 1.
pub const LEAST_LIKENESS: f64 = 0.75;
const LONGEST_NAME_WORDS: usize = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interview {
    project: Option<Box<Project>>,
    goal: Option<String>,
}

impl Interview {
    pub fn begin(request: &str, goal: Option<String>, projects: &[Project]) -> Self {
        Self { project: named_in(request, projects, 1.0).map(Box::new), goal }
    }

    pub fn question(&self, narrator: &Narrator, projects: &[Project]) -> String {
        match (&self.project, &self.goal) {
            (None, _) => narrator.ask_project(projects.iter().map(|project| project.name.as_str())),
            (Some(project), None) => narrator.ask_goal(&project.name),
            (Some(_), Some(_)) => narrator.phrases.ask_acceptance.clone(),
        }
    }

    /// Takes the answer to the current question. The last one completes the request.
    pub fn answer(&mut self, text: &str, projects: &[Project]) -> Option<NewTask> {
        match (&self.project, &self.goal) {
            (None, _) => self.project = named_in(text, projects, LEAST_LIKENESS).map(Box::new),
            (Some(_), None) => self.goal = Some(text.to_owned()),
            (Some(project), Some(goal)) => {
                return Some(NewTask {
                    project: project.id.clone(),
                    goal: goal.clone(),
                    acceptance: vec![text.to_owned()],
                    ..NewTask::default()
                });
            }
        }
        None
    }

    /// A yes to "Which project? You have shop." picks it.
    pub fn agree(&mut self, projects: &[Project]) {
        if let (None, [only]) = (&self.project, projects) {
            self.project = Some(only.clone().into());
        }
    }
}

/// The project whose name is most like some run of the words, ignoring spaces and punctuation. A tie is no match.
pub fn named_in(text: &str, projects: &[Project], least: f64) -> Option<Project> {
    let bare = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let words: Vec<String> =
        text.split(|c: char| !c.is_alphanumeric()).map(bare).filter(|word| !word.is_empty()).collect();
    let runs: Vec<String> = (1..=LONGEST_NAME_WORDS).flat_map(|n| words.windows(n).map(<[String]>::concat)).collect();
    let score = |project: &Project| {
        let name = bare(&project.name);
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
