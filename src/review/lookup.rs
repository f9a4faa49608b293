//! Which post an id means.

use anyhow::{Result, bail, ensure};

use crate::post::entity_key;
use crate::store::{Project, StoredPost};

/// The post with an id. The entity may be empty unless several posts share the id.
pub fn find(project: &Project, id: &str, entity: &str) -> Result<StoredPost> {
    let mut posts = project.posts_with_id(id)?;
    posts.retain(|stored| !stored.background);
    let exact = posts.iter().position(|stored| stored.post.entity == entity);
    let alike = || posts.iter().position(|stored| entity_key(&stored.post.entity) == entity_key(entity));
    if let Some(at) = exact.or_else(alike).or((entity.is_empty() && posts.len() == 1).then_some(0)) {
        return Ok(posts.swap_remove(at));
    }
    ensure!(!posts.is_empty(), "no post has the id {id:?}; `closecall queue` and `closecall export` list the ids");
    let entities = Vec::from_iter(posts.iter().map(|stored| format!("{:?}", stored.post.entity))).join(", ");
    ensure!(entity.is_empty(), "the id {id:?} is used for {entities}, and not for {entity:?}");
    bail!("the id {id:?} is used for {entities}; say which with --entity, or an entity column")
}
