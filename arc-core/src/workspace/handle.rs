//! The public handle, which joins the disk, the buffers and the cache.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::buffers::Buffers;
use super::cache::Cache;
use super::document::Document;
use super::documents::Documents;
use super::error::{Error, Fault, Result};
use super::filter::Filter;
use super::open::{EntryType, Opened, Opener, Root};
use super::parallel::{self, Job};
use super::tree::Tree;
use crate::cancel::Cancel;
use crate::policy::{DocPath, Scope};

/// The documents that a [`Scope`] allows.
///
/// The first listing keeps their text in memory, and later calls read only what has changed.
/// Clones share that cache and the buffers, and can be used from several threads.
#[derive(Clone)]
pub struct Workspace {
    scope: Scope,
    cancel: Cancel,
    progress: Option<Arc<OnProgress>>,
    watch: bool,
    shared: Arc<Shared>,
}

type OnProgress = dyn Fn(&str) + Send + Sync;

#[derive(Default)]
struct Shared {
    buffers: Buffers,
    /// The outer lock is held only for a moment, so letting go of the cache waits for no call.
    cache: Mutex<Option<Arc<Mutex<Cache>>>>,
}

impl Workspace {
    /// Checks that the scope's folder can be opened. It reads no document.
    pub fn open(scope: Scope) -> Result<Self> {
        Root::open(scope.folder()).map_err(|fault| fault.about(""))?;
        Ok(Self::unchecked(scope))
    }

    /// For a room, whose buffers are good even while its folder cannot be read.
    pub(crate) fn unchecked(scope: Scope) -> Self {
        Self { scope, cancel: Cancel::default(), progress: None, watch: true, shared: Arc::default() }
    }

