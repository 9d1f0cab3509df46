//! Console calls and exceptions as text, much as DevTools would print them.

use serde_json::Value;

use super::json::{MAX_URL_BYTES, truncated};
use super::protocol::events::{CallFrame, LogEntry, StackTrace};
use super::protocol::remote::{Exception, Property, RemoteObject};
use crate::browser::diagnostics::ConsoleMessage;
use crate::browser::script::WATCHER_URL;
use crate::browser::source_map::is_of_page;

const MAX_WHOLE_BYTES: usize = 1 << 20;
const MAX_SHORT_BYTES: usize = 1000;
const MAX_SHORT_FRAMES: usize = 3;
const MAX_CALLERS: usize = 8;

pub(super) fn called(kind: &str, arguments: &[RemoteObject]) -> Option<ConsoleMessage> {
    let level = match kind {
        "assert" => "error",
        "clear" | "endGroup" | "profile" | "profileEnd" => return None,
        level => level,
    };
    Some(message(level, &formatted(arguments)))
}

/// `whole` is the thrown value to any depth, if it is no `Error`. DevTools gives one level.
pub(super) fn thrown(details: &Exception, whole: Option<String>) -> ConsoleMessage {
    let is_plain =
        details.exception.kind == "object" && details.exception.subtype.as_deref() != Some("error");
    let value = whole.filter(|_| is_plain).unwrap_or_else(|| shown(&details.exception));
    let mut text = format!("{} {value}", details.text);
    // A syntax error has no stack.
    if let (Some(url), None) = (&details.url, details.stack_trace) {
        text = format!("{text}\n    at {url}:{}", details.line_number + 1);
    }
    message("error", &text)
}

/// What Chromium itself has to say, such as a CORS refusal, and what workers print.
pub(super) fn logged(entry: &LogEntry) -> Option<ConsoleMessage> {
    // A failed request is reported as such.
    (entry.source != "network" && entry.level != "verbose").then(|| message(&entry.level, &entry.text))
}

/// A message that the watcher kept back during a flood.
pub(super) fn held_back(level: &str, text: &str, count: usize) -> ConsoleMessage {
    ConsoleMessage { count, ..message(level, text) }
}

fn message(level: &str, text: &str) -> ConsoleMessage {
    let level =
        ["error", "warning", "info", "debug"].into_iter().find(|known| *known == level).unwrap_or("log");
    let lines =
        text.trim().lines().filter(|line| !(line.starts_with("    at ") && line.contains(WATCHER_URL)));
    let text = truncated(&lines.collect::<Vec<_>>().join("\n"), MAX_WHOLE_BYTES);
    ConsoleMessage { level: level.to_owned(), text, count: 1 }
}

/// The start of a message and of its stack.
pub(super) fn shortened(whole: &ConsoleMessage) -> ConsoleMessage {
    let mut frames = 0;
    let lines = whole.text.lines().filter_map(|line| {
        let is_frame = line.starts_with("    at ");
        frames += usize::from(is_frame);
        if is_frame { (frames <= MAX_SHORT_FRAMES).then(|| line.trim_start()) } else { Some(line) }
    });
    let text = truncated(&lines.take(MAX_SHORT_BYTES + 2).collect::<Vec<_>>().join("\n"), MAX_SHORT_BYTES);
    ConsoleMessage { level: whole.level.clone(), text, count: whole.count }
}

/// The page's frames that logged an error or a warning, as a stack trace spells them.
pub(super) fn callers(kind: &str, stack: Option<StackTrace>) -> Vec<String> {
    let stack = stack.filter(|_| matches!(kind, "error" | "warning" | "assert" | "trace"));
    let frames = stack.into_iter().flat_map(|stack| stack.call_frames).filter(|frame| is_of_page(&frame.url));
    let spelled = |CallFrame { url, line_number, column_number }| {
        format!("at {}:{}:{}", truncated(&url, MAX_URL_BYTES), line_number + 1, column_number + 1)
    };
    frames.take(MAX_CALLERS).map(spelled).collect()
}

/// Fills in `%s` and its like, and appends the arguments that are left.
fn formatted(arguments: &[RemoteObject]) -> String {
    let mut rest = arguments.iter();
    let mut text = String::new();
    if let Some(first) = rest.next() {
        let pattern = shown(first);
        let mut chars = pattern.chars().peekable();
        while let Some(c) = chars.next() {
            let fills = c == '%' && first.kind == "string" && rest.len() > 0;
            match chars.next_if(|next| fills && "sdifoOc".contains(*next)).zip(rest.clone().next()) {
                Some((kind, argument)) => {
                    rest.next();
                    text.extend((kind != 'c').then(|| shown(argument)));
                }
                None => text.push(c),
            }
        }
    }
    rest.fold(text, |text, argument| text + " " + &shown(argument))
}

fn shown(object: &RemoteObject) -> String {
    let is_array = object.subtype.as_deref() == Some("array");
    if let Some(preview) = object.preview.as_ref().filter(|_| is_array || object.subtype.is_none()) {
        let property = |Property { name, value }: &Property| {
            if is_array { value.clone() } else { format!("{name}: {value}") }
        };
        let more = preview.overflow.then(|| "…".to_owned());
        let items = preview.properties.iter().map(property).chain(more).collect::<Vec<_>>().join(", ");
        return if is_array { format!("[{items}]") } else { format!("{{{items}}}") };
    }
    match (&object.description, &object.value) {
        (Some(text), _) | (None, Value::String(text)) => truncated(text, MAX_WHOLE_BYTES),
        (None, Value::Null) if object.subtype.is_none() => object.kind.clone(),
        (None, value) => value.to_string(),
    }
}
