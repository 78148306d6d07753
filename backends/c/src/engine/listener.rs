//! The listener, and the search for paths to it.

use roomtone::{Listener, PropagationJob};

use super::{ask, change, roomtone_engine};
use crate::roomtone_vec3;
use crate::status::{answer, call, roomtone_status};

/// The search for ways from the listener through the portals, to be run on any thread.
pub struct roomtone_propagation(PropagationJob);

/// Where the sound is heard from.
#[repr(C)]
#[derive(Default)]
pub struct roomtone_listener {
    /// Default the origin.
    pub position: roomtone_vec3,
    /// Metres a second, for Doppler.
    pub velocity: roomtone_vec3,
    /// Default -Z. It need not be normalised.
    pub facing: roomtone_vec3,
    /// Default +Y. It need not be square to `facing`.
    pub up: roomtone_vec3,
    /// The camera's scale. Distances are divided by it. Default 1.
    pub zoom: f32,
}

impl From<Listener> for roomtone_listener {
    fn from(Listener { position, velocity, facing, up, zoom, .. }: Listener) -> Self {
        let [position, velocity, facing, up] = [position, velocity, facing, up].map(Into::into);
        Self { position, velocity, facing, up, zoom }
    }
}

impl roomtone_listener {
    fn read(&self) -> Listener {
        Listener::default()
            .position(self.position.into())
            .velocity(self.velocity.into())
            .facing(self.facing.into())
            .up(self.up.into())
            .zoom(self.zoom)
    }
}

/// At the origin, facing -Z.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_listener_default() -> roomtone_listener {
    Listener::default().into()
}

/// Moves, turns or zooms the listener.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_set_listener(
    engine: Option<&mut roomtone_engine>,
    listener: Option<&roomtone_listener>,
) -> roomtone_status {
    change(engine, |engine| Ok(engine.set_listener(given!(listener).read())?))
}

/// The listener as last set.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_engine_listener(
    engine: Option<&roomtone_engine>,
    out: Option<&mut roomtone_listener>,
) -> roomtone_status {
    ask(engine, out, |engine| Ok(engine.listener().into()))
}

/// Takes the search through the portals out of update, which then uses the latest result that is
/// ready. It gives NULL if nothing has changed, or the last search is still under way.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_propagation_begin(
    engine: Option<&mut roomtone_engine>,
    out: Option<&mut *mut roomtone_propagation>,
) -> roomtone_status {
    answer(out, || {
        let job = given!(engine).0.begin_propagation().map(roomtone_propagation);
        Ok(job.map(|job| Box::into_raw(Box::new(job))).unwrap_or_default())
    })
}

/// Searches, and frees the job. Run each job once, even if its engine has gone.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_propagation_run(
    job: Option<Box<roomtone_propagation>>,
) -> roomtone_status {
    call(|| {
        given!(job).0.run();
        Ok(())
    })
}
