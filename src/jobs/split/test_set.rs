//! Chooses the posts of the test file.

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::label::Label;
use crate::model::Classifier;
use crate::parallel::cores;
use crate::review::audit::Audits;
use crate::review::filter::Filter;
use crate::review::merge::{Merged, scan};
use crate::store::{Project, Seq};
use crate::text::display::count;
use crate::text::duplicate::{Group, Grouper};
use crate::text::{anonymous, stable_hash};

/// With fewer, a test would say almost nothing, however random it is.
const FEWEST_AUDITED: usize = 50;
/// With no audit, one in this many of the posts that people read goes to the test file.
const ONE_IN: usize = 5;

/// Where the test posts come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// Random audits. `uncovered` posts came after the last of them, and `passed_over` were drawn and not answered.
    Audited { uncovered: usize, passed_over: usize },
    /// People have read every post, so any part is a random sample.
    OfAll,
    /// The posts that people happened to read, which are mostly close calls.
    OfRead,
}

impl Sampling {
    pub fn in_words(self) -> String {
        match self {
            Sampling::Audited { uncovered, passed_over } => {
                let mut words = match passed_over {
                    0 => "The test file is a random sample, from the audits.".to_owned(),
                    _ => format!(
                        "The test file is from the audits, and lacks {} that reviewers skipped or passed over. It is not a random sample unless that was by chance.",
                        count(passed_over, "post")
                    ),
                };
                words += " Its posts had unequal chances, so weigh them by the column `weight`.";
                if uncovered > 0 {
                    words += &format!(" It says nothing of the {} that no audit covers.", count(uncovered, "post"));
                }
                words
            }
            Sampling::OfAll => "The test file is a random sample: people have read every post.".into(),
            Sampling::OfRead => format!(
                "The test file is not a random sample. It is drawn from the posts that people read, and those tend to be the hard ones. For a random one, answer at least {FEWEST_AUDITED} posts of an audit, in its order: `closecall review --audit 200`."
            ),
        }
    }
}

pub struct TestSet {
    /// Their mean is 1.
    weights: HashMap<Seq, f64>,
    texts: HashSet<Group>,
    pub sampling: Sampling,
    pub duplicates_left_out: usize,
    pub leaves_training_posts: bool,
    pub has_irrelevant_posts: bool,
}

/// A post, as far as the choice needs it.
struct Unit {
    seq: Seq,
    text: Group,
    /// A random number from 0 to 1 that duplicates share.
    lot: f64,
    is_read: bool,
    is_irrelevant: bool,
    may_train: bool,
}

/// A model would learn a test post from its duplicate under another entity too, or with other links and mentions.
fn text_of(merged: &Merged, grouper: &mut Grouper) -> Group {
    let text = &merged.stored.post.text;
    grouper.group("", &anonymous(text, "")).unwrap_or_else(|| stable_hash(&**text))
}

impl TestSet {
    pub fn choose(project: &mut Project, classifier: &Classifier, filter: &Filter, seed: u64) -> Result<TestSet> {
        let of_any_source = Filter { sources: Vec::new(), ..filter.clone() };
        let digest = |page: Vec<Merged>| {
            let mut grouper = Grouper::default();
            let unit = |merged: &Merged| {
                let text = text_of(merged, &mut grouper);
                Unit {
                    seq: merged.stored.seq,
                    text,
                    lot: xxh3_64_with_seed(&text.to_le_bytes(), seed) as f64 / u64::MAX as f64,
                    is_read: merged.is_read(),
                    is_irrelevant: merged.label == Label::Irrelevant,
                    may_train: filter.admits(merged),
                }
            };
            Ok(Vec::from_iter(page.iter().filter(|merged| of_any_source.admits(merged)).map(unit)))
        };
        let mut units = Vec::new();
        scan(project, classifier, cores(), digest, |page| {
            units.extend(page);
            Ok(())
        })?;

        let (mut weights, sampling) = draw(&units, &Audits::load(project)?);
        ensure!(
            !weights.is_empty(),
            "a test file needs posts that a person has read: review some, or audit with `closecall review --audit 200`"
        );
        let mean = units.iter().filter_map(|unit| weights.get(&unit.seq)).sum::<f64>() / weights.len() as f64;
        weights.values_mut().for_each(|weight| *weight /= mean);
        let texts =
            HashSet::from_iter(units.iter().filter(|unit| weights.contains_key(&unit.seq)).map(|unit| unit.text));
        let others = || units.iter().filter(|unit| unit.may_train && !weights.contains_key(&unit.seq));
        Ok(TestSet {
            sampling,
            duplicates_left_out: others().filter(|unit| texts.contains(&unit.text)).count(),
            leaves_training_posts: others().any(|unit| !texts.contains(&unit.text)),
            has_irrelevant_posts: units.iter().any(|unit| unit.is_irrelevant),
            weights,
            texts,
        })
    }

    /// None for a post that is not in it.
    pub fn weight_of(&self, merged: &Merged) -> Option<f32> {
        self.weights.get(&merged.stored.seq).map(|&weight| weight as f32)
    }

    pub fn has_text_of(&self, merged: &Merged, grouper: &mut Grouper) -> bool {
        self.texts.contains(&text_of(merged, grouper))
    }
}

fn draw(units: &[Unit], audits: &Audits) -> (HashMap<Seq, f64>, Sampling) {
    let read = || units.iter().filter(|unit| unit.is_read);
    let are_all_read = read().count() == units.len();
    if audits.answers() >= FEWEST_AUDITED && !are_all_read {
        let weights = read().map(|unit| (unit.seq, audits.weight(unit.seq, unit.lot)));
        let uncovered = units.iter().filter(|unit| audits.rate(unit.seq) == 0.0).count();
        return (
            weights.filter(|&(_, weight)| weight > 0.0).collect(),
            Sampling::Audited { uncovered, passed_over: audits.passed_over() },
        );
    }
    let mut lots = Vec::from_iter(read().map(|unit| unit.lot));
    lots.sort_by(f64::total_cmp);
    let last = lots.get(lots.len().saturating_sub(1) / ONE_IN).copied().unwrap_or(0.0);
    let drawn = read().filter(|unit| unit.lot <= last).map(|unit| (unit.seq, 1.0));
    (drawn.collect(), if are_all_read { Sampling::OfAll } else { Sampling::OfRead })
}
