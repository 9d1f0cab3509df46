//! Console calls and exceptions as text, much as DevTools would print them.

use serde_json::Value;

use super::{ConsoleMessage, kept, str_of};
use crate::browser::script::WATCHER_URL;

const MAX_TEXT_BYTES: usize = 1000;
const MAX_STACK_FRAMES: usize = 3;

pub(super) fn called(params: &Value) -> Option<ConsoleMessage> {
    let level = match str_of(&params["type"]) {
        "error" | "assert" => "error",
        level @ ("warning" | "info" | "debug") => level,
        "clear" | "endGroup" | "profile" | "profileEnd" => return None,
        _ => "log",
    };
    Some(message(level, &formatted(params["args"].as_array()?)))
}

pub(super) fn thrown(params: &Value) -> ConsoleMessage {
    let details = &params["exceptionDetails"];
    let mut text = format!("{} {}", str_of(&details["text"]), shown(&details["exception"]));
    // A syntax error has no stack.
    if let (Some(url), Some(line), None) =
        (details["url"].as_str(), details["lineNumber"].as_u64(), details.get("stackTrace"))
    {
        text = format!("{text}\n    at {url}:{}", line + 1);
    }
    message("error", &text)
}

/// What Chromium itself has to say, such as a CORS refusal, and what workers print.
pub(super) fn logged(entry: &Value) -> Option<ConsoleMessage> {
    // A failed request is reported as such.
    let wanted = entry["source"] != "network" && entry["level"] != "verbose";
    wanted.then(|| message(str_of(&entry["level"]), str_of(&entry["text"])))
}

/// A message that the watcher kept back during a flood.
pub(super) fn held_back(report: &Value, count: usize) -> ConsoleMessage {
    ConsoleMessage { count, ..message(str_of(&report["level"]), str_of(&report["text"])) }
}

fn message(level: &str, text: &str) -> ConsoleMessage {
    let level =
        ["error", "warning", "info", "debug"].into_iter().find(|known| *known == level).unwrap_or("log");
    let mut frames = 0;
    let lines = text.trim().lines().filter_map(|line| match line.strip_prefix("    at ") {
        None => Some(line),
        Some(frame) if frame.contains(WATCHER_URL) => None,
        Some(_) => {
            frames += 1;
            (frames <= MAX_STACK_FRAMES).then(|| line.trim_start())
        }
    });
    let text = kept(&lines.collect::<Vec<_>>().join("\n"), MAX_TEXT_BYTES);
    ConsoleMessage { level: level.to_owned(), text, count: 1 }
}

/// Fills in `%s` and its like, and appends the arguments that are left.
fn formatted(arguments: &[Value]) -> String {
    let mut rest = arguments.iter();
    let mut text = String::new();
    if let Some(first) = rest.next() {
        let pattern = shown(first);
        let mut chars = pattern.chars().peekable();
        while let Some(c) = chars.next() {
            let fills = c == '%' && first["type"] == "string" && rest.len() > 0;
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

fn shown(object: &Value) -> String {
    let preview = &object["preview"];
    let is_array = object["subtype"] == "array";
    if let Some(properties) =
        preview["properties"].as_array().filter(|_| is_array || object["subtype"].is_null())
    {
        let property = |property: &Value| match (is_array, str_of(&property["value"])) {
            (true, value) => value.to_owned(),
            (false, value) => format!("{}: {value}", str_of(&property["name"])),
        };
        let more = (preview["overflow"] == true).then(|| "…".to_owned());
        let items = properties.iter().map(property).chain(more).collect::<Vec<_>>().join(", ");
        return if is_array { format!("[{items}]") } else { format!("{{{items}}}") };
    }
    match (object["description"].as_str(), object.get("value")) {
        (Some(text), _) => kept(text, 4 * MAX_TEXT_BYTES),
        (None, Some(Value::String(text))) => kept(text, 4 * MAX_TEXT_BYTES),
        (None, Some(value)) => value.to_string(),
        (None, None) => str_of(&object["type"]).to_owned(),
    }
}
