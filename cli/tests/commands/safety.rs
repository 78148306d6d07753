//! A run that fails loses nothing, and leaves nothing.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{Folder, ROOMTONE};

const COMMANDS: [&str; 2] = ["render scene.xml", "convolve dry.wav room.wav"];

#[test]
fn an_output_may_not_name_an_input() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("dry.wav", folder.path("soft.wav")).unwrap();
    std::fs::hard_link(folder.path("dry.wav"), folder.path("hard.wav")).unwrap();
    for command in COMMANDS {
        for output in ["dry.wav", "./dry.wav", "soft.wav", "hard.wav"] {
            folder.assert_fails(
                || folder.run(&format!("{command} -o {output}")),
                1,
                "one of the inputs",
            );
        }
    }
    folder.assert_fails(
        || folder.run("render scene.xml -o a --stats scene.xml"),
        1,
        "one of the inputs",
    );
    folder.assert_fails(|| folder.run("render scene.xml -o a --stats ./a"), 1, "two outputs");
}

#[test]
fn an_unwritable_path_or_a_full_disk_harms_nothing() {
    let folder = Folder::new();
    folder.write("old.wav", "precious");
    for command in COMMANDS {
        for output in ["gone/out.wav", "old.wav/out.wav", "."] {
            folder.assert_fails(
                || folder.run(&format!("{command} -o {output}")),
                1,
                "cannot write",
            );
        }
        let mut limited = folder.command("sh", "-c");
        limited.arg(format!("ulimit -f 50; exec \"$0\" {command} -o old.wav")).arg(ROOMTONE);
        folder.assert_fails(|| limited.output().unwrap(), 1, "cannot write old.wav");
    }
    if cfg!(target_os = "linux") {
        folder.assert_fails(
            || folder.run("render scene.xml -o old.wav --stats /dev/full"),
            1,
            "No space",
        );
    }
}

#[test]
fn an_interrupted_render_harms_nothing() {
    let folder = Folder::new();
    folder.write("old.wav", "precious");
    folder.scene("", "duration='20000'>");
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let interrupted = || {
            let count = || folder.path("").read_dir().unwrap().count();
            let (before, arguments) =
                (count(), "render scene.xml -o old.wav --speakers mono --block 16");
            let mut child =
                folder.command(ROOMTONE, arguments).stderr(Stdio::piped()).spawn().unwrap();
            while count() == before && child.try_wait().unwrap().is_none() {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            kill(Pid::from_raw(child.id() as i32), signal).unwrap();
            child.wait_with_output().unwrap()
        };
        folder.assert_fails(interrupted, 1, "interrupted");
    }
}

#[test]
fn a_pipe_gets_the_same_bytes_as_a_file() {
    let folder = Folder::new();
    for command in COMMANDS {
        folder.audio(command);
        let piped = folder.run(&format!("{command} -o /dev/stdout")).stdout;
        assert!(piped == std::fs::read(folder.path("out.wav")).unwrap(), "{command}");
    }
}
