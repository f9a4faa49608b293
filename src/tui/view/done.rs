//! With no post to show: what has been achieved, and what to do next.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::widgets::{Padding, Paragraph};

use super::widgets::panel;
use crate::label::Source;
use crate::review::session::Mode;
use crate::store::Reason;
use crate::text::display::{count, thousands};
use crate::tui::app::App;
use crate::tui::wrap::wrap;

pub fn draw(app: &App, frame: &mut Frame, area: Rect) {
    let (title, text) = if app.session.is_retraining() {
        ("Retraining", "Looking for more close calls…".into())
    } else {
        summary(app)
    };
    let block = panel(title).padding(Padding::symmetric(2, u16::from(area.height >= 12)));
    frame.render_widget(Paragraph::new(wrap(&text, &[], block.inner(area).width.into())).block(block), area);
}

fn summary(app: &App) -> (&'static str, String) {
    match app.session.mode() {
        Mode::Blind { posts, passed, .. } if *passed < posts.len() => return ("Nearly done", "Another pane has the posts that are left. If it closes, they come here.\nOr continue with the close calls.".into()),
        Mode::Blind { reason: Reason::Audit, .. } => return ("The audit is done", "For shares with intervals, quit and run: closecall report -o report.html\nOr continue with the close calls.".into()),
        Mode::Blind { .. } => return ("No posts wait for your second opinion", "`closecall status` shows the agreement, and Browse lists the disagreements.\nOr continue with the close calls.".into()),
        Mode::Hunt(_) => return ("The hunt is over", "No queued post is left to offer.\nContinue with the close calls.".into()),
        Mode::Queue { .. } => {}
    }
    let counts = app.session.counts();
    if counts.posts == 0 && !app.session.project().question().is_first() {
        return (
            "No posts",
            "This question applies to no post yet. It will when the first has given some its label.".into(),
        );
    }
    let sources = [
        (Source::Human, "decided by people"),
        (Source::Imported, "labelled in their file"),
        (Source::Duplicate, "covered by a duplicate"),
        (Source::Model, "labelled by the model"),
    ];
    let mut text = String::from("Every post has a label:\n");
    for (source, how) in sources.into_iter().filter(|&(source, _)| counts.of(source) > 0) {
        text += &format!("{:>12} {how}\n", thousands(counts.of(source)));
    }
    match counts.accuracy_interval() {
        _ if counts.unread() == 0 => {}
        Some((low, high)) => {
            text += &format!("Going by your reviews, {:.0}% to {:.0}% are right.\n", 100.0 * low, 100.0 * high)
        }
        None => text += "How many are right is not known yet. An audit would measure it.\n",
    }
    text += "\nTo save them, quit and run: closecall export -o labelled.csv\n";
    if counts.close_calls > 0 {
        let left = count(counts.close_calls, "close call");
        return (
            "Only skipped posts are left",
            text + &format!("Or continue with the {left} that were skipped, or that another pane has open."),
        );
    } else if counts.of(Source::Model) > 0 {
        text += "Or continue with the posts that the model is surer of.";
    } else if counts.of(Source::Human) == 0 {
        text += "To review posts that came with labels, import their file again with --ignore-labels.";
    }
    ("No close calls left", text)
}
