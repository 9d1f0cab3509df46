//! The state directory: its lock, its privacy and its format.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::{Command, Stdio};

use arc_core::tools::{PutArtifact, UiCommand};
use arc_core::{Access, Code, Error, Host};
use arc_tests::cli::Cli;
use arc_tests::{Calls, Fixture, Folder, repository_root, succeed};
use serde_json::json;

use crate::support::*;

/// What an owner and a reader are each told.
fn refusals(state: &Path) -> [Error; 2] {
    [Host::builder().state_dir(state), Host::builder().settings_from(state)]
        .map(|host| host.build().unwrap_err())
}

#[tokio::test]
async fn one_host_owns_it_until_it_shuts_down() {
    let state = Folder::empty();
    let fixture = lasting(&state).full().await;
    assert_eq!(Host::builder().state_dir(state.path()).build().unwrap_err().code(), Code::StateLocked);

    // Neither that attempt nor showing the lock's file has loosened the lock for other processes.
    fixture.agent.call(UiCommand::preview_file(state.join(".lock").to_str().unwrap())).await.unwrap();
    let mut cli = Cli::new(fixture.folder.path());
    cli.home = state.path().to_owned();
    assert_eq!(cli.json(&["daemon", "start"], b"").error().map(Error::code), Some(Code::StateLocked));

    let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    fixture.host.shutdown().await;
    assert_eq!(host_in(state.path()).rooms().len(), 1);
    assert_eq!(fixture.room.artifacts().await.unwrap_err().code(), Code::Cancelled);
    child.wait().unwrap();
}

#[test]
fn of_ten_racing_hosts_exactly_one_wins() {
    let state = Folder::empty();
    let build = || Host::builder().state_dir(state.join("new")).build();
    let hosts = std::thread::scope(|scope| [(); 10].map(|()| scope.spawn(build)).map(|t| t.join().unwrap()));
    let codes: Vec<_> = hosts.iter().filter_map(|host| host.as_ref().err()).map(Error::code).collect();
    assert_eq!(codes, [Code::StateLocked; 9]);
}

#[tokio::test]
async fn it_is_private_but_a_folder_shared_with_other_things_keeps_its_mode() {
    for (neighbour, mode) in [("daemon.log", 0o700), ("holiday.jpg", 0o755)] {
        let state = Folder::with(&[(neighbour, "")]);
        fs::set_permissions(state.path(), Permissions::from_mode(0o755)).unwrap();
        put(&lasting(&state).agent, png(0)).await;
        assert_eq!(fs::metadata(state.path()).unwrap().mode() & 0o777, mode);
        fs::remove_file(state.join(neighbour)).unwrap();
        for (path, (mode, ..)) in survey(state.path()).iter().skip(1) {
            assert_eq!(mode & 0o077, 0, "{}", path.display());
        }
    }
}

#[tokio::test]
async fn a_reader_sees_the_settings_and_changes_nothing() {
    let top = Folder::empty();
    let read = || Host::builder().settings_from(top.join("state")).build().unwrap();
    assert!(read().rooms().is_empty() && !top.join("state").exists());

    let owner = host_in(&top.join("state"));
    owner.room(top.path()).unwrap().update(|settings| settings.folder = false).await.unwrap();
    assert!(!read().room(top.path()).unwrap().settings().folder);
    drop(owner);
    let (before, reader) = (survey(top.path()), read());
    let room = reader.room(top.path()).unwrap();
    assert!(!room.settings().folder);
    room.set_access(Access::Full).await.unwrap();
    put(&room.agent("tester"), png(0)).await;
    assert_eq!(survey(top.path()), before);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn paths_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let top = Folder::empty();
    let odd = top.join(std::ffi::OsStr::from_bytes(b"caf\xe9?mode=ro%20"));
    let host = host_in(&odd);
    host.room(&odd).unwrap().agent("tester").ok("arc_artifact", put_arguments(&png(0))).await;
    drop(host);
    assert_eq!(Host::builder().settings_from(&odd).build().unwrap().rooms()[0].workspace(), odd);
    assert_eq!(host_in(&odd).rooms()[0].verify_artifacts().await.unwrap().checked, 1);
}

#[tokio::test]
async fn without_one_the_files_go_with_the_host() {
    let fixture = Fixture::new(Folder::empty());
    let path = put(&fixture.agent, png(0)).await.path;
    let top = path.ancestors().nth(2).unwrap();
    assert!(path.is_absolute() && path.exists());
    assert_eq!(fs::metadata(top).unwrap().mode() & 0o077, 0);
    drop(fixture.host);
    assert!(!top.exists());
}

