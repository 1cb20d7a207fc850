//! The list of measurements: how clicks add to it, and a cache of each measurement's figures.

use glam::DVec3;

use super::choices::Measure;
use super::figures::Measured;
use crate::scene::{Between, Mark, Note, Notes, Scene};

/// Everything that the figures depend on. They are computed again when it changes.
#[derive(PartialEq)]
struct Basis {
    revision: u64,
    notes: Vec<Note>,
    up: DVec3,
}

#[derive(Default)]
pub(crate) struct Measuring {
    /// The marks of the measurement that is being taken.
    pub open: Vec<Mark>,
    /// The figures of each of the scene's measurements. An entry is `None` if one of its objects is gone. All are
    /// `None` while the view is exploded, since the objects are then not at their true positions.
    pub list: Vec<Option<Measured>>,
    basis: Option<Basis>,
}

impl Measuring {
    pub fn refresh(&mut self, scene: &Scene, up: DVec3) {
        let basis = Some(Basis {
            revision: scene.revision(),
            notes: scene.notes.list.clone(),
            up,
        });
        if self.basis != basis {
            let measure = |note| (scene.explosion() == 0.0).then(|| Measured::of(scene, note, up))?;
            self.list = scene.notes.list.iter().map(measure).collect();
            self.basis = basis;
        }
    }

    pub fn shown(&self) -> impl Iterator<Item = &Measured> {
        self.list.iter().flatten()
    }

    /// Takes a click's mark, and returns the scene's notes as they should be now.
    ///
    /// When measuring features, the first click already makes a measurement, such as a diameter. The second click
    /// extends that measurement to two features.
    pub fn add(&mut self, scene: &Scene, measure: Measure, mark: Mark) -> Notes {
        let mut notes = scene.notes.clone();
        if self.open.last().is_some_and(|last| is_same(measure, last, &mark)) {
            return notes;
        }
        let extended = notes.list.pop_if(|last| last.marks == self.open);
        self.open.push(mark);
        let is_complete = self.open.len() == measure.clicks();
        if is_complete || measure == Measure::Features {
            notes.list.push(Note {
                name: extended.map_or_else(|| unused_name(&notes), |note| note.name),
                between: between(measure),
                marks: self.open.clone(),
            });
        }
        if is_complete {
            self.open.clear();
        }
        notes
    }

    /// What a click on this mark would measure.
    pub fn preview(&self, scene: &Scene, measure: Measure, mark: Mark, up: DVec3) -> Option<Measured> {
        let mut marks = self.open.clone();
        // A clearance is too slow to compute on every move of the cursor.
        if measure == Measure::Clearance || marks.last().is_some_and(|last| is_same(measure, last, &mark)) {
            return None;
        }
        marks.push(mark);
        let note = Note {
            name: String::new(),
            between: between(measure),
            marks,
        };
        Measured::of(scene, &note, up)
    }
}

fn between(measure: Measure) -> Between {
    match measure {
        Measure::Features => Between::Features,
        Measure::Clearance => Between::Objects,
        Measure::Points | Measure::Angle | Measure::Dihedral => Between::Points,
    }
}

/// Whether there is nothing to measure between two marks.
fn is_same(measure: Measure, first: &Mark, second: &Mark) -> bool {
    first.object == second.object
        && match measure {
            Measure::Clearance => true,
            Measure::Features if first.feature.center.is_some() => first.feature == second.feature,
            _ => first.point == second.point,
        }
}

fn unused_name(notes: &Notes) -> String {
    let mut names = (notes.list.len() + 1..).map(|number| format!("Measure {number}"));
    let is_unused = |name: &String| notes.list.iter().all(|note| note.name != *name);
    names.find(is_unused).unwrap_or_default()
}
