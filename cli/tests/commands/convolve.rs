use std::path::PathBuf;

use roomtone::kernels::testkit::measure::{error_db, peak};
use roomtone::kernels::testkit::reference;
use roomtone::kernels::testkit::signals::{decaying_noise, noise, padded};
use roomtone::{Clip, Simd};

use crate::support::Folder;

/// With the whole tail.
fn convolve(dry: &[f32], taps: &[f32]) -> Vec<f64> {
    reference::convolve(&padded(dry, dry.len() + taps.len() - 1), taps)
}

/// In the worst channel.
fn worst_error_db(actual: &[Vec<f32>], expected: &[Vec<f64>]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let errors = actual.iter().zip(expected).map(|(actual, expected)| error_db(actual, expected));
    errors.max_by(f64::total_cmp).unwrap()
}

fn assert_close(actual: &[Vec<f32>], expected: &[Vec<f64>], case: &str) {
    let error = worst_error_db(actual, expected);
    assert!(error <= -120.0, "{case}: {error} dB");
}

/// Channel by channel, with a mono side used for all.
fn pairwise(dry: &[Vec<f32>], taps: &[Vec<f32>]) -> Vec<Vec<f64>> {
    let channels = 0..dry.len().max(taps.len());
    channels.map(|at| convolve(&dry[at % dry.len()], &taps[at % taps.len()])).collect()
}

/// Writes `dry.wav` and `room.wav`, of so many channels and frames.
fn inputs(folder: &Folder, shapes: [(u64, usize); 2]) -> [Vec<Vec<f32>>; 2] {
    let [dry, taps] = shapes.map(|(channels, frames)| {
        (0..channels)
            .map(|at| noise(at + 100 * channels + frames as u64, frames))
            .collect::<Vec<_>>()
    });
    folder.wav("dry.wav", &dry);
    folder.wav("room.wav", &taps);
    [dry, taps]
}

#[test]
fn every_length_block_and_back_end_is_exact() {
    let folder = Folder::new();
    let check = |frames, taps, options: &str| {
        let [dry, room] = inputs(&folder, [(1, frames), (1, taps)]);
        let actual = folder.audio(&format!("convolve dry.wav room.wav {options}"));
        assert_close(&actual, &pairwise(&dry, &room), &format!("{frames} by {taps} {options}"));
    };
    for frames in [1, 511, 513, 32_768] {
        [1, 511, 513].into_iter().for_each(|taps| check(frames, taps, "--block 512"));
    }
    for simd in Simd::available() {
        for block in [16, 100, 1_024, 8_192] {
            check(3_000, 20_000, &format!("--block {block} --simd {}", simd.name()));
        }
    }
    check(30 * 48_000, 1_000, "");
    check(1_000, 30 * 48_000, "");
}

#[test]
fn channels_go_pair_by_pair_or_from_mono_to_all() {
    let folder = Folder::new();
    for (ours, theirs) in [(1, 2), (2, 1), (2, 2), (1, 4), (3, 3), (6, 1), (1, 12), (16, 16)] {
        let [dry, taps] = inputs(&folder, [(ours, 700), (theirs, 300)]);
        let case = format!("{ours} by {theirs}");
        assert_close(&folder.audio("convolve dry.wav room.wav"), &pairwise(&dry, &taps), &case);
    }
    for ours in [1, 2] {
        let [dry, taps] = inputs(&folder, [(ours, 700), (4, 300)]);
        let expected = [0, 1].map(|side| {
            let from_right = convolve(dry.last().unwrap(), &taps[2 + side]);
            convolve(&dry[0], &taps[side]).iter().zip(from_right).map(|(a, b)| a + b).collect()
        });
        assert_close(
            &folder.audio("convolve dry.wav room.wav --true-stereo"),
            &expected,
            "true stereo",
        );
    }
    folder.assert_fails(|| folder.run("convolve dry.wav room.wav -o new.wav"), 1, "--true-stereo");
    let swapped = "convolve room.wav dry.wav --true-stereo -o new.wav";
    folder.assert_fails(|| folder.run(swapped), 1, "response of 4 channels");
}

