//! Searching one island of triangles for those that are nearest to a point.
//!
//! Eight boxes or triangles at once get a lower bound on their distance, in f32. In the comments, u is f32's unit roundoff.

use glam::{DMat3, DVec3, Mat3, Vec3};

use super::island::Island;
use super::lanes::Lanes;
use super::layout::{Child, Leaves, Node, TrianglePacket, WIDTH};
use super::walk::{Order, Stack, choose, take_nearest};
use crate::geometry::ROUNDOFF;
use crate::geometry::bvh::MAXIMA;

/// Rounding the point to f32 moves it by at most a quarter of this fraction of its largest coordinate.
const POINT_ROUNDING: f32 = 4.0 * ROUNDOFF as f32;
/// The square of a distance rounds fewer times than this factor allows for.
const SQUARE_ROUNDING: f64 = 1.0 + 16.0 * ROUNDOFF;
/// A corner lies within 0.51 steps of its grid point on each axis, and so within this many in all.
const GRID_ERROR: f32 = 0.9;
/// A corner's height along a direction errs by less than this fraction of the coordinates that go into it. It rounds five
/// times in the offset, four in the metric, three in the product and five in the direction's length: 17u on each of three axes.
const HEIGHT_ROUNDING: f32 = 32.0 * ROUNDOFF as f32;
/// This is added to each divisor, so that a triangle with no area gets a bound of 0 and not a NaN.
const TINY: f32 = 1e-30;

/// How long a step in a shape's own space is in the world.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Metric {
    /// The Frobenius norm of the transform. The other fields are divided by it, so that they lengthen no step.
    scale: f64,
    matrix: Mat3,
    stretch: Vec3,
}

impl Metric {
    /// A step along one of the shape's own axes must be at least `stretch` times as long in the world.
    pub fn new(world_from_local: DMat3, stretch: DVec3) -> Self {
        let scale = (world_from_local.transpose() * world_from_local)
            .diagonal()
            .element_sum()
            .sqrt();
        Self {
            scale,
            matrix: (world_from_local / scale).as_mat3(),
            stretch: (stretch / scale).as_vec3(),
        }
    }
}

/// Calls `visit` with the id of each triangle that may lie within `limit` of a point, roughly nearest first. `visit` returns
/// the limit to continue with, and so does this. The point is in the shape's own space, and the limits are in the world.
#[inline(always)]
pub(super) fn search<L: Lanes>(
    island: &Island,
    point: DVec3,
    metric: &Metric,
    mut limit: f64,
    mut visit: impl FnMut(u32) -> f64,
) -> f64 {
    let Leaves::Triangles(packets) = &island.leaves else {
        unreachable!("only a tree of triangles is searched");
    };
    let point = (point - island.center).as_vec3();
    let squared = |limit: f64| ((limit / metric.scale).powi(2) * SQUARE_ROUNDING) as f32 + f32::MIN_POSITIVE;
    let mut end = squared(limit);
    let mut stack = Stack::new();
    let mut child = Child::ROOT;
    loop {
        if child.is_leaf() {
            let packet = &packets[child.index()];
            let bounds = to_triangles::<L>(packet, point, metric);
            let mut lanes = bounds.at_most(L::splat(end)) & child.occupied_lanes();
            let bounds: [f32; WIDTH] = bounds.to_array();
            while let Some(lane) = take_nearest(&mut lanes, &bounds, end) {
                limit = visit(packet.ids[lane]);
                end = squared(limit);
            }
        } else {
            let node = &island.nodes[child.index()];
            let bounds = to_boxes::<L>(node, point, metric);
            let lanes = bounds.at_most(L::splat(end)) & node.occupied_lanes;
            if lanes != 0 {
                child = choose(node, lanes, &bounds.to_array(), Order::NearestFirst, &mut stack);
                continue;
            }
        }
        child = loop {
            match stack.pop() {
                Some(waiting) if waiting.enter <= end => break waiting.child,
                Some(_) => {}
                None => return limit,
            }
        };
    }
}

