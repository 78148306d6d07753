//! Plays a scene on a device.
//!
//! This thread runs the `show` a block at a time, just as `render` does, so the sound is the same
//! to the bit. It keeps a little ahead of the device, which reads from a `queue`. Edits that `watch`
//! finds are read and prepared on other threads.

mod queue;
mod show;
#[cfg(test)]
mod tests;
mod watch;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use roomtone::{Config, Scene};
use roomtone_cpal::{Event, Output, Playback};

use super::Args;
use crate::interrupt;
use crate::output::say;
use queue::{Queue, Tap};
use show::{AtEnd, Note, Show};

const NAP: Duration = Duration::from_millis(1);
/// Silence after the end, which pushes the last of the sound through the device's own buffers.
const FLUSH_SECONDS: f64 = 0.25;

pub fn run(args: Args) -> Result<()> {
    let Some(path) = args.scene.as_deref().filter(|_| !args.list_devices) else {
        Output::list(args.host.as_deref())?
            .iter()
            .for_each(|(id, name)| say(format!("{id}\t{name}")));
        return Ok(());
    };
    let scene = load(path)?;
    let edits = args.watch.then(|| watch::spawn(path, scene.files())).transpose()?;
    let output = Output::find(args.host.as_deref(), args.device.as_deref())?;
    let mut defaults = output.configure(scene.configure(Config::default().offline(true)));
    if args.engine.hrtf.is_some() {
        defaults.speakers = roomtone::Speakers::Stereo;
    }
    let config = args.engine.config(defaults)?;
    let at_end = match (args.looping, args.watch) {
        (true, _) => AtEnd::Loop,
        (false, true) => AtEnd::Wait,
        (false, false) => AtEnd::Stop,
    };
    let ahead = (u64::from(args.ahead) * u64::from(config.rate) / 1_000) as usize;
    let (mut queue, tap) = queue::new(&config, ahead);
    let mut show = Show::new(scene, config.clone(), at_end, edits)?;

    interrupt::catch();
    while queue.wants_more(0) && show.next_block()?.map(|block| queue.push(block)).is_some() {}
    let playback = output.buffer(config.block as u32).play(tap)?;
    let device = playback.device().map_or(String::new(), |device| format!(" on {device}"));
    say(format!("playing {}{device}, tier {}; Ctrl-C stops", path.display(), config.tier));

    let mut feeder = Feeder { queue, playback, rate: config.rate };
    feeder.perform(&mut show)?;
    feeder.flush(config.speakers.channels());
    let status = feeder.playback.status();
    drop(feeder);
    say(format!(
        "{} late blocks of {}; the device reported {} underruns",
        status.late_blocks, status.blocks, status.underruns
    ));
    Ok(())
}

fn load(path: &Path) -> Result<Scene> {
    let scene = Scene::load(path)?;
    check_timeline(&scene, path)?;
    Ok(scene)
}

fn check_timeline(scene: &Scene, path: &Path) -> Result<()> {
    let missing = || format!("{}: there is no <Timeline> to play", path.display());
    scene.duration().map(drop).with_context(missing)
}

struct Feeder {
    /// Dropped first, which frees a callback that is waiting on it.
    queue: Queue,
    playback: Playback<Tap>,
    rate: u32,
}

impl Feeder {
    fn perform(&mut self, show: &mut Show) -> Result<()> {
        while self.wait_until(|queue, buffer| queue.wants_more(buffer)) {
            if interrupt::is_requested() {
                show.fade_out();
            }
            let Some(block) = show.next_block()? else { break };
            self.queue.push(block);
            for note in show.take_notes() {
                match note {
                    Note::Reloaded => say("reloaded"),
                    Note::Waiting => say("the timeline is over; saving a change plays it again"),
                    Note::Failed(error) => {
                        format!("{error:#}").lines().for_each(|line| eprintln!("error: {line}"));
                    }
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self, channels: usize) {
        const STEP: usize = 16;
        let frames = (FLUSH_SECONDS * f64::from(self.rate)) as usize + 2 * self.buffer_frames();
        let silence = vec![0.0; STEP * channels];
        for _ in 0..frames.div_ceil(STEP) {
            if !self.wait_until(|queue, buffer| queue.wants_more(buffer)) {
                return;
            }
            self.queue.push(&silence);
        }
        self.wait_until(|queue, _| queue.is_empty());
    }

    /// The device's buffer, in the engine's frames.
    fn buffer_frames(&self) -> usize {
        let scale =
            self.playback.device().map_or(0.0, |it| f64::from(self.rate) / f64::from(it.rate));
        (self.playback.status().block_frames as f64 * scale) as usize
    }

    /// False if the user has given up on a device that is gone.
    fn wait_until(&self, is_ready: impl Fn(&Queue, usize) -> bool) -> bool {
        loop {
            for event in self.playback.take_events() {
                match event {
                    Event::Resumed(device) => say(format!("resumed on {device}")),
                    _ => say("the device is gone; waiting for another"),
                }
            }
            if is_ready(&self.queue, self.buffer_frames()) {
                return true;
            }
            if interrupt::is_requested() && self.playback.device().is_none() {
                return false;
            }
            std::thread::sleep(NAP);
        }
    }
}
