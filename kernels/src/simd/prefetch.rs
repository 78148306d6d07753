//! Overlaps waiting for memory with work.

/// Asks for `values` to be brought into the cache. Call it on the next voice's clip before mixing
/// this one's. It does nothing on targets other than x86-64 and AArch64.
#[inline]
pub fn prefetch<T>(values: &[T]) {
    prefetch_ahead(values, 0);
}

/// Asks for as much memory as `value` takes, `bytes` further on. It need not be part of anything.
#[inline(always)]
pub(crate) fn prefetch_ahead<T: ?Sized>(value: &T, bytes: usize) {
    for offset in (0..size_of_val(value)).step_by(64) {
        prefetch_line(std::ptr::from_ref(value).wrapping_byte_add(bytes + offset).cast());
    }
}

#[inline(always)]
fn prefetch_line(_address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing and never faults, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch changes nothing and never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly));
    }
}
