//! Turns C's arrays and strings into slices, refusing whatever can be seen to be wrong.
//!
//! # Safety
//! For each function here, a pointer that is not null must be valid for its count and for `'a`.

use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::path::Path;
use std::slice;

use arrayvec::ArrayVec;

use crate::ROOMTONE_MAX_CHANNELS;
use crate::status::{Failure, Result};

pub(crate) type Channels<T> = ArrayVec<T, ROOMTONE_MAX_CHANNELS>;

/// The addresses that an array covers.
#[inline(always)]
fn extent<T>(name: &'static str, first: *const T, count: usize) -> Result<Range<usize>> {
    if count == 0 {
        Ok(0..0)
    } else if first.is_null() {
        Err(Failure::Null(name))
    } else if !first.is_aligned() {
        Err(Failure::Invalid(name, "is not aligned"))
    } else if count > isize::MAX as usize / size_of::<T>() {
        Err(Failure::Invalid(name, "is longer than memory; was its count negative?"))
    } else {
        Ok(first.addr()..first.wrapping_add(count).addr())
    }
}

#[inline(always)]
pub(crate) unsafe fn array<'a, T>(
    name: &'static str,
    first: *const T,
    count: usize,
) -> Result<&'a [T]> {
    extent(name, first, count)?;
    // SAFETY: it is aligned and not null, and the caller vouches for the rest.
    Ok(if count == 0 { &[] } else { unsafe { slice::from_raw_parts(first, count) } })
}

/// A buffer to write, which must lie apart from the call's `others`.
#[inline(always)]
pub(crate) unsafe fn output<'a, 'b>(
    name: &'static str,
    first: *mut f32,
    count: usize,
    others: impl IntoIterator<Item = &'b [f32]>,
) -> Result<&'a mut [f32]> {
    let extent = extent(name, first, count)?;
    let overlaps = |other: &[f32]| {
        let other = other.as_ptr_range();
        other.start.addr().max(extent.start) < other.end.addr().min(extent.end)
    };
    if others.into_iter().any(overlaps) {
        return Err(Failure::Invalid(name, "overlaps another buffer"));
    }
    // SAFETY: it is aligned, not null and not aliased, and the caller vouches for the rest.
    Ok(if count == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(first, count) } })
}

#[inline(always)]
pub(crate) unsafe fn planar_input<'a>(
    name: &'static str,
    planes: *const *const f32,
    channels: usize,
    frames: usize,
) -> Result<Channels<&'a [f32]>> {
    check_channels(channels)?;
    let mut slices = Channels::new();
    // SAFETY: the caller vouches for the list and for each buffer in it.
    unsafe {
        for &plane in array(name, planes, channels)? {
            slices.push(array(name, plane, frames)?);
        }
    }
    Ok(slices)
}

#[inline(always)]
pub(crate) unsafe fn planar_output<'a>(
    name: &'static str,
    planes: *const *mut f32,
    channels: usize,
    frames: usize,
    inputs: &[&[f32]],
) -> Result<Channels<&'a mut [f32]>> {
    check_channels(channels)?;
    let mut slices = Channels::<&mut [f32]>::new();
    // SAFETY: the caller vouches for the list and for each buffer in it.
    unsafe {
        for &plane in array(name, planes, channels)? {
            let others = inputs.iter().copied().chain(slices.iter().map(|slice| &**slice));
            let slice = output(name, plane, frames, others)?;
            slices.push(slice);
        }
    }
    Ok(slices)
}

#[inline(always)]
pub(crate) fn check_channels(channels: usize) -> Result {
    let error = Failure::Invalid("channels", "is over ROOMTONE_MAX_CHANNELS");
    if channels > ROOMTONE_MAX_CHANNELS { Err(error) } else { Ok(()) }
}

#[inline(always)]
pub(crate) fn check_count(name: &'static str, given: usize, needed: usize) -> Result {
    if given == needed { Ok(()) } else { Err(Failure::Count { name, given, needed }) }
}

pub(crate) fn utf8<'a>(name: &'static str, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| Failure::Invalid(name, "is not UTF-8"))
}

unsafe fn bytes<'a>(name: &'static str, string: *const c_char) -> Result<&'a [u8]> {
    extent(name, string, 1)?;
    // SAFETY: it is not null, and the caller vouches that it is terminated.
    Ok(unsafe { CStr::from_ptr(string) }.to_bytes())
}

pub(crate) unsafe fn text<'a>(name: &'static str, string: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller vouches for it.
    utf8(name, unsafe { bytes(name, string) }?)
}

/// Any bytes on Unix, where a file's name need not be text.
pub(crate) unsafe fn path<'a>(name: &'static str, string: *const c_char) -> Result<&'a Path> {
    // SAFETY: the caller vouches for it.
    let bytes = unsafe { bytes(name, string) }?;
    let path = cfg_select! {
        unix => <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes),
        _ => utf8(name, bytes)?,
    };
    Ok(Path::new(path))
}
