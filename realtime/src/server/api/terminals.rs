//! The routes for agents in the user's own terminals.

use std::time::Duration;

use axum::{Json, extract::Path};
use wilco_daemon::terminals::connecting::{Connection, Connector, mcp_entry};
use wilco_model::{ErrorKind, HookedAgent, Result, TerminalVerdict};

use super::{Name, S, answer, nothing, user};
use crate::{
    server::{
        problem::Body,
        routes::{Routes, devices_too, storing},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/terminals", devices_too("List the open terminals"), async |app: S| Json(app.daemon.terminals.list()))
        .post("/v1/terminals/away", devices_too("Step away, or come back"), async |app: S, Body(Away { away })| {
            answer(app.daemon.terminals.set_away(away).await.map(|()| app.daemon.terminals.list()))
        })
        .post(
            "/v1/terminals/{id}/tell",
            storing(devices_too("Give a terminal's agent its next instruction")),
            async |app: S, Path(id): Name, Body(Instruction { text })| {
                nothing(app.daemon.terminals.tell(id.into(), text, user()).await)
            },
        )
        .get("/v1/connections", "Show what connecting each agent adds", async |app: S| {
            answer(connections(app, None).await)
        })
        .post("/v1/connections", "Connect or disconnect an agent", async |app: S, Body(wanted)| {
            answer(connections(app, Some(wanted)).await)
        })
        .post(
            "/v1/terminals/reports",
            "For `wilco hook` and `wilco mcp`: report an event",
            async |app: S, Body(report)| {
                let TerminalReport { version, from, event } = report;
                answer(
                    async {
                        require_this_version(&version)?;
                        app.daemon.terminals.report(from, event).await
                    }
                    .await,
                )
            },
        )
        .post(
            "/v1/terminals/waits",
            "For `wilco hook` and `wilco mcp`: wait for a verdict",
            async |app: S, Body(wait)| {
                let TerminalWait { id, seconds } = wait;
                tokio::select! {
                    verdict = app.daemon.terminals.wait(id, Duration::from_secs(seconds)) => answer(verdict),
                    () = app.stop.requested() => Ok(Json(TerminalVerdict::Nothing)),
                }
            },
        )
        .post(
            "/v1/terminals/waits/{id}/abandon",
            "For `wilco mcp`: take a question back",
            async |app: S, Path(id): Name| nothing(app.daemon.terminals.abandon(id).await),
        )
        .post("/v1/terminals/desk", "For `wilco mcp`: read or propose", async |app: S, Body(call)| {
            let DeskCall { version, from, request } = call;
            answer(
                async {
                    require_this_version(&version)?;
                    app.daemon.desk(from, request).await
                }
                .await,
            )
        })
}

fn require_this_version(version: &str) -> Result<()> {
    let other =
        || ErrorKind::Conflict.because("The Wilco that is running is of another version. Restart it, and the agent.");
    (version == env!("CARGO_PKG_VERSION")).then_some(()).ok_or_else(other)
}

async fn connections(app: S, wanted: Option<ConnectionChange>) -> Result<Connections> {
    let work = move || {
        let home = app.daemon.home();
        wanted.map(|wanted| Connector::new(wanted.agent, home)?.set(wanted.connected)).transpose()?;
        let agents = HookedAgent::ALL.map(|agent| Ok(Connector::new(agent, home)?.look()));
        Ok(Connections {
            agents: agents.into_iter().collect::<Result<Vec<Connection>>>()?,
            mcp_entry: format!("{:#}", mcp_entry(home)?),
        })
    };
    let crashed = |_| Err(ErrorKind::Failed.because("Reading the agents' settings crashed. Please report it."));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(crashed)
}
