//! Which post a person or a file means.

use anyhow::{Result, bail, ensure};

use crate::formats::Record;
use crate::import::DerivedIds;
use crate::store::{Project, StoredPost};

/// The post with an id. The entity may be empty unless several posts share the id.
pub fn find(project: &Project, id: &str, entity: &str) -> Result<StoredPost> {
    let mut posts = project.posts_with_id(id)?;
    let exact = posts.iter().position(|stored| stored.post.entity == entity);
    if let Some(at) = exact.or((entity.is_empty() && posts.len() == 1).then_some(0)) {
        return Ok(posts.swap_remove(at));
    }
    ensure!(!posts.is_empty(), "no post has the id {id:?}; `closecall queue` and `closecall export` list the ids");
    let entities = Vec::from_iter(posts.iter().map(|stored| format!("{:?}", stored.post.entity))).join(", ");
    bail!("the id {id:?} is used for {entities}; say which with --entity, or an entity column")
}

/// The post that an import of this row gave, whether it kept the row's id or got a derived one.
pub fn find_row(project: &Project, Record { post, .. }: &Record, ids: &mut DerivedIds) -> Result<StoredPost> {
    ensure!(
        !post.id.is_empty() || !post.text.is_empty(),
        "no usable id (a spreadsheet may have rounded it) and no text"
    );
    let by_id = find(project, &post.id, &post.entity);
    if post.text.is_empty() || by_id.as_ref().is_ok_and(|found| found.post.text == post.text) {
        return by_id;
    }
    match find(project, &ids.next(post), &post.entity) {
        Err(_) if post.id.is_empty() => {
            bail!("no usable id (a spreadsheet may have rounded it), and no post was imported from such a row")
        }
        derived => derived.or(by_id),
    }
}
