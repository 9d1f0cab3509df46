//! Arc's benchmarks. Each measures Arc and its peers in one run, and reports the ratio.

pub mod browser;
pub mod documents;
pub mod flows;
pub mod history;
mod measure;
pub mod network;
pub mod preview;
mod report;
pub mod sealed;
mod setup;
pub mod shell;
pub mod soak;

pub use measure::{
    children_cpu_time, cpu_time, median, percentile, race, race_by, resident_bytes, run_quietly, timed,
};
pub use report::{Bound, Figure, Row, print_table};
pub use setup::Setup;
