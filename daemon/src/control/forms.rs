//! The forms of the names that an ask and a policy share.

use std::sync::LazyLock;

use regex::Regex;
use wilco_redact::pattern;

pub struct Form {
    pattern: LazyLock<Regex>,
    longest: usize,
    in_words: &'static str,
}

pub static CAPABILITY: Form = Form {
    pattern: LazyLock::new(|| pattern(r"^[a-z][a-z0-9]*(\.[a-z][a-z0-9]*)*$")),
    longest: 128,
    in_words: "lowercase words of letters and digits, joined by dots, as in deploy.site",
};

pub static SCOPE: Form = Form {
    pattern: LazyLock::new(|| pattern(r"^[A-Za-z0-9][A-Za-z0-9._-]*$")),
    longest: 128,
    in_words: "a letter or digit, then letters, digits, dots, hyphens or underscores",
};

pub static DIGEST: Form = Form {
    pattern: LazyLock::new(|| pattern(r"^sha256:[0-9a-f]{64}$")),
    longest: 71,
    in_words: "sha256: and 64 lowercase hexadecimal digits",
};

pub static RULE_ID: Form = Form {
    pattern: LazyLock::new(|| pattern(r"^[a-z0-9][a-z0-9._-]*$")),
    longest: 64,
    in_words: "a lowercase letter or digit, then those or dots, hyphens or underscores",
};

pub static PRINCIPAL: Form = Form {
    pattern: LazyLock::new(|| pattern(r"^(user|group):[^:\p{Cc}]+$")),
    longest: 261,
    in_words: "user:NAME or group:NAME",
};

pub static RULE_REASON: Form =
    Form { pattern: LazyLock::new(|| pattern(r"^\P{Cc}+$")), longest: 512, in_words: "one line of text" };

impl Form {
    /// The error says what `member` must be.
    pub fn check(&self, member: &str, text: &str) -> Result<(), String> {
        match text {
            _ if text.chars().count() > self.longest => {
                Err(format!("{member} must be at most {} characters", self.longest))
            }
            _ if !self.pattern.is_match(text) => Err(format!("{member} must be {}", self.in_words)),
            _ => Ok(()),
        }
    }
}
