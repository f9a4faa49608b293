//! How honest the expected accuracy and the intervals are, whatever the order of work, by seeded simulation.
//!
//!     cargo bench --bench estimates -- DATA sequences [RUNS] [SET...]
//!     cargo bench --bench estimates -- DATA worth [AUDITS] [ENCODER]

mod game;
mod score;
mod sets;
mod worth;

use std::path::Path;

use anyhow::{Result, bail};
use closecall::parallel::map_all;

use crate::game::{Game, Step, Step::*};
use crate::score::Score;
use crate::sets::{SETS, Set};

const SEQUENCES: [(&str, &[Step]); 9] = [
    ("reviews, then an audit", &[Review(200), Audit(200)]),
    ("an audit, then reviews", &[Audit(200), Review(400)]),
    ("a bulk label first", &[Bulk, Review(200), Audit(200)]),
    ("a bulk label in an audit", &[Review(100), Draw(200), Answer(60), Bulk, Answer(200)]),
    ("an audit left unanswered", &[Draw(200), Review(1000), Audit(100)]),
    ("half an audit", &[Review(100), Draw(200), Answer(100), Review(200)]),
    ("all guesses accepted", &[Review(200), AcceptGuesses, Audit(200)]),
    ("a second audit", &[Audit(100), Review(200), Audit(200)]),
    ("a second week", &[Review(200), Audit(200), NextWeek, Review(100), Audit(200)]),
];

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let words = Vec::from_iter(words.iter().map(String::as_str));
    let times = |default| words.get(2).map_or(Ok(default), |times| times.parse());
    match words[..] {
        [data, "sequences", ..] => sequences(Path::new(data), times(10)?, words.get(3..).unwrap_or_default()),
        [data, "worth", ..] => worth::print(Path::new(data), times(100)?, words.get(3).copied()),
        _ => bail!("give the data folder, and then `sequences` or `worth`"),
    }
}

fn random_mix(random: &mut fastrand::Rng) -> Vec<Step> {
    let choices: [&[Step]; 7] =
        [&[Review(100)], &[Review(200)], &[Audit(100)], &[Audit(200)], &[Bulk], &[Draw(150), Answer(50)], &[Draw(100)]];
    let mut mix = Vec::from_iter((0..4).map(|_| choices[random.usize(..choices.len())]));
    mix.extend([&[Audit(150)][..], &[NextWeek]].into_iter().take(random.usize(1..=2)));
    random.shuffle(&mut mix);
    mix.concat()
}

fn sequences(data: &Path, runs: u64, files: &[&str]) -> Result<()> {
    let files = if files.is_empty() { &SETS } else { files };
    let sets = files.iter().map(|file| Set::read(data, file)).collect::<Result<Vec<_>>>()?;
    let mut by_set = vec![Score::default(); sets.len()];
    println!("{:<28}{}", "", Score::HEADINGS);
    let named = SEQUENCES.iter().map(|&(name, steps)| (name, Some(steps))).chain([("random mixes", None)]);
    for (number, (name, steps)) in (0..).zip(named) {
        let games = Vec::from_iter((0..sets.len()).flat_map(|set| (0..runs).map(move |run| (set, run))));
        let scores = map_all(games.iter(), |&(set, run)| {
            let mut random = fastrand::Rng::with_seed(1_000_000 * number + 1000 * run + set as u64);
            let steps = steps.map_or_else(|| random_mix(&mut random), <[Step]>::to_vec);
            Game::play(&sets[set], &steps, random)
        })?;
        let mut all = Score::default();
        for (&(set, _), score) in games.iter().zip(&scores) {
            all.add(score);
            by_set[set].add(score);
        }
        println!("{name:<28}{all}");
    }
    for (file, score) in files.iter().zip(&by_set) {
        println!("{file:<28}{score}");
    }
    Ok(())
}
