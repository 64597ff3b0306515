//! Joins the brain to the model for understanding, which runs with the speech models.

use futures_util::{FutureExt, future::BoxFuture};
use wilco_brain::{Mark, Reader, Reading};
use wilco_pipeline::engines::{self, Urgency, meaning::Meanings};

pub struct LocalReader(pub Meanings);

/// How many labels there are, and the turns that teach them.
pub fn examples() -> (usize, Vec<engines::Example>) {
    let (labels, examples) = wilco_brain::examples();
    let mark = |Mark { words, is_a_name }| engines::Mark { words, is_a_name };
    let example = |it: wilco_brain::Example| engines::Example {
        text: it.text,
        hint: it.names_a_project,
        label: it.label,
        marks: it.marks.into_iter().map(mark).collect(),
    };
    (labels, examples.into_iter().map(example).collect())
}

fn logged<T>(outcome: Result<T, engines::EngineError>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!("A turn was not read for its meaning: {error}.")).ok()
}

impl Reader for LocalReader {
    fn read(&self, text: String, names_a_project: bool) -> BoxFuture<'static, Option<Reading>> {
        let mark = |engines::Mark { words, is_a_name }| Mark { words, is_a_name };
        let label = move |(chance, marks): (f32, Vec<_>)| (chance, marks.into_iter().map(mark).collect());
        let reading = move |engines::Reading { labels, meaning }| Reading {
            labels: labels.into_iter().map(label).collect(),
            meaning,
        };
        self.0.read(text, names_a_project).map(move |outcome| logged(outcome).map(reading)).boxed()
    }

    fn meaning(&self, text: String, is_awaited: bool) -> BoxFuture<'static, Option<Vec<f32>>> {
        self.0.meaning(text, if is_awaited { Urgency::Waiting } else { Urgency::Background }).map(logged).boxed()
    }
}
