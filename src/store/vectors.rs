//! Sentence vectors, by the encoder and text that they are from. A number takes one byte.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::Project;

impl Project {
    /// Empty if there is none.
    pub fn vector(&self, key: i64) -> Result<Vec<f32>> {
        let mut select = self.db.prepare_cached("SELECT step, bytes FROM vectors WHERE key = ?")?;
        let found: Option<(f32, Vec<u8>)> = select.query_row([key], |row| row.try_into()).optional()?;
        Ok(found
            .map_or_else(Vec::new, |(step, bytes)| bytes.iter().map(|&byte| f32::from(byte as i8) * step).collect()))
    }

    pub fn add_vectors(&mut self, vectors: &[(i64, Vec<f32>)]) -> Result<()> {
        self.write(|project| {
            let mut insert = project.db.prepare_cached("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)")?;
            for (key, vector) in vectors {
                let step = vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
                insert.execute((
                    key,
                    step,
                    Vec::from_iter(vector.iter().map(|value| (value / step).round() as i8 as u8)),
                ))?;
            }
            project.note_change()
        })
    }
}
