//! Regular expressions that are part of the program.

use regex::Regex;

/// Panics if it is not valid, which any test that uses it shows.
pub fn pattern(built_in: &str) -> Regex {
    Regex::new(built_in).expect("the built-in patterns are valid")
}
