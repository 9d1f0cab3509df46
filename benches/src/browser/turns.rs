//! Timing contenders against each other.

use std::time::Duration;

use crate::median;

/// The medians of what each contender measures, over rounds in which they take turns.
pub(super) fn take_turns<T, const N: usize, const M: usize>(
    rounds: usize,
    contenders: &mut [T; N],
    mut measure: impl FnMut(&mut T, usize) -> [Duration; M],
) -> [[Duration; N]; M] {
    let samples: Vec<_> =
        (0..=rounds).map(|round| contenders.each_mut().map(|one| measure(one, round))).collect();
    std::array::from_fn(|what| {
        std::array::from_fn(|who| median(samples[1..].iter().map(|round| round[who][what]).collect()))
    })
}
