//! What users have around Wilco: a company's proxy and certificates, an agent from its own installer, and `doctor --task`.

use std::{fs, os::unix::fs::symlink, sync::Arc};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream},
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivateKeyDer},
};

use crate::support::{Answer, Call, Model, Wilco, assert_says, paint, write_program};

/// A proxy that opens every TLS connection to `model.test` with the company's certificate, and leads it to `server`.
/// Returns its address and the authority.
async fn company_proxy(server: &str) -> (String, String) {
    let (authority_key, key) = (rcgen::KeyPair::generate().unwrap(), rcgen::KeyPair::generate().unwrap());
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.key_usages = vec![rcgen::KeyUsagePurpose::KeyCertSign];
    authority.distinguished_name.push(rcgen::DnType::CommonName, "The company");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, authority_key).unwrap();
    let mut own = rcgen::CertificateParams::new(["model.test".to_owned()]).unwrap();
    own.use_authority_key_identifier_extension = true;
    let chain = vec![own.signed_by(&key, &authority).unwrap().der().clone()];
    let tls = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()));
    let (tls, listener) = (TlsAcceptor::from(Arc::new(tls.unwrap())), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (address, server) = (format!("http://{}", listener.local_addr().unwrap()), server.replace("http://", ""));
    let relay = async |client: TcpStream, tls: TlsAcceptor, server: String| {
        let (mut client, mut head) = (BufReader::new(client), String::new());
        while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        copy_bidirectional(&mut tls.accept(client).await?, &mut TcpStream::connect(server).await?).await
    };
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(relay(client, tls.clone(), server.clone()));
        }
    });
    (address, authority.pem())
}

#[tokio::test]
async fn one_variable_for_the_proxy_and_one_for_its_certificate_serve_wilco_setup_and_the_agent() {
    let model = Model::answering([Answer::words("Through.")]).await;
    let (proxy, authority) = company_proxy(&model.address).await;
    let fetch = "python3 -c 'import urllib.request as r; r.urlopen(\"https://model.test/v1/models\")'";
    for sandbox in ["bubblewrap", "none"].into_iter().filter(|kind| *kind == "none" || cfg!(target_os = "linux")) {
        let agent = Wilco::agent(json!([{"run": "sh fetch.sh agent"}, paint()]));
        let confinement = format!("[sandbox]\nkind = '{sandbox}'\nhosts = ['model.test']\n");
        let mut wilco = Wilco::new(&format!("{}{agent}{confinement}", Model::config_for("https://model.test"))).await;
        let file = wilco.user.path().join("company.pem");
        fs::write(&file, &authority).unwrap();
        wilco.env.extend([("https_proxy", proxy.clone()), ("NODE_EXTRA_CA_CERTS", file.display().to_string())]);
        wilco.up().await;
        assert_eq!(Call::text(&wilco).await.ask("Hello?").await, "Through.");
        let files = [("fetch.sh", &*format!("{fetch} && touch $1.txt"))];
        wilco.project_with("shop", &files, &["--setup", fetch, "--allow", "sh fetch.sh"]).await;
        let id = wilco.start_task("shop").await;
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        assert_eq!(wilco.changed(&id).await, ["agent.txt", "colour.txt"]);
        let service = wilco.run(&["service", "install", "--print", "--manager", "systemd"]).await;
        assert_says(&service["text"], &[&format!("HTTPS_PROXY={proxy}"), "NODE_EXTRA_CA_CERTS="]);
    }
}

