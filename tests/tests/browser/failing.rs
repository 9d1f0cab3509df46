//! Frozen pages, killed browsers, and the ends of a session.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use arc_core::event::{EventKind, SessionEnd};
use arc_core::tools::{Click, CloseBrowser, Expect, OpenPage, Snapshot, Wait};
use arc_core::{Access, Code, Host};
use arc_tests::browser::{Tab, on_path, ref_of, tree};
use arc_tests::cli::Cli;
use arc_tests::preview::processes_in;
use arc_tests::{Folder, eventually, kill};
use listeners::{Protocol, SocketState};

const FREEZER: &str = "<button onclick='for(;;);'>Freeze</button>";

/// The scratch folders of the drivers that were started for a caller with this `ARC_TEST` variable.
pub fn scratch_folders(mark: &Path) -> Vec<PathBuf> {
    let marked = |process: &PathBuf| {
        let variables = std::fs::read(process.join("environ")).unwrap_or_default();
        memchr::memmem::find(&variables, format!("ARC_TEST={}\0", mark.display()).as_bytes()).is_some()
            && std::fs::read(process.join("comm")).is_ok_and(|name| name == b"chromedriver\n")
    };
    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    processes.filter(marked).filter_map(|process| std::fs::read_link(process.join("cwd")).ok()).collect()
}

/// A tab with an open page, and the folder in which its browser's processes run and keep their files.
async fn watched() -> (Tab, PathBuf) {
    let mut tab = Tab::new().await;
    let mark = ("ARC_TEST".into(), tab.folder.path().into());
    tab.fixture.agent = tab.agent.clone().with_environment(std::env::vars_os().chain([mark]));
    tab.show("Open").await;
    let [scratch] = scratch_folders(tab.folder.path()).try_into().unwrap();
    assert!(processes_in(&scratch).len() >= 3);
    (tab, scratch)
}

fn is_gone(scratch: &Path) -> bool {
    let deleted = PathBuf::from(format!("{} (deleted)", scratch.display()));
    !scratch.exists() && processes_in(scratch).is_empty() && processes_in(&deleted).is_empty()
}

#[tokio::test]
async fn a_frozen_page_times_out_delays_nobody_and_the_next_open_works() {
    let tab = Tab::new().await;
    let other = tab.room.agent("other");
    other.call(OpenPage::new(tab.publish("calm.html", "Calm"))).await.unwrap();
    let page = tab.show(FREEZER).await;
    let mut frozen = Box::pin(tab.refused(Click::new(ref_of(&page, "Freeze"))));
    tokio::select! {
        _ = &mut frozen => panic!("the other agent had to wait"),
        calm = other.call(Wait::new(Duration::from_secs(1))) => assert_eq!(calm.unwrap().title, "calm.html"),
    }
    assert_eq!(frozen.await.code(), Code::Timeout);
    assert_eq!(
        tab.refused(OpenPage::new(tab.publish("loop.html", "<script>for(;;);</script>"))).await.code(),
        Code::Timeout
    );
    assert_eq!(tree(&*tab.show("Fresh").await), "\"Fresh\"");
}

