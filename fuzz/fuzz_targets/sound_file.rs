//! Any bytes are refused by name, or are a sound that can be decoded and streamed round a loop.
#![no_main]

use libfuzzer_sys::fuzz_target;
use roomtone::{Clip, Config, Decoder, Engine, Error, Play, Sound};

fuzz_target!(init: {
    // libFuzzer's hook aborts even on a codec's panic that the decoder turns into an error. One
    // that gets out still ends the run.
    drop(std::panic::take_hook());
}, |bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if is_long(file.path()) {
        return;
    }
    match Clip::load(&file) {
        Ok(clip) => assert!(clip.loop_points().is_none_or(|points| points.end <= clip.frames())),
        Err(error) => std::assert_matches!(error, Error::File { .. }),
    }
    let Ok(clip) = Clip::stream(&file) else { return };
    if clip.frames() < 256 || clip.rate() > 48_000 {
        return;
    }
    let config = Config::default().block(64).max_voices(1).max_reverbs(1).max_buses(0);
    let (mut engine, mut renderer) = Engine::new(config.offline(true)).unwrap();
    let offset = (0.9 * clip.duration()).min(100.0);
    let Ok(sound) = engine.add_sound(Sound::new(clip).looping(true)) else { return };
    engine.play(sound, Play::default().offset(offset)).unwrap();
    engine.update();
    let mut block = [0.0; 256];
    renderer.render(&mut block);
    assert!(block.iter().all(|sample| sample.is_finite()));
});

/// Silence compresses so well that a small file can really be hours long.
fn is_long(path: &std::path::Path) -> bool {
    let Ok(mut decoder) = Decoder::open(path) else { return false };
    let mut samples = 0;
    while let Ok(Some(piece)) = decoder.read() {
        samples += piece.len() * piece[0].len();
        if samples > 1 << 20 {
            return true;
        }
    }
    false
}
