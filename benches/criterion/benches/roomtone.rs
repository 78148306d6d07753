//! Every case of the catalogue, with the peers that need only Rust beside the ones that they can do.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use criterion::Criterion;
use roomtone_benches::kira::Kira;
use roomtone_benches::{fastest, fft_convolver};
use roomtone_workloads::{Convolution, Group, Setup, Style, Voices, Workload, catalogue, timing};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .configure_from_args();

    for case in catalogue() {
        add(&mut criterion, &format!("{}/roomtone", case.name), || case.build(case.setup));
        if case.group == Group::Scene {
            let name = format!("{}/roomtone-2-threads", case.name);
            add(&mut criterion, &name, || case.build(Setup { threads: 2, ..case.setup }));
        }
    }
    add(&mut criterion, "convolve/1x3s/512/fft-convolver", || {
        let work = Convolution::new(1, 3.0, 512);
        let (_, build) = fastest(fft_convolver::candidates(&work), fft_convolver::cycle(&work))?;
        Ok(work.filled(build()?))
    });
    add(&mut criterion, "voices/1024/cubic/kira", || {
        Ok(Box::new(Kira::new(&Voices::new(1_024, Style::Cubic), Setup::default())?))
    });
    criterion.final_summary();
}

/// Workloads are built when first used, so that a filter skips the cost of the rest.
fn add(criterion: &mut Criterion, name: &str, build: impl Fn() -> Result<Box<dyn Workload>>) {
    let mut built = None;
    let build = || build().expect("the workload builds");
    if name.starts_with("kernel/") || name.starts_with("convolve/") {
        criterion.bench_function(name, |bencher| {
            let workload = built.get_or_insert_with(build);
            bencher.iter(|| black_box(workload.render()).len());
        });
        return;
    }
    // An engine's two halves must run in turn, whichever is being timed.
    for part in ["render", "update"] {
        criterion.bench_function(&format!("{name}/{part}"), |bencher| {
            let workload = built.get_or_insert_with(build);
            bencher.iter_custom(|blocks| {
                let timing = timing::hot(&mut **workload, Duration::ZERO, blocks as usize);
                if part == "render" { timing.renders } else { timing.updates }.iter().sum()
            });
        });
    }
}
