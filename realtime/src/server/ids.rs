//! The `{id}` of a path, which may be cut to a prefix.

use std::collections::HashMap;

use aide::OperationInput;
use axum::{
    extract::{FromRequestParts, Path},
    http::{StatusCode, request::Parts},
};
use wilco_daemon::IdKind;
use wilco_model::{CallbackId, CardId, DeviceId, RecordId, TaskId};

use super::{App, problem::Refusal};

pub struct Whole<Id>(pub Id);

pub trait Typed: From<String> {
    const KIND: IdKind;
}

macro_rules! typed {
    ($($id:ty => $kind:ident),*) => {$(
        impl Typed for $id {
            const KIND: IdKind = IdKind::$kind;
        }
    )*};
}

typed!(CallbackId => Callback, CardId => Card, DeviceId => Device, RecordId => Record, TaskId => Task, String => Item);

impl<Id: Typed> FromRequestParts<App> for Whole<Id> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let invalid =
            |_| Refusal::new(StatusCode::BAD_REQUEST, "invalid", "The id is not text. Give it as a list shows it.");
        let Path(mut named) = Path::<HashMap<String, String>>::from_request_parts(parts, app).await.map_err(invalid)?;
        Ok(Self(app.daemon.whole_id(Id::KIND, named.remove("id").unwrap_or_default()).await?.into()))
    }
}

impl<Id> OperationInput for Whole<Id> {}
