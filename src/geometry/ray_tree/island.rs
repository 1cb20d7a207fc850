//! One hierarchy of a ray tree. Its coordinates are f32, relative to its own centre.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::DVec3;
use rayon::prelude::*;

use super::layout::{Child, ChildBoxes, Leaves, Node, Place, SpherePacket, TrianglePacket, WIDTH, union};
use super::pieces::{piece, piece_counts};
use super::sah::{Branch, Reference, divide};
use crate::geometry::bvh::{Faces, NO_FACES, narrow};
use crate::geometry::{Bounds, Geometry, Primitive, Sphere, Triangle};

#[derive(Debug, Clone)]
pub(super) struct Island {
    pub center: DVec3,
    /// At least the largest coordinate of any box.
    pub extent: f64,
    /// The root comes first.
    pub nodes: Vec<Node>,
    pub leaves: Leaves,
}

/// The ids in one packet.
type Ids = ArrayVec<u32, WIDTH>;

impl Island {
    /// Builds an island of one or more triangles.
    pub fn of_triangles(ids: &[u32], center: DVec3, triangle: &(impl Fn(u32) -> Triangle + Sync)) -> Self {
        let counts = piece_counts(ids, triangle);
        let mut references = Vec::with_capacity(counts.iter().map(|&count| usize::from(count)).sum());
        for (&id, count) in ids.iter().zip(counts) {
            let triangle = triangle(id);
            for index in 0..count {
                references.push(Reference::new(id, narrow(piece(&triangle, index, count), center)));
            }
        }
        let (nodes, packets) = with_packets(references);
        let centred = |id| Triangle {
            corners: triangle(id).corners.map(|corner| corner - center),
        };
        let packets = packets.par_iter().map(|ids| TrianglePacket::new(ids, centred));
        nodes.into_island(center, Leaves::Triangles(packets.collect()))
    }

    /// Builds an island of one or more curved primitives.
    pub fn of_curved(ids: &[u32], center: DVec3, primitive: &(impl Fn(u32) -> Primitive + Sync)) -> Self {
        let reference = |&id: &u32| Reference::new(id, narrow(primitive(id).bounds(), center));
        let (nodes, packets) = with_packets(ids.par_iter().map(reference).collect());
        let enclosing = |id| {
            let primitive = primitive(id);
            let core = Bounds::of(primitive.core().iter().map(|&corner| corner - center));
            Sphere {
                center: core.center(),
                radius: primitive.radius() + 0.5 * core.size().length(),
            }
        };
        let packets = packets.par_iter().map(|ids| SpherePacket::new(ids, enclosing));
        nodes.into_island(center, Leaves::Spheres(packets.collect()))
    }

    /// Builds an island of one or more boxes, of which none may be empty.
    pub fn of_boxes(center: DVec3, boxes: impl Iterator<Item = (u32, Bounds)>) -> Self {
        let reference = |(id, bounds)| Reference::new(id, narrow(bounds, center));
        let mut references: Vec<Reference> = boxes.map(reference).collect();
        let branches = divide(&mut references, 1);
        let nodes = Nodes::new(branches, |range| Child::leaf(references[range.start].id() as usize, 1));
        let exact = Leaves::Boxes(nodes.boxes.clone());
        nodes.into_island(center, exact)
    }

    /// The id and the place of each leaf of an island of boxes.
    pub fn box_leaves(&self) -> impl Iterator<Item = (u32, Place)> + '_ {
        (0..).zip(&self.nodes).flat_map(|(node, contents)| {
            let leaves = (0..).zip(contents.children).filter(|(_, child)| child.is_leaf());
            leaves.map(move |(lane, child)| (child.index() as u32, Place { node, lane }))
        })
    }

    /// Gives a leaf of an island of boxes a new box, which may be empty, and mends the boxes above it.
    pub fn refit(&mut self, leaf: Place, bounds: Bounds) {
        let Leaves::Boxes(exact) = &mut self.leaves else {
            unreachable!("only boxes have places");
        };
        let mut faces = narrow(bounds, self.center);
        self.extent = self.extent.max(extent_of(faces));
        let mut next = Some(leaf);
        while let Some(place) = next {
            let boxes = &mut exact[place.node as usize];
            if std::mem::replace(&mut boxes[place.lane as usize], faces) == faces {
                return;
            }
            let node = &mut self.nodes[place.node as usize];
            node.set_boxes(boxes);
            faces = union(boxes);
            next = node.parent;
        }
    }
}

/// Divides references into leaves of up to eight. Returns the nodes, and the ids in each leaf.
fn with_packets(mut references: Vec<Reference>) -> (Nodes, Vec<Ids>) {
    let branches = divide(&mut references, WIDTH);
    let mut packets = Vec::new();
    let nodes = Nodes::new(branches, |range| {
        // Several pieces of one triangle may share a leaf, which then holds the triangle once.
        let mut ids = Ids::new();
        for reference in &references[range] {
            if !ids.contains(&reference.id()) {
                ids.push(reference.id());
            }
        }
        let leaf = Child::leaf(packets.len(), ids.len());
        packets.push(ids);
        leaf
    });
    (nodes, packets)
}

/// An island's nodes in depth-first order, before their boxes are rounded.
#[derive(Default)]
struct Nodes {
    boxes: Vec<ChildBoxes>,
    links: Vec<Links>,
}

struct Links {
    parent: Option<Place>,
    children: [Child; WIDTH],
}

impl Nodes {
    /// `leaf` makes a leaf of the references in a range.
    fn new(branches: Vec<Branch>, mut leaf: impl FnMut(Range<usize>) -> Child) -> Self {
        let mut nodes = Self::default();
        nodes.add(branches, None, &mut leaf);
        nodes
    }

    fn add(
        &mut self,
        branches: Vec<Branch>,
        parent: Option<Place>,
        leaf: &mut impl FnMut(Range<usize>) -> Child,
    ) -> Child {
        let index = self.boxes.len();
        self.boxes.push([NO_FACES; WIDTH]);
        self.links.push(Links {
            parent,
            children: [Child::ROOT; WIDTH],
        });
        for (lane, branch) in branches.into_iter().enumerate() {
            let place = Place {
                node: index as u32,
                lane: lane as u32,
            };
            self.boxes[index][lane] = branch.faces;
            self.links[index].children[lane] = if branch.children.is_empty() {
                leaf(branch.references)
            } else {
                self.add(branch.children, Some(place), leaf)
            };
        }
        Child::node(index)
    }

    fn into_island(self, center: DVec3, leaves: Leaves) -> Island {
        let node = |(boxes, links): (&ChildBoxes, &Links)| Node {
            children: links.children,
            ..Node::new(boxes, links.parent)
        };
        Island {
            center,
            extent: extent_of(union(&self.boxes[0])),
            nodes: self.boxes.par_iter().zip(&self.links).map(node).collect(),
            leaves,
        }
    }
}

/// A box's largest coordinate, or 0 if it is empty.
fn extent_of(faces: Faces) -> f64 {
    let finite = faces.into_iter().filter(|face| face.is_finite());
    finite.fold(0.0, |extent, face| extent.max(face.abs().into()))
}