#[tokio::test]
async fn a_cli_gets_the_proxy_and_listed_variables_but_no_key_that_would_replace_its_login() {
    let mut wilco = Wilco::new("[sandbox]\nenv = ['COLOUR', 'XAI_API_KEY']").await;
    let bin = wilco.user.path().join("bin");
    write_program(
        &bin.join("grok"),
        "echo \"Seen: $http_proxy $COLOUR, ${XAI_API_KEY:-no key}, $(head -c 16 \"$NODE_EXTRA_CA_CERTS\")\"; exit 1",
    );
    let variables = [("HTTP_PROXY", "http://127.0.0.1:9"), ("COLOUR", "blue"), ("XAI_API_KEY", "plainsecret")];
    wilco.env.extend(variables.map(|(name, value)| (name, value.to_owned())));
    wilco.env.push(("PATH", format!("{}:/usr/bin:/bin", bin.display())));
    wilco.up().await;
    let said = wilco.post("/v1/models/clis/grok", json!({})).await.unwrap_err();
    assert_says(said, &["127.0.0.1:9 blue, no key, -----BEGIN CERT"]);
}

#[tokio::test]
async fn an_agent_behind_its_installers_links_finds_its_helpers_and_no_more() {
    let mut wilco = Wilco::new("").await;
    let (user, script) =
        (wilco.user.path().to_owned(), crate::support::in_repository("daemon/agents/tests/scripted-agent.mjs"));
    let release = user.join(".codex/packages/standalone/releases/1.0");
    let start = format!(
        "[ ! -e {}/.codex/auth.json ] && exec {} \"$(dirname \"$(readlink -f \"$0\")\")/../helper.mjs\" \"$@\"",
        user.display(),
        Wilco::node().display()
    );
    write_program(&release.join("bin/agent"), &start);
    [release.join("codex-package.json"), user.join(".codex/auth.json")]
        .iter()
        .for_each(|file| fs::write(file, "{}").unwrap());
    fs::copy(script, release.join("helper.mjs")).and(fs::create_dir_all(user.join(".local/bin"))).unwrap();
    symlink(&release, user.join(".codex/packages/standalone/current")).unwrap();
    symlink("../../.codex/packages/standalone/current/bin/agent", user.join(".local/bin/agent")).unwrap();
    let command = json!(["agent", json!([paint()]).to_string(), Wilco::node()]);
    wilco.configure(&format!("[models.dev]\nagent = 'acp'\ncommand = {command}"));
    wilco.env.push(("PATH", format!("{}/.local/bin:/usr/bin:/bin", user.display())));
    wilco.up().await;
    wilco.project("shop").await;
    wilco.expect_state(&wilco.start_task("shop").await, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn the_doctors_task_names_the_step_that_fails_and_leaves_nothing_open() {
    let (edit, command) = (json!({"write": "answer.txt", "text": "ready"}), json!({"run": "sh greet.sh"}));
    let mut wilco = Wilco::new("").await;
    let trial = async |wilco: &Wilco| {
        let output = wilco.command(&["--json", "doctor", "--task"]).output().await.unwrap();
        let trial =
            serde_json::from_slice::<Value>(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))["task"].take();
        assert_eq!(output.status.success(), trial["failure"].is_null());
        trial
    };
    for (config, step, words) in [
        (String::new(), "agent", "No coding agent"),
        (Wilco::agent(json!([{"exit": 3}])), "agent", "logged in"),
        (Wilco::agent(json!([{"say": "Who are you?"}])), "agent", "changed nothing. The agent said: Who are you?"),
        (Wilco::agent(json!([command])), "edit", "stronger model"),
        (Wilco::agent(json!([edit, {"say": "The shell would not start."}])), "command", "The shell would not start."),
    ] {
        wilco.configure(&config);
        let failure = trial(&wilco).await["failure"].take();
        assert_eq!(failure["step"], step, "{failure}");
        assert_says(&failure, &[words]);
    }
    wilco.configure(&Wilco::agent(json!([edit, command])));
    wilco.up().await;
    assert_eq!(trial(&wilco).await["passed"], json!(["repository", "sandbox", "agent", "edit", "command", "check"]));
    assert_eq!(wilco.get("/v1/today").await, json!({"orange": [], "blue": [], "green": [], "gray": []}));
    assert_eq!([wilco.get("/v1/projects").await, wilco.get("/v1/cards").await], [json!([]), json!([])]);
    assert_eq!(fs::read_dir(wilco.home().join("worktrees")).unwrap().count(), 0);
}
