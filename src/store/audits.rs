//! Audits: random samples of the posts that nobody has read, each post with its chance of being drawn.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row};

use super::frame::{Frame, pack, unpack};
use super::project::{Project, Seq};
use crate::label::Label;
use crate::post::PostKey;

#[derive(Clone, Debug)]
pub struct Audit {
    /// Names it in every copy of the project.
    pub step: i64,
    pub at: Timestamp,
    /// The project's last post at the draw.
    pub last_post: Seq,
    /// The keys of the labels that there were, in the order of its frame's predictions.
    pub labels: Vec<String>,
    /// How many posts people had read, and how many it was drawn from.
    pub read_posts: usize,
    pub unread_posts: usize,
    /// In a random order, so that any first part is a sample too.
    pub drawn: Vec<Drawn>,
}

#[derive(Clone, Debug)]
pub struct Drawn {
    pub post: Seq,
    /// The post's inclusion probability: the chance that the audit would draw it.
    pub chance: f64,
    /// The key of its merged label then.
    pub label: String,
}

impl Project {
    /// Returns whether it was new. It replaces an earlier copy of itself that covered fewer of this project's posts.
    pub fn add_audit(&self, audit: &Audit, frame: &Frame) -> Result<bool> {
        let Audit { step, at, last_post, labels, read_posts, unread_posts, drawn } = audit;
        let insert = "INSERT INTO audits (question, step, at, last_post, labels, read_posts, unread_posts)
                      VALUES (this_question(), ?1, ?2, ?3, ?4, ?5, ?6)
                      ON CONFLICT (step) DO UPDATE SET (last_post, read_posts, unread_posts, void) = (?3, ?5, ?6, 0)
                      WHERE ?6 > unread_posts OR void AND ?6 = unread_posts RETURNING seq";
        let values = (step, format!("{at:.3}"), last_post, serde_json::to_string(labels)?, read_posts, unread_posts);
        let Some(seq) = self.db.query_row(insert, values, |row| row.get::<_, i64>(0)).optional()? else {
            return Ok(false);
        };
        self.db.execute("REPLACE INTO audit_frames VALUES (?, ?)", (seq, pack(frame)?))?;
        self.db.execute("DELETE FROM audited_posts WHERE audit = ?", [seq])?;
        let insert = "INSERT INTO audited_posts (audit, place, post, chance, label) VALUES (?, ?, ?, ?, ?)";
        for (place, Drawn { post, chance, label }) in drawn.iter().enumerate() {
            self.db.prepare_cached(insert)?.execute((seq, place, post, chance, label))?;
        }
        self.note_change().map(|()| true)
    }

    /// The usable audits, the latest first. One that was drawn before a current label was added is left out, since it
    /// would put that label's share at zero.
    pub fn audits(&self) -> Result<Vec<Audit>> {
        let keys = Vec::from_iter((0..self.labels().classes()).map(|class| self.label_key(Label::of_class(class))));
        let mut audits = self.audits_of_any_labels()?;
        audits.retain(|audit| keys.iter().all(|&key| audit.labels.iter().any(|had| had == key)));
        Ok(audits)
    }

    /// All audits, the latest first, except those that became void when posts were removed from the project.
    pub fn audits_of_any_labels(&self) -> Result<Vec<Audit>> {
        let audit = |row: &Row| {
            Ok(Audit {
                drawn: self.drawn(row.get(0)?)?,
                step: row.get(1)?,
                at: row.get_ref(2)?.as_str()?.parse()?,
                last_post: row.get(3)?,
                labels: serde_json::from_str(row.get_ref(4)?.as_str()?)?,
                read_posts: row.get(5)?,
                unread_posts: row.get(6)?,
            })
        };
        let select = "SELECT seq, step, at, last_post, labels, read_posts, unread_posts FROM audits
                      WHERE question = this_question() AND NOT void ORDER BY step DESC";
        self.db.prepare_cached(select)?.query_and_then([], audit)?.collect()
    }

    fn drawn(&self, audit: i64) -> Result<Vec<Drawn>> {
        let drawn = |row: &Row| Ok(Drawn { post: row.get(0)?, chance: row.get(1)?, label: row.get(2)? });
        let select = "SELECT post, chance, label FROM audited_posts WHERE audit = ? ORDER BY place";
        self.db.prepare_cached(select)?.query_and_then([audit], drawn)?.collect()
    }

    pub fn frame_of(&self, audit: &Audit) -> Result<Frame> {
        let select = "SELECT frame FROM audit_frames JOIN audits ON seq = audit WHERE step = ?";
        unpack(&self.db.query_row(select, [audit.step], |row| row.get::<_, Vec<u8>>(0))?)
    }

    /// The key and `seq` of every post that is not in the background, sorted by key.
    pub fn keys_of_posts(&self) -> Result<Vec<(PostKey, Seq)>> {
        let mut select = self.db.prepare("SELECT key, seq FROM posts WHERE NOT background")?;
        let mut keys: Vec<_> =
            select.query_map([], |row| Ok((PostKey(row.get(0)?), row.get(1)?)))?.collect::<Result<_, _>>()?;
        keys.sort_unstable();
        Ok(keys)
    }

    /// What the label with this key stands for now. One that has been withdrawn counts as irrelevant.
    pub fn heir_of(&self, key: &str) -> Label {
        self.meaning_of_key(key).flatten().unwrap_or(Label::Irrelevant)
    }
}
