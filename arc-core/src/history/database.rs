//! Finding the repository, and deciding whether it can be read.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;

use super::error::{Error, Result, Source};
use super::id::CommitId;
use super::{reftable, trust};
use crate::text::{self, MAX_DOCUMENT_BYTES};

/// Applying a delta takes room for its base, its result and itself.
const ALLOCATION_LIMIT: u64 = 4 * MAX_DOCUMENT_BYTES;

/// An open repository, which all the threads that read it share.
pub(super) struct Database {
    pub store: Arc<gix::odb::Store>,
    pub graph: Option<gix::commitgraph::Graph>,
    /// `None` before the first commit.
    pub head: Option<CommitId>,
    /// The commits whose parents a shallow clone lacks, sorted.
    pub shallow: Arc<[ObjectId]>,
    /// The folder that holds `.git`.
    pub top: PathBuf,
    /// The file that lists what is staged.
    pub index: PathBuf,
    /// The way from `top` down to the work folder, if that lies in the repository.
    pub prefix: Vec<Vec<u8>>,
    /// The way from the work folder down to `top`, if the repository lies in the work folder.
    pub mount: String,
    pub sparse: bool,
    mailmap: gix_mailmap::Snapshot,
}

/// The nearest folder, from `folder` upwards, that holds a repository.
pub(super) fn find_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|top| holds_repository(top))
}

pub(super) fn holds_repository(folder: &Path) -> bool {
    match folder.join(".git/HEAD").symlink_metadata() {
        Ok(_) => true,
        // A linked worktree and a submodule have a `.git` file, and another user's `.git` may be closed.
        Err(error) => error.kind() != ErrorKind::NotFound && folder.join(".git").exists(),
    }
}

impl Database {
    /// `mount` is empty for the repository that `folder` lies in.
    pub(super) fn open(folder: &Path, mount: &str) -> Result<Self> {
        let top = match mount {
            "" => find_top(folder).ok_or(Error::NoRepository)?.to_owned(),
            _ => folder.join(mount),
        };
        let dot_git = top.join(".git");
        let git_dir = gix::discover::path::from_gitdir_file(&dot_git).ok();
        trust::check_owner(&top, [&*top, &dot_git].into_iter().chain(git_dir.as_deref()))?;

        let options = gix::open::Options::isolated()
            .with_trust(gix::sec::Trust::Full)
            .open_path_as_is(true)
            .lossy_config(true)
            .config_overrides([
                "core.useReplaceRefs=false".to_owned(),
                format!("gitoxide.objects.allocLimit={ALLOCATION_LIMIT}"),
            ]);
        let repository = options.open(dot_git).map_err(cannot_open("layout or configuration"))?;
        let config = repository.config_snapshot();
        // A commit's paths would not be the work folder's, so the scope would be applied to the wrong ones.
        let elsewhere = |worktree: &Path| worktree.canonicalize().ok() != top.canonicalize().ok();
        if config.string("core.worktree").is_some()
            && repository.workdir().map_or(!mount.is_empty(), elsewhere)
        {
            return Err(Error::ForeignWorktree);
        }

        if !mount.is_empty() && !belongs_to(&repository, &top) {
            return Err(Error::BorrowedRepository(mount.to_owned()));
        }

        let head = if config.string("extensions.refStorage").is_some_and(|name| name.starts_with(b"reftable"))
        {
            reftable::head(repository.git_dir(), repository.common_dir()).map_err(cannot_open("reftable"))?
        } else {
            let mut head = repository.head().map_err(cannot_open("HEAD"))?;
            head.try_peel_to_id().map_err(cannot_open("HEAD"))?.map(gix::Id::detach)
        };
        if head.is_some_and(|id| id.kind() != repository.object_hash()) {
            return Err(cannot_open("HEAD")("its hash is of another kind than the objects'"));
        }
        let shallow = repository.shallow_commits().map_err(cannot_open("list of shallow commits"))?;
        let mut shallow: Vec<_> = shallow.iter().flat_map(|commits| commits.iter().copied()).collect();
        shallow.sort_unstable();
        Ok(Self {
            store: repository.objects.store(),
            graph: repository.commit_graph_if_enabled().ok().flatten(),
            head: head.map(CommitId),
            shallow: shallow.into(),
            index: repository.index_path(),
            prefix: folder
                .iter()
                .skip(top.iter().count())
                .map(|name| name.as_encoded_bytes().to_vec())
                .collect(),
            mount: mount.to_owned(),
            sparse: config.boolean("core.sparseCheckout").unwrap_or(false),
            mailmap: read_mailmap(&top.join(".mailmap")).unwrap_or_default(),
            top,
        })
    }

    /// The rest of a path below `mount`. A folder around the repository stands for all of it.
    pub(super) fn within_mount<'a>(&self, path: &'a str) -> Option<&'a str> {
        fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
            let rest = path.strip_prefix(folder)?;
            if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
        }
        below(&self.mount, path).or_else(|| below(path, &self.mount).map(|_| ""))
    }

    /// The name and the address that `.mailmap` gives to an author.
    pub(super) fn canonical_author(&self, name: String, email: String) -> (String, String) {
        let signature =
            gix::actor::SignatureRef { name: name.as_str().into(), email: email.as_str().into(), time: "" };
        match self.mailmap.try_resolve_ref(signature) {
            Some(found) => {
                (found.name.map_or(name, ToString::to_string), found.email.map_or(email, ToString::to_string))
            }
            None => (name, email),
        }
    }
}

/// Whether the repository is that folder's own. A `.git` that is a link or a file can lead to any repository,
/// whose documents would then be shown under paths that the scope allows.
fn belongs_to(repository: &gix::Repository, top: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    let (Some(own), Some(common)) = (real(repository.git_dir()), real(repository.common_dir())) else {
        return false;
    };
    let dot_git = top.join(".git");
    if dot_git.is_symlink() {
        false
    } else if own == common {
        // A submodule's `core.worktree` is known by now to be this folder.
        own == dot_git || repository.config_snapshot().string("core.worktree").is_some()
    } else {
        let registered = std::fs::read_to_string(own.join("gitdir")).ok();
        own.parent() == Some(&common.join("worktrees"))
            && registered.and_then(|path| real(&own.join(path.trim_end()))) == Some(dot_git)
    }
}

fn cannot_open<E: Into<Source>>(part: &'static str) -> impl Fn(E) -> Error {
    move |source| Error::Open { part, source: source.into() }
}

/// As in Git, a link is not followed: it could lead to any file.
fn read_mailmap(path: &Path) -> Option<gix_mailmap::Snapshot> {
    path.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_DOCUMENT_BYTES)?;
    Some(gix_mailmap::Snapshot::from_bytes(text::decode(std::fs::read(path).ok()?)?.text.as_bytes()))
}
