//! The one hierarchy that serves culling and the ray cast.
//!
//! Primitives are sorted into *slots* by median splits, and the tree over them is complete and four wide. It therefore
//! has no pointers: a cell's slots are one range, which is one draw, and a refit walks `index / 4` to the root.
//! Boxes are f32 about the tree's own centre, rounded outwards.

use std::ops::Range;

use glam::{DVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{Bounds, ROUNDOFF, Ray};

/// Work on fewer slots than this stays on one thread.
const SERIAL: usize = 8192;

/// A slab test rounds each of its two parameters five times, each time by a share of that parameter.
const SLAB_ROUNDING: f32 = 12.0 * ROUNDOFF as f32;

/// Four sibling boxes: their minima on each axis, then their maxima.
#[derive(Debug, Clone, Copy)]
struct Group([Vec4; 6]);

impl Group {
    const EMPTY: Self = Self([
        Vec4::INFINITY,
        Vec4::INFINITY,
        Vec4::INFINITY,
        Vec4::NEG_INFINITY,
        Vec4::NEG_INFINITY,
        Vec4::NEG_INFINITY,
    ]);

    #[inline]
    fn set(&mut self, lane: usize, corners: [f32; 6]) {
        for (row, value) in self.0.iter_mut().zip(corners) {
            row[lane] = value;
        }
    }

    #[inline]
    fn union(&self) -> [f32; 6] {
        std::array::from_fn(|row| {
            if row < 3 {
                self.0[row].min_element()
            } else {
                self.0[row].max_element()
            }
        })
    }
}

/// One box of the tree. Level 0 holds the leaves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cell {
    level: u32,
    index: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Bvh {
    center: DVec3,
    /// The box of everything, about `center`.
    whole: [f32; 6],
    slots: u32,
    leaf_size: u32,
    /// Where each level begins in `groups`. The last level is one group.
    levels: Vec<u32>,
    groups: Vec<Group>,
}

impl Bvh {
    /// Orders the primitives so that neighbours get neighbouring slots. `leaf_size` is a power of two.
    pub fn sort(primitives: &mut [u32], leaf_size: u32, center_of: impl Fn(u32) -> DVec3 + Sync) {
        let anchor = Self::middle(primitives, &center_of);
        let record = |&primitive: &u32| ((center_of(primitive) - anchor).as_vec3(), primitive);
        let mut records: Vec<_> = primitives.par_iter().with_min_len(SERIAL).map(record).collect();
        split(&mut records, leaf_size as usize);
        for (slot, record) in primitives.iter_mut().zip(records) {
            *slot = record.1;
        }
    }

    /// A point among most of the primitives, however far away a few of them are.
    pub fn middle(primitives: &[u32], center_of: impl Fn(u32) -> DVec3) -> DVec3 {
        const SAMPLES: usize = 16;
        let sample = primitives.iter().step_by(primitives.len() / SAMPLES + 1);
        let mut centers: Vec<DVec3> = sample.map(|&primitive| center_of(primitive)).collect();
        let median = |axis: usize| {
            centers.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            centers.get(centers.len() / 2).map_or(0.0, |center| center[axis])
        };
        DVec3::from_array([0, 1, 2].map(median))
    }

    /// The tree over sorted slots, given the box of each leaf's range. `center` should lie among them.
    pub fn new(slots: u32, leaf_size: u32, center: DVec3, bounds_of: impl Fn(Range<u32>) -> Bounds + Sync) -> Self {
        let mut counts = vec![slots.div_ceil(leaf_size * 4).max(1)];
        while let Some(&count @ 2..) = counts.last() {
            counts.push(count.div_ceil(4));
        }
        let levels: Vec<u32> = (0..counts.len()).map(|level| counts[..level].iter().sum()).collect();
        let mut groups = vec![Group::EMPTY; counts.iter().sum::<u32>() as usize];
        let leaves = groups[..counts[0] as usize].par_iter_mut().with_min_len(SERIAL / 16);
        leaves.enumerate().for_each(|(index, group)| {
            for lane in 0..4 {
                let start = (index * 4 + lane) as u32 * leaf_size;
                if start < slots {
                    group.set(lane, narrow(bounds_of(start..slots.min(start + leaf_size)), center));
                }
            }
        });
        for level in 1..levels.len() {
            for child in 0..counts[level - 1] as usize {
                let union = groups[levels[level - 1] as usize + child].union();
                groups[levels[level] as usize + child / 4].set(child % 4, union);
            }
        }
        Self {
            center,
            whole: groups[groups.len() - 1].union(),
            slots,
            leaf_size,
            levels,
            groups,
        }
    }

    /// Gives one leaf a new box, and mends the path above it.
    pub fn refit(&mut self, leaf: u32, bounds: Bounds) {
        let (mut index, mut corners) = (leaf as usize, narrow(bounds, self.center));
        for &start in &self.levels {
            let group = &mut self.groups[start as usize + index / 4];
            group.set(index % 4, corners);
            (index, corners) = (index / 4, group.union());
        }
        self.whole = corners;
    }

    pub fn center(&self) -> DVec3 {
        self.center
    }

    pub fn root(&self) -> Cell {
        Cell {
            level: self.levels.len() as u32,
            index: 0,
        }
    }

    /// A box that holds everything.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.widen(self.whole)
    }

    /// How many slots the cell has room for.
    #[inline]
    pub fn capacity(&self, cell: Cell) -> u64 {
        u64::from(self.leaf_size) << (2 * cell.level)
    }

    #[inline]
    pub fn slots(&self, cell: Cell) -> Range<u32> {
        let end = |index: u32| (u64::from(index) * self.capacity(cell)).min(self.slots.into()) as u32;
        end(cell.index)..end(cell.index + 1)
    }

    /// The cell's children that hold anything. A leaf has none.
    #[inline]
    pub fn children(&self, cell: Cell) -> impl Iterator<Item = (Cell, Bounds)> + '_ {
        let level = cell.level.wrapping_sub(1);
        let group = self
            .levels
            .get(level as usize)
            .map_or(&Group::EMPTY, |start| &self.groups[(start + cell.index) as usize]);
        (0..4)
            .filter(|&lane| group.0[0][lane] <= group.0[3][lane])
            .map(move |lane| {
                (
                    Cell {
                        level,
                        index: cell.index * 4 + lane as u32,
                    },
                    self.widen(group.0.map(|row| row[lane])),
                )
            })
    }

    /// Calls `visit` with the slots of every leaf whose box, and every box above it, `enter` accepts.
    pub fn search(&self, enter: &impl Fn(&Bounds) -> bool, visit: &mut impl FnMut(Range<u32>)) {
        self.search_from(self.root(), enter, visit);
    }

    fn search_from(&self, cell: Cell, enter: &impl Fn(&Bounds) -> bool, visit: &mut impl FnMut(Range<u32>)) {
        for (child, _) in self.children(cell).filter(|(_, bounds)| enter(bounds)) {
            if child.level == 0 {
                visit(self.slots(child))
            } else {
                self.search_from(child, enter, visit)
            }
        }
    }

    /// Calls `visit` with the slots of every leaf that the ray may meet between `near` and `far`, roughly near to far.
    /// It returns the `far` to go on with, and so does this.
    #[inline]
    pub fn cast(&self, ray: &Ray, near: f64, mut far: f64, mut visit: impl FnMut(Range<u32>, f64) -> f64) -> f64 {
        let origin = ray.origin - self.center;
        let speed = ray.direction.abs().max_element();
        let direction = (ray.direction * speed.recip()).as_vec3();
        let reach = self.whole.iter().fold(0f32, |most, value| most.max(value.abs()));
        // Rounding the origin moves every face alike. The second term keeps a ray that lies in a face inside it.
        let pad = 4.0 * ROUNDOFF * origin.abs().max_element() + 64.0 * f64::EPSILON * f64::from(reach);
        let axes: [_; 3] = std::array::from_fn(|axis| {
            let step = direction[axis].abs().max(1e-18).copysign(direction[axis]);
            let (pad, backwards) = (pad.copysign(step.into()), usize::from(step < 0.0) * 3);
            let splat = |value: f64| Vec4::splat(value as f32);
            (
                axis + backwards,
                axis + 3 - backwards,
                splat(origin[axis] + pad),
                splat(origin[axis] - pad),
                Vec4::splat(step.recip()),
            )
        });
        let start = Vec4::splat((near * speed) as f32);
        let mut end = padded((far * speed) as f32);

        // At most three siblings wait on each of at most sixteen levels.
        let mut stack = arrayvec::ArrayVec::<(f32, Cell), 52>::new();
        let mut cell = self.root();
        loop {
            if cell.level == 0 {
                far = visit(self.slots(cell), far);
                end = padded((far * speed) as f32);
            } else {
                let rows = &self.groups[(self.levels[cell.level as usize - 1] + cell.index) as usize].0;
                let (mut enter, mut leave) = (start, Vec4::splat(end));
                for &(first, last, early, late, inverse) in &axes {
                    enter = enter.max((rows[first] - early) * inverse);
                    leave = leave.min((rows[last] - late) * inverse);
                }
                leave += leave.abs() * SLAB_ROUNDING;
                let (mut met, floor, enter) = (enter.cmple(leave).bitmask(), stack.len(), enter.to_array());
                if met != 0 {
                    let child = |met: u32| {
                        let lane = met.trailing_zeros() & 3;
                        (
                            enter[lane as usize],
                            Cell {
                                level: cell.level - 1,
                                index: cell.index * 4 + lane,
                            },
                        )
                    };
                    // The nearest is entered at once, and the others wait with the nearer on top.
                    let mut nearest = child(met);
                    met &= met - 1;
                    while met != 0 {
                        let other = child(met);
                        met &= met - 1;
                        let swaps = other.0 < nearest.0;
                        stack.push(if swaps { nearest } else { other });
                        nearest = if swaps { other } else { nearest };
                        let mut place = stack.len() - 1;
                        while place > floor && stack[place - 1].0 < stack[place].0 {
                            stack.swap(place - 1, place);
                            place -= 1;
                        }
                    }
                    cell = nearest.1;
                    continue;
                }
            }
            match std::iter::from_fn(|| stack.pop()).find(|&(enter, _)| enter <= end) {
                Some((_, next)) => cell = next,
                None => return far,
            }
        }
    }

    #[inline]
    fn widen(&self, corners: [f32; 6]) -> Bounds {
        let corner = |at: usize| Vec3::from_slice(&corners[at..]).as_dvec3() + self.center;
        Bounds {
            min: corner(0),
            max: corner(3),
        }
    }
}

