//! A scene as a slicer wants it: the visible objects as triangles in world space, counter-clockwise from outside.

use std::collections::BTreeSet;

use glam::DVec3;

use super::sphere_mesh::SphereMesh;
use super::{Parsed, fail};
use crate::geometry::Primitive;
use crate::scene::{Item, Key, MAX_PRIMITIVES, Scene, require_memory};

/// More than a triangle takes in either format, with its corners.
const BYTES_PER_TRIANGLE: usize = 200;

/// One node's shape.
pub(super) struct Solid<'a> {
    pub key: Key,
    pub items: Vec<&'a Item>,
}

pub(super) struct Solids<'a> {
    pub list: Vec<Solid<'a>>,
    /// What is not among them, a sentence each.
    pub lost: BTreeSet<String>,
    sphere: SphereMesh,
}

impl<'a> Solids<'a> {
    pub fn of(scene: &'a Scene) -> Parsed<Self> {
        let mut list = Vec::new();
        let mut lost = BTreeSet::new();
        let mut triangles = 0usize;
        let tree = scene.tree();
        for key in tree.keys().filter(|&key| tree[key].unedited().shape.is_some()) {
            let mut lose = |what: &str| {
                let label = scene.label(tree.object_of(key)).unwrap_or_default();
                lost.insert(format!("{label:?} {what}"));
            };
            let (wide, items): (Vec<&Item>, Vec<&Item>) =
                scene.own_items(key).partition(|item| item.primitives.is_wide());
            if !wide.is_empty() {
                lose("has lines or points, which are left out");
            } else if items.is_empty() {
                lose("is hidden, and left out");
            }
            for item in &items {
                let set = &item.primitives;
                let each = if set.are_spheres() { SphereMesh::TRIANGLES } else { 1 };
                triangles = triangles.saturating_add(each * set.slots as usize);
            }
            if !items.is_empty() {
                list.push(Solid { key, items });
            }
        }
        if triangles == 0 {
            fail!("the scene has no visible surface to save");
        }
        if triangles > MAX_PRIMITIVES {
            fail!("it would have more triangles than the limit of {MAX_PRIMITIVES}");
        }
        require_memory(triangles, BYTES_PER_TRIANGLE)?;
        Ok(Self {
            list,
            lost,
            sphere: SphereMesh::unit(),
        })
    }

    /// Visits an item's triangles in the order of their file.
    pub fn triangles(&self, item: &Item, mut visit: impl FnMut([DVec3; 3])) {
        let mut place = |corners: [DVec3; 3]| {
            let [a, b, c] = corners.map(|corner| item.placement.point(corner));
            visit(if item.placement.mirrored { [a, c, b] } else { [a, b, c] });
        };
        let set = &item.primitives;
        let mut slots: Vec<_> = set.all_slots().filter(|&slot| !item.is_masked(slot)).collect();
        slots.sort_unstable_by_key(|&slot| set.index(slot));
        for slot in slots {
            match set.get(slot) {
                Primitive::Triangle(triangle) => place(triangle.corners),
                Primitive::Sphere(sphere) => {
                    let corner = |vertex: u32| sphere.center + sphere.radius * self.sphere.points[vertex as usize];
                    for triangle in &self.sphere.triangles {
                        place(triangle.map(corner));
                    }
                }
                Primitive::Segment(_) | Primitive::Point(_) => {}
            }
        }
    }
}
