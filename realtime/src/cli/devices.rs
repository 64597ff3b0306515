//! `pair` and `device`.

use std::{io::IsTerminal, time::Duration};

use anyhow::{Result, bail};
use clap::Subcommand;
use qrcode::{QrCode, render::unicode::Dense1x2};
use serde_json::{Value, json};

use super::{Context, client::Client, confirm, local_time, remark, section};
use crate::wire::{DevicesView, Invitation, NewName, PairingAnswer};

const LOOK_EVERY: Duration = Duration::from_millis(300);

#[derive(Subcommand)]
pub enum Command {
    /// List the paired devices
    List,
    /// Give a device another name
    Rename { id: String, name: String },
    /// Shut a device out at once
    Revoke { id: String },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        match self {
            Self::List => {
                let DevicesView { devices, .. } = client.get(&["devices"]).await?;
                let lines = devices.iter().map(|device| {
                    let seen = device.seen_at.map_or("never".into(), |at| local_time(at, "%F %R"));
                    format!("{}  {}, last seen {seen}\n", device.id, device.name)
                });
                context.print(
                    &devices,
                    if devices.is_empty() {
                        "No device is paired. `wilco pair` pairs one.".into()
                    } else {
                        String::from_iter(lines)
                    },
                )
            }
            Self::Rename { id, name } => context
                .print(&client.post::<Value>(&["devices", &id, "rename"], &NewName { name }).await?, "It is renamed."),
            Self::Revoke { id } => {
                context.print(&client.post::<Value>(&["devices", &id, "revoke"], &()).await?, "It is revoked.")
            }
        }
    }
}

/// There is no `--yes`, since comparing the code is the point.
pub async fn pair(context: &Context, by_address: bool) -> Result<()> {
    if !std::io::stdin().is_terminal() {
        bail!("there is no terminal to confirm on. Run it in one, or use the console's Devices page");
    }
    let client = Client::connect(&context.home).await?;
    let (Invitation { links, ticket }, before): (_, DevicesView) =
        (client.post(&["pairing"], &()).await?, client.get(&["devices"]).await?);
    let is_an_address = |url: &&str| reqwest::Url::parse(url).is_ok_and(|url| url.domain().is_none());
    let Some(url) = links.iter().map(|link| link.url.as_str()).find(|url| !by_address || is_an_address(url)) else {
        bail!("this machine has no private address to pair by. Connect it to the phone's network");
    };
    // Light on dark, as most terminals are.
    let code = QrCode::new(url)?.render::<Dense1x2>().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    let fingerprint = section("The certificate's SHA-256 fingerprint", before.lan.and_then(|lan| lan.fingerprint));
    remark(format!(
        "{code}\nScan it, or open {url}\n{fingerprint}It works once, until {}.\n",
        local_time(ticket.expires_at, "%R")
    ));
    let request = loop {
        tokio::time::sleep(LOOK_EVERY).await;
        match client.get::<DevicesView>(&["devices"]).await?.request {
            Some(request) => break request,
            None if jiff::Timestamp::now() > ticket.expires_at => {
                bail!("the ticket has expired. Run `wilco pair` again")
            }
            None => {}
        }
    };
    let confirmed = confirm(
        false,
        &format!("{} at {} wants to pair. Does it show {}?", request.name, request.address, request.code),
    );
    client.post::<Value>(&["pairing", &request.id, "answer"], &PairingAnswer { accept: confirmed.is_ok() }).await?;
    confirmed?;
    context.print(&json!({"id": request.id, "name": request.name}), format!("{} is paired.", request.name))
}
