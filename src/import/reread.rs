//! A file that is imported again with other flags mends its posts, and does not add them twice.

use std::path::Path;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::ids::DerivedIds;
use crate::formats::{Input, ReadOptions};
use crate::post::Post;
use crate::progress::Reporter;
use crate::store::{Flags, Project, Seq};
use crate::text::stable_hash;

/// The posts that a file's rows gave when it was read the old way, by the line and text of their rows.
#[derive(Default)]
pub struct Earlier(HashMap<(usize, u64), Vec<Seq>>);

/// Fills `options` in with the flags that `file` was last imported with, and remembers the new ones.
pub fn recall(project: &Project, file: &Path, options: &mut ReadOptions) -> Result<Earlier> {
    if !file.is_file() {
        return Ok(Earlier::default());
    }
    let path = super::lasting_path(file);
    let before = project.flags_of(&path)?;
    let mut flags = before.clone().unwrap_or_default();
    flags.columns.extend(options.columns.iter().cloned());
    flags.date_order = options.date_order.or(flags.date_order);
    flags.ignore_labels |= options.ignore_labels;
    project.set_flags_of(&path, &flags)?;
    (options.remembered, options.date_order) = (Vec::from_iter(flags.columns.clone()), flags.date_order);
    before
        .filter(|before| *before != flags)
        .map_or(Ok(Earlier::default()), |before| Earlier::find(project, file, before))
}

impl Earlier {
    fn find(project: &Project, file: &Path, Flags { columns, date_order, .. }: Flags) -> Result<Earlier> {
        let options = ReadOptions { remembered: Vec::from_iter(columns), date_order, ..ReadOptions::default() };
        let (mut earlier, mut ids, mut met) = (Earlier::default(), DerivedIds::default(), HashSet::default());
        // If the old way no longer reads it, it is another file under the same name.
        let Ok(input) = Input::open(file, &options, &Reporter::default()) else { return Ok(earlier) };
        for batch in input {
            let mut rows = Vec::new();
            batch?.read(|line, row| rows.extend(row.map(|record| (line, record.post.into_owned()))));
            for (line, post) in rows {
                let with_id = |id: &str| {
                    anyhow::Ok(
                        project
                            .posts_with_id(id)?
                            .into_iter()
                            .find(|stored| (&stored.post.entity, &stored.post.text) == (&post.entity, &post.text)),
                    )
                };
                let stored = with_id(&post.id)?.map_or_else(|| with_id(&ids.next(&post)), |stored| Ok(Some(stored)))?;
                if let Some(stored) = stored.filter(|stored| met.insert(stored.seq)) {
                    earlier.0.entry((line, stable_hash(&*post.text))).or_default().insert(0, stored.seq);
                }
            }
        }
        Ok(earlier)
    }

    pub fn take(&mut self, line: usize, post: &Post) -> Option<Seq> {
        if self.0.is_empty() { None } else { self.0.get_mut(&(line, stable_hash(&*post.text)))?.pop() }
    }
}
