//! The routes for pairing: the phone's side, which is open, and this machine's.

use axum::{
    Extension, Json,
    extract::Path,
    http::{
        StatusCode,
        header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    },
    response::IntoResponse,
    routing::{get, post},
};
use qrcode::{QrCode, render::svg};
use wilco_daemon::devices::Claimed;

use super::{
    Routes,
    api::{Id, S, nothing, user},
    problem::{Body, Refusal},
};
use crate::{
    lan::{Lan, Peer},
    wire::{
        DevicesView, Invitation, InvitationLink, PairingAnswer, PairingClaim, PairingInfo, PairingPoll, PairingProgress,
    },
};

fn lan(app: &S) -> Result<&Lan, Refusal> {
    let off = || {
        Refusal::new(StatusCode::CONFLICT, "conflict", "Wilco is not serving phones. Start it with `wilco up --lan`.")
    };
    app.access.lan.as_deref().ok_or_else(off)
}

pub fn open_routes() -> Routes {
    let state = async |app: S, Body(PairingPoll { credential })| {
        Json(PairingProgress { state: app.daemon.pairing_state(&credential) })
    };
    Routes::default()
        .route("/certificate", get(certificate))
        .route(
            "/pair",
            get(async |app: S| lan(&app).map(|lan| Json(PairingInfo { fingerprint: lan.view().fingerprint })))
                .post(claim),
        )
        .route("/pair/state", post(state))
}

pub fn routes() -> Routes {
    let view = async |app: S| {
        Json(DevicesView {
            lan: lan(&app).ok().map(Lan::view),
            devices: app.daemon.devices(),
            request: app.daemon.pairing_request(),
        })
    };
    let answer = async |app: S, Path(id): Id, Body(PairingAnswer { accept })| {
        nothing(app.daemon.answer_pairing(id, accept, user()).await)
    };
    Routes::default()
        .route("/devices", get(view))
        .route(
            "/devices/{id}/revoke",
            post(async |app: S, Path(id): Id| nothing(app.daemon.revoke_device(id, user()).await)),
        )
        .route("/pairing", post(invite))
        .route("/pairing/{id}/answer", post(answer))
}

async fn certificate(app: S) -> Result<impl IntoResponse, Refusal> {
    let theirs = || {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "not_found",
            "Wilco uses your own certificate, so there is none to install.",
        )
    };
    let headers =
        [(CONTENT_TYPE, "application/x-x509-ca-cert"), (CONTENT_DISPOSITION, "inline; filename=\"wilco.crt\"")];
    Ok((headers, lan(&app)?.authority().ok_or_else(theirs)?.to_owned()))
}

/// The ticket is in the fragment, which a browser never sends or logs.
async fn invite(app: S) -> Result<Json<Invitation>, Refusal> {
    let (urls, ticket) = (lan(&app)?.view().urls, app.daemon.offer_ticket());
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
    app.access.try_ticket(address, || Ok(Json(app.daemon.claim_ticket(&ticket, &name, address.to_string())?)))
}
