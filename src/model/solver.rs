//! Multinomial logistic regression by stochastic dual coordinate ascent
//! (Shalev-Shwartz and Zhang, 2013), which needs few passes and no step size.

use super::softmax;
use crate::numbers::add_scaled;
use crate::post::Scores;

const MOST_PASSES: usize = 60;
/// It stops after a pass in which the rows' residuals moved by less than this on average.
const TOLERANCE: f32 = 0.015;

/// Sparse rows of (column, value). A column stands at most once in a row.
#[derive(Clone, Default)]
pub struct Rows {
    cells: Vec<(u32, f32)>,
    ends: Vec<usize>,
}

impl Rows {
    pub fn push(&mut self, cells: impl IntoIterator<Item = (u32, f32)>) {
        self.cells.extend(cells);
        self.ends.push(self.cells.len());
    }

    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.cells[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[(u32, f32)]> {
        (0..self.ends.len()).map(|row| self.row(row))
    }
}

/// What a row should score.
#[derive(Clone)]
pub struct Target {
    pub class: usize,
    /// Scores that the row has before any weight is added.
    pub offset: Scores,
    pub importance: f32,
}

/// Classes go four at a time, which is one vector instruction on any CPU.
const LANES: usize = 4;
/// A pass over a row serves at most this many classes, whose sums stay in registers.
const WIDEST_PANEL: usize = 16;

pub struct Weights {
    classes: usize,
    /// Each has some of the classes, and holds their weights column by column.
    panels: Vec<Vec<f32>>,
}

fn padded(classes: usize) -> usize {
    classes.next_multiple_of(LANES)
}

impl Weights {
    fn zeros(columns: usize, classes: usize) -> Self {
        let panel = |first: usize| vec![0.0; columns * padded(WIDEST_PANEL.min(classes - first))];
        Weights { classes, panels: (0..classes).step_by(WIDEST_PANEL).map(panel).collect() }
    }

    pub fn column(&self, column: usize) -> Scores {
        let mut weights = super::zeros(self.classes);
        for (panel, weights) in self.panels.iter().zip(weights.chunks_mut(WIDEST_PANEL)) {
            weights.copy_from_slice(&panel[column * padded(weights.len())..][..weights.len()]);
        }
        weights
    }

    pub fn score(&self, row: &[(u32, f32)], offset: &Scores) -> Scores {
        fn add_row<const WIDTH: usize>(panel: &[f32], row: &[(u32, f32)], scores: &mut [f32]) {
            let (panel, mut sum) = (panel.as_chunks::<WIDTH>().0, [0.0; WIDTH]);
            for &(column, value) in row {
                let weights = panel[column as usize];
                sum = std::array::from_fn(|lane| sum[lane] + weights[lane] * value);
            }
            add_scaled(scores, &sum, 1.0);
        }
        let mut scores = offset.clone();
        for (panel, scores) in self.panels.iter().zip(scores.chunks_mut(WIDEST_PANEL)) {
            [add_row::<4>, add_row::<8>, add_row::<12>, add_row::<16>][(scores.len() - 1) / LANES](panel, row, scores);
        }
        scores
    }

    fn add(&mut self, row: &[(u32, f32)], step: &[f32]) {
        fn add_step<const WIDTH: usize>(panel: &mut [f32], row: &[(u32, f32)], step: &[f32]) {
            let panel = panel.as_chunks_mut::<WIDTH>().0;
            let step: [f32; WIDTH] = std::array::from_fn(|lane| step.get(lane).copied().unwrap_or(0.0));
            for &(column, value) in row {
                let weights = &mut panel[column as usize];
                *weights = std::array::from_fn(|lane| weights[lane] + step[lane] * value);
            }
        }
        for (panel, step) in self.panels.iter_mut().zip(step.chunks(WIDEST_PANEL)) {
            [add_step::<4>, add_step::<8>, add_step::<12>, add_step::<16>][(step.len() - 1) / LANES](panel, row, step);
        }
    }
}

/// Minimises the log loss plus half the squared weights. To trust a column more, scale it up.
pub fn solve(rows: &Rows, targets: &[Target], columns: usize, classes: usize) -> Weights {
    solve_to(TOLERANCE, rows, targets, columns, classes)
}

fn solve_to(tolerance: f32, rows: &Rows, targets: &[Target], columns: usize, classes: usize) -> Weights {
    let mut weights = Weights::zeros(columns, classes);
    let norms: Vec<f32> = rows.iter().map(|row| row.iter().map(|cell| cell.1 * cell.1).sum()).collect();
    let mut duals = vec![super::zeros(classes); targets.len()];
    let mut order = Vec::from_iter(0..targets.len());
    let mut random = fastrand::Rng::with_seed(0);
    let mut steps = Vec::new();
    for _ in 0..MOST_PASSES {
        random.shuffle(&mut order);
        let mut moved = 0.0;
        steps.clear();
        for &at in &order {
            let (row, target, dual) = (rows.row(at), &targets[at], &mut duals[at]);
            let step = best_step(weights.score(row, &target.offset), target, dual, norms[at]);
            add_scaled(dual, &step, 1.0);
            weights.add(row, &step);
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
        weights.add(rows.row(at), &step.iter().map(|step| step * too_late).collect::<Scores>());
    }
    weights
}

/// The change to one row's dual variables after which they equal its residual, allowing for the
/// change's own effect on the row's scores. Found by Newton's method.
fn best_step(scores: Scores, target: &Target, dual: &[f32], norm: f32) -> Scores {
    let classes = 0..scores.len();
    let step_at = |chances: &Scores| -> Scores {
        let truth = |class| f32::from(u8::from(class == target.class));
        classes.clone().map(|class| target.importance * (truth(class) - chances[class]) - dual[class]).collect()
    };
    let stiffness = norm * target.importance;
    let mut after = scores.clone();
    let mut chances = softmax(after.clone());
    for _ in 0..20 {
        let step = step_at(&chances);
        let gap: Scores = classes.clone().map(|class| scores[class] + norm * step[class] - after[class]).collect();
        if gap.iter().all(|gap| gap.abs() < 0.01) {
            break;
        }
        // The Jacobian is a diagonal less a rank-one term, so it inverts in closed form.
        let diagonal = |class: usize| 1.0 + stiffness * chances[class];
        let shared = classes.clone().map(|class| chances[class] * gap[class] / diagonal(class)).sum::<f32>()
            / classes.clone().map(|class| chances[class] / diagonal(class)).sum::<f32>();
        for class in classes.clone() {
            after[class] += ((gap[class] + stiffness * chances[class] * shared) / diagonal(class)).clamp(-1.5, 1.5);
        }
        chances = softmax(after.clone());
    }
    step_at(&chances)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::zeros;
    use crate::numbers::add_scaled;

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
        let weights = solve_to(1e-4, &rows, &targets, columns, classes);
        let mut gradients = Vec::from_iter((0..columns).map(|column| weights.column(column)));
        for (row, target) in rows.iter().zip(&targets) {
            let mut error = softmax(weights.score(row, &target.offset));
            error[target.class] -= 1.0;
            row.iter().for_each(|&(column, value)| add_scaled(&mut gradients[column as usize], &error, value));
        }
        assert!(gradients.iter().flatten().all(|slope| slope.abs() < 0.1), "{gradients:?}");
    }
}
