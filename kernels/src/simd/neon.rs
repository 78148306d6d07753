//! Shuffles for NEON.

use std::arch::aarch64::*;

use bytemuck::cast;
use pulp::aarch64::Neon;

use super::{Baseline, InstructionSet, Vector};

impl InstructionSet for Neon {
    // SAFETY: see the trait.
    const TOKEN: Self = unsafe { Self::new_unchecked() };

    #[inline(always)]
    fn truncate(lanes: Self::f32s) -> Self::f32s {
        // SAFETY: `TOKEN` vouches for the instruction.
        cast(unsafe { vrndq_f32(cast(lanes)) })
    }

    #[inline(always)]
    fn whole_numbers(lanes: Self::f32s) -> Self::u32s {
        // SAFETY: `TOKEN` vouches for the instruction.
        cast(unsafe { vcvtq_u32_f32(cast(lanes)) })
    }

    #[inline(always)]
    fn add_pairs(a: Self::f32s, b: Self::f32s) -> Self::f32s {
        // SAFETY: `TOKEN` vouches for the instruction.
        cast(unsafe { vpaddq_f32(cast(a), cast(b)) })
    }

    #[inline(always)]
    unsafe fn load_transposed(address: impl Fn(usize) -> *const f32) -> [Self::f32s; 4] {
        // SAFETY: the caller's promise is passed on.
        cast(unsafe { Baseline::load_transposed(address) })
    }
}
