//! What runs on the device's threads. Nothing here allocates or waits.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Instant;

use cpal::{ErrorKind, FromSample, SizedSample};
use roomtone_host::{Adapter, Source};
use try_lock::TryLock;

use crate::wiring::Wiring;

#[derive(Default)]
pub(crate) struct Counters {
    pub blocks: AtomicU64,
    pub late_blocks: AtomicU64,
    pub underruns: AtomicU64,
    pub block_frames: AtomicUsize,
}

/// The source lives outside every stream, so it survives even a host that leaks a dead callback.
/// The flag on it is only ever tried.
pub(crate) type Seat<S> = Arc<TryLock<Option<Adapter<S>>>>;

/// Takes the errors of one stream.
#[derive(Clone)]
pub(crate) struct Health {
    pub counters: Arc<Counters>,
    pub is_lost: Arc<AtomicBool>,
}

impl Health {
    pub fn report(&self, error: ErrorKind) {
        match error {
            ErrorKind::Xrun => drop(self.counters.underruns.fetch_add(1, Relaxed)),
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            _ => self.is_lost.store(true, Relaxed),
        }
    }
}

/// Fills the buffers of one stream.
pub(crate) struct Callback<S> {
    pub seat: Seat<S>,
    pub wiring: Wiring,
    pub health: Health,
}

impl<S> Clone for Callback<S> {
    fn clone(&self) -> Self {
        Self { seat: self.seat.clone(), wiring: self.wiring, health: self.health.clone() }
    }
}

impl<S: Source> Callback<S> {
    pub fn fill<T: SizedSample + FromSample<f32>>(&mut self, samples: &mut [T]) {
        let (start, wiring) = (Instant::now(), self.wiring);
        samples.fill(T::EQUILIBRIUM);
        if self.health.is_lost.load(Relaxed) {
            return;
        }
        let Some(mut seat) = self.seat.try_lock() else { return };
        let Some(adapter) = &mut *seat else { return };
        let (frames, counters) = (samples.len() / wiring.channels, &self.health.counters);
        counters.block_frames.fetch_max(frames, Relaxed);
        adapter.render(frames, |done, channels| {
            for (index, channel) in channels.iter().enumerate() {
                let slot = wiring.slot(index);
                let frames = samples[done * wiring.channels..].chunks_exact_mut(wiring.channels);
                frames.zip(*channel).for_each(|(frame, &sample)| frame[slot] = convert(sample));
            }
        });
        counters.blocks.fetch_add(1, Relaxed);
        if frames > 0 && start.elapsed().as_secs_f64() * f64::from(wiring.rate) > frames as f64 {
            counters.late_blocks.fetch_add(1, Relaxed);
        }
    }
}

#[inline]
fn convert<T: SizedSample + FromSample<f32>>(sample: f32) -> T {
    // An integer format has no room for 1 itself, and the 24-bit ones would wrap.
    const TOP: f32 = 1.0 - f32::EPSILON;
    T::from_sample(if T::FORMAT.is_float() { sample } else { sample.clamp(-1.0, TOP) })
}
