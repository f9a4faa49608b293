//! Replays the review loop in a throw-away project, with known labels as the reviewer.

use anyhow::Result;
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::label::{Label, Labels};
use crate::model::{Classifier, Example, Options};
use crate::post::Post;
use crate::review::counts::Counts;
use crate::review::decide::{Desk, Entry};
use crate::review::order::{Candidate, Tier};
use crate::review::survey;
use crate::review::train;
use crate::store::{Action, Project, Reason, Seq, StoredPost};

pub const TARGETS: [f64; 3] = [0.85, 0.90, 0.95];

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Order {
    /// The pane's own: close calls first, by the errors that they are expected to mend
    Pane,
    /// Smallest margin first
    Margin,
    Random,
}

/// The share of merged labels that are right, after each number of reviews.
pub struct Curve(pub Vec<(usize, f64)>);

impl Curve {
    /// Where the curve first reaches `target`, along a straight line within that batch.
    pub fn reviews_to(&self, target: f64) -> Option<usize> {
        let at = self.0.iter().position(|&(_, accuracy)| accuracy >= target)?;
        let Some(&(before, low)) = at.checked_sub(1).map(|at| &self.0[at]) else { return Some(0) };
        let (after, high) = self.0[at];
        Some(before + ((after - before) as f64 * (target - low) / (high - low)).round() as usize)
    }
}

/// A sample that is the same whatever the order of the file.
pub fn sample(mut gold: Vec<Example>, size: usize) -> Vec<Example> {
    gold.sort_by_cached_key(|Example { post, .. }| {
        let name = if post.id.is_empty() { &post.text } else { &post.id };
        sha1_smol::Sha1::from(format!("{}{name}", post.entity)).digest().bytes()
    });
    gold.truncate(size);
    gold
}

pub struct Replay<'a> {
    gold: &'a [Example],
    project: Project,
    order: Order,
    random: fastrand::Rng,
}

impl<'a> Replay<'a> {
    pub fn new(gold: &'a [Example], labels: &Labels, options: &Options, order: Order) -> Result<Self> {
        let mut project = Project::scratch()?;
        project.set_labels(labels)?;
        project.set_options(options)?;
        project.write(|project| {
            for (row, example) in gold.iter().enumerate() {
                let post = Post { id: row.to_string().into(), ..example.post.clone() };
                project.add_post(&StoredPost { seq: row as Seq + 1, post, ..StoredPost::default() })?;
                for hint in &example.post.hints {
                    project.add_hint(row as Seq + 1, hint, None)?;
                }
            }
            project.note_change_of_posts()?;
            let Some(source) = project.vector_source().cloned() else { return Ok(()) };
            project.add_vectors(&source, gold.iter().map(|example| &example.post))
        })?;
        Ok(Replay { gold, project, order, random: fastrand::Rng::with_seed(0) })
    }

    /// Keeps the sentence vectors of the labels' descriptions.
    pub fn add_vectors(&mut self, descriptions: &[Post]) -> Result<()> {
        let Some(source) = self.project.vector_source().cloned() else { return Ok(()) };
        self.project.add_vectors(&source, descriptions.iter())
    }

    pub fn project(&mut self) -> &mut Project {
        &mut self.project
    }

    /// Reviews `batch` posts and retrains, until `target` or `most_reviews` is reached. `on_round` hears each point of the curve.
    pub fn run(
        &mut self,
        batch: usize,
        target: f64,
        most_reviews: usize,
        mut on_round: impl FnMut(usize, f64, &Counts),
    ) -> Result<Curve> {
        let (mut curve, mut reviews) = (Vec::new(), 0);
        loop {
            let trained = train::fit(&mut self.project)?;
            let survey = survey::take(&mut self.project, &trained, usize::MAX, 1, || true)?;
            let is_right = |((label, _), example): &(&(Label, _), &Example)| label.class() == Some(example.class);
            let accuracy = survey.merged.iter().zip(self.gold).filter(is_right).count() as f64 / self.gold.len() as f64;
            curve.push((reviews, accuracy));
            on_round(reviews, accuracy, &survey.counts);
            if accuracy >= target || reviews >= most_reviews || survey.ranking.is_empty() {
                return Ok(Curve(curve));
            }
            // In random order the model picks nothing, so retraining only adds a point to the curve.
            let batch = if self.order == Order::Random { batch.max(reviews / 10) } else { batch };
            reviews += self.review(&trained.classifier, survey.ranking, batch)?;
        }
    }

    fn review(&mut self, classifier: &Classifier, mut ranking: Vec<Candidate>, batch: usize) -> Result<usize> {
        let example = |candidate: &Candidate| &self.gold[candidate.seq as usize - 1];
        match self.order {
            Order::Pane => {}
            Order::Random => self.random.shuffle(&mut ranking),
            Order::Margin => {
                let mut predict = classifier.predictor();
                ranking.sort_by_cached_key(|candidate| predict(&example(candidate).post).margin.to_bits());
            }
        }
        if self.order != Order::Pane {
            ranking.sort_by_key(|candidate| candidate.tier >= Tier::Covered);
        }
        let answer = |candidate: &Candidate| {
            Entry::new(candidate.seq, Action::Label(Label::of_class(example(candidate).class)), Reason::Script)
        };
        ranking.truncate(batch);
        Desk { reviewer: "simulation", classifier }.record(&mut self.project, ranking.iter().map(answer))?;
        Ok(ranking.len())
    }
}
