//! The triangles of a face or the polyline of an edge, for highlighting it.

use std::sync::Arc;

use glam::DVec3;

use super::edge::Edge;
use super::face::Face;
use super::mesh::Mesh;
use crate::geometry::distance::on_segment;

#[derive(Debug, Clone)]
pub(crate) struct Outline {
    extent: Extent,
    /// How far a point of the edge or of the face's rim may lie from the segments.
    tolerance: f64,
}

#[derive(Debug, Clone)]
enum Extent {
    /// These two are parts of a cached mesh, whose coordinates start from a point in the world.
    Face(Arc<Mesh>, DVec3, Arc<Face>),
    Edge(DVec3, Arc<Edge>),
    /// Triangles and segments in world space.
    Listed(Vec<[DVec3; 3]>, Vec<[DVec3; 2]>),
}

impl Outline {
    pub(super) fn of_face(mesh: &Arc<Mesh>, origin: DVec3, face: Arc<Face>) -> Self {
        Self {
            extent: Extent::Face(mesh.clone(), origin, face),
            tolerance: mesh.tolerance,
        }
    }

    pub(super) fn of_edge(mesh: &Mesh, origin: DVec3, edge: Arc<Edge>) -> Self {
        Self {
            extent: Extent::Edge(origin, edge),
            tolerance: mesh.tolerance,
        }
    }

    pub(super) fn listed(triangles: Vec<[DVec3; 3]>, segments: Vec<[DVec3; 2]>, tolerance: f64) -> Self {
        Self {
            extent: Extent::Listed(triangles, segments),
            tolerance,
        }
    }

    /// The face's triangles in world space. An edge has none.
    pub fn triangles(&self) -> Box<dyn ExactSizeIterator<Item = [DVec3; 3]> + '_> {
        match &self.extent {
            Extent::Face(mesh, origin, face) => Box::new(
                face.triangles
                    .iter()
                    .map(|&triangle| mesh.corners(triangle).map(|corner| corner + *origin)),
            ),
            Extent::Edge(..) => Box::new(std::iter::empty()),
            Extent::Listed(triangles, _) => Box::new(triangles.iter().copied()),
        }
    }

    /// The line segments of the edge, or of the face's boundary, in world space.
    pub fn segments(&self) -> Box<dyn Iterator<Item = [DVec3; 2]> + '_> {
        match &self.extent {
            Extent::Face(mesh, origin, face) => {
                Box::new(face.rim(mesh).iter().map(|ends| ends.map(|end| end + *origin)))
            }
            Extent::Edge(origin, edge) => {
                Box::new(edge.points.array_windows().map(|ends| ends.map(|end| end + *origin)))
            }
            Extent::Listed(_, segments) => Box::new(segments.iter().copied()),
        }
    }

    /// Whether a point is on the edge, or on the face's rim.
    pub fn passes_through(&self, point: DVec3) -> bool {
        let tolerance = self.tolerance + 8.0 * f64::EPSILON * point.length();
        self.segments()
            .any(|ends| on_segment(point, ends).distance(point) <= tolerance)
    }
}
