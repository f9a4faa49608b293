//! Posts.

use anyhow::{Context, Result};
use rusqlite::{Params, Row, params};

use super::Project;
use crate::formats::Extra;
use crate::label::Label;
use crate::post::Post;

/// A post's place in import order.
pub type Seq = i64;

#[derive(Clone, Debug)]
pub struct StoredPost {
    pub seq: Seq,
    pub post: Post<'static>,
    pub imported_label: Option<Label>,
    pub extra: Extra,
}

pub struct NewPost<'a> {
    pub import: i64,
    pub background: bool,
    pub post: &'a Post<'a>,
    pub label: Option<Label>,
    pub extra: &'a Extra,
}

/// The post that already has a key.
pub struct Existing {
    pub stored: StoredPost,
    pub import: i64,
    pub background: bool,
}

const SELECT: &str =
    "SELECT seq, id, entity, text, author, time, lang, title, label, extra, import, background FROM posts";
const PAGE: usize = 2000;

impl Project {
    /// Adds a post, unless its key is taken.
    pub fn add_post(&self, new: &NewPost) -> Result<Option<Existing>> {
        let Post { id, entity, text, author, time, lang, title, .. } = new.post;
        let label = new.label.map(|label| self.labels.name(label));
        let values =
            params![new.import, new.background, id, entity, text, author, time, lang, title, label, new.extra.0];
        let insert = "INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
        if self.db.prepare_cached(insert)?.execute(values)? == 1 {
            return Ok(None);
        }
        let mut select = self.db.prepare_cached(&format!("{SELECT} WHERE id = ? AND entity = ?"))?;
        let existing =
            |row: &Row| Ok(Existing { stored: self.stored_post(row)?, import: row.get(10)?, background: row.get(11)? });
        select.query_and_then((id, entity), existing)?.next().transpose()
    }

    /// Gives a post these fields, unless its new key is another's. Returns whether it did.
    pub fn update_post(&self, stored: &StoredPost) -> Result<bool> {
        let Post { id, entity, author, time, lang, title, .. } = &stored.post;
        let label = stored.imported_label.map(|label| self.labels.name(label));
        let update = "UPDATE OR IGNORE posts
                      SET (id, entity, author, time, lang, title, label, extra) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE seq = ?";
        Ok(self.db.prepare_cached(update)?.execute((
            id,
            entity,
            author,
            time,
            lang,
            title,
            label,
            &stored.extra.0,
            stored.seq,
        ))? == 1)
    }

    pub fn remove_post(&self, seq: Seq) -> Result<()> {
        self.db.prepare_cached("DELETE FROM posts WHERE seq = ?")?.execute([seq])?;
        Ok(())
    }

    pub fn post(&self, seq: Seq) -> Result<Option<StoredPost>> {
        Ok(self.select("WHERE seq = ?", [seq])?.pop())
    }

    /// For a post that was there a moment ago.
    pub fn sure_post(&self, seq: Seq) -> Result<StoredPost> {
        self.post(seq)?.context("that post has been taken out of the project")
    }

    pub fn posts_after(&self, seq: Seq, limit: usize) -> Result<Vec<StoredPost>> {
        self.select("WHERE seq > ? ORDER BY seq LIMIT ?", (seq, limit))
    }

    pub fn posts_with_id(&self, id: &str) -> Result<Vec<StoredPost>> {
        self.select("WHERE id = ? AND NOT background", [id])
    }

    /// All but the background, in import order, a page at a time.
    pub fn pages(&mut self) -> impl Iterator<Item = Result<Vec<StoredPost>>> + Send {
        self.pages_where("NOT background")
    }

    pub fn pages_with_background(&mut self) -> impl Iterator<Item = Result<Vec<StoredPost>>> + Send {
        self.pages_where("true")
    }

    pub fn pages_with_imported_labels(&mut self) -> impl Iterator<Item = Result<Vec<StoredPost>>> + Send {
        self.pages_where("label IS NOT NULL")
    }

    fn pages_where(&mut self, condition: &str) -> impl Iterator<Item = Result<Vec<StoredPost>>> + Send + use<'_> {
        let (clause, mut after) = (format!("WHERE seq > ? AND {condition} ORDER BY seq LIMIT {PAGE}"), 0);
        // Holding the only reference lets the iterator move between threads.
        let project = self;
        std::iter::from_fn(move || {
            let page = Project::select(project, &clause, [after]);
            if let Ok(page) = &page {
                after = page.last()?.seq;
            }
            Some(page)
        })
    }

    /// Up to `size` posts with no imported label, spread evenly through the project: either
    /// background posts or the others.
    pub fn sample(&self, size: usize, background: bool) -> Result<Vec<StoredPost>> {
        let last = self.last_post()?;
        let size = last.min(size as i64);
        let at = |place| {
            self.select("WHERE seq = ? AND label IS NULL AND background = ?", (place * last / size, background))
        };
        Ok((1..=size).map(at).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// No post comes after this, and few places before it are unused.
    pub fn last_post(&self) -> Result<Seq> {
        Ok(self.db.prepare_cached("SELECT coalesce(max(seq), 0) FROM posts")?.query_row([], |row| row.get(0))?)
    }

    fn select(&self, clause: &str, values: impl Params) -> Result<Vec<StoredPost>> {
        self.db
            .prepare_cached(&format!("{SELECT} {clause}"))?
            .query_and_then(values, |row| self.stored_post(row))?
            .collect()
    }

    fn stored_post(&self, row: &Row) -> Result<StoredPost> {
        let text = |column| anyhow::Ok(row.get_ref(column)?.as_str()?.to_owned().into());
        let mut post = Post {
            id: text(1)?,
            entity: text(2)?,
            text: text(3)?,
            author: text(4)?,
            time: text(5)?,
            lang: text(6)?,
            title: text(7)?,
            vector: Vec::new(),
        };
        if let Some(encoder) = &self.encoder {
            post.vector = self.vector(crate::encoder::cache_key(encoder, &post))?;
        }
        let imported_label = row.get_ref(8)?.as_str_or_null()?.map(|name| self.labels.parse(name)).transpose()?;
        Ok(StoredPost { seq: row.get(0)?, post, imported_label, extra: Extra(row.get(9)?) })
    }
}