/// A copy, since opening a state directory may migrate it.
fn of_format(number: u8) -> Folder {
    let copy = Folder::empty();
    let original = repository_root().join(format!("tests/fixtures/state-format-{number}/."));
    succeed(Command::new("cp").arg("-R").arg(original).arg(copy.path()));
    copy
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let state = of_format(1);
    // Where SQLite's header keeps `user_version`.
    let database = fs::File::options().write(true).open(state.join("arc.db")).unwrap();
    database.write_all_at(&999_u32.to_be_bytes(), 60).unwrap();
    state.write(&format!("blobs/{}.avif", "0".repeat(64)), "of a later version");
    let before = survey(state.path());
    for refusal in refusals(state.path()) {
        assert_eq!(refusal.code(), Code::Storage);
        assert!(refusal.message().contains("has format 999") && refusal.hint().unwrap().contains("upgrade"));
    }
    assert_eq!(survey(state.path()), before);
}

#[test]
fn a_damaged_database_is_refused_and_costs_no_blob() {
    let state = of_format(1);
    state.write("arc.db", "not a database, but long enough to have a header ".repeat(100));
    for refusal in refusals(state.path()) {
        assert_eq!(refusal.code(), Code::Storage);
        assert!(refusal.hint().unwrap().contains("damaged"), "{refusal}");
    }
    assert_eq!(blob_count(state.path()), 2);
}

#[tokio::test]
async fn format_1_opens() {
    let state = of_format(1);
    let peeked = Host::builder().settings_from(state.path()).build().unwrap();
    let host = host_in(state.path());
    let room = host.room_by_id("notes-1f0c5a7e").unwrap();
    assert_eq!(peeked.room_by_id(room.id()).unwrap().settings(), room.settings());
    assert_eq!(room.workspace(), Path::new("/srv/notes"));
    let receipts =
        json!(room.artifacts().await.unwrap()).to_string().replace(state.path().to_str().unwrap(), "");
    let found =
        json!({"settings": room.settings(), "receipts": receipts.parse::<serde_json::Value>().unwrap()});
    let expected = fs::read_to_string(repository_root().join("tests/fixtures/state-format-1.json")).unwrap();
    let mut expected: serde_json::Value = expected.parse().unwrap();
    // Format 1 had no seals.
    (expected["settings"]["reach"], expected["settings"]["share"]) = (json!([]), json!([]));
    assert_eq!(found, expected);
    assert_eq!(room.verify_artifacts().await.unwrap().problems, []);

    let agent = room.agent("tester");
    let request =
        PutArtifact::new(sample("plain.gif"), "A square").description("All blue.").request_id("put-1");
    assert!(agent.call(request).await.unwrap().replayed);
    let shot =
        agent.ok("arc_browser_screenshot", json!({"alt": "The home page", "request_id": "shot-1"})).await;
    assert_eq!(shot.data["replayed"], true);
    put(&agent, png(0)).await;

    // It has been given the tables of the later formats, and keeps them.
    agent.ok("arc_flow", json!({"action": "save", "name": "home", "steps": [{"action": "reload"}]})).await;
    drop(host);
    let host = host_in(state.path());
    let room = host.room_by_id("notes-1f0c5a7e").unwrap();
    assert_eq!((room.flows().await.unwrap().len(), room.verify_artifacts().await.unwrap().checked), (1, 3));
}

#[tokio::test]
async fn format_2_opens() {
    let state = of_format(2);
    let peeked = Host::builder().settings_from(state.path()).build().unwrap();
    let host = host_in(state.path());
    let room = &host.rooms()[0];
    assert_eq!(peeked.rooms()[0].settings(), room.settings());

    let (flow, runs) = (room.flow("stock").await.unwrap(), room.runs("stock").await.unwrap());
    let found = json!({"settings": room.settings(), "receipts": room.artifacts().await.unwrap(), "flow": flow, "runs": runs});
    let found = found.to_string().replace(state.path().to_str().unwrap(), "");
    let expected = fs::read_to_string(repository_root().join("tests/fixtures/state-format-2.json")).unwrap();
    assert_eq!(found.parse::<serde_json::Value>().unwrap(), expected.parse::<serde_json::Value>().unwrap());
    assert_eq!(room.verify_artifacts().await.unwrap().problems, []);
    assert!(room.report().await.unwrap().to_html().contains("failed at step 3 of 4"));
    room.remove_flow("stock").await.unwrap();
    assert_eq!(blob_count(state.path()), 0);
}
