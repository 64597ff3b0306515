//! `instrument`, with the system's Python.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    process::{Output, Stdio},
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    http::{StatusCode, Uri},
    response::Redirect,
    routing::get,
};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::UnixListener,
    process::Command,
};

use crate::support::{Wilco, assert_says, eventually, serve};

const RUN: &str = "run --pack subprocess";
const VERIFY: &str = "verify --pack subprocess";
const TOUCH: &str = "import subprocess; subprocess.run(['touch', 'made'])";

const MAIL_PACK: &str = r#"
format = 1
name = "mail"
about = "Sending mail"

[[call]]
targets = ["mailer:Mailer.send", "mailer:Mailer.send_soon", "mailer:Mailer.send_once"]
capability = "mail.send"
says = "Send mail to {to}[ through {server}]"
arguments.to = { from = ["1", "to"] }
arguments.server = { from = ["0.server"], as = "dsn" }

[[event]]
names = ["mailer.send"]
capability = "mail.send"
says = "Send mail"
"#;

const MAILER: &str = "
import asyncio, sys
class Mailer:
    def __init__(self, server=None): self.server = server
    def send(self, to): sys.audit('mailer.send'); print('sent')
    @classmethod
    def send_once(cls, to): cls().send(to)
    async def send_soon(self, to, and_later=None):
        self.send(to)
        return and_later and asyncio.ensure_future(self.later(and_later))
    async def later(self, to): self.send(to)
";

/// A daemon, and a folder that programs run in.
struct Bench {
    wilco: Wilco,
}

impl Bench {
    async fn new(outcome: &str) -> Self {
        let bench = Self::without_daemon().await;
        bench.rule(outcome).await;
        let Self { mut wilco } = bench;
        wilco.up().await;
        eventually("the socket", async || wilco.home().join("control.sock").exists().then_some(())).await;
        Self { wilco }
    }

    async fn without_daemon() -> Self {
        let bench = Self { wilco: Wilco::new("").await };
        for folder in ["work", "tmp"] {
            fs::create_dir(bench.wilco.user.path().join(folder)).unwrap();
        }
        bench
    }

    async fn rule(&self, outcome: &str) {
        let user = String::from_utf8(self.wilco.program("id").arg("-un").output().await.unwrap().stdout).unwrap();
        let rules = ["process.spawn", "net.egress", "database.open", "mail.send"].map(|capability| {
            format!(
                "[[rule]]\nid = '{capability}'\ncapability = '{capability}'\nprincipals = ['user:{}']\n\
                 outcome = '{outcome}'\nreason = 'A test'\n",
                user.trim()
            )
        });
        let policy = format!("format = 1\n[revision]\nreason = 'A test'\n{}", rules.concat());
        fs::write(self.wilco.home().join("policy.toml"), policy).unwrap();
    }

