//! Terminals and pipes.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use arc_tests::cli::Cli;
use arc_tests::{Folder, eventually, free_port, succeed};

/// What a terminal shows of a command, through `script`.
fn on_a_terminal(arc: &Cli, line: &str) -> String {
    let mut script = Command::new("script");
    script
        .args(["-qec", line, "/dev/null"])
        .current_dir(&arc.folder)
        .env("ARC", &arc.program)
        .env("ARC_HOME", &arc.home);
    succeed(script.env("TERM", "xterm").env("SHELL", "/bin/sh").env_remove("NO_COLOR"))
}

#[test]
fn colour_is_for_a_terminal_and_a_documents_escapes_are_not() {
    let folder = Folder::with(&[("a.md", "plain \x1b]0;title\x07\n")]);
    let arc = Cli::new(folder.path());
    assert_eq!(arc.text(&["read", "a.md"]), "a.md\n1: plain \x1b]0;title\x07\n");
    let shown = on_a_terminal(&arc, r#""$ARC" read a.md"#);
    assert!(shown.contains("\x1b[32m1:") && !shown.contains("\x1b]"), "{shown:?}");
    assert!(!on_a_terminal(&arc, r#"NO_COLOR=1 "$ARC" read a.md"#).contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = Folder::with(&[("long.md", &"words\n".repeat(100))]);
    let arc = Cli::new(folder.path());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = arc.command(&["read", "long.md"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && !String::from_utf8(output.stderr).unwrap().contains("rror"));
}

#[tokio::test]
async fn a_listener_whose_reader_has_gone_stops_counting() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    let mut listener = arc.command(&["events"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(listener.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().starts_with(r#"{"type":"listening""#));
    assert_eq!(arc.data(&["ui", "open-room"])["delivered"], 1);
    assert!(lines.next().unwrap().unwrap().contains(r#""verb":"open_room""#));
    drop(lines);
    assert!(listener.wait().unwrap().success());
    eventually("nobody listens", async || arc.data(&["ui", "open-room"])["delivered"] == 0).await;
}

#[test]
fn a_slow_command_shows_progress_on_stderr() {
    let (folder, port) = (Folder::empty(), free_port().to_string());
    let arc = Cli::new(folder.path());
    arc.text(&["room", "set", "--access", "full"]);
    let slow = "sleep 2; exec python3 -m http.server $PORT --bind 127.0.0.1";
    let output = arc.run(&["preview", "start", "slow", "--port", &port, "--", "sh", "-c", slow], b"");
    assert!(output.status.success() && output.stderr.starts_with(b"arc: "), "{output:?}");
}

#[test]
fn no_output_lets_controls_or_direction_overrides_reach_a_terminal() {
    const TRICKS: &str = "A\u{9b}31mB\u{202e}C\u{2066}D\u{7f}";
    let is_clean = |shown: &str| !shown.contains(['\u{9b}', '\u{202e}', '\u{2066}', '\u{7f}']);
    let folder = Folder::with(&[("a.md", TRICKS)]);
    let arc = Cli::new(folder.path());
    let mut listener = arc.command(&["events"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut events = BufReader::new(listener.stdout.take().unwrap()).lines();
    events.next().unwrap().unwrap();
    arc.text(&["room", "post", TRICKS]);
    for json in [events.next().unwrap().unwrap(), arc.text(&["--json", "read", "a.md"])] {
        assert!(
            is_clean(&json) && json.parse::<serde_json::Value>().unwrap().to_string().contains(TRICKS),
            "{json}"
        );
    }
    listener.kill().and_then(|()| listener.wait()).unwrap();

    for line in
        [r#""$ARC" read a.md"#, r#"NO_COLOR=1 "$ARC" room timeline"#, r#""$ARC" read "$(cat a.md)" || true"#]
    {
        let shown = on_a_terminal(&arc, line);
        assert!(is_clean(&shown) && shown.contains("31mB"), "{shown:?}");
    }
}
