//! The files that posts came from.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rusqlite::{OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use super::project::Project;
use crate::formats::{DateOrder, HintColumn, LabelMap, Layout, Role};

/// The columns that an import's posts have, which an export then needs.
#[derive(Clone, Debug, Default)]
pub struct Import {
    pub path: String,
    /// Those of author, time, lang and title.
    pub fields: Vec<String>,
    pub extras: Vec<String>,
}

/// How the user has asked for a file to be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Flags {
    pub columns: BTreeMap<Role, String>,
    pub hints: Vec<HintColumn>,
    pub no_header: bool,
    /// Its name.
    pub encoding: Option<String>,
    pub date_order: Option<DateOrder>,
    pub ignore_labels: bool,
    pub label_map: LabelMap,
}

/// How a file was last imported.
#[derive(Default)]
pub struct LastImport {
    pub flags: Flags,
    /// False if that was in format 1, which kept no keys of rows.
    pub has_row_keys: bool,
}

/// How an earlier file was read.
pub struct Precedent {
    pub path: String,
    /// As [`Layout::header`] gives it.
    pub header: Vec<String>,
    pub flags: Flags,
}

/// What taking an import back did with the posts that it held.
pub struct TakenBack {
    pub removed: usize,
    /// Because they have decisions or notes.
    pub kept: usize,
    /// Because another import holds them.
    pub shared: usize,
}

impl Project {
    /// Even an import that changes nothing is recorded, so that no export replaces its file.
    pub fn begin_import(&self, path: &str, flags: &Flags, layout: &Layout, background: bool) -> Result<i64> {
        let flags = serde_json::to_string(flags)?;
        let columns = serde_json::to_string(&layout.taken)?;
        let insert = "INSERT INTO imports (question, path, flags, columns, header, background) VALUES (this_question(), ?, ?, ?, ?, ?)";
        self.db.execute(insert, (path, flags, columns, serde_json::to_string(&layout.header())?, background))?;
        Ok(self.db.last_insert_rowid())
    }

    pub fn set_columns_of_import(&self, seq: i64, fields: &[&str], extras: &[String]) -> Result<()> {
        let values = (serde_json::to_string(fields)?, serde_json::to_string(extras)?, seq);
        self.db.execute("UPDATE imports SET fields = ?, extras = ? WHERE seq = ?", values)?;
        Ok(())
    }

    pub fn last_import(&self, path: &str, background: bool) -> Result<Option<LastImport>> {
        let select = "SELECT flags, columns IS NOT NULL, question = this_question() AS is_ours FROM imports
                      WHERE path = ? AND background = ? AND flags IS NOT NULL ORDER BY is_ours DESC, seq DESC";
        let last =
            self.db.query_row(select, (path, background), |row| <(String, bool, bool)>::try_from(row)).optional()?;
        let Some((flags, has_row_keys, is_ours)) = last else { return Ok(None) };
        let mut flags: Flags = serde_json::from_str(&flags)?;
        if !is_ours {
            // Its labels answered another question.
            flags.columns.remove(&Role::Label);
            flags.hints.clear();
            (flags.ignore_labels, flags.label_map) = (true, LabelMap::default());
        }
        Ok(Some(LastImport { flags, has_row_keys }))
    }

    /// For each set of columns, the latest file that had it, the latest first.
    pub fn precedents(&self, background: bool) -> Result<Vec<Precedent>> {
        let select = "SELECT path, header, flags, max(seq) FROM imports
                      WHERE question = this_question() AND background = ? AND flags IS NOT NULL AND header != '[]'
                      GROUP BY header ORDER BY max(seq) DESC";
        let precedent = |row: &Row| {
            let header = row.get_ref(1)?.as_str()?;
            let flags = row.get_ref(2)?.as_str()?;
            Ok(Precedent {
                path: row.get(0)?,
                header: serde_json::from_str(header)?,
                flags: serde_json::from_str(flags)?,
            })
        };
        self.db.prepare(select)?.query_and_then([background], precedent)?.collect()
    }

