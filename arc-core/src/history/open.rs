//! Finding the repository, and deciding whether it can be read.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;

use super::{CommitId, HistoryError, Result};
use crate::text::MAX_DOCUMENT_BYTES;

/// Applying a delta takes room for its base, its result and itself.
const ALLOCATION_LIMIT: u64 = 4 * MAX_DOCUMENT_BYTES;

/// What all the threads of one call share.
pub(super) struct Repository {
    pub store: Arc<gix::odb::Store>,
    pub graph: Option<gix::commitgraph::Graph>,
    /// `None` before the first commit.
    pub head: Option<CommitId>,
    /// The commits whose parents a shallow clone lacks, sorted.
    pub shallow: Arc<[ObjectId]>,
    /// The way from the top of the repository down to the work folder.
    pub way_down: Vec<Vec<u8>>,
}

/// The nearest folder, from `folder` upwards, that holds a repository.
pub(super) fn top_folder(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|top| match top.join(".git/HEAD").symlink_metadata() {
        Ok(_) => true,
        // A linked worktree and a submodule have a `.git` file, and another user's `.git` may be closed.
        Err(error) => error.kind() != ErrorKind::NotFound && top.join(".git").exists(),
    })
}

pub(super) fn open(folder: &Path) -> Result<Repository> {
    let top = top_folder(folder).ok_or(HistoryError::NoRepository)?;
    let dot_git = top.join(".git");
    let git_dir = gix::discover::path::from_gitdir_file(&dot_git).ok();
    check_owner(top, [top, &dot_git].into_iter().chain(git_dir.as_deref()))?;

    let options = gix::open::Options::isolated()
        .with_trust(gix::sec::Trust::Full)
        .open_path_as_is(true)
        .lossy_config(true)
        .config_overrides([
            "core.useReplaceRefs=false".to_owned(),
            format!("gitoxide.objects.allocLimit={ALLOCATION_LIMIT}"),
        ]);
    let repository = options.open(dot_git).map_err(unopenable("layout or configuration"))?;
    check_layout(&repository, top)?;

    let mut head = repository.head().map_err(unopenable("HEAD"))?;
    let head = head.try_peel_to_id().map_err(unopenable("HEAD"))?;
    let shallow = repository.shallow_commits().map_err(unopenable("list of shallow commits"))?;
    let mut shallow: Vec<_> = shallow.iter().flat_map(|commits| commits.iter().copied()).collect();
    shallow.sort_unstable();
    Ok(Repository {
        store: repository.objects.store(),
        graph: repository.commit_graph_if_enabled().ok().flatten(),
        head: head.map(|id| CommitId(id.detach())),
        shallow: shallow.into(),
        way_down: folder.iter().skip(top.iter().count()).map(|name| name.as_bytes().to_vec()).collect(),
    })
}

fn unopenable(part: &'static str) -> impl Fn(gix::Error) -> HistoryError {
    move |error| {
        tracing::debug!(%error, part, "cannot open the repository");
        HistoryError::Unopenable(part)
    }
}

fn check_layout(repository: &gix::Repository, top: &Path) -> Result<()> {
    let config = repository.config_snapshot();
    if config.string("extensions.refStorage").is_some_and(|format| format.starts_with(b"reftable")) {
        return Err(HistoryError::Reftable);
    }
    // A commit's paths would not be the work folder's, so the scope would be applied to the wrong ones.
    let elsewhere = |worktree: &Path| worktree.canonicalize().ok().is_none_or(|real| real != top);
    if config.string("core.worktree").is_some() && repository.workdir().is_some_and(elsewhere) {
        return Err(HistoryError::ForeignWorktree);
    }
    Ok(())
}

/// Git's own rule: another user's repository is read only if `safe.directory` names it.
fn check_owner<'a>(top: &Path, mut parts: impl Iterator<Item = &'a Path>) -> Result<()> {
    let user = rustix::process::geteuid().as_raw();
    let foreign = parts.any(|part| part.metadata().is_ok_and(|found| found.uid() != user));
    if foreign && !is_declared_safe(top) { Err(HistoryError::OtherOwner(top.to_owned())) } else { Ok(()) }
}

fn is_declared_safe(top: &Path) -> bool {
    use gix::config::{File, Source};

    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let home = variable("HOME");
    let at_home = |path: &str| home.as_ref().map(|home| home.join(path));
    let system = variable("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into()));
    let xdg = variable("XDG_CONFIG_HOME").or_else(|| at_home(".config")).map(|dir| dir.join("git/config"));
    // gix can find these files too, but it may run `git` to do so.
    let files = match variable("GIT_CONFIG_GLOBAL") {
        Some(global) => [system, Some(global), None],
        None => [system, xdg, at_home(".gitconfig")],
    };
    let files = files.into_iter().filter_map(|path| File::from_path_no_includes(path?, Source::User).ok());
    let entries = files.flat_map(|file| file.strings("safe.directory").unwrap_or_default());
    entries.fold(false, |safe, entry| {
        let entry = entry.to_string();
        let real = |path: &str| {
            path.strip_prefix("~/").map_or_else(|| Some(path.into()), at_home)?.canonicalize().ok()
        };
        match (entry.as_str(), entry.strip_suffix("/*")) {
            ("", _) => false,
            ("*", _) => true,
            (_, Some(parent)) => safe || real(parent).is_some_and(|parent| top.starts_with(parent)),
            (path, None) => safe || real(path).is_some_and(|path| path == top),
        }
    })
}
