//! Everything that the CLI prints.

mod paint;
mod progress;
mod words;

use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use arc_core::tools::Reply;
use arc_core::{Envelope, Error, Result};
use paint::QUIET;
pub use progress::Progress;
use serde_json::{Value, json};
pub use words::{hint, shell_word};

use crate::platform;

/// The exit status for a command line that makes no sense.
pub const USAGE: u8 = 2;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const HINT: Style = AnsiColor::Cyan.on_default().bold();

#[derive(Debug, Clone, Copy)]
pub struct Output {
    json: bool,
    notes_on_stderr: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, notes_on_stderr: false }
    }

    /// For a command whose output another program filters: a pipe gets the items, and stderr the notes.
    pub fn with_notes_apart(self) -> Self {
        Self { notes_on_stderr: !std::io::stdout().is_terminal(), ..self }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn progress(&self) -> Progress {
        Progress::default()
    }

    /// Prints a reply, or returns the refusal for the caller to report.
    pub fn reply(&self, envelope: Envelope) -> Result<()> {
        if self.json && envelope.is_ok() {
            line(&json(&envelope));
            return Ok(());
        }
        let reply = envelope.into_result()?;
        self.page(&reply);
        for note in reply.notes().iter().map(words::note) {
            if self.notes_on_stderr {
                let _ = writeln!(anstream::stderr(), "{QUIET}{}{QUIET:#}", paint::harmless(&note));
            } else {
                text(&note);
            }
        }
        Ok(())
    }

    /// Prints a page without its notes, as when another follows at once.
    pub fn page(&self, reply: &Reply<Value>) {
        if !reply.body().is_empty() {
            text(reply.body());
        }
    }

    /// Prints text that is for another program, and so is never painted.
    pub fn verbatim(&self, text: &str) -> Result<()> {
        if self.json {
            return self.reply(Envelope::done(text, json!({})));
        }
        line(text);
        Ok(())
    }

    /// With `--json` a refusal keeps the tools' own words, as it has for every other program.
    pub fn refusal(&self, error: &Error) -> ExitCode {
        if self.json {
            line(&json(&Envelope::from(error.clone())));
        } else {
            let message = paint::harmless(error.message());
            let hint =
                words::hint(error).map(|hint| format!("\n{HINT}hint:{HINT:#} {}", paint::harmless(&hint)));
            let (code, hint) = (error.code(), hint.unwrap_or_default());
            let _ = writeln!(
                anstream::stderr(),
                "{ERROR}error:{ERROR:#} {message} {QUIET}[{code}]{QUIET:#}{hint}"
            );
        }
        ExitCode::FAILURE
    }

    /// Says something on stderr that is no part of the answer.
    pub fn note(&self, note: &str) {
        let _ = writeln!(anstream::stderr(), "{QUIET}arc: {}{QUIET:#}", paint::harmless(note));
    }
}

/// A pipe gets the text exactly. A terminal gets colour, and none of a document's own escapes.
fn text(text: &str) {
    match anstream::AutoStream::choice(&std::io::stdout()) {
        anstream::ColorChoice::Never => plain(text),
        _ => line(&paint::paint(&paint::harmless(text))),
    }
}

/// The same without colour.
pub fn plain(text: &str) {
    if std::io::stdout().is_terminal() { line(&paint::harmless(text)) } else { line(text) }
}

/// One line of JSON that is safe to show on a terminal. JSON's own rules escape only the C0 controls.
pub fn json(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    if !text.contains(paint::is_harmful) {
        return text;
    }
    text.chars()
        .map(|c| if paint::is_harmful(c) { format!("\\u{:04x}", c as u32) } else { c.into() })
        .collect()
}

/// Writes a line to stdout. When the reader has had enough, as `head` does, the program ends quietly.
pub fn line(text: &str) {
    match std::io::stdout().write_all(format!("{text}\n").as_bytes()) {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: cannot write the output: {error}");
            std::process::exit(1);
        }
    }
}

/// For a stream that may be silent for long: without this it would go on counting as a listener
/// after its reader had gone.
pub fn exit_when_stdout_closes() {
    std::thread::spawn(|| {
        if platform::wait_for_stdout_to_close() {
            std::process::exit(0);
        }
    });
}
