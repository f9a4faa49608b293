//! What can be told from gold and predicted classes.

use std::collections::BTreeMap;

use serde::Serialize;

/// Counts of posts, by gold class and then by predicted class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confusion(pub Vec<Vec<usize>>);

/// Those after `macro_f1` need the order negative < neutral < positive, and are None without it.
#[derive(Clone, Debug, Serialize)]
pub struct Metrics {
    pub posts: usize,
    pub accuracy: f64,
    pub macro_recall: f64,
    pub macro_f1: f64,
    pub polar_f1: Option<f64>,
    pub reliability: Option<f64>,
    pub sensitivity: Option<f64>,
    pub f_rs: Option<f64>,
    /// Also None for fewer than two entities, or no spread among them.
    pub pearson: Option<f64>,
    pub confusion: Confusion,
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    if count > 0.0 { sum / count } else { 0.0 }
}

fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl Confusion {
    pub fn new(classes: usize) -> Self {
        Confusion(vec![vec![0; classes]; classes])
    }

    fn cells(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.0
            .iter()
            .enumerate()
            .flat_map(|(gold, row)| row.iter().enumerate().map(move |(guess, &posts)| (gold, guess, posts)))
    }

    fn count(&self, counts: impl Fn(usize, usize) -> bool) -> usize {
        self.cells().filter(|&(gold, guess, _)| counts(gold, guess)).map(|cell| cell.2).sum()
    }

    fn posts(&self) -> usize {
        self.count(|_, _| true)
    }

    fn recall(&self, class: usize) -> Option<f64> {
        ratio(self.0[class][class], self.count(|gold, _| gold == class))
    }

    fn f1(&self, class: usize) -> f64 {
        ratio(2 * self.0[class][class], self.count(|gold, _| gold == class) + self.count(|_, guess| guess == class))
            .unwrap_or(0.0)
    }

    /// Reliability, Sensitivity and their harmonic mean, for the posts of one entity.
    fn reliability_sensitivity(&self) -> [f64; 3] {
        let mut sums = [0.0; 2];
        for (own_gold, own_guess, posts) in self.cells() {
            let agreed = self.count(|gold, guess| gold != own_gold && gold.cmp(&own_gold) == guess.cmp(&own_guess));
            let ranked = [self.count(|_, guess| guess != own_guess), self.count(|gold, _| gold != own_gold)];
            sums.iter_mut()
                .zip(ranked)
                .for_each(|(sum, ranked)| *sum += posts as f64 * ratio(agreed, ranked).unwrap_or(1.0));
        }
        let [r, s] = sums.map(|sum| sum / self.posts() as f64);
        [r, s, if r + s > 0.0 { 2.0 * r * s / (r + s) } else { 0.0 }]
    }

    /// The mean gold class, and the mean predicted one.
    fn mean_classes(&self) -> (f64, f64) {
        let (gold, guess) =
            self.cells().fold((0, 0), |sums, (gold, guess, posts)| (sums.0 + gold * posts, sums.1 + guess * posts));
        (gold as f64 / self.posts() as f64, guess as f64 / self.posts() as f64)
    }
}

fn pearson(points: &[(f64, f64)]) -> Option<f64> {
    let centre = (mean(points.iter().map(|point| point.0)), mean(points.iter().map(|point| point.1)));
    let moment = |product: fn(f64, f64) -> f64| mean(points.iter().map(|(x, y)| product(x - centre.0, y - centre.1)));
    let spread = (moment(|x, _| x * x) * moment(|_, y| y * y)).sqrt();
    (spread > 1e-12).then(|| moment(|x, y| x * y) / spread)
}

