//! What people say of a post now: its decisions that have not been undone, and its imported label.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Row;

use super::decision::{Action, How, Person, Reason, Verdict};
use super::project::{Project, Seq};
use crate::label::{Label, Source};

/// The imported labels that count. For the first question, those of the first standing import that holds each post;
/// for another, those of the first that gives one.
const IMPORTED: &str = "
    SELECT post, label FROM imported_labels AS said JOIN posts ON posts.seq = post
    WHERE question = this_question() AND NOT background AND said.import = iif(question = 'label', posts.import,
        (SELECT min(import) FROM imported_labels WHERE question = said.question AND post = said.post))";

#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// Labels and skips, oldest first.
    pub verdicts: Vec<Verdict>,
    pub imported: Option<Label>,
}

/// A post's label, where a person gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PersonsLabel {
    pub label: Label,
    /// Human or imported.
    pub source: Source,
    /// That of the decision that gave it; 0 for an imported label.
    pub step: i64,
    pub how: How,
    /// The latest label from a person who read the post. A bulk decision or an accepted guess is no reading.
    pub reading: Option<Label>,
    /// Why the post was first put before a reviewer. None if it came with a label, or was picked for being wrong.
    pub offered_as: Option<Reason>,
    /// The latest label that a bulk decision gave it.
    pub bulk: Option<Label>,
}

impl PersonsLabel {
    fn imported(label: Label) -> Self {
        PersonsLabel {
            label,
            source: Source::Imported,
            step: 0,
            how: How::File,
            reading: Some(label),
            offered_as: None,
            bulk: None,
        }
    }

    fn among(verdicts: &[Verdict], imported: Option<Label>) -> Option<Self> {
        let labelled = || verdicts.iter().filter(|verdict| verdict.action != Action::Skip);
        let Some(latest) = decisive(verdicts, imported) else { return imported.map(PersonsLabel::imported) };
        let is_reading = |verdict: &&Verdict| verdict.how.is_a_reading();
        let read = |verdict: Option<&Verdict>| verdict?.action.label();
        let first = labelled().find(is_reading).filter(|first| imported.is_none() && first.how != How::Edited);
        Some(PersonsLabel {
            label: latest.action.label()?,
            source: Source::Human,
            step: latest.step,
            how: latest.how,
            reading: read(rulings(verdicts).find(is_reading)).or(imported).or(read(labelled().rfind(is_reading))),
            offered_as: first.map(|first| first.reason),
            bulk: read(labelled().rfind(|verdict| verdict.how == How::Bulk)),
        })
    }

    /// Whether someone read the post and gave it this label. Only then does it count as right.
    pub fn is_read(&self) -> bool {
        self.reading == Some(self.label)
    }
}

/// The latest decision wins. A second opinion replaces no other label, not even an imported one.
fn decisive(verdicts: &[Verdict], imported: Option<Label>) -> Option<&Verdict> {
    let any_label = || verdicts.iter().rfind(|verdict| verdict.action != Action::Skip && imported.is_none());
    rulings(verdicts).next().or_else(any_label)
}

/// The labels that are no second opinions, the latest first.
fn rulings(verdicts: &[Verdict]) -> impl Iterator<Item = &Verdict> {
    verdicts.iter().rev().filter(|verdict| verdict.action != Action::Skip && verdict.reason != Reason::SecondOpinion)
}

impl Standing {
    pub fn label(&self) -> Option<PersonsLabel> {
        PersonsLabel::among(&self.verdicts, self.imported)
    }

    /// The decision that gave the post its label.
    pub fn decisive(&self) -> Option<&Verdict> {
        decisive(&self.verdicts, self.imported)
    }

    pub fn reading(&self) -> Option<Label> {
        self.label()?.reading
    }

    /// The latest label that is no second opinion.
    pub fn ruling(&self) -> Option<&Verdict> {
        rulings(&self.verdicts).next()
    }

    /// The latest label that `person` gave.
    pub fn opinion_of(&self, person: Person) -> Option<&Verdict> {
        self.verdicts.iter().rfind(|verdict| verdict.action != Action::Skip && verdict.author.person() == person)
    }

