//! The thinking model's pass over a project.

use futures_util::{FutureExt, future::BoxFuture};
use wilco_daemon::grounding::Architect;

use crate::model::Model;

impl Architect for Model {
    fn describe(&self, material: String) -> BoxFuture<'_, Result<String, String>> {
        self.write(include_str!("architect_prompt.txt"), material)
            .map(|answer| answer.map_err(|error| error.to_string()))
            .boxed()
    }
}
