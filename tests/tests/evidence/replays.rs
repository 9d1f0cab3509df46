//! Saving what an agent did, and running it again.

use arc_core::flow::{Flow, Run};
use arc_core::tools::*;
use arc_core::{Code, Host};
use arc_tests::browser::{Tab, ref_of};
use arc_tests::preview::Web;
use arc_tests::{Calls, Fixture, Folder, free_port, listening, static_server};
use serde_json::json;

use crate::support::*;

const NOTES: &str = include_str!("notes.html");

async fn run(fixture: &Fixture, name: &str) -> (Run, String) {
    let Reply { mut data, text, .. } = fixture.agent.call(RunFlow::new(name)).await.unwrap();
    (data.runs.remove(0), text)
}

fn last_ref(page: &WebPage) -> &str {
    arc_tests::browser::tree(page).split_whitespace().rfind(|word| word.starts_with("@e")).unwrap()
}

#[tokio::test]
async fn what_was_done_by_refs_replays_and_shows_what_has_changed() {
    let fixture = Fixture::new(Folder::with(&[("web/index.html", NOTES)])).full().await;
    let (agent, folder, [port, other]) = (&fixture.agent, &fixture.folder, [free_port(), free_port()]);
    let web = RegisterTarget::new("web", folder.join("web"), static_server(port), port);
    agent.call(web.env("MODE", "test").env("API_TOKEN", "dummy-4711")).await.unwrap();
    agent.call(RegisterTarget::new("docs", folder.path(), static_server(other), other)).await.unwrap();

    let mut page = agent.call(OpenPage::new(format!("http://127.0.0.1:{port}/"))).await.unwrap();
    for note in ["Buy milk", "Buy eggs"] {
        page = agent.call(TypeText::new(ref_of(&page, "textbox"), note).snapshot(true)).await.unwrap();
        page = agent.call(Click::new(ref_of(&page, "\"Add\""))).await.unwrap();
    }
    agent.call(Click::new("@e999999")).await.unwrap_err();
    let steps = Steps::new().then(Click::new(last_ref(&page)));
    agent
        .call(steps.then(Click::new("textbox")).then(Expect::new().on("checkbox").count(1).clean(true)))
        .await
        .unwrap();
    agent.call(Screenshot::new("One note").request_id("once")).await.unwrap();
    agent.call(CloseBrowser::new()).await.unwrap();
    let saved = agent.call(SaveFlow::new("add-note")).await.unwrap();
    insta::assert_snapshot!(saved.text.replace(&port.to_string(), "PORT"), @r#"
    saved the flow add-note, of 9 steps
    name = "add-note"
    targets = [{ name = "web", cwd = "web", argv = ["python3", "-m", "http.server", "PORT", "--bind", "127.0.0.1"], port = PORT, env = ["API_TOKEN", "MODE=test"] }]
    steps = [
      { action = "open", url = "http://127.0.0.1:PORT/" },
      { action = "type", on = 'textbox "Note"', text = "Buy milk" },
      { action = "click", on = 'button "Add"' },
      { action = "type", on = 'textbox "Note"', text = "Buy eggs" },
      { action = "click", on = 'button "Add"' },
      { action = "click", on = 'button "Delete" (in "Buy eggs")' },
      { action = "click", on = "textbox" },
      { action = "expect", on = "checkbox", count = 1, clean = true },
      { action = "screenshot", alt = "One note" },
    ]
    [the value of API_TOKEN is not saved: a run that starts web takes it from its own environment]
    [left out, since no page asked for it: docs; if another server needs it, save again with targets ["docs"]]
    "#);

    // A target that runs is used, and is left running.
    let (first, _) = run(&fixture, "add-note").await;
    assert!(first.passed && first.steps[8].changed_pixels().is_none() && listening(port), "{first:?}");
    assert_eq!(first.reused_targets, ["web"]);
    fixture.room.stop_target("web").await.unwrap();
    fixture.room.stop_target("docs").await.unwrap();
    assert_eq!(run(&fixture, "add-note").await.0.error.unwrap().code(), Code::SecretMissing);

    // The spinner turns and the caret blinks.
    let environment = std::env::vars().chain([("API_TOKEN".into(), "dummy-4711".into())]);
    let fixture = Fixture { agent: fixture.agent.clone().with_environment(environment), ..fixture };
    let (second, _) = run(&fixture, "add-note").await;
    assert_eq!((second.passed, second.steps[8].changed_pixels()), (true, Some(0)), "{second:?}");
    assert_eq!(second.steps[8].compared_with, first.steps[8].artifact_id);
    assert!(!listening(port) && fixture.room.targets().is_empty() && fixture.room.sessions().is_empty());
    assert!(fixture.processes().is_empty());

    let broken =
        "console.error('<b>no</b> list'); fetch('/api/notes'); if (text == 'Buy milk') return; const item";
    fixture.folder.write("web/index.html", NOTES.replace("const item", broken));
    let (third, text) = run(&fixture, "add-note").await;
    let failed = third.steps.last().unwrap();
    assert_eq!((third.passed, third.steps.len(), failed.ok), (false, 8, false), "{text}");
    assert_eq!(failed.error.as_ref().unwrap().code(), Code::ExpectationFailed);
    for part in [
        "failed at step 8 of 9",
        "1 match of checkbox",
        "found 0",
        "<b>no</b> list",
        "/api/notes 404",
        "GET /api/notes HTTP",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    fixture.room.read_artifact(failed.artifact_id.as_ref().unwrap()).await.unwrap();

    fixture.folder.write("web/index.html", format!("{NOTES}<div style='position: fixed; left: 600px; top: 300px; width: 40px; height: 10px; background: red'>"));
    let (fourth, _) = run(&fixture, "add-note").await;
    let step = json!(fourth.steps[8]);
    assert_eq!(step["compared_with"], json!(second.steps[8].artifact_id));
    assert_eq!(
        (&step["changed_pixels"], &step["regions"]),
        (&json!(400), &json!([{"x": 600, "y": 300, "width": 40, "height": 10}]))
    );

    let kept = fixture.room.runs("add-note").await.unwrap();
    assert_eq!(kept[0], fourth);
    assert_eq!(Vec::from_iter(kept.iter().map(|run| run.stale)), [false, true, true, true, true]);
    let ended = fixture
        .room
        .timeline()
        .into_iter()
        .map(|event| json!(event))
        .filter(|event| event["type"] == "run_ended");
    assert_eq!(Vec::from_iter(ended.map(|event| event["passed"].clone())), [true, false, true, false, true]);
}

#[tokio::test]
async fn saving_says_what_is_weak_and_a_later_flow_opens_its_own_page() {
    let tab = Tab::new().await;
    let twins = "<p><button onclick=\"this.after('first')\">Go</button><button onclick=\"this.after('second')\">Go</button>";
    let page = tab.show(twins).await;
    tab.ok(Click::new(last_ref(&page))).await;
    tab.ok(SaveFlow::new("given").then(Reload::new())).await;
    let saved = tab.ok(SaveFlow::new("twins")).await;
    assert_eq!(saved.steps[1]["on"], r#"button "Go" #2"#);
    assert!(
        saved.text.contains("no expect step")
            && saved.text.contains("step 2 (click button \"Go\" #2) has no unique"),
        "{}",
        saved.text
    );

    // The page asks a server of the room's that no step opens.
    let port = free_port();
    tab.ok(RegisterTarget::new("api", tab.folder.path(), static_server(port), port)).await;
    let ask = format!(
        "<button onclick=\"fetch('http://127.0.0.1:{port}/', {{mode: 'no-cors'}}).then(() => this.after('Answered'))\">Ask</button>"
    );
    tab.show(&ask).await;
    tab.ok(SaveFlow::new("only-open")).await;
    tab.ok(Steps::new().then(Click::new("button")).then(Expect::new().text("Answered"))).await;
    let later = tab.ok(SaveFlow::new("ask")).await;
    assert_eq!((later.steps.len(), &later.steps[0]["url"]), (3, &json!(tab.site.url("page.html"))));
    assert_eq!(
        json!(later.targets),
        json!([{"name": "api", "cwd": ".", "argv": static_server(port), "port": port}])
    );
    assert!(run(&tab, "ask").await.0.passed);
    assert_eq!(tab.room.sessions().len(), 1, "the agent keeps its own browser");
}

#[tokio::test]
async fn a_replay_keeps_the_sessions_conditions_and_outwaits_a_slow_page() {
    let tab = Tab::new().await;
    tab.agent
        .ok("arc_browser_set", json!({"width": 375, "mocks": [{"url": "/stock", "body": "7 left"}]}))
        .await;
    tab.show("<script>fetch('/stock').then((answer) => answer.text()).then((text) => document.body.append(text))</script>").await;
    tab.ok(SaveFlow::new("first")).await;
    tab.ok(Steps::new().then(Expect::new().text("7 left")).then(Screenshot::new("In stock"))).await;
    tab.ok(SaveFlow::new("mocked")).await;
    tab.ok(CloseBrowser::new()).await;
    let (mocked, text) = run(&tab, "mocked").await;
    assert!(mocked.passed && text.contains("passed 4 steps with mocks"), "{text}");
    assert_eq!(tab.room.artifact(mocked.steps[3].artifact_id.as_ref().unwrap()).await.unwrap().width, 375);

    // Each of these takes longer than an agent's call would wait.
    let late = "<button onclick=\"const wait = new XMLHttpRequest();
                wait.open('GET', '/after/8000', false); wait.send(); this.after('Done')\" hidden>Go</button>
                <script>setTimeout(() => document.querySelector('button').hidden = false, 6000)</script>";
    let slow = SaveFlow::new("slow").then(OpenPage::new(tab.site.url("after/10000")));
    let slow = slow.then(OpenPage::new(tab.publish("late.html", late))).then(Click::new("button"));
    tab.ok(slow.then(Expect::new().text("Done"))).await;
    let (slow, text) = run(&tab, "slow").await;
    assert!(slow.passed, "{text}");
}

#[tokio::test]
async fn screenshots_of_a_page_that_only_moves_are_the_same_and_it_moves_on() {
    let tab = Tab::new().await;
    let style =
        "<style>@keyframes slide { to { translate: 300px } } @keyframes fade { to { opacity: 0 } }</style>";
    tab.show(&format!(
        "{style}<input autofocus><p id=slow style='animation: slide 600s linear' onanimationend='this.remove()'>Slow</p>
         <p style='animation: fade 600s forwards; background: #f00; position: fixed; left: 0; top: 400px; width: 99px; height: 99px'></p>
         <div><template shadowrootmode=open>{style}<p style='animation: slide 1s infinite'>Shadow</p></template></div>
         <iframe srcdoc=\"{style}<p style='animation: slide 1s infinite'>Frame\"></iframe>
         <svg><rect width=9 height=9><animate attributeName=x to=200 dur=1s repeatCount=indefinite /></rect></svg>
         <button onclick='const [each] = slow.getAnimations(); this.after(each.playbackRate + each.playState + (each.currentTime < 3e5))'>Ask</button>"
    ))
    .await;
    let first = tab.ok(Screenshot::new("Moving")).await;
    for _ in 0..5 {
        tab.ok(Wait::new(std::time::Duration::from_millis(200)).view(View::None)).await;
        assert_eq!(tab.ok(Screenshot::new("Moving")).await.sha256, first.sha256);
    }
    let picture = image::load_from_memory(&first.read().unwrap()).unwrap().to_rgb8();
    assert_eq!(picture.get_pixel(50, 470).0, [255, 0, 0], "what fades out is in the picture");
    tab.ok(Steps::new().then(Click::new("button")).then(Expect::new().text("1runningtrue"))).await;
}

#[tokio::test]
async fn a_logo_that_spins_by_itself_is_always_caught_at_one_angle() {
    let tab = Tab::new().await;
    tab.show(
        "<style>@keyframes spin { to { transform: rotate(360deg) } }</style>
         <p style='animation: spin 20s linear infinite; will-change: filter; margin: 99px; width: 99px'>Logo</p>",
    )
    .await;
    let first = tab.ok(Screenshot::new("Spinning")).await;
    for _ in 0..3 {
        tab.ok(Wait::new(std::time::Duration::from_millis(200)).view(View::None)).await;
        assert_eq!(tab.ok(Screenshot::new("Spinning")).await.sha256, first.sha256);
    }
}

#[tokio::test]
async fn a_target_that_was_stopped_before_the_flow_is_saved_is_still_the_flows() {
    let fixture = Fixture::new(Folder::with(&[("index.html", NOTES)])).full().await;
    let (agent, port) = (&fixture.agent, free_port());
    agent.call(RegisterTarget::new("web", fixture.folder.path(), static_server(port), port)).await.unwrap();
    agent.call(OpenPage::new(format!("127.0.0.1:{port}"))).await.unwrap();
    let expected = agent.call(Expect::new().on("textbox")).await.unwrap();
    assert!(expected.text.contains("[as expected]"), "{}", expected.text);
    fixture.room.stop_target("web").await.unwrap();
    let saved = agent.call(SaveFlow::new("late")).await.unwrap();
    assert_eq!(
        saved.targets.iter().map(|target| (&*target.name, target.port)).collect::<Vec<_>>(),
        [("web", port)]
    );
}

#[tokio::test]
async fn a_failure_quotes_only_what_a_running_target_logged_during_the_run() {
    let fixture = Fixture::new(Folder::with(&[("index.html", NOTES)])).full().await;
    let (agent, port) = (&fixture.agent, free_port());
    agent.call(RegisterTarget::new("web", fixture.folder.path(), static_server(port), port)).await.unwrap();
    let open = |query: &str| OpenPage::new(format!("127.0.0.1:{port}/?{query}"));
    agent.call(open("before")).await.unwrap();
    let fails = Expect::new().text("Absent").at_most(std::time::Duration::from_millis(200));
    agent.call(SaveFlow::new("fails").then(open("during")).then(fails)).await.unwrap();
    let (_, text) = run(&fixture, "fails").await;
    assert!(text.contains("GET /?during") && !text.contains("GET /?before"), "{text}");
}

#[tokio::test]
async fn old_runs_go_with_their_screenshots_but_the_last_two_passes_stay() {
    let state = Folder::empty();
    let tab = Tab::on(Host::builder().state_dir(state.path()), Folder::empty()).await;
    let mut passes = Vec::new();
    for version in 0..3 {
        let shown = SaveFlow::new("look").then(OpenPage::new(tab.publish("page.html", &version.to_string())));
        tab.ok(shown.then(Screenshot::new("The page"))).await;
        passes.push(run(&tab, "look").await.0);
    }
    let own = put(&tab.agent, png(0)).await;
    for _ in 0..22 {
        tab.ok(RunFlow::given(Flow::from_toml("name = 'look'\nsteps = [{ action = 'back' }]").unwrap()))
            .await;
    }
    let kept = tab.room.runs("look").await.unwrap();
    assert_eq!((kept.len(), &kept[20].run_id, &kept[21].run_id), (22, &passes[2].run_id, &passes[1].run_id));
    assert_eq!((tab.room.artifacts().await.unwrap().len(), blob_count(state.path())), (3, 3));
    tab.room.remove_flow("look").await.unwrap();
    assert_eq!((tab.room.artifacts().await.unwrap(), blob_count(state.path())), (vec![own], 1));
}
