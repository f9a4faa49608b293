//! The files that posts came from.

use anyhow::Result;
use rusqlite::{OptionalExtension, Row};

use super::Project;

#[derive(Clone, Debug, Default)]
pub struct Import {
    pub path: String,
    pub posts: usize,
    /// Those of author, time, lang and title that some post of it has.
    pub fields: Vec<String>,
    pub extras: Vec<String>,
}

/// What taking an import back did.
pub struct TakenBack {
    pub path: String,
    pub removed: usize,
    /// Because they have decisions or notes.
    pub kept: usize,
}

impl Project {
    pub fn begin_import(&self, path: &str) -> Result<i64> {
        self.db.execute("INSERT INTO imports (path) VALUES (?)", [path])?;
        Ok(self.db.last_insert_rowid())
    }

    /// An import that added nothing leaves only its path, which no export may replace.
    pub fn finish_import(&self, seq: i64, import: &Import) -> Result<()> {
        if import.posts > 0 {
            let [fields, extras] = [&import.fields, &import.extras].map(serde_json::to_string);
            self.db.execute(
                "UPDATE imports SET posts = ?, fields = ?, extras = ? WHERE seq = ?",
                (import.posts, fields?, extras?, seq),
            )?;
            self.note_change()?;
        }
        Ok(())
    }

    pub fn imports(&self) -> Result<Vec<Import>> {
        let mut select = self.db.prepare("SELECT path, posts, fields, extras FROM imports ORDER BY seq")?;
        let import = |row: &Row| {
            let names = |column| anyhow::Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?);
            Ok(Import { path: row.get(0)?, posts: row.get(1)?, fields: names(2)?, extras: names(3)? })
        };
        select.query_and_then([], import)?.collect()
    }

    /// Removes the undecided posts of the last import that added any: of the file at `path`, or of any.
    pub fn take_back_import(&mut self, path: Option<&str>) -> Result<Option<TakenBack>> {
        self.write(|project| {
            let last =
                "SELECT seq, path, posts FROM imports WHERE posts > 0 AND path = coalesce(?, path) ORDER BY seq DESC";
            let last: Option<(i64, String, usize)> =
                project.db.query_row(last, [path], |row| row.try_into()).optional()?;
            let Some((seq, path, _)) = last else { return Ok(None) };
            let void = "UPDATE audits SET void = 1 WHERE last_post >= (SELECT min(seq) FROM posts WHERE import = ? AND NOT background)";
            project.db.execute(void, [seq])?;
            let removed = project
                .db
                .execute("DELETE FROM posts WHERE import = ? AND seq NOT IN (SELECT post FROM decisions UNION SELECT post FROM notes)", [seq])?;
            let kept = project.db.query_row("SELECT count(*) FROM posts WHERE import = ?", [seq], |row| row.get(0))?;
            let columns = if kept == 0 { ", fields = '[]', extras = '[]'" } else { "" };
            project.db.execute(&format!("UPDATE imports SET posts = 0{columns} WHERE seq = ?"), [seq])?;
            project.note_change()?;
            Ok(Some(TakenBack { path, removed, kept }))
        })
    }
}
