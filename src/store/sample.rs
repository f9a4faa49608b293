//! Posts spread evenly through a project, for the model to see what it will be asked about.

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::project::{Project, Seq};
use crate::subsample;

/// A sample of a fixed size keeps retraining as quick for a million posts as for a few thousand.
const QUEUE_SAMPLE: usize = 3000;
const KEPT_AS: &str = "sample";

#[derive(Default, Serialize, Deserialize)]
pub struct Sample {
    pub posts: Vec<Seq>,
    /// How many posts it was taken from.
    pub population: usize,
}

impl Sample {
    fn of(all: Vec<Seq>, size: usize) -> Self {
        Sample { population: all.len(), posts: subsample::evenly(all.into_iter(), size) }
    }
}

impl Project {
    /// Of the posts that the question is asked of.
    pub fn sample_of_queue(&self) -> Result<Sample> {
        let Some(is_asked) = &self.scope.posts else { return self.setting(KEPT_AS) };
        let mut sample = Sample::of(
            Vec::from_iter((0..is_asked.len() as Seq).filter(|&post| is_asked[post as usize])),
            QUEUE_SAMPLE,
        );
        // The scope was worked out earlier, and an import may have been taken back since.
        let mut is_there = self.db.prepare_cached("SELECT 1 FROM posts WHERE seq = ?")?;
        sample.posts.retain(|post| is_there.exists([post]) == Ok(true));
        Ok(sample)
    }

    /// A sample of any size, from the same posts as the queue's sample.
    pub fn wider_sample(&self, size: usize) -> Result<Vec<Seq>> {
        let mut posts = take(&self.db, usize::MAX, false)?.posts;
        posts.retain(|&post| self.scope.has(post));
        Ok(Sample::of(posts, size).posts)
    }

    pub fn sample_of_background(&self, size: usize) -> Result<Sample> {
        take(&self.db, size, true)
    }

    /// To be called once posts have been added, changed or removed.
    pub fn note_change_of_posts(&self) -> Result<()> {
        keep_sample_of_queue(&self.db)?;
        self.count_up("edition of posts")?;
        self.note_change()
    }

    /// How many times `note_change_of_posts` has been called.
    pub fn edition_of_posts(&self) -> Result<i64> {
        self.setting("edition of posts")
    }
}

/// Takes the queue's sample and saves it in the settings, because taking it reads every post.
pub(super) fn keep_sample_of_queue(db: &Connection) -> Result<()> {
    let sample = serde_json::to_string(&take(db, QUEUE_SAMPLE, false)?)?;
    db.execute("REPLACE INTO settings VALUES (?, ?)", (KEPT_AS, sample))?;
    Ok(())
}

fn take(db: &Connection, size: usize, background: bool) -> Result<Sample> {
    let mut select = db.prepare("SELECT seq FROM posts WHERE background = ? ORDER BY seq")?;
    let all: Vec<Seq> = select.query_map([background], |row| row.get(0))?.collect::<Result<_, _>>()?;
    Ok(Sample::of(all, size))
}