#[inline]
fn padded(parameter: f32) -> f32 {
    parameter + parameter.abs() * SLAB_ROUNDING
}

#[inline]
fn narrow(bounds: Bounds, center: DVec3) -> [f32; 6] {
    if bounds.is_empty() {
        return Group::EMPTY.union();
    }
    let (min, max) = ((bounds.min - center).as_vec3(), (bounds.max - center).as_vec3());
    [
        min.x.next_down(),
        min.y.next_down(),
        min.z.next_down(),
        max.x.next_up(),
        max.y.next_up(),
        max.z.next_up(),
    ]
}

/// Splits on the longest axis at the largest power of two, which is where the complete tree divides.
fn split(records: &mut [(Vec3, u32)], leaf_size: usize) {
    if records.len() <= leaf_size {
        return;
    }
    // A sample is enough to tell the longest axis.
    let sample = records
        .iter()
        .step_by((records.len() / 64) | 1)
        .map(|record| Vec3A::from(record.0));
    let (min, max) = sample.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), point| {
        (min.min(point), max.max(point))
    });
    let middle = records.len().next_power_of_two() / 2;
    match (max - min).max_position() {
        0 => records.select_nth_unstable_by(middle, |a, b| a.0.x.total_cmp(&b.0.x)),
        1 => records.select_nth_unstable_by(middle, |a, b| a.0.y.total_cmp(&b.0.y)),
        _ => records.select_nth_unstable_by(middle, |a, b| a.0.z.total_cmp(&b.0.z)),
    };
    let (left, right) = records.split_at_mut(middle);
    if right.len() > SERIAL {
        rayon::join(|| split(left, leaf_size), || split(right, leaf_size));
    } else {
        split(left, leaf_size);
        split(right, leaf_size);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Sphere;

    #[test]
    fn the_cast_finds_what_brute_force_finds_also_after_refits() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (count, scale, origin) in [(1, 1.0, 0.0), (5, 1e-6, 0.0), (700, 1.0, 6.4e6), (3000, 1e7, -3e9)] {
            let mut point = || (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5) * scale + origin;
            let radius = 0.03 * scale;
            let mut centers: Vec<_> = (0..count).map(|_| point()).collect();
            let mut order: Vec<u32> = (0..count).collect();
            Bvh::sort(&mut order, 1, |index| centers[index as usize]);
            let ball = |center| Bounds::around(center, DVec3::splat(radius));
            let mut bvh = Bvh::new(count, 1, centers[0], |slots| {
                ball(centers[order[slots.start as usize] as usize])
            });
            for round in 0..2000 {
                let slot = round % count;
                let moved = point();
                centers[order[slot as usize] as usize] = moved;
                bvh.refit(slot, ball(moved));
                // Every third ray runs along an axis, and all graze their target.
                let from = if round % 3 == 0 {
                    moved + DVec3::Z * scale
                } else {
                    point()
                };
                let side = (moved - from).any_orthogonal_vector().normalize() * radius * 0.999;
                let ray = Ray {
                    origin: from + side,
                    direction: moved - from,
                };
                let entry = |center| {
                    Sphere { center, radius }
                        .passage(&ray)
                        .roots()
                        .map(|roots| roots[0])
                        .filter(|t| *t >= 0.0)
                };
                let expected = centers
                    .iter()
                    .filter_map(|&center| entry(center))
                    .fold(f64::INFINITY, f64::min);
                let found = bvh.cast(&ray, 0.0, f64::INFINITY, |slots, far| {
                    entry(centers[order[slots.start as usize] as usize]).map_or(far, |t| t.min(far))
                });
                assert_eq!(found, expected);
            }
        }
    }
}
