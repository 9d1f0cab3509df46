//! One room's side of the bus: its timeline, its record of calls, and the handle through which engines report.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Bus, CallEvent, CallRecord, Event, EventKind, now};

const MAX_MESSAGES: usize = 500;

#[derive(Debug, Clone)]
pub(crate) struct Feed {
    room_id: Arc<str>,
    bus: Arc<Bus>,
    timeline: Arc<Mutex<Timeline>>,
    calls: Arc<Mutex<VecDeque<CallRecord>>>,
}

#[derive(Debug, Default)]
struct Timeline {
    messages: VecDeque<Arc<Event>>,
    last_id: i64,
}

impl Feed {
    pub(crate) fn new(room_id: &str, bus: Arc<Bus>) -> Self {
        Self { room_id: room_id.into(), bus, timeline: Arc::default(), calls: Arc::default() }
    }

    /// An id for a message that has yet to be posted. Ids follow the clock, so that one kept in a
    /// receipt is not given out again after a restart.
    pub(crate) fn new_message_id(&self) -> String {
        let mut timeline = self.timeline.lock();
        timeline.last_id = jiff::Timestamp::now().as_microsecond().max(timeline.last_id + 1);
        format!("m{:x}", timeline.last_id)
    }

    /// Adds a message to the timeline, tells the listeners, and returns its id.
    pub(crate) fn post(&self, kind: EventKind) -> String {
        let message_id = self.new_message_id();
        self.post_as(message_id.clone(), kind);
        message_id
    }

    pub(crate) fn post_as(&self, message_id: String, kind: EventKind) {
        // Published under the lock, so that listeners see the timeline's order.
        let mut timeline = self.timeline.lock();
        let event = self.event(kind, Some(message_id));
        if timeline.messages.len() == MAX_MESSAGES {
            timeline.messages.pop_front();
        }
        timeline.messages.push_back(Arc::clone(&event));
        self.bus.publish(&event);
    }

    /// Tells those who listen now and keeps nothing. Returns how many they were.
    pub(crate) fn announce(&self, kind: EventKind, message_id: Option<String>) -> usize {
        self.bus.publish(&self.event(kind, message_id))
    }

    /// Keeps a call among the latest `kept`, and tells the listeners that ask for calls.
    pub(crate) fn record_call(&self, call: CallEvent, kept: usize) {
        // Timed under the lock, so that the record is in order.
        let mut calls = self.calls.lock();
        let event = self.event(EventKind::Call(call.clone()), None);
        calls.push_back(CallRecord { at: event.at.clone(), call });
        if calls.len() > kept {
            calls.pop_front();
        }
        self.bus.publish(&event);
    }

    pub(crate) fn calls(&self) -> Vec<CallRecord> {
        self.calls.lock().iter().cloned().collect()
    }

    /// The messages, oldest first.
    pub(crate) fn timeline(&self) -> Vec<Event> {
        self.timeline.lock().messages.iter().map(|event| Event::clone(event)).collect()
    }

    #[cfg(feature = "store")]
    pub(crate) fn has_message(&self, message_id: &str) -> bool {
        self.timeline.lock().messages.iter().any(|event| event.message_id.as_deref() == Some(message_id))
    }

    fn event(&self, kind: EventKind, message_id: Option<String>) -> Arc<Event> {
        Arc::new(Event { kind, room_id: self.room_id.to_string(), at: now(), message_id })
    }
}
