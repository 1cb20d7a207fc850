//! Finds the whole face, such as a plane or a cylinder, that a triangle is part of.
//!
//! Creases (sharp edges) divide a mesh into smooth *regions*. If one plane, cylinder or sphere fits a whole region,
//! that region is the face. Otherwise the region has fillets or is a freeform surface. Then a cylinder or a sphere is
//! fitted to the triangle's *patch* (the connected triangles in its plane) and the patches beside it, and is grown as
//! far as it fits. If that fails too, the patch is a plane, unless it is one of a run of similar patches and so a facet
//! of a curved surface.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::fit::{self, Fit, Fitter};
use super::mesh::Mesh;
use super::round::{self, AMPLE_FACETS, smooth_neighbours};
use crate::geometry::{Bounds, Feature, FeatureKind};

/// A shape fitted to a whole region may be off by this fraction of the region's size or the shape's radius. This allows
/// for compressed or rounded vertices.
const LOOSE: f64 = 1e-3;
/// The most times that a shape is refitted while its face grows.
const MAX_REFITS: usize = 8;
/// How many of a patch's neighbouring patches are tried.
const MAX_PATCHES: usize = 4;
/// A patch belongs to a curved surface if it is in a run of `CURVED_PATCHES` patches whose areas are within a factor of
/// `ALIKE` of its own.
const CURVED_PATCHES: usize = 4;
const ALIKE: f64 = 4.0;
/// How many triangles around the picked one a first shape is fitted to: one count for coarse meshes, one for fine ones.
const NEIGHBOURHOODS: [usize; 2] = [16, 200];

#[derive(Debug)]
pub(super) struct Face {
    pub triangles: Vec<u32>,
    /// The fitted shape, in the mesh's space. Which side of the face is outside has not been decided yet.
    pub feature: Feature,
    rim: std::sync::OnceLock<Vec<[DVec3; 2]>>,
}

/// The faces of one mesh that have been found so far.
#[derive(Debug)]
pub(super) struct Faces {
    /// The face of each triangle, indexed by triangle. `regions` is indexed in the same way.
    faces: Vec<Option<Arc<Face>>>,
    regions: Vec<Option<Arc<Face>>>,
}

impl Faces {
    pub fn new(mesh: &Mesh) -> Self {
        Self {
            faces: vec![None; mesh.len()],
            regions: vec![None; mesh.len()],
        }
    }

    pub fn at(&mut self, mesh: &Mesh, seed: u32) -> Arc<Face> {
        if let Some(face) = &self.faces[seed as usize] {
            return face.clone();
        }
        let region = match &self.regions[seed as usize] {
            Some(region) => region.clone(),
            None => keep(&mut self.regions, whole_region(mesh, seed)),
        };
        if region.feature.kind != FeatureKind::Other {
            return region;
        }
        let patch = patch(mesh, seed);
        match round_face(mesh, &patch, seed) {
            Some(face) => keep(&mut self.faces, face),
            None if is_facet(mesh, &patch) => {
                for triangle in patch {
                    self.faces[triangle as usize] = Some(region.clone());
                }
                region
            }
            None => keep(&mut self.faces, Face::new(mesh, fit::plane(mesh, &patch), patch)),
        }
    }
}

fn keep(by_triangle: &mut [Option<Arc<Face>>], face: Face) -> Arc<Face> {
    let face = Arc::new(face);
    for &triangle in &face.triangles {
        by_triangle[triangle as usize] = Some(face.clone());
    }
    face
}

