//! What the modules share.

use roomtone_kernels::testkit::signals::calls;
use roomtone_kernels::{Convolver, ImpulseResponse, ResponseOptions, Simd};

pub const RATE: u32 = 48_000;
pub const SECOND: usize = RATE as usize;
pub const EXACT_DB: f64 = -120.0;
pub const CLICK_DB: f64 = -60.0;
pub const UNEVEN_CALLS: [usize; 7] = [1, 300, 0, 17, 1_100, 64, 5];
pub const BROKEN: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX];

/// Asserts that a figure is at most a limit. `--nocapture` shows every figure.
macro_rules! at_most {
    ($figure:expr, $limit:expr, $($what:tt)+) => {{
        let (figure, limit, what): (f64, f64, _) = ($figure, $limit, format!($($what)+));
        println!("{what}: {figure:.3} (limit {limit})");
        assert!(figure <= limit, "{what}: {figure} is over {limit}");
    }};
}
pub(crate) use at_most;

/// Each back end, with lengths round every vector width, at offsets from a cache line.
pub fn sweep() -> impl Iterator<Item = (Simd, usize, usize)> {
    let lengths = || (0..=35).chain([63, 64, 65, 1_023, 1_025]);
    Simd::available().flat_map(move |simd| {
        lengths().flat_map(move |len| [0, 1, 3, 8, 15].map(|offset| (simd, len, offset)))
    })
}

/// Hands `body` a copy of `samples` that is `offset` past a cache line, and returns what it left.
/// The sentinels round it must survive, and are loud enough to show if they are read.
pub fn guarded(samples: &[f32], offset: usize, body: impl FnOnce(&mut [f32])) -> Vec<f32> {
    const SENTINEL: f32 = 1e9;
    let mut storage = roomtone_kernels::Planar::new(1, samples.len() + 64);
    let (buffer, inside) = (&mut storage[0], 16 + offset..16 + offset + samples.len());
    buffer.fill(SENTINEL);
    buffer[inside.clone()].copy_from_slice(samples);
    body(&mut buffer[inside.clone()]);
    let mut outside = buffer[..inside.start].iter().chain(&buffer[inside.end..]);
    assert!(outside.all(|&sample| sample == SENTINEL), "wrote outside its buffer");
    buffer[inside].to_vec()
}

/// As [`guarded`], for a kernel with an input and an output.
pub fn guarded_pair(
    input: &[f32],
    output: &[f32],
    offset: usize,
    body: impl FnOnce(&[f32], &mut [f32]),
) -> Vec<f32> {
    guarded(output, offset, |output| {
        guarded(input, offset * 3 % 16, |input| body(input, output));
    })
}

/// Runs a mono kernel in calls of the given sizes, each misaligned and between sentinels.
pub fn stream(
    input: &[f32],
    sizes: &[usize],
    mut process: impl FnMut(&[f32], &mut [f32]),
) -> Vec<f32> {
    let mut output = Vec::new();
    for (index, call) in calls(input.len(), sizes).enumerate() {
        let dirty = vec![f32::NAN; call.len()];
        output.extend(guarded_pair(&input[call], &dirty, index % 16, &mut process));
    }
    output
}

/// Runs a planar kernel in calls of the given sizes.
pub fn stream_channels(
    inputs: &[Vec<f32>],
    outputs: usize,
    sizes: &[usize],
    mut process: impl FnMut(&[&[f32]], &mut [&mut [f32]]),
) -> Vec<Vec<f32>> {
    let mut outputs = vec![vec![f32::NAN; inputs[0].len()]; outputs];
    for call in calls(inputs[0].len(), sizes) {
        let inputs: Vec<_> = inputs.iter().map(|input| &input[call.clone()]).collect();
        let mut outputs: Vec<_> = outputs.iter_mut().map(|out| &mut out[call.clone()]).collect();
        process(&inputs, &mut outputs);
    }
    outputs
}

/// `samples` with some made broken, and with the same ones made silent.
pub fn poisoned(samples: &[f32]) -> [Vec<f32>; 2] {
    let (mut broken, mut silenced) = (samples.to_vec(), samples.to_vec());
    for (frame, value) in (0..samples.len()).step_by(37).zip(BROKEN.into_iter().cycle()) {
        (broken[frame], silenced[frame]) = (value, 0.0);
    }
    [broken, silenced]
}

pub fn response(simd: Simd, channels: &[Vec<f32>], block: usize) -> ImpulseResponse {
    let options = ResponseOptions { simd, ..ResponseOptions::new(block) };
    ImpulseResponse::with_options(channels, options).unwrap()
}

pub fn convolver(simd: Simd, taps: &[f32], block: usize) -> Convolver {
    Convolver::new(&response(simd, &[taps.to_vec()], block))
}

pub fn convolved(convolver: &mut Convolver, input: &[f32], sizes: &[usize]) -> Vec<f32> {
    stream(input, sizes, |input, output| convolver.process(input, output))
}
