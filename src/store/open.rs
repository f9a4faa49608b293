//! Opens a project's file.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::project::{Project, Question, Scope, error_code};
use super::schema::{self, APPLICATION_ID};

/// How long a command waits for another process that is writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

impl Project {
    pub fn open(path: &Path) -> Result<Project> {
        let name = path.display();
        ensure!(
            path.exists(),
            "there is no project at {name}: start one with `closecall import FILE`, or name one with --db"
        );
        Project::connect(path, false)
    }

    /// What opens the project again on another thread, at the same question.
    pub fn opener(&self) -> impl Fn() -> Result<Project> + Send + Sync + use<> {
        let path = self.path.clone();
        let question = self.question.clone();
        let scope = self.scope.clone();
        move || {
            let mut project = Project::open(&path)?;
            project.turn_to(&question, scope.clone()).map(|()| project)
        }
    }

    pub fn open_or_create(path: &Path) -> Result<Project> {
        Project::connect(path, true)
    }

    /// A project that is gone when it is dropped. SQLite keeps it in memory while it is small.
    pub fn scratch() -> Result<Project> {
        let mut db = Connection::open("")?;
        schema::migrate(&mut db)?;
        Project::load(db, Path::new(""))
    }

    /// Whether the file at `path` is a project, of any version.
    pub fn is_at(path: &Path) -> bool {
        let application = || {
            let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            db.query_row("PRAGMA application_id", [], |row| row.get(0))
        };
        path.is_file() && application() == Ok(APPLICATION_ID)
    }

    fn connect(path: &Path, may_create: bool) -> Result<Project> {
        let open = || {
            // An absolute path is never taken for `:memory:` or a URI.
            let absolute = std::path::absolute(path)?;
            let db = match open_to_write(&absolute, may_create) {
                Err(error) if cannot_write(&error) && !may_create => open_to_read(&absolute).map_err(|_| error)?,
                db => db?,
            };
            Project::load(db, path)
        };
        open().with_context(|| format!("cannot open the project {}", path.display()))
    }

    fn load(db: Connection, path: &Path) -> Result<Project> {
        let (question, (scope, codebook, vector_source, hint_sources)) = (Question::first(), Default::default());
        let mut project = Project {
            progress: Default::default(),
            db,
            path: path.into(),
            question,
            scope,
            codebook,
            vector_source,
            hint_sources,
            busy_timeout: BUSY_TIMEOUT,
        };
        project.turn_to(&Question::first(), Scope::default())?;
        Ok(project)
    }

    /// Removes a project that a failed import has just created, unless another process has it open.
    pub fn delete_if_empty(self) -> Result<()> {
        // Only a file's sole user can leave WAL mode, and the lock then keeps others out until the file is gone.
        self.db.busy_timeout(Duration::ZERO)?;
        let is_alone = self.db.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE").is_ok();
        if is_alone && self.last_post()? == 0 {
            // Windows removes no file that is open.
            #[cfg(windows)]
            drop(self.db);
            std::fs::remove_file(&self.path)?;
        }
        Ok(())
    }
}

fn open_to_write(path: &Path, may_create: bool) -> Result<Connection> {
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, may_create);
    let mut db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    // One key press in the pane runs more distinct statements than the default cache of 16 holds.
    db.set_prepared_statement_cache_capacity(64);
    let is_current = schema::is_current(&db, may_create)?;
    // A decision must outlive a power cut and not only a crash. On macOS only `fullfsync` reaches the disk itself.
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -32000")?;
    use_write_ahead_log(&db)?;
    if !is_current {
        schema::migrate(&mut db)?;
    }
    Ok(db)
}

/// When two processes make this switch at once, SQLite fails one of them without waiting.
fn use_write_ahead_log(db: &Connection) -> rusqlite::Result<()> {
    let start = Instant::now();
    loop {
        match db.execute_batch("PRAGMA journal_mode = WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && start.elapsed() < BUSY_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(5))
            }
            outcome => return outcome,
        }
    }
}

fn cannot_write(error: &anyhow::Error) -> bool {
    use ErrorCode::*;
    matches!(error_code(error), Some(ReadOnly | CannotOpen | DiskFull | SystemIoFailure))
}

/// For a read-only folder or a full disk. One of an older format is migrated in a temporary copy.
fn open_to_read(path: &Path) -> Result<Connection> {
    // Reading a write-ahead log takes a file beside it. With an empty log, and no way to add to it, nobody is writing.
    let has_log = std::fs::metadata(format!("{}-wal", path.display())).is_ok_and(|log| log.len() > 0);
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    let db = Connection::open(format!("file:{escaped}?{}", if has_log { "mode=ro" } else { "immutable=1" }))?;
    if schema::is_current(&db, false)? {
        return Ok(db);
    }
    let mut copy = Connection::open("")?;
    Backup::new(&db, &mut copy)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
    schema::migrate(&mut copy)?;
    copy.execute_batch("PRAGMA query_only = ON")?;
    Ok(copy)
}
