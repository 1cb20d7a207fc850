//! Ordering primitives into slots, so that each cell of the tree holds primitives that lie together.
//!
//! The primitives are split in two along the longest axis of their centres. Each part is split again until it fits in a
//! leaf.

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::tree::{Bvh, SERIAL_SLOTS};

/// Roughly how many centres are sampled to find a point in the middle of the primitives.
const MIDDLE_SAMPLES: usize = 16;

/// Roughly how many centres are sampled to choose the longest axis.
const AXIS_SAMPLES: usize = 64;

/// A primitive while it is sorted.
#[derive(Clone, Copy)]
struct Record {
    /// The primitive's centre, relative to a point among the primitives so that f32 can tell the centres apart.
    center: Vec3,
    primitive: u32,
}

impl Bvh {
    /// Orders the primitives so that neighbours get neighbouring slots. `leaf_size` is a power of two.
    pub fn sort(primitives: &mut [u32], leaf_size: u32, center_of: impl Fn(u32) -> DVec3 + Sync) {
        let anchor = Self::middle(primitives, &center_of);
        let mut records: Vec<Record> = primitives
            .par_iter()
            .with_min_len(SERIAL_SLOTS)
            .map(|&primitive| Record {
                center: (center_of(primitive) - anchor).as_vec3(),
                primitive,
            })
            .collect();
        split(&mut records, leaf_size as usize);
        for (slot, record) in primitives.iter_mut().zip(records) {
            *slot = record.primitive;
        }
    }

    /// A point in the middle of the primitives: the median on each axis of a sample of their centres. A few distant
    /// outliers do not pull it away.
    pub fn middle(primitives: &[u32], center_of: impl Fn(u32) -> DVec3) -> DVec3 {
        let sample = primitives.iter().step_by(primitives.len() / MIDDLE_SAMPLES + 1);
        let mut centers: Vec<DVec3> = sample.map(|&primitive| center_of(primitive)).collect();
        if centers.is_empty() {
            return DVec3::ZERO;
        }
        let mut middle = DVec3::ZERO;
        for axis in 0..3 {
            centers.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            middle[axis] = centers[centers.len() / 2][axis];
        }
        middle
    }
}

/// Splits the records recursively along their longest axis. The left part gets the largest power of two that is less
/// than their count, because that is where the complete tree divides.
fn split(records: &mut [Record], leaf_size: usize) {
    if records.len() <= leaf_size {
        return;
    }
    let middle = records.len().next_power_of_two() / 2;
    match longest_axis(records) {
        0 => records.select_nth_unstable_by(middle, |a, b| a.center.x.total_cmp(&b.center.x)),
        1 => records.select_nth_unstable_by(middle, |a, b| a.center.y.total_cmp(&b.center.y)),
        _ => records.select_nth_unstable_by(middle, |a, b| a.center.z.total_cmp(&b.center.z)),
    };
    let (left, right) = records.split_at_mut(middle);
    if right.len() > SERIAL_SLOTS {
        rayon::join(|| split(left, leaf_size), || split(right, leaf_size));
    } else {
        split(left, leaf_size);
        split(right, leaf_size);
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
