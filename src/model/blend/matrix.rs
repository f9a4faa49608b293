//! Turns posts into sparse rows, once for each training.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::features::{self, Block, Sink, Speller, Word, entity_key, spelling};
use crate::model::rows::{Rows, in_parts};
use crate::post::Post;
use crate::table::{Key, Vocabulary};
use crate::text::Token;

/// A generous guess at the cells for each byte of text, so that the rows seldom have to grow.
const CELLS_PER_BYTE: usize = 3;
/// A feature's rarity is 1 plus its inverse document frequency. This is that of a feature in one of 150 posts.
const USUAL_RARITY: f32 = 6.0;

/// How far labels may move the weight of a feature of usual rarity. These were tuned to need the fewest reviews, on
/// posts other than those that docs/results.md reports on.
fn prior_std(block: Block) -> f32 {
    match block {
        Block::Piece => 1.0,
        Block::Word => 0.85,
        Block::Pair => 0.8,
        Block::EntityWord => 0.65,
        Block::Negated => 0.6,
        Block::Entity => 0.25,
    }
}

pub struct Matrix {
    /// The feature of each column.
    pub keys: Vec<Key>,
    /// How many posts have each column.
    pub posts_with: Vec<u32>,
    pub rows: Rows,
}

impl Matrix {
    /// The columns are in the order in which the posts first have them, however many cores there are.
    pub fn new(posts: &[&Post]) -> Self {
        let (vocabulary, rows) = in_parts(posts).map(read).reduce_with(join).unwrap_or_default();
        let mut posts_with = vec![0; vocabulary.keys().len()];
        rows.iter().flatten().for_each(|&(column, _)| posts_with[column as usize] += 1);
        Matrix { keys: vocabulary.keys().to_vec(), posts_with, rows }
    }

    /// How many columns the first `posts` have between them.
    pub fn columns_of_first(&self, posts: usize) -> usize {
        self.rows.iter().take(posts).flatten().map(|cell| cell.0 as usize + 1).max().unwrap_or(0)
    }

    /// How far labels may move the weight of each of the first `columns`. A rarer feature may move further.
    pub fn base_scales(&self, columns: usize) -> Vec<f32> {
        let scale = |(&key, &posts): (&Key, &u32)| {
            let rarity = (1.0 - (posts as f32 / self.rows.iter().len() as f32).ln()) / USUAL_RARITY;
            prior_std(Block::of(key)) * rarity.sqrt()
        };
        self.keys[..columns].iter().zip(&self.posts_with).map(scale).collect()
    }
}

/// Some posts' rows, with columns of their own.
type Part = (Vocabulary, Rows);

fn read(posts: &[&Post]) -> Part {
    let mut builder = Builder::default();
    let mut rows = Rows::with_room_for(posts.iter().map(|post| CELLS_PER_BYTE * post.text.len()).sum());
    for post in posts {
        let scale = features::read(post, &mut builder);
        let entity = entity_key(post).map(|key| (builder.vocabulary.place(key), 1.0));
        rows.push(builder.row.drain().map(|(column, value)| (column, value * scale)).chain(entity));
    }
    (builder.vocabulary, rows)
}

fn join((mut vocabulary, rows): Part, (later_vocabulary, mut later_rows): Part) -> Part {
    later_rows.renumber(&Vec::from_iter(later_vocabulary.keys().iter().map(|&key| vocabulary.place(key))));
    (vocabulary, rows.followed_by(later_rows))
}

#[derive(Default)]
struct Builder {
    vocabulary: Vocabulary,
    speller: Speller,
    spelled: HashMap<Box<str>, (Word, Range<usize>)>,
    spelled_cells: Vec<(u32, f32)>,
    row: Row,
}

impl Sink for Builder {
    type Note = ();

    fn token(&mut self, token: Token, (): ()) -> Word {
        let (word, cells) = self.spelled.get(spelling(&token)).cloned().unwrap_or_else(|| {
            let start = self.spelled_cells.len();
            let word =
                self.speller.spell(token, |key, value| self.spelled_cells.push((self.vocabulary.place(key), value)));
            let entry = (word, start..self.spelled_cells.len());
            self.spelled.insert(spelling(&token).into(), entry.clone());
            entry
        });
        self.spelled_cells[cells].iter().for_each(|&(column, value)| self.row.add(column, value));
        word
    }

    fn context(&mut self, key: Key) {
        self.row.add(self.vocabulary.place(key), 1.0);
    }
}

/// Sums the values that a post has in each column.
#[derive(Default)]
struct Row {
    values: Vec<f32>,
    columns: Vec<u32>,
}

impl Row {
    #[inline]
    fn add(&mut self, column: u32, value: f32) {
        if column as usize >= self.values.len() {
            self.values.resize(2 * column as usize + 1, 0.0);
        }
        if self.values[column as usize] == 0.0 {
            self.columns.push(column);
        }
        self.values[column as usize] += value;
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> {
        self.columns.drain(..).map(|column| (column, std::mem::take(&mut self.values[column as usize])))
    }
}
