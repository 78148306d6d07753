//! Ids. Each is a struct of its own, so that a C compiler refuses one of the wrong kind.

use roomtone::{BusId, ControlId, PortalId, ReverbId, RoomId, SoundId, VoiceId, ZoneId};

/// A sound that an engine knows.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_sound_id {
    /// 0 is none.
    pub bits: u64,
}

/// One playing instance of a sound.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_voice_id {
    /// 0 is none.
    pub bits: u64,
}

/// A bus.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_bus_id {
    /// 0 is none.
    pub bits: u64,
}

/// A reverb preset.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_reverb_id {
    /// 0 is none.
    pub bits: u64,
}

/// A control.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_control_id {
    /// 0 is none.
    pub bits: u64,
}

/// A room.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_room_id {
    /// 0 is none.
    pub bits: u64,
}

/// A portal.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_portal_id {
    /// 0 is none.
    pub bits: u64,
}

/// A zone.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_zone_id {
    /// 0 is none.
    pub bits: u64,
}

macro_rules! conversions {
    ($($c_id:ident = $Id:ident),* $(,)?) => {$(
        impl From<$Id> for $c_id {
            fn from(id: $Id) -> Self {
                Self { bits: id.to_bits() }
            }
        }

        impl From<$c_id> for $Id {
            fn from(id: $c_id) -> Self {
                Self::from_bits(id.bits)
            }
        }

        impl From<$c_id> for Option<$Id> {
            fn from(id: $c_id) -> Self {
                (id.bits != 0).then(|| id.into())
            }
        }
    )*};
}
conversions!(
    roomtone_sound_id = SoundId,
    roomtone_voice_id = VoiceId,
    roomtone_bus_id = BusId,
    roomtone_reverb_id = ReverbId,
    roomtone_control_id = ControlId,
    roomtone_room_id = RoomId,
    roomtone_portal_id = PortalId,
    roomtone_zone_id = ZoneId,
);
