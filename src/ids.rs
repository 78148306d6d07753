//! Handles. One that has outlived what it named is refused, never mistaken for another.

slotmap::new_key_type! {
    /// A [`Sound`](crate::Sound) that an engine knows.
    pub struct SoundId;
    /// One playing instance of a sound.
    pub struct VoiceId;
    /// A [`Bus`](crate::Bus).
    pub struct BusId;
    /// A [`Reverb`](crate::Reverb) preset.
    pub struct ReverbId;
    /// A [`Control`](crate::Control).
    pub struct ControlId;
    /// A [`Room`](crate::Room).
    pub struct RoomId;
    /// A [`Portal`](crate::Portal).
    pub struct PortalId;
    /// A [`Zone`](crate::Zone).
    pub struct ZoneId;
}

macro_rules! as_bits {
    ($($Id:ident),*) => {$(
        impl $Id {
            /// The handle as a number that is never 0, to pass through other languages.
            pub fn to_bits(self) -> u64 {
                slotmap::Key::data(&self).as_ffi()
            }

            /// The handle that gave these bits. Bits that no handle gave make one that is refused.
            pub fn from_bits(bits: u64) -> Self {
                let data = slotmap::KeyData::from_ffi(bits);
                if data.as_ffi() == bits { data.into() } else { Self::default() }
            }
        }
    )*};
}
as_bits!(SoundId, VoiceId, BusId, ReverbId, ControlId, RoomId, PortalId, ZoneId);
