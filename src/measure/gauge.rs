//! Turns a hit into a mark: finds the face or edge that the hit is on, and the thickness of the wall behind it.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::edge::{self, Edge};
use super::face::{Face, Faces};
use super::mesh::Mesh;
use super::nearest;
use crate::error::{Error, Result};
use crate::geometry::{Bounds, Feature, FeatureKind, Geometry, PreparedRay, Primitive, Ray, uniform_scale};
use crate::query::{Hit, Pick, Snap, Verdict};
use crate::scene::{Item, Mark, Scene, Slot};

/// How many meshes are cached, each with the faces found on it.
const KEPT_MESHES: usize = 8;
/// How far a hit may lie from its primitive, as a fraction of the item's size. A wall must be thicker than this to
/// count.
const ON_SURFACE: f64 = 1e-7;

/// Finds the whole face or edge under a pick. A gauge caches its analysis of the last few meshes, so reuse one gauge
/// for repeated picks, as when hovering.
///
/// ```
/// use truepick::{Between, Camera, FeatureKind, Gauge, Node, Options, Picker, Reading, Scene, Shape};
///
/// let mut scene = Scene::new();
/// scene.add(None, Node::new("slab").shape(Shape::cuboid([4.0, 2.0, 0.5])?))?;
/// let view = Camera::new([0.0, 0.0, 10.0], [0.0; 3]).view([101, 101])?;
/// let pick = Picker::new(Options::default())?.pick(&scene, &view, [50, 50])?.expect("the slab");
///
/// let mark = Gauge::default().mark(&scene, &pick)?;
/// assert_eq!((mark.feature.kind, mark.feature.area), (FeatureKind::Plane, Some(8.0)));
/// assert_eq!(Reading::of(&scene, &[mark], Between::Features)?.thickness, Some(0.5));
/// # Ok::<(), truepick::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Gauge {
    /// The cached meshes, with the most recently used one last.
    meshes: Vec<Known>,
}

#[derive(Debug)]
struct Known {
    /// The cache key: the ids of the mesh's primitive sets, and their rotation and scale in the world.
    key: (Vec<u64>, DMat3),
    mesh: Arc<Mesh>,
    faces: Faces,
    last_edge: Option<(super::mesh::Side, Arc<Edge>)>,
}

/// The triangles of a face or the polyline of an edge, for highlighting it.
#[derive(Debug, Clone)]
pub(crate) struct Outline {
    mesh: Arc<Mesh>,
    origin: DVec3,
    face: Option<Arc<Face>>,
    edge: Option<Arc<Edge>>,
}

impl Outline {
    /// The face's triangles in world space. An edge has none.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [DVec3; 3]> + '_ {
        let triangles = self.face.as_ref().map_or(&[][..], |face| &face.triangles);
        triangles
            .iter()
            .map(|&triangle| self.mesh.corners(triangle).map(|corner| corner + self.origin))
    }

    /// Whether a point is on the edge, or on the face's rim.
    pub fn passes_through(&self, point: DVec3) -> bool {
        let tolerance = self.mesh.tolerance + 8.0 * f64::EPSILON * point.length();
        self.segments()
            .any(|ends| nearest::on_segment(point, ends).distance(point) <= tolerance)
    }

    /// The line segments of the edge, or of the face's boundary, in world space.
    pub fn segments(&self) -> impl Iterator<Item = [DVec3; 2]> + '_ {
        let rim = self.face.iter().flat_map(|face| face.rim(&self.mesh).iter().copied());
        let edge = self.edge.iter().flat_map(|edge| edge.points.array_windows().copied());
        rim.chain(edge).map(|ends| ends.map(|end| end + self.origin))
    }
}

impl Gauge {
    /// Makes a mark for measuring from a pick. If the pick was [snapped to an edge](Snap::Edge), the mark's feature is
    /// that edge. Otherwise it is the face under the pick.
    ///
    /// # Errors
    /// [`Error::Refused`] if the pick was refuted, or its object has left the scene.
    pub fn mark(&mut self, scene: &Scene, pick: &Pick) -> Result<Mark> {
        Ok(self.outlined_mark(scene, pick)?.0)
    }

