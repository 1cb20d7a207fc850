//! Clearance: the least distance between two objects. Their BVHs are traversed together, nearest boxes first. A pair of
//! boxes is skipped if they are further apart than the best distance found so far.

use glam::DVec3;

use super::nearest;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Bounds, Cell, Primitive};
use crate::scene::{Item, ObjectId, Scene, Slot};

/// A pair of boxes is also skipped if it could improve the best distance by less than this fraction. BVH boxes are
/// rounded outwards, so without this margin every pair of triangles of two parallel faces would be tested.
const NEGLIGIBLE_GAIN: f64 = 1e-7;

/// A part of an object: a BVH cell or a single primitive.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Cell(&'a Item, Cell),
    /// In world space.
    Primitive(Primitive),
}

#[derive(Clone, Copy)]
struct Boxed<'a> {
    piece: Piece<'a>,
    /// In world space.
    bounds: Bounds,
}

/// The closest pair of points of two objects, one on each. Section planes are ignored. `None` if either is hidden.
pub(super) fn nearest_points(scene: &Scene, objects: [ObjectId; 2]) -> Result<Option<[DVec3; 2]>> {
    let [first, second] = objects.map(|object| pieces(scene, object));
    let second = second?;
    let mut search = Search {
        distance: f64::INFINITY,
        ends: None,
    };
    for first in first? {
        for &second in &second {
            search.descend(first, second);
        }
    }
    Ok(search.ends)
}

fn pieces(scene: &Scene, object: ObjectId) -> Result<Vec<Boxed<'_>>> {
    let stretched = || {
        let label = scene.label(object).unwrap_or_default();
        Error::refused(
            ErrorKind::Invalid,
            format!("{label:?} is a stretched sphere, whose clearance is not measured"),
        )
    };
    if let Some(atom) = scene.attached_atom(object) {
        let in_world = Primitive::Sphere(atom)
            .transformed(&scene.world_from_parent(object))
            .ok_or_else(stretched)?;
        return Ok(vec![Boxed::primitive(in_world)]);
    }
    let mut pieces = Vec::new();
    for item in scene
        .tree()
        .key_of(object)
        .into_iter()
        .flat_map(|key| scene.own_items(key))
    {
        if item.primitives.are_curved() && item.placement.uniform_scale().is_none() {
            return Err(stretched());
        }
        let bvh = &item.primitives.bvh;
        pieces.push(Boxed::cell(item, bvh.root(), bvh.bounds()));
    }
    Ok(pieces)
}

impl<'a> Boxed<'a> {
    fn cell(item: &'a Item, cell: Cell, local: Bounds) -> Self {
        Self {
            piece: Piece::Cell(item, cell),
            bounds: local.transformed(&item.placement.world_from_local),
        }
    }

    fn primitive(primitive: Primitive) -> Self {
        Self {
            piece: Piece::Primitive(primitive),
            bounds: crate::geometry::Geometry::bounds(&primitive),
        }
    }

    fn children(&self) -> Vec<Self> {
        let Piece::Cell(item, cell) = self.piece else {
            return Vec::new();
        };
        let set = &item.primitives;
        let cells: Vec<_> = set
            .bvh
            .children(cell)
            .map(|(child, bounds)| Self::cell(item, child, bounds))
            .collect();
        if !cells.is_empty() {
            return cells;
        }
        let slots = set.bvh.slots(cell).map(Slot).filter(|&slot| !item.is_masked(slot));
        let primitives = slots.filter_map(|slot| set.get(slot).transformed(&item.placement.world_from_local));
        primitives.map(Self::primitive).collect()
    }

    fn gap(&self, other: &Self) -> f64 {
        let gaps = (self.bounds.min - other.bounds.max).max(other.bounds.min - self.bounds.max);
        gaps.max(DVec3::ZERO).length()
    }

    /// Decides which of two pieces is subdivided: the larger one. A primitive can't be, so its size is negative.
    fn size(&self) -> f64 {
        match self.piece {
            Piece::Cell(..) => self.bounds.size().length_squared(),
            Piece::Primitive(_) => -1.0,
        }
    }
}

struct Search {
    distance: f64,
    ends: Option<[DVec3; 2]>,
}

impl Search {
    fn descend(&mut self, first: Boxed, second: Boxed) {
        if first.gap(&second) >= self.distance * (1.0 - NEGLIGIBLE_GAIN) {
            return;
        }
        if let (Piece::Primitive(first), Piece::Primitive(second)) = (first.piece, second.piece) {
            let [from, to] = nearest::between(&first, &second);
            if from.distance(to) < self.distance {
                self.distance = from.distance(to);
                self.ends = Some([from, to]);
            }
            return;
        }
        let mut pairs: Vec<_> = if first.size() >= second.size() {
            first.children().into_iter().map(|child| (child, second)).collect()
        } else {
            second.children().into_iter().map(|child| (first, child)).collect()
        };
        pairs.sort_by(|(a, b), (c, d)| a.gap(b).total_cmp(&c.gap(d)));
        for (first, second) in pairs {
            self.descend(first, second);
        }
    }
}
