//! A question on the bottom line, which takes the keys until it is answered.

use crossterm::event::Event;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::picker::Picker;
use crate::label::Label;
use crate::store::Seq;
use crate::text::display::one_line;

pub const AUDIT_SIZE: usize = 200;

pub enum Prompt {
    Search(Input),
    Note(Seq, Input),
    /// Which label is to be given to all that are listed.
    Bulk,
    /// Whether to go ahead with that, though it replaces so many labels that people gave.
    ConfirmBulk {
        label: Label,
        replaced: usize,
    },
    Audit,
    Pick(Picker),
    /// The list of labels, with this class selected.
    Codebook(usize),
    Write(Field, Input),
}

/// What is being written into the codebook, and for the label of which name.
pub enum Field {
    NewName,
    NewDescription(String),
    Name(String),
    Description(String),
}

pub fn edited(mut input: Input, event: &Event) -> Input {
    match event {
        Event::Paste(text) => {
            for sign in one_line(text, 1000).chars() {
                input.handle(tui_input::InputRequest::InsertChar(sign));
            }
        }
        _ => {
            input.handle_event(event);
        }
    }
    input
}
