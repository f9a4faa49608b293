//! Induces Brown clusters. The aim is Brown's, the likelihood of a class bigram model; words find
//! their classes by exchange (Kneser and Ney, 1993), and the classes then merge into a tree.

use std::cmp::Reverse;
use std::fmt::Write;

use foldhash::HashMap;

use super::paths::LONGEST_RUN;
use crate::numbers::add_up;
use crate::text::{Kind, normalise, tokens};

const PASSES: usize = 10;
const MOST_WORDS: usize = 100_000;
/// The word that stands between posts, and for every rare word.
const OTHER: u32 = 0;

/// Counts of words and of neighbouring pairs.
#[derive(Default)]
pub struct Corpus {
    words: HashMap<String, (u32, u32)>,
    pairs: HashMap<(u32, u32), u32>,
    word: String,
}

impl Corpus {
    pub fn add(&mut self, text: &str) {
        let mut previous = OTHER;
        for token in tokens(text) {
            let written = match token.kind {
                Kind::Mention => "<user>",
                Kind::Link => "<url>",
                _ => token.text,
            };
            normalise(written, LONGEST_RUN, &mut self.word);
            if !self.words.contains_key(&self.word) {
                self.words.insert(self.word.clone(), (self.words.len() as u32 + 1, 0));
            }
            let Some((id, count)) = self.words.get_mut(&self.word) else { continue };
            *count += 1;
            *self.pairs.entry((std::mem::replace(&mut previous, *id), *id)).or_default() += 1;
        }
        *self.pairs.entry((previous, OTHER)).or_default() += 1;
    }

    /// The `paths` file of the words met `fewest` times or more. `on_pass` hears the share of work done.
    pub fn induce(self, classes: usize, fewest: u32, mut on_pass: impl FnMut(f32)) -> String {
        let mut words = Vec::from_iter(self.words.iter().filter(|(_, (_, count))| *count >= fewest));
        words.sort_unstable_by_key(|&(word, &(_, count))| (Reverse(count), word));
        words.truncate(MOST_WORDS);
        let mut places = vec![words.len(); self.words.len() + 1];
        words.iter().enumerate().for_each(|(place, (_, (id, _)))| places[*id as usize] = place);
        let pairs = self
            .pairs
            .iter()
            .map(|(&(first, second), &count)| (places[first as usize], places[second as usize], count));

        let mut exchange = Exchange::new(words.len(), classes.min(words.len()), pairs);
        for pass in 1..=PASSES {
            let moved = (0..words.len()).filter(|&word| exchange.move_to_best_class(word)).count();
            on_pass(pass as f32 / PASSES as f32);
            if moved <= words.len() / 200 {
                break;
            }
        }
        let paths = merge_into_tree(&exchange);
        let mut lines = Vec::from_iter(
            words
                .iter()
                .zip(&exchange.class_of)
                .map(|((word, (_, count)), &class)| (&paths[class], Reverse(count), word)),
        );
        lines.sort_unstable();
        lines.iter().fold(String::new(), |mut file, (path, count, word)| {
            let _ = writeln!(file, "{path}\t{word}\t{}", count.0);
            file
        })
    }
}

fn x_ln_x(count: f64) -> f64 {
    if count > 0.0 { count * count.ln() } else { 0.0 }
}

/// The last word and the last class are `OTHER`'s, which never moves.
struct Exchange {
    size: usize,
    class_of: Vec<usize>,
    members: Vec<usize>,
    /// For each word: the words after it, and those before it.
    neighbours: Vec<[Vec<(u32, u32)>; 2]>,
    /// Counts of adjacent pairs of classes, stored twice: by `[second][first]` and by `[first][second]`.
    pairs: [Vec<u32>; 2],
    totals: Vec<u32>,
    x_ln_x: Vec<f64>,
}

impl Exchange {
    fn new(words: usize, classes: usize, pairs: impl Iterator<Item = (usize, usize, u32)>) -> Self {
        let size = classes + 1;
        let mut exchange = Exchange {
            size,
            class_of: (0..words).map(|word| word % classes).chain([classes]).collect(),
            members: vec![0; size],
            neighbours: vec![Default::default(); words + 1],
            pairs: [vec![0; size * size], vec![0; size * size]],
            totals: vec![0; size],
            x_ln_x: (0..1 << 14).map(|count| x_ln_x(count.into())).collect(),
        };
        exchange.class_of.iter().for_each(|&class| exchange.members[class] += 1);
        for (first, second, count) in pairs {
            exchange.neighbours[first][0].push((second as u32, count));
            exchange.neighbours[second][1].push((first as u32, count));
            exchange.count(exchange.class_of[first], exchange.class_of[second], count as i32);
            exchange.totals[exchange.class_of[first]] += count;
        }
        exchange
    }

    fn count(&mut self, first: usize, second: usize, change: i32) {
        for (pairs, at) in self.pairs.iter_mut().zip([second * self.size + first, first * self.size + second]) {
            pairs[at] = pairs[at].wrapping_add_signed(change);
        }
    }

