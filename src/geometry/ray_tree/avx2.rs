//! The ray tree's two searches with AVX2, for x86-64 CPUs that have it. The choice is made at run time.

#![expect(unsafe_code, reason = "an instruction may be used only on a CPU that has it")]

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, Div, Mul, Sub};

use glam::DVec3;

use super::island::Island;
use super::lanes::Lanes;
use super::layout::WIDTH;
use super::nearest::{Metric, search};
use super::walk::{Order, Span, walk};
use crate::geometry::Ray;

/// Proof that this CPU has AVX2.
#[derive(Debug, Clone, Copy)]
pub(super) struct HasAvx2(());

impl HasAvx2 {
    #[inline(always)]
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    /// Runs [`walk`] with AVX2.
    #[inline(always)]
    pub fn walk(self, island: &Island, ray: &Ray, span: Span, order: Order, visit: impl FnMut(u32, f64) -> f64) -> f64 {
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe { walk_with_avx2(island, ray, span, order, visit) }
    }

    /// Runs [`search`] with AVX2.
    #[inline(always)]
    pub fn search(
        self,
        island: &Island,
        point: DVec3,
        metric: &Metric,
        limit: f64,
        visit: impl FnMut(u32) -> f64,
    ) -> f64 {
        // SAFETY: `self` shows that the CPU has AVX2.
        unsafe { search_with_avx2(island, point, metric, limit, visit) }
    }
}

#[target_feature(enable = "avx2")]
fn search_with_avx2(island: &Island, point: DVec3, metric: &Metric, limit: f64, visit: impl FnMut(u32) -> f64) -> f64 {
    search::<Avx2>(island, point, metric, limit, visit)
}

#[target_feature(enable = "avx2")]
fn walk_with_avx2(island: &Island, ray: &Ray, span: Span, order: Order, visit: impl FnMut(u32, f64) -> f64) -> f64 {
    walk::<Avx2>(island, ray, span, order, visit)
}

/// This type is private to this file, and only the two functions that enable AVX2 name it. So its methods run only on a CPU with AVX2,
/// which is all that their intrinsics require.
#[derive(Clone, Copy)]
struct Avx2(__m256);

impl Add for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_add_ps(self.0, other.0) })
    }
}

impl Sub for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_sub_ps(self.0, other.0) })
    }
}

impl Mul for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_mul_ps(self.0, other.0) })
    }
}

impl Div for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_div_ps(self.0, other.0) })
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_set1_ps(value) })
    }

    #[inline(always)]
    fn load(values: &[f32; WIDTH]) -> Self {
        // SAFETY: any eight floats are a valid vector.
        Self(unsafe { transmute::<[f32; WIDTH], __m256>(*values) })
    }

    #[inline(always)]
    fn from_u8(values: &[u8; WIDTH]) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(*values)))) })
    }

    #[inline(always)]
    fn from_u16(values: &[u16; WIDTH]) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(transmute::<[u16; WIDTH], __m128i>(*values))) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; WIDTH] {
        // SAFETY: any vector is eight valid floats.
        unsafe { transmute::<__m256, [f32; WIDTH]>(self.0) }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_min_ps(self.0, other.0) })
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_max_ps(self.0, other.0) })
    }

    #[inline(always)]
    fn abs(self) -> Self {
        let sign_bit = Self::splat(-0.0);
        // SAFETY: see `Avx2`.
        Self(unsafe { _mm256_andnot_ps(sign_bit.0, self.0) })
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> u32 {
        // SAFETY: see `Avx2`.
        unsafe { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)) as u32 }
    }
}
