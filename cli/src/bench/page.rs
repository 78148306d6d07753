//! The page that `roomtone compare` writes: a bar chart for each benchmark.

use super::compare::{Column, Row, overall};
use super::results::Times;
use crate::html::{Page, escape};

const COLOURS: [&str; 5] = ["blue", "amber", "green", "violet", "red"];

pub fn render(columns: &[Column], rows: &[Row]) -> String {
    let tiles: String =
        columns.iter().enumerate().map(|(index, it)| tile(index, it, rows)).collect();
    let mut body = format!("<div class=\"tiles\">{tiles}</div>\n");
    let mut groups = Vec::new();
    for row in rows {
        if !groups.contains(&group(row)) {
            groups.push(group(row));
        }
    }
    for name in groups {
        let charts = |is_default| -> String {
            let rows = rows.iter().filter(|row| group(row) == name && row.is_default == is_default);
            rows.map(chart).collect()
        };
        body += &format!(
            "<section><h2>{}</h2><div class=\"charts\">{}</div>",
            escape(name),
            charts(true)
        );
        let named = charts(false);
        if !named.is_empty() {
            body += &format!(
                "<details><summary>Other back ends</summary><div class=\"charts\">{named}</div></details>"
            );
        }
        body += "</section>\n";
    }
    let subtitle = "Time for one block: shorter is faster. The solid bar is the mean and the faint one the 99th percentile.";
    let style = include_str!("page.css");
    Page { title: "Roomtone benchmarks", subtitle, style, body: &body, ..Page::default() }.render()
}

fn group<'a>(row: &Row<'a>) -> &'a str {
    row.name.split_once('/').map_or(row.name, |(group, _)| group)
}

fn colour(column: usize) -> String {
    format!("color: var(--{})", COLOURS[column % COLOURS.len()])
}

fn tile(column: usize, (name, file): &Column, rows: &[Row]) -> String {
    let speed = match overall(rows, column) {
        _ if column == 0 => "the baseline".into(),
        Some((speed, count)) => format!("{speed:.2}× as fast, over {count} results"),
        None => "nothing in common with the first".into(),
    };
    format!(
        "<div class=\"tile\"><b style=\"{}\">{}. {}</b><b>{speed}</b>{}</div>",
        colour(column),
        column + 1,
        escape(name),
        escape(&file.describe())
    )
}

fn chart(row: &Row) -> String {
    let longest =
        row.cells.iter().flatten().map(|it| it.mean_us.max(it.p99_us)).fold(0.0, f64::max);
    let bar = |(column, cell): (usize, &Option<&Times>)| {
        let start =
            format!("<div class=\"bar\" style=\"{}\"><span>{}</span>", colour(column), column + 1);
        let Some(Times { mean_us, p99_us, max_us }) = cell else {
            return start + "<span class=\"note\">not measured</span></div>";
        };
        let speed = row.speed(column).filter(|_| column > 0);
        format!(
            "{start}<span class=\"track\" title=\"p99 {p99_us:.1} µs, max {max_us:.1} µs\">\
             <i style=\"width: {:.1}%\"></i><i style=\"width: {:.1}%\"></i></span>\
             <span class=\"number\">{mean_us:.2} µs</span><span class=\"number\">{}</span></div>",
            100.0 * p99_us / longest,
            100.0 * mean_us / longest,
            speed.map_or(String::new(), |speed| format!("{speed:.2}×"))
        )
    };
    format!(
        "<figure><figcaption>{} <span class=\"note\">{}</span></figcaption>{}</figure>\n",
        escape(row.name),
        escape(&row.variant),
        row.cells.iter().enumerate().map(bar).collect::<String>()
    )
}
