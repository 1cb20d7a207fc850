//! The features that a STEP file states. They come from its surfaces and curves, with no fit.

use std::sync::Arc;

use glam::DVec3;

use super::edge;
use super::outline::Outline;
use crate::geometry::brep::{Curve, Edge, Face, Surface, TrueFacet};
use crate::geometry::{Feature, FeatureKind, Triangle};
use crate::query::{Hit, Snap};
use crate::scene::Item;

/// The true face under a hit, or the true edge that it was snapped to. `outward` is the face's normal there, in the world.
pub(super) fn at(item: &Item, facet: &TrueFacet, hit: &Hit, outward: DVec3) -> (Feature, Option<Outline>) {
    let face = facet.face;
    let placement = &item.placement;
    let local = placement.local_point(hit.point);
    let rounding = 16.0 * f64::EPSILON * (placement.local_from_world.abs() * hit.point.abs()).length();
    let mut triangles = Vec::new();
    let mut pieces: Vec<_> = face.pieces().iter().collect();
    let feature = if hit.snap == Some(Snap::Edge) {
        let Some(piece) = face.piece_through(local, rounding) else {
            return (Feature::default(), None);
        };
        pieces.retain(|other| {
            Arc::ptr_eq(&other.edge, &piece.edge) || are_one_circle(&other.edge, &piece.edge, face.reach)
        });
        of_edge(&piece.edge)
    } else {
        let set = &item.primitives;
        let slots = set.all_slots().filter(|&slot| face.facets.contains(&set.index(slot)));
        triangles.extend(slots.filter_map(|slot| set.get(slot).triangle()));
        let local_outward = placement.world_from_local.matrix3.transpose() * outward;
        of_face(facet, &triangles, local, local_outward)
    };
    let in_world = |point| placement.point(point);
    let outline = Outline::listed(
        triangles
            .iter()
            .map(|triangle| triangle.corners.map(in_world))
            .collect(),
        pieces.iter().map(|piece| piece.chord.map(in_world)).collect(),
        (placement.world_from_local.matrix3.abs() * DVec3::splat(face.reach)).length(),
    );
    (feature.transformed(&placement.world_from_local), Some(outline))
}

fn are_one_circle(first: &Edge, second: &Edge, tolerance: f64) -> bool {
    let [first, second] = [first, second].map(of_edge);
    let circle = |feature: Feature| Some((feature.center?, feature.direction?, feature.radius?));
    circle(first).zip(circle(second)).is_some_and(
        |((center, axis, radius), (other_center, other_axis, other_radius))| {
            center.distance(other_center) + (radius - other_radius).abs() + radius * axis.cross(other_axis).length()
                <= tolerance
        },
    )
}

fn of_edge(edge: &Edge) -> Feature {
    match edge.curve {
        Curve::Line { .. } => edge::line(edge.ends, 0.0),
        Curve::Circle { center, x, y } => Feature {
            kind: FeatureKind::Circle,
            residual: Some(0.0),
            center: Some(center),
            direction: Some(x.cross(y).normalize() + 0.0),
            radius: Some(x.length()),
            ..Feature::default()
        },
        Curve::Free(_) => Feature::default(),
    }
}

/// The feature of a face in its own space. At `point`, the solid's outside lies towards `outward`.
fn of_face(facet: &TrueFacet, facets: &[Triangle], point: DVec3, outward: DVec3) -> Feature {
    let face = facet.face;
    let is_concave = facet.bulge(point).dot(outward) < 0.0;
    let mut feature = Feature {
        kind: face.surface.kind(),
        residual: Some(0.0),
        ..Feature::default()
    };
    if let Some((origin, axis)) = face.surface.axis() {
        let [low, high] = extent_along(face, facets, origin, axis);
        feature.center = Some(origin + axis * low.midpoint(high));
        feature.length = Some(high - low);
        feature.direction = Some(axis + 0.0);
        feature.concave = Some(is_concave);
    }
    match face.surface {
        Surface::Plane { normal, .. } => {
            let front = facet.foot(point).normal;
            let mut area = 0.0;
            let mut moment = DVec3::ZERO;
            for triangle in facets {
                let own = triangle.normal().dot(front) / 2.0;
                area += own;
                moment += (triangle.corners.iter().sum::<DVec3>() / 3.0 - point) * own;
            }
            feature.area = Some(area);
            feature.center = Some(point + moment / area);
            feature.direction = Some(normal * normal.dot(outward).signum() + 0.0);
            add_lunes(&mut feature, face, face.pieces().iter().map(|piece| piece.chord), front);
        }
        Surface::Cylinder { radius, .. } => feature.radius = Some(radius),
        Surface::Cone { apex, half_angle, .. } => {
            feature.apex = Some(apex);
            feature.angle = Some(2.0 * half_angle.to_degrees());
        }
        Surface::Sphere { center, radius } => {
            feature.center = Some(center);
            feature.radius = Some(radius);
        }
        Surface::Torus {
            center, major, minor, ..
        } => {
            feature.center = Some(center);
            feature.length = None;
            feature.radius = Some(minor);
            feature.major_radius = Some(major.abs());
        }
        Surface::Free(_) => return Feature::default(),
    }
    feature
}

/// The least and the greatest coordinate of a face along an axis.
fn extent_along(face: &Face, facets: &[Triangle], origin: DVec3, axis: DVec3) -> [f64; 2] {
    let corners = facets.iter().flat_map(|facet| facet.corners);
    let turning_points = face.pieces().iter().filter_map(|piece| piece.turning_point(axis));
    let heights = corners.chain(turning_points).map(|point| axis.dot(point - origin));
    heights.fold([f64::MAX, f64::MIN], |[low, high], height| {
        [low.min(height), high.max(height)]
    })
}

/// Corrects a flat face's area and centre for what lies between these sides of its facets and its true rim. `front` is the
/// normal about which the facets run counter-clockwise.
pub(super) fn add_lunes(feature: &mut Feature, face: &Face, sides: impl Iterator<Item = [DVec3; 2]>, front: DVec3) {
    let (Some(area), Some(center)) = (&mut feature.area, &mut feature.center) else {
        return;
    };
    let mut moment = DVec3::ZERO;
    for side in sides {
        if let Some(piece) = face.piece_along(side) {
            let (own_area, own_moment) = piece.lune(side, front, *center);
            *area += own_area;
            moment += own_moment;
        }
    }
    *center += moment / *area;
}
