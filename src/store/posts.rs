//! Posts.

use anyhow::{Context, Result};
use rusqlite::{Params, Row, params};

use super::project::{Project, Seq};
use crate::formats::Extra;
use crate::memory::owned;
use crate::post::{Post, PostKey};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredPost {
    pub seq: Seq,
    pub key: PostKey,
    pub post: Post<'static>,
    /// The id as its file had it, if a spreadsheet had rounded that.
    pub rounded_id: String,
    pub extra: Extra,
    /// The first standing import that holds it.
    pub import: i64,
    pub background: bool,
}

const SELECT: &str = "SELECT seq, key, id, entity, text, author, time, lang, title, rounded_id, extra, import,
                      background FROM posts ";
const PAGE: usize = 2000;

impl Project {
    /// Adds a post, unless another has its id and entity. Returns whether it did.
    pub fn add_post(&self, stored: &StoredPost) -> Result<bool> {
        let insert = "INSERT OR IGNORE INTO posts (seq, key, id, entity, text, author, time, lang, title, rounded_id,
                      extra, import, background) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.store_post(insert, stored)
    }

    /// Stores a post's fields again, unless another has its new id and entity. Returns whether it did.
    pub fn update_post(&self, stored: &StoredPost) -> Result<bool> {
        let update = "UPDATE OR IGNORE posts SET (key, id, entity, text, author, time, lang, title, rounded_id, extra,
                      import, background) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) WHERE seq = ?1";
        self.store_post(update, stored)
    }

    fn store_post(&self, statement: &str, stored: &StoredPost) -> Result<bool> {
        let StoredPost { seq, key, post, rounded_id, extra, import, background } = stored;
        let Post { id, entity, text, author, time, lang, title, .. } = post;
        let values =
            params![seq, key.0, id, entity, text, author, time, lang, title, rounded_id, extra.0, import, background];
        Ok(self.db.prepare_cached(statement)?.execute(values)? == 1)
    }

    /// Gives a background post another place in import order. It has no decisions or labels to take along.
    pub fn move_post(&self, from: Seq, to: Seq) -> Result<()> {
        self.db.prepare_cached("UPDATE posts SET seq = ? WHERE seq = ? AND background")?.execute([to, from])?;
        Ok(())
    }

    pub fn post(&self, seq: Seq) -> Result<Option<StoredPost>> {
        Ok(self.select("WHERE seq = ?", [seq])?.pop())
    }

    /// Like `post`, but a missing post is an error.
    pub fn sure_post(&self, seq: Seq) -> Result<StoredPost> {
        self.post(seq)?.context("that post has been taken out of the project")
    }

    /// The post that some imported row with this key is.
    pub fn post_with_key(&self, key: PostKey) -> Result<Option<StoredPost>> {
        Ok(self.select("WHERE seq = (SELECT post FROM holdings WHERE key = ?)", [key.0])?.pop())
    }

    pub fn posts_after(&self, seq: Seq, limit: usize) -> Result<Vec<StoredPost>> {
        self.select("WHERE seq > ? ORDER BY seq LIMIT ?", (seq, limit))
    }

    /// All posts with this id, including background posts.
    pub fn posts_with_id(&self, id: &str) -> Result<Vec<StoredPost>> {
        self.select("WHERE id = ?", [id])
    }

    /// Shows `each` the place, id, rounded id and text of every post up to `last`.
    pub fn each_text(&self, last: Seq, mut each: impl FnMut(Seq, [&str; 3])) -> Result<()> {
        let mut select = self.db.prepare("SELECT seq, id, rounded_id, text FROM posts WHERE seq <= ?")?;
        let mut rows = select.query([last])?;
        while let Some(row) = rows.next()? {
            let text = |column: usize| anyhow::Ok(row.get_ref(column)?.as_str()?);
            each(row.get(0)?, [text(1)?, text(2)?, text(3)?]);
        }
        Ok(())
    }

    /// Shows `each` the place, id, entity, text and author of the posts that the question is asked of: those of
    /// `listed` in that order, or else all in import order.
    pub fn each_searchable(
        &self,
        listed: Option<&[Seq]>,
        mut each: impl FnMut(Seq, [&str; 4]) -> Result<()>,
    ) -> Result<()> {
        let select =
            "SELECT seq, id, entity, text, author FROM posts WHERE seq BETWEEN ? AND ? AND NOT background ORDER BY seq";
        let mut select = self.db.prepare(select)?;
        let mut each_between = |first: Seq, last: Seq| {
            let mut rows = select.query([first, last])?;
            while let Some(row) = rows.next()? {
                let (post, text) = (row.get(0)?, |column: usize| anyhow::Ok(row.get_ref(column)?.as_str()?));
                if self.scope.has(post) {
                    each(post, [text(1)?, text(2)?, text(3)?, text(4)?])?;
                }
            }
            Ok(())
        };
        match listed {
            Some(listed) => listed.iter().try_for_each(|&post| each_between(post, post)),
            None => each_between(0, Seq::MAX),
        }
    }

    /// Those that the question is asked of, in import order, a page at a time.
    pub fn pages(&mut self) -> impl Iterator<Item = Result<Vec<StoredPost>>> + Send {
        let scope = self.scope.clone();
        self.pages_where("NOT background").map(move |page| {
            page.map(|mut posts| {
                posts.retain(|stored| scope.has(stored.seq));
                posts
            })
        })
    }

    pub fn pages_with_background(&mut self) -> impl Iterator<Item = Result<Vec<StoredPost>>> + Send {
        self.pages_where("true")
    }

    fn pages_where(&mut self, condition: &str) -> impl Iterator<Item = Result<Vec<StoredPost>>> + Send + use<'_> {
        let clause = format!("WHERE seq > ? AND {condition} ORDER BY seq LIMIT {PAGE}");
        let mut after = 0;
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

    /// No post comes after this.
    pub fn last_post(&self) -> Result<Seq> {
        Ok(self.db.prepare_cached("SELECT coalesce(max(seq), 0) FROM posts")?.query_row([], |row| row.get(0))?)
    }

    /// The last post that is not in the background, or 0.
    pub fn last_post_to_label(&self) -> Result<Seq> {
        let select = "SELECT coalesce((SELECT seq FROM posts WHERE NOT background ORDER BY seq DESC), 0)";
        Ok(self.db.query_row(select, [], |row| row.get(0))?)
    }

    /// A place that no post has ever had, so that nothing which names a removed post can come to mean another.
    pub fn next_post(&self) -> Result<Seq> {
        Ok(self.setting::<Seq>("next post")?.max(self.last_post()? + 1))
    }

    /// In the order of their first posts.
    pub fn entities(&self) -> Result<Vec<String>> {
        let mut select =
            self.db.prepare("SELECT entity FROM posts WHERE entity != '' GROUP BY entity ORDER BY min(seq)")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn count_posts(&self) -> Result<usize> {
        Ok(self.sample_of_queue()?.population)
    }

    fn select(&self, clause: &str, values: impl Params) -> Result<Vec<StoredPost>> {
        let mut select = self.db.prepare_cached(&[SELECT, clause].concat())?;
        select.query_and_then(values, |row| self.stored_post(row))?.collect()
    }

    fn stored_post(&self, row: &Row) -> Result<StoredPost> {
        let text = |column| anyhow::Ok(owned(row.get_ref(column)?.as_str()?));
        let mut post = Post {
            id: text(2)?.into(),
            entity: text(3)?.into(),
            text: text(4)?.into(),
            author: text(5)?.into(),
            time: text(6)?.into(),
            lang: text(7)?.into(),
            title: text(8)?.into(),
            vector: Vec::new(),
            hints: self.hints_of(row.get(0)?)?,
        };
        if let Some(source) = &self.vector_source {
            post.vector = self.vector(source, &post)?;
        }
        Ok(StoredPost {
            seq: row.get(0)?,
            key: PostKey(row.get(1)?),
            post,
            rounded_id: text(9)?,
            extra: Extra(text(10)?),
            import: row.get(11)?,
            background: row.get(12)?,
        })
    }
}
