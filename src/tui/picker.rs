//! Picks a label by typing a part of it, for codebooks with more labels than there are digits.

use tui_input::Input;

use crate::label::{Label, Labels};

pub struct Picker {
    pub purpose: Purpose,
    pub input: Input,
    /// A place among the matches.
    pub selected: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Decide,
    Bulk,
    Hunt,
    /// To merge this label into.
    Merge(Label),
}

impl Picker {
    pub fn new(purpose: Purpose) -> Self {
        Picker { purpose, input: Input::default(), selected: 0 }
    }

    /// The classes that match what has been typed, the best match first.
    pub fn matches(&self, labels: &Labels) -> Vec<usize> {
        let typed = self.input.value().trim().to_lowercase();
        let rank = |class: usize| {
            let name = labels.names()[class].to_lowercase();
            let ways = [
                name == typed,
                labels.key(class).to_string() == typed,
                name.starts_with(&typed),
                name.split(|sign: char| !sign.is_alphanumeric()).any(|word| word.starts_with(&typed)),
                name.contains(&typed),
                labels.description(class).to_lowercase().contains(&typed),
            ];
            ways.iter().position(|&matches| matches).filter(|_| self.purpose != Purpose::Merge(Label::of_class(class)))
        };
        let mut ranked = Vec::from_iter((0..labels.classes()).filter_map(|class| Some((rank(class)?, class))));
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, class)| class).collect()
    }
}
