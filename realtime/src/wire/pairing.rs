//! What crosses the routes for devices and their pairing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_daemon::devices::{Device, PairingRequest, PairingState, Ticket};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LanView {
    /// The stable name's first. One by address lasts only as long as the address.
    pub urls: Vec<String>,
    /// SHA-256, of Wilco's authority. Null with the user's own certificate.
    pub fingerprint: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DevicesView {
    /// Null without `--lan`.
    pub lan: Option<LanView>,
    pub devices: Vec<Device>,
    pub request: Option<PairingRequest>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Invitation {
    #[serde(flatten)]
    pub ticket: Ticket,
    pub links: Vec<InvitationLink>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct InvitationLink {
    pub url: String,
    /// SVG.
    pub qr: String,
}

#[derive(Serialize, JsonSchema)]
pub struct PairingInfo {
    /// Null if there is no certificate to install.
    pub fingerprint: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct PairingClaim {
    pub ticket: String,
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct PairingPoll {
    pub credential: String,
}

#[derive(Serialize, JsonSchema)]
pub struct PairingProgress {
    pub state: PairingState,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PairingAnswer {
    pub accept: bool,
}
