//! `libroomtone`: the engine and its kernels, for C. `include/roomtone.h` is generated from this
//! source, so items have their C names and their comments address C programmers.
//!
//! # Safety
//! Every function relies on *the contract* at the top of the header: a pointer that is not null is
//! valid for the call and for the count that goes with it, and a handle that is changed is used by
//! one thread at a time. Single objects arrive as `Option<&T>`; the rest goes through `pointers`.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

#[macro_use]
pub(crate) mod status;
pub(crate) mod choices;
pub(crate) mod engine;
pub(crate) mod jobs;
pub(crate) mod kernels;
pub(crate) mod pointers;

use std::ffi::c_char;

/// The most channels in a planar buffer.
pub const ROOMTONE_MAX_CHANNELS: usize = 64;

/// A point, a direction or a velocity.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct roomtone_vec3 {
    /// To the right.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// Behind.
    pub z: f32,
}

impl From<[f32; 3]> for roomtone_vec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<roomtone_vec3> for [f32; 3] {
    fn from(vector: roomtone_vec3) -> Self {
        [vector.x, vector.y, vector.z]
    }
}

/// The library's version. Compare it with ROOMTONE_VERSION: structs may change between versions.
#[unsafe(no_mangle)]
pub extern "C" fn roomtone_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
