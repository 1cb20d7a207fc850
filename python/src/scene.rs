//! The `Scene` class. Its lock is taken with the GIL released, and never by a thread of the pool.

use std::path::PathBuf;
use std::sync::{OnceLock, PoisonError, RwLock};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use truepick::glam::{DAffine3, DVec4};
use truepick::{Assembly, Layers, Node, ObjectId, OpenOptions, Shape};

use crate::answers::{self, Answer, instance};
use crate::arrays::{self, Like};
use crate::batches::{self, Rays};
use crate::camera::Camera;
use crate::errors::{OrRaise, no_such_object, warn};
use crate::handles::{Handle, Handles, Numbering};
use crate::pool;

/// How far a computed transform's last row may be from 0, 0, 0, 1.
const LAST_ROW_ROUNDING: f64 = 1e-6;

/// A tree of objects, each of which is known by an integer.
#[pyclass(frozen, module = "truepick")]
pub struct Scene(RwLock<State>);

#[derive(Clone, Default)]
pub struct State {
    pub scene: truepick::Scene,
    pub handles: Handles,
    /// The scene as solids. It is made on first use after each edit.
    assembly: OnceLock<Assembly>,
}

impl State {
    fn new(scene: truepick::Scene, numbering: &Numbering) -> Self {
        Self {
            handles: Handles::of(&scene, numbering),
            scene,
            assembly: OnceLock::new(),
        }
    }

    pub fn handle(&self, object: ObjectId) -> Handle {
        self.handles.handle(&self.scene, object)
    }

    pub fn object(&self, handle: Handle) -> PyResult<ObjectId> {
        self.handles.object(&self.scene, handle)
    }

    pub fn assembly(&self) -> PyResult<&Assembly> {
        if let Some(assembly) = self.assembly.get() {
            return Ok(assembly);
        }
        // It is made outside the cell's lock, since making it waits for other threads of the pool.
        let assembly = Assembly::of(&self.scene).or_raise()?;
        Ok(self.assembly.get_or_init(|| assembly))
    }
}

fn open_file(path: PathBuf, columns: Option<Vec<String>>) -> truepick::Result<truepick::Scene> {
    let mut options = OpenOptions::default().keep_files();
    if let Some(columns) = columns {
        options = options.columns(columns);
    }
    truepick::Scene::open_with(path, &options)
}

/// A new node's properties, apart from its geometry.
struct Extras<'a> {
    name: Option<&'a str>,
    id: Option<u32>,
    parent: Option<Handle>,
    colors: Option<Vec<[u8; 3]>>,
}

impl<'a> Extras<'a> {
    fn new(
        name: Option<&'a str>,
        id: Option<u32>,
        parent: Option<Handle>,
        colors: Option<&Like>,
        positions: &Like,
    ) -> PyResult<Self> {
        let colors = colors
            .map(|colors| arrays::colors(positions.len()?, colors))
            .transpose()?;
        Ok(Self {
            name,
            id,
            parent,
            colors,
        })
    }
}

