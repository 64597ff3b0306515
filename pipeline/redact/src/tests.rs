use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const HIDDEN: &[(&str, &str)] = &[
    ("Use sk-proj-Zq81invented0 now.", "Use a credential now."),
    ("(ghp_0invented0Token)", "(a credential)"),
    ("id AKIAINVENTED0000EXMP, region", "id a credential, region"),
    ("Authorization: Bearer abc.123def next", "Authorization: Bearer a credential next"),
    ("It is eyJhbGciOiJub25lIn0.e30.c2ln.", "It is a credential."),
    ("DB_PASSWORD=swordfish ok", "DB_PASSWORD=a credential ok"),
    ("The password is tr0ub4dor.", "The password is a credential."),
    ("password: swordfish", "password: a credential"),
    ("Open redis://me:p@ss@cache.internal/0, then wait", "Open a credential, then wait"),
    ("A\n-----BEGIN RSA PRIVATE KEY-----\nQUJD\n-----END RSA PRIVATE KEY-----\nB", "A\na credential\nB"),
    ("A -----BEGIN PRIVATE KEY-----\nQUJD never closed", "A a credential"),
    ("Image sha256:00ff00ff00ff.", "Image a digest."),
    ("Commit 3f786850e387550fdab836ed7e6dc881de23001b landed", "Commit a credential landed"),
    ("Key q7Zk2LmX9vRt4BnW8cYd3HsJ here", "Key a credential here"),
    ("Key wJalrXUtnFEMI/K7MDENG/bPxRfiCYzQpTvNaKEY.", "Key a credential."),
    ("See /srv/app/main.rs.", "See a local path."),
    ("See ~/notes.txt, or C:\\Users\\kim\\a.txt", "See a local path, or a local path"),
    ("In /Users/kim/My Projects/shop/a.rs today", "In a local path  today"),
    ("file='/etc/app/conf'", "file='a local path'"),
    ("Call +1 415 555 0132 today", "Call a long number today"),
    ("Card 5500-0000-0000-0004.", "Card a long number."),
    ("order#123456789012", "order#a long number"),
    ("Mail kim@example.org.", "Mail an email address."),
    ("手机号是13800001111，请回电。", "手机号是一串号码，请回电。"),
    ("文件在/home/张三/项目/a.txt。", "文件在一个本地路径。"),
    ("密码是abc12345。", "密码是一个凭据。"),
];

const ORDINARY: &[&str] = &[
    "Mr. Kim paid $1,250.75 for v2.10.3 on 2027-01-09 at 14:30.",
    "From 2027-01-09 2027-02-10 we had 3 4 5 runs.",
    "A desk-based, risk-aware plan for uncharacteristically long words.",
    "Edit web/src/components/settings/index.tsx and/or realtime/tests/access.rs.",
    "Rename getUserAccountSettingsById to load_user_account_settings.",
    "The token expired, and the secret is safe with its bearer.",
    "See https://example.com/docs/install for 24/7 help, or GET /health.",
    "Pi is 3.14159265358979.",
    "检查跑完了，12/12 通过。",
];

