//! The game's handle on a device that is playing.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use roomtone::Renderer;
use roomtone_host::Source;

use crate::callback::Counters;
use crate::keeper::Keeper;
use crate::{DeviceInfo, Error, Output};

const POLL: Duration = Duration::from_millis(50);
/// For a game that never asks.
const MAX_EVENTS: usize = 64;

/// A change of device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The device has gone. The engine's clock stands still until there is another.
    Lost,
    /// Playback goes on, on this device.
    Resumed(DeviceInfo),
}

/// Counts over every device so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Buffers filled.
    pub blocks: u64,
    /// Buffers that took longer to fill than they take to play.
    pub late_blocks: u64,
    /// Dropouts that the host reported, whoever caused them.
    pub underruns: u64,
    /// The longest buffer that the current device has asked for.
    pub block_frames: usize,
}

struct News {
    device: Option<DeviceInfo>,
    events: Vec<Event>,
}

/// Plays until it is dropped. A thread of its own replaces a lost device.
#[must_use = "dropping it stops the sound"]
pub struct Playback<S = Renderer> {
    counters: Arc<Counters>,
    /// Between that thread and the game's. The audio thread never touches it.
    news: Arc<Mutex<News>>,
    keeper: Option<(mpsc::Sender<()>, JoinHandle<Option<S>>)>,
}

impl<S: Source> Playback<S> {
    pub(crate) fn start(output: Output, source: S) -> Result<Self, Error> {
        let counters = Arc::<Counters>::default();
        let (mut keeper, device) = Keeper::start(output, source, counters.clone(), Instant::now())?;
        let news = Arc::new(Mutex::new(News { device: Some(device), events: Vec::new() }));
        let ((stop, stopped), shared) = (mpsc::channel(), news.clone());
        let thread = thread::Builder::new().name("roomtone-device".into()).spawn(move || {
            while stopped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if let Some(event) = keeper.poll(Instant::now()) {
                    lock(&shared).add(event);
                }
            }
            keeper.stop()
        })?;
        Ok(Self { counters, news, keeper: Some((stop, thread)) })
    }
}

impl<S> Playback<S> {
    /// The counts.
    pub fn status(&self) -> Status {
        Status {
            blocks: self.counters.blocks.load(Relaxed),
            late_blocks: self.counters.late_blocks.load(Relaxed),
            underruns: self.counters.underruns.load(Relaxed),
            block_frames: self.counters.block_frames.load(Relaxed),
        }
    }

    /// The device that is playing, or `None` while there is none.
    pub fn device(&self) -> Option<DeviceInfo> {
        lock(&self.news).device.clone()
    }

    /// The changes of device since the last call, or the latest 64.
    pub fn take_events(&self) -> Vec<Event> {
        std::mem::take(&mut lock(&self.news).events)
    }

    /// Closes the device and gives the source back, to play on another. It is `None` if the host
    /// has hung inside a callback.
    pub fn stop(mut self) -> Option<S> {
        self.close()
    }

    fn close(&mut self) -> Option<S> {
        let (stop, thread) = self.keeper.take()?;
        drop(stop);
        thread.join().ok()?
    }
}

impl<S> Drop for Playback<S> {
    fn drop(&mut self) {
        self.close();
    }
}

impl News {
    fn add(&mut self, event: Event) {
        self.device = match &event {
            Event::Lost => None,
            Event::Resumed(device) => Some(device.clone()),
        };
        if self.events.len() == MAX_EVENTS {
            self.events.remove(0);
        }
        self.events.push(event);
    }
}

fn lock(news: &Mutex<News>) -> MutexGuard<'_, News> {
    news.lock().unwrap_or_else(PoisonError::into_inner)
}
