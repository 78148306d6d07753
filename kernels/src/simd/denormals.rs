//! Keeps dying tails from slowing the CPU.

use std::marker::PhantomData;

/// While this lives, the thread treats denormal floats as zero. Dropping it restores the mode
/// that it found. It does nothing on targets other than x86-64 and AArch64.
///
/// Kernels with state take one themselves. Hold one round a whole block to cover your own DSP
/// too, and to spare them the switch.
#[must_use = "the mode is restored as soon as this is dropped"]
pub struct FlushDenormals {
    found: usize,
    this_thread: PhantomData<*const ()>,
}

impl FlushDenormals {
    /// Switches the mode on.
    #[inline]
    pub fn enable() -> Self {
        let found = mode::get();
        if found | mode::FLUSH != found {
            mode::set(found | mode::FLUSH);
        }
        Self { found, this_thread: PhantomData }
    }
}

impl Drop for FlushDenormals {
    #[inline]
    fn drop(&mut self) {
        if self.found | mode::FLUSH != self.found {
            mode::set(self.found);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod mode {
    use std::arch::asm;

    /// Flush-to-zero and denormals-are-zero, in MXCSR.
    pub const FLUSH: usize = 0x8040;

    #[inline]
    pub fn get() -> usize {
        let mut mode = 0u32;
        // SAFETY: writes four bytes to a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut mode, options(nostack)) };
        mode as usize
    }

    #[inline]
    pub fn set(mode: usize) {
        // SAFETY: only the handling of denormals differs from the mode that was read.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &(mode as u32), options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod mode {
    use std::arch::asm;

    /// Flush-to-zero, in FPCR.
    pub const FLUSH: usize = 1 << 24;

    #[inline]
    pub fn get() -> usize {
        let mode;
        // SAFETY: reads a register that user code may read.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) };
        mode
    }

    #[inline]
    pub fn set(mode: usize) {
        // SAFETY: only the handling of denormals differs from the mode that was read.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod mode {
    pub const FLUSH: usize = 0;

    pub fn get() -> usize {
        0
    }

    pub fn set(_mode: usize) {}
}