    fn serve_socket(&self, routes: Router) {
        let listener = UnixListener::bind(self.wilco.user.path().join("other.sock")).unwrap();
        tokio::spawn(axum::serve(listener, routes).into_future());
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.wilco.user.path().join("work").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn files(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.wilco.user.path().join(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    fn in_folder(&self, mut command: Command) -> Command {
        let user = self.wilco.user.path();
        command.current_dir(user.join("work")).env("TMPDIR", user.join("tmp"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn command(&self, options: &str, program: &[&str]) -> Command {
        let mut command = self.wilco.command(&["instrument"]);
        command.args(options.split(' ')).arg("--").args(program);
        self.in_folder(command)
    }

    async fn python(&self, options: &str, code: &str) -> Ended {
        self.command(options, &["python3", "-B", "-c", code]).output().await.unwrap().into()
    }

    async fn verify(&self, options: &str, code: &str) -> (i32, Value) {
        let ended = self.python(&format!("{options} --json"), code).await;
        (ended.code, serde_json::from_str(&ended.out).unwrap_or_else(|_| panic!("{ended:?}")))
    }

    async fn decisions(&self) -> Vec<Value> {
        let mut all: Vec<Value> = Vec::new();
        while let Some(page @ [_, ..]) =
            self.wilco.get(&format!("/v1/audit/local?from={}", all.len() + 1)).await.as_array().map(Vec::as_slice)
        {
            all.extend_from_slice(page);
        }
        all.into_iter().filter(|entry| entry["kind"] == "effect").map(|mut entry| entry["body"].take()).collect()
    }
}

#[derive(Debug, PartialEq)]
struct Ended {
    /// Negative for a signal.
    code: i32,
    out: String,
    err: String,
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap_or_else(|| -output.status.signal().unwrap());
        Self { code, out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ended {
    #[track_caller]
    fn expect(self, code: i32, complaints: &[&str]) -> Self {
        assert_eq!(self.code, code, "{self:?}");
        assert_says(&self.err, complaints);
        self
    }
}

/// `/moved` leads to `/page`. Also returns the paths that were requested.
async fn site() -> (String, Arc<Mutex<Vec<String>>>) {
    let requested = Arc::<Mutex<Vec<String>>>::default();
    let seen = requested.clone();
    let page = async move |uri: Uri| seen.lock().unwrap().push(uri.to_string());
    let routes = Router::new().route("/moved", get(async || Redirect::temporary("/page"))).fallback(page);
    (serve(routes).await, requested)
}

#[tokio::test]
async fn each_way_to_start_a_program_is_one_ask_that_a_denial_stops() {
    let ways = [
        "subprocess.run(['touch', 'made'])",
        "subprocess.call(map(str, ['/usr/bin/touch', 'made']), close_fds=False)",
        "subprocess.getoutput('touch made')",
        "os.system('touch made')",
        "os.popen('touch made').close()",
        "os.execlp('touch', 'touch', 'made')",
        "os.spawnlp(os.P_WAIT, 'touch', 'touch', 'made')",
        "os.waitpid(os.posix_spawnp('touch', ['touch', 'made'], {}), 0)",
        "asyncio.run(wait(asyncio.create_subprocess_exec('touch', 'made')))",
        "asyncio.run(wait(asyncio.create_subprocess_shell('touch made')))",
        "type('Tool', (), {'run': os.system})().run('touch made')",
        "multiprocessing.get_context('fork').Pool(1).map(os.system, ['touch made'])",
    ];
    let prelude = "import asyncio, multiprocessing, os, subprocess\nasync def wait(start): await (await start).wait()";
    let bench = Bench::new("deny").await;
    for (index, way) in ways.iter().enumerate() {
        let code = format!("{prelude}\n{way}");
        bench.rule("deny").await;
        bench.python(RUN, &code).await.expect(1, &["Denied", "touch made", "wilco explain"]);
        assert_eq!(bench.files("work"), [""; 0], "{way}");

        bench.rule("allow").await;
        assert_eq!(bench.verify(VERIFY, &code).await.0, 0, "{way}");
        fs::remove_file(bench.wilco.user.path().join("work/made")).unwrap();
        assert_eq!(bench.decisions().await.len(), 2 * (index + 1), "{way}");
    }
}

#[tokio::test]
async fn requests_and_databases_are_asked_about_once_for_each_hop() {
    let ((site, requested), bench) = (site().await, Bench::new("deny").await);
    let host = site.trim_start_matches("http://");
    let packs = "--pack http-client --pack database";
    let effects = [
        format!("urllib.request.urlopen('{site}/moved')"),
        format!("c = http.client.HTTPConnection('{host}'); c.request('POST', '/post', b'x'); c.getresponse()"),
        format!(
            "c = http.client.HTTPConnection('{host}'); c.putrequest('GET', '/hand'); c.endheaders(); c.getresponse()"
        ),
        "sqlite3.connect('a.db').execute('create table t (c)')".to_owned(),
        "sqlite3.dbapi2.connect(database='a.db')".to_owned(),
    ];
    let prelude = "import http.client, sqlite3, urllib.request";
    for effect in &effects {
        bench.python(&format!("run {packs}"), &format!("{prelude}\n{effect}")).await.expect(1, &["Denied"]);
    }
    assert_eq!((requested.lock().unwrap().len(), bench.files("work").len()), (0, 0));

    bench.rule("allow").await;
    let (code, report) = bench.verify(&format!("verify {packs}"), &format!("{prelude}\n{}", effects.join("\n"))).await;
    let kinds = json!([
        {"capability": "database.open", "seen": 2, "allowed": 2},
        {"capability": "net.egress", "seen": 4, "allowed": 4},
    ]);
    assert_eq!((code, &report["kinds"]), (0, &kinds));
    assert_eq!(*requested.lock().unwrap(), ["/page", "/post", "/hand"]);
    assert_eq!(bench.decisions().await.len(), effects.len() + 6);
}

#[tokio::test]
async fn an_approval_lets_the_next_run_through_once() {
    let bench = Bench::new("suspend").await;
    bench.python(RUN, TOUCH).await.expect(5, &["Suspended", "wilco approvals approve"]);
    assert_eq!(bench.files("work"), [""; 0]);
    let card = bench.wilco.card().await;
    assert_says(&card, &["Run touch made"]);
    bench.wilco.answer(&card, "accept").await;

    bench.python(RUN, &TOUCH.replace("made", "other")).await.expect(5, &[]);
    bench.python(RUN, TOUCH).await.expect(0, &[]);
    assert_eq!(bench.files("work"), ["made"]);
    bench.python(RUN, TOUCH).await.expect(5, &[]);
}

#[tokio::test]
async fn a_wait_ends_with_the_answer_and_holds_up_no_other_task() {
    let program = "
import asyncio, sys
async def main():
    started = asyncio.ensure_future(asyncio.create_subprocess_exec('touch', 'made'))
    print(await asyncio.to_thread(input), flush=True)
    await (await started).wait()
asyncio.run(main())";
    for (answer, code, files) in [("accept", 0, &["made"][..]), ("reject", 1, &[])] {
        let bench = Bench::new("suspend").await;
        let mut command = bench.command("run --pack subprocess --wait", &["python3", "-c", program]);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let card = bench.wilco.card().await;
        child.stdin.take().unwrap().write_all(b"alive\n").await.unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap(), "alive");

        bench.wilco.answer(&card, answer).await;
        Ended::from(child.wait_with_output().await.unwrap()).expect(code, &["waiting: Run touch made"]);
        assert_eq!(bench.files("work"), files);
    }
}

#[tokio::test]
async fn no_answer_is_never_a_denial_and_never_an_allow() {
    let bench = Bench::without_daemon().await;
    bench.python(RUN, TOUCH).await.expect(4, &["CouldNotAsk", "wilco up"]);
    bench.python(VERIFY, TOUCH).await.expect(4, &[]);
    let rethrown = format!("try: {TOUCH}\nexcept Exception as error: raise RuntimeError(str(error))");
    bench.python(RUN, &format!("import sys; sys.excepthook = lambda *_: None\n{rethrown}")).await.expect(4, &[]);
    let handled = format!("import wilco_instrument\ntry: {TOUCH}\nexcept wilco_instrument.CouldNotAsk: exit(9)");
    bench.python(RUN, &handled).await.expect(9, &[]);

    bench.serve_socket(Router::new().fallback(async || Json(json!({"outcome": "allow"}))));
    bench.python(&format!("{RUN} --socket ../other.sock"), TOUCH).await.expect(4, &["is no decision"]);
    assert_eq!(bench.files("work"), [""; 0]);

    let bench = Bench::new("allow").await;
    bench.python(&format!("{RUN} --scope tasks"), TOUCH).await.expect(3, &["Refused"]);
    let as_another_user = format!("import os; other = os.geteuid() + 1; os.geteuid = lambda: other\n{TOUCH}");
    bench.python(RUN, &as_another_user).await.expect(4, &["not by you"]);
    assert_eq!(bench.decisions().await.len(), 0);
    fs::write(bench.wilco.home().join("policy.toml"), "not a policy").unwrap();
    bench.python(RUN, TOUCH).await.expect(4, &["policy_unavailable"]);
    assert_eq!(bench.files("work"), [""; 0]);
}

#[tokio::test]
async fn a_control_plane_that_takes_no_description_is_asked_without_one() {
    let bench = Bench::without_daemon().await;
    let decide = async |Json(ask): Json<Value>| match ask.get("description") {
        Some(_) => (StatusCode::BAD_REQUEST, Json(json!({"code": "member_unknown"}))),
        None => (StatusCode::OK, Json(json!({"outcome": "allow", "decision_ref": "1", "capability": "process.spawn"}))),
    };
    bench.serve_socket(Router::new().fallback(decide));
    bench
        .python(&format!("{RUN} --socket ../other.sock"), &format!("import os; os.chdir('../tmp'); {TOUCH}"))
        .await
        .expect(0, &[]);
    assert_eq!(bench.files("tmp"), ["made"]);
}

#[tokio::test]
async fn the_program_behaves_as_if_run_directly() {
    let bench = Bench::without_daemon().await;
    let show = "import os, sys\nprint(sys.argv, sys.path, sys.prefix, sys.flags, getattr(sys, 'orig_argv', 0))\n\
        print(sorted(globals()), globals().get('__file__'), __name__, getattr(sys, 'customised', 0))\n\
        print([name for name in os.environ if 'INSTRUMENT' in name], os.environ['PYTHONPATH'])";
    for (file, text) in [
        ("show.py", show),
        ("tool/__main__.py", show),
        ("site/sitecustomize.py", "import sys; sys.customised = True"),
        ("shadow/json.py", "mine = True"),
        ("shadow/app.py", "import json; print(json.mine)"),
        ("fails.py", "def fail(): raise KeyError(1)\ntry: fail()\nexcept KeyError as e: raise ValueError from e"),
        ("broken.py", "def (:"),
    ] {
        bench.write(file, text);
    }
    let mut venv = bench.in_folder(bench.wilco.program("python3"));
    assert!(venv.args(["-m", "venv", "--without-pip", "venv"]).status().await.unwrap().success());
    for (program, code) in [
        (&["python3", "show.py", "--json", "-c", ""][..], 0),
        (&["venv/bin/python", "-I", "show.py"], 0),
        (&["python3", "-S", "-OW", "error", "./show.py"], 0),
        (&["python3", "-m", "show", "x"], 0),
        (&["python3", "-Bmtool"], 0),
        (&["python3", "tool", "x"], 0),
        (&["python3", "-c", show, "x"], 0),
        (&["python3", "shadow/app.py"], 0),
        (&["python3", "fails.py"], 1),
        (&["python3", "-m", "fails"], 1),
        (&["python3", "broken.py"], 1),
        (&["python3", "missing.py"], 2),
        (&["python3", "-c", "exit(42)"], 42),
        (&["python3", "-c", "raise KeyboardInterrupt"], -2),
        (&["python3", "-c", "import os; os.kill(os.getpid(), 15)"], -15),
    ] {
        let mut direct = bench.in_folder(bench.wilco.program(program[0]));
        let direct = Ended::from(direct.args(&program[1..]).env("PYTHONPATH", "site").output().await.unwrap());
        let governed = bench.command(RUN, program).env("PYTHONPATH", "site").output().await.unwrap();
        assert_eq!(Ended::from(governed), direct.expect(code, &[]), "{program:?}");
    }
    assert_eq!(bench.files("tmp"), [""; 0]);
}

#[tokio::test]
async fn threads_each_ask_for_themselves() {
    let bench = Bench::new("allow").await;
    let program = "import concurrent.futures as f, subprocess\n\
        list(f.ThreadPoolExecutor(8).map(subprocess.run, [['true']] * 120))";
    let (code, report) = bench.verify(VERIFY, program).await;
    assert_eq!((code, &report["kinds"][0]["allowed"], bench.decisions().await.len()), (0, &json!(120), 120));
}

#[tokio::test]
async fn children_are_followed_on_request_and_keep_their_own_sitecustomize() {
    let bench = Bench::new("deny").await;
    bench.write("site/sitecustomize.py", "print('customised')");
    bench.write("child.py", "import sqlite3; sqlite3.connect(':memory:')");
    let parent = ["python3", "-c", "import subprocess; exit(subprocess.call('python3 child.py', shell=True))"];
    let run =
        async |options| Ended::from(bench.command(options, &parent).env("PYTHONPATH", "site").output().await.unwrap());
    run("run --pack database").await.expect(0, &[]);
    bench.rule("suspend").await;
    let followed = run("run --pack database --follow-children").await.expect(5, &["SQLite database :memory:"]);
    assert_eq!(followed.out, "customised\ncustomised\n");
    bench.rule("allow").await;
    run("verify --pack database").await.expect(7, &[]);
    run("verify --pack database --follow-children").await.expect(0, &[]);
    assert_eq!(bench.files("tmp"), [""; 0]);
}

#[tokio::test]
async fn a_signal_reaches_a_program_that_wilco_stays_beside() {
    let bench = Bench::without_daemon().await;
    let program = "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [2, 15]); print(flush=True)\n\
        exit(20 + signal.sigwait([2, 15]))";
    for signal in [Signal::TERM, Signal::INT] {
        let mut child =
            bench.command(&format!("{RUN} --follow-children"), &["python3", "-c", program]).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap();
        kill_process(Pid::from_raw(child.id().unwrap() as i32).unwrap(), signal).unwrap();
        assert_eq!(child.wait().await.unwrap().code(), Some(20 + signal.as_raw()));
    }
    assert_eq!(bench.files("tmp"), [""; 0]);
}

#[tokio::test]
async fn descriptions_keep_secrets_out_and_show_all_that_a_shell_would_run() {
    let bench = Bench::new("deny").await;
    bench.write("mail/pack.toml", MAIL_PACK);
    bench.write("mailer.py", MAILER);
    let cases = [
        ("os.system('curl https://me:hunter2@h/p?k=hunter2&s=hunter2')", "Run curl https://h/p?k=…&s=… in /"),
        ("os.system('curl http://h/?k=hunter2;reboot')", "Run curl http://h/?k=…;reboot in /"),
        ("os.system('DB_PASSWORD=hunter2 a --token hunter2')", "Run DB_PASSWORD=… a --token … in /"),
        ("os.system('a --token $(reboot)')", "Run a --token $(reboot) in /"),
        ("os.execvp('a', ['a', 'Authorization: Bearer hunter2'])", "Run a 'Authorization: Bearer …' with"),
        ("os.system('a\\n\\x1b[2Jb\\udcff')", r"Run a\n\x1b[2Jb\udcff in /"),
        ("os.chdir('/usr'); os.system('é' * 5000)", "é… and 4062 more characters ("),
        ("os.chdir('/usr'); subprocess.run(['rm', '-r', 'build'])", "Run rm -r build in /usr ("),
        ("http.client.HTTPConnection('127.0.0.1:9').request('GET', '/p?hunter2')", "GET /p?… to 127.0.0.1:9 ("),
        ("Mailer('pg://me:hun/t@er2@h:1/db?password=x@hunter2&port=2').send('a')", "through pg://h:1/db port=2 ("),
        ("Mailer(\"host=h password = 'a user=hunter2' user=me\").send('a')", "through host=h user=me ("),
        ("Mailer().send({object(), 'b', 'a'})", r#"to ["<object object>", "a", "b"] ("#),
    ];
    let attempts = cases.map(|(effect, _)| format!("try: {effect}\nexcept Denied as error: print(error)\n")).concat();
    let program =
        format!("import http.client, os, subprocess\nfrom mailer import *\nfrom wilco_instrument import *\n{attempts}");
    let ended = bench.python("run --pack subprocess http-client ./mail", &program).await.expect(0, &[]);
    assert_eq!((ended.out.lines().count(), ended.out.contains("er2")), (cases.len(), false), "{}", ended.out);
    for (line, (_, description)) in ended.out.lines().zip(cases) {
        assert_says(line, &[description]);
    }
}

#[tokio::test]
async fn an_own_pack_governs_methods_and_no_task_inherits_an_allow() {
    let bench = Bench::new("deny").await;
    bench.write("mail/pack.toml", MAIL_PACK);
    bench.write("mailer.py", MAILER);
    let program = "from mailer import *\nMailer.send_once(to='ann')\n\
        async def main(): await (await Mailer().send_soon('bo', and_later='cy'))\nasyncio.run(main())";
    assert_eq!(bench.python("run --pack ./mail", program).await.expect(1, &["Send mail to ann (mail.send)"]).out, "");

    bench.rule("allow").await;
    let (code, report) = bench.verify("verify --pack ./mail", program).await;
    assert_eq!((code, &report["kinds"]), (0, &json!([{"capability": "mail.send", "seen": 3, "allowed": 3}])));
    assert_eq!(bench.decisions().await.len(), 1 + 3);
}

#[tokio::test]
async fn misuse_is_64_and_runs_nothing() {
    let bench = Bench::without_daemon().await;
    bench.write("typo/pack.toml", &MAIL_PACK.replace("says =", "say ="));
    bench.write("unfit/pack.toml", &MAIL_PACK.replace("mailer:Mailer.send_once", "os:sistem"));
    for (options, interpreter, complaints) in [
        ("run --pack typo", "python3", &["database, http-client, subprocess", "./typo"][..]),
        ("run --pack ./typo", "python3", &["typo/pack.toml", "line 9", "unknown field `say`"]),
        ("verify --pack ./none", "python3", &["none/pack.toml cannot be read"]),
        ("run --pack ./unfit", "python3", &["os:sistem", "Correct the pack"]),
        ("run --pack subprocess --scope a/b", "python3", &["scope"]),
        (RUN, "sh", &["not a Python interpreter"]),
        (RUN, "./python3", &["could not be started"]),
        ("apply --pack subprocess", "python3", &["Nothing was changed", "instrument run"]),
    ] {
        let output = bench.command(options, &[interpreter, "-c", "print('ran')"]).output().await.unwrap();
        assert_eq!(Ended::from(output).expect(64, complaints).out, "");
    }
    bench.python("run", "").await.expect(2, &["--pack"]);
}

#[tokio::test]
async fn verify_finds_an_effect_that_went_around_the_pack_and_admits_what_it_never_saw() {
    let bench = Bench::new("allow").await;
    let held = bench.python(VERIFY, "import os; os.system('echo hello'); exit(3)").await.expect(0, &[]);
    assert_says(&held.out, &["hello", "Holds", "process.spawn: 1 seen, 1 allowed", "status 3"]);

    let (code, report) = bench.verify(VERIFY, "import os, posix; os.system('echo a')\nposix.system('echo a')").await;
    let finding = json!({"capability": "process.spawn", "event": "os.system", "description": "Run echo a", "place": "<string>:2"});
    assert_eq!((code, &report["conclusion"], &report["findings"]), (6, &json!("finding"), &json!([finding])));

    let (code, report) = bench.verify("verify --pack subprocess database", TOUCH).await;
    assert_eq!(code, 7);
    assert_says(&report["doubts"], &["database.open was never seen"]);
}

#[tokio::test]
async fn ungoverned_verify_takes_a_programs_own_ask_only_if_it_came_first() {
    let bench = Bench::new("allow").await;
    let prelude = format!(
        "import sqlite3, subprocess\ndef ask(): subprocess.run([{:?}, 'ask', '--capability', 'database.open'], check=True)\n\
         def act(): sqlite3.connect(':memory:')",
        env!("CARGO_BIN_EXE_wilco")
    );
    for (steps, expected) in [("ask(); act()", 0), ("act()", 6), ("act(); ask()", 6), ("ask(); act(); act()", 6)] {
        let (code, report) = bench.verify("verify --ungoverned --pack database", &format!("{prelude}\n{steps}")).await;
        assert_eq!((code, &report["program_status"]), (expected, &json!(0)), "{steps}: {report}");
    }
    assert_eq!(bench.decisions().await.len(), 3);
}

#[tokio::test]
async fn the_shipped_packs_are_listed() {
    let packs = Wilco::new("").await.run(&["instrument", "packs"]).await;
    let listed: Vec<_> =
        packs.as_array().unwrap().iter().map(|pack| json!([pack["name"], pack["capabilities"]])).collect();
    assert_eq!(
        json!(listed),
        json!([["database", ["database.open"]], ["http-client", ["net.egress"]], ["subprocess", ["process.spawn"]]])
    );
}
