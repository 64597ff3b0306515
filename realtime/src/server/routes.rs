//! A router that remembers its paths, so that they can be listed and every one of them tested.

use axum::{Router, routing::MethodRouter};

use super::App;

#[derive(Default)]
pub struct Routes {
    pub router: Router<App>,
    pub paths: Vec<String>,
}

impl Routes {
    pub fn route(mut self, path: &str, methods: MethodRouter<App>) -> Self {
        self.paths.push(path.to_owned());
        Self { router: self.router.route(path, methods), ..self }
    }

    pub fn merge(self, other: Self) -> Self {
        Self { router: self.router.merge(other.router), paths: [self.paths, other.paths].concat() }
    }

    pub fn nest(mut self, prefix: &str, inner: Self) -> Self {
        self.paths.extend(inner.paths.iter().map(|path| format!("{prefix}{}", path.trim_end_matches('/'))));
        Self { router: self.router.nest(prefix, inner.router), ..self }
    }
}
