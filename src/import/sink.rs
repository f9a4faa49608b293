//! Stores one import's rows: each is a post that is there already, or becomes a new one.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::entities::Entities;
use super::ids::{DerivedIds, RowKeys};
use super::mend::{Mended, mend};
use super::tally::RowCounts;
use super::twins::{Twins, is_other_reading};
use crate::formats::{DateOrder, Record, Role, Value, is_standard_time, standard_time};
use crate::label::Label;
use crate::memory::owned;
use crate::post::{Hint, PostKey};
use crate::store::{Holding, Project, Seq, StoredPost};

pub struct Sink {
    import: i64,
    background: bool,
    /// If the file has other flags than at its last import, the roles that they name.
    newly_named: Option<Vec<Role>>,
    /// Posts from here on are this import's own.
    first_post: Seq,
    next_post: Seq,
    /// None in a project that had no posts.
    twins: Option<Twins>,
    standing_imports: Vec<i64>,
    /// The posts that earlier imports of this file hold, which they go on holding.
    held_before: HashMap<Seq, i64>,
    /// The earlier posts that some row has been found to be.
    met: HashSet<Seq>,
    keys: RowKeys,
    ids: DerivedIds,
    entities: Entities,
    holdings: Vec<Holding>,
    labels: Vec<(Seq, Label)>,
    /// Background posts that are now imported in earnest, from their old places to their new ones.
    moves: HashMap<Seq, Seq>,
    /// Ids that another post still had when their rows were read.
    wanted_ids: Vec<(Seq, String)>,
    unclear_dates: Vec<(Seq, String)>,
    pub tally: RowCounts,
    /// Whether some post's own id was taken, and is kept as another column.
    pub kept_given_ids: bool,
    pub has_new_hints: bool,
}

impl Sink {
    pub fn new(
        project: &Project,
        import: i64,
        path: &str,
        background: bool,
        newly_named: Option<Vec<Role>>,
    ) -> Result<Self> {
        let first_post = project.next_post()?;
        let last_before = project.last_post()?;
        Ok(Sink {
            import,
            background,
            newly_named,
            first_post,
            next_post: first_post,
            twins: (last_before > 0).then(|| Twins::up_to(last_before)),
            standing_imports: project.standing_imports()?,
            held_before: project.held_by_file(path, background)?,
            met: HashSet::default(),
            keys: RowKeys::default(),
            ids: DerivedIds::default(),
            entities: Entities::default(),
            holdings: Vec::new(),
            labels: Vec::new(),
            moves: HashMap::default(),
            wanted_ids: Vec::new(),
            unclear_dates: Vec::new(),
            tally: RowCounts::default(),
            kept_given_ids: false,
            has_new_hints: false,
        })
    }

    /// Returns the row's post.
    pub fn take(&mut self, project: &Project, mut row: Record<'static>, label: Option<Label>) -> Result<Seq> {
        self.tally.read += 1;
        self.tally.with_several_labels += usize::from(row.has_several_labels);
        if let Some(spelling) = self.entities.earlier_spelling(project, &row.post.entity)? {
            row.post.entity = spelling.into();
            self.tally.respelled_entities += 1;
        }
        let (key, known) = self.look_up(project, row.key)?;
        let is_known = known.is_some();
        let post = match known {
            Some(stored) if !self.is_met(stored.seq) => self.meet(project, stored, row, true)?,
            // Read with other flags, this row and an earlier one were taken for the same post.
            Some(_) => {
                let post = self.place(project, key, row)?;
                project.reassign_row(key, post)?;
                post
            }
            None => self.place(project, key, row)?,
        };
        let import = self.holder(post);
        if import == self.import || !is_known {
            self.holdings.push(Holding { key, import, post });
        }
        self.labels.extend(label.map(|label| (post, label)));
        Ok(post)
    }

    pub fn take_hints(&mut self, project: &mut Project, post: Seq, hints: &[Hint]) -> Result<()> {
        for hint in hints {
            self.has_new_hints |= project.add_hint(post, hint, Some(self.holder(post)))?;
        }
        Ok(())
    }

