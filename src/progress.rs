//! How long work tells its caller what it is doing.

use std::io::{self, Read};
use std::sync::Arc;

/// Hears how a job is going. Stages follow each other, and never overlap.
pub trait Progress: Send + Sync {
    /// A stage begins. `length` is the amount of work in it, where that is known.
    fn begin(&self, doing: &str, length: Option<u64>);

    fn advance(&self, amount: u64);

    fn end(&self);

    /// Something that the user should know, and that does not stop the job.
    fn note(&self, message: &str);
}

/// A handle on a [`Progress`] that threads can share. The default one tells nobody.
#[derive(Clone, Default)]
pub struct Reporter(Option<Arc<dyn Progress>>);

impl Reporter {
    pub fn new(progress: impl Progress + 'static) -> Self {
        Reporter(Some(Arc::new(progress)))
    }

    pub(crate) fn note(&self, message: impl std::fmt::Display) {
        self.tell(|progress| progress.note(&message.to_string()));
    }

    pub(crate) fn stage(&self, doing: &str, length: Option<u64>) -> Stage {
        self.tell(|progress| progress.begin(doing, length));
        Stage(self.clone())
    }

    /// Does `work` as a stage of unknown length.
    pub(crate) fn during<T>(&self, doing: &str, work: impl FnOnce() -> T) -> T {
        let _stage = self.stage(doing, None);
        work()
    }

    fn tell(&self, news: impl FnOnce(&dyn Progress)) {
        if let Some(progress) = &self.0 {
            news(&**progress);
        }
    }
}

/// A stage of work, which ends when this is dropped.
pub(crate) struct Stage(Reporter);

impl Stage {
    pub fn advance(&self, amount: usize) {
        self.0.tell(|progress| progress.advance(amount as u64));
    }

    /// Makes the stage follow the bytes that are read from `source`.
    pub fn following<Source: Read>(self, source: Source) -> impl Read + use<Source> {
        Followed { source, stage: self }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.0.tell(|progress| progress.end());
    }
}

struct Followed<Source> {
    source: Source,
    stage: Stage,
}

impl<Source: Read> Read for Followed<Source> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.stage.advance(length);
        Ok(length)
    }
}
