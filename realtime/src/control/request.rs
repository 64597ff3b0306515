//! Reads bodies and queries strictly: a misspelt member must not quietly change what is asked.

use std::{collections::HashMap, time::Duration};

use axum::{
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::request::Parts,
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use wilco_daemon::control::{Code, ControlProblem, Delegation, GENERATION, valid_scope};

use super::ControlRefusal;

const LARGEST_BODY: usize = 64 * 1024;
const BODY_WAIT: Duration = Duration::from_secs(30);
const GENERATION_MEMBER: &str = "contract_generation";

pub struct ControlBody<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for ControlBody<T> {
    type Rejection = ControlRefusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, ControlRefusal> {
        let read = tokio::time::timeout(BODY_WAIT, axum::body::to_bytes(request.into_body(), LARGEST_BODY)).await;
        let unread = || Code::RequestMalformed.because("The body is over 64 KiB, or did not arrive whole.");
        Ok(Self(parse(&read.ok().and_then(Result::ok).ok_or_else(unread)?)?))
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ControlProblem> {
    let not_an_object = |cause| Code::RequestMalformed.because(format!("The body must be a JSON object: {cause}."));
    let mut members: Map<String, Value> = serde_json::from_slice(body).map_err(not_an_object)?;
    check_generation(members.remove(GENERATION_MEMBER).map(|given| given.as_i64()))?;
    if let Some(delegation) = members.get("delegation") {
        let invalid = |cause: serde_json::Error| Code::DelegationInvalid.in_member("delegation", cause.to_string());
        serde_json::from_value::<Option<Delegation>>(delegation.clone()).map_err(invalid)?;
    }
    serde_json::from_value(members.into()).map_err(|cause| {
        let cause = cause.to_string();
        match cause.split('`').collect::<Vec<_>>()[..] {
            ["unknown field ", member, ..] => Code::MemberUnknown.in_member(member, &cause),
            ["missing field ", "scope", ..] => Code::ScopeRequired.in_member("scope", &cause),
            ["missing field ", member, ..] => Code::RequestMalformed.in_member(member, &cause),
            _ => Code::RequestMalformed.because(format!("A member has the wrong form: {cause}.")),
        }
    })
}

fn check_generation(given: Option<Option<i64>>) -> Result<(), ControlProblem> {
    let code = match given {
        None => Code::GenerationMissing,
        Some(None) => Code::GenerationUnreadable,
        Some(Some(given)) if u64::try_from(given) == Ok(GENERATION) => return Ok(()),
        Some(Some(_)) => Code::GenerationUnsupported,
    };
    Err(code.in_member(GENERATION_MEMBER, format!("{GENERATION_MEMBER} must be the integer {GENERATION}")))
}

/// The one variable part of the path.
pub struct Named(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Named {
    type Rejection = ControlRefusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ControlRefusal> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|_| Code::RequestMalformed.because("The path is not UTF-8."))?.0))
    }
}

pub struct ControlParameters(HashMap<String, String>);

impl<S: Send + Sync> FromRequestParts<S> for ControlParameters {
    type Rejection = ControlRefusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ControlRefusal> {
        let query = Query::<HashMap<String, String>>::try_from_uri(&parts.uri);
        let Query(mut given) = query.map_err(|_| Code::RequestMalformed.because("The query cannot be read."))?;
        check_generation(given.remove(GENERATION_MEMBER).map(|given| given.parse().ok()))?;
        Ok(Self(given))
    }
}

impl ControlParameters {
    pub fn only(self, known: &[&str]) -> Result<Self, ControlProblem> {
        match self.0.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(Code::MemberUnknown.in_member(name, format!("This route does not take {name}"))),
            None => Ok(self),
        }
    }

    pub fn scope(self) -> Result<String, ControlProblem> {
        let missing = || Code::ScopeRequired.in_member("scope", "The query must name the scope");
        let scope = self.only(&["scope"])?.0.remove("scope").ok_or_else(missing)?;
        valid_scope(&scope).map(|()| scope)
    }

    pub fn number(&self, name: &str, least: i64, most: i64) -> Result<Option<i64>, ControlProblem> {
        let range = if most == i64::MAX { format!("at least {least}") } else { format!("from {least} to {most}") };
        let wrong = || Code::EvidenceRangeInvalid.in_member(name, format!("{name} must be a whole number, {range}"));
        let parse =
            |text: &String| text.parse().ok().filter(|number| (least..=most).contains(number)).ok_or_else(wrong);
        self.0.get(name).map(parse).transpose()
    }

    pub fn start(&self) -> Result<i64, ControlProblem> {
        let missing = || Code::EvidenceRangeInvalid.in_member("from_sequence", "The query must give from_sequence");
        self.number("from_sequence", 1, i64::MAX)?.ok_or_else(missing)
    }
}