#[test]
fn mix_normalize_and_threshold() {
    let folder = Folder::new();
    let (dry, taps) = (noise(1, 20_000), decaying_noise(2, 10_000, 30_000));
    folder.wav("room.wav", std::slice::from_ref(&taps));
    let wet = convolve(&dry, &taps);
    let run = |options| folder.audio(&format!("convolve dry.wav room.wav {options}"));

    let dry = padded(&dry, wet.len());
    let mixed = wet.iter().zip(dry).map(|(wet, dry)| 0.25 * wet + 0.75 * f64::from(dry));
    assert_close(&run("--mix 0.25"), &[mixed.collect()], "mix");

    let (normalized, most) =
        (run("--normalize"), wet.iter().fold(0.0, |most, it| it.abs().max(most)));
    assert_eq!(peak(&normalized[0]), 1.0);
    assert_close(&normalized, &[wet.iter().map(|it| it / most).collect()], "normalize");

    let error = error_db(&run("--threshold -50 --block 256")[0], &wet);
    assert!((-100.0..-49.0).contains(&error), "{error} dB");
}

#[test]
fn an_unusable_input_is_named_and_nothing_is_written() {
    let folder = Folder::new();
    folder.write("empty.wav", "");
    folder.write("text.wav", "Not a sound.");
    folder.wav("late-nan.wav", &[[noise(1, 200_000), vec![f32::NAN]].concat()]);
    for name in ["missing.wav", "empty.wav", "text.wav", "late-nan.wav"] {
        for files in [format!("{name} room.wav"), format!("dry.wav {name}")] {
            folder.assert_fails(|| folder.run(&format!("convolve {files} -o new.wav")), 1, name);
        }
    }
}

#[test]
#[ignore = "needs ROOMTONE_TEST_DATA"]
fn real_sounds_through_real_rooms_are_exact() {
    let (folder, data) =
        (Folder::new(), PathBuf::from(std::env::var("ROOMTONE_TEST_DATA").unwrap()));
    let [sounds, rooms] = ["sfx", "ir"].map(|kind| {
        let paths = data.join(kind).read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.collect::<std::collections::BTreeSet<_>>()
    });
    // Each pair takes the next setting, so that every pair and every setting is run.
    let settings: Vec<_> =
        Simd::available().flat_map(|simd| (4..=13).map(move |power| (simd, 1 << power))).collect();
    assert!(sounds.len() * rooms.len() >= settings.len());
    let pairs = sounds.iter().flat_map(|sound| rooms.iter().map(move |room| (sound, room)));
    let mut misses = Vec::new();
    for ((sound, room), (simd, block)) in pairs.zip(settings.iter().cycle()) {
        std::fs::copy(sound, folder.path("sound")).unwrap();
        std::fs::copy(room, folder.path("room")).unwrap();
        let clip = Clip::load(sound).unwrap();
        let dry: Vec<_> = (0..).map_while(|at| clip.channel(at)).map(Vec::from).collect();
        let taps = Clip::load(room).unwrap().to_response(clip.rate()).unwrap();
        let mut options = format!("--block {block} --simd {}", simd.name());
        let expected = if taps.len() == 4 {
            options += " --true-stereo";
            let (left, right) = (pairwise(&dry[..1], &taps[..2]), pairwise(&dry[1..], &taps[2..]));
            let sum = |(a, b): (Vec<f64>, Vec<f64>)| a.iter().zip(b).map(|(a, b)| a + b).collect();
            left.into_iter().zip(right).map(sum).collect()
        } else {
            pairwise(&dry, &taps)
        };
        let actual = folder.audio(&format!("convolve sound room {options}"));
        let error = worst_error_db(&actual, &expected);
        let case = format!("{error:.1} dB: {} {} {options}", sound.display(), room.display());
        println!("{case}");
        misses.extend((error > -120.0 || error.is_nan()).then_some(case));
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
