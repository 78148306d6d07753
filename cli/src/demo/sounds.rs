//! The demo's sounds, all dry and mono: the engine gives them their places.

use fastrand::Rng;

use super::Asset;
use super::synth::{Wave, sine, strike};

pub fn all() -> Vec<Asset> {
    let rng = &mut Rng::with_seed(1);
    let mut sounds = vec![
        ("wind".into(), wind(rng)),
        ("plane".into(), plane(rng)),
        ("crack".into(), Wave::burst(rng, 500.0..7_000.0, 0.0005, 0.16)),
        ("boom".into(), boom(rng)),
        (
            "drip".into(),
            Wave::of(0.12, |t| sine(900.0 + 7_000.0 * t, t)).shaped(strike(0.002, 0.12)),
        ),
        ("generator".into(), generator(rng)),
        ("latch".into(), latch()),
        ("slam".into(), boom(rng).shaped(strike(0.001, 0.6)).with(0.01, 0.9, &latch())),
        ("tune".into(), tune()),
        ("bell".into(), Wave::ring(220.0, 11.0, &BELL)),
    ];
    for take in 1..=3 {
        sounds.push((format!("gravel-{take}"), gravel_step(rng)));
        sounds.push((format!("stone-{take}"), stone_step(rng)));
    }
    sounds
        .into_iter()
        .map(|(name, wave): (String, _)| (name + ".wav", vec![wave.finish()]))
        .collect()
}

const STEEL: [[f32; 3]; 4] = [[1.0, 1.0, 1.0], [2.76, 0.7, 0.8], [5.4, 0.5, 0.6], [8.93, 0.3, 0.4]];
const TINE: [[f32; 3]; 5] =
    [[1.0, 1.0, 1.0], [2.0, 0.7, 0.4], [3.0, 0.45, 0.2], [4.01, 0.35, 0.2], [9.2, 0.1, 0.1]];
/// Hum, prime, tierce, quint, nominal, and three above.
const BELL: [[f32; 3]; 8] = [
    [0.5, 1.0, 0.6],
    [1.0, 0.8, 0.8],
    [1.19, 0.7, 0.7],
    [1.5, 0.5, 0.3],
    [2.004, 0.6, 1.0],
    [3.01, 0.35, 0.6],
    [4.17, 0.25, 0.4],
    [6.8, 0.12, 0.3],
];

// In the loops, every wave fits a whole number of times.

fn wind(rng: &mut Rng) -> Wave {
    let gusts = Wave::noise(rng, 5.0, 400.0..1_500.0)
        .shaped(|t| 1.0 + 0.5 * sine(0.2, t) + 0.3 * sine(0.6, t));
    Wave::noise(rng, 5.0, 60.0..300.0).with(0.0, 0.5, &gusts)
}

fn plane(rng: &mut Rng) -> Wave {
    let harmonic = |n: f32, t| sine(96.0 * n, t + 0.0004 * n * n) / n.powf(0.9);
    let engine = Wave::of(1.0, |t| (1..28).map(|n| harmonic(n as f32, t)).sum());
    engine
        .with(0.0, 0.3, &Wave::noise(rng, 1.0, 300.0..3_500.0))
        .shaped(|t| 1.0 + 0.25 * sine(24.0, t))
}

fn generator(rng: &mut Rng) -> Wave {
    let hum = Wave::of(1.0, |t| {
        sine(55.0, t) + 0.8 * sine(110.0, t) + 0.5 * sine(165.0, t) + 0.15 * sine(880.0, t)
    });
    let pistons =
        Wave::noise(rng, 1.0, 150.0..2_500.0).shaped(|t| strike(0.03, 1.6)((9.0 * t).fract()));
    hum.with(0.0, 1.6, &pistons)
}

fn boom(rng: &mut Rng) -> Wave {
    let thump =
        Wave::of(0.6, |t| sine(48.0 + 70.0 * (-14.0 * t).exp(), t)).shaped(strike(0.002, 0.6));
    Wave::burst(rng, 60.0..700.0, 0.002, 0.8).with(0.0, 1.5, &thump)
}

fn latch() -> Wave {
    Wave::ring(620.0, 0.12, &STEEL).with(0.09, 1.2, &Wave::ring(410.0, 0.3, &STEEL))
}

fn gravel_step(rng: &mut Rng) -> Wave {
    (0..30).fold(Wave::burst(rng, 70.0..300.0, 0.006, 0.14), |step, _| {
        let start = 0.16 * rng.f32();
        step.with(
            start,
            rng.f32() * (0.7 - 3.0 * start),
            &Wave::burst(rng, 900.0..5_000.0, 0.001, 0.025),
        )
    })
}

fn stone_step(rng: &mut Rng) -> Wave {
    let heel = Wave::burst(rng, 500.0..3_500.0, 0.001, 0.05);
    let toe = Wave::burst(rng, 900.0..4_500.0, 0.004, 0.07);
    Wave::burst(rng, 90.0..450.0, 0.002, 0.12).with(0.0, 0.8, &heel).with(
        0.06 + 0.02 * rng.f32(),
        0.3,
        &toe,
    )
}

/// Broken chords that lead home to the bell's A minor, in semitones from middle A.
fn tune() -> Wave {
    const BARS: [[i8; 8]; 5] = [
        [-12, 0, 3, 7, 12, 7, 10, 7],
        [-16, 0, 3, 8, 12, 8, 15, 12],
        [-9, -2, 3, 7, 14, 10, 7, 3],
        [-19, -4, 0, 5, 12, 8, 5, 0],
        [-17, -1, 2, 7, 11, 14, 11, 7],
    ];
    BARS.as_flattened().iter().enumerate().fold(Wave::silence(0.0), |tune, (beat, &note)| {
        let (level, decay) = if beat % 8 == 0 { (1.2, 3.0) } else { (0.7, 1.3) };
        let hz = 440.0 * (f32::from(note) / 12.0).exp2();
        tune.with(0.27 * beat as f32, level, &Wave::ring(hz, decay, &TINE))
    })
}
