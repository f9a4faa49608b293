//! Opens a project's file, and brings its schema up to date.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rusqlite_migration::{M, Migrations};

use super::Project;
use crate::label::Labels;

const MIGRATIONS: &[M] = &[M::up(include_str!("../../migrations/001_project.sql"))];
const APPLICATION_ID: i32 = 0x436c_4361;
/// How long to wait for another process that is writing.
const PATIENCE: Duration = Duration::from_secs(30);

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
}
