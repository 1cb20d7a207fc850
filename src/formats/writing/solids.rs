//! A scene as a slicer needs it: the visible objects that are to be printed, as meshes that face outwards.

use std::collections::BTreeSet;

use glam::DAffine3;

use super::sphere_mesh::SphereMesh;
use crate::formats::{Parsed, fail};
use crate::geometry::Capsule;
use crate::scene::{Item, Key, MAX_PRIMITIVES, Mesh, Role, Scene, Space, Topology, require_memory};

/// An upper bound on the bytes that a triangle and its vertices take in STL or 3MF.
const BYTES_PER_TRIANGLE: usize = 300;

/// One node's shape.
pub(crate) struct Solid<'a> {
    pub key: Key,
    pub items: Vec<&'a Item>,
}

pub(crate) struct Solids<'a> {
    pub list: Vec<Solid<'a>>,
    /// One sentence for each thing that the output leaves out.
    pub lost: BTreeSet<String>,
    sphere: SphereMesh,
    file_from_world: DAffine3,
}

impl<'a> Solids<'a> {
    /// Collects a scene's printable solids. `space` is the units and up axis of the output file.
    pub fn of(scene: &'a Scene, space: Space) -> Parsed<Self> {
        let mut list = Vec::new();
        let mut lost = BTreeSet::new();
        let mut triangles = 0usize;
        let tree = scene.tree();
        for key in tree.keys().filter(|&key| tree[key].unedited().shape.is_some()) {
            let mut lose = |what: &str| {
                let label = scene.label(tree.object_of(key)).unwrap_or_default();
                lost.insert(format!("{label:?} {what}"));
            };
            if let Some(role) = tree.role_of(key) {
                lose(match role {
                    Role::Negative => "is left out, so what it cuts away is solid",
                    _ => "is no material, and is left out",
                });
                continue;
            }
            let (wide, items): (Vec<&Item>, Vec<&Item>) =
                scene.own_items(key).partition(|item| item.primitives.is_wide());
            if !wide.is_empty() {
                lose("has lines or points, which are left out");
            } else if items.is_empty() {
                lose("is hidden, and left out");
            }
            for item in &items {
                let set = &item.primitives;
                let each = match set.topology {
                    Topology::Spheres(_) | Topology::Capsules(..) => SphereMesh::TRIANGLES,
                    Topology::Triangles(_) | Topology::Segments(_) | Topology::Points => 1,
                };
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
            file_from_world: scene.space().transform_to(space)?,
        })
    }

    /// A solid's manifold mesh, in the output file's space. Each triangle's tag is its item's index in `solid.items`.
    pub fn mesh(&self, solid: &Solid) -> Mesh {
        let mut mesh = Mesh::default();
        for (tag, item) in (0..).zip(&solid.items) {
            self.add_item(&mut mesh, item, tag);
        }
        mesh.made_manifold()
    }

    /// Adds an item's triangles in file order.
    fn add_item(&self, mesh: &mut Mesh, item: &Item, tag: u32) {
        let set = &item.primitives;
        let place = |point| self.file_from_world.transform_point3(item.placement.point(point));
        let wind = |[a, b, c]: [u32; 3]| if item.placement.mirrored { [a, c, b] } else { [a, b, c] };
        match set.source_topology() {
            // Zero-area triangles are included, since one may close a crack.
            Topology::Triangles(triangles) => {
                mesh.append(
                    set.vertices.positions.iter().map(place),
                    triangles.into_iter().map(wind),
                    tag,
                );
            }
            Topology::Spheres(radii) => {
                let shown = set.all_slots().filter(|&slot| !item.is_masked(slot));
                let mut indices: Vec<u32> = shown.map(|slot| set.index(slot)).collect();
                indices.sort_unstable();
                for index in indices {
                    let center = set.vertices.positions.get(index);
                    let points = self
                        .sphere
                        .points
                        .iter()
                        .map(|&point| place(center + point * radii[index as usize]));
                    mesh.append(points, self.sphere.triangles.iter().copied().map(wind), tag);
                }
            }
            Topology::Capsules(all_ends, radius) => {
                for ends in all_ends {
                    let ends = ends.map(|end| set.vertices.positions.get(end));
                    let SphereMesh { points, triangles } = SphereMesh::of_capsule(&Capsule { ends, radius });
                    mesh.append(points.into_iter().map(place), triangles.into_iter().map(wind), tag);
                }
            }
            Topology::Segments(_) | Topology::Points => {}
        }
    }
}
