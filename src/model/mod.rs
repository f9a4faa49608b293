//! One trait and the models behind it. Nothing outside this folder asks which model it holds.

pub mod blend;
pub(crate) mod catch_all;
mod cc;
mod classifier;
mod contract;
pub mod correlation;
mod hints;
mod logreg;
mod options;
mod ridge;
mod rows;
mod scores;
mod self_training;
mod solver;
mod term;
mod training;

pub use classifier::Classifier;
pub use contract::{Model, Scorer};
pub use hints::FULLY_TESTED;
pub use options::{ModelName, Options, Steps, Terms, Thresholds};
use scores::{only, softmax, zeros};
pub use term::Term;
use training::FOLDS;
pub use training::{Example, Origin, TESTS_OF_NEW_HINTS, Training};
