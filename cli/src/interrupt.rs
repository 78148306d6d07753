//! Ctrl-C.

use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C only asks to stop, so that there is time to clean up. A second one exits.
pub fn catch() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // If the signal cannot be caught, it still ends the program.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.swap(true, Relaxed) {
                std::process::exit(130);
            }
        });
    });
}

pub fn is_requested() -> bool {
    REQUESTED.load(Relaxed)
}

pub fn check() -> anyhow::Result<()> {
    anyhow::ensure!(!is_requested(), "interrupted; nothing was written");
    Ok(())
}
