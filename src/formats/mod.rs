//! Files to posts and back, streaming. Readers only parse, and writers only spell.

pub mod codebook;
mod columns;
mod extra;
pub mod hints;
pub mod html;
pub mod id;
mod inert;
mod json;
mod label_cell;
mod label_map;
pub mod labels;
mod options;
mod read;
mod record;
mod reference;
pub mod resources;
mod stream;
mod time;
mod value;
pub mod write;

pub use columns::content::is_label;
pub use columns::hints::{CONFIDENCE_SUFFIX, HintColumn, PREFIX as HINT_PREFIX, is_of_a_model};
pub use columns::{DECIDED, LikelyLabels, Role, is_decision_log};
pub use extra::Extra;
pub use inert::unguard;
pub use label_map::LabelMap;
pub use options::ReadOptions;
pub use read::{Batch, Empty, Input, Layout, READER_THREAD};
pub use record::{Mark, Record, Skip, WrittenHint};
pub use reference::{Ref, Sent};
pub use stream::decode;
pub use time::{DateOrder, is_standard as is_standard_time, standard as standard_time};
pub use value::Value;

/// The longest text of a post, in bytes.
pub const LONGEST_POST: usize = 100_000;
const FASTTEXT_PREFIX: &str = "__label__";
