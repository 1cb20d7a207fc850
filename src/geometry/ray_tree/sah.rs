//! Dividing boxes into an eight-wide hierarchy, by the binned surface area heuristic (SAH) of Wald's "On fast
//! Construction of SAH-based Bounding Volume Hierarchies" (2007).
//!
//! The chance that a ray meets a box is proportional to the box's area. So the best split of some references is the one
//! with the least sum, over both halves, of area times the number of leaves.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::layout::{MAX_IDS, WIDTH};
use crate::geometry::bvh::Faces;

/// How many places on each axis a split is chosen from.
const BINS: usize = 16;

/// Work on fewer references than this stays on one thread.
const SERIAL_REFERENCES: usize = 8192;

/// From this depth on, references are split into equal halves. Uneven splits could otherwise go on without end.
const SAH_DEPTH: usize = 20;

/// No tree is deeper. Each level of equal halves at least halves the references.
pub(super) const MAX_DEPTH: usize = SAH_DEPTH + MAX_IDS.ilog2() as usize + 2;

/// An id with this bit set reads as a normal float. Some CPUs are very slow with the subnormal ones.
const NORMAL_FLOAT: u32 = 1 << 30;

/// A box in f32 around a primitive, or around one piece of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reference {
    /// The fourth component holds the bits of the primitive's id.
    min: Vec4,
    max: Vec4,
}

impl Reference {
    pub fn new(id: u32, faces: Faces) -> Self {
        Self {
            min: Vec4::new(faces[0], faces[1], faces[2], f32::from_bits(id | NORMAL_FLOAT)),
            max: Vec4::new(faces[3], faces[4], faces[5], 0.0),
        }
    }

    pub fn id(&self) -> u32 {
        self.min.w.to_bits() & !NORMAL_FLOAT
    }

    #[inline(always)]
    fn extent(&self) -> Extent {
        Extent {
            min: Vec3A::from_vec4(self.min),
            max: Vec3A::from_vec4(self.max),
        }
    }

    /// Twice the box's centre. Only the order of centres matters.
    #[inline(always)]
    fn center(&self) -> Vec3A {
        Vec3A::from_vec4(self.min + self.max)
    }
}

/// A box in f32.
#[derive(Debug, Clone, Copy)]
struct Extent {
    min: Vec3A,
    max: Vec3A,
}

impl Extent {
    const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
    };

    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }

    /// Half the surface area. It is in f64, since the square of a very large or very small side would not fit f32.
    #[inline(always)]
    fn half_area(&self) -> f64 {
        let size = (self.max - self.min).as_dvec3();
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

/// One child of a node.
pub(super) struct Branch {
    pub faces: Faces,
    /// Its references' positions in the list that was divided.
    pub references: Range<usize>,
    /// Empty for a leaf.
    pub children: Vec<Branch>,
}

/// Reorders the references, and returns the root's children. A leaf has at most `leaf_size` references.
pub(super) fn divide(references: &mut [Reference], leaf_size: usize) -> Vec<Branch> {
    children_of(Group::new(references, 0), leaf_size, 0)
}

/// References that follow each other in the list.
struct Group<'a> {
    references: &'a mut [Reference],
    /// The position of the first one in the whole list.
    start: usize,
    bounds: Extent,
    centers: Extent,
}

/// Splits a group into up to eight, always the largest next, and then divides each of those.
fn children_of(whole: Group, leaf_size: usize, depth: usize) -> Vec<Branch> {
    let is_large = whole.references.len() > SERIAL_REFERENCES;
    let mut groups = ArrayVec::<Group, WIDTH>::new();
    groups.push(whole);
    while !groups.is_full() {
        let splittable = (0..groups.len()).filter(|&index| groups[index].references.len() > leaf_size);
        let area = |&index: &usize| groups[index].bounds.half_area();
        let Some(largest) = splittable.max_by(|a, b| area(a).total_cmp(&area(b))) else {
            break;
        };
        let halves = groups.swap_remove(largest).split(leaf_size, depth);
        groups.extend(halves);
    }

    let branch = |group: Group| {
        let Extent { min, max } = group.bounds;
        let count = group.references.len();
        Branch {
            faces: [min.x, min.y, min.z, max.x, max.y, max.z],
            references: group.start..group.start + count,
            children: if count > leaf_size {
                children_of(group, leaf_size, depth + 1)
            } else {
                Vec::new()
            },
        }
    };
    if is_large {
        Vec::from_iter(groups).into_par_iter().map(branch).collect()
    } else {
        groups.into_iter().map(branch).collect()
    }
}

impl<'a> Group<'a> {
    fn new(references: &'a mut [Reference], start: usize) -> Self {
        let mut bounds = Extent::EMPTY;
        let mut centers = Extent::EMPTY;
        for reference in references.iter() {
            let center = reference.center();
            bounds.add(reference.extent());
            centers.add(Extent {
                min: center,
                max: center,
            });
        }
        Self {
            references,
            start,
            bounds,
            centers,
        }
    }

