//! Works out a codebook from the labels that it started with and the changes since.

use super::change::{Change, Edit};
use super::project::Codebook;
use crate::label::{Details, Label, Labels, MOST_LABELS, is_same_name};

/// A label that the question has, or has had.
pub struct Entry {
    pub key: String,
    pub name: String,
    pub details: Details,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    InUse,
    /// Into the entry at this place.
    Merged(usize),
    /// Its adding has been undone.
    Withdrawn,
}

/// `changes` are in the order in which they reached this copy, so that no label's number ever moves.
/// `has_decisions` keeps a label that somebody has used, even if its adding has been undone.
pub fn replay(mut entries: Vec<Entry>, changes: &[Change], has_decisions: impl Fn(&str) -> bool) -> Codebook {
    let at_start = entries.len();
    let mut standing = Vec::from_iter(changes.iter().filter(|change| !change.is_reversed_in(changes)));
    standing.sort_by_key(|change| change.step);
    for Change { subject, edit, .. } in changes {
        if let Edit::Add { name, description } = edit
            && entries.iter().all(|entry| entry.key != *subject)
        {
            let details = Details { description: description.clone(), number: entries.len(), ..Details::default() };
            let fate = if has_decisions(subject) { Fate::InUse } else { Fate::Withdrawn };
            entries.push(Entry { key: subject.clone(), name: name.clone(), details, fate });
        }
    }
    for change in standing {
        if let Some(at) = entries.iter().position(|entry| entry.key == change.subject) {
            apply(&mut entries, at, &change.edit);
        }
    }

    let in_use = Vec::from_iter((0..entries.len()).filter(|&at| entries[at].fate == Fate::InUse).take(MOST_LABELS));
    let label = |at| in_use.iter().position(|&other| other == heir(&entries, at)).map(Label::of_class);
    let keys = Vec::from_iter(entries.iter().enumerate().map(|(at, entry)| (entry.key.clone(), label(at))));
    let newest = in_use.last().filter(|&&at| at >= at_start).and_then(|&at| label(at));
    let named = |(class, &at): (usize, &usize)| {
        let Entry { name, details, .. } = &entries[at];
        // After a merge of logs, two labels may have the same name. The later one gets a number.
        let is_taken = in_use[..class].iter().any(|&other| is_same_name(&entries[other].name, name));
        (if is_taken { format!("{name} ({})", at + 1) } else { name.clone() }, details.clone())
    };
    Codebook { labels: Labels::with_details(in_use.iter().enumerate().map(named)), keys, newest }
}

fn apply(entries: &mut [Entry], at: usize, edit: &Edit) {
    match edit {
        Edit::Add { description, .. } if entries[at].fate == Fate::Withdrawn => {
            (entries[at].fate, entries[at].details.description) = (Fate::InUse, description.clone());
        }
        Edit::Describe(description) => entries[at].details.description = description.clone(),
        Edit::Rename(name) => {
            let former = std::mem::replace(&mut entries[at].name, name.clone());
            entries[at].details.former_names.push(former);
        }
        // Two copies may each have merged one label into another. The earlier merge holds.
        Edit::Merge(_) if matches!(entries[at].fate, Fate::Merged(_)) => {}
        Edit::Merge(key) => {
            let Some(into) = entries.iter().position(|entry| entry.key == *key) else { return };
            let (from, into) = (at, heir(entries, into));
            if from != into && entries.iter().filter(|entry| entry.fate == Fate::InUse).count() > 2 {
                let (name, Details { role, former_names, .. }) =
                    (entries[from].name.clone(), entries[from].details.clone());
                (entries[from].fate, entries[into].fate) = (Fate::Merged(into), Fate::InUse);
                entries[into].details.former_names.extend([name].into_iter().chain(former_names));
                entries[into].details.role = entries[into].details.role.or(role);
            }
        }
        Edit::Add { .. } | Edit::Ask { .. } | Edit::Undo => {}
    }
}

/// The entry that stands for this one after any merges.
fn heir(entries: &[Entry], mut at: usize) -> usize {
    while let Fate::Merged(into) = entries[at].fate {
        at = into;
    }
    at
}
