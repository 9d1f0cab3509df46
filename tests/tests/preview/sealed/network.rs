//! Who reaches whom.

use arc_core::tools::{RegisterTarget, RestartTarget, TargetState};
use arc_core::{Access, Code, Error, Room};
use arc_tests::preview::Web;
use arc_tests::probe::{self, Probe};
use arc_tests::{Folder, free_port};

use super::sealed;

async fn reach(room: &Room, port: u16) -> Result<(), Error> {
    room.update(|settings| settings.reach.push(port)).await
}

async fn refusal(room: &Room, port: u16) -> Error {
    room.agent("tester")
        .call(RegisterTarget::new("late", room.workspace(), probe::ARGV, port))
        .await
        .unwrap_err()
}

#[tokio::test]
async fn a_rooms_targets_reach_one_another_and_no_other_rooms() {
    let (ours, folder) = (sealed(&[]).await, probe::folder(&[]));
    let theirs = ours.neighbour(folder.path(), Access::Sealed).await;
    let (web, api, other) =
        tokio::join!(Probe::start(&ours, "web"), Probe::start(&ours, "api"), Probe::start_in(&theirs));
    assert!(web.reaches(api.port) && api.reaches(web.port));
    assert!(!web.reaches(other.port) && !other.reaches(web.port));

    let error = reach(&theirs, web.port).await.unwrap_err();
    assert_eq!(
        error.message(),
        format!("`reach` cannot have port {}: it belongs to another sealed room", web.port)
    );
    assert_eq!(reach(&ours.room, web.port).await.unwrap_err().code(), Code::InvalidArgument);
    assert_eq!(refusal(&theirs, web.port).await.code(), Code::PortInUse);
}

#[tokio::test]
async fn a_change_of_reach_holds_when_it_returns_and_restarts_nothing() {
    let (fixture, database, other) = (sealed(&[]).await, probe::echo("127.0.0.1"), probe::echo("127.0.0.1"));
    let probe = Probe::start(&fixture, "web").await;
    assert!(!probe.reaches(database));
    reach(&fixture.room, database).await.unwrap();
    assert!(!probe.reaches(other) && probe.reaches(database));
    assert_eq!(probe.ask("ask_again", ""), "ok");

    fixture.room.update(|settings| settings.reach.clear()).await.unwrap();
    assert!(probe.ask("ask_again", "").starts_with("refused"), "an open connection is cut too");
    assert!(!probe.reaches(database));
    assert_eq!(fixture.events(), ["started", "healthy"]);
}

#[tokio::test]
async fn reach_never_leads_to_a_port_of_arcs() {
    let (fixture, desk) = (sealed(&[]).await, probe::echo("127.0.0.1"));
    let reserved = fixture.host.reserve_port(desk);
    let error = reach(&fixture.room, desk).await.unwrap_err();
    assert_eq!(error.message(), format!("`reach` cannot have port {desk}: it is Arc's own"));
    drop(reserved);

    reach(&fixture.room, desk).await.unwrap();
    let probe = Probe::start(&fixture, "web").await;
    assert!(probe.reaches(desk));
    let _reserved_later = fixture.host.reserve_port(desk);
    assert!(!probe.reaches(desk));
}

#[tokio::test]
async fn no_target_takes_a_port_that_is_in_a_reach() {
    let (ours, port) = (sealed(&[]).await, free_port());
    reach(&ours.room, port).await.unwrap();
    let folders = [Folder::empty(), Folder::empty()];
    let theirs = ours.neighbour(folders[0].path(), Access::Sealed).await;
    let full = ours.neighbour(folders[1].path(), Access::Full).await;
    for room in [&ours.room, &theirs, &full] {
        let error = refusal(room, port).await;
        assert_eq!(error.code(), Code::PortInUse);
        assert!(error.message().contains("`reach`"), "{error}");
    }
}

#[tokio::test]
async fn a_failed_target_does_not_get_back_a_port_that_is_now_in_a_reach() {
    let (ours, folder, port) = (sealed(&[]).await, Folder::empty(), free_port());
    let unattended = ours.request(&["sh", "-c", "until [ -e fail ]; do sleep 0.05; done"], port);
    ours.agent.call(unattended.wait(std::time::Duration::from_millis(100))).await.unwrap();
    ours.folder.write("fail", "");
    ours.until("it has failed", |target| target.state == TargetState::Failed).await;
    reach(&ours.neighbour(folder.path(), Access::Sealed).await, port).await.unwrap();
    assert_eq!(ours.agent.call(RestartTarget::new("web")).await.unwrap_err().code(), Code::PortInUse);
}
