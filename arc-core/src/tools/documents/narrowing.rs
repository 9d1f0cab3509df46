//! The arguments that choose documents and order them, which listing and both searches share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::wording::{self, shown};
use crate::error::{Code, Error, Remedy, Result};
use crate::policy::{Glob, Scope};
use crate::text;
use crate::tools::Note;
use crate::workspace::{Condition, Document, Filter};

const MAX_PATHS: usize = 100_000;
const MAX_CONDITIONS: usize = 100;

/// The order of documents in a reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sort {
    /// By path.
    #[default]
    Path,
    /// By date, the latest first, and then by path.
    Newest,
}

impl Sort {
    /// What documents are ordered by, ascending.
    pub(super) fn key(self, document: &Document) -> (i64, &str) {
        (
            if self == Self::Newest { document.date().unix_micros().saturating_neg() } else { 0 },
            document.path(),
        )
    }

    /// Puts items that are in path order into this order.
    pub(super) fn apply<T>(self, items: &mut [T], document: impl Fn(&T) -> &Document) {
        if self == Self::Newest {
            items.sort_by_cached_key(|item| self.key(document(item)).0);
        }
    }
}

/// Inside an `impl` of a request, writes the setters of `paths`, `glob` and `where`.
macro_rules! filter_setters {
    () => {
        crate::tools::list_setters! {
            /// Narrows it to several folders and files.
            paths,
            /// Narrows it to the paths that match these patterns. See [`Glob`](crate::Glob).
            glob,
            /// Sets `where`: each document must meet every [`Condition`](crate::workspace::Condition).
            conditions,
        }
    };
}
pub(super) use filter_setters;

/// The documents that a call is about.
pub(super) struct Narrowing<'a> {
    pub filter: Filter,
    /// Relative. Empty for the whole folder.
    pub paths: Vec<String>,
    /// What the reply must say, whatever it finds.
    pub notes: Vec<Note>,
    glob: &'a [String],
    conditions: &'a [String],
}

