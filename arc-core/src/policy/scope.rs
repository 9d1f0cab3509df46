//! Which paths name documents.
//!
//! These checks read the path alone, so their answer never depends on what exists. That a file is
//! regular and behind no link is for the engine that opens it to enforce.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Deny, DenyRule};
use crate::error::{Code, Error, Result};
use crate::text;

const EXTENSIONS: [&str; 3] = ["md", "markdown", "mdx"];
const MAX_PATH_BYTES: usize = 4096;

/// The permission to read a folder's Markdown: all of it that is not hidden, denied or behind a link.
///
/// The workspace and the history take one, and show nothing outside it. Cloning one is cheap.
///
/// ```
/// # fn main() -> arc_core::Result<()> {
/// let scope = arc_core::Scope::new(".")?.deny("private/")?.deny("*.draft.md")?;
/// assert!(scope.folder().is_absolute());
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
pub struct Scope {
    folder: Arc<Path>,
    rules: Arc<[DenyRule]>,
    deny: Arc<Deny>,
}

/// Equal scopes allow the same documents, so a cache that was filled under one serves the other.
impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.deny, &other.deny) || (self.folder == other.folder && self.rules == other.rules)
    }
}

impl Eq for Scope {}

/// A relative path, with `/`, that a [`Scope`] accepted as a document's. Ordered by its bytes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DocPath(Arc<str>);

/// The part of the work folder that a `path` argument narrows a call to: a file, a folder, or all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Selection(String);

