//! The titles of linked pages.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::project::{Project, Seq};

impl Project {
    /// None if the link has not been fetched; empty if its page has no title.
    pub fn link_title(&self, link: &str) -> Result<Option<String>> {
        Ok(self
            .db
            .prepare_cached("SELECT title FROM links WHERE url = ?")?
            .query_row([link], |row| row.get(0))
            .optional()?)
    }

    pub fn set_title(&self, link: &str, title: &str, posts: &[Seq]) -> Result<()> {
        self.db.prepare_cached("INSERT OR IGNORE INTO links VALUES (?, ?)")?.execute((link, title))?;
        if !title.is_empty() {
            let mut update = self.db.prepare_cached("UPDATE posts SET title = ? WHERE seq = ?")?;
            posts.iter().try_for_each(|post| update.execute((title, post)).map(drop))?;
            self.note_change()?;
        }
        Ok(())
    }

    pub fn has_fetched_titles(&self) -> Result<bool> {
        Ok(self.db.query_row("SELECT EXISTS (SELECT 1 FROM links WHERE title != '')", [], |row| row.get(0))?)
    }
}