impl Metrics {
    /// From each post's entity, gold class and predicted class.
    pub fn new<'a>(posts: impl Iterator<Item = (&'a str, usize, usize)>, classes: usize, is_polarity: bool) -> Self {
        let mut all = Confusion::new(classes);
        let mut entities = BTreeMap::new();
        for (entity, gold, guess) in posts {
            all.0[gold][guess] += 1;
            entities.entry(entity).or_insert_with(|| Confusion::new(classes)).0[gold][guess] += 1;
        }
        let in_gold = || (0..classes).filter(|&class| all.recall(class).is_some());
        let ranking = Vec::from_iter(entities.values().map(Confusion::reliability_sensitivity));
        let [reliability, sensitivity, f_rs] =
            [0, 1, 2].map(|at| is_polarity.then(|| mean(ranking.iter().map(|entity| entity[at]))));
        Metrics {
            posts: all.posts(),
            accuracy: ratio(all.count(|gold, guess| gold == guess), all.posts()).unwrap_or(0.0),
            macro_recall: mean(in_gold().filter_map(|class| all.recall(class))),
            macro_f1: mean(in_gold().map(|class| all.f1(class))),
            polar_f1: is_polarity.then(|| (all.f1(0) + all.f1(2)) / 2.0),
            reliability,
            sensitivity,
            f_rs,
            pearson: pearson(&Vec::from_iter(entities.values().map(Confusion::mean_classes))).filter(|_| is_polarity),
            confusion: all,
        }
    }

    /// The mean of each figure over several runs, with their posts and confusions added up.
    pub fn mean(runs: &[&Metrics]) -> Metrics {
        let of = |figure: fn(&Metrics) -> f64| mean(runs.iter().map(|run| figure(run)));
        let of_any = |figure: fn(&Metrics) -> Option<f64>| {
            runs.iter().any(|run| figure(run).is_some()).then(|| mean(runs.iter().filter_map(|run| figure(run))))
        };
        let mut confusion = Confusion::new(runs.first().map_or(0, |run| run.confusion.0.len()));
        runs.iter()
            .flat_map(|run| run.confusion.cells())
            .for_each(|(gold, guess, posts)| confusion.0[gold][guess] += posts);
        Metrics {
            posts: confusion.posts(),
            accuracy: of(|run| run.accuracy),
            macro_recall: of(|run| run.macro_recall),
            macro_f1: of(|run| run.macro_f1),
            polar_f1: of_any(|run| run.polar_f1),
            reliability: of_any(|run| run.reliability),
            sensitivity: of_any(|run| run.sensitivity),
            f_rs: of_any(|run| run.f_rs),
            pearson: of_any(|run| run.pearson),
            confusion,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn metrics(entities: &[(&str, &str)]) -> Metrics {
        let class = |sign| "-0+".find(sign).unwrap();
        let posts = entities
            .iter()
            .flat_map(|(gold, system)| gold.chars().zip(system.chars()).map(|(g, s)| (*gold, class(g), class(s))));
        Metrics::new(posts, 3, true)
    }

    #[test]
    fn worked_examples_of_reliability_and_sensitivity() {
        let examples = [
            ("++0-", "++0-", [1.0, 1.0, 1.0]),
            ("++0-", "++++", [1.0, 0.0, 0.0]),
            ("++0-", "--0+", [0.0, 0.0, 0.0]),
            ("++0-", "+00-", [0.7917, 0.7917, 0.7917]),
            ("+++00-", "+0+0--", [0.7500, 0.8278, 0.7870]),
        ];
        for (gold, system, expected) in examples {
            let found = metrics(&[(gold, system)]);
            let found =
                [found.reliability, found.sensitivity, found.f_rs].map(|figure| (figure.unwrap() * 1e4).round() / 1e4);
            assert_eq!(found, expected, "{gold} against {system}");
        }
    }

    #[test]
    fn class_figures_and_pearson() {
        let found = metrics(&[("++", "+0"), ("0-", "00"), ("--", "--")]);
        assert!((found.accuracy - 4.0 / 6.0).abs() < 1e-12);
        assert!((found.macro_recall - (2.0 / 3.0 + 1.0 + 0.5) / 3.0).abs() < 1e-12);
        assert!((found.polar_f1.unwrap() - (0.8 + 2.0 / 3.0) / 2.0).abs() < 1e-12);
        // Gold means are 1, -0.5 and -1; predicted ones 0.5, 0 and -1.
        assert!((found.pearson.unwrap() - 0.891_042).abs() < 1e-6);
    }
}
