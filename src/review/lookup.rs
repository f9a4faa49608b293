//! Which post a person or a file means.

use std::collections::VecDeque;

use anyhow::{Result, bail, ensure};
use foldhash::{HashMap, HashSet};

use crate::formats::unguard;
use crate::post::Post;
use crate::store::{Project, StoredPost};
use crate::text::stable_hash;

/// The post with an id. The entity may be empty unless several posts share the id.
pub fn find(project: &Project, id: &str, entity: &str) -> Result<StoredPost> {
    let mut posts = project.posts_with_id(id)?;
    posts.retain(|stored| !stored.background);
    let exact = posts.iter().position(|stored| stored.post.entity == entity);
    if let Some(at) = exact.or((entity.is_empty() && posts.len() == 1).then_some(0)) {
        return Ok(posts.swap_remove(at));
    }
    ensure!(!posts.is_empty(), "no post has the id {id:?}; `closecall queue` and `closecall export` list the ids");
    let entities = Vec::from_iter(posts.iter().map(|stored| format!("{:?}", stored.post.entity))).join(", ");
    ensure!(entity.is_empty(), "the id {id:?} is used for {entities}, and not for {entity:?}");
    bail!("the id {id:?} is used for {entities}; say which with --entity, or an entity column")
}

/// The post of each of a file's rows: by its id or, where that is lost or another text's, by its text.
pub fn find_rows(project: &mut Project, rows: &[&Post]) -> Result<Vec<Result<StoredPost>>> {
    let by_id = |row: &&Post| match &*row.id {
        "" if row.text.is_empty() => {
            bail!("no text, and no usable id: a spreadsheet may have rounded it, which xlsx exports prevent")
        }
        "" => bail!(
            "its id is missing or rounded, and no post has its text; delete the row, or export to .xlsx, which keeps both"
        ),
        id => find(project, id, &row.entity),
    };
    let mut found = Vec::from_iter(rows.iter().map(by_id));
    let is_sure = |at: usize| {
        rows[at].text.is_empty() || found[at].as_ref().is_ok_and(|stored| stored.post.text == rows[at].text)
    };
    let (sure, unsure): (Vec<_>, Vec<_>) = (0..rows.len()).partition(|&at| is_sure(at));
    if unsure.is_empty() {
        return Ok(found);
    }

    let mut taken = HashSet::from_iter(sure.iter().flat_map(|&at| &found[at]).map(|stored| stored.seq));
    let mut twins =
        HashMap::from_iter(unsure.iter().flat_map(|&at| likenesses(rows[at])).map(|key| (key, VecDeque::new())));
    for page in project.pages() {
        for stored in page? {
            likenesses(&stored.post)
                .into_iter()
                .for_each(|key| twins.get_mut(&key).into_iter().for_each(|posts| posts.push_back(stored.seq)));
        }
    }
    for at in unsure {
        // Identical rows take identical posts in turn. Any that are left over repeat the last.
        let keys = &likenesses(rows[at])[..if rows[at].entity.is_empty() { 3 } else { 2 }];
        let free = keys.iter().find_map(|key| {
            let posts = twins.get_mut(key)?;
            while posts.len() > 1 && taken.contains(&posts[0]) {
                posts.pop_front();
            }
            posts.front().copied()
        });
        if let Some(post) = free {
            taken.insert(post);
            found[at] = project.sure_post(post);
        }
    }
    Ok(found)
}

/// What a row may share with its post, from the most to the least.
fn likenesses(Post { text, entity, author, time, .. }: &Post) -> [u64; 3] {
    // A CSV export that was saved as a workbook keeps the apostrophes that guard its cells.
    let [text, entity, author] = [text, entity, author].map(|cell| without_guards(cell));
    [&[text, entity, author, time][..], &[text, entity], &[text]].map(|parts| stable_hash(parts.join("\0")))
}

fn without_guards(mut cell: &str) -> &str {
    while let Some(rest) = unguard(cell) {
        cell = rest;
    }
    cell
}
