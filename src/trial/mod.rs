//! Judges models, and the loop itself, on posts whose labels are known. None of it needs a project.

pub mod evaluate;
pub mod evaluation;
pub mod labelled;
pub mod papers;
pub mod simulate;
