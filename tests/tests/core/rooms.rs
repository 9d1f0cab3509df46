use arc_core::event::EventKind;
use arc_core::{Access, AllowedCommand, Code, Host, Language};
use arc_tests::{Calls, Fixture, Folder, project};
use serde_json::json;

#[tokio::test]
async fn every_spelling_of_a_folder_is_one_room() {
    let Fixture { host, room, folder, .. } = Fixture::new(project());
    let elsewhere = Folder::empty();
    std::os::unix::fs::symlink(folder.path(), elsewhere.join("link")).unwrap();
    for spelling in [folder.join("notes/.."), elsewhere.join("link")] {
        assert_eq!(host.room(spelling).unwrap().id(), room.id());
    }
    assert_ne!(host.room(folder.join("notes")).unwrap().id(), room.id());
    assert_eq!(host.room(folder.join("missing")).unwrap_err().code(), Code::NotFound);
    assert_eq!(host.room(folder.join("plan.md")).unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn settings_outlast_the_host_and_a_reader_obeys_them() {
    let (state, folder) = (Folder::empty(), project());
    let open = || Host::builder().state_dir(state.path()).build();
    let host = open().unwrap();
    let room = host.room(folder.path()).unwrap();
    room.update(|settings| {
        (settings.access, settings.auto_preview, settings.budget) = (Access::Full, true, Some(900));
        settings.language = Language::German;
        settings.deny.push("plan.md".into());
        settings.commands.allow(AllowedCommand::new(folder.path(), ["npm", "run", "dev"]));
    })
    .await
    .unwrap();
    assert_eq!(open().unwrap_err().code(), Code::StateLocked);

    let reader = Host::builder().settings_from(state.path()).build().unwrap();
    let agent = reader.room(folder.path()).unwrap().agent("reader");
    assert_eq!(agent.refused("read_file", json!({"path": "plan.md"})).await.code(), Code::OutOfScope);

    drop(host);
    assert_eq!(open().unwrap().room_by_id(room.id()).unwrap().settings(), room.settings());
}

#[tokio::test]
async fn a_room_obeys_the_deny_of_a_room_around_it() {
    let Fixture { host, room, folder, .. } = Fixture::new(project());
    let inner = host.room(folder.join("notes")).unwrap().agent("tester");
    let read =
        async || inner.call_json("read_file", json!({"path": "team.md"})).await.error().map(|e| e.code());
    assert_eq!(read().await, None);
    room.update(|settings| settings.deny.push("/notes/TEAM.md".into())).await.unwrap();
    assert_eq!(read().await, Some(Code::OutOfScope));
    room.remove().await.unwrap();
    assert_eq!(read().await, None);
}

#[tokio::test]
async fn a_bad_change_changes_nothing() {
    let fixture = Fixture::new(project());
    let absolute = fixture.room.workspace().join("private").display().to_string();
    for glob in ["", "#notes", "../x", "[a", "a//b", "a/./b", r"docs\private", "r[ée]sumé.md", &absolute] {
        let change = fixture
            .room
            .update(|settings| (settings.access, settings.deny) = (Access::Full, vec![glob.into()]));
        assert_eq!(change.await.unwrap_err().code(), Code::InvalidArgument, "{glob}");
    }
    assert_eq!(fixture.room.settings(), arc_core::Settings::default());
}

#[tokio::test]
async fn a_removed_room_ends_its_agents_and_its_listeners() {
    let Fixture { host, room, agent, folder } = Fixture::new(project()).full().await;
    let events = room.events();
    room.remove().await.unwrap();
    assert!(matches!(events.next().await.unwrap().kind, EventKind::RoomRemoved { .. }));
    assert_eq!(events.next().await, None);
    assert_eq!(agent.refused("list_files", json!({})).await.code(), Code::Cancelled);
    assert_eq!(host.room(folder.path()).unwrap().settings().access, Access::Safe);
}

#[tokio::test]
async fn ending_an_agent_does_not_refill_its_budget() {
    let Fixture { room, agent, host: _host, folder: _folder } = Fixture::new(project());
    room.update(|settings| settings.budget = Some(210)).await.unwrap();
    agent.ok("read_file", json!({"path": "plan.md"})).await;
    room.end_agent("tester").await;
    assert_eq!(room.agents(), []);
    assert_eq!(agent.refused("read_file", json!({"path": "plan.md"})).await.code(), Code::BudgetExhausted);
    room.agent_without_budget("tester").ok("read_file", json!({"path": "plan.md"})).await;
    room.new_turn_for("tester");
    agent.ok("read_file", json!({"path": "plan.md"})).await;
}

#[tokio::test]
async fn a_crowd_of_other_names_does_not_refill_a_budget() {
    let Fixture { room, agent, host: _host, folder: _folder } = Fixture::new(project());
    room.update(|settings| settings.budget = Some(210)).await.unwrap();
    agent.ok("read_file", json!({"path": "plan.md"})).await;
    for number in 0..1100 {
        room.agent(&number.to_string()).ok("read_file", json!({"path": "plan.md"})).await;
    }
    assert_eq!(room.agents().len(), 1000);
    assert_eq!(agent.refused("read_file", json!({"path": "plan.md"})).await.code(), Code::BudgetExhausted);
}
