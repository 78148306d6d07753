//! `roomtone info`.

use anyhow::Result;
use roomtone::{Simd, Tier};
use serde_json::json;

use crate::engine_args::count;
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
    let cores = args.cores.unwrap_or_else(roomtone::usable_cores);
    let (cpu, tier, default) = (cpu_name(), Tier::for_cores(cores).name(), Simd::default().name());
    let simd: Vec<_> = Simd::available().map(Simd::name).collect();
    if args.json {
        say(format!(
            "{:#}",
            json!({ "cpu": cpu, "cores": cores, "simd": simd, "default_simd": default, "tier": tier })
        ));
    } else {
        say(format!(
            "CPU    {cpu}\ncores  {cores} physical, usable\nSIMD   {} (default {default})\ntier   {tier}",
            simd.join(", ")
        ));
    }
    Ok(())
}

fn cpu_name() -> String {
    std::env::consts::ARCH.into()
}
