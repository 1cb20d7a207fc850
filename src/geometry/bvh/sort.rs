//! Ordering primitives into slots, so that each cell of the tree holds primitives that lie together.
//!
//! The primitives are split in two along the longest axis of their centres. Each part is split again until it fits in a
//! leaf. Primitives that are much larger than the rest come after them, in cells of their own. Otherwise one long
//! triangle would stretch the box of every cell that it is in, and those cells could no longer be culled.

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::tree::{Bvh, SERIAL_SLOTS};
use super::typical::Typical;
use crate::geometry::Bounds;

/// Roughly how many centres are sampled to choose the longest axis.
const AXIS_SAMPLES: usize = 64;

/// A primitive is large if it is this many times as long as the median one.
const LARGE: f64 = 16.0;

/// A primitive while it is sorted.
#[derive(Clone, Copy)]
struct Record {
    /// The primitive's centre, relative to a point among the primitives so that f32 can tell the centres apart.
    center: Vec3,
    primitive: u32,
}

/// Marks a large primitive's record. Primitives are numbered below this.
const IS_LARGE: u32 = 1 << 31;

impl Bvh {
    /// Orders the primitives so that neighbours get neighbouring slots. `leaf_size` is a power of two. Returns the
    /// centre to build the tree with.
    pub fn sort(primitives: &mut [u32], leaf_size: u32, bounds_of: impl Fn(u32) -> Bounds + Sync) -> DVec3 {
        sort_from(0, primitives, leaf_size as usize, &bounds_of)
    }
}

/// Sorts primitives whose slots begin at `first_slot`, and returns their centre.
fn sort_from(
    first_slot: usize,
    primitives: &mut [u32],
    leaf_size: usize,
    bounds_of: &(impl Fn(u32) -> Bounds + Sync),
) -> DVec3 {
    let typical = Typical::of(primitives, bounds_of);
    let record = |&primitive: &u32| {
        let bounds = bounds_of(primitive);
        let is_large = bounds.size().max_element() > LARGE * typical.size;
        Record {
            center: (bounds.center() - typical.center).as_vec3(),
            primitive: if is_large { primitive | IS_LARGE } else { primitive },
        }
    };
    let mut records: Vec<Record> = primitives.par_iter().with_min_len(SERIAL_SLOTS).map(record).collect();
    let large: Vec<Record> = records.extract_if(.., |record| record.primitive >= IS_LARGE).collect();
    split(first_slot, &mut records, leaf_size);

    let small_count = records.len();
    for (slot, record) in primitives.iter_mut().zip(records.into_iter().chain(large)) {
        *slot = record.primitive & !IS_LARGE;
    }
    if small_count < primitives.len() {
        let large = &mut primitives[small_count..];
        sort_from(first_slot + small_count, large, leaf_size, bounds_of);
    }
    typical.center
}

/// Splits records recursively along their longest axis, at the slots where the complete tree divides.
fn split(first_slot: usize, records: &mut [Record], leaf_size: usize) {
    let last_slot = first_slot + records.len().saturating_sub(1);
    if first_slot ^ last_slot < leaf_size {
        return;
    }
    // The tree's highest division between the two slots is at the highest bit in which they differ.
    let cell_size = 1 << (first_slot ^ last_slot).ilog2();
    let middle = last_slot - last_slot % cell_size - first_slot;
    match longest_axis(records) {
        0 => records.select_nth_unstable_by(middle, |a, b| a.center.x.total_cmp(&b.center.x)),
        1 => records.select_nth_unstable_by(middle, |a, b| a.center.y.total_cmp(&b.center.y)),
        _ => records.select_nth_unstable_by(middle, |a, b| a.center.z.total_cmp(&b.center.z)),
    };
    let (left, right) = records.split_at_mut(middle);
    if left.len().min(right.len()) > SERIAL_SLOTS {
        rayon::join(
            || split(first_slot, left, leaf_size),
            || split(first_slot + middle, right, leaf_size),
        );
    } else {
        split(first_slot, left, leaf_size);
        split(first_slot + middle, right, leaf_size);
    }
}

/// The axis along which a sample of the centres spreads furthest.
#[inline(always)]
fn longest_axis(records: &[Record]) -> usize {
    let odd_stride = (records.len() / AXIS_SAMPLES) | 1;
    let mut min = Vec3A::MAX;
    let mut max = Vec3A::MIN;
    for record in records.iter().step_by(odd_stride) {
        let center = Vec3A::from(record.center);
        min = min.min(center);
        max = max.max(center);
    }
    (max - min).max_position()
}
