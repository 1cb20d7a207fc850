//! Surfaces and curves. The crate decodes most kinds, and the others are expressed here in kinds that it knows.

use glam::DVec3;
use stepmesh::internals::{Curve, Nurbs1, Surface, Units, decode_curve, decode_surface};

use super::entities::Entry;
use crate::formats::Parsed;

/// How many trimmed surfaces or curves may wrap each other.
const MAX_WRAPPERS: usize = 8;

/// A face's surface, and whether the normal is the same as that of the entity. `on_face` is a point of the face.
pub(super) fn surface(mut entry: Entry, units: Units, on_face: Option<DVec3>) -> Parsed<(Surface, bool)> {
    let mut same_sense = true;
    for _ in 0..MAX_WRAPPERS {
        match entry.name() {
            // The face's own edges trim it.
            "RECTANGULAR_TRIMMED_SURFACE" => same_sense ^= entry.flag(6)? != entry.flag(7)?,
            "TOROIDAL_SURFACE" | "DEGENERATE_TOROIDAL_SURFACE" => {
                return Ok((torus(entry, units, on_face)?, same_sense));
            }
            _ => return Ok((decode_surface(entry.file, entry.id, units)?, same_sense)),
        }
        entry = entry.entry(1)?;
    }
    Err(entry.fault("is wrapped too often, or in itself"))
}

/// A tube that passes through its axis has an outer and an inner part. The inner one gets a negative major radius.
fn torus(entry: Entry, units: Units, on_face: Option<DVec3>) -> Parsed<Surface> {
    let frame = entry.entry(1)?.frame(units.length_mm)?;
    let mut major = entry.number(2)?.abs() * units.length_mm;
    let minor = entry.number(3)? * units.length_mm;
    if minor <= 0.0 || !(major + minor).is_finite() {
        return Err(entry.fault("has a radius that is out of range"));
    }
    let is_inner = |point: DVec3| {
        let offset = point - DVec3::from(frame.origin);
        let [across, along] = [offset.cross(frame.z.into()).length(), offset.dot(frame.z.into())];
        let miss = |major: f64| ((across - major).hypot(along) - minor).abs();
        miss(-major) < miss(major)
    };
    if minor > major
        && entry
            .flag(4)
            .map_or_else(|_| on_face.is_some_and(is_inner), |is_outer| !is_outer)
    {
        major = -major;
    }
    Ok(Surface::Torus { frame, major, minor })
}

/// An edge's curve, and whether it runs the same way as the entity. `ends` are the edge's vertices.
pub(super) fn curve(mut entry: Entry, units: Units, ends: [DVec3; 2]) -> Parsed<(Curve, bool)> {
    let mut same_sense = true;
    for _ in 0..MAX_WRAPPERS {
        match entry.name() {
            "SURFACE_CURVE" | "SEAM_CURVE" | "INTERSECTION_CURVE" => {}
            // The edge's own vertices trim it.
            "TRIMMED_CURVE" => same_sense ^= !entry.flag(4)?,
            "POLYLINE" => return Ok((polyline(entry, units)?, same_sense)),
            "PARABOLA" | "HYPERBOLA" => return Ok((open_conic(entry, units, ends)?, same_sense)),
            _ => return Ok((decode_curve(entry.file, entry.id, units)?, same_sense)),
        }
        entry = entry.entry(1)?;
    }
    Err(entry.fault("is wrapped too often, or in itself"))
}

fn polyline(entry: Entry, units: Units) -> Parsed<Curve> {
    let control = |point: &Entry| Ok((point.coordinates()? * units.length_mm).extend(1.0).to_array());
    let ctrl: Vec<[f64; 4]> = entry.entries(1)?.iter().map(control).collect::<Parsed<_>>()?;
    if ctrl.len() < 2 {
        return Err(entry.fault("has fewer than two points"));
    }
    let last = ctrl.len() - 1;
    let knots = [0]
        .into_iter()
        .chain(0..=last)
        .chain([last])
        .map(|knot| knot as f64)
        .collect();
    Ok(Curve::Nurbs(Nurbs1 { degree: 1, knots, ctrl }))
}

/// The arc of a parabola or a hyperbola between two of its points, as the rational quadratic that is exactly that.
fn open_conic(entry: Entry, units: Units, ends: [DVec3; 2]) -> Parsed<Curve> {
    let frame = entry.entry(1)?.frame(units.length_mm)?;
    let [origin, x, y] = [frame.origin, frame.x, frame.y].map(DVec3::from);
    let mut heights = ends.map(|end| y.dot(end - origin));
    heights.sort_by(f64::total_cmp);
    let first = entry.number(2)? * units.length_mm;
    // Each control point as (x, y, weight), with x and y already multiplied by the weight.
    let controls = if entry.name() == "PARABOLA" {
        let [start, end] = heights;
        [[start, start], [start, end], [end, end]].map(|[a, b]| [a * b / (4.0 * first), a.midpoint(b), 1.0])
    } else {
        let second = entry.number(3)? * units.length_mm;
        let [start, end] = heights.map(|height| (height / second).asinh());
        let places = [
            (start, 1.0),
            (start.midpoint(end), ((end - start) / 2.0).cosh()),
            (end, 1.0),
        ];
        places.map(|(t, weight)| [first * t.cosh(), second * t.sinh(), weight])
    };
    if !controls.as_flattened().iter().all(|part| part.is_finite()) {
        return Err(entry.fault("has a size that is out of range"));
    }
    let control =
        |[along, across, weight]: [f64; 3]| (origin * weight + x * along + y * across).extend(weight).to_array();
    Ok(Curve::Nurbs(Nurbs1 {
        degree: 2,
        knots: vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0],
        ctrl: controls.map(control).into(),
    }))
}
