//! The contract's nine routes, and two more: the pending approvals, and closing an epoch.

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::State,
    http::{HeaderMap, header},
    response::IntoResponse,
    routing::{get, post},
};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::json;
use wilco_daemon::{
    audit,
    control::{
        ApprovalResolution, Ask, Caller, Code, GENERATION, GRADE, GRADE_BASIS, GROUP_LIFETIME_SECONDS, valid_scope,
    },
    evidence::{EvidenceExport, LARGEST_PAGE},
};

use super::{
    ControlRefusal, Plane,
    reply::{ControlReply, document, record, reply, with_grant},
    request::{ControlBody, ControlParameters, Named},
    signals,
};

type S = State<Plane>;
type Who = Extension<Arc<Caller>>;

pub fn router(plane: Plane) -> Router {
    let unknown =
        async || ControlRefusal(Code::OperationUnknown.because("There is no such route. See docs/control-plane.md."));
    Router::new()
        .route("/status", get(status))
        .route("/whoami", get(whoami))
        .route("/policy/status", get(policy_status))
        .route("/decisions", post(decide))
        .route("/decisions/{ref}", get(decision))
        .route("/approvals", get(pending))
        .route("/approvals/{ref}", get(approval))
        .route("/approvals/{ref}/resolution", post(resolve))
        .route("/scopes/{scope}/evidence", get(page))
        .route("/scopes/{scope}/evidence/export", get(export))
        .route("/scopes/{scope}/evidence/close", post(close_epoch))
        .fallback(unknown)
        .method_not_allowed_fallback(unknown)
        .with_state(plane)
}

async fn status(plane: S, caller: Who) -> ControlReply {
    reply(document(json!({
        "supported_generations": [GENERATION],
        "principal": {"kind": "user", "name": caller.account.name, "uid": caller.peer.uid},
        "privacy_provider": "none",
        "store": {"authority": "authoritative", "kind": "sqlite"},
        "integrity_grade": {
            "grade": GRADE,
            "basis": GRADE_BASIS,
            "evaluated_at": Timestamp::now(),
            "reevaluation_interval_seconds": GROUP_LIFETIME_SECONDS,
            "store": plane.daemon.home().database(),
        },
    })))
}

async fn whoami(plane: S, caller: Who) -> ControlReply {
    let (account, peer) = (plane.daemon.control.account().await, caller.peer);
    reply(document(json!({
        "connection_id": caller.connection,
        "mode": "per_user",
        "socket_path": plane.daemon.home().control_socket(),
        "status": "established",
        "delegation": null,
        "group_lifetime_seconds": GROUP_LIFETIME_SECONDS,
        "refresh_due_at": account.established_at + SignedDuration::from_secs(GROUP_LIFETIME_SECONDS),
        "peer": {"uid": peer.uid, "gid": peer.gid, "pid": peer.pid, "captured_at": caller.connected_at},
        "principal": {
            "kind": "user",
            "name": account.name,
            "uid": account.uid,
            "gid": account.gid,
            "groups": account.groups,
            "groups_status": if account.groups.is_some() { "resolved" } else { "unknown" },
            "unnamed_group_ids": [],
            "reference": format!("user:{}", account.uid),
            "established_at": account.established_at,
            "established_by": "peer_credential",
        },
    })))
}

async fn policy_status(plane: S, query: ControlParameters) -> ControlReply {
    query.only(&[])?;
    let policy = plane.daemon.control.policy().await?;
    reply(document(json!({
        "authority": "file",
        "format": 1,
        "loaded_at": Timestamp::now(),
        "policy_version": policy.version,
        "rule_count": policy.rules.len(),
        "projection": {"kind": "memory", "in_step": "yes", "policy_version": policy.version},
    })))
}

async fn decide(
    State(plane): S,
    Extension(caller): Who,
    headers: HeaderMap,
    ControlBody(ask): ControlBody<Ask>,
) -> ControlReply {
    let streamed = signals::are_wanted(&headers);
    let decision = plane.daemon.control.decide(caller, ask, streamed).await?;
    if streamed { Ok(signals::stream(plane, decision)) } else { reply(with_grant(&decision)) }
}

async fn decision(plane: S, Named(id): Named, query: ControlParameters) -> ControlReply {
    reply(record(plane.daemon.control.decision(query.scope()?, id).await?))
}

async fn pending(plane: S, caller: Who, query: ControlParameters) -> ControlReply {
    query.only(&[])?;
    caller.require_independence().await?;
    let approvals: Vec<_> = plane.daemon.control.pending_approvals().await?.iter().map(record).collect();
    reply(document(json!({"approvals": approvals})))
}

async fn approval(plane: S, caller: Who, Named(id): Named, query: ControlParameters) -> ControlReply {
    let scope = readable(query.scope()?, &caller).await?;
    reply(record(plane.daemon.control.approval(scope, id).await?))
}

async fn resolve(
    plane: S,
    caller: Who,
    Named(id): Named,
    ControlBody(given): ControlBody<ApprovalResolution>,
) -> ControlReply {
    valid_scope(&given.scope)?;
    if *given.approval_ref != id {
        return Err(Code::RequestMalformed
            .in_member("approval_ref", "approval_ref must be the one in the path")
            .into());
    }
    reply(record(plane.daemon.control.resolve_approval(&caller, given).await?))
}

/// An agent is not shown what other tasks do.
async fn readable(scope: String, caller: &Caller) -> Result<String, ControlRefusal> {
    valid_scope(&scope)?;
    if audit::OWN_SCOPES.contains(&scope.as_str()) {
        caller.require_independence().await?;
    }
    Ok(scope)
}

async fn page(plane: S, caller: Who, Named(scope): Named, query: ControlParameters) -> ControlReply {
    let query = query.only(&["from_sequence", "page_size"])?;
    let size = query.number("page_size", 1, LARGEST_PAGE)?.unwrap_or(LARGEST_PAGE);
    reply(plane.daemon.evidence_page(readable(scope, &caller).await?, query.start()?, size).await?)
}

async fn export(plane: S, caller: Who, Named(scope): Named, query: ControlParameters) -> ControlReply {
    let query = query.only(&["from_sequence", "to_sequence"])?;
    let (scope, from) = (readable(scope, &caller).await?, query.start()?);
    let export = plane.daemon.export_evidence(scope, from, query.number("to_sequence", from, i64::MAX)?).await?;
    let pieces = futures_util::stream::try_unfold(export, async |mut export: EvidenceExport| {
        export.next_piece().await.map(|piece| piece.map(|piece| (piece, export)))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], axum::body::Body::from_stream(pieces)).into_response())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

async fn close_epoch(plane: S, caller: Who, Named(scope): Named, _: ControlBody<Nothing>) -> ControlReply {
    valid_scope(&scope)?;
    caller.require_independence().await?;
    plane.daemon.close_epoch(scope).await?;
    reply(document(json!({})))
}
