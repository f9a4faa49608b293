//! A file that appears under its name only when it is whole.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

pub struct WholeFile {
    partial: NamedTempFile,
    target: PathBuf,
}

impl WholeFile {
    pub fn create(target: &Path) -> Result<Self> {
        // Through a link, the file that it points to is the one to replace.
        let target = target.canonicalize().unwrap_or_else(|_| target.to_owned());
        let old = fs::metadata(&target).ok();
        ensure!(
            old.as_ref().is_none_or(|old| old.is_file()),
            "{} is not an ordinary file: choose another name",
            target.display()
        );
        let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let create = |path: &Path| fs::File::create_new(path);
        let partial = tempfile::Builder::new().prefix(".closecall-").suffix(".partial").make_in(folder, create);
        let partial = partial.with_context(|| format!("cannot write {}", target.display()))?;
        if let Some(old) = old {
            partial.as_file().set_permissions(old.permissions())?;
        }
        Ok(WholeFile { partial, target })
    }

    pub fn finish(self) -> Result<()> {
        let failure = || format!("cannot write {}", self.target.display());
        self.partial.as_file().sync_all().with_context(failure)?;
        self.partial.persist(&self.target).with_context(failure)?;
        Ok(())
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.partial.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
