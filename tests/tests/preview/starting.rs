//! From a registration to its answer.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use arc_core::tools::{RegisterTarget, StopTarget, TargetState};
use arc_core::{Access, Code};
use arc_tests::preview::{SERVER, TOOL, Web, fixture, get, server_folder, stranger, vite_folder};
use arc_tests::{Calls, Fixture, eventually, free_port, listening, static_server};
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::shown;

/// Long enough for Python to start on a busy machine, for a start that is meant to time out.
const TIMEOUT: f64 = 5.0;

#[tokio::test]
async fn pythons_own_server_starts_logs_and_stops() {
    let (fixture, port) = (fixture().await, free_port());
    let reply = fixture.agent.ok(TOOL, fixture.arguments(port, json!({"argv": static_server(port)}))).await;
    let (url, pid) = (format!("http://127.0.0.1:{port}/"), &reply["pid"]);
    let expected = json!({"name": "web", "url": url, "port": port, "pid": pid, "state": "running", "healthy": true, "restarts": 0});
    assert_eq!(reply.data, expected);
    assert_eq!(reply.text, format!("web {url} running, healthy, pid {pid}"));
    assert_eq!(json!(fixture.processes()), json!([pid]));
    assert_eq!(
        fixture.agent.ok(TOOL, json!({"action": "status"})).await.data,
        json!({"targets": [expected]})
    );

    // Python would hold this line back in a pipe.
    eventually("it logs its banner", async || fixture.logs().concat().contains("Serving HTTP")).await;
    assert_eq!(fixture.agent.ok(TOOL, json!({"action": "stop", "name": "web"})).await.text, "web stopped");
    assert!(fixture.room.targets().is_empty() && !listening(port));
    assert_eq!(fixture.events(), ["started", "healthy", "stopped"]);
}

#[tokio::test]
async fn vite_runs_under_npm_and_leaves_nothing() {
    let (fixture, port) = (Fixture::new(vite_folder()).full().await, free_port());
    let argv = ["npm", "run", "dev", "--", "--port", &port.to_string()];
    let request = fixture.request(&argv, port).env("FORCE_COLOR", "1").timeout(Duration::from_secs(60));
    let target = fixture.agent.call(request).await.unwrap();
    assert!(target.healthy && target.warnings.is_empty(), "{}", target.text);
    assert!(fixture.processes().len() >= 2);
    let banner = format!("Local:   http://localhost:{port}/");
    eventually("its banner is logged plainly", async || fixture.logs().concat().contains(&banner)).await;
    fixture.agent.call(StopTarget::new("web")).await.unwrap();
    assert!(fixture.processes().is_empty() && !listening(port));
}

#[tokio::test]
async fn vite_on_another_port_is_refused_with_that_port() {
    let (fixture, port, taken) = (Fixture::new(vite_folder()).full().await, free_port(), free_port());
    let argv = ["npm", "run", "dev", "--", "--port", &taken.to_string()];
    let error = fixture.agent.call(fixture.request(&argv, port)).await.unwrap_err();
    let cause = format!("the server listens on port {taken}, not on port {port}. Its last output:");
    assert!(error.code() == Code::StartFailed && error.message().starts_with(&cause), "{error}");
    assert!(fixture.processes().is_empty() && !listening(taken));
}

#[tokio::test]
async fn another_port_may_open_first() {
    let (fixture, port) = (fixture().await, free_port());
    let script = format!("python3 server.py --port {} & sleep 2.5; python3 server.py", free_port());
    assert!(fixture.agent.call(fixture.request(&["sh", "-c", &script], port)).await.unwrap().healthy);
}

#[tokio::test]
async fn a_taken_port_is_refused_before_anything_starts() {
    let fixture = fixture().await;
    for host in ["127.0.0.1", "::1"] {
        let port = free_port();
        let _taken = TcpListener::bind((host, port)).unwrap();
        let error = fixture.agent.call(fixture.request(&["touch", "ran"], port)).await.unwrap_err();
        assert_eq!(error.code(), Code::PortInUse);
        assert!(error.message().ends_with(&format!("(pid {})", std::process::id())), "{error}");
    }
    assert!(!fixture.folder.join("ran").exists() && fixture.events().is_empty());
    assert!(fixture.room.targets().is_empty());
}

