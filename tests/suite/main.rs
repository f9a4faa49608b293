//! One test binary, so that the suite links once. Most tests drive the real `closecall`.

mod common;
mod terminal;

mod bad_input;
mod commands;
mod evaluate;
mod export;
mod import;
mod models;
mod pane;
mod real_data;
mod titles;