    /// Makes a mark for measuring from a hit of the ray cast. The mark's feature is the edge if the hit was snapped to
    /// one, and otherwise the face.
    ///
    /// # Errors
    /// [`Error::Refused`] if the hit's object has left the scene.
    pub fn mark_hit(&mut self, scene: &Scene, hit: &Hit) -> Result<Mark> {
        Ok(self.find(scene, hit, bare_mark(scene, hit)?).0)
    }

    pub(crate) fn outlined_mark(&mut self, scene: &Scene, pick: &Pick) -> Result<(Mark, Option<Outline>)> {
        Ok(self.find(scene, &pick.hit, point_mark(scene, pick)?))
    }

    fn find(&mut self, scene: &Scene, hit: &Hit, mut mark: Mark) -> (Mark, Option<Outline>) {
        let key = scene.tree().key_of(hit.object).unwrap_or(hit.object.key);
        let Some((item, slot)) = locate(scene.items_with_caps(key), hit) else {
            return (mark, None);
        };
        let mut outward = hit.normal;
        let mut outline = None;
        match item.primitives.get(slot) {
            Primitive::Sphere(sphere) => {
                let center = item.placement.point(sphere.center);
                outward *= outward.dot(hit.point - center).signum();
                if let Some(scale) = uniform_scale(&item.placement.world_from_local) {
                    mark.feature.kind = FeatureKind::Sphere;
                    mark.feature.center = Some(center);
                    mark.feature.radius = Some(sphere.radius * scale);
                    mark.feature.residual = Some(0.0);
                }
            }
            Primitive::Segment(segment) => {
                mark.feature = edge::line(segment.ends.map(|end| item.placement.point(end)), 0.0)
            }
            Primitive::Point(_) => {}
            Primitive::Triangle(triangle) => {
                // A section without caps can expose back faces, and then only the winding tells which side is outside.
                if !scene.sections().is_empty() && !scene.has_caps() {
                    outward = item.placement.normal(triangle.normal()).normalize();
                }
                let items = if hit.cap {
                    vec![item]
                } else {
                    scene
                        .own_items(key)
                        .filter(|item| item.primitives.are_triangles())
                        .collect()
                };
                let (feature, lit) = self.on_mesh(&items, item, slot, hit);
                mark.feature = facing(feature, hit.point, outward);
                outline = Some(lit);
            }
        }
        if !item.primitives.is_wide() {
            mark.thickness = thickness(scene.own_items(key), hit, -outward);
        }
        (mark, outline)
    }

    fn on_mesh(&mut self, items: &[&Item], item: &Item, slot: Slot, hit: &Hit) -> (Feature, Outline) {
        let known = self.known(items);
        let mesh = known.mesh.clone();
        let origin = items[0].origin;
        let index = items
            .iter()
            .position(|&other| std::ptr::eq(other, item))
            .unwrap_or_default();
        let triangle = mesh.triangle(index, slot);
        let mut face = None;
        let mut edge = None;
        let mut feature = if hit.snap == Some(Snap::Edge) {
            let side = edge::side_at(&mesh, triangle, hit.point - origin);
            known.last_edge.take_if(|(last, _)| *last != side);
            let (_, found) = known
                .last_edge
                .get_or_insert_with(|| (side, Arc::new(edge::edge(&mesh, side))));
            edge.insert(found.clone()).feature
        } else {
            face.insert(known.faces.at(&mesh, triangle)).feature
        };
        feature.center = feature.center.map(|center| center + origin);
        (
            feature,
            Outline {
                mesh,
                origin,
                face,
                edge,
            },
        )
    }

    fn known(&mut self, items: &[&Item]) -> &mut Known {
        let ids = items.iter().map(|item| item.primitives.id).collect();
        let key = (ids, items[0].placement.world_from_local.matrix3);
        let known = match self.meshes.iter().position(|known| known.key == key) {
            Some(index) => self.meshes.remove(index),
            None => {
                let mesh = Mesh::new(items);
                Known {
                    key,
                    faces: Faces::new(&mesh),
                    mesh: Arc::new(mesh),
                    last_edge: None,
                }
            }
        };
        if self.meshes.len() == KEPT_MESHES {
            self.meshes.remove(0);
        }
        self.meshes.push_mut(known)
    }
}

