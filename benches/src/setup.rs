use std::path::{Path, PathBuf};
use std::process::Command;

/// Where the benchmarks find Arc and their corpora.
#[derive(Debug)]
pub struct Setup {
    /// A folder with the archives that docs/benchmarks.md names.
    pub data: PathBuf,
    /// Where they are unpacked, once.
    pub cache: PathBuf,
}

impl Setup {
    /// The `arc` that was built beside this program.
    pub fn arc(&self) -> PathBuf {
        let arc = std::env::current_exe().unwrap().with_file_name("arc");
        assert!(arc.exists(), "{} is missing: use benches/run.sh", arc.display());
        arc
    }

    /// The folder into which `NAME.tar.xz` is unpacked, or `NAME.bundle` is cloned.
    pub fn corpus(&self, name: &str) -> PathBuf {
        let folder = self.cache.join(name);
        if !folder.exists() {
            let partial = self.cache.join(format!("{name}.{}", std::process::id()));
            std::fs::create_dir_all(&partial).unwrap();
            self.unpack(name, &partial);
            std::fs::rename(partial, &folder).unwrap();
        }
        folder
    }

    fn unpack(&self, name: &str, into: &Path) {
        let (bundle, archive) =
            (self.data.join(format!("{name}.bundle")), self.data.join(format!("{name}.tar.xz")));
        if bundle.exists() {
            crate::run_quietly(Command::new("git").args(["clone", "-q"]).arg(bundle).arg(into));
        } else {
            assert!(archive.exists(), "{} has no {name}.tar.xz or {name}.bundle", self.data.display());
            crate::run_quietly(
                Command::new("tar").args(["--no-same-owner", "-xf"]).arg(archive).arg("-C").arg(into),
            );
        }
    }
}
