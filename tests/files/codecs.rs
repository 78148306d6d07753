//! Against ffmpeg.

use std::path::{Path, PathBuf};
use std::process::Command;

use roomtone::Clip;

use crate::support::{Folder, assert_streams_as_it_loads};

fn ffmpeg(input: &[&str], output: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    let run = command.args(["-v", "error", "-y"]).args(input).args(output.split(' ')).output();
    let run = run.expect("ffmpeg is installed");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    run.stdout
}

/// How it differs from ffmpeg's decoding, if it does.
fn difference(path: &Path) -> Option<String> {
    let bytes = ffmpeg(&["-i", path.to_str().unwrap()], "-f f32le -");
    let theirs: Vec<_> = bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
    let clip = match Clip::load(path) {
        Ok(clip) => clip,
        Err(error) => return Some(error.to_string()),
    };
    let (frames, channels) = (clip.frames(), clip.channels());
    let ours = (0..frames * channels).map(|at| clip.channel(at % channels).unwrap()[at / channels]);
    let error = ours.zip(&theirs).map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f32::max);
    let their_frames = theirs.len() / channels;
    // MP3 decoders differ: ffmpeg's is up to 8.5e-5 from mpg123's, which ours is within 1e-6 of.
    let tolerance = if path.extension().is_some_and(|it| it == "mp3") { 1e-4 } else { 1e-5 };
    (frames != their_frames || error > tolerance)
        .then(|| format!("{path:?}: {frames} frames for {their_frames}, off by {error}"))
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs ffmpeg and ROOMTONE_TEST_DATA"]
fn the_data_folder_decodes_as_in_ffmpeg() {
    let mut files = files_under(std::env::var("ROOMTONE_TEST_DATA").unwrap().as_ref());
    files.retain(|path| path.extension().is_some_and(|it| it != "md"));
    assert!(!files.is_empty());
    let mut differences: Vec<_> = files.iter().filter_map(|path| difference(path)).collect();
    differences.retain(|it| {
        !["RF64", "RIFX"].iter().any(|name| it.contains(&format!("{name} files are not")))
    });
    assert!(differences.is_empty(), "{differences:#?}");
}

/// Two seconds of stereo that starts as noise and ends as a tone, so that its bit rate varies.
fn encode(folder: &Folder, name: &str, options: &str) -> PathBuf {
    let source =
        "aevalsrc=0.3*sin(2000*t)+0.4*lt(t\\,0.7)*(random(0)-0.5)|0.3*sin(900*t*t):d=2.01:s=44100";
    let path = folder.path(name);
    match options.strip_suffix(" -") {
        Some(_) => folder.write(name, ffmpeg(&["-f", "lavfi", "-i", source], options)),
        None => {
            let options: Vec<_> = options.split(' ').chain([path.to_str().unwrap()]).collect();
            ffmpeg(&[&["-f", "lavfi", "-i", source], &options[..]].concat(), "-nostdin");
            path
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_format_decodes_as_in_ffmpeg_and_streams_as_it_loads() {
    let folder = Folder::new();
    let mut files = Vec::from(
        [
            ("pipe.wav", "-c:a pcm_s24le -f wav -"),
            ("double.wav", "-c:a pcm_f64le"),
            ("ms.wav", "-c:a adpcm_ms"),
            ("ima.wav", "-c:a adpcm_ima_wav"),
            ("plain.flac", "-c:a flac"),
            ("pipe.flac", "-f flac -"),
            ("plain.ogg", "-c:a libvorbis"),
            ("tagged.mp3", "-q:a 2 -metadata title=Título -write_id3v1 1"),
            ("low.mp3", "-b:a 32k -ar 22050"),
            ("headless.mp3", "-q:a 2 -f mp3 -"),
        ]
        .map(|(name, options)| encode(&folder, name, options)),
    );
    let tag = [&b"ID3\x04\0\0\0\0\0\x20TIT2\0\0\0\x02\0\0\x03a"[..], &[0; 20]].concat();
    let flac = std::fs::read(folder.path("plain.flac")).unwrap();
    files.push(folder.write("tagged.flac", [tag, flac].concat()));
    let differences: Vec<_> = files.iter().filter_map(|path| difference(path)).collect();
    files.iter().for_each(|path| assert_streams_as_it_loads(path));
    assert!(differences.is_empty(), "{differences:#?}");

    for name in ["plain.flac", "tagged.mp3"] {
        let bytes = std::fs::read(folder.path(name)).unwrap();
        let error = Clip::load(folder.write("cut", &bytes[..bytes.len() / 2])).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }
}
