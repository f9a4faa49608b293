//! What people have said: decisions and imported labels.

use anyhow::Result;
use foldhash::HashMap;

use crate::label::{Label, Source};
use crate::store::{Project, Seq, StoredPost, ruling};
use crate::text::duplicate::{Group, Grouper};

#[derive(Default)]
pub struct Known {
    human: HashMap<Seq, Label>,
    /// The step of each post's latest skip.
    skips: HashMap<Seq, i64>,
    groups: HashMap<Group, Label>,
}

/// Shows `each` every labelled post once: those with imported labels, then people's decisions, oldest first.
pub fn each_labelled(project: &mut Project, mut each: impl FnMut(StoredPost, Label, Source)) -> Result<()> {
    let mut standing = project.standing()?;
    standing.sort_by_key(|verdict| verdict.post);
    let rulings = standing.chunk_by(|a, b| a.post == b.post).filter_map(ruling);
    let mut rulings = Vec::from_iter(rulings);
    for page in project.pages_with_imported_labels() {
        for stored in page? {
            let is_decided = rulings.binary_search_by_key(&stored.seq, |verdict| verdict.post).is_ok();
            if let Some(label) = stored.imported_label.filter(|_| !is_decided) {
                each(stored, label, Source::Imported);
            }
        }
    }
    rulings.sort_by_key(|verdict| verdict.step);
    for verdict in rulings {
        if let Some((stored, label)) = project.post(verdict.post)?.zip(verdict.action.label()) {
            each(stored, label, Source::Human);
        }
    }
    Ok(())
}

impl Known {
    pub fn load(project: &mut Project) -> Result<Known> {
        let skips = project.skips()?.into_iter().map(|skip| (skip.post, skip.step)).collect();
        let (mut known, mut grouper) = (Known { skips, ..Known::default() }, Grouper::default());
        let mut votes: HashMap<(Group, Label), usize> = HashMap::default();
        each_labelled(project, |stored, label, source| {
            let group = grouper.group(&stored.post.entity, &stored.post.text);
            if source == Source::Human {
                known.human.insert(stored.seq, label);
                known.groups.extend(group.map(|group| (group, label)));
            } else if let Some(group) = group {
                let cast = *votes.entry((group, label)).and_modify(|votes| *votes += 1).or_insert(1);
                let leader = known.groups.entry(group).or_insert(label);
                if cast > votes[&(group, *leader)] {
                    *leader = label;
                }
            }
        })?;
        Ok(known)
    }

    /// A post's label, if it has one that is not the model's. Its group's is the latest decision on
    /// any member, or else the most common imported label.
    pub fn label(&self, stored: &StoredPost, group: Option<Group>) -> Option<(Label, Source)> {
        let human = self.human.get(&stored.seq).map(|&label| (label, Source::Human));
        let imported = || stored.imported_label.map(|label| (label, Source::Imported));
        let duplicate = || self.groups.get(&group?).map(|&label| (label, Source::Duplicate));
        human.or_else(imported).or_else(duplicate)
    }

    pub fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Grows with the time of the post's latest skip; 0 if it has none.
    pub fn skipped(&self, post: Seq) -> i64 {
        self.skips.get(&post).copied().unwrap_or(0)
    }
}
