//! Hashes that stand for a value.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// Stands for a value without revealing it: `sha256:` and the hash of its compact, key-sorted JSON.
pub fn digest(value: &impl Serialize) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(sorted_json(value))))
}

/// The last so many digits of the digest, at most 64.
pub fn short_digest(value: &impl Serialize, digits: usize) -> String {
    let digest = digest(value);
    digest[digest.len() - digits..].to_owned()
}

pub fn sorted_json(value: &impl Serialize) -> String {
    let mut value = serde_json::to_value(value).expect("our types have string keys");
    value.sort_all_objects();
    value.to_string()
}
