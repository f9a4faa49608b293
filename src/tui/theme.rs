//! Colours. They are of middle brightness, so they suit light and dark terminals alike, and
//! none carries a meaning that the text does not.

use anyhow::{Context, Result};
use ratatui::style::{Color, Style};

use crate::label::{Label, Labels};

/// Further labels take the same ones again.
const COLOURS: usize = 12;

#[derive(Clone)]
pub struct Theme {
    /// Negative against positive is orange against blue, which colour-blind readers can tell apart.
    classes: [Color; COLOURS],
    has_colour: bool,
}

impl Default for Theme {
    fn default() -> Self {
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Theme { classes: [166, 244, 32, 133, 36, 136, 168, 64, 99, 30, 196, 67].map(Color::Indexed), has_colour }
    }
}

impl Theme {
    pub const FAINT: Style = Style::new().dim();
    pub const STRONG: Style = Style::new().bold();

    /// `label` is a polarity label's name, or any label's key.
    pub fn set(&mut self, label: &str, colour: &str) -> Result<()> {
        let by_key = label.parse::<usize>().ok().filter(|key| (1..=COLOURS).contains(key)).map(|key| key - 1);
        let class = by_key.or_else(|| Labels::default().parse(label).ok()?.class());
        let class = class.with_context(|| {
            format!("unknown label {label:?}; use negative, neutral, positive or a key from 1 to {COLOURS}")
        })?;
        self.classes[class] = colour
            .parse()
            .ok()
            .with_context(|| format!("unknown colour {colour:?}; use a name, #rrggbb or a number to 255"))?;
        Ok(())
    }

    pub fn class(&self, class: usize) -> Style {
        if self.has_colour { Style::new().fg(self.classes[class % COLOURS]) } else { Style::new() }
    }

    pub fn label(&self, label: Label) -> Style {
        label.class().map_or(Style::new(), |class| self.class(class))
    }
}