#[tokio::test]
async fn a_listener_that_is_not_the_targets_own_is_a_warning() {
    let (fixture, port) = (fixture().await, free_port());
    let (reply, ()) = tokio::join!(fixture.agent.call(fixture.request(&["sleep", "600"], port)), async {
        fixture.until("it has started", |target| target.pid.is_some()).await;
        stranger(port);
    });
    let reply = reply.unwrap();
    let [warning] = &reply.warnings[..] else { panic!("{}", reply.text) };
    assert!(warning.contains("not the server's own") && warning.contains(&std::process::id().to_string()));
    assert!(reply.text.ends_with(&format!("\nwarning: {warning}")));
    fixture.room.stop_target("web").await.unwrap();
    assert!(listening(port));
}

#[tokio::test]
async fn the_url_is_the_address_that_answered() {
    let fixture = fixture().await;
    for (bind, host, warnings) in [("::1", "[::1]", 0), ("0.0.0.0", "127.0.0.1", 1), ("::", "127.0.0.1", 1)] {
        let port = free_port();
        let argv = ["python3", "server.py", "--bind", bind];
        let target = fixture.agent.call(fixture.request(&argv, port)).await.unwrap();
        assert_eq!(target.url, format!("http://{host}:{port}/"));
        assert_eq!(
            (target.warnings.len(), target.text.matches("all interfaces").count()),
            (warnings, warnings)
        );
        fixture.room.stop_target("web").await.unwrap();
    }
}

#[tokio::test]
async fn redirects_are_followed_within_the_origin_and_proxies_are_ignored() {
    let (fixture, outside) = (fixture().await, TcpListener::bind("127.0.0.2:0").unwrap());
    let away = format!("http://{}/", outside.local_addr().unwrap());
    let proxies = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name.into(), away.clone().into()));
    let agent = fixture.agent.clone().with_environment(std::env::vars_os().chain(proxies));
    let attempt = async |(index, path): (usize, &str)| {
        let port = free_port();
        let path = path.replace("PORT", &port.to_string()).replace("AWAY", &away);
        let more = json!({"name": format!("t{index}"), "health_path": path, "timeout_seconds": TIMEOUT});
        match agent.envelope(TOOL, fixture.arguments(port, more)).await.into_result() {
            Ok(_) => "healthy".to_owned(),
            Err(error) => error.message().lines().next().unwrap().replace(&away, "AWAY"),
        }
    };
    let paths = ["/hops/5", "/to/http://127.0.0.1:PORT/", "/a b/é?x=1#y", "/hops/6", "/to/AWAY"];
    insta::assert_snapshot!(join_all(paths.into_iter().enumerate().map(attempt)).await.join("\n"), @r"
    healthy
    healthy
    healthy
    the server was not healthy after 5 s: GET /hops/6 redirects more than 5 times. Its last output:
    the server was not healthy after 5 s: GET /to/AWAY redirects to another origin, AWAY. Its last output:
    ");
    outside.set_nonblocking(true).unwrap();
    assert!(outside.accept().is_err(), "the other host was contacted");
}

