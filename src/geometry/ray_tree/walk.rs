//! Following a ray through one island of a ray tree.

use arrayvec::ArrayVec;

use super::filters::{BoxFilter, CentredRay, LATE, SphereFilter, TriangleFilter};
use super::island::Island;
use super::lanes::Lanes;
use super::layout::{Child, Leaves, Node, WIDTH};
use super::sah::MAX_DEPTH;
use crate::geometry::Ray;

/// The part of a ray that is searched, as its least and greatest parameter.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    pub near: f64,
    pub far: f64,
}

/// In which order a ray visits what it may meet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Roughly from near to far. This is best where a hit cuts off the rest of a long ray.
    NearestFirst,
    /// In any order, which saves sorting. This is best for an any-hit query, and for a ray whose end is known already.
    Any,
}

/// A child that waits for its turn, and the parameter at which the ray enters it.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub enter: f32,
    pub child: Child,
}

pub(super) type Stack = ArrayVec<Waiting, { WIDTH * MAX_DEPTH }>;

/// Calls `visit` with the id of each primitive that the ray may meet within the span, and with the span's current end.
/// `visit` returns the end to continue with, and the walk stops once that is before the start. Returns the final end.
#[inline(always)]
pub(super) fn walk<L: Lanes>(
    island: &Island,
    ray: &Ray,
    span: Span,
    order: Order,
    mut visit: impl FnMut(u32, f64) -> f64,
) -> f64 {
    // The box filter needs parameters of 0 or more, so a span that begins behind the origin moves the origin back.
    let shift = span.near.min(0.0);
    let origin = ray.origin - island.center;
    let speed = ray.direction.abs().max_element();
    let centred = CentredRay {
        origin: origin + ray.direction * shift,
        origin_size: origin.abs().max_element() - speed * shift,
        direction: ray.direction,
        speed,
    };
    let boxes = BoxFilter::<L>::new(&centred, island.extent);
    let scaled = |parameter: f64| ((parameter - shift) * speed) as f32;

    let start = L::splat(scaled(span.near));
    let mut far = span.far;
    let mut end = scaled(far) * LATE;
    let mut stack = Stack::new();
    let mut child = Child::ROOT;
    loop {
        if child.is_leaf() {
            match &island.leaves {
                Leaves::Boxes(_) => far = visit(child.index() as u32, far),
                Leaves::Triangles(packets) => {
                    let packet = &packets[child.index()];
                    let mut lanes = TriangleFilter::new(&centred).test::<L>(packet) & child.occupied_lanes();
                    while lanes != 0 {
                        far = visit(packet.ids[take_lowest(&mut lanes)], far);
                    }
                }
                Leaves::Spheres(packets) => {
                    let packet = &packets[child.index()];
                    let (mut lanes, enter) = SphereFilter::new(&centred).test::<L>(packet);
                    lanes &= child.occupied_lanes();
                    while let Some(lane) = take_nearest(&mut lanes, &enter, scaled(far) * LATE) {
                        far = visit(packet.ids[lane], far);
                    }
                }
            }
            end = scaled(far) * LATE;
        } else {
            let node = &island.nodes[child.index()];
            let (lanes, enter) = boxes.test(node, start, L::splat(end));
            if lanes != 0 {
                child = choose(node, lanes, &enter, order, &mut stack);
                continue;
            }
        }
        child = loop {
            match stack.pop() {
                Some(waiting) if waiting.enter <= end => break waiting.child,
                Some(_) => {}
                None => return far,
            }
        };
    }
}

/// Returns which of the children in `lanes` to visit now, and pushes the others on the stack.
#[inline(always)]
pub(super) fn choose(node: &Node, mut lanes: u32, enter: &[f32; WIDTH], order: Order, stack: &mut Stack) -> Child {
    let waiting = |lane: usize| Waiting {
        enter: enter[lane],
        child: node.children[lane],
    };
    let first_sibling = stack.len();
    let mut chosen = waiting(take_lowest(&mut lanes));
    while lanes != 0 {
        let other = waiting(take_lowest(&mut lanes));
        if order == Order::Any {
            stack.push(other);
            continue;
        }
        let is_nearer = other.enter < chosen.enter;
        let farther = std::hint::select_unpredictable(is_nearer, chosen, other);
        chosen = std::hint::select_unpredictable(is_nearer, other, chosen);

        // An insertion sort keeps the nearer siblings on top.
        stack.push(farther);
        let mut place = stack.len() - 1;
        while place > first_sibling && stack[place - 1].enter < farther.enter {
            stack.swap(place - 1, place);
            place -= 1;
        }
    }
    chosen.child
}

/// Removes and returns the lane that is entered first, unless that is after `end`.
#[inline(always)]
pub(super) fn take_nearest(lanes: &mut u32, enter: &[f32; WIDTH], end: f32) -> Option<usize> {
    let mut rest = *lanes;
    let mut nearest = (rest != 0).then(|| take_lowest(&mut rest))?;
    while rest != 0 {
        let lane = take_lowest(&mut rest);
        nearest = std::hint::select_unpredictable(enter[lane] < enter[nearest], lane, nearest);
    }
    *lanes &= !(1 << nearest);
    (enter[nearest] <= end).then_some(nearest)
}

/// Clears the lowest bit that is set, and returns its lane.
#[inline(always)]
fn take_lowest(lanes: &mut u32) -> usize {
    // The remainder spares a bounds check.
    let lane = lanes.trailing_zeros() as usize % WIDTH;
    *lanes &= *lanes - 1;
    lane
}