impl<'a> Narrowing<'a> {
    pub(super) fn new(
        lookup: &Lookup,
        path: &Option<String>,
        [paths, glob, conditions]: [&'a Option<Vec<String>>; 3],
    ) -> Result<Self> {
        let [paths, glob, conditions] =
            [paths, glob, conditions].map(|list| list.as_deref().unwrap_or_default());
        for (name, count, most) in
            [("paths", paths.len(), MAX_PATHS), ("where", conditions.len(), MAX_CONDITIONS)]
        {
            if count > most {
                return Err(Error::argument(name, format!("holds at most {most} items, not {count}")));
            }
        }
        let parsed = conditions.iter().filter(|condition| !condition.trim().is_empty()).map(|c| c.parse());
        let parsed = parsed.collect::<Result<Vec<Condition>, _>>()?;
        let filter = Filter::new().glob(Glob::new(glob)?);
        let (paths, mut notes) = locate_all(lookup, path.iter().chain(paths))?;
        let filter = paths.iter().fold(filter, |filter, path| filter.path(path));
        if !parsed.is_empty() {
            let documents = lookup.workspace()?.select(&filter)?;
            notes.extend(wording::front_matter_problems(documents.iter()));
            notes.extend(unknown_key(&parsed, &documents));
        }
        Ok(Self {
            filter: parsed.into_iter().fold(filter, Filter::condition),
            paths,
            notes,
            glob,
            conditions,
        })
    }

    /// What must stay the same for a cursor to hold.
    pub(super) fn key(&self) -> impl Serialize + use<> {
        (self.paths.clone(), self.glob.to_vec(), self.conditions.to_vec())
    }

    /// The one file or folder that it is narrowed to.
    pub(super) fn only_path(&self) -> Option<&str> {
        self.paths.first().filter(|_| self.paths.len() == 1).map(String::as_str)
    }

    pub(super) fn is_filtered(&self) -> bool {
        !self.glob.is_empty() || !self.conditions.is_empty()
    }

    /// Says that there are no such documents.
    pub(super) fn nothing(&self) -> Note {
        let place = match self.paths.as_slice() {
            [] => "the work folder".to_owned(),
            [path] => shown(path),
            _ => "those paths".to_owned(),
        };
        match self.only_path() {
            _ if self.is_filtered() => Note::new(format!("no document in {place} passes the filters")),
            Some(path) if Scope::has_document_name(path) => {
                Note::new(format!("{place} is ignored by .gitignore"))
                    .with_remedy(Remedy::call("read it all the same", "read_file").with("path", shown(path)))
            }
            _ => {
                Note::new(format!("no documents in {place} (Markdown files that .gitignore does not ignore)"))
            }
        }
    }
}

/// A shell's `*` names files of every type. So among several paths, those out of scope are only noted.
fn locate_all<'a>(
    lookup: &Lookup,
    given: impl Iterator<Item = &'a String>,
) -> Result<(Vec<String>, Vec<Note>)> {
    let (mut paths, mut refused, mut left_out) = (Vec::new(), None, 0);
    let given: Vec<_> = given.collect();
    for path in &given {
        match lookup.locate(path) {
            Ok(path) => paths.push(path),
            Err(error)
                if error.code() == Code::OutOfScope
                    || (given.len() > 1 && is_bare_name(path, error.code())) =>
            {
                (refused, left_out) = (refused.or(Some((path, error))), left_out + 1);
            }
            Err(error) if error.code() == Code::NotFound && path.contains('*') => {
                let error = Error::new(
                    Code::NotFound,
                    format!("{}: no such document or folder", text::inline(path, 200)),
                );
                return Err(error.with_remedy(Remedy::repeat(
                    "give a pattern",
                    "glob",
                    vec![text::inline(path, 200)],
                )));
            }
            Err(error) => return Err(lookup.refusal(error)),
        }
    }
    let notes = match refused {
        Some((_, error)) if paths.is_empty() => return Err(lookup.refusal(error)),
        Some((first, _)) => {
            let others = if left_out > 1 { format!(" and {} more", left_out - 1) } else { String::new() };
            vec![Note::new(format!(
                "left out {}{others}: not a document or a folder in scope",
                text::inline(first, 200)
            ))]
        }
        None => Vec::new(),
    };
    paths.sort();
    paths.dedup();
    if paths.first().is_some_and(String::is_empty) {
        paths.clear();
    }
    Ok((paths, notes))
}

/// A file such as `LICENSE` gets the same answer as a folder that does not exist.
fn is_bare_name(path: &str, code: Code) -> bool {
    code == Code::NotFound && !Scope::has_document_name(path)
}

/// The note on a condition whose key no document has, which is mostly a slip.
fn unknown_key(conditions: &[Condition], documents: &[Document]) -> Option<Note> {
    let is_unknown = |key: &&str| {
        let Ok(has_key) = key.parse::<Condition>() else { return false };
        *key != "date" && !documents.is_empty() && !documents.iter().any(|document| has_key.matches(document))
    };
    let key = conditions.iter().map(Condition::key).find(is_unknown)?;
    let likeness = |other: &str| strsim::normalized_damerau_levenshtein(key, other);
    let keys =
        documents.iter().flat_map(Document::properties).map(|(key, _)| key).take(100_000).chain(["tags"]);
    let nearest = keys
        .map(|other| (likeness(other), other))
        .filter(|(likeness, other)| *likeness >= 0.6 && *other != key);
    let advice = match nearest.max_by(|a, b| a.0.total_cmp(&b.0)) {
        _ if key.contains(':') => "; a condition is written key=value".to_owned(),
        Some((_, other)) => format!("; did you mean {}?", text::inline(other, 80)),
        None => String::new(),
    };
    Some(Note::new(format!("no document has \"{}\" in its front matter{advice}", text::inline(key, 80))))
}
