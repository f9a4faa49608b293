//! What the project has given out in files, by which it knows one that comes back without its `ref` column.
//!
//! Commands that only read write this down. So where the project cannot be written, they go on without.

use std::io::{Read, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::project::{Project, Seq};
use crate::label::{Label, Labels};

/// So many of the latest exports are remembered. One of a million posts takes about 300 kB.
const MOST_EXPORTS: usize = 100;
/// With fewer rows, people could agree with nine guesses in ten by chance.
const FEWEST_REPEATS: usize = 50;
const SHARE_OF_REPEATS: f64 = 0.9;
const REPLAB_RUN: &str = "has written a RepLab run";

/// The guesses of one export: a byte for each place in import order.
#[derive(Clone, Default)]
pub struct Guesses(Vec<u8>);

impl Guesses {
    pub fn set(&mut self, post: Seq, guess: Label, labels: &Labels) {
        self.0.resize(self.0.len().max(post as usize + 1), 0);
        self.0[post as usize] = guess.class().map_or(u8::MAX, |class| labels.key(class) as u8);
    }

    /// Whether `label` is the post's guess; None if the export gave it none.
    fn is_repeated_by(&self, post: Seq, label: Label, project: &Project) -> Option<bool> {
        Some(match *self.0.get(post as usize).filter(|&&byte| byte != 0)? {
            u8::MAX => label == Label::Irrelevant,
            key => project.label_with_number(usize::from(key) - 1) == Some(label),
        })
    }
}

/// A list from `queue` whose posts are remembered.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Listing<'a> {
    Suspects,
    Hunt,
    #[strum(to_string = "second opinions of {reviewer}")]
    SecondOpinions {
        reviewer: &'a str,
    },
}

impl Project {
    pub fn remember_guesses(&self, guesses: &Guesses) -> Result<()> {
        if guesses.0.is_empty() {
            return Ok(());
        }
        let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
        packer.write_all(&guesses.0)?;
        let packed = packer.finish()?;
        self.if_free_soon(|db| {
            db.execute("DELETE FROM exported_guesses WHERE question = this_question() AND guesses = ?", [&packed])?;
            db.execute("INSERT INTO exported_guesses (question, guesses) VALUES (this_question(), ?)", [&packed])?;
            let latest = "SELECT seq FROM exported_guesses ORDER BY seq DESC LIMIT ?";
            db.execute(&format!("DELETE FROM exported_guesses WHERE seq NOT IN ({latest})"), [MOST_EXPORTS]).map(drop)
        })
    }

    /// If `labels` are a copy of some export's guesses, how many of them repeat one.
    pub fn repeats_an_export(&self, labels: &[(Seq, Label)]) -> Result<Option<usize>> {
        if labels.len() < FEWEST_REPEATS {
            return Ok(None);
        }
        let mut select = self
            .db
            .prepare("SELECT guesses FROM exported_guesses WHERE question = this_question() ORDER BY seq DESC")?;
        for packed in select.query_map([], |row| row.get::<_, Vec<u8>>(0))? {
            let mut guesses = Guesses::default();
            DeflateDecoder::new(&packed?[..]).read_to_end(&mut guesses.0)?;
            let compared =
                Vec::from_iter(labels.iter().filter_map(|&(post, label)| guesses.is_repeated_by(post, label, self)));
            let repeats = compared.iter().filter(|&&is_repeated| is_repeated).count();
            if repeats >= FEWEST_REPEATS && repeats as f64 >= SHARE_OF_REPEATS * compared.len() as f64 {
                return Ok(Some(repeats));
            }
        }
        Ok(None)
    }

    /// RepLab's format has no room for a ref.
    pub fn note_replab_run(&self) -> Result<()> {
        self.if_free_soon(|db| db.execute("REPLACE INTO settings VALUES (?, 'true')", [REPLAB_RUN]).map(drop))
    }

    pub fn has_written_replab_run(&self) -> Result<bool> {
        self.setting(REPLAB_RUN)
    }

    pub fn note_listed(&self, list: Listing, posts: &[Seq]) -> Result<()> {
        let insert = "INSERT OR IGNORE INTO listed_posts SELECT this_question(), ?, value FROM json_each(?)";
        let values = (list.to_string(), serde_json::to_string(posts)?);
        self.if_free_soon(|db| db.execute(insert, values).map(drop))
    }

    pub fn was_listed(&self, list: Listing, post: Seq) -> Result<bool> {
        let select = "SELECT 1 FROM listed_posts WHERE question = this_question() AND list = ? AND post = ?";
        Ok(self.db.prepare_cached(select)?.exists((list.to_string(), post))?)
    }
}
