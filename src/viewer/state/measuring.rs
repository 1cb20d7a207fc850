//! The list of measurements: how clicks add to it, and a cache of each measurement's figures.

use glam::DVec3;

use super::choices::Measure;
use super::figures::{DEFAULT_NAME, Measured};
use super::job::{Derived, Job, Status};
use crate::measure::{Progress, Question, Reading};
use crate::scene::{Between, Mark, Note, Notes, Scene};

/// Everything that the figures depend on. They are computed again when it changes.
#[derive(Clone, PartialEq)]
struct Basis {
    revision: u64,
    notes: Vec<Note>,
    up: DVec3,
}

#[derive(Default)]
pub(crate) struct Measuring {
    /// The marks of the measurement that is being taken.
    pub open: Vec<Mark>,
    /// The figures of each of the scene's measurements. An entry is `None` if one of its objects is gone.
    pub list: Vec<Option<Measured>>,
    basis: Option<Basis>,
    /// The questions that take long and have no job yet, each with its index in the list.
    slow_questions: Vec<(usize, Question)>,
    slow_readings: Derived<Basis, Vec<(usize, Reading)>>,
    /// Builds the solids of large meshes. It depends on the scene's revision.
    preparation: Derived<u64, ()>,
}

impl Measuring {
    pub fn refresh(&mut self, scene: &Scene, up: DVec3) {
        let basis = Basis {
            revision: scene.revision(),
            notes: scene.notes.list.clone(),
            up,
        };
        if self.basis.as_ref() != Some(&basis) {
            self.ask(scene, up);
            self.slow_readings.forget();
        }
        self.slow_readings.refresh(&basis, || {
            let questions = std::mem::take(&mut self.slow_questions);
            let has_work = !questions.is_empty();
            let answer = move |progress: Progress| {
                let mut readings = Vec::new();
                for (index, question) in &questions {
                    progress(readings.len() as f32 / questions.len() as f32).continue_value()?;
                    readings.push((*index, question.answer()));
                }
                Some(readings)
            };
            has_work.then(|| Job::start("Measuring", answer))
        });
        for (index, reading) in self.slow_readings.take().into_iter().flatten() {
            if let Some(measured) = &mut self.list[index] {
                measured.add_figures(scene, &reading, up);
            }
        }
        self.basis = Some(basis);
    }

    /// Makes the list anew. The measurements that are quick get their figures at once.
    fn ask(&mut self, scene: &Scene, up: DVec3) {
        self.slow_questions.clear();
        self.list = scene.notes.list.iter().map(|note| Measured::of(scene, note)).collect();
        for (index, measured) in self.list.iter_mut().enumerate() {
            let slow = measured
                .as_mut()
                .and_then(|measured| measured.answer_if_quick(scene, up));
            self.slow_questions.extend(slow.map(|question| (index, question)));
        }
    }

    /// While the measure tool is chosen, finds the bodies of large meshes, which it needs under the cursor.
    pub fn prepare(&mut self, scene: &Scene, is_chosen: bool) {
        if !is_chosen {
            self.preparation = Derived::default();
            return;
        }
        self.preparation.refresh(&scene.revision(), || {
            let solids = scene.large_unbuilt_solids();
            let has_work = !solids.is_empty();
            let build = move |progress: Progress| {
                for (index, solid) in solids.iter().enumerate() {
                    progress(index as f32 / solids.len() as f32).continue_value()?;
                    solid.get();
                }
                Some(())
            };
            has_work.then(|| Job::start("Preparing to measure", build))
        });
    }

    /// Whether there are measurements, and all have been answered.
    pub fn is_complete(&self) -> bool {
        self.shown().next().is_some() && self.slow_readings.status().is_none()
    }

    pub fn is_preparing(&self) -> bool {
        self.preparation.status().is_some()
    }

    pub fn status(&self) -> Option<Status> {
        self.preparation.status().or(self.slow_readings.status())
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
        let mut measured = Measured::of(scene, &note)?;
        measured.answer_if_quick(scene, up);
        Some(measured)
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
    let mut names = (notes.list.len() + 1..).map(|number| format!("{DEFAULT_NAME}{number}"));
    let is_unused = |name: &String| notes.list.iter().all(|note| note.name != *name);
    names.find(is_unused).unwrap_or_default()
}
