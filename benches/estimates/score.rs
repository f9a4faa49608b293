//! Sets what closecall shows against the truth.

use std::fmt;

use closecall::measure::estimate::Estimate;
use closecall::model::Example;
use closecall::report::{Change, Figures, Report};
use closecall::review::counts::{Counts, Outlook};

use crate::game::SECOND_WEEK;

/// A post with its true label, and the chances that the model or a reviewer gives it with no audit.
pub type Known<'a> = (&'a Example, Vec<f64>);

#[derive(Clone, Default)]
pub struct Score {
    /// The expected accuracy less the true one, each time that one was shown.
    gaps: Vec<f64>,
    /// Each of these has a 1 for yes and a 0 for no.
    accuracy_covered: Vec<f64>,
    shown_when_due: Vec<f64>,
    wrongly_reached: Vec<f64>,
    overall_covered: Vec<f64>,
    change_covered: Vec<f64>,
    entity_covered: Vec<f64>,
    entity_change_covered: Vec<f64>,
    day_covered: Vec<f64>,
    /// The absolute errors of the shares of entities and days, with the audits and by the model alone.
    errors_of_groups: Vec<f64>,
    errors_without_audits: Vec<f64>,
}

impl Score {
    pub const HEADINGS: &str = "   off  bias   <=7 cover shown early |  share change entity e.chg    day | error  bare";

    pub fn add(&mut self, other: &Score) {
        for (own, theirs) in self.lists().into_iter().zip(other.clone().lists()) {
            own.append(theirs);
        }
    }

    fn lists(&mut self) -> [&mut Vec<f64>; 11] {
        [
            &mut self.gaps,
            &mut self.accuracy_covered,
            &mut self.shown_when_due,
            &mut self.wrongly_reached,
            &mut self.overall_covered,
            &mut self.change_covered,
            &mut self.entity_covered,
            &mut self.entity_change_covered,
            &mut self.day_covered,
            &mut self.errors_of_groups,
            &mut self.errors_without_audits,
        ]
    }

    pub fn check_accuracy(&mut self, counts: &Counts, truth: f64, reviews: usize) {
        self.shown_when_due.extend((reviews >= 200).then(|| f64::from(counts.expected_accuracy().is_some())));
        let Some(forecast) = counts.forecast else { return };
        self.gaps.push(forecast.accuracy.estimate - truth);
        self.accuracy_covered.extend(covers(forecast.accuracy, truth));
        self.wrongly_reached
            .push(f64::from(matches!(counts.outlook(), Some(Outlook::Reached)) && truth < counts.target));
    }

    pub fn check_report(&mut self, report: &Report, posts: &[Known]) {
        let those = |is_in: &dyn Fn(&Example) -> bool| Vec::from_iter(posts.iter().filter(|post| is_in(post.0)));
        let all = those(&|_| true);
        self.overall_covered.extend(coverage(&report.overall, &all));
        self.change_covered.extend(report.change.iter().flat_map(|change| coverage_of_change(change, &all)));
        for entity in &report.entities {
            let posts = those(&|example| example.post.entity == entity.name);
            self.entity_covered.extend(coverage(&entity.figures, &posts));
            self.entity_change_covered
                .extend(entity.change.iter().flat_map(|change| coverage_of_change(change, &posts)));
            self.check_errors(&entity.figures, &posts);
        }
        for period in report.timeline.iter().flat_map(|timeline| &timeline.periods) {
            let day = period.start.date().to_string();
            let posts = those(&|example| example.post.time.starts_with(&day));
            self.day_covered.extend(coverage(&period.figures, &posts));
            self.check_errors(&period.figures, &posts);
        }
    }

    fn check_errors(&mut self, figures: &Figures, posts: &[&Known]) {
        let sum: f64 = figures.of_class.iter().map(|share| share.estimate).sum();
        assert!(figures.of_class.is_empty() || (sum - 1.0).abs() < 1e-6, "shares add up to {sum}");
        for (class, share) in figures.of_class.iter().enumerate() {
            let modelled = mean(&Vec::from_iter(posts.iter().map(|post| post.1[class])));
            self.errors_of_groups.push((share.estimate - true_share(posts, class)).abs());
            self.errors_without_audits.push((modelled - true_share(posts, class)).abs());
        }
    }
}

fn true_share(posts: &[&Known], class: usize) -> f64 {
    posts.iter().filter(|post| post.0.class == class).count() as f64 / posts.len() as f64
}

fn covers(estimate: Estimate, truth: f64) -> Option<f64> {
    estimate.bounds().map(|(low, high)| f64::from(low - 1e-9 <= truth && truth <= high + 1e-9))
}

fn coverage(figures: &Figures, posts: &[&Known]) -> Vec<f64> {
    figures.of_class.iter().enumerate().filter_map(|(class, &share)| covers(share, true_share(posts, class))).collect()
}

fn coverage_of_change(change: &Change, posts: &[&Known]) -> Vec<f64> {
    let (before, after): (Vec<&Known>, Vec<&Known>) = posts.iter().partition(|post| &*post.0.post.time < SECOND_WEEK);
    let truth = |class| true_share(&after, class) - true_share(&before, class);
    change.difference.of_class.iter().enumerate().filter_map(|(class, &change)| covers(change, truth(class))).collect()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// All in percent or in points.
impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let distances = Vec::from_iter(self.gaps.iter().map(|gap| gap.abs()));
        let are_near = Vec::from_iter(distances.iter().map(|&distance| f64::from(distance <= 0.07)));
        let cells = |lists: &[&Vec<f64>], width: usize| {
            String::from_iter(lists.iter().map(|list| format!("{:>width$.1}", 100.0 * mean(list))))
        };
        let of_accuracy =
            [&distances, &self.gaps, &are_near, &self.accuracy_covered, &self.shown_when_due, &self.wrongly_reached];
        let of_intervals = [
            &self.overall_covered,
            &self.change_covered,
            &self.entity_covered,
            &self.entity_change_covered,
            &self.day_covered,
        ];
        let of_errors = [&self.errors_of_groups, &self.errors_without_audits];
        write!(formatter, "{} |{} |{}", cells(&of_accuracy, 6), cells(&of_intervals, 7), cells(&of_errors, 6))
    }
}
