//! A bar chart of how many times faster Roomtone is, as SVG.

use crate::table::{Goal, Row};

const LEFT: f64 = 400.0;
const PLOT: f64 = 420.0;
const LINE: usize = 20;

/// Bars grow from 1x on a logarithmic scale, so that slower points left.
pub fn render(rows: &[Row]) -> String {
    let rows: Vec<_> = rows.iter().filter(|row| matches!(row.goal, Goal::Faster(..))).collect();
    let marks = rows.iter().flat_map(|row| [row.figures().0, row.figures().1]).map(f64::log2);
    let (least, most) = marks.fold((0f64, 1f64), |(least, most), it| (least.min(it), most.max(it)));
    let (least, most) = (least.floor(), most.ceil());
    let x = |ratio: f64| LEFT + PLOT * (ratio.log2() - least) / (most - least);
    let (width, bottom) = (LEFT + PLOT + 60.0, 40 + LINE * rows.len());
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {}' width='{width}' font-family='sans-serif' font-size='12' fill='#222'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='10' y='22' font-size='14' font-weight='bold'>How many times faster Roomtone is. The tick is the bar to reach.</text>\n",
        bottom + 26
    );
    for ratio in (least as i32..=most as i32).map(|octave| 2f64.powi(octave)) {
        let (x, y) = (x(ratio), bottom + 16);
        svg += &format!(
            "<path d='M{x:.1} 36V{bottom}' stroke='#ddd'/><text x='{x:.1}' y='{y}' text-anchor='middle'>{ratio}x</text>\n"
        );
    }
    for (top, row) in (40..).step_by(LINE).zip(rows) {
        let (ratio, bar, _) = row.figures();
        let (from, to) = (x(ratio.min(1.0)), x(ratio.max(1.0)));
        let peer = row.against.split(" (").next().unwrap_or_default();
        let label = format!("{} against {peer}", row.name);
        let colour = if row.reaches(bar) { "#2a7fd4" } else { "#e08a2e" };
        svg += &format!(
            "<text x='{}' y='{y}' text-anchor='end'>{}</text>\
             <rect x='{from:.1}' y='{top}' width='{:.1}' height='14' fill='{colour}'/>\
             <path d='M{:.1} {top}v14' stroke='#222' stroke-width='2'/>\
             <text x='{:.1}' y='{y}'>{ratio:.2}x</text>\n",
            LEFT - 8.0,
            html_escape::encode_text(&label),
            to - from,
            x(bar),
            to.max(x(bar)) + 6.0,
            y = top + 11,
        );
    }
    svg + "</svg>\n"
}
