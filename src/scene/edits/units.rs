//! A scene's unit and up axis: where they come from, and how the user changes them.

use glam::DAffine3;

use crate::error::{Error, Result};
use crate::scene::{Key, Scene, Space, Unit, Up};

impl Scene {
    /// The unit of the scene's coordinates, such as `millimeter`. This is the unit that was [chosen](Self::set_unit),
    /// or else the unit of the first file that stated one. For a scan in longitude and latitude it is `degree`.
    pub fn unit(&self) -> Option<&str> {
        let stated = self.space.unit.map(|unit| unit.name);
        self.notes.unit.as_deref().or(stated)
    }

    /// The unit of z, for a scan that gives heights in another unit than x and y.
    pub fn height_unit(&self) -> Option<&str> {
        self.space().height_unit.map(|unit| unit.name)
    }

    /// Declares the unit of the scene's coordinates, overriding what its files say. `unit` is a name or a symbol, such
    /// as `inch` or `mm`. `None` goes back to the files' unit.
    ///
    /// No coordinates change. The unit is used to convert exports, and files that are added later.
    ///
    /// # Errors
    /// If the unit is unknown.
    pub fn set_unit(&mut self, unit: Option<&str>) -> Result<()> {
        let known = |word: &str| {
            Unit::named(word).ok_or_else(|| {
                let names = Unit::LENGTHS.map(|unit| unit.name).join(", ");
                Error::invalid(format!("the unit {word:?} is unknown; the known ones are {names}"))
            })
        };
        self.notes.unit = unit.map(known).transpose()?.map(|unit| unit.name.into());
        Ok(())
    }

    /// The scene's unit and up axis. A unit that the user chose replaces the unit from the files.
    pub(crate) fn space(&self) -> Space {
        match &self.notes.unit {
            Some(chosen) => Space::new(Unit::named(chosen), self.space.up),
            None => self.space,
        }
    }

    /// Prepares to add a file whose space is `file`. If the scene has no unit or up axis yet, it takes the file's.
    /// Returns the transform from the file's space to the scene's.
    pub(super) fn join_space(&mut self, file: Space) -> Result<DAffine3> {
        if self.tree.roots().is_empty() && self.notes.unit.is_none() {
            self.space = file;
            return Ok(DAffine3::IDENTITY);
        }
        let joined = self.space().joined_by(file)?;
        let file = Space {
            unit: file.unit.or(file.customary_unit),
            ..file
        };
        let transform = file.transform_to(joined)?;
        match self.notes.unit {
            Some(_) => self.space.up = joined.up,
            None => self.space = joined,
        }
        Ok(transform)
    }

    /// The space that the scene's models agree on. A newly opened scene has this space, unless its scene file says
    /// otherwise.
    pub(crate) fn space_of_models(&self) -> Space {
        let spaces: Vec<Space> = self.tree.holders().map(|(_, holder)| holder.model.space).collect();
        let mut space = Space::common_to(&spaces);
        // Tables and PLY files state no up axis. But a scene with only point clouds is taken as a scan, which is Z-up.
        let is_scan = |&root: &Key| {
            let model = self.tree.model_of(root);
            model.is_some_and(|model| model.is_cloud() && model.space.up != Some(Up::Y))
        };
        if !spaces.is_empty() && self.tree.roots().iter().all(is_scan) {
            space.up = Some(Up::Z);
        }
        space
    }

    /// Warns if the scene has no unit because its models state different units, as can happen in a hand-written scene
    /// file.
    pub(crate) fn warn_of_mixed_units(&mut self) {
        let units = self.tree.holders().filter_map(|(_, holder)| holder.model.space.unit);
        let mut names: Vec<&str> = units.map(|unit| unit.name).collect();
        names.sort_unstable();
        names.dedup();
        if self.unit().is_none() && !names.is_empty() {
            self.warnings.push(format!(
                "its models have different units ({}), and are placed as the scene file says",
                names.join(", ")
            ));
        }
    }
}