    /// The row's key, and the post that it named before this import.
    fn look_up(&mut self, project: &Project, cells: PostKey) -> Result<(PostKey, Option<StoredPost>)> {
        loop {
            let key = self.keys.next(cells);
            match if self.twins.is_some() { project.post_with_key(key)? } else { None } {
                // A post's own key never passes to another.
                Some(stored) if stored.key == key && self.is_met(stored.seq) => {}
                known => return Ok((key, known)),
            }
        }
    }

    fn is_met(&self, post: Seq) -> bool {
        post >= self.first_post || self.met.contains(&post)
    }

    fn holder(&self, post: Seq) -> i64 {
        self.held_before.get(&post).copied().unwrap_or(self.import)
    }

    /// For a row that has not been seen before: the post that it repeats, or a new one.
    fn place(&mut self, project: &Project, key: PostKey, mut row: Record<'static>) -> Result<Seq> {
        if self.newly_named.is_some() && !self.held_before.is_empty() {
            let mut posts = project.posts_with_id(&row.post.id)?.into_iter();
            let is_free = |post: Seq| self.held_before.contains_key(&post) && !self.is_met(post);
            if let Some(misread) = posts.find(|stored| is_free(stored.seq) && is_other_reading(stored, &row)) {
                return self.meet(project, misread, row, true);
            }
        }
        if let Some(twins) = &mut self.twins
            && let Some(twin) = twins.find(project, &row, |post| self.met.contains(&post))?
        {
            return self.meet(project, twin, row, false);
        }
        let mut new = StoredPost {
            seq: self.next_post,
            key,
            post: std::mem::take(&mut row.post),
            rounded_id: owned(&row.rounded_id),
            extra: std::mem::take(&mut row.extra),
            import: self.import,
            background: self.background,
        };
        let mut is_derived = new.post.id.is_empty();
        let mut given_id = String::new();
        if is_derived {
            new.post.id = self.ids.next("", &new.post).into();
        }
        while !project.add_post(&new)? {
            let others = project.posts_with_id(&new.post.id)?;
            let same =
                others.into_iter().find(|old| (&old.post.entity, &old.post.text) == (&new.post.entity, &new.post.text));
            // Identical rows with no id each become a separate post.
            if let Some(old) = same.filter(|old| !is_derived || !self.is_met(old.seq)) {
                return self.meet(project, old, Record { post: new.post, extra: new.extra, ..row }, false);
            }
            if !is_derived {
                (given_id, is_derived) = (new.post.id.to_string(), true);
                if new.extra.members().all(|(name, _)| name != "id") {
                    new.extra.push("id", &Value::Text(given_id.as_str().into()));
                    self.kept_given_ids = true;
                }
            }
            new.post.id = self.ids.next(&given_id, &new.post).into();
        }
        self.next_post += 1;
        self.tally.added += 1;
        self.tally.derived_ids += usize::from(is_derived);
        self.note_date(&new);
        Ok(new.seq)
    }

    /// For a row that is a known post: its very row, or one that repeats it.
    fn meet(
        &mut self,
        project: &Project,
        mut stored: StoredPost,
        row: Record<'static>,
        is_its_row: bool,
    ) -> Result<Seq> {
        if stored.seq >= self.first_post || !self.met.insert(stored.seq) {
            self.tally.already_there += 1;
            return Ok(stored.seq);
        }
        let leaves_background = stored.background && !self.background;
        let may_replace = is_its_row && (stored.background || !self.background);
        let named = self.newly_named.as_deref().filter(|_| may_replace).or(leaves_background.then_some(&[]));
        let names_id = named.is_some_and(|named| named.contains(&Role::Id));
        let mut mended = mend(&mut stored, row, named);
        if leaves_background {
            project.move_post(stored.seq, self.next_post)?;
            self.moves.insert(stored.seq, self.next_post);
            stored.seq = self.next_post;
            self.next_post += 1;
        }
        let has_no_import = !self.standing_imports.contains(&stored.import);
        if leaves_background || has_no_import && !self.background {
            (stored.import, stored.background) = (self.holder(stored.seq), false);
            mended.has_changed = true;
        }
        // New flags may read its label otherwise, or not at all.
        let loses_label =
            self.newly_named.is_some() && project.remove_imported_label(stored.seq, self.holder(stored.seq))?;
        if leaves_background {
            self.tally.added += 1;
        } else {
            self.tally.already_there += 1;
            self.tally.mended += usize::from(mended.has_changed || loses_label);
        }
        if mended.has_changed {
            if stored.import != self.holder(stored.seq) {
                project.keep_unmended(stored.seq, self.holder(stored.seq))?;
            }
            self.update(project, &mut stored, mended, names_id)?;
        }
        Ok(stored.seq)
    }

