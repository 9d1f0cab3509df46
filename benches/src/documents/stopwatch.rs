//! Times Arc's `scoring` span: reading the query and finding its best sections.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

#[derive(Default)]
pub(super) struct Stopwatch {
    entered: Mutex<Option<Instant>>,
    last: Mutex<Option<Duration>>,
}

impl Stopwatch {
    pub(super) fn install() -> Arc<Self> {
        let stopwatch = Arc::new(Self::default());
        tracing::subscriber::set_global_default(Arc::clone(&stopwatch)).unwrap();
        stopwatch
    }

    pub(super) fn take(&self) -> Duration {
        self.last.lock().unwrap().take().expect("the call scored a query")
    }
}

impl Subscriber for Stopwatch {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.name() == "scoring"
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }

    fn enter(&self, _: &Id) {
        *self.entered.lock().unwrap() = Some(Instant::now());
    }

    fn exit(&self, _: &Id) {
        *self.last.lock().unwrap() = self.entered.lock().unwrap().map(|entered| entered.elapsed());
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
}
