//! Times Roomtone side by side with other audio libraries. See `docs/benchmarks.md`.

#[macro_use]
mod foreign;

mod chart;
mod check;
mod contests;
mod openal;
mod race;
mod table;
mod zita;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use roomtone::Simd;
use roomtone_workloads::{Setup, build, is_selected};

use contests::{Suite, Venue};
use openal::OpenAl;

/// Times Roomtone side by side with other audio libraries, and prints a Markdown table.
#[derive(Parser)]
struct Args {
    /// Run only the contests whose names contain one of these
    #[arg(value_name = "NAME")]
    filters: Vec<String>,
    /// The suites to run [default: targets, or all if names are given]
    #[arg(long, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// List the contests and stop
    #[arg(long)]
    list: bool,
    /// Roomtone's SIMD back end
    #[arg(long, default_value = "auto")]
    simd: Simd,
    /// The turns that each contestant takes
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Also write a chart of the ratios
    #[arg(long, value_name = "FILE.svg")]
    svg: Option<PathBuf>,
    /// OpenAL Soft's shared library
    #[arg(long, env = "ROOMTONE_OPENAL", default_value = "libopenal.so.1")]
    openal: PathBuf,
    /// A folder whose `ir` folder holds measured rooms as WAV files
    #[arg(long, env = "ROOMTONE_TEST_DATA")]
    data: Option<PathBuf>,
    /// The `roomtone` program [default: a release build of this checkout]
    #[arg(long, env = "ROOMTONE_BIN")]
    roomtone: Option<PathBuf>,
}

fn main() -> Result<()> {
    let mut args = Args::parse();
    if args.suite.is_empty() && args.filters.is_empty() && !args.list {
        args.suite.push(Suite::Targets);
    }
    let mut contests = contests::all();
    contests.retain(|it| {
        (args.suite.is_empty() || args.suite.contains(&it.suite))
            && is_selected(&it.name, &args.filters)
    });
    ensure!(!contests.is_empty(), "no contest has such a name; --list shows them");
    if args.list {
        contests.iter().for_each(|contest| println!("{}", contest.name));
        return Ok(());
    }
    if build::DEBUG {
        eprintln!("warning: this is a debug build; build with --release for figures that count");
    }
    let venue = Venue {
        setup: Setup { simd: args.simd, ..Setup::default() },
        rounds: args.rounds.into(),
        #[allow(unsafe_code)]
        // SAFETY: No thread has been started, and the user names the library as OpenAL Soft.
        openal: unsafe { OpenAl::load(&args.openal) },
        data: args.data,
        roomtone: args.roomtone,
    };

    let (start, mut rows, mut failures) = (Instant::now(), Vec::new(), 0);
    println!("Back end {}, {} cores, {}.\n", args.simd, roomtone::usable_cores(), build::RUSTC);
    println!("{}", table::HEADING);
    for contest in &contests {
        match (contest.run)(&contest.name, &venue) {
            Ok(results) => rows.extend(results.into_iter().inspect(|row| println!("{row}"))),
            Err(error) => {
                let error = format!("{error:#}").replace(['\n', '|'], " ");
                println!("| {} | | not measured: {error} | | | | | |", contest.name);
                failures += 1;
            }
        }
    }
    let reached = rows.iter().filter(|row| row.reaches(row.figures().1)).count();
    println!(
        "\n{reached} of {} rows reach their bar. It took {:.0?}.",
        rows.len(),
        start.elapsed()
    );
    if let Some(path) = args.svg {
        std::fs::write(&path, chart::render(&rows))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    ensure!(failures == 0, "{failures} contests could not be measured");
    Ok(())
}
