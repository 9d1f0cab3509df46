//! What commands read from stdin and from files, never more than they could use.

use std::io::{IsTerminal, Read};
use std::path::Path;

use arc_core::tools::check_json_size;
use arc_core::{Code, Error, Result};
use serde_json::Value;

/// As large as a document may be, and larger than any image.
const MAX_INPUT_BYTES: u64 = 32 << 20;

/// The bytes of a file, or of stdin for `-`.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let from_stdin = path == Path::new("-");
    let name = if from_stdin { "stdin".into() } else { path.to_string_lossy() };
    if from_stdin && std::io::stdin().is_terminal() {
        eprintln!("reading stdin; end with Ctrl-D");
    }
    let read = || {
        let source: Box<dyn Read> =
            if from_stdin { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    match read() {
        Ok(bytes) if bytes.len() as u64 <= MAX_INPUT_BYTES => Ok(bytes),
        Ok(_) => Err(Error::new(Code::TooLarge, format!("{name} is over {} MiB", MAX_INPUT_BYTES >> 20))),
        Err(error) => {
            let code =
                if error.kind() == std::io::ErrorKind::NotFound { Code::NotFound } else { Code::Unreadable };
            Err(Error::new(code, format!("cannot read {name}: {error}")))
        }
    }
}

pub fn stdin_text() -> Result<String> {
    String::from_utf8(bytes(Path::new("-"))?).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        Error::new(Code::Unreadable, format!("stdin is not UTF-8 at byte {at}"))
            .with_hint("convert it first, with iconv for example")
    })
}

/// The JSON that was given, or that on stdin for `-`.
pub fn json(given: String) -> Result<Value> {
    let text = if given == "-" { stdin_text()? } else { given };
    let text = text.trim_start_matches('\u{feff}').trim();
    check_json_size(text.as_bytes())?;
    serde_json::from_str(if text.is_empty() { "{}" } else { text }).map_err(|error| {
        Error::new(Code::InvalidArgument, format!("the arguments are not JSON: {error}"))
            .with_hint(r#"quote them for the shell, as in '{"path": "README.md"}'"#)
    })
}