/// A lower bound on the squared distance to each of a node's boxes.
#[inline(always)]
fn to_boxes<L: Lanes>(node: &Node, point: Vec3, metric: &Metric) -> L {
    let pad = POINT_ROUNDING * point.abs().max_element();
    let mut sum = L::splat(0.0);
    for axis in 0..3 {
        let (base, step) = (L::splat(node.base[axis]), L::splat(node.step[axis]));
        let below = base + L::from_u8(&node.rows[axis]) * step - L::splat(point[axis] + pad);
        let above = L::splat(point[axis] - pad) - (base + L::from_u8(&node.rows[axis + MAXIMA]) * step);
        let gap = below.max(above).max(L::splat(0.0)) * L::splat(metric.stretch[axis]);
        sum = sum + gap * gap;
    }
    sum
}

/// A lower bound on the squared distance to each of a packet's triangles.
///
/// Along any direction, a triangle is at least as far away as its lowest corner. So a direction that is found inexactly only
/// weakens the bound. The normal gives the true distance if the nearest point is inside the triangle, and else the direction
/// to one of the three sides does.
#[inline(always)]
fn to_triangles<L: Lanes>(packet: &TrianglePacket, point: Vec3, metric: &Metric) -> L {
    let base = Vec3::from(packet.grid.base) - point;
    let step = packet.grid.step;
    // Dividing by this brings the coordinates to at most 1, so that their fourth powers fit f32.
    let size = base.abs().max_element() + step * f32::from(u16::MAX);
    let (scaled_base, scaled_step) = (base / size, step / size);
    let a = Vector::<L>::of_corner(&packet.corners[0], scaled_base, scaled_step).times(&metric.matrix);
    let b = Vector::<L>::of_corner(&packet.corners[1], scaled_base, scaled_step).times(&metric.matrix);
    let c = Vector::<L>::of_corner(&packet.corners[2], scaled_base, scaled_step).times(&metric.matrix);

    let corners = [a, b, c];
    let normal = b.minus(a).cross(c.minus(a));
    let height = normal
        .lowest(&corners)
        .max(normal.times_each(L::splat(-1.0)).lowest(&corners))
        .max(a.towards_side(b).lowest(&corners))
        .max(b.towards_side(c).lowest(&corners))
        .max(c.towards_side(a).lowest(&corners));
    let error = GRID_ERROR * step + HEIGHT_ROUNDING * (size + point.abs().max_element());
    let bound = (height * L::splat(size) - L::splat(error)).max(L::splat(0.0));
    bound * bound
}

/// Eight offsets from the point.
#[derive(Clone, Copy)]
struct Vector<L> {
    x: L,
    y: L,
    z: L,
}

impl<L: Lanes> Vector<L> {
    #[inline(always)]
    fn of_corner(rows: &[[u16; WIDTH]; 3], base: Vec3, step: f32) -> Self {
        Self {
            x: L::from_u16(&rows[0]) * L::splat(step) + L::splat(base.x),
            y: L::from_u16(&rows[1]) * L::splat(step) + L::splat(base.y),
            z: L::from_u16(&rows[2]) * L::splat(step) + L::splat(base.z),
        }
    }

    #[inline(always)]
    fn splat(vector: Vec3) -> Self {
        Self {
            x: L::splat(vector.x),
            y: L::splat(vector.y),
            z: L::splat(vector.z),
        }
    }

    #[inline(always)]
    fn times(self, matrix: &Mat3) -> Self {
        Self {
            x: self.dot(Self::splat(matrix.row(0))),
            y: self.dot(Self::splat(matrix.row(1))),
            z: self.dot(Self::splat(matrix.row(2))),
        }
    }

    #[inline(always)]
    fn times_each(self, factors: L) -> Self {
        Self {
            x: self.x * factors,
            y: self.y * factors,
            z: self.z * factors,
        }
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
            z: self.z - other.z,
        }
    }

    #[inline(always)]
    fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The offset to the nearest place on the side from this corner to another.
    #[inline(always)]
    fn towards_side(self, other: Self) -> Self {
        let back = self.minus(other);
        let share = self.dot(back) / (back.dot(back) + L::splat(TINY));
        self.minus(back.times_each(share.max(L::splat(0.0)).min(L::splat(1.0))))
    }

    /// The least height of three corners along this direction.
    #[inline(always)]
    fn lowest(self, [a, b, c]: &[Self; 3]) -> L {
        self.dot(*a).min(self.dot(*b)).min(self.dot(*c)) / (self.dot(self) + L::splat(TINY)).sqrt()
    }
}
