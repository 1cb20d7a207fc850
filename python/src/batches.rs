//! A scene's batch queries. Each runs in pieces of about a fifth of a second, and Python handles Ctrl-C between them.

use std::ops::Range;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use truepick::glam::DVec3;
use truepick::{Layers, Proximity, Ray, RaySpan};

use crate::answers::{self, Answer, Maps, instance};
use crate::arrays::{self, Broadcast, Like};
use crate::errors::OrRaise;
use crate::scene::{Scene, State};

const FIRST_PIECE: usize = 16_384;
const PIECE_TIME: Duration = Duration::from_millis(200);

/// Calls `work` with consecutive ranges that cover `0..count`, and at least once.
fn in_pieces(
    py: Python,
    scene: &Scene,
    count: usize,
    mut work: impl FnMut(&State, Range<usize>) -> PyResult<()> + Send,
) -> PyResult<()> {
    let mut done = 0;
    let mut length = FIRST_PIECE;
    loop {
        let piece = done..count.min(done + length);
        done = piece.end;
        let began = Instant::now();
        scene.read(py, |state| work(state, piece))?;
        if done == count {
            return Ok(());
        }
        py.check_signals()?;
        let growth = PIECE_TIME.div_duration_f64(began.elapsed()).clamp(0.5, 16.0);
        length = FIRST_PIECE.max((length as f64 * growth) as usize);
    }
}

pub struct Rays<'a, 'py> {
    pub origins: &'a Like<'py>,
    pub directions: &'a Like<'py>,
    pub near: &'a Like<'py>,
    pub far: &'a Like<'py>,
}

pub fn cast_rays(py: Python, scene: &Scene, rays: Rays, skip: usize, layers: Layers) -> Answer {
    let shapes = [
        arrays::shape_of_vectors(rays.origins, "origins", 3)?,
        arrays::shape_of_vectors(rays.directions, "directions", 3)?,
        arrays::shape_of(rays.near)?,
        arrays::shape_of(rays.far)?,
    ];
    let shape = arrays::common_shape(py, &shapes)?;
    let origins = Broadcast::new(rays.origins, &shape)?;
    let directions = Broadcast::new(rays.directions, &shape)?;
    let near = Broadcast::new(rays.near, &shape)?;
    let far = Broadcast::new(rays.far, &shape)?;
    let span = |index| RaySpan {
        ray: Ray {
            origin: origins.get(index),
            direction: directions.get(index),
        },
        near: near.get(index),
        far: far.get(index),
    };
    let mut all = None::<Maps>;
    in_pieces(py, scene, shape.iter().product(), |state, piece| {
        let maps = state
            .scene
            .cast_spans(piece.len(), |index| span(piece.start + index), skip, layers);
        let maps = Maps::new(state, maps.or_raise()?);
        match &mut all {
            Some(all) => all.extend(maps),
            None => all = Some(maps),
        }
        Ok(())
    })?;
    all.expect("there is always a first piece").into_python(py, &shape)
}

pub fn occluded(py: Python, scene: &Scene, a: &Like, b: &Like, tolerance: Option<f64>) -> Answer {
    let shapes = [
        arrays::shape_of_vectors(a, "a", 3)?,
        arrays::shape_of_vectors(b, "b", 3)?,
    ];
    let shape = arrays::common_shape(py, &shapes)?;
    let (from, to) = (Broadcast::<DVec3>::new(a, &shape)?, Broadcast::new(b, &shape)?);
    let tolerance = match tolerance {
        Some(given) => given,
        None => storage_error(a, &from)?.max(storage_error(b, &to)?),
    };
    let mut answers = Vec::new();
    in_pieces(py, scene, shape.iter().product(), |state, piece| {
        let pairs: Vec<_> = piece.map(|index| [from.get(index), to.get(index)]).collect();
        answers.extend(state.scene.occluded(&pairs, tolerance).or_raise()?);
        Ok(())
    })?;
    arrays::shaped(py, answers, &shape)
}

/// How far storing these points as float32 may have moved them. It is 0 for any other type.
fn storage_error(array: &Like, points: &Broadcast<DVec3>) -> PyResult<f64> {
    if !arrays::is_f32(array)? {
        return Ok(0.0);
    }
    let longest = points.entries().iter().map(|point| point.length()).fold(0.0, f64::max);
    Ok(f64::from(f32::EPSILON) * longest)
}

/// The arrays of a `Nearest`.
#[derive(Default)]
struct Nearest {
    points: Vec<DVec3>,
    distance: Vec<f64>,
    inside: Vec<bool>,
    ids: Vec<u32>,
    objects: Vec<i64>,
    triangles: Vec<i32>,
    normals: Vec<DVec3>,
}

impl Nearest {
    fn extend(&mut self, state: &State, found: &[Proximity]) {
        let each = || found.iter();
        self.points.extend(each().map(|place| place.point));
        self.distance.extend(each().map(|place| place.distance));
        self.inside.extend(each().map(|place| place.inside == Some(true)));
        self.ids
            .extend(state.scene.map_ids_of(each().map(|place| place.object)));
        self.objects.extend(
            state
                .handles
                .handles(&state.scene, each().map(|place| Some(place.object))),
        );
        self.triangles
            .extend(each().map(|place| place.primitive.map_or(-1, |number| number as i32)));
        self.normals.extend(each().map(|place| place.normal));
    }
}

pub fn nearest(py: Python, scene: &Scene, points: &Like) -> Answer {
    let shape = arrays::shape_of_vectors(points, "points", 3)?;
    let points = Broadcast::<DVec3>::new(points, &shape)?;
    let mut all = Nearest::default();
    in_pieces(py, scene, shape.iter().product(), |state, piece| {
        let found = state.assembly()?.nearest_to_each(&points.entries()[piece]);
        let Some(found) = found.into_iter().collect::<Option<Vec<_>>>() else {
            return Err(PyValueError::new_err(
                "the points must be finite, and the scene must have a visible shape",
            ));
        };
        all.extend(state, &found);
        Ok(())
    })?;
    instance!(py, "Nearest" {
        points: answers::vectors(py, all.points, &shape)?,
        distance: arrays::shaped(py, all.distance, &shape)?,
        inside: arrays::shaped(py, all.inside, &shape)?,
        ids: arrays::shaped(py, all.ids, &shape)?,
        objects: arrays::shaped(py, all.objects, &shape)?,
        triangles: arrays::shaped(py, all.triangles, &shape)?,
        normals: answers::vectors(py, all.normals, &shape)?,
    })
}
