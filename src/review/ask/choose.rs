//! Which posts are worth the price of a request.

use anyhow::Result;
use foldhash::HashMap;

use crate::label::Source;
use crate::parallel::cores;
use crate::review::merge::{Merged, scan};
use crate::review::train;
use crate::store::{Project, Seq};
use crate::text::duplicate::{Group, Grouper};

/// A group of duplicates, which one answer serves.
pub struct Wanted {
    pub posts: Vec<Seq>,
    margin: f32,
    is_close: bool,
    is_answered: bool,
}

/// The close calls that `source` has not answered for, the closest first. With `all`, the model's other posts follow.
pub fn choose(project: &mut Project, source: &str, all: bool) -> Result<Vec<Wanted>> {
    let classifier = train::current(project)?.classifier;
    let answered = project.posts_answered_by(source)?;
    let digest = |page: Vec<Merged>| {
        let mut grouper = Grouper::default();
        let of_post = |Merged { stored, prediction, close_call, .. }: Merged| {
            let is_answered = answered.binary_search(&stored.seq).is_ok();
            let wanted =
                Wanted { posts: vec![stored.seq], margin: prediction.margin, is_close: close_call, is_answered };
            (grouper.unit(&stored.post, stored.seq), wanted)
        };
        Ok(Vec::from_iter(page.into_iter().filter(|merged| merged.source == Source::Model).map(of_post)))
    };
    let mut groups = HashMap::<Group, Wanted>::default();
    scan(project, &classifier, cores(), digest, |page| {
        for (group, post) in page {
            let Some(known) = groups.get_mut(&group) else {
                groups.insert(group, post);
                continue;
            };
            known.posts.extend(post.posts);
            known.margin = known.margin.min(post.margin);
            known.is_close |= post.is_close;
            known.is_answered |= post.is_answered;
        }
        Ok(())
    })?;
    let mut wanted = Vec::from_iter(groups.into_values().filter(|group| !group.is_answered && (all || group.is_close)));
    wanted.sort_by(|a, b| a.margin.total_cmp(&b.margin).then(a.posts[0].cmp(&b.posts[0])));
    Ok(wanted)
}