#[tokio::test]
async fn a_busy_page_times_out_and_keeps_its_session() {
    let tab = Tab::new().await;
    // It is busy until the test has seen the timeout.
    tab.show(
        "<input aria-label=Draft value=kept><button onclick=\"let request;
        do { request = new XMLHttpRequest(); request.open('GET', 'go', false); request.send();
          if (request.status != 200) { request.open('GET', '/after/300', false); request.send(); request = null }
        } while (!request); this.after('Finished')\">Crunch</button>",
    )
    .await;
    assert_eq!(tab.refused(Click::new("button")).await.code(), Code::Timeout);
    tab.folder.write("go", "");
    tab.ok(Expect::new().on(r#"textbox value "kept""#).text("Finished").at_most(Duration::from_secs(60)))
        .await;
}

#[tokio::test]
async fn a_killed_browser_or_driver_is_reported_and_replaced() {
    for victim in ["chromedriver", "--remote-debugging-pipe", "--type=renderer"] {
        let (tab, scratch) = watched().await;
        let is_victim = |pid: &u32| {
            let command = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            String::from_utf8_lossy(&command).contains(victim)
        };
        // One may have gone with another.
        for pid in processes_in(&scratch).into_iter().filter(is_victim) {
            let _ = std::panic::catch_unwind(|| kill(pid));
        }
        assert_eq!(
            tab.refused(Wait::new(Duration::from_secs(5))).await.code(),
            Code::BrowserCrashed,
            "{victim}"
        );
        assert_eq!(tree(&*tab.show("Fresh").await), "\"Fresh\"");
        assert!(is_gone(&scratch));
    }
}

#[tokio::test]
async fn no_agent_and_no_page_can_shut_a_driver_down() {
    let (tab, scratch) = watched().await;
    let family = processes_in(&scratch);
    let sockets = listeners::get_all()
        .unwrap()
        .into_iter()
        .filter(|socket| socket.protocol == Protocol::TCP && socket.state == SocketState::Listen);
    let port =
        sockets.filter(|socket| family.contains(&socket.process.pid)).map(|own| own.socket.port()).next();
    let url = format!("http://127.0.0.1:{}/shutdown", port.unwrap());
    let page = tab.publish("page.html", &format!("<img src={url} onerror=\"document.title='failed'\">"));
    for agent in [tab.agent.clone(), tab.room.agent("other")] {
        assert_eq!(agent.call(OpenPage::new(&url)).await.unwrap_err().code(), Code::UrlRefused);
        let seen = agent.call(OpenPage::new(&page)).await.unwrap();
        assert_eq!((&*seen.title, &seen.blocked), ("failed", &vec![url.clone()]));
    }
    tab.look().await;
}

#[tokio::test]
async fn a_cancelled_action_ends_the_snapshot_and_keeps_the_session() {
    let tab = Tab::new().await;
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = silent.local_addr().unwrap();
    let page = tab.show(&format!("<button onclick=\"fetch('http://{address}')\">Slow</button>")).await;
    let click = Click::new(ref_of(&page, "Slow"));
    let _request = tokio::select! {
        request = silent.accept() => request.unwrap(),
        reply = tab.agent.call(click.clone()) => panic!("it ended before it was cancelled: {reply:?}"),
    };
    assert_eq!(tab.refused(click).await.code(), Code::StaleRef);
    assert!(tree(&*tab.look().await).contains("Slow"));
}

#[tokio::test]
async fn agents_share_no_cookies_and_no_session() {
    let tab = Tab::new().await;
    let other = tab.room.agent("other");
    let url = tab.publish(
        "jar.html",
        "<script>document.title = `[${document.cookie}]`; document.cookie = 'a=1'</script>",
    );
    tab.ok(OpenPage::new(&url)).await;
    assert!(!other.call(CloseBrowser::new()).await.unwrap().closed);
    assert_eq!(other.call(Snapshot::new()).await.unwrap_err().code(), Code::NoSession);
    assert_eq!(other.call(OpenPage::new(&url)).await.unwrap().title, "[]");
    assert_eq!(tab.ok(OpenPage::new(&url)).await.title, "[a=1]");
}

#[tokio::test]
async fn the_limit_names_only_this_rooms_holders_and_closes_nobody() {
    let tab = Tab::on(Host::builder().max_sessions(1), Folder::empty()).await;
    let open = OpenPage::new(&tab.show("Mine").await.url);
    let refusal = tab.room.agent("late").call(open.clone()).await.unwrap_err();
    assert!(refusal.code() == Code::SessionLimit && refusal.message().contains("tester"), "{refusal}");
    let folder = Folder::empty();
    let room = tab.host.room(folder.path()).unwrap();
    room.set_access(Access::Full).await.unwrap();
    assert!(!room.agent("late").call(open.clone()).await.unwrap_err().message().contains("tester"));
    tab.look().await;
    tab.ok(CloseBrowser::new()).await;
    room.agent("late").call(open).await.unwrap();
}

#[tokio::test]
async fn an_idle_session_ends_with_an_event() {
    let tab = Tab::on(Host::builder().session_idle_limit(Duration::from_secs(2)), Folder::empty()).await;
    tab.show("Forgotten").await;
    let idled = |kind| matches!(kind, EventKind::SessionClosed { reason: SessionEnd::Idle, .. });
    eventually("it was closed", async || tab.room.timeline().into_iter().any(|event| idled(event.kind)))
        .await;
    assert_eq!(tab.refused(Snapshot::new()).await.code(), Code::NoSession);
}

#[tokio::test]
async fn nothing_is_left_when_an_ending_returns() {
    for ending in ["close", "operator", "agent", "safe", "room", "shutdown"] {
        let (tab, scratch) = watched().await;
        match ending {
            "close" => assert!(tab.ok(CloseBrowser::new()).await.closed),
            "operator" => tab.room.close_session("tester").await.unwrap(),
            "agent" => tab.room.end_agent("tester").await,
            "safe" => tab.room.set_access(Access::Safe).await.unwrap(),
            "room" => tab.room.remove().await.unwrap(),
            _ => tab.host.shutdown().await,
        }
        assert!(is_gone(&scratch) && tab.room.sessions().is_empty(), "{ending}");
    }
}

#[tokio::test]
async fn a_downgrade_ends_a_browser_that_is_starting() {
    let tab = Tab::new().await;
    let downgrade = async {
        eventually("it began to start", async || !tab.room.sessions().is_empty()).await;
        tab.room.set_access(Access::Safe).await.unwrap();
        assert!(tab.host.is_idle());
    };
    let (refusal, ()) = tokio::join!(tab.refused(OpenPage::new(tab.site.url("after/5000"))), downgrade);
    assert_eq!(refusal.code(), Code::FullAccessRequired);
}

#[tokio::test]
async fn nothing_outlives_a_dropped_host() {
    let (tab, scratch) = watched().await;
    drop(tab);
    eventually("the browser went", async || is_gone(&scratch)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_outlives_a_killed_host() {
    let tab = Tab::new().await;
    let cli = Cli::new(tab.folder.path());
    cli.text(&["room", "set", "--access", "full"]);
    let mut open = cli.command(&["browser", "open", &tab.publish("page.html", "Open")]);
    arc_tests::succeed(open.env("ARC_TEST", tab.folder.path()));
    let [scratch] = scratch_folders(tab.folder.path()).try_into().unwrap();
    kill(cli.daemon_pid().unwrap());
    eventually("the browser went", async || is_gone(&scratch)).await;
}

/// A script that tells the real program's version, and otherwise runs `body` with that program in `$real`.
fn stand_in(folder: &Folder, program: &str, body: &str) -> PathBuf {
    let real = on_path(program).display().to_string();
    folder
        .write(program, format!("#!/bin/sh\nreal={real}\n[ \"$1\" = --version ] && exec $real $1\n{body}\n"));
    std::fs::set_permissions(folder.join(program), PermissionsExt::from_mode(0o755)).unwrap();
    folder.join(program)
}

/// A tab whose driver picks this port in its first starts, and lists every start's folder in `starts`.
async fn with_unlucky_driver(port: u16, unlucky_starts: usize) -> Tab {
    let folder = Folder::empty();
    let starts = folder.join("starts").display().to_string();
    let body = format!(
        "pwd >>{starts}\n[ $(wc -l <{starts}) -le {unlucky_starts} ] && exec $real --port={port}\nexec $real \"$@\""
    );
    Tab::on(Host::builder().chromedriver(stand_in(&folder, "chromedriver", &body)), folder).await
}

#[tokio::test]
async fn a_driver_that_picks_a_taken_port_is_started_again_but_not_for_ever() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let gone = |tab: &Tab| -> Vec<bool> {
        let starts = std::fs::read_to_string(tab.folder.join("starts")).unwrap();
        starts.lines().map(|scratch| is_gone(scratch.as_ref())).collect()
    };

    let tab = with_unlucky_driver(port, 2).await;
    assert!(tree(&*tab.show("Open").await).contains("Open"));
    assert_eq!(gone(&tab)[..2], [true, true]);

    let tab = with_unlucky_driver(port, 100).await;
    let refusal = tab.refused(OpenPage::new(tab.site.url(""))).await;
    assert!(
        refusal.code() == Code::BrowserCrashed && refusal.message().contains("no free port"),
        "{refusal}"
    );
    assert_eq!(gone(&tab), [true; 8]);
    assert!(tab.host.is_idle());
}

#[tokio::test]
async fn a_browser_that_dies_as_it_starts_is_quoted_and_not_called_missing() {
    let folder = Folder::empty();
    let tab =
        Tab::on(Host::builder().chrome(stand_in(&folder, "chromium", "echo No display >&2")), folder).await;
    let refusal = tab.refused(OpenPage::new(tab.site.url(""))).await;
    assert!(refusal.code() == Code::BrowserCrashed && refusal.message().contains("No display"), "{refusal}");
}

#[test]
fn doctor_starts_the_browser_and_names_the_remedy_for_how_it_dies() {
    let folder = Folder::empty();
    let arc = Cli::new(folder.path());
    for (last_words, remedy) in
        [("FATAL: No usable sandbox!", "chromium-sandbox"), ("No display", "ARC_CHROME")]
    {
        let chrome = stand_in(&folder, "chromium", &format!("echo '{last_words}' >&2"));
        let report = arc.command(&["doctor"]).env("ARC_CHROME", chrome).output().unwrap().stderr;
        let report = String::from_utf8(report).unwrap();
        assert!(report.contains("FAIL  browser") && report.contains(remedy), "{report}");
        assert!(!report.contains("arc doctor"), "{report}");
    }
}

#[tokio::test]
async fn a_missing_browser_says_how_to_install_one() {
    for host in [Host::builder().chrome("/no/such/chrome"), Host::builder().chromedriver("false")] {
        let tab = Tab::on(host, Folder::empty()).await;
        let refusal = tab.refused(OpenPage::new(tab.site.url(""))).await;
        assert!(
            refusal.code() == Code::BrowserMissing && refusal.hint().unwrap().contains("install"),
            "{refusal}"
        );
        assert!(tab.host.is_idle());
    }
}
