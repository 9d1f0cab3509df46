//! Reading the file that `open_preview` shows. Nothing of its content reaches the agent, even in a refusal.

use std::fs;
use std::io::{self, Read};

use crate::error::{Code, Error, Remedy, Result};
use crate::event::TextFile;
use crate::platform::files;
use crate::policy::Scope;
use crate::room::{Access, RoomState};
use crate::text::{decode, inline, normalize};

const MAX_FILE_BYTES: u64 = 2_000_000;

/// Blocks.
pub(crate) fn read_text_file(room: &RoomState, access: Access, given: &str) -> Result<TextFile> {
    let (path, bytes) = match room.workspace()?.read_bytes(given, MAX_FILE_BYTES) {
        Err(error) if error.code() == Code::OutOfScope && access == Access::Full => anywhere(room, given)?,
        Err(error) if error.code() == Code::OutOfScope => {
            let room = if access == Access::Sealed { "sealed" } else { "Safe" };
            return Err(error.with_hint(format!(
                "a {room} room shows only files inside the work folder, and none that is hidden, denied or behind a link"
            )));
        }
        outcome => outcome?,
    };
    // A document reads as it does for agents. Any other file may be binary, so its encoding is not guessed.
    let text = if Scope::has_document_name(&path) {
        decode(bytes).map(|decoded| decoded.text)
    } else {
        String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).map(normalize)
    };
    let text = text.ok_or_else(|| {
        Error::new(Code::Unreadable, format!("{} is not UTF-8 text", inline(given, 200))).with_remedy(
            Remedy::call("to show an image, first save it", "arc_artifact").with("action", "put"),
        )
    })?;
    Ok(TextFile { path, text: text.into() })
}

/// Any regular file, as Full Access allows. It is named by where it really is, so that the operator
/// is not misled by a link.
fn anywhere(room: &RoomState, given: &str) -> Result<(String, Vec<u8>)> {
    let folder = &*room.folder();
    let refusal = |code, problem: &str| Error::new(code, format!("{} {problem}", inline(given, 200)));
    let failure = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
            refusal(Code::NotFound, "does not exist").with_hint("a relative path starts at the work folder")
        }
        _ => refusal(Code::Unreadable, &format!("cannot be read: {error}")),
    };
    let path = folder.join(given).canonicalize().map_err(failure)?;
    let metadata = fs::metadata(&path).map_err(failure)?;
    if !metadata.is_file() {
        return Err(refusal(Code::Unreadable, "is not a regular file").with_hint("name a text file"));
    }
    let mut bytes = Vec::new();
    // An empty file is not opened: it may be another host's lock, which closing it would drop.
    if metadata.len() > 0 && !room.services.store.is_lock(&metadata) {
        let file = files::open_without_waiting(&path).map_err(failure)?;
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failure)?;
    }
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(refusal(Code::TooLarge, &format!("has more than {MAX_FILE_BYTES} bytes"))
            .with_hint("show a smaller file"));
    }
    Ok((path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned(), bytes))
}
