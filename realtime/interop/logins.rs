//! A subscription's login is renewed while two tasks and the user's own terminal use it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use axum::{Json, Router, http::StatusCode, routing::post};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{ServerConfig, crypto::aws_lc_rs},
};

use crate::{
    agents::program,
    models::Model,
    shell,
    support::{Wilco, eventually, files_holding, serve},
};

const HOURS: i64 = 8 * 3600;

fn web_token(claims: Value) -> String {
    format!("e30.{}.x", URL_SAFE_NO_PAD.encode(claims.to_string()))
}

/// Without a user's id, Codex takes each renewal for a change of account.
fn identity() -> String {
    let owner = json!({"chatgpt_plan_type": "pro", "chatgpt_account_id": "a", "chatgpt_user_id": "u"});
    web_token(json!({"https://api.openai.com/auth": owner}))
}

/// A vendor's side of one login. As there, a refresh token works once, and its second use ends the login.
#[derive(Default)]
struct Account {
    renewals: u32,
    is_revoked: bool,
    model: Model,
}

impl Account {
    fn refresh_token(&self) -> String {
        format!("refresh-token-{}", self.renewals)
    }

    /// From now on the model takes no other.
    fn new_access_token(&self, seconds: i64) -> String {
        let token = web_token(json!({"exp": jiff::Timestamp::now().as_second() + seconds, "n": self.renewals}));
        self.model.access_token.lock().unwrap().insert(token).clone()
    }

    fn renew(&mut self, request: &Value) -> (StatusCode, Json<Value>) {
        let given = request["refresh_token"].as_str().unwrap_or_default();
        self.is_revoked |= given.starts_with("refresh-token-") && given != self.refresh_token();
        if self.is_revoked || given != self.refresh_token() {
            return (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"})));
        }
        self.renewals += 1;
        let tokens = json!({
            "access_token": self.new_access_token(HOURS), "refresh_token": self.refresh_token(), "id_token": identity(),
            "expires_in": HOURS, "scope": "user:inference user:profile",
        });
        (StatusCode::OK, Json(tokens))
    }

    /// As the agent's own program writes it, with so many seconds left.
    fn save(&self, agent: &str, file: &Path, seconds: i64) {
        let (access, refresh, now) = (self.new_access_token(seconds), self.refresh_token(), jiff::Timestamp::now());
        let login = match agent {
            "claude" => json!({"claudeAiOauth": {
                "accessToken": access, "refreshToken": refresh, "expiresAt": (now.as_second() + seconds) * 1000,
                "scopes": ["user:inference", "user:profile"], "subscriptionType": "max",
            }}),
            _ => json!({
                "tokens": {"id_token": identity(), "access_token": access, "refresh_token": refresh, "account_id": "a"},
                "last_refresh": now.to_string(),
            }),
        };
        let draft = file.with_extension("new");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&draft, login.to_string()).and_then(|()| fs::rename(draft, file)).unwrap();
    }
}

/// Claude Code's token address is fixed, so it is reached through a proxy, which ends TLS and leads to `server`.
async fn proxy_to(server: &str, certificate: &Path) -> String {
    let names = ["platform.claude.com", "api.anthropic.com"].map(String::from);
    let own = rcgen::generate_simple_self_signed(names).unwrap();
    fs::write(certificate, own.cert.pem()).unwrap();
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![own.cert.der().clone()], own.signing_key.into()).unwrap();
    let (tls, server) = (TlsAcceptor::from(Arc::new(config)), server.replace("http://", ""));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let tunnel = async |client: TcpStream, tls: TlsAcceptor, server: String| {
        let (mut client, mut head) = (BufReader::new(client), String::new());
        while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        tokio::io::copy_bidirectional(&mut tls.accept(client).await?, &mut TcpStream::connect(server).await?).await
    };
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(tunnel(client, tls.clone(), server.clone()));
        }
    });
    address
}