#[test]
fn secrets_are_replaced_by_their_kind() {
    for (text, expected) in HIDDEN {
        assert_eq!(Redactor::default().redact(text).as_str(), *expected);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in ORDINARY {
        assert_eq!(Redactor::default().redact(text).as_str(), *text);
    }
}

#[test]
fn configured_keys_are_hidden_whatever_their_shape() {
    let redactor = Redactor::new(["plainword", "20270109", "true"]);
    assert_eq!(redactor.redact("It is plainword, true? 20270109").as_str(), "It is a credential, true? a credential");
}

#[test]
fn an_unfinished_stream_releases_nothing_that_could_become_a_secret() {
    for (unfinished, released) in [("Use sk-ab", "Use "), ("Card 5500 0000 ", "Card "), ("See /srv", "See ")] {
        assert_eq!(Redactor::default().stream().push(unfinished).as_str(), released);
    }
}

#[test]
fn an_endless_word_is_hidden() {
    assert_eq!(Redactor::default().redact(&"a.".repeat(50_000)).as_str(), "a credential");
}

fn streamed(pieces: impl IntoIterator<Item = String>) -> Redacted {
    let (mut stream, mut all) = (Redactor::default().stream(), Redacted::default());
    pieces.into_iter().for_each(|piece| all.append(&stream.push(&piece)));
    all.append(&stream.finish());
    all
}

#[test]
fn a_secret_split_at_any_offset_is_still_hidden() {
    for (text, expected) in HIDDEN {
        for (at, _) in text.char_indices() {
            assert_eq!(streamed([text[..at].to_owned(), text[at..].to_owned()]).as_str(), *expected);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn streamed_equals_whole(pieces in prop::collection::vec("(sk-|-----BEGIN|-----END|Bearer |密码|[0-9a-c /~:@=.\n是，-]){0,6}", 0..20)) {
        prop_assert_eq!(streamed(pieces.clone()), Redactor::default().redact(&pieces.concat()));
    }
}

#[test]
fn stored_text_is_never_changed_on_a_guess() {
    let redactor = Redactor::new(["plainsecret", "https://ntfy.sh"]);
    for kept in ORDINARY.iter().chain(&[
        "Ring 0044 20 7946 0000 or a@b.io on /srv/my app/x, revert 3f9a07c2b1de3f9a07c2b1de3f9a07c2b1de3f9a",
        "See https://d.io/1xKq9Zr7Lm3Vb8Tn5Wc2Yh, https://ntfy.sh and order 1xKq9Zr7Lm3Vb8Tn5Wc2Yh",
        "const token = getToken(); max_tokens = 4096; process.env.API_KEY",
        "password: string, password: Uint8Array, password=password2, password = user1Input, password: hash2(x)",
        "Change the password: Monday",
        "The password is base64 encoded, and the token is refreshAccessTokenBeforeExpiry2",
        "API_KEY=your-key-here DB_PASSWORD=$SECRET DB_PASSWORD=changeme PASSWORD=settings.db_pass",
        "postgres://user:password@db, postgres://postgres:postgres@db, redis://:${PASS}@cache, ssh://git@host:22/a",
        "Use sk-learn-pipelines2, hf_hub_download, npm_config_registry, task-1234567890abcdefgh and sk-ant-xxxxxxxx",
        "Authorization: Bearer <token>, and -----BEGIN PRIVATE KEY----- starts the file",
        "-----BEGIN CERTIFICATE-----\nQUJDREVGR0hJSktMTU5PUFFSU1Q=\n-----END CERTIFICATE-----",
        "修改密码：周一",
    ]) {
        assert_eq!(redactor.without_secrets(kept), None);
    }
}

#[test]
fn stored_text_loses_what_is_surely_a_secret() {
    let redactor = Redactor::new(["plainsecret"]);
    for (text, expected) in [
        ("Use sk-invented0Key, plainsecret, and password: hunter2 now", "Use #, #, and password: # now"),
        ("the key sk-ant-api03-inventedinventedinvented.", "the key #."),
        ("ghp_0invented0Token AKIAINVENTED0000EXMP eyJhbGciOiJub25lIn0.e30.c2ln", "# # #"),
        ("The password is tr0ub4dor. DB_PASSWORD=swordfish", "The password is #. DB_PASSWORD=#"),
        (
            r#"{"api_key": "q7Zk2LmX9vRt4BnW8cYd3HsJ"} Bearer 3f786850e387550fdab836ed"#,
            r##"{"api_key": "#"} Bearer #"##,
        ),
        ("redis://me:p@ss9@cache.internal/0", "redis://me:#@cache.internal/0"),
        ("A\n-----BEGIN RSA PRIVATE KEY-----\nQUJD\n-----END RSA PRIVATE KEY-----\nB", "A\n#\nB"),
        ("-----BEGIN PRIVATE KEY-----\nQUJDREVGR0hJSktMTU5PUFFSU1Q", "#"),
        ("密码是abc12345，密钥sk-invented0Key。", "密码是#，密钥#。"),
    ] {
        let masked = redactor.masked(text.into());
        assert_eq!((&masked, redactor.without_secrets(&masked)), (&expected.replace('#', SECRET_REMOVED), None));
    }
}

#[test]
fn what_cannot_be_seen_is_shown_as_an_escape() {
    assert_eq!(visible("a\x1b[2J\u{202e}b\r\n\t茶 👩‍💻\0"), "a\\u{1b}[2J\\u{202e}b\n\t茶 👩‍💻\\u{0}");
}

#[test]
fn fuzzed_text_is_redacted_the_same_in_pieces_and_never_shows_a_key() {
    let (samples, redactor) = (Vec::from_iter(HIDDEN.iter().map(|(text, _)| text)), Redactor::new(["plainsecret"]));
    let make = |with: &mut wilco_fuzz::Mutator| [with.text(&samples), with.text(&samples)];
    wilco_fuzz::check(500, make, |pieces| {
        assert_eq!(streamed(pieces.clone()), Redactor::default().redact(&pieces.concat()));
        let text = pieces.join("plainsecret");
        assert!(![redactor.redact(&text).into_string(), redactor.masked(text)].concat().contains("plainsecret"));
    });
}