    /// Splits a group of two or more references into two that are not empty.
    fn split(self, leaf_size: usize, depth: usize) -> [Self; 2] {
        let count = self.references.len();
        // Up to eight lone boxes become the lanes of one node, however they are split.
        let is_worth_choosing = depth < SAH_DEPTH && count > WIDTH;
        let binning = Binning::over(self.centers);
        let best = is_worth_choosing.then(|| Bins::of(self.references, binning).best_split(leaf_size));
        let middle = match best.flatten() {
            Some(Split { axis, bin }) => partition(self.references, |reference| binning.bins(reference)[axis] < bin),
            None => {
                let axis = (self.centers.max - self.centers.min).max_position();
                let by_center = |a: &Reference, b: &Reference| a.center()[axis].total_cmp(&b.center()[axis]);
                self.references.select_nth_unstable_by(count / 2, by_center);
                count / 2
            }
        };
        let (low, high) = self.references.split_at_mut(middle);
        [Self::new(low, self.start), Self::new(high, self.start + middle)]
    }
}

/// Moves the references that `is_low` accepts to the front, and returns how many there are. It has no branch to
/// mispredict.
fn partition(references: &mut [Reference], is_low: impl Fn(&Reference) -> bool) -> usize {
    let mut low_count = 0;
    for index in 0..references.len() {
        let goes_low = is_low(&references[index]);
        references.swap(index, low_count);
        low_count += usize::from(goes_low);
    }
    low_count
}

/// The map from a reference's centre to its bin on each axis.
#[derive(Clone, Copy)]
struct Binning {
    low: Vec3A,
    scale: Vec3A,
}

impl Binning {
    fn over(centers: Extent) -> Self {
        let scale = Vec3A::splat(BINS as f32 - 0.5) / (centers.max - centers.min);
        Self {
            low: centers.min,
            scale: Vec3A::select(scale.is_finite_mask(), scale, Vec3A::ZERO),
        }
    }

    #[inline(always)]
    fn bins(&self, reference: &Reference) -> [usize; 3] {
        /// From this float on, the step between floats is 1. Adding it rounds a number into the lowest bits.
        const WHOLE_NUMBERS: f32 = (1 << 23) as f32;
        let place = (reference.center() - self.low) * self.scale - 0.25;
        let rounded = place.max(Vec3A::ZERO) + WHOLE_NUMBERS;
        rounded.to_array().map(|float| float.to_bits() as usize % BINS)
    }
}

/// The references in the bins below `bin` on `axis` go to one side.
struct Split {
    axis: usize,
    bin: usize,
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Extent,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self {
        bounds: Extent::EMPTY,
        count: 0,
    };

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.bounds.add(other.bounds);
        self.count += other.count;
    }

    #[inline(always)]
    fn cost(&self, leaf_size: usize) -> f64 {
        let leaves = (self.count + leaf_size - 1) >> leaf_size.ilog2();
        self.bounds.half_area() * f64::from(leaves as u32)
    }
}

/// The bins of each axis.
struct Bins([[Bin; BINS]; 3]);

impl Bins {
    fn of(references: &[Reference], binning: Binning) -> Self {
        if references.len() > 8 * SERIAL_REFERENCES {
            let (first, second) = references.split_at(references.len() / 2);
            let (mut bins, others) = rayon::join(|| Self::of(first, binning), || Self::of(second, binning));
            for (bin, other) in bins.0.as_flattened_mut().iter_mut().zip(others.0.as_flattened()) {
                bin.add(other);
            }
            return bins;
        }
        let mut bins = [[Bin::EMPTY; BINS]; 3];
        for reference in references {
            let one = Bin {
                bounds: reference.extent(),
                count: 1,
            };
            let [x, y, z] = binning.bins(reference);
            bins[0][x].add(&one);
            bins[1][y].add(&one);
            bins[2][z].add(&one);
        }
        Self(bins)
    }

    /// Returns `None` if all centres share one bin on every axis. `leaf_size` is a power of two.
    fn best_split(&self, leaf_size: usize) -> Option<Split> {
        let mut best = None;
        let mut least_cost = f64::INFINITY;
        for (axis, bins) in self.0.iter().enumerate() {
            let mut high_costs = [0.0; BINS];
            let mut high = Bin::EMPTY;
            for bin in (1..BINS).rev() {
                high.add(&bins[bin]);
                high_costs[bin] = high.cost(leaf_size);
            }
            let mut low = Bin::EMPTY;
            for bin in 1..BINS {
                low.add(&bins[bin - 1]);
                // An empty side has an infinite area and no leaves. Its cost is NaN, which is never the least.
                let cost = low.cost(leaf_size) + high_costs[bin];
                if cost < least_cost {
                    least_cost = cost;
                    best = Some(Split { axis, bin });
                }
            }
        }
        best
    }
}
