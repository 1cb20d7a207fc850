//! Walking two members' BVHs together, nearest boxes first.
//!
//! The boxes are oriented. An axis-aligned box bounds a tilted plate so loosely that every pair of triangles of two such
//! plates would be tested.

use std::cell::Cell as Shared;

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::member::{Form, Member};
use super::placed::Placed;
use crate::geometry::distance::{Ellipsoid, OrientedBox};
use crate::geometry::{Capsule, Cell, Primitive};
use crate::scene::{Facet, Slot};

/// A part of a member that has no smaller parts, in world space.
#[derive(Clone, Copy)]
pub(super) enum Leaf<'a> {
    Flat(&'a Placed, Facet, Primitive),
    Round(&'a Ellipsoid),
    Capsule(&'a Capsule),
}

/// A cell of a BVH, or a whole ellipsoid or capsule.
#[derive(Clone, Copy)]
struct Piece<'a> {
    content: Content<'a>,
    bounds: OrientedBox,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Cell { placed: &'a Placed, set: usize, cell: Cell },
    Round(&'a Ellipsoid),
    Capsule(&'a Capsule),
}

/// Calls `visit` for the pairs of leaves that may be nearer to each other than `limit`, which `visit` may lower. A negative
/// limit ends the walk.
pub(super) fn visit_pairs<'a>(
    members: [&'a Member; 2],
    limit: &Shared<f64>,
    mut visit: impl FnMut(Leaf<'a>, Leaf<'a>),
) {
    let [firsts, seconds] = members.map(Piece::roots);
    for first in &firsts {
        for second in &seconds {
            if first.bounds.gap(&second.bounds) < limit.get() {
                descend(first, second, limit, &mut visit);
            }
        }
    }
}

fn descend<'a>(first: &Piece<'a>, second: &Piece<'a>, limit: &Shared<f64>, visit: &mut impl FnMut(Leaf<'a>, Leaf<'a>)) {
    if limit.get() < 0.0 {
        return;
    }
    let splits_first = match (first.has_children(), second.has_children()) {
        (false, false) => {
            let others = second.leaves();
            for own in first.leaves() {
                others.iter().for_each(|&other| visit(own, other));
            }
            return;
        }
        (true, true) => first.bounds.size() >= second.bounds.size(),
        (has_children, _) => has_children,
    };
    let (split, kept) = if splits_first { (first, second) } else { (second, first) };
    let mut children: ArrayVec<_, 4> = split
        .children()
        .map(|child| (child.bounds.gap(&kept.bounds), child))
        .collect();
    children.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
    for (gap, child) in &children {
        if *gap < limit.get() {
            let (first, second) = if splits_first { (child, kept) } else { (kept, child) };
            descend(first, second, limit, visit);
        }
    }
}

impl<'a> Piece<'a> {
    fn roots(member: &'a Member) -> Vec<Self> {
        match &member.form {
            Form::Round(ellipsoid) => vec![Self {
                content: Content::Round(ellipsoid),
                bounds: ellipsoid.oriented_box(),
            }],
            Form::Capsule(capsule) => {
                let along = capsule.axis().normalize_or(DVec3::Z);
                let (x, y) = along.any_orthonormal_pair();
                let half_axes = DMat3::from_cols(
                    x * capsule.radius,
                    y * capsule.radius,
                    along * capsule.radius + capsule.axis() / 2.0,
                );
                vec![Self {
                    content: Content::Capsule(capsule),
                    bounds: OrientedBox::new(capsule.middle(), half_axes),
                }]
            }
            Form::Flat(placed) => {
                let sets = placed.lazy.sets().iter().enumerate().filter(|(_, set)| set.slots > 0);
                sets.map(|(set, primitives)| Self::of_cell(placed, set, primitives.bvh.root()))
                    .collect()
            }
        }
    }

    fn of_cell(placed: &'a Placed, set: usize, cell: Cell) -> Self {
        Self {
            content: Content::Cell { placed, set, cell },
            bounds: placed.oriented_box(set, cell),
        }
    }

    fn has_children(&self) -> bool {
        matches!(self.content, Content::Cell { cell, .. } if !cell.is_leaf())
    }

    fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        let mut children = ArrayVec::<_, 4>::new();
        if let Content::Cell { placed, set, cell } = self.content {
            let cells = placed.lazy.sets()[set].bvh.children(cell);
            children.extend(cells.map(|(child, _)| Self::of_cell(placed, set, child)));
        }
        children.into_iter()
    }

    fn leaves(&self) -> ArrayVec<Leaf<'a>, 4> {
        match self.content {
            Content::Round(ellipsoid) => [Leaf::Round(ellipsoid)].into_iter().collect(),
            Content::Capsule(capsule) => [Leaf::Capsule(capsule)].into_iter().collect(),
            Content::Cell { placed, set, cell } => {
                let facets = placed.lazy.sets()[set]
                    .bvh
                    .slots(cell)
                    .map(|slot| Facet { set, slot: Slot(slot) });
                facets
                    .map(|facet| Leaf::Flat(placed, facet, placed.primitive(facet)))
                    .collect()
            }
        }
    }
}
