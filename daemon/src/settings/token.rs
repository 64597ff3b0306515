//! What callers on this machine must show.

use std::sync::Arc;

use serde_json::json;

use super::LiveSettings;
use crate::{
    Result,
    audit::{self, Actor},
    blocking,
};

impl LiveSettings {
    pub fn token(&self) -> Arc<str> {
        self.token.borrow().clone()
    }

    /// The old one stops working at once. Paired devices have credentials of their own.
    pub async fn rotate_token(&self, actor: Actor) -> Result<()> {
        let (_one_at_a_time, home) = (self.editing.lock().await, self.home.clone());
        self.token.send_replace(blocking(move || home.replace_token()).await?.into());
        // So that the redactor knows it.
        self.reload_settings().await?;
        self.store.write(move |tx| audit::append(tx, audit::TASKS, &actor, "token_rotated", json!({}))).await
    }

    /// Cancel-safe.
    pub async fn until_rotated(&self, token: &str) {
        let _ = self.token.subscribe().wait_for(|current| **current != *token).await;
    }
}
