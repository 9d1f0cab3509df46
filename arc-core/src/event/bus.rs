//! Delivery to listeners. Each has a bounded queue of its own, so a slow one delays nobody.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{Event, EventKind};

const MAX_QUEUED_EVENTS: usize = 1024;
/// A UI command may carry a whole file, so a count alone would bound nothing.
const MAX_QUEUED_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub(crate) struct Bus {
    listeners: Mutex<Vec<Weak<Listener>>>,
    closed: CancellationToken,
}

#[derive(Debug)]
struct Listener {
    /// `None` listens to every room.
    room_id: Option<String>,
    wants_calls: AtomicBool,
    queue: Mutex<Queue>,
    arrived: Notify,
    ended: CancellationToken,
}

#[derive(Debug, Default)]
struct Queue {
    events: VecDeque<(Arc<Event>, usize)>,
    bytes: usize,
    /// How many were dropped, and the newest of them.
    missed: Option<(u64, Arc<Event>)>,
}

/// A stream of [`Event`]s. It counts as a listener for UI commands until it is dropped.
#[derive(Debug)]
pub struct Events(Arc<Listener>);

impl Bus {
    pub(crate) fn listen(&self, room_id: Option<String>) -> Events {
        let ended = self.closed.child_token();
        let listener = Arc::new(Listener {
            room_id,
            wants_calls: false.into(),
            queue: Mutex::default(),
            arrived: Notify::new(),
            ended,
        });
        let mut listeners = self.listeners.lock();
        listeners.retain(|listener| listener.strong_count() > 0);
        listeners.push(Arc::downgrade(&listener));
        Events(listener)
    }

    /// Returns how many listeners got the event.
    pub(crate) fn publish(&self, event: &Arc<Event>) -> usize {
        let listeners: Vec<_> = (self.listeners.lock().iter().filter_map(Weak::upgrade))
            .filter(|listener| !listener.ended.is_cancelled())
            .filter(|listener| listener.room_id.as_ref().is_none_or(|id| *id == event.room_id))
            .filter(|listener| {
                !matches!(event.kind, EventKind::Call(_)) || listener.wants_calls.load(Ordering::Relaxed)
            })
            .collect();
        let bytes =
            if listeners.is_empty() { 0 } else { serde_json::to_vec(&**event).map_or(0, |json| json.len()) };
        for listener in &listeners {
            listener.queue.lock().push(Arc::clone(event), bytes);
            listener.arrived.notify_waiters();
            if event.kind == EventKind::RoomRemoved && listener.room_id.is_some() {
                listener.ended.cancel();
            }
        }
        listeners.len()
    }

    /// Ends every stream, after what it has queued.
    pub(crate) fn close(&self) {
        self.closed.cancel();
    }
}

impl Queue {
    fn push(&mut self, event: Arc<Event>, bytes: usize) {
        while (self.events.len() >= MAX_QUEUED_EVENTS || self.bytes + bytes > MAX_QUEUED_BYTES)
            && let Some((oldest, size)) = self.events.pop_front()
        {
            self.bytes -= size;
            self.missed = Some((self.missed.as_ref().map_or(1, |(count, _)| count + 1), oldest));
        }
        self.bytes += bytes;
        self.events.push_back((event, bytes));
    }

    fn pop(&mut self) -> Option<Event> {
        if let Some((missed, last)) = self.missed.take() {
            let (room_id, at) = (last.room_id.clone(), last.at.clone());
            return Some(Event { kind: EventKind::Lagged { missed }, room_id, at, message_id: None });
        }
        let (event, size) = self.events.pop_front()?;
        self.bytes -= size;
        Some(Arc::unwrap_or_clone(event))
    }
}

impl Events {
    pub(crate) fn end(&self) {
        self.0.ended.cancel();
    }

    /// From now on, also gives an [`EventKind::Call`] for each call that ends.
    pub fn include_calls(&self) {
        self.0.wants_calls.store(true, Ordering::Relaxed);
    }

    /// The next event, or `None` once the host has shut down or the room has been removed.
    ///
    /// Dropping the future loses no event.
    pub async fn next(&self) -> Option<Event> {
        loop {
            let arrived = self.0.arrived.notified();
            let ended = self.0.ended.is_cancelled();
            match self.try_next() {
                None if !ended => self.0.ended.run_until_cancelled(arrived).await,
                event => return event,
            };
        }
    }

    /// The next event if one is waiting.
    pub fn try_next(&self) -> Option<Event> {
        self.0.queue.lock().pop()
    }
}
