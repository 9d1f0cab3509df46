//! `request_id`.

use arc_core::Code;
use arc_core::tools::{PutArtifact, Receipt};
use arc_tests::{Calls, Fixture, Folder, free_port, static_server};
use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

fn request(n: usize) -> PutArtifact {
    PutArtifact::new(png_of_size(n, 500_000), "A square").request_id("once")
}

async fn race(fixture: &Fixture, image: impl Fn(usize) -> usize) -> Vec<arc_core::Result<Receipt>> {
    let call = async |n| fixture.agent.call(request(image(n))).await.map(|reply| reply.data);
    join_all((0..10).map(call)).await
}

#[tokio::test]
async fn ten_racing_calls_make_one_artifact() {
    let state = Folder::empty();
    let fixture = lasting(&state);
    let receipts: Vec<_> = race(&fixture, |_| 0).await.into_iter().map(Result::unwrap).collect();
    assert!(receipts.iter().all(|receipt| receipt.artifact_id == receipts[0].artifact_id));
    assert_eq!(receipts.iter().filter(|receipt| !receipt.replayed).count(), 1);
    assert_eq!(fixture.room.artifacts().await.unwrap().len(), 1);
    assert_eq!((fixture.room.timeline().len(), blob_count(state.path())), (1, 1));
}

#[tokio::test]
async fn of_ten_racing_calls_that_differ_nine_conflict_and_leave_nothing() {
    let state = Folder::empty();
    let outcomes = race(&lasting(&state), |n| n).await;
    let codes: Vec<_> = outcomes.into_iter().filter_map(Result::err).map(|error| error.code()).collect();
    assert_eq!((codes, blob_count(state.path())), (vec![Code::RequestConflict; 9], 1));
}

#[tokio::test]
async fn a_request_is_replayed_after_a_restart_until_its_artifact_is_removed() {
    let state = Folder::empty();
    let fixture = lasting(&state);
    let mut first = fixture.agent.call(request(0)).await.unwrap().data;
    let fixture = restart(fixture, &state);
    first.replayed = true;
    let same = with(put_arguments(&png_of_size(0, 500_000)), "request_id", "once");
    assert_eq!(fixture.agent.ok("arc_artifact", same.clone()).await.data, json!(first));
    for (name, value) in
        [("alt", "Other".into()), ("description", "New".into()), ("data_base64", base64(&png(1)))]
    {
        let refusal = fixture.agent.refused("arc_artifact", with(same.clone(), name, value)).await;
        assert_eq!(refusal.code(), Code::RequestConflict, "{name}");
    }

    let elsewhere = Folder::empty();
    let stranger = fixture.host.room(elsewhere.path()).unwrap().agent("tester");
    assert!(!stranger.call(request(1)).await.unwrap().replayed);
    fixture.room.remove_artifact(&first.artifact_id).await.unwrap();
    assert!(!fixture.agent.call(request(1)).await.unwrap().replayed);
}

#[tokio::test]
async fn a_screenshot_is_replayed_with_no_browser() {
    let (state, port) = (Folder::empty(), free_port());
    let fixture = lasting(&state).full().await;
    let page =
        "<title>Wide</title><div style='width:3000px'>wide</div><script>console.error('oops')</script>";
    fixture.folder.write("index.html", page);
    let target = json!({
        "action": "register", "name": "site", "cwd": fixture.folder.path(), "argv": static_server(port), "port": port,
    });
    fixture.agent.ok("arc_preview_target", target).await;
    fixture.agent.ok("arc_browser_open", json!({"url": format!("http://127.0.0.1:{port}/")})).await;
    let shot = json!({"alt": "The wide page", "request_id": "shot"});
    let first = fixture.agent.ok("arc_browser_screenshot", shot.clone()).await.data;
    let facts =
        ["title", "console_errors", "blocked_requests", "overflows_horizontally"].map(|key| &first[key]);
    assert_eq!(json!(facts), json!(["Wide", 1, 0, true]));

    let replayed = with(first, "replayed", true);
    fixture.agent.ok("arc_browser_close", json!({})).await;
    assert_eq!(fixture.agent.ok("arc_browser_screenshot", shot.clone()).await.data, replayed);
    fixture.host.shutdown().await;
    let fixture = restart(fixture, &state);
    assert_eq!(fixture.agent.ok("arc_browser_screenshot", shot.clone()).await.data, replayed);
    let other = fixture.agent.refused("arc_browser_screenshot", with(shot, "full_page", true)).await;
    assert_eq!(other.code(), Code::RequestConflict);
}
