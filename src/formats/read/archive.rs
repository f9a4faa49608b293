//! Zip files and folders, and the limit on what may be unpacked.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::reader::{Empty, Layout, Reader, Rows};
use crate::formats::{Record, Skip};

pub type Source = Box<dyn Read + Send>;

/// Ten million posts with all their metadata unpack to less.
const MOST_UNPACKED: u64 = 64 << 30;
/// A zip's members are unpacked to disk before they are read.
const LARGEST_MEMBER: u64 = 4 << 30;
/// Text compresses about tenfold. An archive that unpacks to over this many times its size is refused,
/// unless the result is `SMALL`.
const GREATEST_RATIO: u64 = 500;
/// So many bytes are quick to unpack, whatever the ratio.
const SMALL: u64 = 64 << 20;

/// Fails, rather than ends, past the limit.
pub struct Limited<Inner>(io::Take<Inner>);

impl<Inner: Read> Limited<Inner> {
    pub fn new(inner: Inner) -> Self {
        Limited(inner.take(MOST_UNPACKED))
    }
}

impl<Inner: Read> Read for Limited<Inner> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(io::Error::other(format!("it unpacks to more than the limit of {} GB", MOST_UNPACKED >> 30))),
            _ => self
                .0
                .read(buffer)
                .map_err(|error| io::Error::other(format!("the gzip is cut short or damaged ({error})"))),
        }
    }
}

pub fn check_size(packed: u64, unpacked: u64, limit: u64) -> Result<()> {
    ensure!(unpacked <= limit, "it unpacks to more than the limit of {} GB", limit >> 30);
    ensure!(
        unpacked <= SMALL.max(packed.saturating_mul(GREATEST_RATIO)),
        "it unpacks to more than the limit of {GREATEST_RATIO} times its size"
    );
    Ok(())
}

pub enum Archive {
    Zip(ZipArchive<File>),
    Folder(PathBuf),
}

impl Archive {
    /// Of a folder: its own files, and those in its `data`.
    pub fn names(&self) -> Vec<String> {
        match self {
            Archive::Zip(zip) => {
                zip.file_names().flatten().map(String::from).filter(|name| !name.starts_with("__MACOSX")).collect()
            }
            Archive::Folder(folder) => {
                let inside = |part| {
                    fs::read_dir(folder.join(part))
                        .into_iter()
                        .flatten()
                        .flatten()
                        .map(move |file| format!("{part}{}", file.file_name().display()))
                };
                ["", "data/"].into_iter().flat_map(inside).collect()
            }
        }
    }

    pub fn open(&mut self, name: &str) -> Result<Source> {
        match self {
            Archive::Folder(folder) => Ok(Box::new(File::open(folder.join(name))?)),
            Archive::Zip(zip) => {
                let (member, mut copy) = (zip.by_name(name)?, tempfile::tempfile()?);
                let size = member.size();
                check_size(member.compressed_size(), size, LARGEST_MEMBER)?;
                ensure!(io::copy(&mut member.take(size + 1), &mut copy)? == size, "it is damaged");
                copy.rewind()?;
                Ok(Box::new(copy))
            }
        }
    }
}

type Opener = Box<dyn Fn(&str, Source) -> Result<Box<dyn Reader>> + Send>;

/// Several of an archive's files, one after another.
pub struct Members {
    archive: Archive,
    waiting: std::vec::IntoIter<String>,
    open: Opener,
    current: Option<(String, Box<dyn Reader>)>,
    layout: Layout,
}

impl Members {
    pub fn open(archive: Archive, names: Vec<String>, kind: &str, open: Opener) -> Result<Box<dyn Reader>> {
        let mut members =
            Members { archive, waiting: names.into_iter(), open, current: None, layout: Layout::default() };
        members.advance()?;
        members.layout = members.current.as_ref().map(|(_, reader)| reader.layout()).unwrap_or_default();
        members.layout.format.insert_str(0, &format!("{kind} "));
        Ok(Box::new(members))
    }

    fn advance(&mut self) -> Result<()> {
        self.current = None;
        for name in self.waiting.by_ref() {
            match self.archive.open(&name).and_then(|source| (self.open)(&name, source)) {
                // Such as that of a doccano member who has done nothing.
                Err(error) if error.is::<Empty>() => {}
                reader => {
                    self.current = Some((name.clone(), reader.context(name)?));
                    break;
                }
            }
        }
        Ok(())
    }
}

impl Reader for Members {
    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        while let Some((name, reader)) = &mut self.current {
            if let Some(rows) = reader.next_rows().with_context(|| name.clone())? {
                let name = name.clone();
                return Ok(Some(Box::new(move |each| rows(&mut |line, row| each(line, in_member(&name, row))))));
            }
            self.advance()?;
        }
        Ok(None)
    }
}

/// Adds to a row what the name of its file in the archive says.
fn in_member<'a>(name: &str, row: Result<Record<'a>, Skip>) -> Result<Record<'a>, Skip> {
    let mut record =
        row.map_err(|skip| if skip.is_fault { Skip::fault(format!("{skip} (in {name})")) } else { skip })?;
    // doccano writes a file for each member of a project, or one called `all`.
    if let Some(annotator) = record.annotator.as_mut().filter(|annotator| annotator.is_empty()) {
        let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
        *annotator = if stem == "all" { String::new() } else { stem.into() };
    }
    Ok(record)
}
