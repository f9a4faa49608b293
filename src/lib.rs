//! Label posts with few reviews: a model takes the clear cases, a person the close calls.
//!
//! ```
//! use closecall::{Classifier, Example, Options, Post, Training};
//!
//! // With no examples the built-in starter answers alone; each one corrects it.
//! let examples = vec![Example { post: Post::from_text("Lost my bag again"), class: 0 }];
//! let classifier = Classifier::fit(&Training { examples, ..Training::default() }, &Options::default())?;
//!
//! let mut predict = classifier.predictor();
//! let prediction = predict(&Post::from_text("Lovely crew, thank you so much!"));
//! assert_eq!(classifier.labels.name(prediction.label()), "positive");
//! assert!(!classifier.is_close(&prediction));
//!
//! // These are the bytes of a model file, as `closecall train -o` writes it.
//! let loaded = Classifier::from_bytes(&classifier.to_bytes()?)?;
//! assert_eq!(loaded.examples, 1);
//! # anyhow::Ok(())
//! ```
//!
//! What is documented here is the library's interface, with whole [`jobs`] on files. The other modules serve the binary, its tests and its
//! benchmarks, and change freely; `docs/architecture.md` has their map.

#[doc(inline)]
pub use label::{Label, Labels};
#[doc(inline)]
pub use model::{Classifier, Example, ModelName, Options, Term, Terms, Thresholds, Training};
#[doc(inline)]
pub use post::{Hint, Post, Prediction, Scores};

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod encoder;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod import;
pub mod jobs;
#[doc(hidden)]
pub mod label;
#[doc(hidden)]
pub mod measure;
mod memory;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod net;
#[doc(hidden)]
pub mod numbers;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod post;
#[doc(hidden)]
pub mod progress;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod review;
#[doc(hidden)]
pub mod store;
mod subsample;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod trial;
#[doc(hidden)]
pub mod tui;