#[tokio::test]
async fn a_timeout_says_what_the_last_probe_found() {
    let fixture = fixture().await;
    let ([sick, hung], other) = ([server_folder(), server_folder()], free_port());
    sick.write("sick", "");
    hung.write("hang", "");
    let cases = [
        json!({"name": "sick", "cwd": sick.path()}),
        json!({"name": "hung", "cwd": hung.path()}),
        json!({"name": "idle", "argv": ["sleep", "600"]}),
        json!({"name": "moved", "argv": ["python3", "server.py", "--port", other.to_string()]}),
    ];
    let attempt = async |mut more: Value| {
        more["timeout_seconds"] = TIMEOUT.into();
        let port = free_port();
        shown(
            &fixture.agent.refused(TOOL, fixture.arguments(port, more)).await,
            &[(&port, "N"), (&other, "M")],
        )
    };
    insta::assert_snapshot!(join_all(cases.map(attempt)).await.join("\n\n"), @r"
    start_failed: the server was not healthy after 5 s: GET / answered 500. Its last output:
      | serving
    hint: probe another page with `health_path`; if it is slow, give it time with timeout_seconds 600 and wait_seconds 45

    start_failed: the server was not healthy after 5 s: GET / got no answer. Its last output:
      | serving
    hint: probe another page with `health_path`; if it is slow, give it time with timeout_seconds 600 and wait_seconds 45

    start_failed: the server was not healthy after 5 s: nothing listens on port N. It printed nothing
    hint: check that it is told this port; if it is slow, give it time with timeout_seconds 600 and wait_seconds 45

    start_failed: the server listens on port M, not on port N. Its last output:
      | serving
    hint: tell the server its port (Vite: --port N --strictPort); or take the one that it chose with port M; if it opens its port later, give it time with timeout_seconds 600 and wait_seconds 45
    ");
    assert!(fixture.room.targets().is_empty() && fixture.processes().is_empty());
}

#[tokio::test]
async fn each_way_of_not_running_has_its_own_message() {
    let fixture = fixture().await;
    fixture.folder.write("crlf.sh", "#!/bin/sh\r\n");
    std::fs::set_permissions(fixture.folder.join("crlf.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut messages = Vec::new();
    for argv in [
        &["sh", "-c", "echo out; echo err >&2; exit 3"][..],
        &["sh", "-c", "kill -SEGV $$"],
        &["sh", "-c", "setsid sleep 600 & echo started"],
        &["no-such-program"],
        &["/no such/program"],
        &["python3 -m http.server"],
        &["./server.py --port 1"],
        &["NODE_ENV=test npm start"],
        &["server.py"],
        &["./server.py"],
        &["./crlf.sh"],
    ] {
        // Any of them that waited for its timeout would hang the test.
        let request = fixture.request(argv, free_port()).timeout(Duration::from_secs(3600));
        messages.push(shown(&fixture.agent.call(request).await.unwrap_err(), &[(&" (core dumped)", "")]));
        assert!(fixture.room.targets().is_empty() && fixture.processes().is_empty());
    }
    insta::assert_snapshot!(messages.join("\n\n"), @r#"
    start_failed: the command exited with status 3. Its last output:
      | out
      | err
    hint: fix what the logs show, then start it again

    start_failed: the command was killed by signal 11 (SIGSEGV). It printed nothing
    hint: fix what the logs show, then start it again

    start_failed: the command detached: it exited with status 0 while its children went on. Its last output:
      | started
    hint: run the server in the foreground, with no & or daemon flag; nothing was left running

    start_failed: the program "no-such-program" was not found
    hint: check its name, install it, or give its path; the PATH is the caller's

    start_failed: the program "/no such/program" was not found
    hint: check its name, install it, or give its path; the PATH is the caller's

    start_failed: the program is a whole command line, "python3 -m http.server", and no shell splits it
    hint: give each word as an item of its own, as in ["npm", "run", "dev"]

    start_failed: the program is a whole command line, "./server.py --port 1", and no shell splits it
    hint: give each word as an item of its own, as in ["npm", "run", "dev"]

    start_failed: the command starts by setting a variable, which only a shell would understand
    hint: start the command with the program; set the variable with `env`

    start_failed: the program "server.py" is in the server's folder, but not on the PATH
    hint: call it ./server.py

    start_failed: "./server.py" is not an executable file
    hint: make it executable, or start the command with its interpreter

    start_failed: "./crlf.sh" exists, but the interpreter that it names does not
    hint: check its #! line, also for a Windows line ending
    "#);
}

#[tokio::test]
async fn the_target_gets_its_callers_environment_and_an_open_stdin() {
    let (fixture, port) = (fixture().await, free_port());
    let script = fixture.folder.join("bin/only-on-the-callers-path");
    fixture.folder.write("bin/only-on-the-callers-path", "#!/bin/sh\nexec python3 server.py\n");
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", fixture.folder.join("bin").display(), std::env::var("PATH").unwrap());
    let caller = [("PATH", &*path), ("KEPT", "caller"), ("SET", "caller"), ("PORT", "1"), ("PWD", "/")];
    let request = fixture.request(&["only-on-the-callers-path"], port).env("SET", "a=b c").env("EMPTY", "");
    let target = fixture.agent.clone().with_environment(caller).call(request).await.unwrap();

    let facts: Value = serde_json::from_str(&get(port, "/facts")).unwrap();
    assert_eq!((&facts["pid"], &facts["stdin_is_open"]), (&json!(target.pid), &json!(true)));
    let variables =
        ["KEPT", "SET", "EMPTY", "PORT", "PWD", "CARGO_MANIFEST_DIR"].map(|n| &facts["environment"][n]);
    assert_eq!(
        json!(variables),
        json!(["caller", "a=b c", "", port.to_string(), fixture.folder.path(), null])
    );
}

#[tokio::test]
async fn the_same_target_is_returned_and_another_is_refused() {
    let (fixture, port) = (fixture().await, free_port());
    let first = fixture.agent.ok(TOOL, fixture.arguments(port, json!({"env": ["A=1", "B=2"]}))).await;
    let same = json!({"env": ["B=2", "A=1"], "cwd": fixture.folder.join("."), "health_path": "/", "timeout_seconds": 9});
    assert_eq!(fixture.room.agent("other").ok(TOOL, fixture.arguments(port, same)).await, first);

    let error = fixture.agent.refused(TOOL, fixture.arguments(free_port(), json!({}))).await;
    insta::assert_snapshot!(shown(&error, &[]), @r#"
    name_taken: the target "web" exists, and differs in port, env
    hint: choose another name, or stop it first with `arc_preview_target` action "stop" and name "web"
    "#);
    let error = fixture.agent.refused(TOOL, fixture.arguments(port, json!({"name": "api"}))).await;
    insta::assert_snapshot!(shown(&error, &[(&port, "N")]), @r#"
    port_in_use: port N belongs to the target "web"
    hint: choose another port, or stop that target with `arc_preview_target` action "stop" and name "web"
    "#);
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_registrations_start_one_process() {
    let (fixture, elsewhere) = (fixture().await, server_folder());
    let other_room = fixture.host.room(elsewhere.path()).unwrap();
    other_room.set_access(Access::Full).await.unwrap();
    let race = async |requests: [(&arc_core::Room, &str, u16); 2]| {
        let calls = requests.map(|(room, name, port)| {
            let (agent, request) =
                (room.agent("racer"), RegisterTarget::new(name, fixture.folder.path(), SERVER, port));
            tokio::spawn(async move { agent.call(request).await.err().map(|error| error.code()) })
        });
        join_all(calls).await.into_iter().filter_map(Result::unwrap).collect::<Vec<_>>()
    };
    let ([a, b, c, d, e], room) = ([(); 5].map(|()| free_port()), &fixture.room);
    assert_eq!(race([(room, "same", a), (room, "same", a)]).await, []);
    assert_eq!(race([(room, "name", b), (room, "name", c)]).await, [Code::NameTaken]);
    assert_eq!(race([(room, "one", d), (room, "two", d)]).await, [Code::PortInUse]);
    assert_eq!(race([(room, "here", e), (&other_room, "there", e)]).await, [Code::PortInUse]);
    assert_eq!(fixture.processes().len(), 4);
}

#[tokio::test]
async fn a_start_goes_on_while_anyone_waits_for_it() {
    let (fixture, port) = (fixture().await, free_port());
    fixture.folder.write("sick", "");
    let register = || fixture.agent.call(fixture.request(&SERVER, port));
    let mut second = std::pin::pin!(register());
    tokio::select! {
        _ = async { tokio::join!(register(), &mut second) } => panic!("it is not healthy yet"),
        () = eventually("it listens", async || listening(port)) => {}
    }
    std::fs::remove_file(fixture.folder.join("sick")).unwrap();
    assert_eq!(second.await.unwrap().state, TargetState::Running);
    assert_eq!(fixture.events(), ["started", "healthy"]);
}

#[tokio::test]
async fn a_room_has_at_most_sixteen_targets() {
    let fixture = fixture().await;
    let sleeper = |index| RegisterTarget::new(format!("t{index}"), "/", ["sleep", "600"], free_port());
    let refusal = async {
        eventually("all have started", async || fixture.room.targets().len() == 16).await;
        fixture.agent.call(sleeper(16)).await.unwrap_err()
    };
    tokio::select! {
        _ = join_all((0..16).map(|index| fixture.agent.call(sleeper(index)))) => panic!("they never listen"),
        error = refusal => assert_eq!(error.code(), Code::TooLarge),
    }
    eventually("the cancelled starts are undone", async || fixture.room.targets().is_empty()).await;
}
