//! Changing a sealed room, and what its agents cannot have.

use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use arc_core::tools::{Call, Needs, Reply, Spec, TargetState, Tool};
use arc_core::{Access, Code, Commands, Host};
use arc_tests::preview::{TOOL, Web};
use arc_tests::probe::{self, ABSENT, Probe};
use arc_tests::{Calls, Fixture, Folder, free_port, listening};
use serde_json::json;

use super::sealed;

#[tokio::test]
async fn a_change_of_deny_or_share_holds_when_it_returns() {
    let files =
        ["pay.csv", "node_modules/left/pay.csv", ".env", "data/seed.json"].map(|path| (path, "dummy"));
    let (fixture, sdk) = (sealed(&files).await, Folder::with(&[("lib.js", "dummy")]));
    fixture.folder.write(".gitignore", "data/\n");
    let (probe, library) = (Probe::start(&fixture, "web").await, sdk.join("lib.js").display().to_string());
    let has = || files.iter().map(|file| file.0).chain([&*library]).map(|path| probe.read(path) != ABSENT);
    assert!(has().eq([true, true, false, false, false]));

    fixture.room.update(|settings| settings.deny.push("*.csv".into())).await.unwrap();
    assert!(has().eq([false; 5]));
    let (before, more) = (fixture.room.settings().share, [".env".into(), "data".into(), sdk.path().into()]);
    fixture.room.update(|settings| settings.share.extend(more)).await.unwrap();
    assert!(has().eq([false, false, true, true, true]));
    assert!(fixture.room.settings().share.contains(&fixture.folder.join(".env")));
    fixture.room.update(|settings| (settings.share, settings.deny) = (before, Vec::new())).await.unwrap();
    assert!(has().eq([true, true, false, false, false]));

    let events = fixture.events();
    fixture.room.update(|settings| settings.budget = Some(900)).await.unwrap();
    assert_eq!(fixture.events(), events, "another setting restarts nothing");
}

#[tokio::test]
async fn sealing_a_room_stops_what_ran_unconfined() {
    let fixture = Fixture::new(probe::folder(&[])).full().await;
    let probe = Probe::start(&fixture, "web").await;
    fixture.room.set_access(Access::Sealed).await.unwrap();
    assert!(fixture.processes().is_empty() && fixture.room.targets().is_empty() && !listening(probe.port));
}

#[tokio::test]
async fn what_would_undo_the_seal_cannot_be_shared() {
    let (around, outside) = (Folder::with(&[("state/note", "")]), Folder::empty());
    let host = Host::builder().state_dir(around.join("state/arc")).build().unwrap();
    let fixture =
        Fixture::on(host, Folder::with(&[("private/pay.csv", ""), (".git/HEAD", "")])).sealed().await;
    fixture.room.update(|settings| settings.deny.push("private/".into())).await.unwrap();
    let _socket = UnixListener::bind(outside.join("db.sock")).unwrap();
    symlink(fixture.folder.path(), outside.join("link")).unwrap();
    let before = fixture.room.settings();
    for (path, problem) in [
        (".".into(), "holds the work folder"),
        ("..".into(), "holds the work folder"),
        (outside.join("link"), "holds the work folder"),
        (".git".into(), "the repository"),
        ("private/pay.csv".into(), "it is denied"),
        (outside.join("link/private"), "it is denied"),
        (around.join("state"), "Arc's state"),
        (around.join("state/arc/arc.db"), "Arc's state"),
        (outside.join("db.sock"), "neither a file nor a folder"),
        (outside.join("absent"), "not found"),
    ] {
        let error = fixture.room.update(|settings| settings.share.push(path.clone())).await.unwrap_err();
        assert!(
            error.code() == Code::InvalidArgument && error.message().contains(problem),
            "{path:?}: {error}"
        );
    }
    assert_eq!(fixture.room.settings(), before);
}

#[tokio::test]
async fn a_share_that_comes_to_lead_elsewhere_is_left_out() {
    let (fixture, outside) = (sealed(&[("sdk/lib.js", "")]).await, Folder::with(&[("diary.txt", "dummy")]));
    fixture.room.update(|settings| settings.share.push("sdk".into())).await.unwrap();
    std::fs::remove_dir_all(fixture.folder.join("sdk")).unwrap();
    symlink(outside.path(), fixture.folder.join("sdk")).unwrap();
    assert_eq!(Probe::start(&fixture, "web").await.read("sdk/diary.txt"), ABSENT);
}

#[tokio::test]
async fn commands_still_narrows() {
    let fixture = sealed(&[]).await;
    fixture.room.update(|settings| settings.commands = Commands::None).await.unwrap();
    let error = fixture.agent.refused(TOOL, fixture.arguments(free_port(), json!({}))).await;
    assert_eq!(error.code(), Code::CommandRefused);
}

