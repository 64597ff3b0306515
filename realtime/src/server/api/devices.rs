//! The routes for pairing: the phone's side, which is open, and this machine's.

use crate::server::ids::Whole;
use axum::{
    Extension, Json,
    extract::Path,
    http::{
        HeaderMap, StatusCode,
        header::{CONTENT_DISPOSITION, CONTENT_TYPE, COOKIE, SET_COOKIE},
    },
    response::{IntoResponse, Response},
};
use qrcode::{QrCode, render::svg};
use wilco_daemon::devices::Claimed;

use super::{S, nothing, user};
use crate::{
    lan::{Lan, Peer},
    server::{
        problem::{Body, Refusal},
        routes::{Routes, open},
    },
    wire::{
        DevicesView, Invitation, InvitationLink, NewName, PairingAnswer, PairingClaim, PairingInfo, PairingPoll,
        PairingProgress, SpareCredential,
    },
};

fn lan(app: &S) -> Result<&Lan, Refusal> {
    let off = || {
        Refusal::new(StatusCode::CONFLICT, "conflict", "Wilco is not serving phones. Start it with `wilco up --lan`.")
    };
    app.access.lan.as_deref().ok_or_else(off)
}

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/certificate", open("Give the certificate that a phone installs"), certificate)
        .get("/pair", open("Show that certificate's fingerprint"), async |app: S| {
            lan(&app).map(|lan| Json(PairingInfo { fingerprint: lan.view().fingerprint }))
        })
        .post("/pair", open("Claim a ticket"), claim)
        .post(
            "/pair/state",
            open("Ask whether a claim was confirmed"),
            async |app: S, Body(PairingPoll { credential })| {
                Json(PairingProgress { state: app.daemon.devices.pairing_state(&credential) })
            },
        )
        .post("/pair/withdraw", open("Take a claim back"), async |app: S, Body(PairingPoll { credential })| {
            nothing(app.daemon.devices.withdraw_claim(&credential).await)
        })
        .post("/pair/keep", open("Keep a spare of a device's credential in a cookie, or give it back"), keep_spare)
        .get("/v1/devices", "List the paired devices", async |app: S| {
            Json(DevicesView {
                lan: lan(&app).ok().map(Lan::view),
                devices: app.daemon.devices.devices(),
                request: app.daemon.devices.pairing_request(),
            })
        })
        .post("/v1/devices/{id}/rename", "Rename a device", async |app: S, Whole(id), Body(NewName { name })| {
            nothing(app.daemon.devices.rename_device(id, &name, user()).await)
        })
        .post("/v1/devices/{id}/revoke", "Revoke a device", async |app: S, Whole(id)| {
            nothing(app.daemon.devices.revoke_device(id, user()).await)
        })
        .post("/v1/pairing", "Make a ticket for a device", invite)
        .post(
            "/v1/pairing/{id}/answer",
            "Confirm or refuse a claim",
            async |app: S, Path(id), Body(PairingAnswer { accept })| {
                nothing(app.daemon.devices.answer_pairing(id, accept, user()).await)
            },
        )
}

async fn certificate(app: S) -> Result<Response, Refusal> {
    let theirs = || {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "not_found",
            "Wilco uses your own certificate, so there is none to install.",
        )
    };
    let headers =
        [(CONTENT_TYPE, "application/x-x509-ca-cert"), (CONTENT_DISPOSITION, "inline; filename=\"wilco.crt\"")];
    Ok((headers, lan(&app)?.authority().ok_or_else(theirs)?.to_owned()).into_response())
}

/// The ticket is in the fragment, which a browser never sends or logs.
async fn invite(app: S) -> Result<Json<Invitation>, Refusal> {
    let (urls, ticket) = (lan(&app)?.view().urls, app.daemon.devices.offer_ticket());
    let link = |base: String| {
        let url = format!("{base}/#ticket={}", ticket.ticket);
        InvitationLink {
            qr: QrCode::new(&url).map(|code| code.render::<svg::Color<'_>>().build()).unwrap_or_default(),
            url,
        }
    };
    Ok(Json(Invitation { links: urls.into_iter().map(link).collect(), ticket }))
}

async fn claim(
    app: S,
    peer: Option<Extension<Peer>>,
    Body(PairingClaim { ticket, name }): Body<PairingClaim>,
) -> Result<Json<Claimed>, Refusal> {
    let Some(Extension(Peer { address, .. })) = peer else {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "forbidden",
            format!("A device pairs over TLS. Open {} on it.", lan(&app)?.url()),
        ));
    };
    app.access.try_ticket(address, || Ok(Json(app.daemon.devices.claim_ticket(&ticket, &name, address.to_string())?)))
}

/// Safari empties a page's storage, but keeps a server's cookies. No other route reads this one, or is sent it.
async fn keep_spare(
    app: S,
    peer: Option<Extension<Peer>>,
    headers: HeaderMap,
    Body(SpareCredential { credential }): Body<SpareCredential>,
) -> aide::UseApi<(HeaderMap, Json<SpareCredential>), Json<SpareCredential>> {
    const NAMED: &str = "__Secure-wilco=";
    const TERMS: &str = "Path=/pair/keep; Max-Age=34560000; Secure; HttpOnly; SameSite=Strict";
    let mut cookies = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok()).flat_map(|it| it.split(';'));
    let spare = cookies.find_map(|cookie| cookie.trim().strip_prefix(NAMED)).map(str::to_owned);
    let credential = credential.or(spare).filter(|it| peer.is_some() && app.daemon.devices.device_with(it).is_some());
    let cookie = credential.as_ref().and_then(|credential| format!("{NAMED}{credential}; {TERMS}").parse().ok());
    (cookie.map(|cookie| (SET_COOKIE, cookie)).into_iter().collect(), Json(SpareCredential { credential })).into()
}
