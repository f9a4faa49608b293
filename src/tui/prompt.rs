//! A question on the bottom line, which takes the keys until it is answered.

use tui_input::Input;

use crate::label::Label;
use crate::store::Seq;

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
}
