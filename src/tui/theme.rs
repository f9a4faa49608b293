//! Colours. They are of middle brightness, so they suit light and dark terminals alike, and
//! none carries a meaning that the text does not.

use ratatui::style::{Color, Style};

use crate::label::{Label, MOST_LABELS};

pub struct Theme {
    /// Negative against positive is orange against blue, which colour-blind readers can tell apart.
    classes: [Color; MOST_LABELS],
}

impl Default for Theme {
    fn default() -> Self {
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let classes = [166, 244, 32, 133, 36, 136, 168, 64, 99]
            .map(|index| if has_colour { Color::Indexed(index) } else { Color::Reset });
        Theme { classes }
    }
}

impl Theme {
    pub const FAINT: Style = Style::new().dim();
    pub const STRONG: Style = Style::new().bold();

    pub fn class(&self, class: usize) -> Style {
        Style::new().fg(self.classes[class])
    }

    pub fn label(&self, label: Label) -> Style {
        label.class().map_or(Style::new(), |class| self.class(class))
    }
}
