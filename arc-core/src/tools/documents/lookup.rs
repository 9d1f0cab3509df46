//! From a call's `path` to documents, or to a refusal that says what was probably meant.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use crate::cancel::Cancel;
use crate::error::{Code, Error, Result};
use crate::policy::{Scope, Selection};
use crate::search::{self, Index};
use crate::text;
use crate::tools::Call;
use crate::workspace::{self, Document, Fault, Job, Kind, Snapshot};

/// A refusal is not kept waiting longer than this for a suggestion.
const SUGGESTION_DEADLINE: Duration = Duration::from_secs(1);
/// A path may take this much of a page, and still leave it room to be filled.
const MAX_SHOWN_PATH_BYTES: usize = 1000;

/// A call's view of the work folder, under one scope from start to end.
pub(super) struct Lookup<'a> {
    call: &'a Call,
    pub scope: Arc<Scope>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(call: &'a Call) -> Result<Self> {
        Ok(Self { call, scope: call.room.scope()? })
    }

    /// The document that the caller named. It takes no lock that anything holds for long.
    pub(super) fn read(&self, given: &str) -> Result<Result<Arc<Document>, Fault>> {
        let read = |path| workspace::read(&self.scope, &self.call.room.documents.buffers, &path);
        let found = read(self.scope.document(given)?);
        // A backslash is nearly always meant as a slash, but a name may have one.
        let literal =
            self.scope.admit(given).filter(|_| given.contains('\\') && matches!(found, Err(Fault::Missing)));
        Ok(literal.map_or(found, read))
    }

    pub(super) fn document(&self, given: &str) -> Result<Arc<Document>> {
        self.read(given)?.map_err(|fault| self.refusal(fault, given))
    }

    /// The selected documents. If there are none, the selection is at least a place where some could be.
    pub(super) fn snapshot(&self, selection: &Selection) -> Result<Arc<Snapshot>> {
        let snapshot = self.job(|job| self.call.room.snapshot(&self.scope, selection, job))?;
        if snapshot.is_empty() {
            self.ensure_exists(selection)?;
        }
        Ok(snapshot)
    }

    pub(super) fn with_index<T>(&self, work: impl FnOnce(&Index, &Snapshot) -> T) -> Result<T> {
        self.job(|job| self.call.room.with_index(&self.scope, self.call.settings.language, job, work))
    }

    fn job<T>(&self, work: impl FnOnce(Job) -> T) -> T {
        work(Job { cancel: &self.call.cancel, progress: &|doing| self.call.progress(doing) })
    }

    /// Refuses a selection that is no folder and no document. A file of another type gets the same
    /// answer as nothing at all would, so that its existence is not given away.
    pub(super) fn ensure_exists(&self, selection: &Selection) -> Result<()> {
        let path = selection.as_str();
        let is_document = self.scope.admit(path).is_some();
        let ending = path.rsplit_once('.').map(|(_, ending)| ending);
        let is_other_file = ending.is_some_and(|e| e.starts_with(char::is_alphabetic) && !e.contains('/'));
        match workspace::locate(&self.scope, path).map_err(|fault| fault.about(path))?.1 {
            Kind::Folder if path.is_empty() || self.scope.enters(path) => Ok(()),
            Kind::File if is_document => Ok(()),
            Kind::Link => Err(selection.out_of_scope()),
            Kind::Special if is_document => Err(selection.out_of_scope()),
            _ if is_other_file && !is_document => Err(selection.out_of_scope()),
            _ => Err(self.refusal(Fault::Missing, path)),
        }
    }

    pub(super) fn refusal(&self, fault: Fault, given: &str) -> Error {
        let path = self.scope.relative(given).unwrap_or_default();
        let error = match fault {
            Fault::Missing if !Scope::has_document_name(&path) => Error::new(
                Code::NotFound,
                format!("{}: no such document or folder", text::inline(&path, 200)),
            )
            .with_hint("`list_files` shows what there is"),
            _ => fault.about(&path),
        };
        let nearest = (fault == Fault::Missing).then(|| self.nearest(&path)).flatten();
        nearest.into_iter().fold(error, Error::with_hint)
    }

    fn nearest(&self, path: &str) -> Option<String> {
        let cancel = Cancel::after(SUGGESTION_DEADLINE);
        let documents = workspace::paths(&self.scope, &self.call.room.documents.buffers, &cancel).ok()?;
        let documents = documents.iter().map(|path| path.as_str());
        let folders: BTreeSet<_> = (documents.clone().filter(|_| !Scope::has_document_name(path)))
            .flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]))
            .collect();
        let nearest: Vec<_> =
            search::nearest_paths(path, documents.chain(folders)).into_iter().map(shown).collect();
        (!nearest.is_empty()).then(|| format!("did you mean {}?", nearest.join(" or ")))
    }
}

/// What to say of a selection that exists and has no documents.
pub(super) fn nothing_in(selection: &Selection) -> String {
    let path = shown(selection.as_str());
    if Scope::has_document_name(&path) {
        format!("{path} is ignored by .gitignore; `read_file` reads it all the same")
    } else {
        let place = if selection.is_everything() { "the work folder" } else { &path };
        format!("no documents in {place} (Markdown files that .gitignore does not ignore)")
    }
}

/// What a search that found nothing says of the files that it could not look into.
pub(super) fn unsearched(skipped: usize) -> String {
    match skipped {
        0 => String::new(),
        _ => format!("\n[{} skipped; `list_files` says why]", text::counted(skipped, "file")),
    }
}

/// A path as a reply's text has it: on one line, and without its middle if it is absurdly long.
pub(super) fn shown(path: &str) -> String {
    let mut line = text::inline(path, usize::MAX);
    if line.len() > MAX_SHOWN_PATH_BYTES {
        let half = MAX_SHOWN_PATH_BYTES / 2;
        line.replace_range(line.floor_char_boundary(half)..line.ceil_char_boundary(line.len() - half), "…");
    }
    line
}
