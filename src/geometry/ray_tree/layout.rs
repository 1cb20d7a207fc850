//! How a ray tree's nodes and leaves are stored. Each has eight lanes side by side, and starts on a cache line.
//!
//! A ray spends most of its time waiting for memory. So coordinates are stored as small whole numbers on a grid of their
//! own node or leaf, which halves the cache lines that a ray reads.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use crate::geometry::bvh::{Faces, MAXIMA, NO_FACES};
use crate::geometry::{Bounds, Sphere, Triangle};

/// The number of children of a node, and of primitives in a packet.
pub(super) const WIDTH: usize = 8;

/// A tree holds fewer primitives than this, so that a [`Child`] fits 32 bits.
pub(super) const MAX_IDS: usize = 1 << INDEX_BITS;

const INDEX_BITS: u32 = 28;
const IS_LEAF: u32 = 1 << 31;

/// What a lane of a node leads to: another node, or a leaf. The top bit marks a leaf, and the next three count its
/// primitives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Child(pub u32);

impl Child {
    pub const ROOT: Self = Self(0);

    pub fn node(index: usize) -> Self {
        Self(index as u32)
    }

    /// `index` is that of a packet. In a tree of boxes, which has no packets, it is the id of the leaf's one box.
    pub fn leaf(index: usize, count: usize) -> Self {
        Self(IS_LEAF | (count as u32 - 1) << INDEX_BITS | index as u32)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & IS_LEAF != 0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % MAX_IDS
    }

    /// One bit for each lane of a leaf's packet that holds a primitive.
    #[inline(always)]
    pub fn occupied_lanes(self) -> u32 {
        let last_lane = (self.0 >> INDEX_BITS) % WIDTH as u32;
        (2 << last_lane) - 1
    }
}

/// A lane of a node.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    pub node: u32,
    pub lane: u32,
}

/// The boxes of a node's children, before they are rounded to its grid. An unused lane has an empty box.
pub(super) type ChildBoxes = [Faces; WIDTH];

/// The box that holds all of a node's children.
pub(super) fn union(boxes: &ChildBoxes) -> Faces {
    std::array::from_fn(|row| {
        let outermost = if row < MAXIMA { f32::min } else { f32::max };
        boxes.iter().map(|faces| faces[row]).fold(NO_FACES[row], outermost)
    })
}

/// Up to eight children with their boxes. A face lies at `base + steps × step`, exactly as f32 computes that.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(128))]
pub(super) struct Node {
    /// Each row is one of the six [`Faces`], in steps.
    pub rows: [[u8; WIDTH]; 6],
    pub base: [f32; 3],
    pub step: [f32; 3],
    /// One bit for each lane whose box is not empty.
    pub occupied_lanes: u32,
    pub children: [Child; WIDTH],
    /// `None` for the root.
    pub parent: Option<Place>,
}

impl Node {
    pub fn new(boxes: &ChildBoxes, parent: Option<Place>) -> Self {
        let mut node = Self {
            rows: [[0; WIDTH]; 6],
            base: [0.0; 3],
            step: [0.0; 3],
            occupied_lanes: 0,
            children: [Child::ROOT; WIDTH],
            parent,
        };
        node.set_boxes(boxes);
        node
    }

    /// Stores the children's boxes, rounded outwards.
    pub fn set_boxes(&mut self, boxes: &ChildBoxes) {
        let occupied = || (0..WIDTH).filter(|&lane| boxes[lane][0] <= boxes[lane][MAXIMA]);
        self.occupied_lanes = occupied().map(|lane| 1 << lane).sum();
        if self.occupied_lanes == 0 {
            return;
        }
        let whole = union(boxes);
        for axis in 0..3 {
            let (base, top) = (whole[axis], whole[axis + MAXIMA]);
            let mut step = ((top - base) / f32::from(u8::MAX)).max(f32::MIN_POSITIVE);
            while base + f32::from(u8::MAX) * step < top {
                step = step.next_up();
            }
            self.base[axis] = base;
            self.step[axis] = step;

            let face_at = |steps: u8| base + f32::from(steps) * step;
            for lane in occupied() {
                let (min, max) = (boxes[lane][axis], boxes[lane][axis + MAXIMA]);
                let mut low = ((min - base) / step) as u8;
                while face_at(low) > min {
                    low -= 1;
                }
                let mut high = ((max - base) / step) as u8;
                while face_at(high) < max {
                    high += 1;
                }
                self.rows[axis][lane] = low;
                self.rows[axis + MAXIMA][lane] = high;
            }
        }
    }
}

