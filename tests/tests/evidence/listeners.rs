//! The timeline's bound, and listeners that fall behind.

use arc_core::event::{Event, EventKind, Events};
use arc_core::tools::UiCommand;
use arc_tests::{Fixture, Folder};
use serde_json::json;

fn waiting(events: &Events) -> Vec<Event> {
    std::iter::from_fn(|| events.try_next()).collect()
}

#[test]
fn the_timeline_keeps_the_newest_500_messages() {
    let fixture = Fixture::new(Folder::empty());
    let ids: Vec<_> = (0..1200).map(|n| fixture.room.post(&n.to_string()).ok()).collect();
    let kept: Vec<_> = fixture.room.timeline().into_iter().map(|event| event.message_id).collect();
    assert_eq!(kept, ids[700..]);
}

#[test]
fn a_listener_that_stops_reading_is_told_what_it_missed_and_costs_the_others_nothing() {
    let fixture = Fixture::new(Folder::empty());
    let (asleep, awake) = (fixture.room.events(), fixture.host.events());
    for n in 0..5000 {
        let id = fixture.room.post(&n.to_string()).unwrap();
        assert_eq!(awake.try_next().unwrap().message_id, Some(id));
    }
    let events = waiting(&asleep);
    let EventKind::Lagged { missed, .. } = events[0].kind else { panic!("{:?}", events[0]) };
    assert_eq!((missed, events.len()), (5000 - 1024, 1025));
    assert_eq!(json!(events[1024])["text"], "4999");
}

#[tokio::test]
async fn a_queue_is_bounded_in_bytes_too() {
    let fixture = Fixture::new(Folder::with(&[("large.txt", &"x".repeat(2_000_000))]));
    let asleep = fixture.room.events();
    for _ in 0..12 {
        assert_eq!(fixture.agent.call(UiCommand::preview_file("large.txt")).await.unwrap().delivered, 1);
    }
    assert!(matches!(waiting(&asleep)[0].kind, EventKind::Lagged { missed: 4, .. }));
}

#[tokio::test]
async fn a_stream_ends_with_its_room_or_its_host() {
    let fixture = Fixture::new(Folder::empty());
    let (of_room, of_host) = (fixture.room.events(), fixture.host.events());
    fixture.room.remove().await.unwrap();
    assert!(matches!(of_room.next().await.unwrap().kind, EventKind::RoomRemoved { .. }));
    assert_eq!(of_room.next().await, None);
    drop(fixture.host);
    assert!(matches!(of_host.next().await.unwrap().kind, EventKind::RoomRemoved { .. }));
    assert_eq!(of_host.next().await, None);
}
