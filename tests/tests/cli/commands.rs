use arc_core::Code;
use arc_tests::cli::Cli;
use arc_tests::{Folder, project, succeed};
use serde_json::json;

fn refusal(arc: &Cli, words: &[&str]) -> String {
    let output = arc.run(words, b"");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]), "{words:?}");
    let stderr = String::from_utf8(output.stderr).unwrap();
    // On a slow machine there is a line of progress first.
    stderr.lines().filter(|line| !line.starts_with("arc: ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn documents_and_history_need_no_daemon_and_write_nothing() {
    let folder = project();
    let arc = Cli::new(folder.path());
    insta::assert_snapshot!(arc.text(&["read", "plan.md:3-5"]), @r"
    plan.md
    3: ## Launch
    4:
    5: The launch date is 9 March.
    ");
    assert_eq!(arc.data(&["search", "launch", "date"])["hits"][0]["path"], "plan.md");
    assert_eq!(arc.data(&["grep", "-i", "-C", "1", "MONDAYS", "notes"])["matches"][0]["line"], 3);
    assert_eq!(arc.data(&["ls"])["total"], 2);
    assert_eq!(arc.data(&["quote", "plan.md:1", "date is 9"])["results"][0]["status"], "moved");
    assert_eq!(arc.data(&["log", "plan.md", "-n", "1"])["commits"][0]["subject"], "Move the launch");
    assert!(arc.text(&["show", "HEAD"]).contains("+The launch date is 9 March."));
    assert!(arc.text(&["history", "3 March"]).contains("Write the plan"));
    assert!(arc.text(&["context", "when", "is", "the", "launch"]).contains("9 March"));
    for words in [["cat", "HEAD~1", "plan.md:5"], ["cat", "plan.md:5", "HEAD~1"]] {
        assert_eq!(arc.data(&words)["lines"], json!([{"line": 5, "text": "The launch date is 3 March."}]));
    }
    assert_eq!(arc.data(&["tools"])["tools"].as_array().unwrap().len(), arc_tests::tool_count());
    assert!(!arc.home.exists());
}

#[test]
fn saved_settings_hold_without_the_daemon() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let id =
        arc.data(&["room", "set", "--deny", "notes/", "--budget", "210"])["id"].as_str().unwrap().to_owned();
    arc.text(&["daemon", "stop"]);

    let code = |words: &[&str]| arc.json(words, b"").error().map(|error| error.code());
    assert_eq!(code(&["read", "notes/team.md"]), Some(Code::OutOfScope));
    assert_eq!(code(&["-C", "notes", "read", "team.md"]), Some(Code::OutOfScope));
    assert_eq!(code(&["-C", "/", "--room", &id, "read", "plan.md"]), None);
    assert_eq!(arc.daemon_pid(), None, "the shell has no budget to keep");

    let read = ["--as", "model", "read", "plan.md"];
    assert_eq!([code(&read), code(&read)], [None, Some(Code::BudgetExhausted)]);
    arc.text(&["room", "new-turn"]);
    assert_eq!(code(&read), None);
}

#[test]
fn hints_are_in_the_words_of_the_command_line() {
    let folder = project();
    let arc = Cli::new(folder.path());
    insta::assert_snapshot!(refusal(&arc, &["browser", "open", "localhost:8765"]), @r"
    error: this room is Safe: previews and the browser need a sealed room or Full Access [full_access_required]
    hint: allow them in a seal with `arc room set --access sealed`; give Full Access instead with `arc room set --access full`
    ");
    arc.text(&["room", "set", "--access", "full"]);
    assert!(
        refusal(&arc, &["browser", "click", "@e1"])
            .ends_with("hint: open a page with `arc browser open URL`")
    );
    assert!(refusal(&arc, &["browser", "press", "Nope"]).contains("`arc browser type "));
    for words in [
        &["read", "nothing/like/it.md"][..],
        &["show", "main"],
        &["preview", "logs", "web"],
        &["artifact", "get", "a1"],
    ] {
        let said = refusal(&arc, words);
        let tools = arc.data(&["tools"]);
        assert!(
            !tools["tools"]
                .as_array()
                .unwrap()
                .iter()
                .any(|tool| said.contains(tool["name"].as_str().unwrap())),
            "{said}"
        );
    }
}

#[test]
fn the_exit_status_tells_done_from_refused_from_wrong_usage() {
    let folder = project();
    let arc = Cli::new(folder.path());
    for (words, status) in [
        (&["grep", "no such words"][..], 0),
        (&["read", "missing.md"], 1),
        (&["-C", "missing", "ls"], 1),
        (&["--room", "missing", "ls"], 1),
        (&["artifact", "add", "missing.png", "Nothing"], 1),
        (&["frobnicate"], 2),
        (&["read"], 2),
        (&["room"], 2),
        (&["room", "set", "--access", "root"], 2),
        (&["call", "read_file", "{path"], 2),
    ] {
        assert_eq!(arc.run(words, b"").status.code(), Some(status), "{words:?}");
        assert_eq!(arc.json(words, b"").is_ok(), status == 0, "{words:?}");
    }
}

#[test]
fn all_pages_join_up() {
    let lines: Vec<_> = (1..=4000).map(|n| format!("line {n} of many")).collect();
    let folder = Folder::with(&[("long.md", &lines.join("\n"))]);
    let arc = Cli::new(folder.path());
    let first = arc.run(&["read", "long.md"], b"");
    assert!(String::from_utf8(first.stderr).unwrap().contains("more with --all, or --cursor "));
    assert!(String::from_utf8(first.stdout).unwrap().ends_with(" of many\n"));
    let joined = arc.data(&["read", "long.md", "--all"]);
    assert_eq!(
        Vec::from_iter(joined["lines"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap())),
        lines
    );
    assert!(joined.get("next_cursor").is_none());
    let printed = arc.text(&["read", "long.md", "--all"]);
    assert_eq!(printed.lines().filter_map(|line| Some(line.split_once(": ")?.1)).collect::<Vec<_>>(), lines);
}

#[test]
fn a_buffer_stands_in_for_the_file_until_it_is_closed() {
    let folder = project();
    let arc = Cli::new(folder.path());
    assert!(arc.json(&["buffer", "open", "new.md"], b"# New\nquokka\n").is_ok());
    assert_eq!(arc.data(&["search", "quokka"])["hits"][0]["path"], "new.md");
    arc.text(&["buffer", "close", "new.md"]);
    assert_eq!(arc.data(&["grep", "quokka"])["total"], 0);
    assert_eq!(arc.json(&["buffer", "open", "new.md"], b"\xff").error().unwrap().code(), Code::Unreadable);
}

#[test]
fn doctor_says_how_to_fix_what_is_missing() {
    let folder = project();
    let arc = Cli::new(folder.path());
    assert_eq!(arc.text(&["doctor"]).lines().filter(|line| line.starts_with("ok ")).count(), 5);
    assert!(!arc.home.exists());

    let broken = arc
        .command(&["doctor"])
        .env("ARC_CHROMEDRIVER", "/missing")
        .env("ARC_HOME", folder.join("plan.md"))
        .output()
        .unwrap();
    let report = String::from_utf8(broken.stderr).unwrap();
    assert_eq!(broken.status.code(), Some(1));
    assert!(
        ["FAIL  browser", "ARC_CHROMEDRIVER", "FAIL  state", "set ARC_HOME"]
            .iter()
            .all(|words| report.contains(words)),
        "{report}"
    );
}

#[test]
fn each_shell_takes_its_completions() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    for (shell, script) in [
        (
            "bash",
            "source ./script; COMP_WORDS=(arc brow); COMP_CWORD=1; _arc arc brow arc; echo \"${COMPREPLY[@]}\"",
        ),
        (
            "zsh",
            "autoload compinit; compinit -uD; source ./script; (( $+_comps[arc] )) && functions _arc_commands",
        ),
        ("fish", "source ./script; complete -C 'arc brow'"),
    ] {
        folder.write("script", arc.text(&["completions", shell]));
        let mut command = std::process::Command::new(shell);
        command.args(["-c", script]).current_dir(folder.path()).env("HOME", folder.path());
        assert!(succeed(&mut command).contains("browser"), "{shell}");
    }
}

#[test]
fn the_operator_sees_what_agents_asked_and_were_refused() {
    let folder = project();
    let arc = Cli::new(folder.path());
    let mut listener =
        arc.command(&["events", "--calls"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut events = std::io::BufRead::lines(std::io::BufReader::new(listener.stdout.take().unwrap()));
    events.next().unwrap().unwrap();
    arc.text(&["--as", "model", "read", "plan.md"]);
    arc.json(&["--as", "model", "read", ".hidden.md"], b"");

    let event: serde_json::Value = events.next().unwrap().unwrap().parse().unwrap();
    assert_eq!(
        (&event["type"], &event["tool"], &event["ok"]),
        (&json!("call"), &json!("read_file"), &json!(true))
    );
    let shown = arc.text(&["calls"]);
    let last = shown.lines().last().unwrap();
    assert!(
        last.contains("model  read_file  out_of_scope") && last.ends_with(r#"path=".hidden.md""#),
        "{shown}"
    );
    listener.kill().and_then(|()| listener.wait()).unwrap();
}
