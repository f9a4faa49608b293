//! Work that is done whole or not at all, and waiting for other writers.

use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::project::Project;

impl Project {
    /// Runs `work` as one transaction: all of it is on disk when this returns, or none of it.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Project) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN IMMEDIATE", "COMMIT", work)
    }

    /// Runs `work`, and then drops all that it wrote.
    pub fn rehearse<T>(&mut self, work: impl FnOnce(&mut Project) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN IMMEDIATE", "ROLLBACK", work)
    }

    /// Runs `work` on the project as it is at one moment, whatever others write meanwhile.
    pub fn read<T>(&mut self, work: impl FnOnce(&mut Project) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN", "COMMIT", work)
    }

    fn transaction<T>(&mut self, begin: &str, end: &str, work: impl FnOnce(&mut Project) -> Result<T>) -> Result<T> {
        if !self.db.is_autocommit() {
            return work(self);
        }
        self.db.execute_batch(begin)?;
        let outcome = work(self).and_then(|value| Ok(self.db.execute_batch(end).map(|()| value)?));
        // After some errors SQLite has rolled back by itself.
        if !self.db.is_autocommit() {
            self.db.execute_batch("ROLLBACK")?;
        }
        outcome
    }

    pub fn set_busy_timeout(&mut self, busy_timeout: Duration) -> Result<()> {
        self.busy_timeout = busy_timeout;
        Ok(self.db.busy_timeout(busy_timeout)?)
    }

    /// For a write that nothing depends on: None if another writer, a full disk or a read-only file is in the way.
    pub(super) fn if_free<T>(&self, write: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<Option<T>> {
        self.with_busy_timeout(Duration::from_millis(250), write)
    }

    /// Like `if_free`, but waits up to five seconds for other writers, and runs `write` in one transaction.
    pub(super) fn if_free_soon(&self, write: impl FnOnce(&Connection) -> rusqlite::Result<()>) -> Result<()> {
        let whole = |db: &Connection| {
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            write(&transaction).and_then(|()| transaction.commit())
        };
        self.with_busy_timeout(Duration::from_secs(5), whole).map(drop)
    }

    fn with_busy_timeout<T>(
        &self,
        busy_timeout: Duration,
        write: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.db.busy_timeout(busy_timeout)?;
        let outcome = write(&self.db).ok();
        self.db.busy_timeout(self.busy_timeout)?;
        Ok(outcome)
    }

    /// Moves what has been committed from the write-ahead log into the file itself, if it can. In the log it is as safe.
    pub fn checkpoint(&self) {
        let _ = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
    }
}
