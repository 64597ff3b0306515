//! A task that is approved and waiting for its merge, with a passkey to sign it.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{Passkey, Wilco};

pub struct Approved {
    pub wilco: Wilco,
    pub shop: PathBuf,
    pub id: String,
    pub passkey: Passkey,
}

pub fn write_program(path: &Path, script: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

impl Approved {
    pub async fn new(steps: Value, files: &[(&str, &str)]) -> Self {
        let wilco = Wilco::running(&Wilco::agent(steps)).await;
        let shop = wilco.project_with("My Café", files, &[]).await;
        Self::start(wilco, shop).await
    }

    pub async fn start(wilco: Wilco, shop: PathBuf) -> Self {
        let id = wilco.start_task(shop.file_name().unwrap().to_str().unwrap()).await;
        let approved = Self { passkey: Passkey::enrolled(&wilco).await, wilco, shop, id };
        approved.approve().await;
        approved
    }

    pub async fn approve(&self) {
        self.expect("ready_for_review", &[]).await;
        self.wilco.run(&["task", "approve", &self.id]).await;
    }

    pub async fn expect(&self, state: &str, reason: &[&str]) -> Value {
        self.wilco.expect_state(&self.id, state, reason).await
    }

    pub async fn sign(&self) -> Result<Value, String> {
        self.passkey.merge(&self.wilco, &self.id).await
    }

    pub async fn sign_and_expect(&self, state: &str, reason: &[&str]) {
        self.sign().await.unwrap();
        self.expect(state, reason).await;
    }

    pub async fn plan(&self) -> Value {
        self.wilco.get(&format!("/v1/tasks/{}/merge", self.id)).await
    }

    /// The arguments are split at spaces.
    pub async fn git(&self, line: &str) -> String {
        self.wilco.git(&self.shop, &line.split(' ').collect::<Vec<_>>()).await
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.shop.join(file).parent().unwrap()).unwrap();
        fs::write(self.shop.join(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.shop.join(file)).unwrap()
    }

    pub async fn commit(&self, file: &str, text: &str) {
        self.write(file, text);
        self.git(&format!("add {file}")).await;
        self.git("commit -m Mine").await;
    }
}
