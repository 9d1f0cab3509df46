//! A sealed room's browser reaches what its targets do, and nothing more.

use arc_core::tools::{Expect, OpenPage, RegisterTarget, RunFlow, SaveFlow};
use arc_core::{Access, Code, Host, Room};
use arc_tests::browser::{Site, Tab, on_path};
use arc_tests::{Calls, Folder, free_port, static_server};
use serde_json::json;

use crate::boundary::{Forbidden, ROUTES};

/// Serves the room's folder from inside its seal.
async fn serve(room: &Room) -> u16 {
    let port = free_port();
    room.agent("tester")
        .call(RegisterTarget::new("web", room.workspace(), static_server(port), port))
        .await
        .unwrap();
    port
}

async fn tab(program: &str, files: &[(&str, &str)]) -> Tab {
    let mut tab = Tab::on(Host::builder().chrome(on_path(program)), Folder::with(files)).await;
    tab.fixture = tab.fixture.sealed().await;
    tab
}

/// Its title says of each address in its query whether it answered.
const FETCHER: &str = "<!doctype html><script>
    const ask = (host) => fetch(`http://${host}/`, {mode: 'no-cors', cache: 'no-store'}).then(() => 'yes', () => 'no');
    Promise.all(location.search.slice(1).split(',').map(ask)).then((all) => document.body.append(`got ${all}.`));
    </script><body>";

async fn it_reaches_the_rooms_targets_and_its_reach(program: &str) {
    let tab = tab(program, &[("index.html", FETCHER)]).await;
    let elsewhere = Folder::empty();
    let theirs = tab.neighbour(elsewhere.path(), Access::Sealed).await;
    let (own, other, outside) = (serve(&tab.room).await, serve(&theirs).await, tab.site.port);
    let (service, forbidden) = (Site::serve(tab.folder.path()).await, Forbidden::new());
    let hosts = [own, service.port, outside, other].map(|port| format!("127.0.0.1:{port}")).join(",");
    let url = format!("http://localhost:{own}/?{hosts},localhost:{outside},{}", forbidden.host());
    let answers = async |expected: &str| {
        let page = tab.ok(OpenPage::new(&url)).await;
        tab.agent.ok("arc_browser_act", json!({"action": "expect", "text": expected, "seconds": 60})).await;
        assert!(!page.text.contains("SOCKS"), "{}", page.text);
    };
    answers("got yes,no,no,no,no,no.").await;
    tab.room.update(|settings| settings.reach.push(service.port)).await.unwrap();
    answers("got yes,yes,no,no,no,no.").await;
    tab.ok(OpenPage::new(service.url("status/200"))).await;
    tab.room.update(|settings| settings.reach.clear()).await.unwrap();
    answers("got yes,no,no,no,no,no.").await;
    assert!(!forbidden.was_reached());

    for port in [outside, other] {
        let error = tab.refused(OpenPage::new(format!("http://127.0.0.1:{port}/"))).await;
        assert_eq!(error.code(), Code::UrlRefused);
        assert_eq!(error.message(), format!("this room is sealed, and none of its targets has port {port}"));
    }
}

#[tokio::test]
async fn the_headless_shell_reaches_the_rooms_targets_and_its_reach() {
    it_reaches_the_rooms_targets_and_its_reach("chromium-headless-shell").await;
}

#[tokio::test]
async fn the_full_browser_reaches_the_rooms_targets_and_its_reach() {
    it_reaches_the_rooms_targets_and_its_reach("chromium").await;
}

/// An unsealed room's browser would reach these ports, since they are on 127.0.0.1.
#[tokio::test]
async fn no_route_arrives_at_another_port_of_loopback() {
    let worker = "fetch(location.search.slice(1), {mode: 'no-cors'})";
    let tab =
        tab("chromium-headless-shell", &[("routes.js", include_str!("routes.js")), ("worker.js", worker)])
            .await;
    let [leaving, staying @ ..] = ROUTES
        .map(|names| names.split(' ').map(|route| (route, Forbidden::on("127.0.0.1"))).collect::<Vec<_>>());
    let staying: Vec<_> = staying.into_iter().flatten().collect();
    // The routes that leave the page as it is are all taken at once.
    let batches: Vec<_> = leaving.chunks(1).chain([&staying[..]]).collect();
    for batch in &batches {
        let script: String =
            batch.iter().map(|(route, to)| format!("take('{route}', '{}');", to.host())).collect();
        let body = format!("<script src=routes.js></script><button onclick=\"{script}\">Go</button>");
        tab.publish(&format!("{}.html", batch[0].0), &body);
    }
    let port = serve(&tab.room).await;
    for batch in &batches {
        tab.ok(OpenPage::new(format!("http://127.0.0.1:{port}/{}.html", batch[0].0))).await;
        tab.agent.envelope("arc_browser_act", json!({"action": "click", "on": "button"})).await;
    }
    // Chromium reports too little of some routes to wait for, so they are given time.
    tab.agent.ok("arc_browser_act", json!({"action": "wait", "seconds": 2})).await;
    let failed = tab.agent.ok("arc_browser_inspect", json!({"what": "requests", "find": "failed"})).await;
    assert!(failed.text.contains("ERR_CONNECTION_REFUSED"), "{}", failed.text);
    let all = leaving.iter().chain(&staying);
    let arrived: Vec<_> = all.filter(|(_, to)| to.was_reached()).map(|(route, _)| route).collect();
    assert!(arrived.is_empty(), "{arrived:?}");
}

#[tokio::test]
async fn a_flow_starts_its_target_in_the_seal_and_gets_no_variable_of_its_callers() {
    let tab = tab("chromium-headless-shell", &[("a.txt", ""), (".env", "")]).await;
    let port = free_port();
    let request = RegisterTarget::new("web", tab.folder.path(), static_server(port), port);
    for (name, request) in [("plain", request.clone()), ("keyed", request.env("API_TOKEN", "dummy-4711"))] {
        tab.ok(OpenPage::new(&tab.ok(request).await.url)).await;
        tab.ok(Expect::new().on("link").count(1)).await;
        tab.ok(SaveFlow::new(name)).await;
        tab.room.stop_target("web").await.unwrap();
    }
    let variables = std::env::vars_os().chain([("API_TOKEN".into(), "dummy-4711".into())]);
    let agent = tab.agent.clone().with_environment(variables);
    let run = async |name| agent.call(RunFlow::new(name)).await.unwrap();
    assert!(run("plain").await.runs[0].passed);
    let keyed = run("keyed").await;
    assert!(!keyed.runs[0].passed && keyed.text.contains("passes on none of the caller's"), "{}", keyed.text);
}
