//! Chooses regularisation and calibration by cross-validation on the project's own labels.

use super::problem::Problem;
use crate::model::softmax;
use crate::post::Scores;

const FOLDS: usize = 3;
/// With fewer labels the choice is noise. With more, the defaults do as well and save two thirds of the time.
const EXAMPLES: std::ops::RangeInclusive<usize> = 100..=5000;
const FREEDOMS: [f32; 3] = [1.0, 0.6, 1.6];
/// With more than four classes, each has few posts and needs more freedom. A single trial keeps retraining quick.
const FREEDOMS_FOR_MANY: [f32; 1] = [1.6];
/// What it costs, in log loss, to move a factor of e from each default.
const RELUCTANCE: Tuning = Tuning { freedom: 4.0, sharpness: 8.0 };

pub struct Tuning {
    /// How far labels may move the weights of single features.
    pub freedom: f32,
    /// What the scores are multiplied by, which changes the model's confidence and not its choices.
    pub sharpness: f32,
}

impl Tuning {
    pub fn choose(problem: &Problem) -> Tuning {
        let freedoms = if problem.classes() > 4 { &FREEDOMS_FOR_MANY[..] } else { &FREEDOMS };
        let (all, default) = (0..problem.len(), Tuning { freedom: freedoms[0], sharpness: 1.0 });
        if !EXAMPLES.contains(&all.len()) {
            return default;
        }
        let trials = freedoms.iter().flat_map(|&freedom| {
            let fold = |fold| {
                let (held_out, rest): (Vec<usize>, Vec<usize>) = all.clone().partition(|post| post % FOLDS == fold);
                let solution = problem.solve(&rest, freedom);
                held_out.into_iter().map(move |post| (problem.score(post, &solution), problem.class(post)))
            };
            let scored = Vec::from_iter((0..FOLDS).flat_map(fold));
            (10..36)
                .map(move |twentieths| Tuning { freedom, sharpness: twentieths as f32 / 20.0 })
                .map(move |tuning| (tuning.loss(&scored), tuning))
        });
        trials.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(default, |best| best.1)
    }

    fn loss(&self, scored: &[(Scores, usize)]) -> f32 {
        let surprise = |(scores, class): &(Scores, usize)| {
            -softmax(scores.iter().map(|score| score * self.sharpness).collect())[*class].ln()
        };
        let penalty =
            RELUCTANCE.freedom * self.freedom.ln().powi(2) + RELUCTANCE.sharpness * self.sharpness.ln().powi(2);
        scored.iter().map(surprise).sum::<f32>() + penalty
    }
}
