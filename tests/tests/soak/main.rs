//! The short form of the soak. `benches/run.sh DATA soak` is the long one.

use std::time::Duration;

use arc_tests::cli::built;
use arc_tests::soak::Soak;

#[tokio::test(flavor = "multi_thread")]
async fn every_call_ends_well_and_nothing_is_left_over() {
    let (length, calm) = (Duration::from_secs(30), Duration::from_secs(3));
    let outcome = Soak { arc: built("arc"), rooms: 2, agents_per_room: 3, length, calm }.run().await;
    assert_eq!((outcome.answers.len(), outcome.faults.len()), (17, 6), "not all was tried: {outcome:?}");
    // Each of the two rooms may keep a watch on its folder and a few files of its repository.
    let [before, after] = outcome.at_rest;
    assert!(after.descriptors <= before.descriptors + 12, "{before:?} became {after:?}");
}
