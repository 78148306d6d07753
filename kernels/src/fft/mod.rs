//! A transform shaped for convolution: split real and imaginary parts, no reordering pass, and
//! passes that can be stopped and taken up again.
//!
//! It views a signal as a polynomial. A radix-`R` butterfly takes it modulo `x^n - c` to its `R`
//! *residues* modulo `x^(n/R) - c^(1/R)`, one for each root. Convolution is then a product of
//! residues, in whatever order they fall. `real` splits a signal until each residue is one *tile*
//! of 16 vectors, and `tile` takes it from there.

mod butterfly;
mod complex;
mod real;
mod tile;

pub(crate) use complex::Complex;
pub(crate) use real::{Pass, RealFft};
pub(crate) use tile::{BAND_VECTORS, BANDS, Band, MIN_BINS, Places, Spectrum, TILE_VECTORS};
