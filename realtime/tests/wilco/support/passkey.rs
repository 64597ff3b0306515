//! An authenticator in software, and the console's part in using it. The browser tests use Chromium's.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use p256::ecdsa::{DerSignature, SigningKey, signature::Signer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Wilco;

const PRESENT: u8 = 0x01;
const VERIFIED: u8 = 0x04;
const HAS_CREDENTIAL: u8 = 0x40;

pub struct Passkey {
    key: SigningKey,
    id: [u8; 16],
    pub verifies_the_user: bool,
}

impl Passkey {
    pub fn new(seed: u8) -> Self {
        Self { key: SigningKey::from_slice(&[seed; 32]).unwrap(), id: [seed; 16], verifies_the_user: true }
    }

    pub async fn enrolled(wilco: &Wilco) -> Self {
        let (passkey, code) = (Self::new(1), wilco.run(&["passkey", "code"]).await["code"].take());
        passkey.enrol(wilco, json!({"name": "Laptop", "code": code})).await.unwrap();
        passkey
    }

    pub async fn enrol(&self, wilco: &Wilco, request: Value) -> Result<Value, String> {
        let challenge = wilco.post("/v1/passkeys/enrol", request).await?;
        let point = self.key.verifying_key().to_sec1_point(false);
        let (x, y) = point.as_bytes()[1..].split_at(32);
        let cose_key = [&[0xa5, 1, 2, 3, 0x26, 0x20, 1, 0x21, 0x58, 32], x, &[0x22, 0x58, 32], y].concat();
        let data = [&self.data(HAS_CREDENTIAL)[..], &[0; 16], &[0, 16], &self.id, &cose_key].concat();
        let attestation =
            [b"\xa3\x63fmt\x64none\x67attStmt\xa0\x68authData\x58", &[data.len() as u8][..], &data].concat();
        let response = json!({
            "clientDataJSON": BASE64.encode(client_data(wilco, "webauthn.create", &challenge)),
            "attestationObject": BASE64.encode(attestation),
        });
        wilco.post("/v1/passkeys", self.answer(&challenge, response)).await
    }

    pub fn sign(&self, wilco: &Wilco, challenge: &Value) -> Value {
        let (data, client) = (self.data(0), client_data(wilco, "webauthn.get", challenge));
        let signature: DerSignature = self.key.sign(&[&data[..], &Sha256::digest(&client)].concat());
        let [data, client, signature] =
            [&data[..], client.as_bytes(), signature.as_bytes()].map(|bytes| BASE64.encode(bytes));
        self.answer(challenge, json!({"authenticatorData": data, "clientDataJSON": client, "signature": signature}))
    }

    pub async fn vouch(&self, wilco: &Wilco) -> Value {
        self.sign(wilco, &wilco.post("/v1/passkeys/challenge", json!({})).await.unwrap())
    }

    /// A signature for the merge as it is planned now.
    pub async fn sign_merge(&self, wilco: &Wilco, task: &str) -> Result<Value, String> {
        let tree = wilco.get(&format!("/v1/tasks/{task}/merge")).await["tree"].take();
        Ok(self.sign(wilco, &wilco.post(&format!("/v1/tasks/{task}/merge/challenge"), json!({"tree": tree})).await?))
    }

    pub async fn merge(&self, wilco: &Wilco, task: &str) -> Result<Value, String> {
        wilco.post(&format!("/v1/tasks/{task}/merge"), self.sign_merge(wilco, task).await?).await
    }

    fn data(&self, flags: u8) -> Vec<u8> {
        let flags = flags | PRESENT | if self.verifies_the_user { VERIFIED } else { 0 };
        [&Sha256::digest("localhost")[..], &[flags, 0, 0, 0, 0]].concat()
    }

    fn answer(&self, challenge: &Value, response: Value) -> Value {
        let id = BASE64.encode(self.id);
        let credential = json!({"id": id, "rawId": id, "type": "public-key", "response": response});
        json!({"ceremony": challenge["ceremony"], "credential": credential})
    }
}

fn client_data(wilco: &Wilco, kind: &str, challenge: &Value) -> String {
    let (challenge, origin) =
        (&challenge["options"]["publicKey"]["challenge"], format!("http://localhost:{}", wilco.port));
    json!({"type": kind, "challenge": challenge, "origin": origin}).to_string()
}
