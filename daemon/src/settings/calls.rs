//! `[callbacks]`, `[dnd]`, and the ntfy keys of `.env`.

use serde::{Deserialize, Serialize};
use wilco_model::Window;

use super::Secrets;

#[derive(Clone, Deserialize)]
#[serde(default)]
pub struct CallbackSettings {
    pub announce: Announce,
    pub desktop: bool,
    /// How long a prompt in the user's own terminal waits before it calls.
    pub terminal_wait_seconds: u16,
    /// Where a push's link leads.
    pub phone_address: Option<String>,
    #[serde(skip)]
    pub window: Window,
    #[serde(skip)]
    pub ntfy: Option<Ntfy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Announce {
    Speech,
    Chime,
}

#[derive(Clone)]
pub struct Ntfy {
    pub address: String,
    pub topic: String,
    pub token: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Dnd {
    pub window: Option<Window>,
}

impl Default for CallbackSettings {
    fn default() -> Self {
        Self {
            announce: Announce::Speech,
            desktop: true,
            terminal_wait_seconds: 30,
            phone_address: None,
            window: Window::NIGHT,
            ntfy: None,
        }
    }
}

impl CallbackSettings {
    pub fn terminal_wait(&self) -> jiff::SignedDuration {
        jiff::SignedDuration::from_secs(self.terminal_wait_seconds.into())
    }

    pub(super) fn resolve(self, dnd: Dnd) -> Result<Self, String> {
        let phone_address = self.phone_address.map(|address| web_address("callbacks.phone_address", &address));
        Ok(Self { phone_address: phone_address.transpose()?, window: dnd.window.unwrap_or(Window::NIGHT), ..self })
    }
}

impl Ntfy {
    pub(super) fn from_secrets(secrets: &Secrets) -> Result<Option<Self>, String> {
        let Some(topic) = secrets.get("NTFY_TOPIC") else { return Ok(None) };
        if topic.len() > 64 || !topic.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err("NTFY_TOPIC must be only the topic's name: up to 64 letters, digits, - and _".into());
        }
        let address = web_address("NTFY_SERVER", &secrets.get("NTFY_SERVER").unwrap_or("https://ntfy.sh".into()))?;
        Ok(Some(Self { address, topic, token: secrets.get("NTFY_TOKEN") }))
    }
}

/// Without its closing slash.
pub(crate) fn web_address(setting: &str, address: &str) -> Result<String, String> {
    let address = address.trim().trim_end_matches('/');
    match address.starts_with("http://") || address.starts_with("https://") {
        true => Ok(address.to_owned()),
        false => Err(format!("{setting} must start with http:// or https://")),
    }
}
