//! How a route is declared. One declaration gives the router its handler, the guard its rule, and OpenAPI its entry.

use std::{cell::RefCell, collections::BTreeMap};

use aide::{
    OperationInput, OperationOutput,
    axum::{
        ApiRouter,
        routing::{get_with, post_with},
    },
    generate,
    openapi::OpenApi,
    operation::OperationHandler,
    transform::TransformOperation,
};
use axum::{Router, handler::Handler, http::Method};
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, transform::RemoveRefSiblings};
use serde::Serialize;
use serde_json::{Value, json};

use super::App;
use crate::wire::{ClientMessage, ServerMessage};

/// The least that a caller must have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Needs {
    Nothing,
    /// To be on this machine, or to have the preview's key.
    NoCredential,
    ADevice,
    #[default]
    ThisMachine,
}

/// What is said of a route besides its types. A bare summary declares one for this machine only.
#[derive(Clone, Copy, Default)]
pub struct RouteRule {
    summary: &'static str,
    pub needs: Needs,
    /// The route stores the user's words, so its answer says when a secret was taken out of them.
    pub stores_words: bool,
    /// The route uses or changes passkeys, so its refusal goes in the audit chain.
    pub signs: bool,
}

impl From<&'static str> for RouteRule {
    fn from(summary: &'static str) -> Self {
        Self { summary, ..Self::default() }
    }
}

pub fn open(summary: &'static str) -> RouteRule {
    RouteRule { needs: Needs::Nothing, ..summary.into() }
}

pub fn tokenless(summary: &'static str) -> RouteRule {
    RouteRule { needs: Needs::NoCredential, ..summary.into() }
}

pub fn devices_too(summary: &'static str) -> RouteRule {
    RouteRule { needs: Needs::ADevice, ..summary.into() }
}

pub fn signing(summary: &'static str) -> RouteRule {
    RouteRule { signs: true, ..summary.into() }
}

pub fn storing(rule: impl Into<RouteRule>) -> RouteRule {
    RouteRule { stores_words: true, ..rule.into() }
}

/// By path, for GET and for POST.
#[derive(Default)]
pub struct RouteRules(BTreeMap<&'static str, [RouteRule; 2]>);

impl RouteRules {
    pub fn of(&self, method: &Method, path: &str) -> RouteRule {
        match (self.0.get(path), method.as_str()) {
            (Some([get, _]), "GET" | "HEAD") => *get,
            (Some([_, post]), "POST") => *post,
            _ => RouteRule::default(),
        }
    }

    pub fn paths(&self) -> Vec<&'static str> {
        self.0.keys().copied().collect()
    }
}

fn generator(settings: SchemaSettings) -> SchemaGenerator {
    settings
        .with(|settings| settings.definitions_path = "#/components/schemas/".into())
        .with_transform(RemoveRefSiblings::default())
        .into_generator()
}

thread_local! {
    /// Requests are described as they are read, and answers as they are written. A type that is both has the latter form.
    static REQUESTS: RefCell<SchemaGenerator> = RefCell::new(generator(SchemaSettings::draft2020_12()));
}

pub fn request_schema<T: JsonSchema>() -> Schema {
    REQUESTS.with_borrow_mut(SchemaGenerator::subschema_for::<T>)
}

pub struct Routes {
    router: ApiRouter<App>,
    rules: RouteRules,
}

impl Routes {
    pub fn new() -> Self {
        generate::in_context(|context| context.schema = generator(SchemaSettings::draft2020_12().for_serialize()));
        Self { router: ApiRouter::new(), rules: RouteRules::default() }
    }

    pub fn get<H, I, O, T>(mut self, path: &'static str, rule: impl Into<RouteRule>, handler: H) -> Self
    where
        H: Handler<T, App> + OperationHandler<I, O>,
        I: OperationInput,
        O: OperationOutput,
        T: 'static,
    {
        let rule = rule.into();
        self.rules.0.entry(path).or_default()[0] = rule;
        Self { router: self.router.api_route(path, get_with(handler, |entry| describe(entry, path, rule))), ..self }
    }

    pub fn post<H, I, O, T>(mut self, path: &'static str, rule: impl Into<RouteRule>, handler: H) -> Self
    where
        H: Handler<T, App> + OperationHandler<I, O>,
        I: OperationInput,
        O: OperationOutput,
        T: 'static,
    {
        let rule = rule.into();
        self.rules.0.entry(path).or_default()[1] = rule;
        Self { router: self.router.api_route(path, post_with(handler, |entry| describe(entry, path, rule))), ..self }
    }

    /// Also returns the OpenAPI document.
    pub fn finish(self) -> (Router<App>, RouteRules, Value) {
        // OpenAPI has no place for a socket's messages but among the schemas.
        generate::in_context(|context| context.schema.subschema_for::<ServerMessage>());
        request_schema::<ClientMessage>();
        let mut api = OpenApi::default();
        let router = self.router.finish_api_with(&mut api, |api| api.title("Wilco").version(env!("CARGO_PKG_VERSION")));
        let mut document = json!(api);
        for (name, schema) in REQUESTS.with_borrow_mut(|requests| requests.take_definitions(true)) {
            let known = &mut document["components"]["schemas"][name];
            if known.is_null() {
                *known = schema;
            }
        }
        document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
        (router, self.rules, document)
    }
}

fn describe<'a>(mut entry: TransformOperation<'a>, path: &str, rule: RouteRule) -> TransformOperation<'a> {
    let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let parameter = |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
    let operation = entry.inner_mut();
    operation
        .parameters
        .extend(names.map(|name| serde_json::from_value(parameter(name)).expect("that is a parameter")));
    operation.extensions.insert("x-needs".into(), json!(rule.needs));
    let takes_a_token = matches!(rule.needs, Needs::ADevice | Needs::ThisMachine);
    if takes_a_token { entry.security_requirement("token") } else { entry }.summary(rule.summary)
}
