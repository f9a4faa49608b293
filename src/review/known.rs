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

impl Known {
    /// Shows `each` every labelled post once: those with imported labels, then people's decisions, oldest first.
    pub fn load(project: &mut Project, mut each: impl FnMut(StoredPost, Label)) -> Result<Known> {
        let (mut known, mut grouper) = (Known::default(), Grouper::default());
        let mut standing = project.standing()?;
        standing.sort_by_key(|verdict| verdict.post);
        let mut decided = Vec::new();
        for verdicts in standing.chunk_by(|a, b| a.post == b.post) {
            match ruling(verdicts.iter()).and_then(|verdict| Some((verdict, verdict.action.label()?))) {
                Some((verdict, label)) => {
                    known.human.insert(verdict.post, label);
                    decided.push((verdict.step, verdict.post));
                }
                None => known.skips.extend(verdicts.last().map(|skip| (skip.post, skip.step))),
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

        decided.sort_unstable();
        let mut decided_groups = HashMap::default();
        for (_, seq) in decided {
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

    pub fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Grows with the time of the post's latest skip; 0 if it has none.
    pub fn skipped(&self, post: Seq) -> i64 {
        self.skips.get(&post).copied().unwrap_or(0)
    }
}
