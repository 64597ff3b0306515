//! A bundle as it is read from a file. Entries stay text until they are needed, one at a time.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use sha2::{Digest, Sha256};

use crate::{
    audit::canonical,
    control::{Policy, policy::version_of},
};

#[derive(Deserialize)]
pub struct Bundle<'a> {
    pub scope: String,
    pub from_sequence: i64,
    pub to_sequence: Option<i64>,
    #[serde(borrow)]
    pub entries: Vec<&'a RawValue>,
    #[serde(borrow)]
    pub recovery_context: Option<Vec<&'a RawValue>>,
    pub manifest_version: Option<String>,
    pub manifest_hash: String,
    policy_versions: Option<BTreeMap<String, Attachment>>,
}

#[derive(Deserialize)]
struct Attachment {
    content: Option<String>,
}

impl Bundle<'_> {
    /// Those that can be parsed. The error is a version whose bytes are not the ones that it names.
    pub fn policies(&self) -> Result<BTreeMap<String, Policy>, &str> {
        let mut policies = BTreeMap::new();
        for (version, attachment) in self.policy_versions.iter().flatten() {
            let Some(content) = &attachment.content else { continue };
            let content = BASE64_STANDARD.decode(content).ok().filter(|content| version_of(content) == *version);
            policies.extend(Policy::parse(content.ok_or(version.as_str())?).map(|policy| (version.clone(), policy)));
        }
        Ok(policies)
    }
}

/// Of the canonical JSON of every other member, known or not.
pub fn manifest_hash(text: &str) -> serde_json::Result<String> {
    let mut members: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
    members.remove("manifest_hash");
    let (mut hash, separator) = (Sha256::new(), |at| if at == 0 { "" } else { "," });
    let rewritten = |value: &RawValue| serde_json::from_str::<Value>(value.get()).map(|value| canonical(&value));
    hash.update("{");
    for (at, (name, value)) in members.into_iter().enumerate() {
        hash.update(format!("{}{}:", separator(at), canonical(&name)));
        let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(value.get()) else {
            hash.update(rewritten(value)?);
            continue;
        };
        hash.update("[");
        for (at, item) in items.into_iter().enumerate() {
            hash.update(separator(at).to_owned() + &rewritten(item)?);
        }
        hash.update("]");
    }
    Ok(hex::encode(hash.chain_update("}").finalize()))
}
