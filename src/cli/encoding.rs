//! The encoder, as commands meet it.

use anyhow::Result;

use super::terminal;
use crate::label::Labels;
use crate::model::Options;
use crate::post::Post;
use crate::review::encode::{self, Vectors};

/// Each label's name and description, with its vector.
pub fn descriptions(options: &Options, labels: &Labels) -> Result<Vec<Post<'static>>> {
    let mut posts = encode::descriptions(labels);
    if !posts.is_empty() {
        attach(options, posts.iter_mut())?;
    }
    Ok(posts)
}

pub fn attach<'a>(options: &Options, posts: impl Iterator<Item = &'a mut Post<'static>>) -> Result<()> {
    let Some(name) = options.encoder_in_use() else { return Ok(()) };
    Vectors::new(name).attach_without_project(&mut Vec::from_iter(posts), &terminal::progress())
}
