//! The files that posts came from.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::Project;
use crate::formats::{DateOrder, Role};

#[derive(Clone, Debug, Default)]
pub struct Import {
    pub path: String,
    pub posts: usize,
    /// Those of author, time, lang and title that some post of it has.
    pub fields: Vec<String>,
    pub extras: Vec<String>,
}

/// How the user has asked for a file to be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flags {
    pub columns: BTreeMap<Role, String>,
    pub date_order: Option<DateOrder>,
    /// Whether they have ever asked for that.
    pub ignore_labels: bool,
}

/// What taking an import back did.
pub struct TakenBack {
    pub removed: usize,
    /// Because they have decisions or notes.
    pub kept: usize,
}

impl Project {
    pub fn begin_import(&self, path: &str) -> Result<i64> {
        self.db.execute("INSERT INTO imports (path) VALUES (?)", [path])?;
        Ok(self.db.last_insert_rowid())
    }

    /// An import that changed nothing is left unfinished. Only its path stays, which no export may replace.
    pub fn finish_import(&self, seq: i64, import: &Import) -> Result<()> {
        let [fields, extras] = [&import.fields, &import.extras].map(serde_json::to_string);
        let update = "UPDATE imports SET posts = ?, fields = ?, extras = ? WHERE seq = ?";
        self.db.execute(update, (import.posts, fields?, extras?, seq))?;
        self.note_change()
    }

    pub fn flags_of(&self, path: &str) -> Result<Option<Flags>> {
        self.setting(&format!("flags of {path}"))
    }

    pub fn set_flags_of(&self, path: &str, flags: &Flags) -> Result<()> {
        self.set(&format!("flags of {path}"), flags)
    }

    pub fn imports(&self) -> Result<Vec<Import>> {
        let mut select = self.db.prepare("SELECT path, posts, fields, extras FROM imports ORDER BY seq")?;
        let import = |row: &Row| {
            let names = |column| anyhow::Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?);
            Ok(Import { path: row.get(0)?, posts: row.get(1)?, fields: names(2)?, extras: names(3)? })
        };
        select.query_and_then([], import)?.collect()
    }

    /// Removes the undecided posts of the last import of the file at `path` that added any.
    pub fn take_back_import(&mut self, path: &str) -> Result<TakenBack> {
        self.write(|project| {
            let (db, last) = (&project.db, "SELECT max(seq) FROM imports WHERE posts > 0 AND path = ?");
            let seq = db.query_row(last, [path], |row| row.get::<_, Option<i64>>(0))?;
            let seq = seq.with_context(|| format!("{path} has added no posts to take back; name the file that has"))?;
            let void = "UPDATE audits SET void = 1
                        WHERE last_post >= (SELECT min(seq) FROM posts WHERE import = ? AND NOT background)";
            db.execute(void, [seq])?;
            let remove = "DELETE FROM posts
                          WHERE import = ? AND seq NOT IN (SELECT post FROM decisions UNION SELECT post FROM notes)";
            let removed = db.execute(remove, [seq])?;
            let kept = db.query_row("SELECT count(*) FROM posts WHERE import = ?", [seq], |row| row.get(0))?;
            db.execute("UPDATE imports SET posts = 0 WHERE seq = ?", [seq])?;
            if kept == 0 {
                db.execute("UPDATE imports SET fields = '[]', extras = '[]' WHERE seq = ?", [seq])?;
                db.execute("DELETE FROM settings WHERE name = 'flags of ' || ?", [path])?;
            }
            project.note_change().map(|()| TakenBack { removed, kept })
        })
    }
}
