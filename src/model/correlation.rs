//! The correlation coefficient of a term with a class.

use crate::post::Scores;

/// How many training posts of each class there are, and how many of them have each term.
pub struct Counts {
    posts: Vec<u32>,
    with_term: Vec<u32>,
}

impl Counts {
    pub fn new(classes: usize, terms: usize) -> Self {
        Counts { posts: vec![0; classes], with_term: vec![0; classes * terms] }
    }

    pub fn add_post(&mut self, class: usize, distinct_terms: impl IntoIterator<Item = u32>) {
        self.posts[class] += 1;
        for term in distinct_terms {
            self.with_term[term as usize * self.posts.len() + class] += 1;
        }
    }

    pub fn posts(&self) -> &[u32] {
        &self.posts
    }

    pub fn with_term(&self, term: usize) -> &[u32] {
        &self.with_term[term * self.posts.len()..][..self.posts.len()]
    }

    /// The largest square of the term's coefficients, which needs no roots.
    #[inline]
    pub fn strongest_squared(&self, term: usize) -> f32 {
        let with_term = self.with_term(term);
        let all = self.posts.iter().sum::<u32>() as f32;
        let all_with_term = with_term.iter().sum::<u32>() as f32;
        let squared = |(&both, &in_class): (&u32, &u32)| {
            let (both, in_class) = (both as f32, in_class as f32);
            let spread = all_with_term * (all - all_with_term) * in_class * (all - in_class);
            if spread == 0.0 { 0.0 } else { all * (both * all - all_with_term * in_class).powi(2) / spread }
        };
        with_term.iter().zip(&self.posts).map(squared).fold(0.0, f32::max)
    }

    pub fn coefficients(&self, term: usize) -> Scores {
        let with_term = self.with_term(term);
        let all = self.posts.iter().sum::<u32>();
        let all_with_term = with_term.iter().sum::<u32>();
        let of_class = |(&a, &in_class): (&u32, &u32)| {
            let b = all_with_term - a;
            coefficient([a, b, in_class - a, all - in_class - b])
        };
        with_term.iter().zip(&self.posts).map(of_class).collect()
    }
}

/// A posts are in the class and have the term, B are outside it and have the term; C and D lack the term.
pub fn coefficient(counts: [u32; 4]) -> f32 {
    let [a, b, c, d] = counts.map(f64::from);
    let denominator = (a + b) * (c + d) * (a + c) * (b + d);
    if denominator == 0.0 { 0.0 } else { ((a * d - b * c) * ((a + b + c + d) / denominator).sqrt()) as f32 }
}

#[cfg(test)]
mod tests {
    use super::coefficient;

    #[test]
    fn worked_examples() {
        assert!((coefficient([8, 2, 32, 58]) - 2.721655).abs() < 1e-6);
        assert!((coefficient([1, 9, 29, 61]) + 1.454786).abs() < 1e-6);
        assert_eq!(coefficient([4, 6, 0, 0]), 0.0);
    }
}
