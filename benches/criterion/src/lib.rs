//! Roomtone's workloads on the peers that need only Rust.
#![forbid(unsafe_code)]

pub mod fft_convolver;
pub mod kira;

use roomtone_workloads::Workload;

/// One way of setting a peer up: a description, and how to build it.
pub type Candidate<'a> = (String, Box<dyn Fn() -> anyhow::Result<Box<dyn Workload>> + 'a>);

/// Tries each candidate for a multiple of `cycle` blocks, and returns the one that took the least
/// CPU time.
///
/// # Errors
/// If there are none, or one cannot be built.
pub fn fastest(candidates: Vec<Candidate<'_>>, cycle: usize) -> anyhow::Result<Candidate<'_>> {
    let mut timed = Vec::new();
    for candidate in candidates {
        let mut workload = candidate.1()?;
        let trial = |_| {
            let duration = std::time::Duration::from_millis(5);
            let timing = roomtone_workloads::timing::hot(&mut *workload, duration, cycle);
            timing.per_block_us(timing.cpu)
        };
        // The first trial is not typical: a tail's work has yet to come round.
        timed.push(((0..3).map(trial).skip(1).fold(f64::MAX, f64::min), candidate));
    }
    let best = timed.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, candidate)| candidate).ok_or_else(|| anyhow::anyhow!("it cannot do this work"))
}
