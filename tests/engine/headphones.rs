//! Binaural rendering.

use roomtone::{Hrtf, Play, Sound};

use crate::rig::*;

/// How much later and how much quieter the right ear is than the left, in frames and decibels.
fn between_ears(left: &[f32], right: &[f32]) -> (f64, f64) {
    let likeness = |lag: &isize| -> f32 {
        left.iter()
            .enumerate()
            .map(|(n, sample)| sample * right.get(n.wrapping_add_signed(*lag)).unwrap_or(&0.0))
            .sum()
    };
    let lag = (-60..=60).max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap();
    (lag as f64, 10.0 * (measure::energy(left) / measure::energy(right)).log10())
}

fn click_from(hrtf: &Hrtf, rate: u32, degrees: f32) -> Vec<Vec<f32>> {
    let mut rig = Rig::new(config().rate(rate).hrtf(hrtf.clone()), "");
    let click =
        rig.engine.add_sound(Sound::new(roomtone::Clip::mono(vec![1.0], rate).unwrap())).unwrap();
    rig.engine
        .play(click, Play::at([degrees.to_radians().sin(), 0.0, -degrees.to_radians().cos()]))
        .unwrap();
    rig.run(0.03).channels
}

#[test]
fn delay_and_level_between_the_ears_follow_the_hrtf() {
    let ear = |towards: f32| -> Vec<f32> {
        echo((100.0 - 16.0 * towards).round() as usize)
            .iter()
            .map(|tap| tap * towards.exp2())
            .collect()
    };
    let hrtf = Hrtf::from_fn(RATE, |[right, ..]| [ear(-right), ear(right)]).unwrap();
    for (degrees, delay, level) in
        [(0.0, 0.0, 0.0), (-90.0, 32.0, 12.04), (30.0, -16.0, -6.02), (-150.0, 16.0, 6.02)]
    {
        let ears = click_from(&hrtf, RATE, degrees);
        let heard = between_ears(&ears[0], &ears[1]);
        assert_eq!(heard.0, delay);
        assert_near(heard.1, level, 0.02);
    }
    let front = click_from(&hrtf, RATE, 0.0);
    assert_near(measure::energy(&front[0]) + measure::energy(&front[1]), 1.0, 1e-3);
}

/// Reads the file a second way, with libmysofa's `mysofa2json`.
#[test]
#[ignore = "needs ROOMTONE_TEST_SOFA and mysofa2json"]
fn a_sofa_file_is_followed_all_round_the_head() {
    let path = std::env::var("ROOMTONE_TEST_SOFA").expect("ROOMTONE_TEST_SOFA names a SOFA file");
    let json = std::process::Command::new("mysofa2json").arg(&path).output().unwrap().stdout;
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let values = |name: &str| -> Vec<f32> {
        json["Variables"][name]["Values"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.as_f64().unwrap() as f32)
            .collect()
    };
    let (positions, taps, rate) =
        (values("SourcePosition"), values("Data.IR"), values("Data.SamplingRate")[0] as u32);
    let (hrtf, len) = (Hrtf::load(&path).unwrap(), taps.len() / (positions.len() / 3) / 2);
    for degrees in (0..360).step_by(15) {
        // SOFA's azimuth runs anticlockwise.
        let index =
            positions.chunks(3).position(|at| at[0] == degrees as f32 && at[1] == 0.0).unwrap();
        let expected =
            between_ears(&taps[2 * index * len..][..len], &taps[(2 * index + 1) * len..][..len]);
        let ears = click_from(&hrtf, rate, -degrees as f32);
        let heard = between_ears(&ears[0], &ears[1]);
        // Halfway between two virtual speakers, it is a blend of them.
        let (frames, decibels) =
            if degrees % 30 == 0 { (1.0, 0.3) } else { (0.00016 * f64::from(rate), 3.0) };
        assert!(
            (heard.0 - expected.0).abs() <= frames && (heard.1 - expected.1).abs() <= decibels,
            "{degrees}: {heard:?} for {expected:?}"
        );
    }
}
