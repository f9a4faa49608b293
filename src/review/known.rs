//! What people have said: decisions and imported labels.

use anyhow::Result;
use foldhash::HashMap;

use crate::label::{Label, Source};
use crate::store::{Project, Seq, StoredPost};
use crate::text::duplicate::{Group, Grouper};

#[derive(Default)]
pub struct Known {
    human: HashMap<Seq, Label>,
    /// The row of each post's latest skip.
    skips: HashMap<Seq, i64>,
    groups: HashMap<Group, Label>,
}

impl Known {
    /// Shows `each` every labelled post once: those with imported labels, then people's decisions, oldest first.
    pub fn load(project: &mut Project, mut each: impl FnMut(StoredPost, Label)) -> Result<Known> {
        let (mut known, mut grouper) = (Known::default(), Grouper::default());
        let mut decided = HashMap::default();
        for (place, standing) in project.standing()?.into_iter().enumerate() {
            if let Some(label) = standing.label {
                known.human.insert(standing.post, label);
                decided.insert(standing.post, place);
            } else {
                known.skips.insert(standing.post, standing.row);
            }
        }

        let mut votes: HashMap<(Group, Label), usize> = HashMap::default();
        for page in project.pages_with_imported_labels() {
            for stored in page?.into_iter().filter(|stored| !known.human.contains_key(&stored.seq)) {
                let Some(label) = stored.imported_label else { continue };
                if let Some(group) = grouper.group(&stored.post.entity, &stored.post.text) {
                    let cast = *votes.entry((group, label)).and_modify(|votes| *votes += 1).or_insert(1);
                    let leader = known.groups.entry(group).or_insert(label);
                    if cast > votes[&(group, *leader)] {
                        *leader = label;
                    }
                }
                each(stored, label);
            }
        }

        let mut decided = Vec::from_iter(decided);
        decided.sort_by_key(|&(_, place)| place);
        let mut decided_groups = HashMap::default();
        for (seq, _) in decided {
            let (Some(stored), label) = (project.post(seq)?, known.human[&seq]) else { continue };
            decided_groups.extend(grouper.group(&stored.post.entity, &stored.post.text).map(|group| (group, label)));
            each(stored, label);
        }
        known.groups.extend(decided_groups);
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

    /// Grows with the time of the post's latest skip; 0 if it has none.
    pub fn skipped(&self, post: Seq) -> i64 {
        self.skips.get(&post).copied().unwrap_or(0)
    }
}