impl Scene {
    /// Runs `ask` with the scene locked and the GIL released, on this thread.
    pub fn locked<T: Send>(&self, py: Python, ask: impl FnOnce(&State) -> T + Send) -> T {
        py.detach(|| ask(&self.0.read().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Runs `ask` on the pool.
    pub fn read<T: Send>(&self, py: Python, ask: impl FnOnce(&State) -> PyResult<T> + Send) -> PyResult<T> {
        let pool = pool::current(py)?;
        self.locked(py, |state| pool.install(|| ask(state)))
    }

    /// Looks something up about an object. It runs on this thread, so it must not start parallel work.
    fn look_up<T: Send>(
        &self,
        py: Python,
        handle: Handle,
        ask: impl FnOnce(&truepick::Scene, ObjectId) -> Option<T> + Send,
    ) -> PyResult<T> {
        self.locked(py, |state| {
            ask(&state.scene, state.object(handle)?).ok_or_else(|| no_such_object(handle))
        })
    }

    fn edit<T: Send>(&self, py: Python, edit: impl FnOnce(&mut State) -> PyResult<T> + Send) -> PyResult<T> {
        let pool = pool::current(py)?;
        let (result, warnings) = py.detach(|| {
            let state = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
            let known = state.scene.warnings().len();
            state.assembly.take();
            (pool.install(|| edit(state)), state.scene.warnings()[known..].to_vec())
        });
        warn(py, &warnings)?;
        result
    }

    fn edit_object(
        &self,
        py: Python,
        handle: Handle,
        edit: impl FnOnce(&mut truepick::Scene, ObjectId) -> truepick::Result<()> + Send,
    ) -> PyResult<()> {
        self.edit(py, |state| {
            let object = state.object(handle)?;
            edit(&mut state.scene, object).or_raise()
        })
    }

    fn opened(py: Python, open: impl FnOnce() -> truepick::Result<truepick::Scene> + Send) -> PyResult<Self> {
        let scene = pool::run(py, open)?.or_raise()?;
        warn(py, scene.warnings())?;
        Ok(Self(RwLock::new(State::new(scene, &Numbering::new()))))
    }

    fn add(
        &self,
        py: Python,
        extras: Extras,
        shape: impl FnOnce() -> truepick::Result<Shape> + Send,
    ) -> PyResult<Handle> {
        let mut node = extras.name.map(Node::new).unwrap_or_default();
        if let Some(id) = extras.id {
            node = node.map_id(id);
        }
        let colored = || match extras.colors {
            Some(colors) => shape()?.with_colors(colors),
            None => shape(),
        };
        let shape = pool::run(py, colored)?.or_raise()?;
        if shape.skipped() > 0 {
            let count = shape.skipped();
            warn(
                py,
                &[format!(
                    "skipped {count} degenerate or non-finite triangles, points or spheres"
                )],
            )?;
        }
        self.edit(py, |state| {
            let parent = extras.parent.map(|parent| state.object(parent)).transpose()?;
            let added = state.scene.add(parent, node.shape(shape)).or_raise()?;
            Ok(state.handles.add(&state.scene, added))
        })
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Self {
        Self(RwLock::default())
    }

    fn __getstate__(&self, py: Python) -> PyResult<(Py<PyBytes>, Numbering)> {
        let (bytes, numbering) = self.read(py, |state| {
            Ok((
                state.scene.to_bytes().or_raise()?,
                state.handles.numbering(&state.scene),
            ))
        })?;
        Ok((PyBytes::new(py, &bytes).unbind(), numbering))
    }

    fn __setstate__(&self, py: Python, state: (Bound<PyBytes>, Numbering)) -> PyResult<()> {
        let (bytes, numbering) = (state.0.as_bytes(), state.1);
        let scene = pool::run(py, || truepick::Scene::from_bytes("json", bytes))?.or_raise()?;
        py.detach(|| *self.0.write().unwrap_or_else(PoisonError::into_inner) = State::new(scene, &numbering));
        Ok(())
    }

    fn __copy__(&self, py: Python) -> Self {
        Self(RwLock::new(self.locked(py, State::clone)))
    }

    fn __deepcopy__(&self, py: Python, _memo: &Like) -> Self {
        self.__copy__(py)
    }

    /// Opens a model or a scene file, and warns about anything that it skips. `columns` names a table's columns in
    /// order.
    #[staticmethod]
    #[pyo3(signature = (path, *, columns=None))]
    fn open(py: Python, path: PathBuf, columns: Option<Vec<String>>) -> PyResult<Self> {
        Self::opened(py, || open_file(path, columns))
    }

    /// Opens a file that is in memory. `name` is a file name or just an extension, such as "stl".
    #[staticmethod]
    fn from_bytes(py: Python, name: PathBuf, data: &[u8]) -> PyResult<Self> {
        Self::opened(py, || truepick::Scene::from_bytes(name, data))
    }

    /// Returns the built-in demo scene.
    #[staticmethod]
    fn demo(py: Python) -> PyResult<Self> {
        Self::opened(py, || Ok(truepick::Scene::demo()))
    }

    /// Saves the scene as .json, .glb, .stl or .3mf, or its points as .las, .laz, .ply or .csv. Warns about anything
    /// that the format can't store.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        warn(py, &self.read(py, |state| state.scene.save(path).or_raise())?)
    }

    /// Adds a file's contents to the scene, and returns the new root objects. A model file has one root. The contents
    /// are scaled and rotated to match the scene's unit and up axis.
    #[pyo3(signature = (path, *, columns=None))]
    fn add_file(&self, py: Python, path: PathBuf, columns: Option<Vec<String>>) -> PyResult<Vec<Handle>> {
        let other = pool::run(py, || open_file(path, columns))?.or_raise()?;
        self.edit(py, |state| {
            let roots = state.scene.try_merge(other).or_raise()?;
            state.handles.add_missing(&state.scene);
            Ok(roots.into_iter().map(|root| state.handle(root)).collect())
        })
    }

    /// Adds a mesh of n x 3 vertices and m x 3 triangle indices, and returns the object. `id` is its value in
    /// `Maps.ids`. `colors` is one sRGB colour per vertex, or one for all.
    #[pyo3(signature = (vertices, triangles, *, name=None, id=None, parent=None, colors=None))]
    #[expect(clippy::too_many_arguments, reason = "most are Python's keywords")]
    fn add_mesh(
        &self,
        py: Python,
        vertices: &Like,
        triangles: &Like,
        name: Option<&str>,
        id: Option<u32>,
        parent: Option<Handle>,
        colors: Option<&Like>,
    ) -> PyResult<Handle> {
        let extras = Extras::new(name, id, parent, colors, vertices)?;
        let triangles = arrays::triangles(triangles)?;
        if arrays::is_f32(vertices)? {
            let vertices = arrays::points_f32(vertices, "vertices")?;
            self.add(py, extras, || Shape::mesh_f32(vertices, triangles))
        } else {
            let vertices = arrays::points(vertices, "vertices")?;
            self.add(py, extras, || Shape::mesh(vertices, triangles))
        }
    }

    /// Adds analytic spheres, and returns their parent object. `radii` is one radius per sphere, or one for all. Each
    /// sphere is an object, and has its own value in `Maps.ids` unless `id` is given.
    #[pyo3(signature = (centers, radii, *, name=None, id=None, parent=None, colors=None))]
    #[expect(clippy::too_many_arguments, reason = "most are Python's keywords")]
    fn add_spheres(
        &self,
        py: Python,
        centers: &Like,
        radii: &Like,
        name: Option<&str>,
        id: Option<u32>,
        parent: Option<Handle>,
        colors: Option<&Like>,
    ) -> PyResult<Handle> {
        let extras = Extras::new(name, id, parent, colors, centers)?;
        let centers = arrays::points(centers, "centers")?;
        let radii = arrays::numbers_for(centers.len(), radii, "radii")?;
        self.add(py, extras, || Shape::spheres(centers, radii))
    }

    /// Adds round dots that are `width` pixels across at any distance.
    #[pyo3(signature = (points, *, width=3.0, name=None, id=None, parent=None, colors=None))]
    #[expect(clippy::too_many_arguments, reason = "most are Python's keywords")]
    fn add_points(
        &self,
        py: Python,
        points: &Like,
        width: f32,
        name: Option<&str>,
        id: Option<u32>,
        parent: Option<Handle>,
        colors: Option<&Like>,
    ) -> PyResult<Handle> {
        let extras = Extras::new(name, id, parent, colors, points)?;
        let points = arrays::points(points, "points")?;
        self.add(py, extras, || Shape::points(points, width))
    }

    /// The unit of the scene's coordinates, such as "meter", or None. Setting it only declares what the numbers mean,
    /// and moves nothing.
    #[getter]
    fn unit(&self, py: Python) -> Option<String> {
        self.locked(py, |state| state.scene.unit().map(String::from))
    }

    #[setter]
    fn set_unit(&self, py: Python, unit: Option<&str>) -> PyResult<()> {
        self.edit(py, |state| state.scene.set_unit(unit).or_raise())
    }

    /// Every node, parents first.
    fn objects(&self, py: Python) -> Vec<Handle> {
        self.locked(py, |state| {
            state.scene.objects().map(|node| state.handle(node)).collect()
        })
    }

    /// The first node with this name.
    fn find(&self, py: Python, name: &str) -> PyResult<Handle> {
        let found = self.locked(py, |state| Some(state.handle(state.scene.find(name)?)));
        found.ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    /// Returns an object's parent, or None for a root. The parent of a single sphere is its set of spheres.
    fn parent(&self, py: Python, object: Handle) -> PyResult<Option<Handle>> {
        self.locked(py, |state| {
            let parent = state.scene.parent(state.object(object)?);
            Ok(parent.map(|parent| state.handle(parent)))
        })
    }

    /// Returns an object's human-readable name.
    fn label(&self, py: Python, object: Handle) -> PyResult<String> {
        self.look_up(py, object, truepick::Scene::label)
    }

    /// An object's own 4 x 4 transform, from its space to its parent's.
    fn transform(&self, py: Python, object: Handle) -> Answer {
        arrays::from_matrix(py, self.look_up(py, object, truepick::Scene::parent_from_local)?.into())
    }

    /// The 4 x 4 transform from an object's space to the world.
    fn world_transform(&self, py: Python, object: Handle) -> Answer {
        arrays::from_matrix(py, self.look_up(py, object, truepick::Scene::world_from_local)?.into())
    }

    /// An object's own (vertices, triangles), in its own space. The rows of `triangles` are numbered as in hits and maps.
    /// Points and spheres have no triangles.
    fn mesh(&self, py: Python, object: Handle) -> PyResult<(Py<PyAny>, Py<PyAny>)> {
        let data = self.look_up(py, object, |scene, object| Some(scene.shape_data(object)))?;
        let data = data.ok_or_else(|| PyValueError::new_err("the object is a group, with no shape of its own"))?;
        let (vertex_count, triangle_count) = (data.positions.len(), data.triangles.len());
        Ok((
            answers::vectors(py, data.positions, &[vertex_count])?,
            arrays::shaped(py, data.triangles.into_flattened(), &[triangle_count, 3])?,
        ))
    }

    /// The least and greatest world coordinates of what is visible of an object and its descendants, as 2 x 3. Without an
    /// object, those of the whole scene.
    #[pyo3(signature = (object=None))]
    fn bounds(&self, py: Python, object: Option<Handle>) -> Answer {
        let bounds = self.read(py, |state| {
            Ok(match object {
                Some(handle) => state.scene.bounds_of([state.object(handle)?]),
                None => state.scene.bounds_of(state.scene.children(None)),
            })
        })?;
        if bounds.is_empty() {
            return Err(PyValueError::new_err("nothing visible is there to have bounds"));
        }
        answers::vectors(py, vec![bounds.min, bounds.max], &[2])
    }

    /// Sets an object's own 4 x 4 transform, from its space to its parent's.
    fn set_transform(&self, py: Python, object: Handle, parent_from_local: &Like) -> PyResult<()> {
        let matrix = arrays::pose(parent_from_local, "parent_from_local")?;
        if !matrix.row(3).abs_diff_eq(DVec4::W, LAST_ROW_ROUNDING) {
            return Err(PyValueError::new_err(
                "the last row of parent_from_local must be 0, 0, 0, 1",
            ));
        }
        self.edit_object(py, object, |scene, object| {
            scene.set_parent_from_local(object, DAffine3::from_mat4(matrix))
        })
    }

    /// Moves an object by an offset in world space.
    fn translate(&self, py: Python, object: Handle, offset: &Like) -> PyResult<()> {
        let offset = arrays::vector(offset, "offset")?;
        self.edit_object(py, object, |scene, object| scene.translate(object, offset))
    }

    /// Shows or hides an object and its descendants.
    fn set_visible(&self, py: Python, object: Handle, visible: bool) -> PyResult<()> {
        self.edit_object(py, object, |scene, object| {
            scene.set_flags(object, scene.flags(object).unwrap_or_default().visible(visible))
        })
    }

    /// Sets an object's value in `Maps.ids`. Descendants without an id of their own share it.
    fn set_id(&self, py: Python, object: Handle, id: Option<u32>) -> PyResult<()> {
        self.edit_object(py, object, |scene, object| scene.set_map_id(object, id))
    }

    /// Removes an object and its descendants.
    fn remove(&self, py: Python, object: Handle) -> PyResult<()> {
        self.edit_object(py, object, |scene, object| scene.remove(object).map(drop))
    }

    /// The scene file's own camera, or else one that frames the scene.
    fn default_camera(&self, py: Python, size: [u32; 2]) -> PyResult<Camera> {
        Camera::new(self.locked(py, |state| state.scene.default_camera(size)), size)
    }

    /// Casts rays, and returns the first hit of each between the distances `near` and `far`, after passing through `skip`
    /// surfaces. The four arrays broadcast together. A ray meets both sides of a face, and `depth` is the distance along
    /// it. `layers` names the further maps to make; by default all are made.
    #[pyo3(signature = (origins, directions, near=None, far=None, *, skip=0, layers=None))]
    #[expect(clippy::too_many_arguments, reason = "most are Python's keywords")]
    fn cast_rays<'py>(
        &self,
        py: Python<'py>,
        origins: &Like<'py>,
        directions: &Like<'py>,
        near: Option<&Like<'py>>,
        far: Option<&Like<'py>>,
        skip: usize,
        layers: Option<Vec<String>>,
    ) -> Answer {
        let (zero, infinity) = (0.0.into_bound_py_any(py)?, f64::INFINITY.into_bound_py_any(py)?);
        let rays = Rays {
            origins,
            directions,
            near: near.unwrap_or(&zero),
            far: far.unwrap_or(&infinity),
        };
        let layers = layers.map_or(Ok(Layers::all().objects(true)), |names| answers::layers(&names))?;
        batches::cast_rays(py, self, rays, skip, layers)
    }

    /// Whether anything lies between each pair of points. The arrays broadcast together. A surface within `tolerance` of
    /// a point does not count. By default that is the rounding of the array's type.
    #[pyo3(signature = (a, b, *, tolerance=None))]
    fn occluded(&self, py: Python, a: &Like, b: &Like, tolerance: Option<f64>) -> Answer {
        batches::occluded(py, self, a, b, tolerance)
    }

    /// The nearest place on a visible surface for each point, with its signed distance.
    fn nearest(&self, py: Python, points: &Like) -> Answer {
        batches::nearest(py, self, points)
    }

    /// Every pair of objects that overlaps, touches or is at most `within` apart. The deepest overlap comes first.
    #[pyo3(signature = (within=0.0))]
    fn clashes(&self, py: Python, within: f64) -> PyResult<Vec<Py<PyAny>>> {
        if !(0.0..f64::INFINITY).contains(&within) {
            return Err(PyValueError::new_err("within must be finite, and 0 or more"));
        }
        let clashes: Vec<_> = self.read(py, |state| {
            let clashes = state.assembly()?.clashes(within).into_iter();
            Ok(clashes
                .map(|clash| (clash.objects.map(|object| state.handle(object)), clash))
                .collect())
        })?;
        let convert = |(objects, clash): ([Handle; 2], truepick::Clash)| {
            instance!(py, "Clash" {
                objects: <(Handle, Handle)>::from(objects),
                contact: clash.contact.to_string(),
                distance: clash.distance,
                ends: answers::vectors(py, clash.ends.into(), &[2])?,
                depth: clash.depth,
            })
        };
        clashes.into_iter().map(convert).collect()
    }
}
