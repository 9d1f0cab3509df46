//! The core words its hints for a model. This says them to a person at a shell.

use arc_core::{Code, Error};

const COMMANDS: &[(&str, &str)] = &[
    ("`list_files`", "`arc ls`"),
    ("`search_documents`", "`arc search`"),
    ("`search_text`", "`arc grep`"),
    ("`read_file`", "`arc read`"),
    ("`check_quotes`", "`arc quote`"),
    ("`git_log`", "`arc log`"),
    ("`show_commit`", "`arc show`"),
    ("`file_at_commit`", "`arc cat`"),
    ("`search_history`", "`arc history`"),
    ("`arc_preview_target`", "`arc preview`"),
    ("`arc_browser_open`", "`arc browser open`"),
    ("`arc_browser_act`", "`arc browser`"),
    ("`arc_browser_snapshot`", "`arc browser snapshot`"),
    ("`arc_browser_screenshot`", "`arc browser screenshot`"),
    ("`arc_browser_close`", "`arc browser close`"),
    ("`arc_artifact`", "`arc artifact`"),
    ("`arc_ui_command`", "`arc ui`"),
    ("action \"click\"", "`arc browser click`"),
    ("\"select\" on", "`arc browser select` on"),
    ("action \"dialog\"", "`arc browser dialog`"),
    ("action \"type\"", "`arc browser type`"),
    ("action \"wait\"", "`arc browser wait`"),
    ("`ignore_case`", "-i"),
    ("more with cursor ", "more with --all, or --cursor "),
];

pub fn hint(error: &Error) -> Option<String> {
    let own = match error.code() {
        Code::FullAccessRequired => "allow them with `arc room set --access full`",
        Code::BudgetExhausted => "start a new turn with `arc room new-turn`",
        Code::StaleRef => "look again with `arc browser snapshot`, and use a ref from that",
        Code::NoSession => "open a page with `arc browser open URL`",
        Code::DialogOpen => "answer it with `arc browser dialog accept` or `arc browser dialog dismiss`",
        Code::SessionLimit => {
            "see who holds them with `arc session list`, and end one with `arc session close AGENT`"
        }
        Code::NameTaken => "end that one with `arc preview stop NAME`, or choose another name",
        Code::CommandRefused => {
            "allow it with `arc room allow --cwd DIR -- COMMAND`, or `arc room set --commands any`"
        }
        _ => {
            return error
                .hint()
                .map(|hint| translate(hint.strip_prefix("ask the operator to ").unwrap_or(hint)));
        }
    };
    Some(own.to_owned())
}

/// Translates a reply's last line if it is Arc's own. A document's lines are left as they are.
pub fn footer(text: &str) -> String {
    let (items, last) = text.split_at(text.rfind('\n').map_or(0, |newline| newline + 1));
    if last.starts_with('[') || items.is_empty() {
        format!("{items}{}", translate(last))
    } else {
        text.to_owned()
    }
}

fn translate(words: &str) -> String {
    COMMANDS.iter().fold(words.to_owned(), |words, (tool, command)| words.replace(tool, command))
}
