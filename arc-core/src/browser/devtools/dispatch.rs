//! Hands each message from a tab to what keeps track of its kind.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::console;
use super::json::{MAX_URL_BYTES, parse, truncated};
use super::outbox::{FIRST_FRAME_TREE, Outgoing, Route};
use super::protocol::commands::Frames;
use super::protocol::events::{Message, PageEvent, Report};
use super::state::{BrowserState, OpenDialog};
use crate::browser::diagnostics::ConsoleMessage;
use crate::browser::error::{CloseReason, Error};
use crate::browser::location::Dialog;

const MAX_DIALOG_BYTES: usize = 2000;

impl BrowserState {
    /// What to send before the next poll, and that poll's number.
    pub(super) fn begin_poll(&mut self) -> (Vec<Outgoing>, u64) {
        self.follow_reserved_ports();
        self.reload_silent_popup();
        self.release_due();
        self.polls_begun += 1;
        (self.outbox.take(), self.polls_begun)
    }

    pub(super) fn receive(&mut self, channel: &str, message: Message) {
        let Message { session_id, id, result, error, method, params } = message;
        let route = Route { channel: channel.into(), session: session_id.map(Arc::from) };
        match (id, error) {
            (Some(FIRST_FRAME_TREE), _) => {
                let frames: Frames = serde_json::from_value(result).unwrap_or_default();
                self.tab_answered(&route, frames.frame_tree.frame);
            }
            (Some(id), Some(error)) => {
                self.outbox.respond(id, Err(Error::Rejected(truncated(&error.message, 300))))
            }
            (Some(id), None) => self.outbox.respond(id, Ok(result)),
            (None, _) if method.starts_with("Network.") || method.starts_with("Fetch.") => {
                event(method, params).into_iter().for_each(|event| self.on_network_event(&route, event));
            }
            (None, _) => {
                event(method, params).into_iter().for_each(|event| self.on_page_event(&route, event))
            }
        }
    }

    fn on_page_event(&mut self, route: &Route, event: PageEvent) {
        match event {
            PageEvent::Console { r#type, args, stack_trace } => {
                self.log(route, console::called(&r#type, &args), console::callers(&r#type, stack_trace));
            }
            PageEvent::Exception { exception_details } => {
                let whole = self.recorder.thrown.take();
                self.log(route, Some(console::thrown(&exception_details, whole)), Vec::new());
            }
            PageEvent::Log { entry } => self.log(route, console::logged(&entry), Vec::new()),
            PageEvent::Binding { payload } => {
                parse(&payload).into_iter().for_each(|report| self.on_report(route, report));
            }
            PageEvent::DialogOpened { r#type, message, default_prompt } => {
                let dialog = Dialog { kind: r#type, message: truncated(&message, MAX_DIALOG_BYTES) };
                let default = truncated(&default_prompt.unwrap_or_default(), 1 << 20);
                self.dialogs.retain(|open| open.route != *route);
                self.dialogs.push(OpenDialog { route: route.clone(), dialog, default });
                self.tabs.expected = None;
            }
            PageEvent::DialogClosed {} => self.dialogs.retain(|open| open.route != *route),
            PageEvent::FileChooser {} => self.denied = Some(Error::Upload),
            PageEvent::Download {} => self.denied = Some(Error::Download),
            PageEvent::WindowOpen { url } => {
                self.tabs.popup_url = Some(truncated(&url, MAX_URL_BYTES));
                self.expect_navigation();
            }
            PageEvent::NavigationRequested { frame_id, reason } => {
                self.tabs.has_posted |= reason == "formSubmissionPost";
                if self.tabs.by_main_frame(Some(&frame_id)).is_some() {
                    self.expect_navigation();
                }
            }
            PageEvent::Navigated { frame } if frame.parent_id.is_none() => self.committed(route, frame),
            PageEvent::NavigatedWithinDocument { frame_id, url } => self.url_changed(route, &frame_id, &url),
            PageEvent::Attached { session_id, target_info } => {
                self.child_attached(route, &session_id, target_info)
            }
            PageEvent::Detached { session_id } => {
                self.forget(|route| route.session.as_deref() == Some(&session_id))
            }
            PageEvent::Crashed {} if self.tabs.by_page(route).is_some() => {
                self.closed.get_or_insert(CloseReason::Crashed);
            }
            PageEvent::Navigated { .. } | PageEvent::Crashed {} => {}
        }
    }

    fn on_report(&mut self, route: &Route, report: Report) {
        match report {
            Report::Console { level, text, count } => {
                self.log(route, Some(console::held_back(&level, &text, count)), Vec::new());
            }
            Report::Omitted { level, count } => self.recorder.omit(route, level == "error", count),
            Report::Thrown { text } => self.recorder.thrown = text,
            Report::Refused { url } => self.refuse(Some(route), &url),
            Report::Announced { text } => self.recorder.announce(&text),
            Report::Download => self.denied = Some(Error::Download),
            Report::Password { text, before, charset } => {
                self.credentials.typed(text, before.as_deref(), &charset)
            }
        }
    }

    fn log(&mut self, route: &Route, message: Option<ConsoleMessage>, callers: Vec<String>) {
        if let Some(message) = message {
            self.recorder.log(route, message, callers, self.request_log.last_id());
        }
    }
}

fn event<T: DeserializeOwned>(method: String, params: Value) -> Option<T> {
    serde_json::from_value(Value::from_iter([("method", method.into()), ("params", params)])).ok()
}
