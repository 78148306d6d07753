//! The kira engine. The voices are panned on its main track, which is much cheaper than giving
//! each a spatial track.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use kira::backend::{Backend, Renderer};
use kira::effect::reverb::ReverbBuilder;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle, StaticSoundSettings};
use kira::track::{MainTrackBuilder, TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings, Decibels, Frame, Panning, Tween};
use roomtone::Speakers;
use roomtone_workloads::{Orbit, Reverbs, Setup, Style, Voices, Workload};

/// kira's centre is at full gain on both sides, which is twice the power of Roomtone's.
const PAN_LAW_DB: f32 = -3.01;

/// kira, playing [`Voices`].
pub struct Kira {
    renderer: Renderer,
    voices: Vec<(StaticSoundHandle, Orbit)>,
    glide: Tween,
    output: Vec<f32>,
    _owners: (AudioManager<Offline>, Vec<TrackHandle>),
}

struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = u32;
    type Error = ();

    fn setup(rate: u32, _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

impl Kira {
    /// Starts the voices.
    ///
    /// # Errors
    /// If they need anything but stereo, cubic interpolation and synthetic reverb.
    pub fn new(work: &Voices, setup: Setup) -> Result<Self> {
        let is_plain = matches!(work.style, Style::Unpitched | Style::Cubic);
        ensure!(
            is_plain && setup.speakers == Speakers::Stereo && !setup.headphones,
            "kira cannot do this"
        );
        let Reverbs::Synthetic(reverbs) = work.reverbs else {
            anyhow::bail!("kira cannot convolve")
        };
        let settings = AudioManagerSettings::<Offline> {
            main_track_builder: MainTrackBuilder::new().sound_capacity(work.all.len()),
            internal_buffer_size: setup.block,
            backend_settings: setup.rate,
            capacities: Default::default(),
        };
        let mut manager =
            AudioManager::new(settings).map_err(|()| anyhow!("kira did not start"))?;
        let add = |_| {
            manager.add_sub_track(TrackBuilder::new().with_effect(ReverbBuilder::new().mix(0.1)))
        };
        let mut tracks: Vec<_> = (0..reverbs).map(add).collect::<Result<_, _>>()?;
        let gain = work.volume() * Voices::MIN_DISTANCE / Voices::DISTANCE;
        let settings =
            StaticSoundSettings::new().volume(Decibels(20.0 * gain.log10() + PAN_LAW_DB));
        let mut voices = Vec::new();
        for (index, voice) in work.all.iter().enumerate() {
            let frames = voice.samples(setup.rate).into_iter().map(Frame::from_mono).collect();
            let settings = settings.loop_region(..).playback_rate(voice.pitch());
            let sound = StaticSoundData { sample_rate: setup.rate, frames, settings, slice: None };
            let handle = match index.checked_rem(reverbs) {
                Some(track) => tracks[track].play(sound),
                None => manager.play(sound),
            };
            voices.push((handle?, voice.orbit([0.0; 3], 1.0, setup)));
        }
        Ok(Self {
            renderer: manager.backend_mut().0.take().context("kira has no renderer")?,
            voices,
            // It still moves to each new value over the block.
            glide: Tween { duration: Duration::ZERO, ..Tween::default() },
            output: vec![0.0; 2 * setup.block],
            _owners: (manager, tracks),
        })
    }
}

impl Workload for Kira {
    fn has_update(&self) -> bool {
        true
    }

    fn update(&mut self) {
        for (handle, orbit) in &mut self.voices {
            handle.set_panning(Panning(orbit.advance()[0]), self.glide);
        }
    }

    fn render(&mut self) -> &[f32] {
        self.renderer.on_start_processing();
        self.renderer.process(&mut self.output, 2);
        &self.output
    }
}
