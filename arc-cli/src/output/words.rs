//! Words remedies for a person at a shell: as commands, where a model is told of tools.

use arc_core::tools::Note;
use arc_core::{Error, Remedy};
use serde_json::{Map, Value};

use crate::args;

/// The command of each tool. An action is the subcommand of the same name, unless it has a line of its own.
const COMMANDS: &[(&str, Option<&str>, &str)] = &[
    ("list_files", None, "ls"),
    ("search_documents", None, "search"),
    ("search_text", None, "grep"),
    ("read_file", None, "read"),
    ("check_quotes", None, "quote"),
    ("list_links", None, "links"),
    ("git_log", None, "log"),
    ("show_commit", None, "show"),
    ("file_at_commit", None, "cat"),
    ("search_history", None, "history"),
    ("git_diff", None, "diff"),
    ("git_blame", None, "blame"),
    ("arc_preview_target", Some("register"), "preview start"),
    ("arc_preview_target", None, "preview"),
    ("arc_browser_open", None, "browser open"),
    ("arc_browser_act", None, "browser"),
    ("arc_browser_steps", None, "browser steps"),
    ("arc_browser_snapshot", None, "browser snapshot"),
    ("arc_browser_screenshot", None, "browser screenshot"),
    ("arc_browser_inspect", None, "browser inspect"),
    ("arc_browser_set", None, "browser set"),
    ("arc_browser_close", None, "browser close"),
    ("arc_flow", Some("get"), "flow show"),
    ("arc_flow", None, "flow"),
    ("arc_artifact", Some("put"), "artifact add"),
    ("arc_artifact", None, "artifact"),
    ("arc_ui_command", None, "ui"),
];

pub fn hint(error: &Error) -> Option<String> {
    match error.remedies() {
        [] => error.hint().map(str::to_owned),
        remedies => Some(remedies.iter().map(remedy).collect::<Vec<_>>().join("; ")),
    }
}

pub fn note(note: &Note) -> String {
    let mut worded = Note::new(&note.text);
    worded.remedies = note.remedies.iter().map(|each| Remedy::advice(remedy(each))).collect();
    worded.to_string()
}

fn remedy(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Operator { goal, command, .. } => format!("{goal} with `{command}`"),
        Remedy::Call { goal, tool, arguments, .. } => {
            format!("{goal} with `{}`", command_line(tool, arguments))
        }
        Remedy::Repeat { goal, arguments, .. } => {
            let all = if arguments.contains_key("cursor") { "--all, or " } else { "" };
            let flags: Vec<_> =
                arguments.iter().map(|(name, value)| flag(&name.replace('_', "-"), value)).collect();
            format!("{goal} with {all}{}", flags.join(" "))
        }
        other => other.to_string(),
    }
}

/// The tool's own command if that takes these arguments, and `arc call` otherwise.
fn command_line(tool: &str, arguments: &Map<String, Value>) -> String {
    own_command(tool, arguments.clone()).unwrap_or_else(|| {
        format!("arc call {tool} {}", shell_word(&Value::from(arguments.clone()).to_string()))
    })
}

fn own_command(tool: &str, mut arguments: Map<String, Value>) -> Option<String> {
    let (_, spec) = arc_core::tools::built_in().find(|(_, spec)| spec.name == tool)?;
    let action = arguments.shift_remove(spec.selector);
    let action = action.as_ref().and_then(Value::as_str);
    let (_, listed, path) =
        COMMANDS.iter().find(|(name, only, _)| *name == tool && only.is_none_or(|_| *only == action))?;
    let path: Vec<_> = path.split(' ').chain(action.filter(|_| listed.is_none())).collect();
    let root = args::command();
    let mut command = path.iter().try_fold(&root, |command, name| command.find_subcommand(name))?.clone();
    // Its arguments are deferred, so that a run builds only those of its own command.
    command.build();

    let mut words = vec![format!("arc {}", path.join(" "))];
    for positional in command.get_positionals() {
        // A place is a path with optional lines, and a list is named in the plural.
        let id = positional.get_id().as_str();
        let names = [id, id.trim_end_matches('s'), if id.starts_with("place") { "path" } else { id }];
        let placeholder = || {
            positional.get_value_names().and_then(<[_]>::first).map_or(id.to_uppercase(), ToString::to_string)
        };
        match names.iter().find_map(|name| arguments.shift_remove(*name)) {
            Some(Value::Null) => words.push(placeholder()),
            Some(value) => words.push(value_word(&value)),
            None if positional.is_required_set() => words.push(placeholder()),
            None => {}
        }
    }
    for (name, value) in &arguments {
        let dashed = name.replace('_', "-");
        let is_it = |arg: &&clap::Arg| arg.get_id() == name || arg.get_long() == Some(&dashed);
        words.push(flag(command.get_arguments().find(is_it)?.get_long()?, value));
    }
    Some(words.join(" "))
}

fn flag(name: &str, value: &Value) -> String {
    match value {
        Value::Bool(true) => format!("--{name}"),
        Value::Bool(false) => format!("--no-{name}"),
        Value::Null => format!("--{name} {}", name.to_uppercase().replace('-', "_")),
        Value::Array(items) => items.iter().map(|item| flag(name, item)).collect::<Vec<_>>().join(" "),
        Value::String(text) if text.starts_with('-') => format!("--{name}={}", shell_word(text)),
        value => format!("--{name} {}", value_word(value)),
    }
}

fn value_word(value: &Value) -> String {
    value.as_str().map_or_else(|| shell_word(&value.to_string()), shell_word)
}

/// The text as one word of a shell's command line, so that pasting a hint runs nothing but `arc`.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| "…".to_owned(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_and_action_has_a_command() {
        for (_, spec) in arc_core::tools::built_in() {
            let action = spec.action.map(|action| (spec.selector.to_owned(), action.into()));
            assert!(
                own_command(spec.name, Map::from_iter(action)).is_some(),
                "{} {:?}",
                spec.name,
                spec.action
            );
        }
    }

    #[test]
    fn a_call_is_worded_as_its_command() {
        let look = Remedy::call("look", "arc_browser_snapshot").with("find", "$(it's)");
        assert_eq!(
            shlex::split(remedy(&look).split('`').nth(1).unwrap()).unwrap(),
            ["arc", "browser", "snapshot", "--find", "$(it's)"]
        );
        assert_eq!(
            remedy(&Remedy::call("open one", "arc_browser_open")),
            "open one with `arc browser open URL`"
        );
        assert_eq!(remedy(&Remedy::call("count", "word_count")), "count with `arc call word_count '{}'`");
    }
}