/// The mark of a pick's point alone, with no feature.
pub(crate) fn point_mark(scene: &Scene, pick: &Pick) -> Result<Mark> {
    if let Verdict::Refuted(reason) = pick.verdict {
        return Err(Error::refuted(reason));
    }
    Ok(Mark {
        is_marginal: pick.verdict == Verdict::Edge,
        ..bare_mark(scene, &pick.hit)?
    })
}

fn bare_mark(scene: &Scene, hit: &Hit) -> Result<Mark> {
    let Some(world_from_local) = scene.world_from_local(hit.object) else {
        return Err(Error::refused_as_gone());
    };
    Ok(Mark {
        object: hit.object,
        point: hit.point,
        feature: Feature::default(),
        thickness: None,
        is_marginal: false,
        world_from_local,
    })
}

/// Finds the item and the slot of the primitive that a hit is on.
fn locate<'a>(items: impl Iterator<Item = &'a Item>, hit: &Hit) -> Option<(&'a Item, Slot)> {
    let mut best: Option<(f64, &Item, Slot)> = None;
    for item in items.filter(|item| item.is_cap() == hit.cap && item.primitives.is_wide() == hit.is_wide) {
        let local = item.placement.local_from_world * (hit.point - item.placement.world_from_local.translation);
        let margin = ON_SURFACE * item.primitives.bvh.bounds().size().length() + 8.0 * f64::EPSILON * local.length();
        let holds_it = |bounds: &Bounds| local.clamp(bounds.min, bounds.max).distance(local) <= margin;
        item.primitives.bvh.search(&holds_it, &mut |slots| {
            for slot in slots.map(Slot) {
                if item.object_at(slot) != hit.object || item.primitive_number(slot) != hit.primitive {
                    continue;
                }
                // A cap's triangles have no primitive numbers, so the nearest one is taken. Others match by number.
                let mut distance = 0.0;
                if hit.cap {
                    distance = nearest::on_flat(local, &item.primitives.get(slot)).distance(local);
                }
                if best.is_none_or(|(least, ..)| distance < least) {
                    best = Some((distance, item, slot));
                }
            }
        });
    }
    best.map(|(_, item, slot)| (item, slot))
}

/// Orients a feature: makes a plane's normal point outwards, and records whether a cylinder is concave (a bore).
fn facing(mut feature: Feature, point: DVec3, outward: DVec3) -> Feature {
    match (feature.kind, feature.center, &mut feature.direction) {
        (FeatureKind::Plane, _, Some(normal)) => *normal = *normal * normal.dot(outward).signum() + 0.0,
        (FeatureKind::Cylinder, Some(center), Some(axis)) => {
            feature.concave = Some((point - center).reject_from_normalized(*axis).dot(outward) < 0.0);
        }
        _ => {}
    }
    feature
}

/// The wall thickness: the distance along `inward` from a hit to the next surface of the same object. Section planes
/// are ignored.
fn thickness<'a>(items: impl Iterator<Item = &'a Item>, hit: &Hit, inward: DVec3) -> Option<f64> {
    let ray = Ray {
        origin: hit.point,
        direction: inward,
    };
    let mut least = f64::MAX;
    for item in items {
        let local = PreparedRay::new(item.placement.local_ray(&ray));
        let near = ON_SURFACE * item.extent + 8.0 * f64::EPSILON * hit.point.length();
        least = item.primitives.bvh.cast(&local.ray, near, least, |slots, mut least| {
            for slot in slots.map(Slot).filter(|&slot| item.object_at(slot) == hit.object) {
                item.primitives.get(slot).intersect(&local, |at| {
                    if at.t > near {
                        least = least.min(at.t);
                    }
                });
            }
            least
        });
    }
    (least < f64::MAX).then_some(least)
}
