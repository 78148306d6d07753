//! `roomtone compare`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::results::{Measurement, Pacing, Results, Times};
use crate::output::{Output, say};

#[derive(clap::Args)]
pub struct Args {
    /// Files from `roomtone bench --json`. Speeds are relative to the first
    #[arg(required = true, value_name = "FILE.json")]
    files: Vec<PathBuf>,
    /// Also write a page with charts
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
}

/// A file, and the name that it goes by.
pub type Column = (String, Results);

/// One benchmark, run one way, in each file that has it.
pub struct Row<'a> {
    pub name: &'a str,
    pub variant: String,
    /// Whether it is on each machine's own default back end, not on one that is named.
    pub is_default: bool,
    pub cells: Vec<Option<&'a Times>>,
}

impl Row<'_> {
    /// How many times faster a file's mean is than the first file's.
    pub fn speed(&self, column: usize) -> Option<f64> {
        Some(self.cells[0]?.mean_us / self.cells[column]?.mean_us)
    }
}

pub fn run(args: Args) -> Result<()> {
    let read = |path: &PathBuf| Ok((path.display().to_string(), Results::read(path)?));
    let columns: Vec<Column> = args.files.iter().map(read).collect::<Result<_>>()?;
    let rows = line_up(&columns);
    let mut is_quiet = false;
    if let Some(path) = &args.output {
        let mut output = Output::create(path, &args.files)?;
        output.write(super::page::render(&columns, &rows).as_bytes())?;
        is_quiet = !output.is_file();
        output.commit()?;
    }
    if !is_quiet {
        // A control character from a file could drive the terminal.
        table(&columns, &rows).iter().for_each(|line| say(line.replace(char::is_control, " ")));
    }
    Ok(())
}

/// CPUs differ in their widest back end and their cores, so those are lined up by role. Back ends
/// also get a row by name, unless that would only repeat the default's.
fn line_up(columns: &[Column]) -> Vec<Row<'_>> {
    let (mut rows, mut places) = (Vec::new(), HashMap::new());
    for (column, (_, file)) in columns.iter().enumerate() {
        for it in &file.results {
            let is_default = it.simd == file.machine.default_simd;
            let is_narrower = |(_, file): &Column| {
                file.machine.default_simd != it.simd && file.machine.simd.contains(&it.simd)
            };
            let by_name = !is_default || columns.iter().any(is_narrower);
            let back_ends = [is_default.then_some(None), by_name.then_some(Some(&*it.simd))];
            for simd in back_ends.into_iter().flatten() {
                for (part, times) in
                    [(None, Some(&it.render)), (Some("update"), it.update.as_ref())]
                {
                    let Some(times) = times else { continue };
                    let variant = variant(it, file.machine.cores, simd, part);
                    let place = *places.entry((&it.name, variant.clone())).or_insert_with(|| {
                        let cells = vec![None; columns.len()];
                        rows.push(Row {
                            name: &it.name,
                            variant,
                            is_default: simd.is_none(),
                            cells,
                        });
                        rows.len() - 1
                    });
                    rows[place].cells[column] = Some(times);
                }
            }
        }
    }
    rows
}

fn variant(it: &Measurement, cores: usize, simd: Option<&str>, part: Option<&str>) -> String {
    let threads =
        if it.threads == cores { "all cores".into() } else { format!("{} threads", it.threads) };
    let threads = (it.threads > 1).then_some(&*threads);
    let words = [simd, threads, (it.pacing == Pacing::Paced).then_some("paced"), part];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The geometric mean of a file's speeds on its default back end, and how many went into it.
pub fn overall(rows: &[Row], column: usize) -> Option<(f64, usize)> {
    let speeds = rows.iter().filter(|row| row.is_default).filter_map(|row| row.speed(column));
    let (sum, count) = speeds.fold((0.0, 0), |(sum, count), speed| (sum + speed.ln(), count + 1));
    (count > 0).then(|| ((sum / count as f64).exp(), count))
}

fn table(columns: &[Column], rows: &[Row]) -> Vec<String> {
    let (mut lines, mut heading) = (Vec::new(), format!("{:<60}", ""));
    for (number, (name, file)) in (1..).zip(columns) {
        lines.push(format!("[{number}] {name}: {}", file.describe()));
        heading += &format!("{:>12}{:>10}{:>8}", format!("[{number}] mean"), "p99", "speed");
    }
    lines.extend([String::new(), "Times are microseconds for one block.".into(), heading]);
    let times = |speed: Option<f64>| speed.map_or("-".into(), |speed| format!("{speed:.2}x"));
    for row in rows {
        let cell = |(column, cell): (usize, &Option<&Times>)| match cell {
            Some(it) => {
                format!("{:>12.2}{:>10.1}{:>8}", it.mean_us, it.p99_us, times(row.speed(column)))
            }
            None => format!("{:>12}{:>10}{:>8}", "-", "-", "-"),
        };
        let cells: String = row.cells.iter().enumerate().map(cell).collect();
        lines.push(format!("{:<35}{:<25}{cells}", row.name, row.variant));
    }
    let mean = |column| format!("{:>30}", times(overall(rows, column).map(|(speed, _)| speed)));
    let means: String = (0..columns.len()).map(mean).collect();
    lines.push(format!("{:<60}{means}", "geometric mean, on the default back ends"));
    lines
}