    #[inline]
    fn growth(&self, before: u32, added: u32) -> f64 {
        match self.x_ln_x.get((before + added) as usize) {
            Some(after) => after - self.x_ln_x[before as usize],
            None => x_ln_x((before + added).into()) - x_ln_x(before.into()),
        }
    }

    fn move_to_best_class(&mut self, word: usize) -> bool {
        let old = self.class_of[word];
        if self.members[old] == 1 {
            return false;
        }
        let (mut around, mut with_itself) = ([vec![0; self.size], vec![0; self.size]], 0);
        for (side, neighbours) in self.neighbours[word].iter().enumerate() {
            for &(other, count) in neighbours {
                if other as usize == word {
                    with_itself = count;
                } else {
                    around[side][self.class_of[other as usize]] += count;
                }
            }
        }
        let total = around[0].iter().sum::<u32>() + with_itself;
        let shift = |exchange: &mut Self, class: usize, sign: i32| {
            for (other, (&after, &before)) in around[0].iter().zip(&around[1]).enumerate() {
                if after + before > 0 {
                    exchange.count(class, other, sign * after as i32);
                    exchange.count(other, class, sign * before as i32);
                }
            }
            exchange.count(class, class, sign * with_itself as i32);
            exchange.totals[class] = exchange.totals[class].wrapping_add_signed(sign * total as i32);
            exchange.members[class] = exchange.members[class].wrapping_add_signed(sign as isize);
        };
        shift(self, old, -1);

        // A class's pairs with itself grow from both sides at once, which the sums below miss.
        let own_gain = |class: usize| {
            let own = self.pairs[0][class * self.size + class];
            let after = around[0][class];
            let before = around[1][class];
            let both_sides =
                self.growth(own, after + before + with_itself) - self.growth(own, after) - self.growth(own, before);
            both_sides - 2.0 * self.growth(self.totals[class], total)
        };
        let mut gains = Vec::from_iter((0..self.size - 1).map(own_gain));
        for (pairs, around) in self.pairs.iter().zip(&around) {
            for (row, &added) in pairs.chunks(self.size).zip(around).filter(|(_, added)| **added > 0) {
                gains.iter_mut().zip(row).for_each(|(gain, &before)| *gain += self.growth(before, added));
            }
        }
        let best = (0..gains.len()).fold(old, |best, class| if gains[class] > gains[best] { class } else { best });
        shift(self, best, 1);
        self.class_of[word] = best;
        best != old
    }
}

/// Each class's path, from merging again and again the two whose union loses least likelihood.
fn merge_into_tree(exchange: &Exchange) -> Vec<String> {
    let size = exchange.size;
    let mut pairs = Vec::from_iter(
        exchange.pairs[1].chunks(size).map(|row| Vec::from_iter(row.iter().map(|&count| f64::from(count)))),
    );
    let mut totals = Vec::from_iter(exchange.totals.iter().map(|&count| f64::from(count)));
    let union = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { x_ln_x(a + b) - x_ln_x(a) - x_ln_x(b) };
    let through = |pairs: &[Vec<f64>], a: usize, b: usize, k: usize| {
        union(pairs[a][k], pairs[b][k]) + union(pairs[k][a], pairs[k][b])
    };
    let gain = |pairs: &[Vec<f64>], totals: &[f64], a: usize, b: usize| {
        let among = [pairs[a][a], pairs[a][b], pairs[b][a], pairs[b][b]];
        let others: f64 = (0..size).filter(|&k| k != a && k != b).map(|k| through(pairs, a, b, k)).sum();
        others + x_ln_x(among.iter().sum()) - among.map(x_ln_x).iter().sum::<f64>() - 2.0 * union(totals[a], totals[b])
    };

    let all_pairs = (0..size - 1).flat_map(|b| (0..b).map(move |a| (a, b)));
    let mut gains = Vec::from_iter(all_pairs.map(|(a, b)| (a, b, gain(&pairs, &totals, a, b))));
    let mut members = Vec::from_iter((0..size - 1).map(|class| vec![class]));
    let mut paths = vec![String::new(); size - 1];
    while let Some(&(kept, gone, _)) = gains.iter().max_by(|a, b| a.2.total_cmp(&b.2)) {
        for (side, bit) in [(kept, '0'), (gone, '1')] {
            members[side].iter().for_each(|&class| paths[class].insert(0, bit));
        }
        let moved = std::mem::take(&mut members[gone]);
        members[kept].extend(moved);
        gains.retain(|&(a, b, _)| a != gone && b != gone);
        gains
            .iter_mut()
            .for_each(|(a, b, gain)| *gain -= through(&pairs, *a, *b, kept) + through(&pairs, *a, *b, gone));
        let gone_row = std::mem::replace(&mut pairs[gone], vec![0.0; size]);
        add_up(&mut pairs[kept], &gone_row);
        pairs.iter_mut().for_each(|row| row[kept] += std::mem::take(&mut row[gone]));
        totals[kept] += totals[gone];
        for (a, b, value) in &mut gains {
            *value = if *a == kept || *b == kept {
                gain(&pairs, &totals, *a, *b)
            } else {
                *value + through(&pairs, *a, *b, kept)
            };
        }
    }
    paths.into_iter().map(|path| if path.is_empty() { "0".into() } else { path }).collect()
}
