//! Marks on spheres, on their caps and on capsules. They come from the true sphere, in whatever size it is drawn.

use glam::{DVec2, DVec3};

use crate::geometry::distance::{Ellipsoid, Polygon};
use crate::geometry::{Capsule, Feature, FeatureKind, Plane, Ray};
use crate::scene::Mark;

/// The point of the true surface that a point on the drawn one stands for.
pub(super) fn true_point(ball: &Ellipsoid, drawn: DVec3) -> DVec3 {
    let unit = ball.in_unit_space(drawn);
    let is_true_already =
        (unit.length() - 1.0).abs() * ball.radii.min_element() <= 16.0 * f64::EPSILON * drawn.length();
    if is_true_already {
        drawn
    } else {
        ball.point(unit.normalize_or(DVec3::X))
    }
}

/// Fills in a mark on the curved surface.
pub(super) fn mark_surface(ball: &Ellipsoid, mark: &mut Mark) {
    mark.thickness = run_inside(ball, mark.point, -ball.normal(mark.point));
    if let Some(radius) = ball.radius() {
        mark.thickness = Some(2.0 * radius);
        mark.feature = Feature {
            kind: FeatureKind::Sphere,
            center: Some(ball.center),
            radius: Some(radius),
            residual: Some(0.0),
            ..Feature::default()
        };
    }
}

/// Fills in a mark on a capsule's tube, which is a cylinder, or on one of its ends, which is a sphere.
pub(super) fn mark_capsule(capsule: &Capsule, mark: &mut Mark) {
    let (along, length) = capsule.axis().normalize_and_length();
    let beyond_middle = along.dot(mark.point - capsule.middle());
    mark.thickness = run_in_capsule(capsule, mark.point, -capsule.normal(mark.point));
    mark.feature = Feature {
        kind: FeatureKind::Sphere,
        center: Some(capsule.ends[usize::from(beyond_middle > 0.0)]),
        radius: Some(capsule.radius),
        residual: Some(0.0),
        ..Feature::default()
    };
    if beyond_middle.abs() < length / 2.0 {
        mark.feature = Feature {
            kind: FeatureKind::Cylinder,
            center: Some(capsule.middle()),
            direction: Some(along),
            length: Some(length),
            concave: Some(false),
            ..mark.feature
        };
    }
}

/// The distance from a point inside or on a capsule, along a unit vector, to its surface.
pub(super) fn run_in_capsule(capsule: &Capsule, origin: DVec3, direction: DVec3) -> Option<f64> {
    let [_, leave] = capsule.roots(&Ray { origin, direction })?;
    (leave > 0.0).then_some(leave)
}

/// The distance from a point inside or on the ball, along a unit vector, to its surface.
pub(super) fn run_inside(ball: &Ellipsoid, point: DVec3, direction: DVec3) -> Option<f64> {
    let origin = ball.in_unit_space(point);
    let step = ball.axes.transpose() * direction / ball.radii;
    let closest = -origin.dot(step) / step.length_squared();
    let half_chord = ((1.0 - (origin + step * closest).length_squared()) / step.length_squared()).sqrt();
    Some(closest + half_chord).filter(|&run| run > 0.0)
}

/// The ellipse in which a plane cuts a ball: its centre, and the vectors to two points a quarter turn apart.
fn cut(ball: &Ellipsoid, point: DVec3, normal: DVec3) -> (DVec3, [DVec3; 2]) {
    let unit_normal = (ball.axes.transpose() * normal * ball.radii).normalize();
    let height = unit_normal.dot(ball.in_unit_space(point));
    let radius = (1.0 - height * height).max(0.0).sqrt();
    let spokes = <[DVec3; 2]>::from(unit_normal.any_orthonormal_pair());
    (
        ball.point(unit_normal * height),
        spokes.map(|spoke| ball.axes * (spoke * radius * ball.radii)),
    )
}

/// The circle in which the plane through `point` cuts a sphere. `None` if the sphere is stretched.
pub(super) fn rim(ball: &Ellipsoid, point: DVec3, normal: DVec3) -> Option<Feature> {
    let (center, spokes) = cut(ball, point, normal);
    ball.radius().map(|_| Feature {
        kind: FeatureKind::Circle,
        residual: Some(0.0),
        center: Some(center),
        direction: Some(normal),
        radius: Some(spokes[0].length()),
        ..Feature::default()
    })
}

/// The flat face in which the plane through `point` cuts a ball, as far as the `others` planes leave it.
pub(super) fn cap(ball: &Ellipsoid, point: DVec3, normal: DVec3, others: &[Plane]) -> Feature {
    let (center, [u, v]) = cut(ball, point, normal);
    // In the coordinates along the spokes, the cut is the unit disc.
    let mut window = Polygon(
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| DVec3::new(x, y, 0.0) * 2.0)
            .into(),
    );
    for plane in others {
        window = window.kept_by(&Plane {
            normal: DVec3::new(plane.normal.dot(u), plane.normal.dot(v), 0.0),
            offset: plane.height(center),
        });
    }
    let corners = window.0.iter().map(|corner| corner.truncate());
    let mut sum = Moments::default();
    for (from, to) in corners.clone().zip(corners.cycle().skip(1)) {
        sum.add_side(from, to);
    }
    let middle = if sum.area > 0.0 {
        sum.moment / sum.area
    } else {
        DVec2::ZERO
    };
    Feature {
        kind: FeatureKind::Plane,
        residual: Some(0.0),
        center: Some(center + u * middle.x + v * middle.y),
        direction: Some(normal),
        area: Some(sum.area * u.cross(v).length()),
        ..Feature::default()
    }
}

/// The area and the first moment of the part of a polygon that lies in the unit disc.
#[derive(Default)]
struct Moments {
    area: f64,
    moment: DVec2,
}

impl Moments {
    /// Adds the fan from the origin to one side: a triangle where the side is in the disc, and sectors where it is not.
    fn add_side(&mut self, from: DVec2, to: DVec2) {
        let step = to - from;
        let closest = -from.dot(step) / step.length_squared();
        let half_chord = ((1.0 - (from + step * closest).length_squared()) / step.length_squared()).sqrt();
        if half_chord.is_nan() {
            return self.add_sector(from, to);
        }
        let [enters, leaves] =
            [closest - half_chord, closest + half_chord].map(|share| from.lerp(to, share.clamp(0.0, 1.0)));
        self.add_sector(from, enters);
        let area = enters.perp_dot(leaves) / 2.0;
        self.area += area;
        self.moment += (enters + leaves) * area / 3.0;
        self.add_sector(leaves, to);
    }

    fn add_sector(&mut self, from: DVec2, to: DVec2) {
        self.area += from.perp_dot(to).atan2(from.dot(to)) / 2.0;
        self.moment += (from.normalize_or_zero() - to.normalize_or_zero()).perp() / 3.0;
    }
}
