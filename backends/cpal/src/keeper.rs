//! Keeps a source playing on some device.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use roomtone::Speakers;
use roomtone_host::{Adapter, Source};
use try_lock::TryLock;

use crate::callback::{Callback, Counters, Health, Seat};
use crate::wiring::Wiring;
use crate::{DeviceInfo, Error, Event};

/// Some hosts stop calling, and say nothing. This is longer than any buffer seen.
pub(crate) const STALL: Duration = Duration::from_secs(5);
pub(crate) const RETRY: Duration = Duration::from_millis(500);

/// A sound device: cpal's, or a test's.
pub(crate) trait Device: Sized {
    type Stream;

    fn name(&self) -> String;
    /// Settles on the format that is nearest to the source's.
    fn negotiate(&mut self, rate: u32, speakers: Speakers) -> Wiring;
    fn start<S: Source>(&self, callback: Callback<S>) -> Result<Self::Stream, Error>;
    /// What to try when a stream is lost, best first.
    fn successors(&self) -> impl Iterator<Item = Self>;
}

pub(crate) struct Keeper<D: Device, S> {
    /// The device that was asked for.
    first: D,
    stream: Option<(D::Stream, Health)>,
    seat: Seat<S>,
    counters: Arc<Counters>,
    blocks_seen: u64,
    /// When the stream last made progress, or one was last tried for.
    since: Instant,
}

impl<D: Device, S: Source> Keeper<D, S> {
    pub fn start(
        mut first: D,
        source: S,
        counters: Arc<Counters>,
        now: Instant,
    ) -> Result<(Self, DeviceInfo), Error> {
        let seat = Arc::new(TryLock::new(Some(Adapter::new(source))));
        let (stream, info) = open(&mut first, &seat, &counters)?;
        Ok((Self { first, stream: Some(stream), seat, counters, blocks_seen: 0, since: now }, info))
    }

    /// Notices a lost stream, or finds the next.
    pub fn poll(&mut self, now: Instant) -> Option<Event> {
        let Some((_, health)) = &self.stream else { return self.resume(now) };
        let blocks = self.counters.blocks.load(Relaxed);
        if std::mem::replace(&mut self.blocks_seen, blocks) != blocks {
            self.since = now;
        }
        if now - self.since >= STALL {
            health.is_lost.store(true, Relaxed);
        }
        self.stream.take_if(|(_, health)| health.is_lost.load(Relaxed)).map(|_| {
            // The first try is at the next poll.
            self.since = now.checked_sub(RETRY).unwrap_or(now);
            Event::Lost
        })
    }

    fn resume(&mut self, now: Instant) -> Option<Event> {
        if now - self.since < RETRY {
            return None;
        }
        self.since = now;
        let try_device = |mut device| open(&mut device, &self.seat, &self.counters).ok();
        let (stream, info) = self.first.successors().find_map(try_device)?;
        self.stream = Some(stream);
        Some(Event::Resumed(info))
    }

    pub fn stop(mut self) -> Option<S> {
        self.stream = None;
        self.seat.try_lock()?.take().map(Adapter::into_source)
    }
}

fn open<D: Device, S: Source>(
    device: &mut D,
    seat: &Seat<S>,
    counters: &Arc<Counters>,
) -> Result<((D::Stream, Health), DeviceInfo), Error> {
    let wiring = {
        let mut guard = seat.try_lock();
        let adapter = guard.as_mut().and_then(|seat| seat.as_mut()).ok_or_else(|| {
            Error::Refused { name: device.name(), cause: cpal::ErrorKind::DeviceBusy.into() }
        })?;
        let (rate, speakers) = (adapter.source().rate(), adapter.source().speakers());
        let wiring = device.negotiate(rate, speakers).preferring(speakers);
        adapter.set_rate(wiring.rate)?;
        adapter.set_speakers(wiring.speakers);
        wiring
    };
    counters.block_frames.store(0, Relaxed);
    let health = Health { counters: counters.clone(), is_lost: Arc::default() };
    let stream = device.start(Callback { seat: seat.clone(), wiring, health: health.clone() })?;
    let info = DeviceInfo { name: device.name(), rate: wiring.rate, speakers: wiring.speakers };
    Ok(((stream, health), info))
}
