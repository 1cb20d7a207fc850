//! Caps: the faces that close a section plane's cut through a solid.
//!
//! A cap is an item of ordinary triangles in world space, so it is drawn, confirmed and audited like any surface. A cap
//! lies exactly in its section plane, so rounding would make that plane clip half of it away. Caps are therefore exempt
//! from section planes when drawn and picked, and are clipped against the other planes here instead.
//!
//! | File | Job |
//! | --- | --- |
//! | `outline` | From a mesh's triangles to the closed loops of its cut |
//! | `fill` | From nested loops to triangles |
//! | `discs` | The cuts through spheres |

mod discs;
mod fill;
mod outline;

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec4};

use super::item::Item;
use crate::geometry::{Bounds, Placement, Plane, clip};
use crate::scene::shapes::material::linear_from_srgb;
use crate::scene::{Material, Primitives, Slot, Topology, Vertices};

/// A section plane with a 2D coordinate system, whose origin is near the geometry that is cut.
struct Sheet {
    plane: Plane,
    origin: DVec3,
    axes: [DVec3; 2],
}

impl Sheet {
    fn new(plane: &Plane, near: DVec3) -> Self {
        let length = plane.normal.length();
        let plane = Plane {
            normal: plane.normal / length,
            offset: plane.offset / length,
        };
        Self {
            plane,
            origin: near - plane.normal * plane.height(near),
            axes: plane.normal.any_orthonormal_pair().into(),
        }
    }

    fn flatten(&self, point: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }

    fn lift(&self, flat: DVec2) -> DVec3 {
        self.origin + self.axes[0] * flat.x + self.axes[1] * flat.y
    }

    /// Visits the slots of an item's unmasked primitives in the BVH leaves that the plane passes through.
    fn crossed(&self, item: &Item, mut visit: impl FnMut(Slot)) {
        let world_from_local = &item.placement.world_from_local;
        let normal = world_from_local.matrix3.transpose() * self.plane.normal;
        let offset = self.plane.height(world_from_local.translation);
        let is_crossed =
            |bounds: &Bounds| (normal.dot(bounds.center()) + offset).abs() <= normal.abs().dot(bounds.size()) * 0.5;
        item.primitives.bvh.search(&is_crossed, &mut |slots| {
            slots
                .map(Slot)
                .filter(|&slot| !item.is_masked(slot))
                .for_each(&mut visit);
        });
    }
}

/// A triangle of a cap, and the primitive whose colour it takes.
struct Piece {
    corners: [DVec2; 3],
    slot: Slot,
}

/// Builds the cap for one node's items on `planes[index]`. Returns `None` if that plane cuts no solid.
pub(crate) fn cap(items: &[&Item], planes: &[Plane], index: usize) -> Option<Item> {
    let sheet = Sheet::new(&planes[index], items.first()?.origin);
    let (source, pieces) = match items[0].primitives.topology {
        Topology::Spheres(_) => (items[0], discs::pieces(items[0], &sheet)),
        // A mesh's first part may be lines or points. `outline::cut` skips those and cuts the triangle parts.
        Topology::Triangles(_) | Topology::Segments(_) | Topology::Points => {
            let cut = outline::cut(items, &sheet)?;
            let piece = |corners| Piece {
                corners,
                slot: cut.slot,
            };
            (cut.item, fill::triangles(&cut.loops).into_iter().map(piece).collect())
        }
    };
    let mut others = planes.to_vec();
    others.remove(index);

    let mut points = Vec::new();
    let mut slots = Vec::new();
    for piece in pieces {
        let kept = clip::triangle(&piece.corners.map(|corner| sheet.lift(corner)), &others);
        for last in 2..kept.len() {
            points.extend([kept[0].point, kept[last - 1].point, kept[last].point]);
            slots.push(piece.slot);
        }
    }
    let first = *slots.first()?;
    let set = &source.primitives;
    let color_of = |slot| set.vertices.colors.get(set.corners(slot)[0] as usize).copied();
    let mut vertices = Vertices::from(points);
    let mut color = source.material.color;
    if source.atoms {
        vertices.colors = slots
            .iter()
            .filter_map(|&slot| color_of(slot))
            .flat_map(|color| [color; 3])
            .collect();
    } else if let Some([red, green, blue, _]) = color_of(first) {
        color *= Vec4::from([red, green, blue, u8::MAX].map(|part| linear_from_srgb(f32::from(part) / 255.0)));
    }
    let triangles = (0..slots.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]);
    let mut primitives = Primitives::new(vertices, Topology::Triangles(triangles.collect())).ok()?;
    if source.atoms {
        primitives.numbers = slots.iter().map(|&slot| set.index(slot)).collect();
    }
    let bounds = primitives.bvh.bounds();
    Some(Item {
        placement: Placement::new(DAffine3::IDENTITY)?,
        material: Arc::new(Material::colored(if source.is_glass() {
            color
        } else {
            color.with_w(1.0)
        })),
        mask: None,
        cap_normal: Some(sheet.plane.normal),
        origin: primitives.bvh.center(),
        extent: (bounds.max - primitives.bvh.center())
            .max(primitives.bvh.center() - bounds.min)
            .length(),
        primitives: Arc::new(primitives),
        ..source.clone()
    })
}