    fn update(&mut self, project: &Project, stored: &mut StoredPost, mended: Mended, names_id: bool) -> Result<()> {
        if !project.update_post(stored)? {
            // A post that is to get another id makes way for the one that is to get its old id.
            self.wanted_ids.extend(names_id.then(|| (stored.seq, stored.post.id.to_string())));
            if let Some(old_id) = mended.old_id.filter(|_| !names_id) {
                stored.post.id = old_id;
            }
            while !project.update_post(stored)? {
                stored.post.id = self.ids.next("", &stored.post).into();
            }
        }
        if mended.has_other_text && !project.standing_on(stored.seq)?.verdicts.is_empty() {
            self.tally.decided_with_other_text += 1;
        }
        self.note_date(stored);
        Ok(())
    }

    fn note_date(&mut self, stored: &StoredPost) {
        if DateOrder::matters_to(&stored.post.time) {
            self.unclear_dates.push((stored.seq, stored.post.time.to_string()));
        } else if !stored.post.time.trim().is_empty() && !is_standard_time(&stored.post.time) {
            self.tally.unreadable_times += 1;
        }
    }

    /// Stores what could be known only after the last row.
    pub fn finish(mut self, project: &Project) -> Result<RowCounts> {
        for (post, id) in &self.wanted_ids {
            let mut stored = project.sure_post(*post)?;
            stored.post.id = id.clone().into();
            project.update_post(&stored)?;
        }
        if !self.moves.is_empty() {
            project.follow_moves(&self.moves)?;
        }
        self.settle_dates(project)?;
        self.store_labels(project)?;
        project.add_holdings(self.import, self.holdings)?;
        Ok(self.tally)
    }

    /// The first rows did not show whether these dates have the day or the month first, but all of them may.
    fn settle_dates(&mut self, project: &Project) -> Result<()> {
        let order = DateOrder::shown_by(self.unclear_dates.iter().map(|(_, written)| written.as_str()));
        for (post, written) in &self.unclear_dates {
            let time = standard_time(written.into(), order);
            if time == *written {
                self.tally.unclear_dates += 1;
            } else {
                let mut stored = project.sure_post(*post)?;
                stored.post.time = time.into_owned().into();
                project.update_post(&stored)?;
            }
        }
        Ok(())
    }

    fn store_labels(&mut self, project: &Project) -> Result<()> {
        let mut labels = std::mem::take(&mut self.labels);
        labels.sort_unstable();
        labels.dedup();
        let of_earlier_posts = labels.partition_point(|&(post, _)| post < self.first_post);
        if project.repeats_an_export(&labels[..of_earlier_posts])?.is_some() && self.held_before.is_empty() {
            self.tally.guesses += labels.drain(..of_earlier_posts).count();
        }
        for of_post in labels.chunk_by(|a, b| a.0 == b.0) {
            let &[(post, label)] = of_post else {
                self.tally.conflicting += 1;
                continue;
            };
            // A label that was typed into the file since its last import is a decision, for `label --from`.
            let is_edit = self.held_before.contains_key(&post) && self.newly_named.is_none();
            let is_stored = !is_edit && project.add_imported_label(post, self.holder(post), label)?;
            if post >= self.first_post {
                self.tally.labelled += 1;
                continue;
            }
            let standing = project.standing_on(post)?;
            let is_first_holder =
                !project.question().is_first() || project.sure_post(post)?.import == self.holder(post);
            self.tally.labelled += usize::from(is_stored && is_first_holder);
            self.tally.differing += usize::from(standing.label().is_none_or(|now| now.label != label));
        }
        Ok(())
    }
}
