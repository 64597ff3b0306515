use serde_json::json;
use tempfile::TempDir;

use super::*;

fn set_up(login: Value, renewal: Option<(Vec<String>, Renewal)>) -> (Login, [TempDir; 3]) {
    let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
    fs::create_dir(folders[0].path().join("app")).unwrap();
    fs::write(folders[0].path().join("app/login.json"), login.to_string()).unwrap();
    (Login { name: "app/login.json".into(), user_home: folders[0].path().into(), renewal }, folders)
}

#[test]
fn a_renewal_on_either_side_reaches_the_other_and_a_blanked_login_goes_nowhere() {
    let (login, [_user, a, b]) = set_up(json!({"token": "1"}), None);
    let [mut a, mut b] = [a.path(), b.path()].map(|cell| LoginCopy::new(&login, cell).unwrap().unwrap());
    let mut settle = |written: [Option<Value>; 2]| {
        [&a, &b].into_iter().zip(written).for_each(|(copy, new)| new.iter().for_each(|new| copy.write(new).unwrap()));
        a.keep_in_step().and_then(|()| b.keep_in_step()).unwrap();
        [login.read(), a.read(), b.read()].map(|login| login.unwrap()["token"].to_string()).join(" ")
    };
    assert_eq!(settle([Some(json!({"token": "2"})), Some(json!({"token": "late"}))]), r#""2" "2" "2""#);
    assert_eq!(settle([Some(json!({"token": ""})), Some(json!({}))]), r#""2" "" null"#);
    fs::write(login.original(), r#"{"token": "3"}"#).unwrap();
    assert_eq!(settle([Some(json!({"token": "stale"})), None]), r#""3" "3" "3""#);
}

#[test]
fn a_login_that_can_be_renewed_outside_is_renewed_once_and_its_refresh_token_stays_there() {
    let script =
        r#"echo ran >> ~/runs; echo '{"access": "new", "refresh": "r2", "until": 9999999999000}' > ~/app/login.json"#;
    let renewal =
        json!({"refresh_token": "/refresh", "expiry": "/until", "seconds_ahead": 60, "arguments": ["-c", script]});
    let renewal = (vec!["/bin/sh".into()], serde_json::from_value(renewal).unwrap());
    let (login, [user, a, b]) = set_up(json!({"access": "old", "refresh": "r1", "until": 1000}), Some(renewal));
    let [mut a, b] = [a.path(), b.path()].map(|cell| LoginCopy::new(&login, cell).unwrap().unwrap());
    a.write(&json!({"access": "planted", "refresh": "planted"})).and_then(|()| a.keep_in_step()).unwrap();
    let expected = json!({"access": "new", "refresh": "", "until": 9_999_999_999_000_u64});
    assert_eq!([a.read(), b.read()], [Some(expected.clone()), Some(expected)]);
    assert_eq!(login.read().unwrap()["refresh"], "r2");
    assert_eq!(fs::read_to_string(user.path().join("runs")).unwrap(), "ran\n");
}
