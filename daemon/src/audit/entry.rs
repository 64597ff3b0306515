//! An audit entry and its hash.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use wilco_model::sorted_json;

pub const PREIMAGE_VERSION: &str = "sayfirst-control-plane/evidence/v1";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Principal {
    pub kind: String,
    pub id: String,
    #[serde(default)]
    pub via: Vec<Principal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AuditEntry {
    pub scope: String,
    pub sequence: i64,
    pub kind: String,
    /// UTC, in whole seconds.
    pub recorded_at: String,
    pub connection_id: String,
    pub principal: Principal,
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub body: Value,
    pub previous_hash: Option<String>,
    pub entry_hash: String,
    pub preimage_version: String,
}

pub(super) fn in_whole_seconds(at: Timestamp) -> String {
    at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

impl AuditEntry {
    /// SHA-256 over nine fields, each as its length in bytes, a colon and its bytes. A null is `-:`.
    pub fn hash(&self) -> String {
        let (sequence, principal, body) =
            (self.sequence.to_string(), canonical(&self.principal), canonical(&self.body));
        // Other writers keep fractions of a second and offsets, which are not hashed.
        let recorded_at = self.recorded_at.parse().map_or_else(|_| self.recorded_at.clone(), in_whole_seconds);
        let fields = [
            &self.preimage_version,
            &self.scope,
            &sequence,
            &self.kind,
            &recorded_at,
            &self.connection_id,
            &principal,
            &body,
        ];
        let mut hash = Sha256::new();
        for field in fields.into_iter().map(Some).chain([self.previous_hash.as_ref()]) {
            hash.update(field.map_or_else(|| "-:".to_owned(), |field| format!("{}:{field}", field.len())));
        }
        hex::encode(hash.finalize())
    }
}

/// What Python's `json.dumps` writes with sorted keys and no spaces: everything past `~` is escaped.
pub(crate) fn canonical(value: &impl Serialize) -> String {
    let mut text = String::new();
    for unit in sorted_json(value).encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => text.push(byte.into()),
            _ => text.push_str(&format!("\\u{unit:04x}")),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The expected hash was computed with Python's json and hashlib, from the format's description.
    #[test]
    fn the_hash_matches_an_independent_one() {
        let entry = AuditEntry {
            scope: "tasks".into(),
            sequence: 1,
            kind: "effect".into(),
            recorded_at: "2027-01-02T03:04:05Z".into(),
            connection_id: "c1".into(),
            principal: Principal { kind: "user".into(), id: "é".into(), via: Vec::new() },
            body: json!({"z": [1, null, true], "a": {"y": "提😀\n\x7f\x01\"", "b": 2}}),
            previous_hash: None,
            entry_hash: String::new(),
            preimage_version: PREIMAGE_VERSION.into(),
        };
        assert_eq!(entry.hash(), "c1860d77bd4a0bc328e0902853b31db4db272f4692a3f5df81f2c874bf0c8f50");
    }
}
