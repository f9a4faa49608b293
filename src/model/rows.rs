//! A sparse matrix, whose rows can be made on several cores.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;

use crate::memory;

/// Joining parts is extra work, so a small matrix is made on one core. The size is a guess.
const FEWEST_IN_PART: usize = 4000;

/// Rows of (column, value). A column stands at most once in a row.
#[derive(Clone)]
pub struct Rows {
    /// One for each part that was made on its own, so that joining parts copies no cells.
    blocks: Vec<Vec<(u32, f32)>>,
    /// Each row's block, and its cells there.
    places: Vec<(usize, Range<usize>)>,
}

impl Default for Rows {
    fn default() -> Self {
        Rows::with_room_for(0)
    }
}

impl Rows {
    pub fn with_room_for(cells: usize) -> Self {
        Rows { blocks: vec![memory::with_capacity(cells)], places: Vec::new() }
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = (u32, f32)>) {
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        let start = block.len();
        cells.into_iter().for_each(|cell| block.push(cell));
        self.places.push((last, start..block.len()));
    }

    pub fn followed_by(mut self, later: Rows) -> Rows {
        self.places.extend(later.places.into_iter().map(|(block, cells)| (self.blocks.len() + block, cells)));
        self.blocks.extend(later.blocks);
        self
    }

    /// Moves the cells of column `n` to `columns[n]`.
    pub fn renumber(&mut self, columns: &[u32]) {
        let cells = self.blocks.par_iter_mut().flat_map(|block| block.par_iter_mut());
        cells.for_each(|(column, _)| *column = columns[*column as usize]);
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        let (block, cells) = &self.places[row];
        &self.blocks[*block][cells.clone()]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[(u32, f32)]> {
        (0..self.places.len()).map(|row| self.row(row))
    }
}

/// `items` in one part for each core, or in fewer if they are few.
pub fn in_parts<Item: Sync>(items: &[Item]) -> impl IndexedParallelIterator<Item = &[Item]> {
    let parts = (items.len() / FEWEST_IN_PART).clamp(1, rayon::current_num_threads());
    items.par_chunks(items.len().div_ceil(parts).max(1))
}

#[inline]
pub fn weighted_sum<const WIDTH: usize>(weights: &[[f32; WIDTH]], row: &[(u32, f32)]) -> [f32; WIDTH] {
    let add = |sum: [f32; WIDTH], &(column, value): &(u32, f32)| {
        let weights = weights[column as usize];
        from_fn(|lane| sum[lane] + weights[lane] * value)
    };
    // With two sums, one addition need not wait for the one before.
    let (pairs, last) = row.as_chunks::<2>();
    let (even, odd) =
        pairs.iter().fold(([0.0; WIDTH], [0.0; WIDTH]), |(even, odd), [a, b]| (add(even, a), add(odd, b)));
    last.iter().fold(from_fn(|lane| even[lane] + odd[lane]), add)
}

#[inline]
pub fn add_step<const WIDTH: usize>(weights: &mut [[f32; WIDTH]], row: &[(u32, f32)], step: [f32; WIDTH]) {
    for &(column, value) in row {
        let weights = &mut weights[column as usize];
        *weights = from_fn(|lane| weights[lane] + step[lane] * value);
    }
}
