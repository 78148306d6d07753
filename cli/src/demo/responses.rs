//! Stereo responses shaped like measured ones: the direct sound, some echoes, then a diffuse tail.

use fastrand::Rng;

use super::Asset;
use super::synth::{Wave, strike};

struct Space {
    name: &'static str,
    /// RT60 of the lows, mids and highs.
    decays: [f32; 3],
    /// Seconds between distinct echoes, on average.
    spacing: f32,
    /// The level of the tail against the echoes.
    diffusion: f32,
}

const SPACES: [Space; 4] = [
    Space { name: "field", decays: [2.2, 1.7, 0.7], spacing: 0.19, diffusion: 0.05 },
    Space { name: "bunker", decays: [0.8, 0.6, 0.3], spacing: 0.008, diffusion: 0.3 },
    Space { name: "corridor", decays: [1.2, 1.3, 0.7], spacing: 0.028, diffusion: 0.15 },
    Space { name: "hall", decays: [3.8, 3.2, 1.5], spacing: 0.035, diffusion: 0.25 },
];

pub fn all() -> impl Iterator<Item = Asset> {
    let mut rng = Rng::with_seed(2);
    SPACES.iter().map(move |space| {
        (format!("{}.wav", space.name), vec![channel(space, &mut rng), channel(space, &mut rng)])
    })
}

fn channel(space: &Space, rng: &mut Rng) -> Vec<f32> {
    const DIRECT_AT: f32 = 0.005;
    let mut response = Wave::silence(0.0).with(DIRECT_AT, 12.0, &Wave::of(0.00005, |_| 1.0));
    for echo in 1..=8 {
        let delay = space.spacing * (echo as f32 + 0.6 * rng.f32());
        let level = strike(0.001, space.decays[1])(delay);
        response = response.with(
            DIRECT_AT + delay,
            level,
            &Wave::burst(rng, 150.0..5_000.0, 0.0005, 0.3 * space.spacing),
        );
    }
    let bands = [(50.0..350.0, 0.35), (350.0..2_500.0, 0.8), (2_500.0..9_000.0, 0.9)];
    for ((hz, level), decay) in bands.into_iter().zip(space.decays) {
        let tail = Wave::burst(rng, hz, space.spacing, decay);
        response = response.with(DIRECT_AT, level * space.diffusion, &tail);
    }
    response.finish()
}
