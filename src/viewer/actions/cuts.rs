//! Sections that one click places: through the selection, along a picked axis, and the two sides of a profile.

use glam::DVec3;

use crate::error::{Error, Result};
use crate::geometry::{Camera, FeatureKind, Plane, Projection};
use crate::measure::Gauge;
use crate::viewer::state::editor::Editor;

/// By default a profile is about this many times as long as its slice is wide.
const PROFILE_SLENDERNESS: f64 = 50.0;
/// A profile's view is larger than its two points need by this factor.
const PROFILE_BORDER: f64 = 1.25;
/// An axis counts as at right angles to a world axis if the cosine between them is below this.
const SQUARE: f64 = 1e-6;

impl Editor {
    /// Cuts through the middle of the selection, across the world axis that the camera most looks along.
    pub(super) fn cut_through_selection(&mut self) -> Result<()> {
        let center = self.selection.bounds(&self.scene).center();
        let forward = self.navigation.camera.forward();
        self.add_cut(center, DVec3::AXES[forward.abs().max_position()])
    }

    /// Cuts along the axis of the bore, shaft or round edge that was picked last.
    pub(super) fn cut_along_axis(&mut self) -> Result<()> {
        let mark = self
            .pick
            .map(|pick| Gauge::default().mark(&self.scene, &pick))
            .transpose()?;
        let feature = mark.map(|mark| mark.feature).unwrap_or_default();
        let has_axis = matches!(
            feature.kind,
            FeatureKind::Cylinder | FeatureKind::Cone | FeatureKind::Torus | FeatureKind::Circle
        );
        let on_axis = feature.center.or(feature.apex).filter(|_| has_axis);
        let Some((point, axis)) = on_axis.zip(feature.direction) else {
            return Err(Error::invalid("Click a bore, a shaft or another round face first"));
        };
        // Of the planes that hold the axis, one along the world's axes is the most useful, and else the one that faces the camera.
        let forward = self.navigation.camera.forward();
        let square = DVec3::AXES.into_iter().filter(|world| world.dot(axis).abs() < SQUARE);
        let facing = square.max_by(|a, b| a.dot(forward).abs().total_cmp(&b.dot(forward).abs()));
        let normal = facing.unwrap_or(forward).reject_from_normalized(axis);
        self.add_cut(point, normal.normalize_or(axis.any_orthonormal_vector()))
    }

    /// Adds a plane that cuts away the side nearer to the camera, so that the cut can be seen.
    fn add_cut(&mut self, point: DVec3, normal: DVec3) -> Result<()> {
        let away = normal * normal.dot(self.navigation.camera.forward()).signum();
        let planes = [self.scene.sections(), &[Plane::through(point, away)]].concat();
        self.set_sections_unsettled(&planes)?;
        self.settle()
    }

    /// The two points of the last distance that was measured on a cloud.
    pub fn profile_ends(&self) -> Option<[DVec3; 2]> {
        let on_clouds = self
            .measuring
            .shown()
            .filter(|measured| measured.marks.iter().any(|mark| self.scene.is_cloud(mark.object)));
        on_clouds.filter_map(|measured| measured.ends).last()
    }

    pub fn width_of_profile(&self, [from, to]: [DVec3; 2]) -> f64 {
        let width = from.distance(to) / PROFILE_SLENDERNESS;
        let power = 10f64.powf(width.log10().floor());
        let rounded = if width > 0.0 {
            (width / power).round() * power
        } else {
            0.0
        };
        self.profile_width.unwrap_or(rounded)
    }

    /// Replaces the sections by an upright slice along the profile's two points, and looks at it from the side.
    pub(super) fn show_profile(&mut self) -> Result<()> {
        let Some(ends @ [from, to]) = self.profile_ends() else {
            return Ok(());
        };
        let up = self.up();
        let Some(across) = up.cross(to - from).try_normalize() else {
            return Err(Error::invalid(
                "A profile needs two points that are not one above the other",
            ));
        };
        let half_width = across * self.width_of_profile(ends) / 2.0;
        self.set_sections_unsettled(&[
            Plane::through(from - half_width, across),
            Plane::through(from + half_width, -across),
        ])?;
        self.settle()?;

        let size = self.navigation.size.as_dvec2();
        let length = (to - from).reject_from_normalized(up).length();
        let height = PROFILE_BORDER * up.dot(to - from).abs().max(length * size.y / size.x);
        let middle = from.midpoint(to);
        let camera = Camera::new(middle - across * self.scene.bounds().size().length(), middle);
        self.navigation
            .set(camera.up(up).projection(Projection::Orthographic { height }));
        self.navigation.pivot = None;
        Ok(())
    }
}
