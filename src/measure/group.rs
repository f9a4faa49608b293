//! Sums over a group of posts, from which its shares are estimated.
//!
//! Every vector here has a place for each class, and a last one for irrelevant.

use crate::numbers::add_up;

/// An audited post's label, less what was predicted of it at the draw.
#[derive(Clone, Debug)]
pub struct Residual {
    /// How many posts it stands for.
    pub weight: f64,
    /// The chance that the post would be drawn and answered.
    pub chance: f64,
    pub values: Vec<f64>,
}

/// One post, or the sum of many.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub posts: usize,
    /// The labels of those that a person has read.
    pub read: Vec<f64>,
    /// The chances that today's model gives the others.
    pub unread: Vec<f64>,
    /// The sum of p(1 - p) over those chances.
    pub uncertainty: Vec<f64>,
    /// The audits' estimate of all labels, which is unbiased however wrong the model is.
    pub audited: Vec<f64>,
    /// The part of that which no answer vouches for: skipped audit posts, and posts that no audit covers.
    pub unvouched: Vec<f64>,
    /// How many are unread, and covered by no audit.
    pub outside_audit: usize,
    /// What the variance of `audited` would be if each post's residual had a variance of 1.
    pub sampling_variance: f64,
    pub residuals: Vec<Residual>,
}

impl Group {
    pub fn add(&mut self, other: &Group) {
        self.posts += other.posts;
        add_up(&mut self.read, &other.read);
        add_up(&mut self.unread, &other.unread);
        add_up(&mut self.uncertainty, &other.uncertainty);
        add_up(&mut self.audited, &other.audited);
        add_up(&mut self.unvouched, &other.unvouched);
        self.outside_audit += other.outside_audit;
        self.sampling_variance += other.sampling_variance;
        self.residuals.extend_from_slice(&other.residuals);
    }

    /// Collapses a group of one post to two classes: `class` and all else. Irrelevant counts as all else.
    pub fn one_against_rest(&self, class: usize) -> Group {
        let fold = |values: &[f64]| match values.get(class) {
            Some(&own) => vec![own, values.iter().sum::<f64>() - own, 0.0],
            None => Vec::new(),
        };
        Group {
            read: fold(&self.read),
            unread: fold(&self.unread),
            uncertainty: self.uncertainty.get(class).map_or(Vec::new(), |&own| vec![own, own, 0.0]),
            audited: fold(&self.audited),
            unvouched: fold(&self.unvouched),
            residuals: self
                .residuals
                .iter()
                .map(|residual| Residual { values: fold(&residual.values), ..*residual })
                .collect(),
            ..*self
        }
    }

    pub fn unread_posts(&self) -> f64 {
        self.unread.iter().sum::<f64>().round()
    }

    /// The expected number of posts with the label at `place`: read posts, plus the model's probabilities for the rest.
    pub fn modelled(&self, place: usize) -> f64 {
        self.read.get(place).unwrap_or(&0.0) + self.unread.get(place).unwrap_or(&0.0)
    }
}