    pub fn imports(&self) -> Result<Vec<Import>> {
        let mut select = self.db.prepare("SELECT path, fields, extras FROM imports ORDER BY seq")?;
        let import = |row: &Row| {
            let names = |column| anyhow::Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?);
            Ok(Import { path: row.get(0)?, fields: names(1)?, extras: names(2)? })
        };
        select.query_and_then([], import)?.collect()
    }

    /// The imports that hold posts and have not been taken back.
    pub fn standing_imports(&self) -> Result<Vec<i64>> {
        let mut select = self.db.prepare("SELECT seq FROM imports WHERE standing")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Takes back the latest standing import of the file at `path`. A post that another import holds passes to that
    /// one. Of the rest, those with no decision or note are removed.
    pub fn take_back_import(&mut self, path: &str) -> Result<TakenBack> {
        self.write(|project| {
            let db = &project.db;
            let last = "SELECT max(seq) FROM imports WHERE standing AND path = ?";
            let seq = db.query_row(last, [path], |row| row.get::<_, Option<i64>>(0))?;
            let seq = seq.with_context(|| format!("{path} has added no posts to take back; name the file that has"))?;
            let count = |select| db.query_row(select, [seq], |row| row.get::<_, usize>(0));
            let held = count("SELECT count(DISTINCT post) FROM holdings WHERE import = ?")?;
            let added = count("SELECT count(*) FROM posts WHERE import = ?")?;

            project.set("next post", &project.next_post()?)?;
            db.execute("UPDATE imports SET standing = 0 WHERE seq = ?", [seq])?;
            db.execute("DELETE FROM imported_labels WHERE import = ?", [seq])?;
            for statement in [UNMEND, "DELETE FROM unmended_posts WHERE import = ?", PASS_ON, VOID_AUDITS] {
                db.execute(statement, [seq])?;
            }
            let removed = db.execute(&format!("DELETE FROM posts WHERE import = ?1 AND {IS_UNTOUCHED}"), [seq])?;
            let kept = count("SELECT count(*) FROM posts WHERE import = ?")?;
            db.execute("DELETE FROM holdings WHERE post NOT IN (SELECT seq FROM posts)", [])?;
            project.take_back_hints(seq)?;
            if removed == added {
                project.set_columns_of_import(seq, &[], &[])?;
            }
            let forget_flags = "UPDATE imports SET flags = NULL
                                WHERE path = ?1 AND NOT EXISTS (SELECT 1 FROM imports WHERE standing AND path = ?1)";
            db.execute(forget_flags, [path])?;
            project.note_change_of_posts()?;
            Ok(TakenBack { removed, kept, shared: held.saturating_sub(removed + kept) })
        })
    }
}

const IS_UNTOUCHED: &str = "seq NOT IN (SELECT post FROM decisions UNION SELECT post FROM notes)";

/// Gives other files' posts the fields that they had before import `?1` mended them.
const UNMEND: &str = "
    UPDATE OR IGNORE posts SET (id, entity, text, author, time, lang, title, rounded_id, extra) =
        (fields ->> 0, fields ->> 1, fields ->> 2, fields ->> 3, fields ->> 4, fields ->> 5, fields ->> 6, fields ->> 7,
         fields ->> 8)
    FROM unmended_posts AS before WHERE before.import = ?1 AND seq = post AND posts.import != ?1";

/// Gives the posts of import `?1` to the first standing import that holds them too. One that only a background import
/// holds goes back to the background, unless a person has touched it.
const PASS_ON: &str = "
    UPDATE posts SET import = heir.import, background = heir.background
    FROM (SELECT post, import, background, min(background * (1 << 32) + import) FROM holdings
          JOIN imports ON seq = import WHERE standing GROUP BY post) AS heir
    WHERE posts.import = ?1 AND seq = heir.post
      AND NOT (heir.background AND seq IN (SELECT post FROM decisions UNION SELECT post FROM notes))";

/// An audit that posts leave is no longer a sample of anything.
const VOID_AUDITS: &str = "
    UPDATE audits SET void = 1 WHERE last_post >= (
        SELECT min(seq) FROM posts WHERE (import = ?1) != background
        AND seq IN (SELECT post FROM holdings JOIN imports ON imports.seq = import WHERE import = ?1 AND NOT imports.background))";
