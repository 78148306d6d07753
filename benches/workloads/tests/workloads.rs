//! The workloads do the work that they are named for.

use std::time::Duration;

use roomtone::{Simd, Tier};
use roomtone_workloads::replay::{Block, Job};
use roomtone_workloads::{Convolution, Setup, catalogue, house};

#[test]
fn every_case_has_its_own_name_and_makes_sound() {
    let mut names = std::collections::HashSet::new();
    for case in catalogue() {
        assert!(names.insert(case.name.clone()), "{} is there twice", case.name);
        let mut workload =
            case.build(case.setup).unwrap_or_else(|it| panic!("{}: {it}", case.name));
        let output = workload.step();
        assert!(output.iter().all(|sample| sample.is_finite()), "{}", case.name);
        assert!(output.iter().any(|sample| sample.abs() > 1e-4), "{} is silent", case.name);
    }
}

#[test]
fn each_instance_convolves_its_own_input_with_its_own_response() {
    let work = Convolution::new(3, 0.001, 64).in_odd_calls();
    assert_ne!(work.responses[0], work.responses[1]);
    let (mut inputs, mut workload) = (work.inputs(), work.roomtone(Simd::default(), None).unwrap());
    let blocks = inputs.advance().chunks(64).zip(workload.render().chunks(64));
    for ((input, output), taps) in blocks.zip(&work.responses) {
        let last: f32 = input.iter().rev().zip(taps).map(|(sample, tap)| sample * tap).sum();
        assert!((output[63] - last).abs() < 1e-5);
    }
}

#[test]
fn a_replay_keeps_to_the_graph_and_the_threads() {
    let micros = Duration::from_micros;
    let job =
        |time, waited_for: &[usize]| Job { duration: micros(time), waited_for: waited_for.into() };
    let jobs = vec![job(10, &[]), job(30, &[0]), job(20, &[0]), job(20, &[0]), job(5, &[1, 2, 3])];
    let block = Block { jobs, serial: micros(1) };
    assert_eq!(
        [1, 2, 3, 16].map(|threads| block.replay(threads, micros(0))),
        [86, 56, 46, 46].map(micros)
    );
    assert_eq!(block.replay(16, micros(1_000)), micros(86));
}

#[test]
fn every_recorded_job_leads_to_the_output() {
    let mut scene = house(Tier::Better, Setup { trace_jobs: true, ..Setup::default() }).unwrap();
    let jobs = Block::record(&mut scene).jobs;
    assert!(jobs.len() > 8);
    for index in 0..jobs.len() - 1 {
        assert!(
            jobs.iter().any(|job| job.waited_for.contains(&index)),
            "nothing waits for {index}"
        );
    }
    let batches = jobs.iter().filter(|job| job.waited_for.is_empty()).count();
    let chained = jobs.iter().filter(|job| job.waited_for.len() > batches).count();
    assert!(chained > 2 && chained < jobs.len() - batches, "rooms chain, but not all of them");
}