impl Scope {
    /// All the documents in an existing folder.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self> {
        Self::with_rules(&work_folder(folder.as_ref())?, Vec::new())
    }

    /// Also hides what a pattern matches. It is written as a line of `.gitignore`, and ignores letter case.
    pub fn deny(self, pattern: impl Into<String>) -> Result<Self> {
        let mut rules = self.rules.to_vec();
        match rules.last_mut().filter(|rule| rule.way_down.is_empty()) {
            Some(own) => own.globs.push(pattern.into()),
            None => rules.push(DenyRule { way_down: String::new(), globs: vec![pattern.into()] }),
        }
        Self::with_rules(&self.folder, rules)
    }

    /// `folder` is absolute and has no links in it.
    pub(crate) fn with_rules(folder: &Path, rules: Vec<DenyRule>) -> Result<Self> {
        Ok(Self { folder: folder.into(), deny: Deny::new(&rules)?.into(), rules: rules.into() })
    }

    /// The work folder, absolute and with links resolved.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The document that a caller means by `given`, in any of its plain spellings.
    pub(crate) fn document(&self, given: &str) -> Result<DocPath> {
        self.admit(&self.visible_file(given)?).ok_or_else(|| out_of_scope(given))
    }

    /// The relative path of a file of any type that is inside the folder, not hidden and not denied.
    pub(crate) fn visible_file(&self, given: &str) -> Result<String> {
        if given.is_empty() {
            return Err(Error::argument("path", "is empty").with_hint("name a file, such as docs/plan.md"));
        }
        let path = self.relative(given)?;
        if self.deny.covers(&path, false) { Err(out_of_scope(given)) } else { Ok(path) }
    }

    /// The file or folder that a caller narrows a call to.
    pub(crate) fn selection(&self, given: Option<&str>) -> Result<Selection> {
        let given = given.unwrap_or_default();
        let path = self.relative(given)?;
        if path.is_empty() || self.admit(&path).is_some() || self.enters(&path) {
            Ok(Selection(path))
        } else {
            Err(out_of_scope(given))
        }
    }

    /// The document at a relative path found on disk or in a commit, spelled exactly.
    pub(crate) fn admit(&self, path: &str) -> Option<DocPath> {
        (Self::has_document_name(path) && is_plain(path) && !self.deny.covers(path, false))
            .then(|| DocPath(path.into()))
    }

    /// Whether a folder, at a relative path spelled exactly, may hold documents.
    pub(crate) fn enters(&self, folder: &str) -> bool {
        is_plain(folder) && !self.deny.covers(folder, true)
    }

    /// [`admit`](Self::admit) for an entry of a folder that was entered. It checks no folder again.
    pub(crate) fn admit_entry(&self, path: &str) -> Option<DocPath> {
        (Self::has_document_name(path) && self.shows_entry(path, false)).then(|| DocPath(path.into()))
    }

    /// Whether an entry of a folder that was entered is neither hidden nor denied.
    pub(crate) fn shows_entry(&self, path: &str, is_folder: bool) -> bool {
        is_plain(path.rsplit_once('/').map_or(path, |(_, name)| name))
            && !self.deny.covers_entry(path, is_folder)
    }

    pub(crate) fn has_denials(&self) -> bool {
        self.rules.iter().any(|rule| !rule.globs.is_empty())
    }

    /// Whether a relative path, or a folder on the way to it, is denied. It may be hidden, and of any type.
    pub(crate) fn denies(&self, path: &str, is_folder: bool) -> bool {
        self.deny.covers(path, is_folder)
    }

    /// The same for an entry of a folder that is not denied.
    pub(crate) fn denies_entry(&self, path: &str, is_folder: bool) -> bool {
        self.deny.covers_entry(path, is_folder)
    }

    /// The refusal for a path that turned out to lead through a link, or to no regular file.
    pub(crate) fn refusal(path: &str) -> Error {
        out_of_scope(path)
    }

    /// Whether a caller could name a path of this length.
    pub(crate) fn can_name(path: &str) -> bool {
        path.len() <= MAX_PATH_BYTES
    }

    /// Whether the name ends as a Markdown file's does.
    pub(crate) fn has_document_name(path: &str) -> bool {
        path.rsplit_once('.')
            .is_some_and(|(_, ending)| EXTENSIONS.iter().any(|e| ending.eq_ignore_ascii_case(e)))
    }

    /// The relative path that a caller means, if it is inside the folder and not hidden. It may be denied.
    pub(crate) fn relative(&self, given: &str) -> Result<String> {
        if given.len() > MAX_PATH_BYTES {
            return Err(Error::argument("path", format!("is longer than {MAX_PATH_BYTES} bytes")));
        }
        if given.contains('\0') {
            return Err(Error::argument("path", "holds a NUL character"));
        }
        let inside = if given.starts_with('/') { self.below_folder(Path::new(given)) } else { Some(given) };
        let inside = inside.filter(|path| !path.starts_with('\\')).ok_or_else(|| out_of_scope(given))?;
        let parts: Vec<_> = inside.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        if parts.iter().any(|part| part.starts_with('.')) {
            Err(out_of_scope(given))
        } else {
            Ok(parts.join("/"))
        }
    }

    /// The rest of an absolute path that starts at the work folder, or at a link to it.
    fn below_folder<'a>(&self, path: &'a Path) -> Option<&'a str> {
        if let Ok(rest) = path.strip_prefix(&self.folder) {
            return rest.to_str();
        }
        // Resolving `x/..` would tell the caller whether `x` exists.
        if path.components().any(|part| part == std::path::Component::ParentDir) {
            return None;
        }
        let is_folder = |ancestor: &&Path| ancestor.canonicalize().is_ok_and(|real| *real == *self.folder);
        path.strip_prefix(path.ancestors().filter(is_folder).last()?).ok()?.to_str()
    }
}

/// The absolute path of an existing folder, with links resolved.
pub(crate) fn work_folder(given: &Path) -> Result<PathBuf> {
    let refusal = |code, problem: &dyn std::fmt::Display| {
        let given = text::inline(&given.to_string_lossy(), 300);
        Error::new(code, format!("cannot use {given} as a work folder: {problem}"))
            .with_hint("name an existing folder")
    };
    match given.canonicalize() {
        Ok(folder) if folder.is_dir() => Ok(folder),
        Ok(_) => Err(refusal(Code::InvalidArgument, &"it is not a folder")),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            Err(refusal(Code::NotFound, &"it does not exist"))
        }
        Err(error) => Err(refusal(Code::Unreadable, &error)),
    }
}

fn is_plain(path: &str) -> bool {
    path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}

/// The same words for every reason, so that they give away neither the rules nor what exists.
pub(crate) fn out_of_scope(given: &str) -> Error {
    Error::new(Code::OutOfScope, format!("{} is out of scope", text::inline(given, 200))).with_hint(
        "only Markdown files inside the work folder can be read, and none that is hidden, denied or behind a link",
    )
}

