//! Which format a file has, and the migrations that bring it up to date.

use anyhow::{Result, bail, ensure};
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::frame::{Frame, pack};
use super::project::Seq;
use super::sample::keep_sample_of_queue;
use crate::post::PostKey;

/// A project's format is the number of these that it has had.
const MIGRATIONS: [&str; 3] = [
    include_str!("../../migrations/001_project.sql"),
    include_str!("../../migrations/002_facts.sql"),
    include_str!("../../migrations/003_audits.sql"),
];
pub const APPLICATION_ID: i32 = 0x436c_4361;

/// Fails unless the file is a project that this version can open, or is empty and may become one.
fn format_of(db: &Connection, may_create: bool) -> Result<usize> {
    const NOT_A_PROJECT: &str = "it is not a closecall project; name another file with --db";
    let about = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    let (application, format, tables): (i32, usize, usize) = match db.query_row(about, [], |row| row.try_into()) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => bail!(NOT_A_PROJECT),
        about => about?,
    };
    let is_empty = (application, format, tables) == (0, 0, 0);
    ensure!(application == APPLICATION_ID || may_create && is_empty, NOT_A_PROJECT);
    ensure!(format <= MIGRATIONS.len(), "it is from a newer closecall (format {format}); upgrade to open it");
    Ok(format)
}

pub fn is_current(db: &Connection, may_create: bool) -> Result<bool> {
    Ok(format_of(db, may_create)? == MIGRATIONS.len())
}

/// Applies the missing migrations in one transaction.
pub fn migrate(db: &mut Connection) -> Result<()> {
    let key = |call: &mut Context| {
        let cells = [0, 1, 2].map(|at| call.get_raw(at).as_str().unwrap_or_default());
        Ok(PostKey::of_row(["format 1"].into_iter().chain(cells)).0)
    };
    db.create_scalar_function("key_of_migrated_post", 3, FunctionFlags::SQLITE_DETERMINISTIC, key)?;
    let frame = |call: &mut Context| {
        frame_of_migrated_audit(&call.get::<String>(0)?, call.get(1)?, call.get(2)?)
            .map_err(|error| rusqlite::Error::UserFunctionError(error.into()))
    };
    db.create_scalar_function("frame_of_migrated_audit", 3, FunctionFlags::SQLITE_DETERMINISTIC, frame)?;
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Asked under the write lock, because another process may just have done the same work.
    let format = format_of(&transaction, true)?;
    MIGRATIONS[format..].iter().try_for_each(|migration| transaction.execute_batch(migration))?;
    keep_sample_of_queue(&transaction)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len())?;
    Ok(transaction.commit()?)
}

/// From an audit's population as formats 1 and 2 kept it. Every post gets the same prediction.
fn frame_of_migrated_audit(draw: &str, width: usize, rate: f32) -> Result<Vec<u8>> {
    #[derive(serde::Deserialize)]
    struct Population {
        last_post: Seq,
        labelled: Vec<Seq>,
        asked: Option<Vec<Seq>>,
    }
    let Population { last_post, labelled, asked } = serde_json::from_str(draw)?;
    let queued =
        asked.unwrap_or_else(|| (1..=last_post).filter(|post| labelled.binary_search(post).is_err()).collect());
    let (mut frame, even) = (Frame::new(width - 1), vec![1.0 / width as f64; width]);
    queued.iter().for_each(|&post| frame.set_prediction(post, &even));
    queued.iter().chain(&labelled).for_each(|&post| frame.set_rate(post, rate));
    pack(&frame)
}
