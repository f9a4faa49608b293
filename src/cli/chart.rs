//! A chart as plain lines, for commands that print one and go.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::symbols::Marker;
use ratatui::widgets::{Axis, Chart, Dataset, GraphType, Widget};

use crate::text::display::thousands;

/// One for each curve, so that they can be told apart without colour.
pub const MARKS: [char; 9] = ['•', '+', 'x', 'o', '*', '#', '=', '~', '%'];

/// Curves of a share, from 0 to 1, against a count.
pub fn curves(curves: &[Vec<(f64, f64)>], counted: &str) -> String {
    let points = || curves.iter().flatten();
    let most = points().fold(1.0, |most: f64, point| most.max(point.0));
    let lowest = (points().fold(0.9, |lowest: f64, point| lowest.min(point.1)) * 10.0).floor() / 10.0;
    let datasets = curves
        .iter()
        .zip(MARKS.iter().cycle())
        .map(|(curve, &mark)| Dataset::default().data(curve).marker(Marker::Custom(mark)).graph_type(GraphType::Line));
    let counts = [0.0, most / 2.0, most].map(|count| thousands(count as usize));
    let shares = [lowest, (lowest + 1.0) / 2.0, 1.0].map(|share| format!("{:.0}%", 100.0 * share));
    let chart = Chart::new(Vec::from_iter(datasets).into_iter().rev().collect())
        .x_axis(Axis::default().title(counted).bounds([0.0, most]).labels(counts))
        .y_axis(Axis::default().title("right").bounds([lowest, 1.0]).labels(shares));
    let mut buffer = Buffer::empty(Rect::new(0, 0, 72, 19));
    chart.render(buffer.area, &mut buffer);
    let line = |cells: &[ratatui::buffer::Cell]| {
        String::from_iter(cells.iter().map(|cell| cell.symbol())).trim_end().to_owned() + "\n"
    };
    buffer.content.chunks(buffer.area.width.into()).map(line).collect()
}
