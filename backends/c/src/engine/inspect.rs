//! Counters, and what has happened.

use roomtone::Stats;

use super::ids::roomtone_voice_id;
use super::{ask, roomtone_engine};
use crate::status::{Failure, call, roomtone_status};

/// Counters, as of the last update and the last block.
#[repr(C)]
#[derive(Default)]
pub struct roomtone_stats {
    /// Voices rendered, one for each layer.
    pub voices: usize,
    /// Sounds that are playing with no voice: inaudible, paused, merged or over a limit.
    pub virtual_voices: usize,
    /// Rooms, zones and buses whose reverb is awake.
    pub reverbs: usize,
    /// Emitters whose room had to be looked up.
    pub lookups: usize,
    /// Memory in the spectra of the responses.
    pub response_bytes: usize,
    /// Blocks so far in which a stream or a feed ran dry.
    pub starved_blocks: u64,
}

/// The counters.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_stats(
    engine: Option<&roomtone_engine>,
    out: Option<&mut roomtone_stats>,
) -> roomtone_status {
    ask(engine, out, |engine| {
        let Stats {
            voices, virtual_voices, reverbs, lookups, response_bytes, starved_blocks, ..
        } = engine.stats();
        Ok(roomtone_stats {
            voices,
            virtual_voices,
            reverbs,
            lookups,
            response_bytes,
            starved_blocks,
        })
    })
}

/// The clock: the first frame of the next block that the renderer will begin.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_now(
    engine: Option<&roomtone_engine>,
    out: Option<&mut u64>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.now()))
}

/// How much to shake the screen, as of the last update.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_shake(
    engine: Option<&roomtone_engine>,
    out: Option<&mut f32>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.shake()))
}

/// How many voices ended in the last update, for whatever reason.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_ended_count(
    engine: Option<&roomtone_engine>,
    out: Option<&mut usize>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.ended().len()))
}

/// One of those voices, counting from 0.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_ended_voice(
    engine: Option<&roomtone_engine>,
    index: usize,
    out: Option<&mut roomtone_voice_id>,
) -> roomtone_status {
    ask(engine, out, |engine| {
        let voice =
            engine.ended().get(index).ok_or(Failure::Invalid("index", "is past the last"))?;
        Ok((*voice).into())
    })
}

/// Fails with the reason that a stream ended early, if one has since the last call.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_take_stream_error(
    engine: Option<&roomtone_engine>,
) -> roomtone_status {
    call(|| given!(engine).0.take_stream_error().map_or(Ok(()), |error| Err(error.into())))
}
