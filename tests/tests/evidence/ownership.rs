//! Blobs are shared, and artifacts are their room's.

use std::fs;

use arc_core::tools::{GetArtifact, PutArtifact, UiCommand};
use arc_core::{Code, Host};
use arc_tests::{Calls, Fixture, Folder};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn another_rooms_id_or_hash_gives_nothing() {
    let (ours, elsewhere) = (Fixture::new(Folder::empty()), Folder::empty());
    let receipt = put(&ours.agent, png(0)).await;
    let room = ours.host.room(elsewhere.path()).unwrap();
    let agent = room.agent("tester");
    let unknown = agent.call(GetArtifact::new("ID")).await.unwrap_err();
    for id in [&receipt.artifact_id, &receipt.sha256] {
        for refusal in [
            agent.call(GetArtifact::new(id)).await.unwrap_err(),
            agent.call(UiCommand::open_artifact(id)).await.unwrap_err(),
            agent.call(UiCommand::preview_artifact(id)).await.unwrap_err(),
            room.read_artifact(id).await.unwrap_err(),
            room.remove_artifact(id).await.unwrap_err(),
        ] {
            assert_eq!(refusal.code(), Code::NotFound);
            assert_eq!(refusal.to_string().replace(id, "ID"), unknown.to_string());
        }
    }
    let focus = agent.call(UiCommand::focus_message(&receipt.message_id)).await;
    assert_eq!(focus.unwrap_err().code(), Code::NotFound);
    let theirs = json!({"action": "list", "room_id": ours.room.id()});
    assert_eq!(agent.refused("arc_artifact", theirs).await.code(), Code::RoomForbidden);
    assert_eq!(agent.ok("arc_artifact", json!({"action": "list"})).await.data["artifacts"], json!([]));
    assert_eq!(ours.room.artifacts().await.unwrap(), [receipt]);
}

#[tokio::test]
async fn a_blob_goes_with_its_last_owner() {
    let (state, elsewhere) = (Folder::empty(), Folder::empty());
    let first = lasting(&state);
    let second = first.host.room(elsewhere.path()).unwrap();
    let (shared, twin) = (put(&first.agent, png(0)).await, put(&first.agent, png(0)).await);
    let (own, theirs) = (put(&first.agent, png(1)).await, put(&second.agent("other"), png(0)).await);
    assert_ne!(shared.artifact_id, twin.artifact_id);
    assert_eq!((&shared.path, blob_count(state.path())), (&theirs.path, 2));

    first.room.remove_artifact(&twin.artifact_id).await.unwrap();
    assert_eq!(first.room.artifacts().await.unwrap(), [own.clone(), shared]);
    first.room.remove().await.unwrap();
    assert!(!own.path.exists());
    assert_eq!(second.read_artifact(&theirs.artifact_id).await.unwrap().1, png(0));
    assert_eq!(first.host.room(first.folder.path()).unwrap().artifacts().await.unwrap(), []);

    second.remove_artifact(&theirs.artifact_id).await.unwrap();
    assert_eq!(blob_count(state.path()), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn saving_a_blob_while_its_last_owner_removes_it_loses_nothing() {
    let (fixture, elsewhere) = (Fixture::new(Folder::empty()), Folder::empty());
    let churn = async |room: arc_core::Room| {
        for _ in 0..200 {
            let id = put(&room.agent("tester"), png(0)).await.artifact_id;
            room.read_artifact(&id).await.unwrap();
            room.remove_artifact(&id).await.unwrap();
        }
    };
    tokio::join!(churn(fixture.room.clone()), churn(fixture.host.room(elsewhere.path()).unwrap()));
}

#[tokio::test]
async fn the_quota_is_each_rooms_own() {
    let fixture = Fixture::on(Host::builder().room_quota(2000).build().unwrap(), Folder::empty());
    let request = PutArtifact::new(png_of_size(0, 1000), "First").request_id("first");
    let first = fixture.agent.call(request.clone()).await.unwrap();
    put(&fixture.agent, png_of_size(1, 1000)).await;
    assert_eq!(fixture.agent.refused("arc_artifact", put_arguments(&png(2))).await.code(), Code::Storage);
    assert!(fixture.agent.call(request).await.unwrap().replayed);

    let elsewhere = Folder::empty();
    put(&fixture.host.room(elsewhere.path()).unwrap().agent("other"), png_of_size(3, 2000)).await;
    fixture.room.remove_artifact(&first.artifact_id).await.unwrap();
    put(&fixture.agent, png(2)).await;
}

#[tokio::test]
async fn verify_finds_changed_and_missing_blobs_and_saving_again_mends_them() {
    let Fixture { agent, room, host: _host, .. } = &Fixture::new(Folder::empty());
    let (changed, missing) = (put(agent, png(1)).await, put(agent, png(2)).await);
    put(agent, png(3)).await;
    fs::write(&changed.path, png(4)).unwrap();
    fs::remove_file(&missing.path).unwrap();
    let problems = json!([
        {"artifact_id": missing.artifact_id, "problem": "missing"},
        {"artifact_id": changed.artifact_id, "problem": "changed"},
    ]);
    assert_eq!(json!(room.verify_artifacts().await.unwrap()), json!({"checked": 3, "problems": problems}));
    assert_eq!(room.read_artifact(&changed.artifact_id).await.unwrap_err().code(), Code::Storage);

    put(agent, png(1)).await;
    put(agent, png(2)).await;
    assert_eq!(json!(room.verify_artifacts().await.unwrap()), json!({"checked": 5, "problems": []}));
}
