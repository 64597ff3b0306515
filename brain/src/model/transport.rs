//! Sends the library's requests. Its own transport would lose the HTTP status, retry without a limit on the wait,
//! and add credentials from the environment.

use std::{error::Error, time::Duration};

use async_openai::{error::OpenAIError, middleware::HttpRequestFactory};
use reqwest::{
    Client, Response, StatusCode,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER},
};
use serde_json::Value;
use wilco_daemon::settings::ApiModel;

use super::ModelError;

/// Someone is waiting in silence, so there is one retry, and only a prompt one.
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(2);
const USUAL_RETRY_WAIT: Duration = Duration::from_millis(200);
const QUOTED_CHARACTERS: usize = 300;

#[derive(Clone)]
pub struct Transport {
    pub client: Client,
    headers: HeaderMap,
}

impl Transport {
    pub fn new(model: &ApiModel) -> Result<Self, ModelError> {
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        if let Some(key) = &model.api_key {
            let mut bearer = HeaderValue::try_from(format!("Bearer {key}")).map_err(|_| ModelError::BadKey)?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let mut client = Client::builder().connect_timeout(Duration::from_secs(10));
        let host = reqwest::Url::parse(&model.base_url).ok().and_then(|url| url.host_str().map(str::to_owned));
        if matches!(host.as_deref(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            client = client.no_proxy();
        }
        Ok(Self { client: client.build().map_err(|error| unreachable(&error))?, headers })
    }

    pub async fn send(self, request: HttpRequestFactory) -> Result<Response, OpenAIError> {
        let mut outcome = self.attempt(&request).await?;
        if let Some(wait) = retry_wait(&outcome) {
            tokio::time::sleep(wait).await;
            outcome = self.attempt(&request).await?;
        }
        let error = match outcome {
            Ok(response) if response.status().is_success() => return Ok(response),
            Ok(response) => ModelError::Refused { status: response.status(), said: refusal(response).await },
            Err(error) => unreachable(&error),
        };
        Err(OpenAIError::Boxed(error.into()))
    }

    async fn attempt(&self, factory: &HttpRequestFactory) -> Result<reqwest::Result<Response>, OpenAIError> {
        let mut request = factory.build().await?;
        *request.headers_mut() = self.headers.clone();
        Ok(self.client.execute(request).await)
    }
}

fn retry_wait(outcome: &reqwest::Result<Response>) -> Option<Duration> {
    let Ok(response) = outcome else {
        return outcome.as_ref().is_err_and(|e| !e.is_timeout()).then_some(Duration::ZERO);
    };
    let passing = response.status() == StatusCode::TOO_MANY_REQUESTS || response.status().is_server_error();
    let asked =
        response.headers().get(RETRY_AFTER).map(|after| after.to_str().ok()?.parse().ok().map(Duration::from_secs));
    asked.unwrap_or(Some(USUAL_RETRY_WAIT)).filter(|wait| passing && *wait <= LONGEST_RETRY_WAIT)
}

fn unreachable(error: &reqwest::Error) -> ModelError {
    let cause = std::iter::successors(Some(error as &dyn Error), |&error| error.source()).last();
    ModelError::Unreachable(cause.map(ToString::to_string).unwrap_or_default())
}

async fn refusal(mut response: Response) -> String {
    let body = response.chunk().await.ok().flatten().unwrap_or_default();
    let json: Value = serde_json::from_slice(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).into());
    let wrapped = json.get(0).unwrap_or(&json);
    error_message(wrapped.get("error").unwrap_or(wrapped))
}

pub fn error_message(error: &Value) -> String {
    let message = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned);
    message.trim().chars().take(QUOTED_CHARACTERS).collect()
}
