//! Learns a project's weights on top of the experts.

use super::Blend;
use super::experts::Experts;
use super::features::Block;
use super::matrix::Matrix;
use crate::model::correlation::Counts;
use crate::model::solver::{Rows, Target, Weights, solve};
use crate::model::{Training, add_scaled, knob, zeros};
use crate::post::Scores;
use crate::table::Table;

pub fn fit(training: &Training, experts: &Experts) -> Blend {
    let problem = Problem::new(training, experts);
    let all = Vec::from_iter(0..training.examples.len());
    problem.fold_into_one_table(&problem.solve(&all))
}

struct Problem<'a> {
    training: &'a Training,
    experts: &'a Experts<'a>,
    matrix: Matrix,
    /// For each post, every expert's sums.
    opinions: Vec<Vec<f32>>,
    mean_opinion: Vec<f32>,
    /// The share of posts that have each column.
    frequencies: Vec<f32>,
}

struct Solution {
    counts: Counts,
    /// What each column was multiplied by: the features, then the opinions, then the bias.
    scales: Vec<f32>,
    weights: Weights,
}

impl<'a> Problem<'a> {
    fn new(training: &'a Training, experts: &'a Experts) -> Self {
        let matrix = Matrix::new(training.examples.iter().map(|example| &example.post).chain(&training.queued));
        let mut opinions = vec![Vec::new(); matrix.rows.iter().len()];
        for table in experts.each.iter().map(|expert| expert.table) {
            let known = Vec::from_iter(matrix.keys.iter().map(|&key| table.get(key)));
            for (row, opinion) in matrix.rows.iter().zip(&mut opinions) {
                let start = opinion.len();
                opinion.resize(start + table.width(), 0.0);
                for &(column, value) in row {
                    add_scaled(&mut opinion[start..], known[column as usize].unwrap_or_default(), value);
                }
            }
        }
        let share = (opinions.len() as f32).recip();
        let mut mean_opinion = vec![0.0; experts.each.iter().map(|expert| expert.table.width()).sum()];
        opinions.iter().for_each(|opinion| add_scaled(&mut mean_opinion, opinion, share));
        let mut frequencies = vec![0.0; matrix.keys.len()];
        matrix.rows.iter().flatten().for_each(|&(column, _)| frequencies[column as usize] += share);
        Problem { training, experts, matrix, opinions, mean_opinion, frequencies }
    }

    fn classes(&self) -> usize {
        self.training.labels.classes()
    }

    fn trust(&self) -> impl Iterator<Item = &Scores> {
        self.experts.each.iter().flat_map(|expert| &expert.trust)
    }

    fn offset(&self, post: usize) -> Scores {
        let mut offset = self.experts.bias.clone();
        self.trust().zip(&self.opinions[post]).for_each(|(trust, &opinion)| add_scaled(&mut offset, trust, opinion));
        offset
    }

    fn cells(&self, post: usize, scales: &[f32]) -> impl Iterator<Item = (u32, f32)> {
        let opinions = self.opinions[post].iter().zip(&self.mean_opinion).map(|(opinion, mean)| opinion - mean);
        let dense = (self.matrix.keys.len() as u32..).zip(opinions.chain([1.0]));
        let cells = self.matrix.rows.row(post).iter().copied().chain(dense);
        cells.map(|(column, value)| (column, value * scales[column as usize]))
    }

    fn solve(&self, posts: &[usize]) -> Solution {
        let class = |post: usize| self.training.examples[post].class;
        let mut counts = Counts::new(self.classes(), self.matrix.keys.len());
        for &post in posts {
            counts.add_post(class(post), self.matrix.rows.row(post).iter().map(|cell| cell.0));
        }
        let scales = self.scales(&counts, posts.len());
        let mut rows = Rows::default();
        posts.iter().for_each(|&post| rows.push(self.cells(post, &scales)));
        let target = |&post: &usize| Target { class: class(post), offset: self.offset(post), importance: 1.0 };
        let weights = solve(&rows, &Vec::from_iter(posts.iter().map(target)), scales.len(), self.classes());
        Solution { counts, scales, weights }
    }

    fn scales(&self, counts: &Counts, examples: usize) -> Vec<f32> {
        let blocks = [knob("W", 1.0), knob("G", 1.2), knob("P", 0.7), knob("N", 0.7), knob("E", 0.3), knob("EW", 0.5)];
        let (all, cc, power, idf) = (knob("S", 1.0), knob("CC", 0.3), knob("CCP", 0.5), knob("IDF", 0.5));
        let feature = |(column, &key): (usize, &u32)| {
            let strongest = counts.coefficients(column).iter().fold(0.0, |most: f32, cc| most.max(cc.abs()));
            let rarity = (1.0 - self.frequencies[column].min(1.0).ln()) / 6.0;
            all * blocks[Block::of(key) as usize]
                * (1.0 + cc * strongest * strongest).powf(power * 0.5)
                * rarity.powf(idf)
        };
        // With many labels these few columns need no more freedom, and less lets the solver end sooner.
        let settle = (1.0 + examples as f32 / knob("SETTLE", 1000.0)).sqrt().recip();
        let doubts = self.experts.each.iter().flat_map(|expert| vec![expert.doubt; expert.table.width()]);
        let dense = doubts.chain([knob("B", 0.5)]).map(|doubt| doubt * settle);
        self.matrix.keys.iter().enumerate().map(feature).chain(dense).collect()
    }

    fn fold_into_one_table(&self, solution: &Solution) -> Blend {
        let Solution { counts, scales, weights } = solution;
        let learned = |column: usize| -> Scores { weights.column(column).iter().map(|w| w * scales[column]).collect() };
        let mut table = Table::new(self.classes());
        let mut correlations = self.experts.correlations.cloned().unwrap_or_else(|| Table::new(self.classes()));
        for (column, &key) in self.matrix.keys.iter().enumerate() {
            let posts: u32 = counts.with_term(column).iter().sum();
            if posts > 0 {
                table.row(key).copy_from_slice(&learned(column));
            }
            if Block::of(key) == Block::Word && (posts >= 5 || posts > 0 && correlations.get(key).is_none()) {
                correlations.row(key).copy_from_slice(&counts.coefficients(column));
            }
        }

        let mut bias = self.experts.bias.clone();
        add_scaled(&mut bias, &learned(scales.len() - 1), 1.0);
        let mut dense = (self.matrix.keys.len()..).map(learned).zip(&self.mean_opinion);
        for expert in &self.experts.each {
            let mut trust = expert.trust.clone();
            for (trust, (change, mean)) in trust.iter_mut().zip(&mut dense) {
                add_scaled(trust, &change, 1.0);
                add_scaled(&mut bias, &change, -mean);
            }
            for (key, values) in expert.table.rows() {
                let row = table.row(key);
                trust.iter().zip(values).for_each(|(trust, &value)| add_scaled(row, trust, value));
            }
        }
        let _ = zeros;
        Blend { weights: table, bias, correlations }
    }
}
