//! From a call's paths to documents, or to a refusal that says what was probably meant.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::time::Duration;

use super::wording::shown;
use crate::cancel::Cancel;
use crate::error::{Code, Error, Remedy, Result};
use crate::policy::Scope;
use crate::search::{self, Index};
use crate::text;
use crate::tools::Call;
use crate::workspace::{self, Document, Workspace};

/// A refusal is not kept waiting longer than this for a suggestion.
const SUGGESTION_TIMEOUT: Duration = Duration::from_secs(1);

/// A call's view of the work folder, under one scope from start to end.
pub(in crate::tools) struct Lookup<'a> {
    call: &'a Call,
    workspace: Workspace,
    /// Listed only once a path has been missed.
    paths: OnceCell<Vec<String>>,
}

impl<'a> Lookup<'a> {
    pub(in crate::tools) fn new(call: &'a Call) -> Result<Self> {
        let reporter = call.clone();
        let workspace = call.room.workspace()?.with_cancel(call.cancel.clone());
        Ok(Self {
            call,
            workspace: workspace.with_progress(move |doing| reporter.progress(doing)),
            paths: OnceCell::new(),
        })
    }

    /// The workspace, for a listing or a search.
    pub(super) fn workspace(&self) -> Result<&Workspace> {
        self.call.room.keep_documents().map(|_| &self.workspace)
    }

    pub(super) fn with_index<T>(&self, work: impl FnOnce(&Index) -> T) -> Result<T> {
        self.call.room.with_index(&self.workspace, self.call.settings.language, &self.call.cancel, work)
    }

    /// The document that the caller named. It takes no lock that anything holds for long.
    pub(in crate::tools) fn read(&self, given: &str) -> Result<Document, workspace::Error> {
        self.workspace.read(given).or_else(|error| self.workspace.read(self.lookalike(&error).ok_or(error)?))
    }

    pub(super) fn document(&self, given: &str) -> Result<Document> {
        self.read(given).map_err(|error| self.refusal(error))
    }

    /// The relative path of the document or the folder that the caller named.
    pub(super) fn locate(&self, given: &str) -> Result<String, workspace::Error> {
        self.workspace.locate(given).or_else(|error| self.lookalike(&error).map(str::to_owned).ok_or(error))
    }

    /// The error for a path that the caller gave, with what to do about it.
    pub(in crate::tools) fn refusal(&self, error: workspace::Error) -> Error {
        let list = || Remedy::call("see what there is", "list_files");
        match error {
            workspace::Error::NotFound(ref path) => {
                let (nearest, is_file) = (self.nearest(path), Scope::has_document_name(path));
                let what = if is_file { "file" } else { "document or folder" };
                let error =
                    Error::new(Code::NotFound, format!("{}: no such {what}", text::inline(path, 200)));
                nearest
                    .map_or_else(|| error.clone().with_remedy(list()), |hint| error.clone().with_hint(hint))
            }
            // The answer rests on the name and on what is listed, so it tells nothing of other files.
            workspace::Error::OutOfScope(ref path) if !Scope::has_document_name(path) && !is_hidden(path) => {
                let refusal =
                    |problem| Error::new(Code::OutOfScope, format!("{} {problem}", text::inline(path, 200)));
                match self.workspace.locate(path) {
                    Ok(folder) => refusal("is a folder").with_remedy(list().with("path", folder)),
                    Err(workspace::Error::OutOfScope(_)) if !path.contains('.') => error.into(),
                    Err(_) => {
                        let ending =
                            || "only files that end in .md, .markdown or .mdx can be read".to_owned();
                        let nearest = without_suffix(path).and_then(|path| self.nearest(path));
                        refusal("is not the path of a Markdown file")
                            .with_hint(nearest.unwrap_or_else(ending))
                    }
                }
            }
            other => other.into(),
        }
    }

    /// The one document whose path differs from a missing one only in characters that look the same,
    /// such as the narrow space that macOS puts in a time.
    fn lookalike(&self, error: &workspace::Error) -> Option<&str> {
        let workspace::Error::NotFound(missing) = error else { return None };
        let plain = |c: char| match c {
            '‘' | '’' => '\'',
            '\u{2010}'..='\u{2014}' => '-',
            c if c.is_whitespace() => ' ',
            c => c,
        };
        let looks_same =
            |path: &&String| text::nfc(path).chars().map(plain).eq(text::nfc(missing).chars().map(plain));
        let mut found = self.paths().iter().filter(looks_same);
        found.next().filter(|_| found.next().is_none()).map(String::as_str)
    }

    fn nearest(&self, path: &str) -> Option<String> {
        let mut candidates: BTreeSet<_> = self.paths().iter().map(String::as_str).collect();
        for document in self.paths().iter().filter(|_| !Scope::has_document_name(path)) {
            // A folder that is known already has had those above it added.
            document.rmatch_indices('/').all(|(end, _)| candidates.insert(&document[..end]));
        }
        did_you_mean(path, candidates)
    }

    fn paths(&self) -> &[String] {
        let list = || self.workspace.clone().with_cancel(Cancel::after(SUGGESTION_TIMEOUT)).paths();
        self.paths.get_or_init(|| list().unwrap_or_default())
    }
}

/// The hint for a path that is none of these, if some are like it.
pub(in crate::tools) fn did_you_mean<'a>(
    path: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let nearest: Vec<_> = search::nearest_paths(path, known).into_iter().map(shown).collect();
    (!nearest.is_empty()).then(|| format!("did you mean {}?", nearest.join(" or ")))
}

/// Whether it leaves the folder or has a hidden name in it, whatever its ending.
fn is_hidden(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|name| name.starts_with('.') && name != ".")
}

/// What to look for in the place of `plan` or `plan.md:3`. There is nothing for a file of another type.
fn without_suffix(path: &str) -> Option<&str> {
    let mut starts = path.match_indices([':', '#', ' ', '-', ',']).map(|(end, _)| &path[..end]);
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_other_file = ending.starts_with(char::is_alphabetic) && !ending.contains(['/', ' ']);
    starts.find(|start| Scope::has_document_name(start)).or((!is_other_file).then_some(path))
}
