//! What a survey gathers from post after post: the counts, and one candidate for each group of duplicates.

use foldhash::HashMap;

use super::counts::Counts;
use super::margins::Margins;
use super::merge::Merged;
use super::order::{Candidate, Tier};
use crate::label::{Label, Source};
use crate::model::Classifier;
use crate::store::Seq;
use crate::text::duplicate::{Group, Grouper};

/// Of a group of duplicates that has a label, only this many are `Tier::Covered`. The rest are `Tier::Spare`, so that
/// one large group cannot fill the head of the queue.
const MOST_COVERED: u32 = 20;

/// What the census needs of a post.
pub struct Digest {
    pub seq: Seq,
    pub label: Label,
    pub source: Source,
    pub close_call: bool,
    pub margin: f32,
    pub candidate: Option<Candidate>,
    pub group: Option<Group>,
}

impl Digest {
    pub fn of(merged: &Merged, classifier: &Classifier, grouper: &mut Grouper) -> Self {
        let Merged { label, source, close_call, .. } = *merged;
        let candidate = Candidate::of(merged, classifier);
        let group = merged.group(grouper);
        Digest { seq: merged.stored.seq, label, source, close_call, margin: merged.prediction.margin, candidate, group }
    }
}

#[derive(Default)]
pub struct Census {
    pub counts: Counts,
    pub ranking: Vec<Candidate>,
    pub merged: Vec<(Label, Source)>,
    pub margins: Margins,
    pub covered: HashMap<Group, Label>,
    /// For a group of duplicates with a label, how many members have been counted. For any other group, its index in
    /// `ranking`. The key is a `Group` as bytes, which saves padding in each entry.
    pub groups: HashMap<[u8; 8], u32>,
}

impl Census {
    pub fn add(&mut self, &Digest { label, source, close_call, margin, candidate, group, .. }: &Digest) {
        self.merged.push((label, source));
        self.counts.by_source[source as usize] += 1;
        let irrelevant = self.counts.by_label.len() - 1;
        self.counts.by_label[label.class().unwrap_or(irrelevant)] += 1;
        self.counts.close_calls += usize::from(close_call);
        match source {
            Source::Model => self.margins.add(margin),
            Source::Duplicate => self.covered.extend(group.map(|group| (group, label))),
            Source::Human | Source::Imported => {}
        }
        let Some(mut candidate) = candidate else { return };
        self.counts.skipped += usize::from(candidate.skipped > 0 && candidate.tier != Tier::Covered);
        let next = self.ranking.len() as u32;
        let is_covered = candidate.tier == Tier::Covered;
        match group.map(|group| self.groups.entry(group.to_le_bytes()).or_insert(if is_covered { 0 } else { next })) {
            Some(members) if is_covered => {
                *members += 1;
                candidate.tier = if *members > MOST_COVERED { Tier::Spare } else { Tier::Covered };
            }
            Some(place) if *place != next => return self.ranking[*place as usize].absorb(candidate),
            _ => {}
        }
        self.ranking.push(candidate);
    }
}