impl DocPath {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The refusal for a path that turned out to lead through a link, or to no regular file.
    pub(crate) fn out_of_scope(&self) -> Error {
        out_of_scope(&self.0)
    }
}

impl Borrow<str> for DocPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// The path as it stands in a reply's text, where a newline in a name must not start a line.
impl fmt::Display for DocPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::inline(&self.0, usize::MAX))
    }
}

impl Selection {
    /// The relative path as the caller spelled it; empty for the whole folder.
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `path` is the selected file or lies in the selected folder, taking NFC and NFD alike.
    pub(crate) fn contains(&self, path: &DocPath) -> bool {
        self.covers(path.as_str())
    }

    /// The same for any relative path.
    pub(crate) fn covers(&self, path: &str) -> bool {
        self.is_everything()
            || (text::nfc(path).strip_prefix(&*text::nfc(&self.0)))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The refusal for a selection that turned out to be a link, or a file that is no document.
    pub(crate) fn out_of_scope(&self) -> Error {
        out_of_scope(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(rules: &[(&str, &[&str])]) -> Scope {
        let rule = |(way_down, globs): &(&str, &[&str])| DenyRule {
            way_down: way_down.to_string(),
            globs: globs.iter().map(|glob| glob.to_string()).collect(),
        };
        Scope::with_rules(Path::new("/home/.me/notes"), rules.iter().map(rule).collect()).unwrap()
    }

    #[test]
    fn plain_spellings_name_the_same_document() {
        for given in ["docs/a.MD", "./docs//a.MD", r"docs\a.MD", "/home/.me/notes/docs/a.MD"] {
            assert_eq!(scope(&[]).document(given).unwrap().as_str(), "docs/a.MD");
        }
    }

    #[test]
    fn everything_else_is_out_of_scope() {
        for given in ["../a.md", r"a\..\..\b.md", ".a.md", "a/.b/c.md", "a.txt", ".", "/home/.me/notes2/a.md"]
        {
            assert_eq!(scope(&[]).document(given).unwrap_err().code(), Code::OutOfScope, "{given}");
        }
    }

    #[test]
    fn globs_ignore_case_and_normal_form() {
        let scope = scope(&[("", &["Résumé/", "*.draft.md", "!keep.draft.md", "./top.md"])]);
        for denied in ["RE\u{301}SUME\u{301}/a.md", "x/résumé/keep.draft.md", "A.Draft.MD", "top.md"] {
            assert_eq!(scope.admit(denied), None, "{denied}");
        }
        assert!(scope.admit("keep.draft.md").is_some() && scope.admit("x/top.md").is_some());
        assert!(scope.selection(Some("résumé")).is_err());
    }

    #[test]
    fn braces_hide_both_their_readings_and_case_is_folded_fully() {
        let globs = ["{{app}}/", "*.{a,b}.md", "half{/", "[{]x.md", "Straße/", "ﬁle.md", "ΟΔΟΣ*"];
        let scope = scope(&[("", &globs)]);
        for denied in ["{{app}}/k.md", "app/k.md", "1.a.md", "1.{a,b}.md", "half{/k.md", "{x.md"] {
            assert_eq!(scope.admit(denied), None, "{denied}");
        }
        for denied in ["STRASSE/k.md", "straẞe/k.md", "File.md", "οδοσα.md"] {
            assert_eq!(scope.admit(denied), None, "{denied}");
        }
        assert!(scope.admit("1.c.md").is_some() && scope.admit(r"\x.md").is_some());
    }

    #[test]
    fn an_exception_has_one_reading() {
        let scope = scope(&[("", &["*.md", "!{a,b}.md", "!maße.md"])]);
        assert!(scope.admit("a.md").is_some() && scope.admit("Maße.md").is_some());
        assert_eq!((scope.admit("{a,b}.md"), scope.admit("masse.md")), (None, None));
    }

    #[test]
    fn an_outer_rooms_globs_start_at_its_own_folder_and_cannot_be_undone() {
        let inner = scope(&[("notes", &["/notes/hr/", "/top.md"]), ("", &["!hr/"])]);
        assert_eq!(inner.admit("hr/pay.md"), None);
        assert!(inner.admit("top.md").is_some());
        assert_eq!(scope(&[("notes", &["notes/"])]).admit("a.md"), None);
    }
}
