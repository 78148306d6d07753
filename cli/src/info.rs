//! `roomtone info`.

use anyhow::Result;
use roomtone::Tier;

use crate::engine_args::count;
use crate::machine::Machine;
use crate::output::say;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Answer as if there were this many physical cores
    #[arg(long, value_parser = count(1..=65_536))]
    cores: Option<usize>,
}

pub fn run(args: Args) -> Result<()> {
    let mut machine = Machine::detect();
    machine.cores = args.cores.unwrap_or(machine.cores);
    let tier = Tier::for_cores(machine.cores).name();
    if args.json {
        let mut json = serde_json::to_value(&machine)?;
        json["tier"] = tier.into();
        say(format!("{json:#}"));
    } else {
        say(format!("CPU    {}", machine.cpu));
        say(format!("caches {}", machine.describe_caches()));
        say(format!("cores  {} physical, usable", machine.cores));
        say(format!("SIMD   {} (default {})", machine.simd.join(", "), machine.default_simd));
        say(format!("tier   {tier}"));
    }
    Ok(())
}
