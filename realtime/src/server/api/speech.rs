//! The routes for local speech: what can be chosen, fetching and removing it, and trying a voice.

use axum::{Json, extract::Path, http::StatusCode};
use base64::{Engine, prelude::BASE64_STANDARD};
use wilco_daemon::settings::SPEEDS;

use super::{Name, S};
use crate::{
    server::{
        problem::{Body, Refusal},
        routes::Routes,
    },
    wire::*,
};

const LONGEST_SAMPLE: usize = 200;

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/speech", "List the local recognisers and voices", async |app: S| {
            Json(app.loader.models(&app.daemon.settings()).await)
        })
        .post("/v1/speech/models/{name}", "Begin to download a listed model", async |app: S, Path(name): Name| {
            app.loader.fetch_in_the_background(name).map(|()| Json(Nothing {})).map_err(invalid)
        })
        .post("/v1/speech/models/{name}/remove", "Delete a downloaded model", async |app: S, Path(name): Name| {
            app.loader.remove(&app.daemon.settings(), &name).await.map(|()| Json(Nothing {})).map_err(invalid)
        })
        .post("/v1/speech/retry", "Load the models again, if they failed", async |app: S| {
            app.loader.look_again();
            Json(Nothing {})
        })
        .post("/v1/speech/sample", "Say a sentence in a voice that is on this machine", sample)
}

fn invalid(cause: anyhow::Error) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, "invalid", format!("That did not work: {cause:#}."))
}

async fn sample(
    app: S,
    Body(SampleRequest { voice, speed, text }): Body<SampleRequest>,
) -> Result<Json<Sample>, Refusal> {
    let say = async {
        anyhow::ensure!(
            text.chars().count() <= LONGEST_SAMPLE,
            "the text is over {LONGEST_SAMPLE} characters. Shorten it"
        );
        anyhow::ensure!(SPEEDS.contains(&speed), "the speed must be from {} to {}", SPEEDS.start(), SPEEDS.end());
        app.loader.sample(&app.daemon.settings(), &voice, speed, &text).await
    };
    Ok(Json(Sample { wav: BASE64_STANDARD.encode(say.await.map_err(invalid)?) }))
}
