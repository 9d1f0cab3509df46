use std::collections::BTreeSet;

use super::condition::Condition;
use super::document::Document;
use super::paths::ancestors;
use crate::policy::Glob;
use crate::text;

/// Which documents a listing or a search covers. A new one passes them all.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// use arc_core::Glob;
/// use arc_core::workspace::Filter;
///
/// let filter = Filter::new().path("meetings").glob(Glob::new(["!*.mdx"])?).condition("tags=budget".parse()?);
/// assert!(filter.matches_path("meetings/03.md") && !filter.matches_path("plan.md"));
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Filter {
    /// In NFC.
    paths: BTreeSet<String>,
    glob: Glob,
    conditions: Vec<Condition>,
}

impl Filter {
    /// Passes every document.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file or a folder, by its relative path. A document must be in one of those that were added.
    pub fn path(mut self, path: &str) -> Self {
        let names: Vec<_> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        self.paths.insert(text::nfc(&names.join("/")).into_owned());
        self
    }

    /// Sets the patterns that a document's path must match.
    pub fn glob(self, glob: Glob) -> Self {
        Self { glob, ..self }
    }

    /// Adds a condition. A document must meet them all.
    pub fn condition(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Whether the document passes.
    pub fn matches(&self, document: &Document) -> bool {
        // Even fetching the path is a cache miss.
        (self.passes_every_path() || self.matches_path(document.path())) && self.is_met_by(document)
    }

    /// Whether a relative path passes, leaving the conditions aside.
    pub fn matches_path(&self, path: &str) -> bool {
        let is_inside = || {
            let path = text::nfc(path);
            self.paths.contains(&*path) || ancestors(&path).any(|folder| self.paths.contains(folder))
        };
        (self.paths.is_empty() || is_inside()) && self.glob.matches(path)
    }

    pub(super) fn passes_every_path(&self) -> bool {
        self.glob.is_empty() && self.paths.first().is_none_or(String::is_empty)
    }

    pub(super) fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    pub(super) fn is_met_by(&self, document: &Document) -> bool {
        self.conditions.iter().all(|condition| condition.matches(document))
    }
}
