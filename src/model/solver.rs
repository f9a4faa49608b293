//! Multinomial logistic regression by stochastic dual coordinate ascent
//! (Shalev-Shwartz and Zhang, 2013), which needs few passes and no step size.

use std::array::from_fn;

use super::rows::{Rows, add_step, weighted_sum};
use crate::label::MOST_LABELS;
use crate::memory;
use crate::numbers::{add_scaled, dot};
use crate::post::Scores;

/// A guard: the tolerance ends it much sooner.
const MOST_PASSES: usize = 60;
/// It stops after a pass in which the rows' residuals moved by less than this on average.
const TOLERANCE: f32 = 0.015;

/// What a row should score.
#[derive(Clone)]
pub struct Target {
    pub class: usize,
    /// Scores that the row has before any weight is added.
    pub offset: Scores,
    pub importance: f32,
}

/// Classes go four at a time, which is one vector instruction on any CPU. Each of these widths has code of its own, in
/// which a row's scores stay in registers.
const WIDTHS: [usize; 5] = [4, 8, 12, 24, MOST_LABELS.next_multiple_of(4)];

/// Calls `$function` with the narrowest width that holds `$classes`.
macro_rules! by_width {
    ($classes:expr, $function:ident($($argument:expr),*)) => {
        match WIDTHS.iter().position(|&width| width >= $classes) {
            Some(0) => $function::<{ WIDTHS[0] }>($($argument),*),
            Some(1) => $function::<{ WIDTHS[1] }>($($argument),*),
            Some(2) => $function::<{ WIDTHS[2] }>($($argument),*),
            Some(3) => $function::<{ WIDTHS[3] }>($($argument),*),
            _ => $function::<{ WIDTHS[4] }>($($argument),*),
        }
    };
}

pub struct Weights {
    classes: usize,
    width: usize,
    /// Column by column, each padded to `width`.
    values: Vec<f32>,
    /// The dual variables, row by row and padded likewise. A like problem is solved sooner from these.
    duals: Vec<f32>,
}

impl Weights {
    pub fn column(&self, column: usize) -> &[f32] {
        &self.values[column * self.width..][..self.classes]
    }

    pub fn score(&self, row: &[(u32, f32)], offset: &Scores) -> Scores {
        fn add_row<const WIDTH: usize>(values: &[f32], row: &[(u32, f32)], scores: &mut [f32]) {
            add_scaled(scores, &weighted_sum::<WIDTH>(values.as_chunks().0, row), 1.0);
        }
        let mut scores = offset.clone();
        by_width!(self.classes, add_row(&self.values, row, &mut scores));
        scores
    }
}

/// Minimises the log loss plus half the squared weights. To trust a column more, scale it up.
pub fn solve(rows: &Rows, targets: &[Target], columns: usize, classes: usize) -> Weights {
    solve_from(None, rows, targets, columns, classes)
}

/// The same, starting from the solution for the same targets with other scales.
pub fn solve_from(start: Option<&Weights>, rows: &Rows, targets: &[Target], columns: usize, classes: usize) -> Weights {
    by_width!(classes, ascend(TOLERANCE, start, rows, targets, columns, classes))
}

fn ascend<const WIDTH: usize>(
    tolerance: f32,
    start: Option<&Weights>,
    rows: &Rows,
    targets: &[Target],
    columns: usize,
    classes: usize,
) -> Weights {
    let mut weights = memory::table(columns, [0.0; WIDTH]);
    let mut duals = vec![[0.0; WIDTH]; targets.len()];
    if let Some(start) = start {
        duals.copy_from_slice(start.duals.as_chunks().0);
        rows.iter().zip(&duals).for_each(|(row, &dual)| add_step(&mut weights, row, dual));
    }
    let norms: Vec<f32> =
        rows.iter().map(|row| row.iter().map(|cell| cell.1 * cell.1).fold(0.0, f32::algebraic_add)).collect();
    let mut order = Vec::from_iter(0..targets.len());
    let mut random = fastrand::Rng::with_seed(0);
    let mut steps = Vec::new();
    for _ in 0..MOST_PASSES {
        random.shuffle(&mut order);
        let mut moved = 0.0;
        steps.clear();
        for (place, &at) in order.iter().enumerate() {
            // The rows come in random order, which the processor cannot foresee.
            if let Some(&next) = order.get(place + 1) {
                rows.row(next).iter().step_by(8).for_each(memory::prefetch);
                memory::prefetch(&targets[next]);
            }
            let (row, target) = (rows.row(at), &targets[at]);
            let mut scores = weighted_sum(&weights, row);
            add_scaled(&mut scores[..classes], &target.offset, 1.0);
            let step = best_step(scores, target, duals[at], norms[at]);
            duals[at] = from_fn(|lane| duals[at][lane] + step[lane]);
            add_step(&mut weights, row, step);
            moved += step[target.class].abs() / target.importance;
            steps.push(step);
        }
        if moved <= tolerance * targets.len() as f32 {
            break;
        }
    }
    // Columns that every row has jitter with each step. Their mean over the last pass is much closer.
    for (place, (&at, step)) in order.iter().zip(&steps).enumerate() {
        let too_late = -(place as f32) / order.len() as f32;
        add_step(&mut weights, rows.row(at), step.map(|step| step * too_late));
    }
    Weights { classes, width: WIDTH, values: weights.into_flattened(), duals: duals.into_flattened() }
}