#[tokio::test]
async fn the_operator_is_offered_no_more_than_in_a_safe_room_and_no_page_opens_unasked() {
    let (fixture, outside) = (sealed(&[(".env", "dummy")]).await, Folder::with(&[("diary.txt", "dummy")]));
    fixture.room.update(|settings| settings.auto_preview = true).await.unwrap();
    for path in [".env".into(), outside.join("diary.txt"), outside.join("absent")] {
        let error =
            fixture.agent.refused("arc_ui_command", json!({"verb": "open_preview", "path": path})).await;
        assert_eq!(error.code(), Code::OutOfScope, "{path:?}");
    }
    let url = format!("http://127.0.0.1:{}/", Probe::start(&fixture, "web").await.port);
    let reply = fixture.agent.ok("arc_ui_command", json!({"verb": "open_preview", "url": url})).await;
    assert_eq!(reply.data["presentation"], "offered");
}

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Deploy {}

impl Tool for Deploy {
    type Output = ();
    const SPEC: Spec = Spec::new("deploy", "Runs a program.").needs(Needs::FullAccess);

    async fn run(self, _: Call) -> arc_core::Result<Reply<()>> {
        Ok(Reply::new("deployed", ()))
    }
}

#[tokio::test]
async fn an_embedders_tool_that_needs_full_access_is_refused() {
    let host = Host::builder().tool::<Deploy>(schemars::schema_for!(Deploy)).build().unwrap();
    let fixture = Fixture::on(host, Folder::empty()).sealed().await;
    assert_eq!(fixture.agent.refused("deploy", json!({})).await.code(), Code::FullAccessRequired);
    assert_eq!(fixture.full().await.agent.ok("deploy", json!({})).await.text, "deployed");
}

/// The first release refuses a database whose format is above 1, both to own it and to read its rooms.
#[tokio::test]
async fn a_sealed_room_is_saved_only_in_a_format_that_the_first_release_refuses() {
    let (state, work) = (Folder::empty(), Folder::with(&[(".env", "")]));
    let old = arc_tests::repository_root().join("tests/fixtures/state-format-1/arc.db");
    std::fs::copy(old, state.join("arc.db")).unwrap();
    // SQLite keeps `user_version` at this place in its header.
    let format = || std::fs::read(state.join("arc.db")).unwrap()[60..64].to_vec();
    assert_eq!(format(), [0, 0, 0, 1]);

    let host = Host::builder().state_dir(state.path()).build().unwrap();
    let room = host.room(work.path()).unwrap();
    let seal = |settings: &mut arc_core::Settings| {
        (settings.access, settings.reach, settings.share) = (Access::Sealed, vec![5432], vec![".env".into()]);
    };
    room.update(seal).await.unwrap();
    assert_eq!(format(), [0, 0, 0, 2]);
    let reader = Host::builder().settings_from(state.path()).build().unwrap();
    assert_eq!(reader.room(work.path()).unwrap().settings(), room.settings());
}

#[tokio::test]
async fn a_renamed_folder_stays_sealed_and_its_targets_are_started_again() {
    let (fixture, elsewhere) = (sealed(&[(".env", "dummy")]).await, Folder::empty());
    Probe::start(&fixture, "web").await;
    std::fs::rename(fixture.folder.path(), elsewhere.join("moved")).unwrap();
    let room = fixture.host.room(elsewhere.join("moved")).unwrap();
    let failed = fixture.until("it has failed", |target| target.state == TargetState::Failed).await;
    assert!(failed.detail.as_ref().unwrap().ends_with("cannot be entered"), "{failed:?}");
    room.stop_target("web").await.unwrap();
    assert_eq!(Probe::start_in(&room).await.read(".env"), ABSENT);
}

#[tokio::test]
async fn an_active_virtual_environment_shares_none_of_the_sources_around_it() {
    let fixture = Fixture::new(probe::folder(&[("api/main.py", "")]));
    fixture.folder.commit("Start");
    ["api/pyvenv.cfg", "api/lib/site.py", "api/.token"]
        .into_iter()
        .for_each(|path| fixture.folder.write(path, "dummy"));
    let found = arc_core::seal::toolchains([("VIRTUAL_ENV", fixture.folder.join("api"))]);
    assert_eq!(found.len(), 2);
    fixture
        .room
        .update(|settings| (settings.access, settings.share) = (Access::Sealed, found))
        .await
        .unwrap();
    let probe = Probe::start(&fixture, "web").await;
    assert_eq!([probe.read("api/lib/site.py"), probe.read("api/.token")], ["ok dummy", ABSENT]);
}
