//! Voices that play the host's own samples.

use roomtone::Feed;

use super::ids::{roomtone_sound_id, roomtone_voice_id};
use super::roomtone_engine;
use super::voice::roomtone_play;
use crate::pointers;
use crate::status::{answer, create, destroy, roomtone_status};

/// Where the host writes the samples of a voice: speech from the network, video sound, a synth.
/// It is a handle of its own, so its thread need not be the engine's.
pub struct roomtone_feed(Feed);

/// Starts a voice with every setting of `sound` but its clips. The feed holds a second of mono or
/// stereo frames at `rate`, and plays silence whenever they run out. `out_voice` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_feed_create(
    engine: Option<&mut roomtone_engine>,
    sound: roomtone_sound_id,
    play: Option<&roomtone_play>,
    channels: usize,
    rate: u32,
    out_voice: Option<&mut roomtone_voice_id>,
    out: Option<&mut *mut roomtone_feed>,
) -> roomtone_status {
    let mut voice = roomtone_voice_id::default();
    let status = create(out, || {
        let (engine, play) = (&mut given!(engine).0, given!(play).read());
        let (id, feed) = engine.play_feed(sound.into(), play, channels, rate)?;
        voice = id.into();
        Ok(roomtone_feed(feed))
    });
    if let Some(out_voice) = out_voice {
        *out_voice = voice;
    }
    status
}

/// Queues as many interleaved frames as there is room for, and gives how many. Real-time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn roomtone_feed_push(
    feed: Option<&mut roomtone_feed>,
    samples: *const f32,
    frames: usize,
    out: Option<&mut usize>,
) -> roomtone_status {
    answer(out, || {
        let feed = &mut given!(feed).0;
        let count = frames.saturating_mul(feed.channels());
        // SAFETY: the contract.
        Ok(feed.push(unsafe { pointers::array("samples", samples, count) }?))
    })
}

/// How many frames a push would take now. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_feed_free_frames(
    feed: Option<&roomtone_feed>,
    out: Option<&mut usize>,
) -> roomtone_status {
    answer(out, || Ok(given!(feed).0.free_frames()))
}

/// Whether the voice has gone, so that nothing pushed will be heard. Real-time.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_feed_is_closed(
    feed: Option<&roomtone_feed>,
    out: Option<&mut bool>,
) -> roomtone_status {
    answer(out, || Ok(given!(feed).0.is_closed()))
}

/// Closes a feed. Its voice ends once what it held has played.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_feed_destroy(feed: Option<Box<roomtone_feed>>) {
    destroy(feed);
}