    /// Whether someone has looked at the post's label and given it again. A bulk decision looks at none.
    pub fn is_confirmed(&self) -> bool {
        let mut rulings = rulings(&self.verdicts);
        let (Some(latest), earlier) = (rulings.next(), rulings.next()) else { return false };
        let before = earlier.map_or(self.imported, |earlier| earlier.action.label());
        latest.how != How::Bulk && latest.action.label() == before
    }
}

impl Project {
    pub fn standing_on(&self, post: Seq) -> Result<Standing> {
        let verdicts = self.verdicts("standing_decisions WHERE post = ?", [post])?;
        Ok(Standing { verdicts, imported: self.imported_label(post)? })
    }

    /// The same, as it was when [`State::decision`](super::State) was `row`.
    pub fn standing_then(&self, post: Seq, row: i64) -> Result<Standing> {
        let then = "decisions AS d WHERE post = ?1 AND seq <= ?2 AND action != 'undo'
                    AND NOT EXISTS (SELECT 1 FROM decisions WHERE reverses = d.step AND post = ?1 AND seq <= ?2)";
        Ok(Standing { verdicts: self.verdicts(then, [post, row])?, imported: self.imported_label(post)? })
    }

    /// That of every post with a decision, in import order.
    pub fn standings(&self) -> Result<Vec<(Seq, Standing)>> {
        self.standings_where(|_| true)
    }

    pub fn standings_where(&self, mut is_wanted: impl FnMut(&Standing) -> bool) -> Result<Vec<(Seq, Standing)>> {
        let (imported, mut standings) = (self.imported_labels()?, Vec::new());
        self.each_posts_verdicts(|verdicts| {
            let post = verdicts[0].post;
            let standing = Standing { verdicts, imported: imported.get(&post).map(|given| given.label) };
            if is_wanted(&standing) {
                standings.push((post, standing));
            }
        })?;
        Ok(standings)
    }

    /// Every label that a person gave.
    pub fn persons_labels(&self) -> Result<HashMap<Seq, PersonsLabel>> {
        let mut labels = self.imported_labels()?;
        self.each_posts_verdicts(|verdicts| {
            let (post, imported) = (verdicts[0].post, labels.get(&verdicts[0].post).map(|imported| imported.label));
            labels.extend(PersonsLabel::among(&verdicts, imported).map(|label| (post, label)));
        })?;
        Ok(labels)
    }

    fn imported_labels(&self) -> Result<HashMap<Seq, PersonsLabel>> {
        let imported = |row: &Row| Ok((row.get(0)?, PersonsLabel::imported(self.label_in(row)?)));
        self.db.prepare_cached(IMPORTED)?.query_and_then([], imported)?.collect()
    }

    /// The standing decisions on posts that were offered by a hunt for one label.
    pub fn hunted(&self) -> Result<Vec<Verdict>> {
        self.verdicts("standing_decisions WHERE reason = 'hunt'", [])
    }

    /// The skips of posts that nobody has labelled, oldest first.
    pub fn skips(&self) -> Result<Vec<Verdict>> {
        let unlabelled = "NOT EXISTS (SELECT 1 FROM standing_decisions WHERE post = skip.post AND action = 'label' AND +question = skip.question)";
        self.verdicts(&format!("standing_decisions AS skip WHERE action = 'skip' AND {unlabelled}"), [])
    }

    pub fn posts_with_imported_labels(&self, limit: usize) -> Result<Vec<Seq>> {
        let mut select = self.db.prepare(&format!("{IMPORTED} LIMIT ?"))?;
        Ok(select.query_map([limit], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn imported_label(&self, post: Seq) -> Result<Option<Label>> {
        let mut select = self.db.prepare_cached(&format!("{IMPORTED} AND post = ?"))?;
        select.query_and_then([post], |row| self.label_in(row))?.next().transpose()
    }

    fn label_in(&self, row: &Row) -> Result<Label> {
        self.label_with_key(row.get_ref(1)?.as_str()?)
    }
}
