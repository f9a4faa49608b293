//! One test binary, so that the suite links once. Most tests drive the real `closecall`.

mod common;
mod table;
mod terminal;

mod ask;
mod audits;
mod bad_input;
mod codebooks;
mod columns;
mod commands;
mod corrections;
mod descriptions;
mod docs;
mod encoder;
mod evaluate;
mod export;
mod faults;
mod formats;
mod hints;
mod history;
mod import;
mod kills;
mod learning;
mod models;
mod pane;
mod questions;
mod real_data;
mod reimport;
mod released;
mod report;
mod round_trip;
mod screens;
mod split;
mod team;
mod titles;
