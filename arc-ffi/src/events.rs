use std::ffi::c_char;
use std::sync::Arc;
use std::time::Duration;

use arc_core::event::Events;

use crate::boundary::{self, Failure, Out, guarded};
use crate::engine::Engine;
use crate::{ARC_DONE, ARC_NO_EVENT, ARC_SHUT_DOWN, ArcHost, ArcStatus};

/// The events of all of a host's rooms. It counts as a listener for UI commands until it is freed.
#[derive(Debug)]
pub struct ArcEvents {
    events: Arc<Events>,
    engine: Arc<Engine>,
}

/// Starts to listen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_events_open(host: *mut ArcHost, events: *mut *mut ArcEvents) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    let (events, no_error) = unsafe { (Out::new(events, "events"), Out::new(std::ptr::null_mut(), "")) };
    no_error.open(events, || {
        // SAFETY: likewise.
        let ArcHost { engine } = unsafe { boundary::handle(host, "host") }?;
        engine.ensure_running()?;
        Ok(ArcEvents { events: Arc::new(engine.host.events()), engine: Arc::clone(engine) })
    })
}

/// From now on, also hands out an event of type `call` for each call that an agent makes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_events_include_calls(events: *mut ArcEvents) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    let outcome =
        guarded(|| unsafe { boundary::handle(events, "events") }.map(|handle| handle.events.include_calls()));
    outcome.map_or_else(|Failure(status, _)| status, |()| ARC_DONE)
}

/// Waits up to `timeout_ms` for the next event. `*event_json` is NULL unless the status is `ARC_DONE`.
/// The events from before a shutdown are still handed out; after them comes `ARC_SHUT_DOWN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_next_event(
    events: *mut ArcEvents,
    timeout_ms: u32,
    event_json: *mut *mut c_char,
) -> ArcStatus {
    // SAFETY: the caller's promise about pointers.
    let out = unsafe { Out::new(event_json, "event_json") };
    let outcome = guarded(|| {
        out.require()?;
        // SAFETY: likewise.
        let handle = unsafe { boundary::handle(events, "events") }?;
        let (events, timeout) = (Arc::clone(&handle.events), Duration::from_millis(timeout_ms.into()));
        Ok(match handle.engine.wait(async move { tokio::time::timeout(timeout, events.next()).await })? {
            Ok(Some(event)) => {
                out.give_json(&event);
                ARC_DONE
            }
            Ok(None) => ARC_SHUT_DOWN,
            Err(_) => ARC_NO_EVENT,
        })
    });
    outcome.unwrap_or_else(|Failure(status, _)| status)
}

/// Stops listening and frees the handle. Accepts NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn arc_events_free(events: *mut ArcEvents) {
    // SAFETY: the caller's promise that this is the handle's last use.
    unsafe { boundary::free(events) }
}
