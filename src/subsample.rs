//! Takes parts of a list in ways that its order cannot bias.
//!
//! Files often have their labels or languages in turns. Every nth item of such a file may then be of one kind.

/// 2 to the power 64, divided by the golden ratio. Its multiples spread evenly, and repeat no pattern.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// The places with the lowest ranks are an even sample of a list.
pub fn rank(place: usize) -> u64 {
    (place as u64).wrapping_mul(GOLDEN)
}

/// At most `size` of the items, in their order. A larger sample of the same list holds a smaller one.
pub fn evenly<T>(items: impl ExactSizeIterator<Item = T>, size: usize) -> Vec<T> {
    if items.len() <= size {
        return items.collect();
    }
    let first_left_out = *Vec::from_iter((0..items.len()).map(rank)).select_nth_unstable(size).1;
    items.enumerate().filter(|&(place, _)| rank(place) < first_left_out).map(|(_, item)| item).collect()
}

/// Deals `examples` into `count` sorted folds for cross-validation, each with its share of every class.
pub fn stratified_folds(examples: &[usize], class_of: impl Fn(usize) -> usize, count: usize) -> Vec<Vec<usize>> {
    let mut by_class = examples.to_vec();
    by_class.sort_by_key(|&example| class_of(example));
    let mut folds = vec![Vec::new(); count];
    for (turn, example) in by_class.into_iter().enumerate() {
        folds[turn % count].push(example);
    }
    folds.iter_mut().for_each(|fold| fold.sort_unstable());
    folds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_that_take_turns_each_get_their_share() {
        for (kinds, length) in (2..=12).flat_map(|kinds| [600, 1200, 6000, 18_000].map(|length| (kinds, length))) {
            let sample = evenly(0..length, 300);
            let folds = stratified_folds(&Vec::from_iter(0..length), |example| example % kinds, 3);
            let larger = evenly(0..length, 500);
            assert!(sample.len() == 300 && sample.iter().all(|item| larger.contains(item)));
            for (kind, part) in (0..kinds).flat_map(|kind| folds.iter().chain([&sample]).map(move |part| (kind, part)))
            {
                let members = part.iter().filter(|&item| item % kinds == kind).count();
                assert!(members.abs_diff(part.len() / kinds) <= 8, "{members} of {} in {length}, {kinds}", part.len());
            }
        }
    }
}
