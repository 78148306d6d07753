//! Ctrl-C, and other signals that would leave a temporary file behind.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, Once};

static REQUESTED: AtomicBool = AtomicBool::new(false);
static TEMPORARIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// From now on Ctrl-C only asks to stop, so that there is time to clean up. A second one exits.
pub fn catch() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Passing a limit on file size then fails the write, where it would end the program.
        #[cfg(unix)]
        let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
        // If the signal cannot be caught, it still ends the program.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.swap(true, Relaxed) {
                for path in TEMPORARIES.lock().iter().flat_map(|paths| paths.iter()) {
                    let _ = std::fs::remove_file(path);
                }
                std::process::exit(130);
            }
        });
    });
}

/// Has a temporary file removed even if a second Ctrl-C cuts the clean-up short.
pub fn remove_on_exit(path: &Path) {
    TEMPORARIES.lock().iter_mut().for_each(|paths| paths.push(path.into()));
}

pub fn is_requested() -> bool {
    REQUESTED.load(Relaxed)
}

pub fn check() -> anyhow::Result<()> {
    anyhow::ensure!(!is_requested(), "interrupted; nothing was written");
    Ok(())
}
