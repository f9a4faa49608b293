//! What people have said: decisions and imported labels.

use anyhow::Result;
use foldhash::HashMap;

use crate::label::{Label, Source};
use crate::store::{PersonsLabel, Project, Seq, StoredPost};
use crate::text::duplicate::{Group, Grouper};

#[derive(Default)]
pub struct Known {
    labels: HashMap<Seq, PersonsLabel>,
    /// The step of each post's latest skip.
    skips: HashMap<Seq, i64>,
    groups: HashMap<Group, PersonsLabel>,
}

/// Shows `each` every labelled post once: those with imported labels, then people's decisions, oldest first.
/// Returns all of their labels.
pub fn each_labelled(
    project: &Project,
    mut each: impl FnMut(StoredPost, PersonsLabel),
) -> Result<HashMap<Seq, PersonsLabel>> {
    let labels = project.persons_labels()?;
    let mut order = Vec::from_iter(labels.iter().map(|(&post, label)| (label.step, post)));
    order.sort_unstable();
    for (_, post) in order {
        each(project.sure_post(post)?, labels[&post]);
    }
    Ok(labels)
}

impl Known {
    pub fn load(project: &Project) -> Result<Known> {
        let mut groups = HashMap::default();
        let mut grouper = Grouper::default();
        let mut votes: HashMap<(Group, Label), usize> = HashMap::default();
        let labels = each_labelled(project, |stored, given| {
            let Some(group) = grouper.group(&stored.post.entity, &stored.post.text) else { return };
            if given.source == Source::Human {
                groups.insert(group, given);
                return;
            }
            let cast = *votes.entry((group, given.label)).and_modify(|votes| *votes += 1).or_insert(1);
            let leader = groups.entry(group).or_insert(given);
            if cast > votes[&(group, leader.label)] {
                *leader = given;
            }
        })?;
        let skips = project.skips()?.into_iter().map(|skip| (skip.post, skip.step)).collect();
        Ok(Known { labels, skips, groups })
    }

    pub fn persons_label(&self, post: Seq) -> Option<PersonsLabel> {
        self.labels.get(&post).copied()
    }

    /// The latest decision on any member, or else the most common imported label.
    pub fn label_of_group(&self, group: Group) -> Option<PersonsLabel> {
        self.groups.get(&group).copied()
    }

    pub fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Grows with the time of the post's latest skip; 0 if it has none.
    pub fn skipped(&self, post: Seq) -> i64 {
        self.skips.get(&post).copied().unwrap_or(0)
    }
}
