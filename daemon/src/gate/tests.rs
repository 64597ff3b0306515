use std::{fs, os::unix::fs::symlink};

use proptest::{prelude::*, test_runner::RngSeed};
use tempfile::TempDir;

use super::{Grade::*, *};

fn gate() -> (Gate, TempDir) {
    let root = tempfile::tempdir().unwrap();
    let (data, worktree) = (root.path().join("data"), root.path().join("data/worktrees/task"));
    fs::create_dir_all(worktree.join("src")).unwrap();
    symlink(root.path(), worktree.join("out")).unwrap();
    symlink(root.path().join("not-yet"), worktree.join("dangling")).unwrap();
    (Gate::new(&worktree, &data, vec![vec!["make".into(), "check".into()]]), root)
}

#[test]
fn commands_are_graded_by_their_highest_part() {
    let (gate, _root) = gate();
    let reads = [
        "ls -l src",
        "grep -rn 'a; b' src | head -5",
        "git status -s && git log --oneline -3",
        "wc -l < a 2>/dev/null",
        "ls 2>&1",
    ];
    let writes = ["touch src/a", "echo hi >> notes", "cat > a <<'X'\n$(rm -rf /)\nX", "cd src && rm old", "make check"];
    let asks = [
        "node build.js",
        "make check deploy",
        "cd src && make check",
        "./ls",
        "ls $HOME",
        "ls ~",
        "cat .e*",
        "cat .e'n'v",
        "echo $(id)",
        "echo `id`",
        "cat <<X\n$(id)\nX",
        "PATH=. ls",
        "cat /etc/hosts",
        "cat out/x",
        "echo x > dangling",
        "cd out; ls",
        "cd; ls",
        "find . -delete",
        "rg --pre x y",
        "git diff --output=x",
        "echo x > .git",
        "rm -r .",
        "for a in b; do ls; done",
        "ls 'open",
        "cat <(id)",
        "ls >&file",
        "cat {a,.env}",
        "cd -- && rm -r Documents",
        "find -- . -delete",
        "rg -g -- --pre=./x a",
        &"if ".repeat(20_000),
        &"$[".repeat(20_000),
    ];
    let refused = [
        "git push",
        "ls; sudo ls",
        "rm /etc/hosts",
        "/bin/rm out/x",
        "cat ../../token",
        "wilco task approve 1",
        "mv /etc/x y",
    ];
    for (commands, expected) in [(&reads[..], S0), (&writes, S1), (&asks, S2), (&refused, S3)] {
        for command in commands {
            assert_eq!(gate.rule_on_command(command).grade, expected, "{command}");
        }
    }
}

#[test]
fn file_tools_are_graded_by_where_the_path_leads() {
    let (gate, _root) = gate();
    for (path, expected) in [
        ("src/new/a.rs", S1),
        ("out/a", S2),
        ("~/.zshrc", S2),
        ("src/../.ENV", S2),
        (".claude/settings.json", S2),
        ("../../wilco.db", S3),
    ] {
        assert_eq!(gate.rule(&Action::Write(vec![path.into()])).grade, expected, "{path}");
    }
    assert_eq!(gate.rule(&Action::Run { command: "ls".into(), cwd: Some("/".into()) }).grade, S2);
    assert_eq!(gate.rule(&Action::Other("fetch".into())).grade, S2);
}

#[test]
fn a_search_asks_once_the_worktree_holds_a_secret() {
    let (gate, _root) = gate();
    let searches = ["grep -r KEY .", "rg --glob='.e*' ''"];
    assert_eq!(searches.map(|command| gate.rule_on_command(command).grade), [S0; 2]);
    fs::write(gate.places.worktree.join("src/.env"), "").unwrap();
    assert_eq!(searches.map(|command| gate.rule_on_command(command).grade), [S2; 2]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn nothing_that_follows_makes_an_unknown_program_pass(rest in r#"(ls|cd |rm |[ ;&|<>()$`'"\\{}\n./a-]){0,24}"#) {
        let command = format!("unknown; {rest}");
        prop_assert!(gate().0.rule_on_command(&command).grade >= S2);
    }
}
