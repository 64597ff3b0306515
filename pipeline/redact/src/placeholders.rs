//! The words that stand in for what was hidden.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Placeholders {
    pub credential: String,
    pub digest: String,
    pub path: String,
    pub number: String,
    pub email: String,
    #[serde(default)]
    pub labels: Vec<String>,
}

pub static ENGLISH: LazyLock<Placeholders> = LazyLock::new(|| load(include_str!("../words/en.toml")));
pub static CHINESE: LazyLock<Placeholders> = LazyLock::new(|| load(include_str!("../words/zh.toml")));

fn load(file: &str) -> Placeholders {
    toml::from_str(file).expect("the built-in word files are valid")
}
