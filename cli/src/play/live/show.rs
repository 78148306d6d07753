//! A scene as an endless run of blocks, which takes edits as it goes.

use std::sync::mpsc::Receiver;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Error, Result, anyhow};
use roomtone::{Config, Engine, Player, PreparedScene, Renderer, Scene};

const FADE_SECONDS: f64 = 0.15;

#[derive(Clone, Copy, PartialEq)]
pub enum AtEnd {
    Stop,
    Loop,
    /// Fall silent, and start again at the next edit.
    Wait,
}

#[derive(Debug)]
pub enum Note {
    Reloaded,
    Waiting,
    /// The show goes on.
    Failed(Error),
}

pub struct Show {
    scene: Scene,
    engine: Engine,
    renderer: Renderer,
    /// `None` while it waits for an edit.
    player: Option<Player>,
    at_end: AtEnd,
    edits: Option<Receiver<Result<Scene>>>,
    preparing: Option<(Scene, JoinHandle<roomtone::Result<PreparedScene>>)>,
    /// The frame of the engine's clock at which the output ends, and whether it fades to there.
    end: u64,
    fades: bool,
    block: Vec<f32>,
    notes: Vec<Note>,
}

impl Show {
    pub fn new(
        scene: Scene,
        config: Config,
        at_end: AtEnd,
        edits: Option<Receiver<Result<Scene>>>,
    ) -> Result<Self> {
        let (mut engine, renderer) = Engine::new(config)?;
        engine.load(&scene)?;
        let frames = (scene.duration().unwrap_or(0.0) * f64::from(renderer.rate())).round() as u64;
        Ok(Self {
            player: Some(Player::new(&scene, &engine)),
            end: if at_end == AtEnd::Stop { renderer.latency() as u64 + frames } else { u64::MAX },
            fades: false,
            block: vec![0.0; renderer.block() * renderer.speakers().channels()],
            scene,
            engine,
            renderer,
            at_end,
            edits,
            preparing: None,
            notes: Vec::new(),
        })
    }

    /// Ends the show soon, with no click.
    pub fn fade_out(&mut self) {
        let end = self.engine.now() + self.fade_frames() as u64;
        if end < self.end {
            (self.end, self.fades) = (end, true);
        }
    }

    fn fade_frames(&self) -> f64 {
        (FADE_SECONDS * f64::from(self.renderer.rate())).round()
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }

    /// Interleaved frames, or `None` at the end. The limiter's delay is cut off the front.
    pub fn next_block(&mut self) -> Result<Option<&[f32]>> {
        let first = self.engine.now();
        if first >= self.end {
            return Ok(None);
        }
        if let Err(error) = self.take_edit() {
            self.notes.push(Note::Failed(error));
        }
        match self.advance().and_then(|()| self.engine.take_stream_error().map_or(Ok(()), Err)) {
            // A file that is being edited may be half written.
            Err(error) if self.edits.is_some() => self.notes.push(Note::Failed(error.into())),
            outcome => outcome?,
        }
        self.engine.update();
        self.renderer.render(&mut self.block);

        let (channels, fade_frames) = (self.renderer.speakers().channels(), self.fade_frames());
        if self.fades {
            for (frame, samples) in (first..).zip(self.block.chunks_mut(channels)) {
                let left = (self.end.saturating_sub(frame) as f64 / fade_frames) as f32;
                samples.iter_mut().for_each(|sample| *sample *= left * left * (3.0 - 2.0 * left));
            }
        }
        let sample_at =
            |frame: u64| (frame.clamp(first, self.engine.now()) - first) as usize * channels;
        Ok(Some(&self.block[sample_at(self.renderer.latency() as u64)..sample_at(self.end)]))
    }

    fn advance(&mut self) -> roomtone::Result<()> {
        if self.player.as_ref().is_some_and(|player| player.is_over(&self.engine)) {
            match self.at_end {
                AtEnd::Stop => {}
                AtEnd::Loop => self.restart()?,
                AtEnd::Wait => {
                    self.player.take().into_iter().for_each(|player| player.stop(&mut self.engine));
                    self.notes.push(Note::Waiting);
                }
            }
        }
        self.player.as_mut().map_or(Ok(()), |player| player.advance(&mut self.engine))
    }

    fn restart(&mut self) -> roomtone::Result<()> {
        let player = self.player.get_or_insert_with(|| Player::new(&self.scene, &self.engine));
        player.restart(&self.scene, &mut self.engine)?;
        self.engine.set_tier(self.engine.config().tier)
    }

    /// Moves an edit on by one step, none of which waits.
    fn take_edit(&mut self) -> Result<()> {
        if let Some((scene, job)) = self.preparing.take_if(|(_, job)| job.is_finished()) {
            let prepared = job.join().map_err(|_| anyhow!("the scene could not be prepared"))??;
            self.engine.apply_load(prepared)?;
            self.scene = scene;
            match &mut self.player {
                Some(player) => player.switch(&self.scene, &mut self.engine)?,
                None => self.restart()?,
            }
            self.notes.push(Note::Reloaded);
        } else if self.preparing.is_none()
            && let Some(edit) = self.edits.as_ref().and_then(|edits| edits.try_recv().ok())
        {
            let scene = edit?;
            let job = self.engine.begin_load(&scene);
            let thread = thread::Builder::new().spawn(|| job.run());
            self.preparing = Some((scene, thread.context("cannot start a thread")?));
        }
        Ok(())
    }

    /// Holds the show until the edit in hand is prepared, so that a test knows the block it lands on.
    #[cfg(test)]
    pub fn wait_for_edit(&self) {
        while self.preparing.as_ref().is_some_and(|(_, job)| !job.is_finished()) {
            thread::yield_now();
        }
    }
}
