//! The short form of the soak. `benches/run.sh DATA soak` is the long one.

use std::collections::BTreeSet;
use std::time::Duration;

use arc_tests::cli::built;
use arc_tests::soak::{Soak, actions};

#[tokio::test(flavor = "multi_thread")]
async fn every_call_ends_well_and_nothing_is_left_over() {
    let (length, calm) = (Duration::from_secs(25), Duration::from_secs(3));
    let outcome = Soak { arc: built("arc"), rooms: 2, agents_per_room: 3, length, calm }.run().await;
    assert_eq!(outcome.answers.keys().cloned().collect::<BTreeSet<_>>(), actions(), "not all was tried");
    assert_eq!(outcome.faults.len(), 11, "not every fault was tried: {:?}", outcome.faults);
    // Each of the two rooms may keep a watch on its folder and a few files of its repository.
    let [before, after] = outcome.at_rest;
    assert!(after.descriptors <= before.descriptors + 12, "{before:?} became {after:?}");
}
