//! Sentence vectors, by their source and by what it read. A number takes one byte.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::project::Project;
use crate::post::Post;
use crate::text::gist::VectorSource;

impl Project {
    /// Empty if there is none.
    pub fn vector(&self, source: &VectorSource, post: &Post) -> Result<Vec<f32>> {
        let mut select = self.db.prepare_cached("SELECT step, bytes FROM vectors WHERE key = ?")?;
        let found: Option<(f32, Vec<u8>)> = select.query_row([source.key(post)], |row| row.try_into()).optional()?;
        let (step, bytes) = found.unwrap_or_default();
        Ok(bytes.iter().map(|&byte| f32::from(byte as i8) * step).collect())
    }

    /// Keeps the vectors that `posts` bring.
    pub fn add_vectors<'a>(&mut self, source: &VectorSource, posts: impl Iterator<Item = &'a Post<'a>>) -> Result<()> {
        self.write(|project| {
            let (db, named) = (&project.db, (&source.name, source.version));
            db.execute("INSERT OR IGNORE INTO sources (name, version) VALUES (?, ?)", named)?;
            let seq: i64 =
                db.query_row("SELECT seq FROM sources WHERE (name, version) = (?, ?)", named, |row| row.get(0))?;
            let mut insert = db.prepare_cached("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?)")?;
            for post in posts {
                let step = post.vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
                let bytes = Vec::from_iter(post.vector.iter().map(|value| (value / step).round() as i8 as u8));
                insert.execute((source.key(post), step, bytes, seq))?;
            }
            project.count_up("vectors")
        })
    }
}
