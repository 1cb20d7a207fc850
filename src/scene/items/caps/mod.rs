//! Caps: the faces that close a section plane's cut through a solid.
//!
//! A cap is an item of ordinary triangles in world space, so it is drawn, confirmed and audited like any surface. A cap
//! lies exactly in its section plane, so rounding would make that plane clip half of it away. Caps are therefore exempt
//! from section planes when drawn and picked, and are clipped against the other planes here instead.
//!
//! | File | Job |
//! | --- | --- |
//! | `outline` | From a solid's walls to the loops of its cut |
//! | `fill` | From loops to triangles |
//! | `true_rim` | The true outline of a cut through a STEP solid |
//! | `discs`, `ovals` | The cuts through spheres, and through capsules |

mod discs;
mod fill;
mod outline;
mod ovals;
mod true_rim;

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec4};

use super::item::Item;
use crate::error::Result;
use crate::geometry::brep::{Brep, Draft, Piece, Surface};
use crate::geometry::{Bounds, Placement, Plane, Triangle, clip};
use crate::scene::shapes::material::linear_from_srgb;
use crate::scene::{LazySolid, Material, Primitives, Slot, Topology, Vertices};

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
        let u = plane.normal.any_orthonormal_vector();
        Self {
            plane,
            origin: near - plane.normal * plane.height(near),
            // The sheet is seen from the side that is kept.
            axes: [u, plane.normal.cross(u)],
        }
    }

    fn flatten(&self, point: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }

    fn lift(&self, flat: DVec2) -> DVec3 {
        self.origin + self.axes[0] * flat.x + self.axes[1] * flat.y
    }

    /// Whether the plane passes through a box in a placed shape's own space.
    fn crosses(&self, bounds: &Bounds, placement: &Placement) -> bool {
        let normal = placement.world_from_local.matrix3.transpose_mul_vec3(self.plane.normal);
        let offset = self.plane.height(placement.world_from_local.translation);
        (normal.dot(bounds.center()) + offset).abs() <= normal.abs().dot(bounds.size()) * 0.5
    }

    /// Visits the slots in the BVH leaves that the plane passes through.
    fn crossed(&self, set: &Primitives, placement: &Placement, mut visit: impl FnMut(Slot)) {
        set.bvh.search(&|bounds| self.crosses(bounds, placement), &mut |slots| {
            slots.map(Slot).for_each(&mut visit);
        });
    }
}

/// A cap while it is put together.
struct Face {
    /// The other section planes, which cut it.
    others: Vec<Plane>,
    points: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
    /// For each triangle, the primitive whose cut it belongs to.
    slots: Vec<Slot>,
    /// Its true outline, if it cuts true faces.
    rim: Vec<Piece>,
}

impl Face {
    fn reserve(&mut self, corners: usize) {
        self.points.reserve_exact(corners);
        self.triangles.reserve_exact(corners);
        self.slots.reserve_exact(corners);
    }

    /// Adds what the other planes leave of some triangles. Their indices count from the first of `points`.
    fn add(&mut self, points: impl Iterator<Item = DVec3>, triangles: impl Iterator<Item = [u32; 3]>, slot: Slot) {
        let first = self.points.len() as u32;
        self.points.extend(points);
        for triangle in triangles.map(|triangle| triangle.map(|vertex| first + vertex)) {
            let corners = triangle.map(|vertex| self.points[vertex as usize]);
            if self
                .others
                .iter()
                .all(|plane| corners.iter().all(|&corner| plane.height(corner) >= 0.0))
            {
                self.triangles.push(triangle);
                continue;
            }
            let start = self.points.len() as u32;
            self.points
                .extend(clip::triangle(&corners, &self.others).iter().map(|corner| corner.point));
            self.triangles
                .extend((start + 2..self.points.len() as u32).map(|last| [start, last - 1, last]));
        }
        self.slots.resize(self.triangles.len(), slot);
    }
}