/// The grid of one packet, relative to the island's centre. A stored number stands for `base + steps × step`.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(super) struct Grid {
    pub base: [f32; 3],
    pub step: f32,
}

impl Grid {
    fn over(bounds: Bounds) -> Self {
        let base = bounds.min.as_vec3().map(f32::next_down);
        let step = (bounds.max - base.as_dvec3()).max_element() / f64::from(u16::MAX);
        Self {
            base: base.to_array(),
            step: (step as f32).next_up().max(f32::MIN_POSITIVE),
        }
    }

    /// The nearest grid point, which is at most half a step away on each axis.
    fn nearest(&self, point: DVec3) -> [u16; 3] {
        let steps = (point - Vec3::from(self.base).as_dvec3()) / f64::from(self.step);
        (steps + 0.5).to_array().map(|steps| steps as u16)
    }
}

/// The triangles of one leaf.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct TrianglePacket {
    pub grid: Grid,
    /// By corner, then by axis, then by lane.
    pub corners: [[[u16; WIDTH]; 3]; 3],
    pub ids: [u32; WIDTH],
}

impl TrianglePacket {
    /// `triangle` gives each one relative to the island's centre.
    pub fn new(ids: &[u32], triangle: impl Fn(u32) -> Triangle) -> Self {
        let triangles: ArrayVec<Triangle, WIDTH> = ids.iter().map(|&id| triangle(id)).collect();
        let mut packet = Self {
            grid: Grid::over(Bounds::of(triangles.iter().flat_map(|triangle| triangle.corners))),
            corners: Default::default(),
            ids: Default::default(),
        };
        packet.ids[..ids.len()].copy_from_slice(ids);
        for (lane, triangle) in triangles.iter().enumerate() {
            for (rows, corner) in packet.corners.iter_mut().zip(triangle.corners) {
                [rows[0][lane], rows[1][lane], rows[2][lane]] = packet.grid.nearest(corner);
            }
        }
        packet
    }
}

/// The curved primitives of one leaf, each as a sphere that holds it.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(128))]
pub(super) struct SpherePacket {
    pub grid: Grid,
    /// By axis, then by lane.
    pub centers: [[u16; WIDTH]; 3],
    pub radii: [f32; WIDTH],
    pub ids: [u32; WIDTH],
}

impl SpherePacket {
    /// `sphere` gives each one relative to the island's centre.
    pub fn new(ids: &[u32], sphere: impl Fn(u32) -> Sphere) -> Self {
        let spheres: ArrayVec<Sphere, WIDTH> = ids.iter().map(|&id| sphere(id)).collect();
        let mut packet = Self {
            grid: Grid::over(Bounds::of(spheres.iter().map(|sphere| sphere.center))),
            centers: Default::default(),
            radii: Default::default(),
            ids: Default::default(),
        };
        packet.ids[..ids.len()].copy_from_slice(ids);
        for (lane, sphere) in spheres.iter().enumerate() {
            let rows = &mut packet.centers;
            [rows[0][lane], rows[1][lane], rows[2][lane]] = packet.grid.nearest(sphere.center);
            // Rounding the centre to the grid moves it by less than a step.
            packet.radii[lane] = ((sphere.radius + f64::from(packet.grid.step)) as f32).next_up();
        }
        packet
    }
}

/// What an island's leaves hold.
#[derive(Debug, Clone)]
pub(super) enum Leaves {
    /// One box each. The exact boxes are kept by node, so that a refit does not round them a second time.
    Boxes(Vec<ChildBoxes>),
    Triangles(Vec<TrianglePacket>),
    Spheres(Vec<SpherePacket>),
}
