//! The paper's two modified thresholds, as an offset for each class. Both adjust one class at a time.

use crate::model::zeros;
use crate::post::Scores;

const ROUNDS: usize = 20;

/// A post turns from `rival` to the class at hand once that class's offset passes `offset`.
struct Turn {
    offset: f32,
    post: usize,
    rival: usize,
}

/// Offsets that give the classes the same shares among `sums` as they have in `gold`.
pub fn for_shares(sums: &[Scores], gold: &[usize], classes: usize) -> Scores {
    adjust(sums, classes, |class, turns| {
        turns.len() * gold.iter().filter(|&&gold| gold == class).count() / gold.len().max(1)
    })
}

/// Offsets that get the most of `sums` right.
pub fn for_accuracy(sums: &[Scores], gold: &[usize], classes: usize) -> Scores {
    adjust(sums, classes, |class, turns| {
        let (mut gained, mut best) = (0, (0, 0));
        for (at, turn) in turns.iter().enumerate() {
            gained += i32::from(gold[turn.post] == class) - i32::from(gold[turn.post] == turn.rival);
            let is_last_of_tie = turns.get(at + 1).is_none_or(|next| next.offset > turn.offset);
            if is_last_of_tie && gained > best.0 {
                best = (gained, at + 1);
            }
        }
        best.1
    })
}

/// Sets each class's offset in turn. `how_many` gets the posts sorted by the offset that would move them to the class,
/// and returns how many should move.
fn adjust(sums: &[Scores], classes: usize, how_many: impl Fn(usize, &[Turn]) -> usize) -> Scores {
    let mut offsets = zeros(classes);
    for class in (0..classes).cycle().take(if sums.is_empty() { 0 } else { ROUNDS * classes }) {
        let turn = |(post, sums): (usize, &Scores)| {
            let score = |other: usize| sums[other] + offsets[other];
            let rival = (0..classes)
                .filter(|&other| other != class)
                .max_by(|&a, &b| score(a).total_cmp(&score(b)))
                .unwrap_or(class);
            Turn { offset: score(rival) - sums[class], post, rival }
        };
        let mut turns = Vec::from_iter(sums.iter().enumerate().map(turn));
        turns.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        let taken = how_many(class, &turns);
        let below = taken.checked_sub(1).map_or(turns[0].offset - 1.0, |last| turns[last].offset);
        offsets[class] = turns.get(taken).map_or(below + 1.0, |next| (below + next.offset) / 2.0);
    }
    let mean = offsets.iter().sum::<f32>() / classes as f32;
    offsets.iter().map(|offset| offset - mean).collect()
}