/// Builds the cap on `planes[index]` for one node, given its items and its shape's solid. Returns `None` if that plane
/// cuts nothing solid, and fails if the cap would not fit in memory.
pub(crate) fn cap(items: &[&Item], solid: &LazySolid, planes: &[Plane], index: usize) -> Result<Option<Item>> {
    let Some(&first) = items.first() else { return Ok(None) };
    let sheet = Sheet::new(&planes[index], first.origin);
    let is_cut =
        |item: &&Item| !item.primitives.is_wide() && sheet.crosses(&item.primitives.bvh.bounds(), &item.placement);
    if !items.iter().any(is_cut) {
        return Ok(None);
    }
    let mut face = Face {
        others: [&planes[..index], &planes[index + 1..]].concat(),
        points: Vec::new(),
        triangles: Vec::new(),
        slots: Vec::new(),
        rim: Vec::new(),
    };
    let source = match first.primitives.topology {
        Topology::Capsules(..) => {
            ovals::add(first, &sheet, &mut face);
            first
        }
        Topology::Spheres(_) => {
            discs::add(first, &sheet, &mut face)?;
            first
        }
        // A mesh's first part may be lines or points.
        Topology::Triangles(_) | Topology::Segments(_) | Topology::Points => {
            let Some(cut) = outline::cut(solid.get(), &first.placement, &sheet) else {
                return Ok(None);
            };
            if first.primitives.brep.is_some() {
                face.rim = true_rim::pieces(first, &sheet, &cut.loops);
            }
            let (corners, triangles) = fill::triangles(&cut.loops);
            face.add(
                corners.into_iter().map(|corner| sheet.lift(corner)),
                triangles.into_iter(),
                cut.facet.slot,
            );
            let is_source = |item: &&&Item| Arc::ptr_eq(&item.primitives, &solid.sets()[cut.facet.set]);
            items.iter().find(is_source).unwrap_or(&first)
        }
    };
    if face.triangles.is_empty() {
        return Ok(None);
    }
    as_item(face, source, &sheet).map(Some)
}

/// Makes a cap into an item with the colours and the flags of `source`.
fn as_item(face: Face, source: &Item, sheet: &Sheet) -> Result<Item> {
    let normal = sheet.plane.normal;
    let corners = |triangle: &[u32; 3]| Triangle {
        corners: triangle.map(|vertex| face.points[vertex as usize]),
    };
    let draft = (!face.rim.is_empty()).then(|| Draft {
        number: 0,
        surface: Surface::Plane {
            origin: sheet.origin,
            normal,
        },
        facets: face.triangles.iter().map(corners).collect(),
        rim: face.rim,
        cuts: face.others,
    });
    let set = &source.primitives;
    let color_of = |slot| set.vertices.colors.get(set.corners(slot)[0] as usize).copied();
    let mut vertices = Vertices::from(face.points);
    let mut color = source.material.color;
    match color_of(face.slots[0]) {
        Some(first) if source.atoms => {
            vertices.colors = vec![first; vertices.positions.len()];
            for (triangle, &slot) in face.triangles.iter().zip(&face.slots) {
                for &vertex in triangle {
                    vertices.colors[vertex as usize] = color_of(slot).unwrap_or(first);
                }
            }
        }
        Some([red, green, blue, _]) => {
            color *= Vec4::from([red, green, blue, u8::MAX].map(|part| linear_from_srgb(f32::from(part) / 255.0)));
        }
        None => {}
    }
    let mut primitives = Primitives::new(vertices, Topology::Triangles(face.triangles))?;
    if source.atoms {
        primitives.numbers = face.slots.into_iter().map(|slot| set.index(slot)).collect();
    }
    if let Some(draft) = draft {
        primitives = primitives.with_brep(Brep::new(vec![draft]));
    }
    let (bounds, center) = (primitives.bvh.bounds(), primitives.bvh.center());
    Ok(Item {
        placement: Placement::new(DAffine3::IDENTITY).expect("the identity has an inverse"),
        material: Arc::new(Material::colored(if source.is_glass() {
            color
        } else {
            color.with_w(1.0)
        })),
        mask: None,
        cap_normal: Some(normal),
        is_round_cap: set.are_curved(),
        origin: center,
        extent: (bounds.max - center).max(center - bounds.min).length(),
        primitives: Arc::new(primitives),
        ..source.clone()
    })
}