/// The change to one row's dual variables after which they equal its residual, allowing for the
/// change's own effect on the row's scores. Found by Newton's method. The lanes past the classes stay at zero.
#[inline]
fn best_step<const WIDTH: usize>(scores: [f32; WIDTH], target: &Target, dual: [f32; WIDTH], norm: f32) -> [f32; WIDTH] {
    let classes = target.offset.len();
    let softmax = |scores: [f32; WIDTH]| {
        let most = scores[..classes].iter().copied().fold(f32::MIN, f32::max);
        let odds: [f32; WIDTH] = from_fn(|lane| if lane < classes { (scores[lane] - most).exp() } else { 0.0 });
        let total: f32 = odds.iter().sum();
        odds.map(|odds| odds / total)
    };
    let step_at = |probabilities: [f32; WIDTH]| -> [f32; WIDTH] {
        from_fn(|lane| target.importance * (f32::from(lane == target.class) - probabilities[lane]) - dual[lane])
    };
    let weighted_norm = norm * target.importance;
    let mut after = scores;
    let mut probabilities = softmax(after);
    for _ in 0..20 {
        let step = step_at(probabilities);
        let gap: [f32; WIDTH] = from_fn(|lane| scores[lane] + norm * step[lane] - after[lane]);
        if gap.iter().all(|gap| gap.abs() < 0.01) {
            break;
        }
        // The Jacobian is a diagonal less a rank-one term, so it inverts in closed form.
        let diagonal = probabilities.map(|probability| 1.0 + weighted_norm * probability);
        let damped: [f32; WIDTH] = from_fn(|lane| probabilities[lane] / diagonal[lane]);
        let shared = dot(&damped, &gap) / damped.iter().sum::<f32>();
        let change = |lane: usize| (gap[lane] + weighted_norm * probabilities[lane] * shared) / diagonal[lane];
        after = from_fn(|lane| after[lane] + change(lane).clamp(-1.5, 1.5));
        probabilities = softmax(after);
    }
    step_at(probabilities)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{softmax, zeros};

    #[test]
    fn at_the_solution_each_weight_equals_its_summed_residuals() {
        let mut random = fastrand::Rng::with_seed(1);
        let (columns, classes) = (40, 22);
        let (mut rows, mut targets) = (Rows::default(), Vec::new());
        for _ in 0..60 {
            let chosen = random.choose_multiple(0..columns as u32, 4);
            rows.push(chosen.into_iter().map(|column| (column, random.f32() * 2.0)));
            targets.push(Target { class: random.usize(..classes), offset: zeros(classes), importance: 1.0 });
        }
        let weights = ascend::<24>(1e-4, None, &rows, &targets, columns, classes);
        let mut gradients = Vec::from_iter((0..columns).map(|column| weights.column(column).to_vec()));
        for (row, target) in rows.iter().zip(&targets) {
            let mut error = softmax(weights.score(row, &target.offset));
            error[target.class] -= 1.0;
            row.iter().for_each(|&(column, value)| add_scaled(&mut gradients[column as usize], &error, value));
        }
        assert!(gradients.iter().flatten().all(|slope| slope.abs() < 0.1), "{gradients:?}");
    }
}