    /// The same buffers and cache under another scope, as after a change to `deny`.
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Lets `cancel` stop this handle's calls, and the searches that are given it.
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Calls `report` with a few words before work that may take over a second.
    #[must_use]
    pub fn with_progress(self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Whether the cache asks the kernel to report changes. It does by default, on Linux.
    ///
    /// Without that each call walks the folder, which is faster for a program that makes one call.
    /// Set it before the first listing.
    #[must_use]
    pub fn with_watching(self, watch: bool) -> Self {
        Self { watch, ..self }
    }

    /// What it may show.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// One document, from its buffer if it has one, whether or not .gitignore ignores it.
    ///
    /// The path is relative to the folder, or absolute and inside it. This never waits for the cache.
    pub fn read(&self, path: &str) -> Result<Document> {
        let plain = self.scope.document(path).map_err(|refusal| Error::refused(path, refusal))?;
        let found = match self.read_exactly(&plain) {
            // A backslash is nearly always meant as a slash, but a name may have one.
            Err(Fault::Missing) if path.contains('\\') => {
                self.scope.admit(path).map_or(Err(Fault::Missing), |literal| self.read_exactly(&literal))
            }
            found => found,
        };
        found.map_err(|fault| fault.about(plain.as_str()))
    }

    /// All the documents that .gitignore does not ignore, as they are now.
    pub fn documents(&self) -> Result<Documents> {
        self.select(&Filter::new())
    }

    /// Those of them that pass a filter. A file whose path does not pass is not read.
    pub fn select(&self, filter: &Filter) -> Result<Documents> {
        let cache = self.cache();
        let mut cache = parallel::lock(&cache, &self.cancel).map_err(Error::Interrupted)?;
        let documents = self.job(|job| cache.select(&self.scope, &self.shared.buffers, filter, job))?;
        drop(cache);
        self.meeting(documents, filter)
    }

    /// The paths of [`documents`](Self::documents) and of the skipped files, in order. It reads none.
    pub fn paths(&self) -> Result<Vec<String>> {
        let root = Root::open(self.scope.folder()).map_err(|fault| fault.about(""))?;
        let mut tree = Tree::new(false);
        tree.collect_changes(&self.scope, &root);
        let regions = tree.rescan(&self.scope, &root, &self.cancel)?;
        let saved = regions.iter().flat_map(|region| &region.files).map(DocPath::as_str);
        let (_, buffers) = self.shared.buffers.all();
        let edited = buffers.iter().map(Document::path).filter(|path| tree.would_list(&self.scope, path));
        let mut paths: Vec<_> = saved.chain(edited).map(str::to_owned).collect();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// The relative path of the document or folder that a person means, for [`Filter::path`].
    ///
    /// A file of another type gets the same error as no file at all, so its existence stays unknown.
    pub fn locate(&self, path: &str) -> Result<String> {
        let selection = self.scope.selection(Some(path)).map_err(|refusal| Error::refused(path, refusal))?;
        let path = selection.as_str();
        let is_document = self.scope.admit(path).is_some();
        let ending = path.rsplit_once('.').map(|(_, ending)| ending);
        let is_other_file = ending.is_some_and(|e| e.starts_with(char::is_alphabetic) && !e.contains('/'));
        let has_buffer = || {
            let is_inside = |path: &str| selection.covers(path) && self.scope.admit(path).is_some();
            self.shared.buffers.all().1.iter().map(Document::path).any(is_inside)
        };
        let fault = match self.entry(path).map_err(|fault| fault.about(path))?.1 {
            EntryType::Folder if path.is_empty() || self.scope.enters(path) => return Ok(path.to_owned()),
            EntryType::File if is_document => return Ok(path.to_owned()),
            EntryType::Missing if has_buffer() => return Ok(path.to_owned()),
            EntryType::Link => Fault::NotRegular,
            EntryType::Special if is_document => Fault::NotRegular,
            _ if is_other_file && !is_document => Fault::NotRegular,
            _ => Fault::Missing,
        };
        Err(fault.about(path))
    }

    /// Lets `text` stand in for the document at `path` until the buffer is closed. The file need not exist.
    pub fn open_buffer(&self, path: &str, text: impl Into<String>) -> Result<()> {
        let path = self.scope.document(path).map_err(|refusal| Error::refused(path, refusal))?;
        let path = match self.entry(path.as_str()) {
            Ok((spelled, EntryType::File | EntryType::Missing)) => self.scope.admit(&spelled).unwrap_or(path),
            Ok(_) => return Err(Fault::NotRegular.about(path.as_str())),
            // The editor's text is good even while the disk cannot be read.
            Err(_) => path,
        };
        self.shared.buffers.set(path, text.into())
    }

    /// Shows the file again. It is no error if the document has no buffer.
    pub fn close_buffer(&self, path: &str) -> Result<()> {
        // Not checked against `deny`, which may have changed since the buffer was opened.
        self.shared
            .buffers
            .remove(&self.scope.relative(path).map_err(|refusal| Error::refused(path, refusal))?);
        Ok(())
    }

    /// Whether any buffer is open.
    pub fn has_buffers(&self) -> bool {
        !self.shared.buffers.is_empty()
    }

    /// Compares a watched cache with the disk, to find the few changes that the kernel does not report.
    ///
    /// A write through a memory map is one. A long-lived program calls this now and then.
    pub fn refresh(&self) -> Result<()> {
        let Some(cache) = self.shared.cache.lock().clone() else { return Ok(()) };
        parallel::lock(&cache, &self.cancel).map_err(Error::Interrupted)?.audit(&self.scope, &self.cancel)
    }

    /// Lets go of the cached text and the watches. The buffers stay.
    pub fn clear_cache(&self) {
        drop(self.take_cache());
    }

    /// The cache, for a caller who would rather free it on another thread.
    pub(crate) fn take_cache(&self) -> impl Send + use<> {
        self.shared.cache.lock().take()
    }

    /// At least those documents that pass the filter and whose text is `wanted`, and how many files
    /// were looked at. A program that makes one call is spared keeping the others in memory.
    pub(crate) fn scan(
        &self,
        filter: &Filter,
        wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<(Documents, usize)> {
        let is_first_call = !self.watch && self.shared.cache.lock().is_none();
        if !is_first_call || self.has_buffers() || filter.has_conditions() {
            return self.select(filter).map(|documents| (documents.clone(), documents.len()));
        }
        // A second call shows that the program lives on, and fills the cache.
        self.cache();
        self.job(|job| Cache::new(false).scan(&self.scope, filter, wanted, job))
    }

    pub(crate) fn job<T>(&self, work: impl FnOnce(Job) -> T) -> T {
        let progress = |doing: &str| self.progress.iter().for_each(|report| report(doing));
        work(Job { cancel: &self.cancel, progress: &progress })
    }

    /// The spelling and the bytes of a file of any type that is not hidden, denied or behind a link.
    #[cfg(feature = "store")]
    pub(crate) fn read_bytes(&self, given: &str, limit: u64) -> crate::Result<(String, Vec<u8>)> {
        let path = self.scope.visible_file(given)?;
        let read = match self.scope.admit(&path).and_then(|path| self.shared.buffers.get(&path)) {
            Some(buffer) if buffer.text().len() as u64 > limit => Err(Fault::TooLarge),
            Some(buffer) => Ok((buffer.path().to_owned(), buffer.text().as_bytes().to_vec())),
            None => self.open_file(&path).and_then(|(spelled, file)| Ok((spelled, file.bytes(limit)?))),
        };
        read.map_err(|fault| match crate::Error::from(fault.about(&path)) {
            error if fault == Fault::TooLarge => error
                .with_message(format!("{} is over {limit} bytes", crate::text::inline(&path, 200)))
                .with_hint("name a smaller file"),
            error => error,
        })
    }

    fn cache(&self) -> Arc<Mutex<Cache>> {
        Arc::clone(
            self.shared.cache.lock().get_or_insert_with(|| Arc::new(Mutex::new(Cache::new(self.watch)))),
        )
    }

    /// The documents that meet the filter's conditions, which may need each to be parsed.
    fn meeting(&self, documents: Documents, filter: &Filter) -> Result<Documents> {
        if !filter.has_conditions() {
            return Ok(documents);
        }
        let meets = |(): &mut (), document: &Document| filter.is_met_by(document).then(|| document.clone());
        let kept = parallel::map_batched(&documents, 256, &self.cancel, || (), meets).flatten().collect();
        self.cancel.check().map_err(Error::Interrupted)?;
        Ok(Documents::new(kept, documents.skipped().to_vec()))
    }

    fn read_exactly(&self, path: &DocPath) -> Result<Document, Fault> {
        let buffer = self.shared.buffers.get(path);
        if let Some(buffer) = buffer.filter(|buffer| !self.are_two_files(buffer.path(), path.as_str())) {
            return Ok(buffer);
        }
        let (spelled, file) = self.open_file(path.as_str())?;
        let modified = file.stat.modified;
        Ok(Document::saved(self.scope.admit(&spelled).ok_or(Fault::NotRegular)?, file.decode()?, modified))
    }

    fn open_file(&self, path: &str) -> Result<(String, Opened), Fault> {
        let root = Root::open(self.scope.folder())?;
        let mut opener = Opener::new(&root);
        match opener.locate(path)? {
            (spelled, EntryType::File) => opener.open(&spelled).map(|file| (spelled, file)),
            (_, EntryType::Missing) => Err(Fault::Missing),
            (_, EntryType::Folder | EntryType::Link | EntryType::Special) => Err(Fault::NotRegular),
        }
    }

    /// Whether two spellings of one name are two files on disk, as NFC and NFD can be on Linux.
    fn are_two_files(&self, a: &str, b: &str) -> bool {
        let spelled = |path| self.entry(path).ok().filter(|(_, found)| *found == EntryType::File);
        a != b && spelled(a) != spelled(b)
    }

    /// How the disk spells a relative path, and what is there.
    fn entry(&self, path: &str) -> Result<(String, EntryType), Fault> {
        Opener::new(&Root::open(self.scope.folder())?).locate(path)
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").field("folder", &self.scope.folder()).finish_non_exhaustive()
    }
}
