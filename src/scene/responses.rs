//! Responses that were read to check a scene, kept so that its first load need not read them again.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::reverb::Response;
use crate::{Reverb, ReverbSource};

/// 256 MB. A scene that is only checked should not have to hold all its responses.
const MAX_TAPS: usize = 1 << 26;

/// Tells whether a response's file has changed.
pub(super) type Stamp = Option<(SystemTime, u64)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

/// Clones of a scene share them, so that a load frees them for all.
#[derive(Clone, Debug, Default)]
pub(super) struct ReadResponses {
    by_name: Arc<Mutex<HashMap<String, Response>>>,
    taps_read: usize,
}

impl ReadResponses {
    pub fn keep(&mut self, name: &str, response: Response) {
        self.taps_read =
            self.taps_read.saturating_add(response.channels.iter().map(Vec::len).sum());
        if self.taps_read <= MAX_TAPS
            && let Ok(mut by_name) = self.by_name.lock()
        {
            by_name.insert(name.into(), response);
        }
    }

    /// Gives up a reverb's response, unless its file has changed since it was `checked`.
    pub fn take(&self, name: &str, reverb: &Reverb, checked: Stamp) -> Option<Response> {
        let response = self.by_name.lock().ok()?.remove(name)?;
        let has_changed = matches!(&reverb.source, ReverbSource::File(path) if checked.is_none() || stamp(path) != checked);
        (!has_changed).then_some(response)
    }
}
