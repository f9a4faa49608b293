//! Which posts are worth the price of a request.

use anyhow::Result;
use foldhash::HashMap;

use super::prompt::Prompt;
use crate::label::Source;
use crate::model::FULLY_TESTED;
use crate::parallel::cores;
use crate::review::merge::{Merged, scan};
use crate::review::train;
use crate::store::{Project, Seq};
use crate::subsample;
use crate::text::duplicate::{Group, Grouper};

/// A group of duplicates, which one answer serves.
#[derive(Default)]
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

/// Posts that people have read, on which to test `source` before its hints are believed. Returns at most `queued`, so
/// that the test never costs more than the rest. A project with few reviews gets none: its next reviews are the test.
pub fn choose_tests(project: &Project, source: &str, queued: usize) -> Result<Vec<Wanted>> {
    let labels = project.persons_labels()?;
    let mut read = Vec::from_iter(
        labels.iter().filter(|(_, given)| given.is_read() && given.label.class().is_some()).map(|(&post, _)| post),
    );
    if read.len() < FULLY_TESTED {
        return Ok(Vec::new());
    }
    read.sort_unstable();
    let answered = project.posts_answered_by(source)?;
    let (tested, untested): (Vec<Seq>, Vec<Seq>) =
        read.into_iter().partition(|post| answered.binary_search(post).is_ok());
    let size = FULLY_TESTED.saturating_sub(tested.len()).min(queued);
    let shown = Prompt::new(project)?.shown;
    let mut grouper = Grouper::default();
    let mut tests = Vec::new();
    for seq in subsample::evenly(untested.into_iter(), size + shown.len()) {
        if !shown.contains(&grouper.unit(&project.sure_post(seq)?.post, seq)) && tests.len() < size {
            tests.push(Wanted { posts: vec![seq], ..Wanted::default() });
        }
    }
    Ok(tests)
}
