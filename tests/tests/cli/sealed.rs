//! Sealing from the command line.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use arc_tests::cli::Cli;
use arc_tests::preview::processes_in;
use arc_tests::probe::{self, ABSENT, Probe};
use arc_tests::{Folder, eventually, free_port, kill, listening, succeed};
use serde_json::json;

/// Runs `arc` as a user whose only toolchain is the nvm in `home`, and who has the system's Python.
fn as_user(arc: &Cli, home: &Folder, words: &str) -> String {
    let system = succeed(Command::new("getconf").arg("PATH"));
    let search_path = format!("{}:{}", home.join(".nvm/versions/node/v22/bin").display(), system.trim());
    let mut command = arc.command(&words.split(' ').collect::<Vec<_>>());
    succeed(command.env_clear().env("ARC_HOME", &arc.home).env("HOME", home.path()).env("PATH", search_path))
}

#[tokio::test]
async fn toolchains_are_saved_visibly_and_shared_without_their_credentials() {
    let (program, npmrc) = (".nvm/versions/node/v22/bin/serve", ".nvm/versions/node/v22/etc/npmrc");
    let home =
        Folder::with(&[(program, "#!/bin/sh\nexec python3 probe.py"), (npmrc, "dummy"), ("sdk/a", "a")]);
    std::fs::set_permissions(home.join(program), PermissionsExt::from_mode(0o755)).unwrap();
    let (folder, port) = (probe::folder(&[(".env", "dummy")]), free_port());
    let (arc, database) = (Cli::new(folder.path()), probe::echo("127.0.0.1"));
    let shown = as_user(&arc, &home, &format!("room set --access sealed --reach {database} --share ~/sdk"));
    let shown = shown.replace(home.path().to_str().unwrap(), "~").replace(&database.to_string(), "PORT");
    let lines: Vec<_> = shown.lines().skip_while(|line| !line.starts_with("reach")).collect();
    assert_eq!(lines, ["reach         PORT", "share         ~/sdk", "              ~/.nvm"]);

    as_user(&arc, &home, &format!("preview start web --port {port} -- serve"));
    let probe = Probe { port };
    assert_eq!(probe.read(home.join(npmrc).display()), ABSENT);
    assert_eq!(probe.ask("unix", arc.home.join("daemon.sock").display()), ABSENT);
    assert_eq!(probe.ask("variable", "ARC_HOME"), "refused KeyError");
    assert!(probe.reaches(database));

    as_user(&arc, &home, &format!("room set --unreach {database} --unshare ~/sdk --share .env"));
    assert_eq!([probe.read(".env"), probe.read(home.join("sdk/a").display())], ["ok dummy", ABSENT]);
    let room = arc.data(&["room", "show"]);
    assert_eq!(
        (&room["reach"], &room["share"]),
        (&json!([]), &json!([home.join(".nvm"), folder.join(".env")]))
    );

    kill(arc.daemon_pid().unwrap());
    eventually("all has gone", async || processes_in(folder.path()).is_empty() && !listening(port)).await;
}

/// Runs a script in a user namespace of its own, in which no further one can be made. The machine's limit stays.
fn without_user_namespaces(arc: &Cli, script: &str) -> String {
    let script = format!(
        r#"echo 0 >/proc/sys/user/max_user_namespaces || exit; exec 2>&1; arc() {{ "$0" "$@"; }}; {script}; arc daemon stop"#
    );
    let mut command = Command::new("unshare");
    command.args(["--user", "--map-root-user", "sh", "-c", &script]).arg(&arc.program);
    succeed(command.current_dir(&arc.folder).env("ARC_HOME", &arc.home).env("ARC_CHROME", "/no/browser"))
}

#[test]
fn where_sealing_is_impossible_it_is_refused_and_nothing_runs() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    let said = without_user_namespaces(&arc, "arc room set --access sealed; arc doctor");
    assert_eq!(said.matches("sealing is not possible on this machine").count(), 2, "{said}");
    assert_eq!(said.matches("user.max_user_namespaces").count(), 2, "{said}");
    assert!(said.contains("[unsupported]") && said.contains("warn  sealing"), "{said}");
    assert_eq!(arc.data(&["room", "show"])["access"], "safe");

    // The room was sealed while that was possible.
    arc.text(&["room", "set", "--access", "sealed"]);
    arc.text(&["daemon", "stop"]);
    let start = format!("arc preview start web --port {} -- touch ran; arc doctor", free_port());
    let said = without_user_namespaces(&arc, &start);
    assert!(said.contains("[unsupported]") && said.contains("FAIL  sealing"), "{said}");
    assert!(!folder.join("ran").exists());
}
