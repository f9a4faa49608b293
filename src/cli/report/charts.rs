//! The report's charts, as SVG. They hold dates and numbers, and none of the posts' text.

use anyhow::Result;
use plotters::prelude::*;

use crate::report::{Period, Timeline};
use crate::text::display::thousands;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [(u8, u8, u8); 9] = [
    (213, 94, 0),
    (140, 140, 140),
    (0, 114, 178),
    (204, 121, 167),
    (0, 158, 115),
    (230, 159, 0),
    (86, 180, 233),
    (0, 0, 0),
    (150, 140, 20),
];
const INK: RGBColor = RGBColor(70, 70, 70);

pub fn css_colour(class: usize) -> String {
    format!("rgb{:?}", colour(class).rgb())
}

/// Each time that the colours run out, they come again paler.
fn colour(class: usize) -> RGBColor {
    let (red, green, blue) = COLOURS[class % COLOURS.len()];
    let strength = 0.55f64.powi((class / COLOURS.len() % 3) as i32);
    let pale = |value: u8| 255 - (f64::from(255 - value) * strength) as u8;
    RGBColor(pale(red), pale(green), pale(blue))
}

/// Each class's share and its band above, and the number of posts below.
pub fn over_time(timeline: &Timeline, classes: usize, width: u32) -> Result<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (width, 340)).into_drawing_area();
        let (above, below) = page.split_vertically(230);
        let periods = &timeline.periods;
        let span = -0.5..periods.len() as f64 - 0.5;
        let font = ("sans-serif", 16).into_font().color(&INK);

        let mut shares = ChartBuilder::on(&above)
            .margin(10)
            .margin_right(30)
            .y_label_area_size(46)
            .build_cartesian_2d(span.clone(), 0.0..100.0)?;
        let mut mesh = shares.configure_mesh();
        mesh.disable_x_mesh()
            .max_light_lines(0)
            .y_labels(6)
            .label_style(font.clone())
            .axis_style(TRANSPARENT)
            .y_label_formatter(&|share| format!("{share:.0}%"))
            .draw()?;
        for class in 0..classes {
            let share = |(at, period): (usize, &Period)| {
                Some((at as f64, period.figures.of_class.get(class)?.map(|share| 100.0 * share)))
            };
            let of_periods = Vec::from_iter(periods.iter().enumerate().filter_map(share));
            let bounds = Vec::from_iter(of_periods.iter().filter_map(|&(at, share)| Some((at, share.bounds()?))));
            // A band stops where a period has no interval.
            let bands = bounds.chunk_by(|a, b| b.0 - a.0 < 1.5).map(|run| {
                let outline = run
                    .iter()
                    .map(|&(at, (low, _))| (at, low))
                    .chain(run.iter().rev().map(|&(at, (_, high))| (at, high)));
                Polygon::new(Vec::from_iter(outline), colour(class).mix(0.15))
            });
            shares.draw_series(bands)?;
            let points = of_periods.iter().map(|&(at, share)| (at, share.estimate));
            shares.draw_series(LineSeries::new(points, colour(class).filled().stroke_width(2)).point_size(2))?;
        }

        let most = periods.iter().map(|period| period.figures.posts).max().unwrap_or(1);
        let mut posts = ChartBuilder::on(&below)
            .margin(10)
            .margin_right(30)
            .y_label_area_size(46)
            .x_label_area_size(24)
            .build_cartesian_2d(span, 0..most)?;
        let name = |at: &f64| {
            periods
                .get(*at as usize)
                .filter(|_| at.fract() == 0.0)
                .map_or(String::new(), |period| timeline.name(period))
        };
        let mut mesh = posts.configure_mesh();
        mesh.disable_mesh()
            .y_labels(3)
            .x_labels((width as usize / 120).min(periods.len()))
            .label_style(font)
            .axis_style(INK.mix(0.3));
        mesh.x_label_formatter(&name).y_label_formatter(&|posts| thousands(*posts)).draw()?;
        let bar = |(at, posts): (usize, usize)| {
            Rectangle::new([(at as f64 - 0.4, 0), (at as f64 + 0.4, posts)], INK.mix(0.25).filled())
        };
        posts.draw_series(periods.iter().map(|period| period.figures.posts).enumerate().map(bar))?;
        page.present()?;
    }
    Ok(svg)
}
