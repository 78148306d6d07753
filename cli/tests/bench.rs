//! `roomtone bench` and `roomtone compare`. The figures in the fixture are made up.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const V1: &str = include_str!("fixtures/bench-v1.json");

/// What it printed if it succeeded, and its errors if not.
fn roomtone(folder: &Path, args: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_roomtone"));
    let output = command.current_dir(folder).args(args.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn folder_with(other: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("v1.json"), V1).unwrap();
    fs::write(folder.path().join("other.json"), other).unwrap();
    folder
}

#[test]
fn bench_times_every_back_end_and_compare_reads_the_file() {
    let folder = folder_with("");
    let printed = roomtone(folder.path(), "bench kernel/mix voices/8/ --millis 1 --json new.json");
    assert!(printed.unwrap().contains("voices fit in 10% of a core"));
    let file: Value =
        serde_json::from_slice(&fs::read(folder.path().join("new.json")).unwrap()).unwrap();
    let results = file["results"].as_array().unwrap();
    let mixes: Vec<_> = results
        .iter()
        .filter(|it| it["name"] == "kernel/mix")
        .map(|it| it["simd"].clone())
        .collect();
    assert_eq!(Value::from(mixes), file["machine"]["simd"]);
    assert!(results.iter().any(|it| it["pacing"] == "paced" && it["update"].is_object()));
    assert!(
        roomtone(folder.path(), "compare v1.json new.json").unwrap().contains("voices/8/cubic")
    );
}

#[test]
fn a_name_that_matches_nothing_is_an_error() {
    assert!(
        roomtone(Path::new("."), "bench kernel/mix nonesuch").unwrap_err().contains("nonesuch")
    );
}

#[test]
fn different_cpus_line_up_by_their_default_back_end_and_all_their_cores() {
    let other = V1
        .replace("avx2", "neon")
        .replace(": 4,", ": 8,")
        .replace("\"mean_us\": 100.0", "\"mean_us\": 12.5");
    let table = roomtone(folder_with(&other).path(), "compare v1.json other.json").unwrap();
    let speed = |start| {
        table.lines().find(|line| line.starts_with(start)).unwrap().rsplit(' ').next().unwrap()
    };
    assert_eq!(["kernel/mix", "house/best", "geometric"].map(speed), ["1.00x", "8.00x", "2.00x"]);
}

#[test]
fn files_that_cannot_be_compared_are_refused_by_name() {
    for (text, cause) in [
        ("{\"version\": 2}", "version 2"),
        ("{\"version\": 1}", "not a file from"),
        ("", "not a file from"),
        (&V1.replace("\"mean_us\": 8.0", "\"mean_us\": 0.0"), "not positive"),
    ] {
        let folder = folder_with(text);
        let error = roomtone(folder.path(), "compare v1.json other.json -o page.html").unwrap_err();
        assert!(error.contains("other.json") && error.contains(cause), "{error}");
        assert!(!folder.path().join("page.html").exists());
    }
}

#[test]
fn text_from_the_files_stays_text() {
    let marked = ["Example", "kernel", "mix", "rustc 1", "avx2"];
    let other =
        marked.iter().fold(V1.to_owned(), |text, word| text.replace(word, "<img src=x>\\u001b"));
    let folder = folder_with(&other);
    let table = roomtone(folder.path(), "compare v1.json other.json -o page.html").unwrap();
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(
        page.contains("&lt;img src=x&gt;") && !page.contains("<img") && !table.contains('\u{1b}')
    );
}
