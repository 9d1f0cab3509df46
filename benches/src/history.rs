use crate::{Row, Setup};

pub fn run(_setup: &Setup) -> Vec<Row> {
    Vec::new()
}
