//! Eight floats that are processed at once, and their portable implementation.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec4;

use super::layout::WIDTH;

/// Eight f32 lanes. Every implementation rounds as IEEE 754 says and never fuses operations, so all give the same bits.
pub(super) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn splat(value: f32) -> Self;

    fn load(values: &[f32; WIDTH]) -> Self;

    fn from_u8(values: &[u8; WIDTH]) -> Self;

    fn from_u16(values: &[u16; WIDTH]) -> Self;

    fn to_array(self) -> [f32; WIDTH];

    /// The lesser value in each lane. If one of the two is NaN, the result may be either of them.
    fn min(self, other: Self) -> Self;

    /// The greater value in each lane. If one of the two is NaN, the result may be either of them.
    fn max(self, other: Self) -> Self;

    fn abs(self) -> Self;

    fn sqrt(self) -> Self;

    /// One bit for each lane in which `self <= other`. A NaN gives 0.
    fn at_most(self, other: Self) -> u32;
}

/// Two of glam's vectors, which use SSE2 on x86-64 and NEON on AArch64. Every CPU of those kinds has them.
#[derive(Clone, Copy)]
pub(super) struct Portable(Vec4, Vec4);

impl Add for Portable {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Portable {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul for Portable {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1)
    }
}

impl Div for Portable {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self(self.0 / other.0, self.1 / other.1)
    }
}

impl Lanes for Portable {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(Vec4::splat(value), Vec4::splat(value))
    }

    #[inline(always)]
    fn load(values: &[f32; WIDTH]) -> Self {
        Self(Vec4::from_slice(&values[..4]), Vec4::from_slice(&values[4..]))
    }

    #[inline(always)]
    fn from_u8(values: &[u8; WIDTH]) -> Self {
        Self::load(&values.map(f32::from))
    }

    #[inline(always)]
    fn from_u16(values: &[u16; WIDTH]) -> Self {
        Self::load(&values.map(f32::from))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::load(&self.to_array().map(f32::sqrt))
    }

    #[inline(always)]
    fn to_array(self) -> [f32; WIDTH] {
        bytemuck::cast([self.0, self.1])
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> u32 {
        self.0.cmple(other.0).bitmask() | self.1.cmple(other.1).bitmask() << 4
    }
}
