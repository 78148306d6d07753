//! Overlaps waiting for memory with work.

/// Asks for `samples` to be brought into the cache. Call it on the next voice's clip before mixing
/// this one's. It does nothing on targets other than x86-64 and AArch64.
#[inline]
pub fn prefetch(samples: &[f32]) {
    for _sample in samples.iter().step_by(super::MAX_LANES).map(std::ptr::from_ref) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch changes nothing, and SSE is part of x86-64.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_sample.cast(), std::arch::x86_64::_MM_HINT_T0);
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: a prefetch changes nothing.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _sample, options(nostack, readonly));
        }
    }
}
