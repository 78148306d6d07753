//! `roomtone bench`.

pub mod compare;
mod page;
mod results;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use roomtone::Simd;
use roomtone_workloads::{Case, Group, Setup, build, catalogue, is_selected, timing};

use crate::engine_args::count;
use crate::machine::Machine;
use crate::output::{Output, say};
use results::{Measurement, Pacing, Results};

/// Hot loops end on a multiple of this, which spans the convolver's uneven blocks.
const CYCLE: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    /// Run only the benchmarks whose names contain one of these
    #[arg(value_name = "NAME")]
    filters: Vec<String>,
    /// Also write the results here, for `roomtone compare`
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// List the benchmarks and stop
    #[arg(long, conflicts_with = "json")]
    list: bool,
    /// Use only this back end [default: all for kernels, the widest for scenes]
    #[arg(long)]
    simd: Option<Simd>,
    /// Run scenes on only this many threads [default: one, and then the usable cores]
    #[arg(long, value_parser = count(1..=256))]
    threads: Option<usize>,
    /// Time only hot loops, or only blocks paced in real time [default: both]
    #[arg(long)]
    pacing: Option<Pacing>,
    /// Time each for this long [default: 100 for kernels, 250 for scenes, 1200 paced]
    #[arg(long, value_parser = count(1..=60_000))]
    millis: Option<usize>,
}

pub fn run(args: Args) -> Result<()> {
    let mut cases = catalogue();
    for filter in &args.filters {
        let is_known = cases.iter().any(|case| case.name.contains(filter));
        ensure!(is_known, "no benchmark has {filter:?} in its name; --list shows them");
    }
    cases.retain(|case| is_selected(&case.name, &args.filters));
    if args.list {
        cases.iter().for_each(|case| say(&case.name));
        return Ok(());
    }
    let output =
        args.json.as_ref().map(|path| Output::create(path, &[] as &[PathBuf])).transpose()?;
    let is_quiet = output.as_ref().is_some_and(|output| !output.is_file());
    let tell = |text: String| if is_quiet { eprintln!("{text}") } else { say(text) };
    if build::DEBUG {
        eprintln!("warning: this is a debug build; build with --release for figures that count");
    }

    let mut results = Results::new(Machine::detect());
    tell(format!("{}\n\nTimes are microseconds for one block.\n{}", results.describe(), heading()));
    for case in &cases {
        for (setup, pacing) in args.runs(case, results.machine.cores) {
            crate::interrupt::check()?;
            let measurement =
                args.measure(case, setup, pacing).with_context(|| case.name.clone())?;
            tell(line(&measurement));
            results.results.push(measurement);
        }
    }
    let Some(mut output) = output else { return Ok(()) };
    output.write((serde_json::to_string_pretty(&results)? + "\n").as_bytes())?;
    output.commit()
}

impl Args {
    /// The ways in which to run a case.
    fn runs(&self, case: &Case, cores: usize) -> Vec<(Setup, Pacing)> {
        let chosen = Setup { simd: self.simd.unwrap_or_default(), ..case.setup };
        let mut setups: Vec<_> = match (case.group, self.simd, self.threads) {
            (Group::Kernel, None, _) => {
                Simd::available().map(|simd| Setup { simd, ..chosen }).collect()
            }
            (Group::Kernel, Some(_), _) => vec![chosen],
            (Group::Scene, _, Some(threads)) => vec![Setup { threads, ..chosen }],
            (Group::Scene, _, None) => vec![chosen, Setup { threads: cores, ..chosen }],
        };
        setups.dedup_by_key(|setup| (setup.simd.name(), setup.threads));
        let is_wanted = |(setup, pacing): &(Setup, Pacing)| match (self.pacing, pacing) {
            (Some(only), _) => {
                only == *pacing && (only == Pacing::Hot || setup.simd == chosen.simd)
            }
            (None, Pacing::Hot) => true,
            (None, Pacing::Paced) => case.is_paced && setup.simd == chosen.simd,
        };
        let each = |pacing| setups.iter().map(move |&setup| (setup, pacing));
        each(Pacing::Hot).chain(each(Pacing::Paced)).filter(is_wanted).collect()
    }

    fn measure(&self, case: &Case, setup: Setup, pacing: Pacing) -> Result<Measurement> {
        let millis = |default| Duration::from_millis(self.millis.unwrap_or(default) as u64);
        // Tracing tells a worker's jobs from its waiting.
        let trace_jobs = pacing == Pacing::Paced && setup.threads > 1;
        let workload = &mut *case.build(Setup { trace_jobs, ..setup })?;
        let timing = match (pacing, case.group) {
            (Pacing::Hot, Group::Kernel) => timing::hot(workload, millis(100), CYCLE),
            (Pacing::Hot, Group::Scene) => timing::hot(workload, millis(250), CYCLE),
            (Pacing::Paced, _) => timing::paced(workload, millis(1_200), setup.period()),
        };
        Ok(Measurement::new(case, setup, pacing, &timing))
    }
}

fn heading() -> String {
    format!("{:<58}{:>9}{:>9}{:>9}{:>9}", "", "mean", "p99", "max", "update")
}

fn line(it: &Measurement) -> String {
    let update =
        it.update.as_ref().map_or(String::new(), |update| format!("{:.1}", update.mean_us));
    let (label, render) = (format!("{:<35}{}", it.name, it.variant()), &it.render);
    format!(
        "{label:<58}{:>9.2}{:>9.1}{:>9.1}{update:>9}  {}",
        render.mean_us,
        render.p99_us,
        render.max_us,
        it.meaning()
    )
}
