//! WAV files as they are really written, rate conversion, and SOFA files.

use roomtone::{Clip, Hrtf, Play, Scene, Sound};
use roomtone_kernels::testkit::measure::error_db;
use roomtone_kernels::testkit::signals::{noise, sine, widened};

use crate::support::{Folder, RATE, Stage, assert_streams_as_it_loads, config};

const FRAMES: i16 = 3_001;

fn chunk(tag: &str, size: Option<u32>, body: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &size.unwrap_or(body.len() as u32).to_le_bytes(), body].concat()
}

fn riff(size: Option<u32>, chunks: &[&[u8]]) -> Vec<u8> {
    chunk("RIFF", size, &[b"WAVE", &chunks.concat()[..]].concat())
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// 16-bit mono.
fn format() -> Vec<u8> {
    chunk("fmt ", None, &words(&[0x1_0001, RATE, 2 * RATE, 0x10_0002]))
}

fn data(size: Option<u32>) -> Vec<u8> {
    chunk("data", size, &(0..FRAMES).flat_map(i16::to_le_bytes).collect::<Vec<_>>())
}

fn sampler(first: u32, last: u32) -> Vec<u8> {
    chunk("smpl", None, &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0]))
}

#[test]
fn untidy_wav_files_give_all_their_audio_and_no_more() {
    let (folder, format, whole) = (Folder::new(), format(), data(None));
    let piped = |riff_size, data_size| riff(Some(riff_size), &[&format, &data(Some(data_size))]);
    let huge_tag =
        chunk("LIST", None, &[b"INFO", &chunk("INAM", Some(0xf000_0000), b"ab")[..]].concat());
    let files = [
        ("ffmpeg-pipe", piped(u32::MAX, u32::MAX)),
        ("sox-pipe", piped(0x7fff_f024, 0x7fff_f000)),
        ("arecord-pipe", piped(0x8000_0024, 0x8000_0000)),
        ("unfinished", piped(0, 0)),
        ("header-size-only", piped(36, 0)),
        ("riff-too-small", riff(Some(100), &[&format, &whole])),
        ("trailing-junk", [riff(None, &[&format, &whole]), b"TAGjunk".repeat(19)].concat()),
        ("padded", riff(None, &[&format, &chunk("note", Some(3), b"abc\0"), &whole])),
        ("unpadded", riff(None, &[&format, &chunk("note", None, b"abc"), &whole])),
        ("format-last", riff(None, &[&whole, &format])),
        ("huge-tag", riff(None, &[&format, &huge_tag, &whole])),
    ];
    let expected: Vec<_> = (0..FRAMES).map(|frame| f32::from(frame) / 32_768.0).collect();
    for (name, bytes) in files {
        let path = folder.write(name, bytes);
        assert!(Clip::load(&path).unwrap().channel(0) == Some(&expected), "{name}");
        assert_eq!(Clip::stream(&path).unwrap().frames(), expected.len(), "{name}");
    }
}

#[test]
fn unusable_files_are_refused_with_their_name_and_the_cause() {
    let (folder, format) = (Folder::new(), format());
    let whole = riff(None, &[&format, &data(None)]);
    let renamed = |magic: &[u8]| [magic, &whole[4..]].concat();
    let with_format = |fields| riff(None, &[&chunk("fmt ", None, &words(fields)), &data(None)]);
    // The largest length that a FLAC header can state, and no frames.
    let flac = b"fLaC\x80\0\0\x22\x10\0\x10\0\0\0\0\0\0\0\x0b\xb8\x02\xff\xff\xff\xff\xff";
    // Extensible PCM with 40 channels, which is more than its mask has bits for.
    let wide =
        [0x28_fffe, RATE, 0, 0x10_0050, 0x10_0016, 0, 1, 0x10_0000, 0xaa00_0080, 0x719b_3800];
    let files = [
        (Vec::new(), "empty"),
        (b"Not a sound.".repeat(50), "WAV, FLAC, Ogg Vorbis or MP3"),
        (whole[..1_000].into(), "cut short"),
        (whole[..30].into(), "no `data` chunk"),
        (riff(Some(0x6000_0024), &[&format, &data(Some(0x6000_0000))]), "cut short"),
        (riff(None, &[&format, &chunk("data", None, b""), &sampler(0, 1)]), "no audio"),
        (renamed(b"RF64"), "RF64 files are not supported; convert it with `ffmpeg"),
        (renamed(b"RIFX"), "RIFX files are not supported; convert it with `ffmpeg"),
        (with_format(&[0x1_0001, 0, 0, 0x10_0002]), ""),
        (with_format(&[0xffff_0001, RATE, 0, 0x10_0002]), ""),
        (with_format(&wide), ""),
        ([&flac[..], &[0; 16]].concat(), ""),
    ];
    for (bytes, cause) in files {
        let path = folder.write("bad.wav", bytes);
        for outcome in [Clip::load(&path), Clip::stream(&path)] {
            let message = outcome.unwrap_err().to_string();
            assert!(message.contains("bad.wav") && message.contains(cause), "{message}");
        }
    }
    for path in [folder.path("missing.wav"), folder.path(""), folder.wav("nan.wav", 1, &[f32::NAN])]
    {
        assert!(Clip::load(&path).unwrap_err().to_string().contains(path.to_str().unwrap()));
    }
}

