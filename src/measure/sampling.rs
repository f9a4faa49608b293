//! Random samples of a fixed size, with unequal chances.

/// The least factor at which `sum`, which grows with it, reaches `wanted`. If it never does, a very large one.
pub fn factor_for(wanted: f64, sum: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (1e-12f64, 1e12f64);
    for _ in 0..48 {
        let middle = (low * high).sqrt();
        if sum(middle) < wanted {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

/// The places of `size` of the `weights`, each with its chance, which is in proportion to its weight and at most 1.
/// The sample is systematic, so every stretch of the list gets its due.
pub fn systematic(weights: &[f64], size: usize, random: &mut fastrand::Rng) -> Vec<(usize, f64)> {
    let factor = factor_for(size as f64, |factor| weights.iter().map(|weight| (factor * weight).min(1.0)).sum());
    let mut sample = Vec::new();
    let mut passed = random.f64();
    for (place, weight) in weights.iter().enumerate() {
        let chance = (factor * weight).min(1.0);
        passed += chance;
        if passed >= 1.0 && sample.len() < size {
            passed -= 1.0;
            sample.push((place, chance));
        }
    }
    sample
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_place_is_drawn_as_often_as_its_chance_says() {
        let mut random = fastrand::Rng::with_seed(1);
        let (weights, mut weighted) = ([1.0, 2.0, 50.0, 1.0, 4.0, 2.0], [0.0; 6]);
        for _ in 0..5000 {
            let sample = systematic(&weights, 3, &mut random);
            assert_eq!(sample.len(), 3);
            sample.iter().for_each(|&(place, chance)| weighted[place] += 1.0 / chance / 5000.0);
        }
        assert!(weighted.iter().all(|mean| (mean - 1.0).abs() < 0.08), "{weighted:?}");
        assert_eq!(systematic(&weights, 9, &mut random).len(), 6);
    }
}
