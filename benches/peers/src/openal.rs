//! OpenAL Soft, rendering to memory through `ALC_SOFT_loopback`.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, bail, ensure};
use roomtone::Speakers;
use roomtone_workloads::{Orbit, Reverbs, Setup, Style, Voices, Workload};

type Handle = *mut c_void;

foreign!(Api {
    fn alcLoopbackOpenDeviceSOFT(*const c_char) -> Handle;
    fn alcCreateContext(Handle, *const i32) -> Handle;
    fn alcMakeContextCurrent(Handle) -> u8;
    fn alcSuspendContext(Handle);
    fn alcProcessContext(Handle);
    fn alcGetIntegerv(Handle, i32, i32, *mut i32);
    fn alcRenderSamplesSOFT(Handle, *mut f32, i32);
    fn alcDestroyContext(Handle);
    fn alcCloseDevice(Handle) -> u8;
    fn alGetError() -> i32;
    fn alGetInteger(i32) -> i32;
    fn alGetString(i32) -> *const c_char;
    fn alGetStringiSOFT(i32, i32) -> *const c_char;
    fn alGenBuffers(i32, *mut u32);
    fn alDeleteBuffers(i32, *const u32);
    fn alBufferData(u32, i32, *const f32, i32, i32);
    fn alGenSources(i32, *mut u32);
    fn alDeleteSources(i32, *const u32);
    fn alSourcei(u32, i32, i32);
    fn alSourcef(u32, i32, f32);
    fn alSource3i(u32, i32, i32, i32, i32);
    fn alSource3f(u32, i32, f32, f32, f32);
    fn alSourcePlay(u32);
    fn alGenFilters(i32, *mut u32);
    fn alFilteri(u32, i32, i32);
    fn alFilterf(u32, i32, f32);
    fn alGenEffects(i32, *mut u32);
    fn alEffecti(u32, i32, i32);
    fn alEffectf(u32, i32, f32);
    fn alGenAuxiliaryEffectSlots(i32, *mut u32);
    fn alAuxiliaryEffectSloti(u32, i32, i32);
});

const ALC_FREQUENCY: i32 = 0x1007;
const ALC_MONO_SOURCES: i32 = 0x1010;
const ALC_FLOAT: i32 = 0x1406;
const ALC_STEREO: i32 = 0x1501;
const ALC_7POINT1: i32 = 0x1506;
const ALC_FORMAT_CHANNELS: i32 = 0x1990;
const ALC_FORMAT_TYPE: i32 = 0x1991;
const ALC_HRTF: i32 = 0x1992;
const ALC_OUTPUT_LIMITER: i32 = 0x199a;
const ALC_MAX_AUXILIARY_SENDS: i32 = 0x20003;
const VERSION: i32 = 0xb002;
const FORMAT_MONO_FLOAT32: i32 = 0x10010;
const PITCH: i32 = 0x1003;
const POSITION: i32 = 0x1004;
const LOOPING: i32 = 0x1007;
const BUFFER: i32 = 0x1009;
const GAIN: i32 = 0x100a;
const REFERENCE_DISTANCE: i32 = 0x1020;
const NUM_RESAMPLERS: i32 = 0x1210;
const SOURCE_RESAMPLER: i32 = 0x1212;
const RESAMPLER_NAME: i32 = 0x1213;
const DIRECT_FILTER: i32 = 0x20005;
const AUXILIARY_SEND_FILTER: i32 = 0x20006;
/// Of a filter or an effect.
const TYPE: i32 = 0x8001;
const FILTER_LOWPASS: i32 = 1;
const LOWPASS_GAINHF: i32 = 2;
const EFFECT_REVERB: i32 = 1;
const REVERB_DECAY_TIME: i32 = 5;
const EFFECTSLOT_EFFECT: i32 = 1;

/// By default it convolves each voice for headphones. This mixes to 16 channels first, as
/// Roomtone does, which is far cheaper for many voices.
const CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/alsoft.conf");

