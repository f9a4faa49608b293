//! A file that appears under its name only when it is whole.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

/// Until its `commit` the file has no name on Linux, so not even a kill leaves a part of it.
pub fn whole_file(path: &Path) -> Result<AtomicWriteFile> {
    // Through a link, the file that it points to is the one to replace.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    ensure!(target.is_file() || !target.exists(), "{} is not an ordinary file: choose another name", path.display());
    AtomicWriteFile::open(target).with_context(|| format!("cannot write {}", path.display()))
}