impl Face {
    fn new(mesh: &Mesh, fit: Option<Fit>, triangles: Vec<u32>) -> Self {
        let mut feature = Feature {
            residual: fit.map(|fit| fit.residual(mesh, &triangles)),
            ..Feature::default()
        };
        match fit {
            Some(Fit::Plane { center, normal }) => {
                feature.kind = FeatureKind::Plane;
                feature.center = Some(center);
                feature.direction = Some(normal);
                feature.area = Some(mesh.area(&triangles));
            }
            Some(Fit::Cylinder(round)) => {
                let corners = triangles.iter().flat_map(|&triangle| mesh.corners(triangle));
                let along = Bounds::of(corners.map(|corner| DVec3::splat((corner - round.center).dot(round.axis))));
                feature.kind = FeatureKind::Cylinder;
                feature.center = Some(round.center + round.axis * along.center().x);
                feature.direction = Some(round.axis);
                feature.radius = Some(round.radius);
                feature.length = Some(along.size().x);
            }
            Some(Fit::Sphere { center, radius }) => {
                feature.kind = FeatureKind::Sphere;
                feature.center = Some(center);
                feature.radius = Some(radius);
            }
            None => {}
        }
        Self {
            triangles,
            feature,
            rim: std::sync::OnceLock::new(),
        }
    }

    pub fn rim(&self, mesh: &Mesh) -> &[[DVec3; 2]] {
        self.rim.get_or_init(|| {
            mesh.rim(&self.triangles)
                .into_iter()
                .map(|side| mesh.segment(side))
                .collect()
        })
    }
}

/// Collects the triangles that can be reached from `seed` without crossing a crease, breadth first. It stops once it
/// has at least `most` of them.
fn around(mesh: &Mesh, seed: u32, most: usize) -> Vec<u32> {
    let mut triangles = vec![seed];
    let mut seen = FxHashSet::from_iter([seed]);
    let mut next = 0;
    while next < triangles.len() && triangles.len() < most {
        for side in Mesh::sides(triangles[next]) {
            if mesh.across(side).is_some_and(|other| !seen.contains(&other))
                && let Some(other) = mesh.smoothly_across(side)
            {
                seen.insert(other);
                triangles.push(other);
            }
        }
        next += 1;
    }
    triangles
}

fn whole_region(mesh: &Mesh, seed: u32) -> Face {
    let triangles = around(mesh, seed, usize::MAX);
    let size = Bounds::of(triangles.iter().flat_map(|&triangle| mesh.corners(triangle)))
        .size()
        .length();
    let fits = |fit: &Fit| {
        let residual = fit.residual(mesh, &triangles);
        let is_within = |size: f64| residual <= mesh.tolerance.max(LOOSE * size);
        match *fit {
            // The tolerance goes by the region's width. By its length, a thin strip that is bent across its width would
            // pass as flat.
            Fit::Plane { .. } => is_within(mesh.area(&triangles) / size),
            Fit::Cylinder(round) => {
                is_within(size.min(round.radius))
                    && (is_within(0.0) || round::facet_spans(mesh, &triangles, &round).len() >= AMPLE_FACETS)
                    && round::cylinder_part(mesh, &triangles, &round).is_some_and(|part| part.len() == triangles.len())
            }
            Fit::Sphere { radius, .. } => {
                is_within(size.min(radius)) && round::is_sphere(mesh, &triangles, fit, radius)
            }
        }
    };
    let fitters: [Fitter; 3] = [fit::plane, fit::cylinder, fit::sphere];
    let fit = fitters
        .into_iter()
        .filter_map(|fitter| fitter(mesh, &triangles))
        .find(fits);
    Face::new(mesh, fit, triangles)
}

