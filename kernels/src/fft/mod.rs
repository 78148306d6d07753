//! Transforms shaped for convolution: split real and imaginary parts, and no reordering pass.
//!
//! Both view a signal as a polynomial. A radix-`R` butterfly takes it modulo `x^n - c` to its `R`
//! residues modulo `x^(n/R) - c^(1/R)`, one for each root. Convolution is then a product of
//! residues, in whatever order they fall.

mod complex;
mod real;
mod vertical;

pub(crate) use complex::Complex;
pub(crate) use real::RealFft;
pub(crate) use vertical::{Vertical, dft, first_radix, inverse_dft};
