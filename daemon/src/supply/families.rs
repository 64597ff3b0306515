//! Which maker's models a name belongs to. Models of one family tend to make the same mistakes.

use crate::settings::Supply;

/// Each family, with the words that stand for it in a model's name. A derivative comes before its base.
const FAMILIES: &str = "claude: claude anthropic fable opus sonnet haiku
    deepseek: deepseek
    gpt: gpt chatgpt openai codex o1 o3 o4
    gemini: gemini gemma google
    grok: grok xai
    qwen: qwen qwq
    composer: composer
    kimi: kimi moonshot moonshotai
    glm: glm chatglm
    minimax: minimax
    mistral: mistral mistralai mixtral codestral devstral magistral ministral
    phi: phi
    smollm: smollm
    llama: llama codellama";

/// The last part of the name is tried first, since a gateway may put its protocol before it, as in `openai/qwen3`.
pub fn family_of(model: &str) -> Option<&'static str> {
    let is_word = |word: &str, known: &str| {
        word.strip_prefix(known)
            .is_some_and(|version| version.is_empty() || version.starts_with(|c: char| c.is_ascii_digit()))
    };
    model.to_lowercase().rsplit('/').find_map(|part| {
        let words: Vec<&str> = part.split(|c: char| !c.is_ascii_alphanumeric()).collect();
        let mut families = FAMILIES.lines().filter_map(|line| line.trim().split_once(": "));
        families
            .find(|(_, known)| known.split(' ').any(|known| words.iter().any(|word| is_word(word, known))))
            .map(|found| found.0)
    })
}

impl Supply {
    /// As the settings give it.
    pub fn family(&self) -> Option<String> {
        let named = |model: &str| family_of(model).map(str::to_owned);
        match self {
            Self::Api(api) => {
                named(&api.model).or_else(|| api.family.as_deref().map(|said| named(said).unwrap_or(said.into())))
            }
            Self::Cli(cli) => cli.model.as_deref().and_then(named).or_else(|| cli.cli().family.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_told_from_the_name_with_or_without_its_maker() {
        for (model, family) in [
            ("openai/gpt-5.6", Some("gpt")),
            ("o3-mini", Some("gpt")),
            ("Claude-Fable-5-thinking-max", Some("claude")),
            ("opus[1m]", Some("claude")),
            ("google/something-new", Some("gemini")),
            ("openai/qwen3:8b", Some("qwen")),
            ("deepseek-r1-distill-llama-70b", Some("deepseek")),
            ("models/SmolLM2-135M-Instruct.gguf", Some("smollm")),
            ("dolphin-philosopher", None),
            ("", None),
        ] {
            assert_eq!(family_of(model), family, "{model}");
        }
    }
}