/// The library, which stays loaded.
#[derive(Clone, Copy)]
pub struct OpenAl(&'static Api);

impl OpenAl {
    /// # Safety
    /// No other thread may be running, and `path` must be OpenAL Soft.
    pub unsafe fn load(path: &Path) -> Result<Self> {
        // SAFETY: The caller vouches for both.
        let api = unsafe {
            std::env::set_var("ALSOFT_CONF", CONFIG);
            Api::load(path.as_os_str())
        };
        let api =
            api.with_context(|| format!("cannot load {}; set ROOMTONE_OPENAL", path.display()))?;
        Ok(Self(Box::leak(Box::new(api))))
    }

    /// Returns its version and resampler too. Loopback has no 7.1.4, so that becomes 7.1.
    pub fn play(self, work: &Voices, setup: Setup) -> Result<(String, Box<dyn Workload>)> {
        let Reverbs::Synthetic(reverbs) = work.reverbs else {
            bail!("it has no settled convolver")
        };
        let (layout, channels) = match setup.speakers {
            Speakers::Stereo => (ALC_STEREO, 2),
            Speakers::Surround71 | Speakers::Surround714 => (ALC_7POINT1, 8),
            other => bail!("{other} is not set up"),
        };
        let attributes = [
            [ALC_FORMAT_CHANNELS, layout],
            [ALC_FORMAT_TYPE, ALC_FLOAT],
            [ALC_FREQUENCY, setup.rate as i32],
            [ALC_MONO_SOURCES, work.all.len() as i32],
            [ALC_HRTF, setup.headphones.into()],
            [ALC_OUTPUT_LIMITER, 0],
            [ALC_MAX_AUXILIARY_SENDS, (reverbs > 0).into()],
            [0, 0],
        ];
        let (al, mut has_hrtf) = (self.0, 0);
        // SAFETY: Handles are checked before use, the attributes end in 0, and one integer is asked for.
        let mut player = unsafe {
            let device = (al.alcLoopbackOpenDeviceSOFT)(null());
            ensure!(!device.is_null(), "OpenAL has no loopback device");
            let context = (al.alcCreateContext)(device, attributes.as_ptr().cast());
            ensure!(!context.is_null(), "OpenAL refuses the format");
            (al.alcMakeContextCurrent)(context);
            (al.alcGetIntegerv)(device, ALC_HRTF, 1, &mut has_hrtf);
            let (output, frames) = (vec![0.0; channels * setup.block], setup.block as i32);
            Player { al, device, context, voices: Vec::new(), output, frames }
        };
        ensure!((has_hrtf != 0) == setup.headphones, "OpenAL has no HRTF");
        let wanted =
            if work.style == Style::Sinc { "11th order Sinc (fast)" } else { "Cubic Spline" };
        let resampler =
            player.resampler(wanted).with_context(|| format!("OpenAL has no {wanted}"))?;
        player.start(work, setup, resampler, reverbs)?;
        // SAFETY: A context is current, so the version is a string that outlives this.
        let version = unsafe { CStr::from_ptr((al.alGetString)(VERSION)) }.to_string_lossy();
        let version = version.rsplit(' ').next().unwrap_or_default();
        let note = if channels == 8 { ", 7.1" } else { "" };
        Ok((format!("OpenAL Soft {version} ({wanted}{note})"), Box::new(player)))
    }
}

struct Player {
    al: &'static Api,
    device: Handle,
    context: Handle,
    /// Each voice's source, buffer and path.
    voices: Vec<(u32, u32, Orbit)>,
    output: Vec<f32>,
    frames: i32,
}

impl Player {
    fn resampler(&self, name: &str) -> Option<i32> {
        // SAFETY: The context is current, and each index below the count has a name.
        unsafe {
            (0..(self.al.alGetInteger)(NUM_RESAMPLERS)).find(|&index| {
                CStr::from_ptr((self.al.alGetStringiSOFT)(RESAMPLER_NAME, index)).to_bytes()
                    == name.as_bytes()
            })
        }
    }

    fn start(&mut self, work: &Voices, setup: Setup, resampler: i32, reverbs: usize) -> Result<()> {
        let (al, mut slots) = (self.al, vec![0; reverbs]);
        let [mut filter, mut effect, mut buffer, mut source] = [0; 4];
        // SAFETY: The context is current, OpenAL checks ids, and each pointer has room for its count.
        unsafe {
            (al.alGenFilters)(1, &mut filter);
            (al.alFilteri)(filter, TYPE, FILTER_LOWPASS);
            // Its filter is a shelf at 5 kHz. This is the gain that Roomtone's has there.
            (al.alFilterf)(
                filter,
                LOWPASS_GAINHF,
                (1.0 + (5e3 / Voices::CUTOFF).powi(4)).powf(-0.5),
            );
            (al.alGenEffects)(1, &mut effect);
            (al.alEffecti)(effect, TYPE, EFFECT_REVERB);
            (al.alEffectf)(effect, REVERB_DECAY_TIME, 2.0);
            for slot in &mut slots {
                (al.alGenAuxiliaryEffectSlots)(1, slot);
                (al.alAuxiliaryEffectSloti)(*slot, EFFECTSLOT_EFFECT, effect as i32);
            }
            for (index, voice) in work.all.iter().enumerate() {
                let samples = voice.samples(setup.rate);
                let bytes = size_of_val(&*samples) as i32;
                (al.alGenBuffers)(1, &mut buffer);
                (al.alBufferData)(
                    buffer,
                    FORMAT_MONO_FLOAT32,
                    samples.as_ptr(),
                    bytes,
                    setup.rate as i32,
                );
                (al.alGenSources)(1, &mut source);
                (al.alSourcei)(source, BUFFER, buffer as i32);
                (al.alSourcei)(source, LOOPING, 1);
                (al.alSourcei)(source, SOURCE_RESAMPLER, resampler);
                (al.alSourcef)(source, PITCH, voice.pitch() as f32);
                (al.alSourcef)(source, GAIN, work.volume());
                (al.alSourcef)(source, REFERENCE_DISTANCE, Voices::MIN_DISTANCE);
                if work.style == Style::Filtered {
                    (al.alSourcei)(source, DIRECT_FILTER, filter as i32);
                }
                if let Some(slot) = index.checked_rem(reverbs) {
                    (al.alSource3i)(source, AUXILIARY_SEND_FILTER, slots[slot] as i32, 0, 0);
                }
                (al.alSourcePlay)(source);
                self.voices.push((
                    source,
                    buffer,
                    voice.orbit([0.0; 3], Voices::DISTANCE.into(), setup),
                ));
            }
            let error = (al.alGetError)();
            ensure!(error == 0, "OpenAL reports error {error:#x}");
        }
        Ok(())
    }
}

impl Workload for Player {
    fn has_update(&self) -> bool {
        true
    }

    fn update(&mut self) {
        // SAFETY: The context is live. Suspending it applies the moves as one batch.
        unsafe {
            (self.al.alcMakeContextCurrent)(self.context);
            (self.al.alcSuspendContext)(self.context);
            for (source, _, orbit) in &mut self.voices {
                let [x, y, z] = orbit.advance();
                (self.al.alSource3f)(*source, POSITION, x, y, z);
            }
            (self.al.alcProcessContext)(self.context);
        }
    }

    fn render(&mut self) -> &[f32] {
        // SAFETY: The device is live, and the output holds that many frames of its format.
        unsafe {
            (self.al.alcRenderSamplesSOFT)(self.device, self.output.as_mut_ptr(), self.frames)
        };
        &self.output
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        // SAFETY: The handles are live, and are not used again.
        unsafe {
            (self.al.alcMakeContextCurrent)(self.context);
            for (source, buffer, _) in &self.voices {
                (self.al.alDeleteSources)(1, source);
                (self.al.alDeleteBuffers)(1, buffer);
            }
            (self.al.alcMakeContextCurrent)(null_mut());
            (self.al.alcDestroyContext)(self.context);
            (self.al.alcCloseDevice)(self.device);
        }
    }
}