#[test]
fn adpcm_whose_step_overflows_does_not_panic() {
    let fields = [0x1_0002, RATE, 0, 0x4_0100, 500 << 16 | 32];
    let format = chunk("fmt ", None, &[words(&fields), vec![7, 0], vec![0; 28]].concat());
    // The largest first step, and then nibbles that each triple it.
    let block = [&[0, 0xff, 0x7f, 0, 0, 0, 0][..], &[0x88; 249]].concat();
    let (folder, data) = (Folder::new(), chunk("data", None, &block));
    // The decoder panics only in a build that checks for overflow.
    match Clip::load(folder.write("bad.wav", riff(None, &[&format, &data]))) {
        Ok(clip) => assert_eq!(clip.frames(), 500),
        Err(error) => assert!(error.to_string().contains("malformed"), "{error}"),
    }
}

#[test]
fn a_sampler_chunk_sets_the_loop_with_its_last_frame_included() {
    let (folder, format, data) = (Folder::new(), format(), data(None));
    let load = |chunks: &[&[u8]]| Clip::load(folder.write("loop.wav", riff(None, chunks))).unwrap();
    assert_eq!(load(&[&format, &sampler(5, 9), &data]).loop_points(), Some(5..10));
    assert_eq!(load(&[&format, &data, &sampler(5, u32::MAX)]).loop_points(), Some(5..3_001));
    assert_eq!(load(&[&format, &data, &sampler(9, 5)]).loop_points(), None);
    assert_eq!(load(&[&format, &data, &sampler(0, 0)]).loop_points(), None);

    let clip = load(&[&format, &data, &sampler(100, 199)]);
    for clip in [clip, Clip::stream(folder.path("loop.wav")).unwrap()] {
        let mut stage = Stage::new(&Scene::default(), config());
        let sound = stage.engine.add_sound(Sound::new(clip).looping(true)).unwrap();
        stage.engine.play(sound, Play::default()).unwrap();
        let frames = (0..200).chain((100..200).cycle()).take(1_024);
        let expected: Vec<_> = frames.map(|frame| f64::from(frame) / 32_768.0).collect();
        assert!(error_db(&stage.run(2), &expected) < -120.0);
    }
}

#[test]
fn a_streamed_wav_sounds_as_it_does_from_memory() {
    let folder = Folder::new();
    for channels in [1, 2, 6] {
        let samples = noise(3, 40_001 * usize::from(channels));
        assert_streams_as_it_loads(&folder.wav("long.wav", channels, &samples));
    }
}

#[test]
fn rate_conversion_keeps_timing_pitch_and_gain() {
    for rate in [8_000, 11_025, 22_050, 44_100, 47_999, 96_000, 192_000] {
        let clip = Clip::mono(sine(1_000.0, rate, rate as usize), rate).unwrap();
        let mut stage = Stage::new(&Scene::default(), config());
        let sound = stage.engine.add_sound(Sound::new(clip)).unwrap();
        stage.engine.play(sound, Play::default()).unwrap();
        let (output, expected) = (stage.run(96), widened(&sine(1_000.0, RATE, 48_000)));
        let error = error_db(&output[8_000..40_000], &expected[8_000..40_000]);
        // A rate that shares no factor with ours takes a far longer transform, which rounds more.
        let bound = if rate == 47_999 { -96.0 } else { -100.0 };
        assert!(error < bound, "{error} dB from {rate} Hz");
        assert_eq!(output.iter().rposition(|&sample| sample != 0.0), Some(47_999), "{rate} Hz");
    }
}

#[test]
fn a_converted_response_keeps_its_delay_and_gain() {
    for rate in [16_000, 44_100, 96_000] {
        let mut taps = vec![0.0; rate as usize / 2];
        taps[rate as usize / 4] = 1.0;
        let converted = &Clip::mono(taps, rate).unwrap().to_response(RATE).unwrap()[0];
        assert_eq!(converted.len(), 24_000);
        for hertz in [0.0, 100.0, 1_000.0, 7_000.0] {
            // With the delay taken out, the transfer function is 1.
            let phase = |at| std::f64::consts::TAU * hertz * (at as f64 - 12_000.0) / 48_000.0;
            let terms =
                converted.iter().enumerate().map(|(at, &tap)| f64::from(tap) * phase(at).cos());
            let gain: f64 = terms.sum();
            assert!((gain - 1.0).abs() < 1e-4, "{gain} at {hertz} Hz from {rate} Hz");
        }
    }
}

#[test]
fn a_bad_hrtf_is_an_error() {
    let folder = Folder::new();
    let header = [&b"\x89HDF\r\n\x1a\n"[..], &[0; 5], &[8, 8], &[0xff; 500]].concat();
    let files =
        [folder.write("empty", ""), folder.write("header", header), folder.path("tone.wav")];
    for path in files.into_iter().chain([folder.path("missing"), folder.path("")]) {
        assert!(Hrtf::load(&path).unwrap_err().to_string().contains(path.to_str().unwrap()));
    }
    for behind in [vec![f32::NAN], Vec::new()] {
        let ears = |[_, _, z]: [f32; 3]| {
            [(); 2].map(|()| if z > 0.5 { behind.clone() } else { vec![1.0] })
        };
        assert!(Hrtf::from_fn(RATE, ears).is_err());
    }
}