/// Fits a shape to `triangles`, then adds every smoothly connected triangle that lies on that shape. `None` if no shape
/// fits the starting triangles.
fn grow(mesh: &Mesh, mut triangles: Vec<u32>, fitter: Fitter) -> Option<(Fit, Vec<u32>)> {
    let fitted =
        |triangles: &[u32]| fitter(mesh, triangles).filter(|fit| fit.residual(mesh, triangles) <= mesh.tolerance);
    let mut fit = fitted(&triangles)?;
    let mut members: FxHashSet<u32> = triangles.iter().copied().collect();
    for _ in 0..MAX_REFITS {
        let before = triangles.len();
        let mut next = 0;
        while next < triangles.len() {
            for side in Mesh::sides(triangles[next]) {
                if let Some(other) = mesh.across(side)
                    && !members.contains(&other)
                    && fit.residual(mesh, &[other]) <= mesh.tolerance
                    && mesh.smoothly_across(side).is_some()
                {
                    members.insert(other);
                    triangles.push(other);
                }
            }
            next += 1;
        }
        match (triangles.len() > before).then(|| fitted(&triangles)) {
            Some(Some(better)) => fit = better,
            _ => break,
        }
    }
    Some((fit, triangles))
}

/// The connected triangles that lie in the plane of `seed`.
fn patch(mesh: &Mesh, seed: u32) -> Vec<u32> {
    grow(mesh, vec![seed], fit::plane).map_or_else(|| vec![seed], |(_, triangles)| triangles)
}

/// A few of the patches that meet these triangles with no crease.
fn patches_beside(mesh: &Mesh, triangles: &[u32]) -> Vec<Vec<u32>> {
    let mut patches: Vec<Vec<u32>> = Vec::new();
    for neighbour in smooth_neighbours(mesh, triangles) {
        if patches.len() == MAX_PATCHES {
            break;
        }
        if !patches.iter().any(|patch| patch.contains(&neighbour)) {
            patches.push(patch(mesh, neighbour));
        }
    }
    patches
}

fn joined(first: &[u32], second: &[u32]) -> Vec<u32> {
    let mut triangles = [first, second].concat();
    triangles.sort_unstable();
    triangles.dedup();
    triangles
}

fn round_face(mesh: &Mesh, patch: &[u32], seed: u32) -> Option<Face> {
    let try_from = |start: Vec<u32>, fitter: Fitter| {
        let (fit, mut triangles) = grow(mesh, start, fitter)?;
        match fit {
            Fit::Cylinder(round) => triangles = round::cylinder_part(mesh, &triangles, &round)?,
            Fit::Sphere { radius, .. } if round::is_sphere(mesh, &triangles, &fit, radius) => {}
            Fit::Sphere { .. } | Fit::Plane { .. } => return None,
        }
        let holds_patch = patch.iter().all(|triangle| triangles.contains(triangle));
        holds_patch.then(|| Face::new(mesh, Some(fit), triangles))
    };
    // A patch of this many triangles is a flat face with inner detail, and not a facet of a curved surface.
    if patch.len() > NEIGHBOURHOODS[1] {
        return None;
    }
    for second in patches_beside(mesh, patch) {
        let pair = joined(patch, &second);
        for third in patches_beside(mesh, &pair) {
            if let Some(face) = try_from(joined(&pair, &third), fit::cylinder) {
                return Some(face);
            }
        }
    }
    // Near a face's boundary, the neighbourhood of `seed` includes part of the next face. So the neighbourhoods of
    // triangles further away are tried too.
    for size in NEIGHBOURHOODS {
        let near = around(mesh, seed, 2 * size);
        for &middle in near.iter().step_by(size / 4) {
            let start = around(mesh, middle, size);
            if let Some(face) = try_from(start.clone(), fit::cylinder).or_else(|| try_from(start, fit::sphere)) {
                return Some(face);
            }
        }
    }
    None
}

/// Whether `patch` is in a run of patches of similar area, which makes it a facet of a curved surface and not a plane.
fn is_facet(mesh: &Mesh, patch: &[u32]) -> bool {
    let area = mesh.area(patch);
    let is_alike = |other: &Vec<u32>| (area / ALIKE..=area * ALIKE).contains(&mesh.area(other));
    let mut all = patch.to_vec();
    for _ in 1..CURVED_PATCHES {
        match patches_beside(mesh, &all).into_iter().find(is_alike) {
            Some(next) => all = joined(&all, &next),
            None => return false,
        }
    }
    true
}
