//! Everything that the CLI prints.

mod paint;
mod progress;
mod words;

use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use arc_core::{Envelope, Error, Result};
pub use progress::Progress;
use rustix::event::{PollFd, PollFlags, poll};
use serde_json::json;

/// The exit status for a command line that makes no sense.
pub const USAGE: u8 = 2;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const HINT: Style = AnsiColor::Cyan.on_default().bold();
const QUIET: Style = Style::new().dimmed();

#[derive(Debug)]
pub struct Output {
    json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    pub fn progress(&self) -> Progress {
        Progress::default()
    }

    /// Prints a reply, or returns the refusal for the caller to report.
    pub fn reply(&self, envelope: Envelope) -> Result<()> {
        match envelope.error() {
            Some(error) => return Err(error.clone()),
            None if self.json => line(&json!(envelope).to_string()),
            None => text(&words::footer(&envelope.text())),
        }
        Ok(())
    }

    /// Prints a page that another follows at once, and so without its offer of a cursor.
    pub fn page(&self, envelope: &Envelope) -> Result<()> {
        let (whole, cursor) = (envelope.text(), envelope.data()["next_cursor"].as_str().unwrap_or_default());
        text(
            whole
                .rsplit_once('\n')
                .filter(|(_, last)| last.contains(cursor))
                .map_or(&whole, |(items, _)| items),
        );
        Ok(())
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
            line(&json!(Envelope::from(error.clone())).to_string());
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
        let _ = writeln!(anstream::stderr(), "{QUIET}arc: {note}{QUIET:#}");
    }
}

/// A pipe gets the text exactly. A terminal gets colour, and none of a document's own escapes.
fn text(text: &str) {
    let stdout = std::io::stdout();
    match anstream::AutoStream::choice(&stdout) {
        anstream::ColorChoice::Never if stdout.is_terminal() => line(&paint::harmless(text)),
        anstream::ColorChoice::Never => line(text),
        _ => line(&paint::paint(&paint::harmless(text))),
    }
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
        let stdout = std::io::stdout();
        let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
        while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
        if watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP) {
            std::process::exit(0);
        }
    });
}
