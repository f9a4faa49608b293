//! The review pane. A key becomes a command, a command changes the state, and the state is drawn.

mod answer;
mod app;
mod browser;
mod chore;
mod codebook;
mod commands;
mod config;
mod events;
mod keyboard;
mod keys;
mod offer;
mod picker;
mod prompt;
mod run;
mod screen;
mod shown;
mod stats;
mod suspects;
mod theme;
mod view;
mod wrap;

pub use app::App;
pub use config::Config;
pub use run::run;
pub use screen::Screen;