/// Returns the variables with which the agent reaches the account, in a task and in a terminal.
async fn logged_in(wilco: &mut Wilco, agent: &str, account: &Arc<Mutex<Account>>) -> Vec<(&'static str, String)> {
    let (model, vendor) = (account.lock().unwrap().model.clone(), account.clone());
    let renew = post(async move |Json(request): Json<Value>| vendor.lock().unwrap().renew(&request));
    let (tokens, url) = (serve(Router::new().route("/v1/oauth/token", renew)).await, model.listen().await);
    let (certificate, node) = (wilco.user.path().join("vendor.pem"), Wilco::node());
    let variables = match agent {
        "claude" => vec![
            ("ANTHROPIC_BASE_URL", url.clone()),
            ("HTTPS_PROXY", proxy_to(&tokens, &certificate).await),
            ("NO_PROXY", "127.0.0.1".into()),
            ("NODE_EXTRA_CA_CERTS", certificate.display().to_string()),
        ],
        _ => vec![("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("{tokens}/v1/oauth/token"))],
    };
    let codex = format!(
        "model = 'gpt-5.5'\nmodel_provider = 'mock'\nanalytics.enabled = false\nfeatures = {{ plugins = false, apps = false }}\n\
         [model_providers.mock]\nname = 'Mock'\nbase_url = '{url}/v1'\nwire_api = 'responses'\nrequires_openai_auth = true\n"
    );
    fs::create_dir_all(wilco.user.path().join(".codex")).unwrap();
    fs::write(wilco.user.path().join(".codex/config.toml"), codex).unwrap();
    let env = String::from_iter(variables.iter().map(|(name, value)| format!("{name} = '{value}'\n")));
    wilco.configure(&format!(
        "[models.dev]\nagent = '{agent}'\ncommand = [{:?}]\n[models.dev.env]\n{env}[sandbox]\nreadable = [{:?}, {certificate:?}]",
        program(agent),
        node.ancestors().nth(2).unwrap(),
    ));
    let path = ("PATH", format!("{}:/usr/bin:/bin", node.parent().unwrap().display()));
    wilco.env.push(path.clone());
    [variables, vec![path]].concat()
}

/// `seconds_left` is when a renewal is due.
async fn is_never_logged_out(agent: &str, login: &str, seconds_left: i64, in_a_terminal: &[&str]) {
    let (mut wilco, account) = (Wilco::new("").await, Arc::new(Mutex::new(Account::default())));
    let (variables, file) = (logged_in(&mut wilco, agent, &account).await, wilco.user.path().join(login));
    let model = account.lock().unwrap().model.clone();
    account.lock().unwrap().save(agent, &file, HOURS);
    wilco.up().await;
    let mut ids = Vec::new();
    for name in ["shop", "blog"] {
        let wait = "touch began; until [ -e go ]; do sleep 0.1; done; echo blue > colour.txt";
        wilco.project_with(name, &[("wait.sh", wait)], &["--allow", "sh wait.sh"]).await;
        model.play([shell("sh wait.sh")]);
        ids.push(wilco.start_task(name).await);
        wilco.wait_for_file(ids.last().unwrap(), "began").await;
    }
    let terminal = async || {
        let mut command = wilco.program(program(agent).to_str().unwrap());
        let output = command.args(in_a_terminal).envs(variables.clone()).current_dir(wilco.user.path()).output().await;
        let output = output.unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("It is painted."), "{output:?}");
    };
    let cells = wilco.home().join("cells");
    let copy = |id: &str| fs::read_to_string(cells.join(id).join("home").join(login)).unwrap();
    let has_the_latest = |id: &str| copy(id).contains(model.access_token.lock().unwrap().as_ref().unwrap());
    let both_have_the_latest = async || {
        let is_renewed = account.lock().unwrap().renewals > 0;
        (is_renewed && ids.iter().all(|id| has_the_latest(id))).then_some(())
    };

    account.lock().unwrap().save(agent, &file, seconds_left);
    tokio::join!(terminal(), eventually("both tasks to have the renewed login", &both_have_the_latest));
    assert!(!ids.iter().any(|id| copy(id).contains("refresh-token-")));
    assert_eq!(files_holding(&cells, "refresh-token-"), [] as [PathBuf; 0]);
    fs::write(wilco.in_worktree(&ids[0], "go"), "").unwrap();
    wilco.expect_state(&ids[0], "ready_for_review", &[]).await;

    // The terminal renews it, and the task that still runs follows.
    {
        let mut account = account.lock().unwrap();
        account.renewals += 1;
        account.save(agent, &file, HOURS);
    }
    eventually("the task to follow", async || has_the_latest(&ids[1]).then_some(())).await;
    fs::write(wilco.in_worktree(&ids[1], "go"), "").unwrap();
    wilco.expect_state(&ids[1], "ready_for_review", &[]).await;

    terminal().await;
    let account = account.lock().unwrap();
    assert_eq!((account.is_revoked, account.renewals), (false, 2));
    assert!(fs::read_to_string(file).unwrap().contains(&account.refresh_token()));
}

#[tokio::test]
async fn claude_code_stays_logged_in() {
    is_never_logged_out("claude", ".claude/.credentials.json", 200, &["-p", "Hello"]).await;
}

#[tokio::test]
async fn codex_stays_logged_in() {
    is_never_logged_out("codex", ".codex/auth.json", 600, &["exec", "--skip-git-repo-check", "Hello"]).await;
}
