//! A project: one SQLite file. The only place with SQL; the schema is in `migrations/`.

mod audits;
mod decisions;
mod derived;
mod imports;
mod links;
mod posts;
mod team;
mod vectors;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
pub use audits::{Audit, Drawn};
pub use decisions::{Action, Decision, Guess, Reason, Verdict, ruling};
pub use derived::State;
pub use imports::Import;
pub use posts::{Existing, NewPost, Seq, StoredPost};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};
use rusqlite_migration::{M, Migrations};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use team::CLAIM_SECONDS;

use crate::label::Labels;
use crate::model::Options;

const MIGRATIONS: &[M] = &[M::up(include_str!("../../migrations/001_project.sql"))];
const APPLICATION_ID: i32 = 0x436c_4361;
/// How long to wait for another process that is writing.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Project {
    db: Connection,
    path: PathBuf,
    labels: Labels,
    /// Posts are read with this encoder's vectors.
    encoder: Option<String>,
    patience: Duration,
}

impl Project {
    pub fn open(path: &Path) -> Result<Project> {
        let name = path.display();
        ensure!(
            path.exists(),
            "there is no project at {name}: start one with `closecall import FILE`, or name one with --db"
        );
        Project::connect(path, false)
    }

    pub fn open_or_create(path: &Path) -> Result<Project> {
        Project::connect(path, true)
    }

    /// A project that is gone when it is dropped. SQLite keeps it in memory while it is small.
    pub fn scratch() -> Result<Project> {
        Project::prepare(Connection::open("")?, Path::new(""), true)
    }

    /// Whether the file at `path` is a project, of any version.
    pub fn is_at(path: &Path) -> bool {
        let application = || {
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?.query_row(
                "PRAGMA application_id",
                [],
                |row| row.get(0),
            )
        };
        path.is_file() && application() == Ok(APPLICATION_ID)
    }

    fn connect(path: &Path, may_create: bool) -> Result<Project> {
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, may_create);
        let open = || {
            // An absolute path is never taken for `:memory:` or a URI.
            let absolute = std::path::absolute(path)?;
            Project::prepare(Connection::open_with_flags(&absolute, flags)?, path, may_create).or_else(|error| {
                // Reading a write-ahead log takes a file beside it. With no log, and no way to make one, nobody is writing.
                let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
                let uri = absolute.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
                if !matches!(code, Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
                    || Path::new(&format!("{}-wal", absolute.display())).exists()
                {
                    return Err(error);
                }
                Project::prepare(Connection::open(format!("file:{uri}?immutable=1"))?, path, false)
            })
        };
        open().with_context(|| format!("cannot open the project {}", path.display()))
    }

    fn prepare(mut db: Connection, path: &Path, may_create: bool) -> Result<Project> {
        const NOT_A_PROJECT: &str = "it is not a closecall project; name another file with --db";
        db.busy_timeout(PATIENCE)?;
        let about = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        let (application, version, tables): (i32, usize, usize) = match db.query_row(about, [], |row| row.try_into()) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => bail!(NOT_A_PROJECT),
            about => about?,
        };
        ensure!(
            application == APPLICATION_ID || may_create && (application, version, tables) == (0, 0, 0),
            NOT_A_PROJECT
        );
        ensure!(version <= MIGRATIONS.len(), "it is from a newer closecall (format {version}); upgrade to open it");

        // FULL, because a decision must outlive a power cut and not only a crash.
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32000")?;
        if version < MIGRATIONS.len() {
            Migrations::from_slice(MIGRATIONS).to_latest(&mut db)?;
        }
        let mut project =
            Project { db, path: path.into(), labels: Labels::default(), encoder: None, patience: PATIENCE };
        project.encoder = project.options()?.encoder_in_use().map(String::from);
        project.labels = project.setting("labels")?;
        Ok(project)
    }

    /// Removes a project that a failed import has just created.
    pub fn delete_if_empty(self) -> Result<()> {
        let (is_empty, Project { db, path, .. }) = (self.last_post()? == 0, self);
        drop(db);
        if is_empty {
            std::fs::remove_file(path)?;
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Only a project with no posts can take other labels.
    pub fn set_labels(&mut self, labels: &Labels) -> Result<()> {
        if *labels != self.labels {
            let names = self.labels.names().join(", ");
            ensure!(self.last_post()? == 0, "this project's labels are {names}; for others, start a new one with --db");
            self.set("labels", labels)?;
            self.labels = labels.clone();
        }
        Ok(())
    }

    pub fn encoder(&self) -> Option<&str> {
        self.encoder.as_deref()
    }

    pub fn options(&self) -> Result<Options> {
        self.setting("training")
    }

    pub fn set_options(&mut self, options: &Options) -> Result<()> {
        if *options != self.options()? {
            self.write(|project| project.set("training", options).and_then(|()| project.note_change()))?;
            self.encoder = options.encoder_in_use().map(String::from);
        }
        Ok(())
    }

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

    pub fn set_patience(&mut self, patience: Duration) -> Result<()> {
        self.patience = patience;
        Ok(self.db.busy_timeout(patience)?)
    }

    /// For a write that nothing depends on: None if another writer, a full disk or a read-only file is in the way.
    fn if_free<T>(&self, write: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<Option<T>> {
        self.db.busy_timeout(Duration::from_millis(250))?;
        let outcome = write(&self.db).ok();
        self.db.busy_timeout(self.patience)?;
        Ok(outcome)
    }

    /// Moves what has been committed from the write-ahead log into the file itself, if it can. In the log it is as safe.
    pub fn checkpoint(&self) {
        let _ = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
    }

    fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let mut select = self.db.prepare_cached("SELECT value FROM settings WHERE name = ?")?;
        let json: Option<String> = select.query_row([name], |row| row.get(0)).optional()?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?.unwrap_or_default())
    }

    fn set(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, serde_json::to_string(value)?))?;
        Ok(())
    }

    /// Marks the model as stale.
    fn note_change(&self) -> Result<()> {
        self.set("edition", &(self.setting::<i64>("edition")? + 1))
    }
}

/// The cause and the way out, in our words, of an error that came from a project's file.
pub fn explain(error: &anyhow::Error) -> Option<&'static str> {
    Some(match error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())? {
        ErrorCode::DatabaseBusy => "another process is writing to the project; try again when it is done",
        ErrorCode::ReadOnly => "the project is read-only; copy it to a folder that you can write to",
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => "the disk is full or failing; make room and try again",
        ErrorCode::DatabaseCorrupt => {
            "the project is damaged or cut short; use a copy, or save what is left with the sqlite3 shell's .recover"
        }
        _ => return None,
    })
}
