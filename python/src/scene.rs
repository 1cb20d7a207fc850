//! The `Scene` class. Objects are passed to Python as integers. The scene's lock is taken only while the GIL is
//! released.

use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};

use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use truepick::glam::{DAffine3, DVec4};
use truepick::{Layers, Node, ObjectId, OpenOptions, Ray, Shape};

use crate::answers::Maps;
use crate::arrays::{self, Like};
use crate::camera::Camera;
use crate::errors::{OrRaise, no_such_object, warn};

/// How far a computed transform's last row may be from 0, 0, 0, 1.
const LAST_ROW_ROUNDING: f64 = 1e-6;

/// A tree of objects, each of which is known by an integer.
#[pyclass(frozen, module = "truepick")]
pub struct Scene(RwLock<truepick::Scene>);

fn object_id(bits: u128) -> PyResult<ObjectId> {
    ObjectId::from_bits(bits).ok_or_else(no_such_object)
}

fn open_file(path: PathBuf, columns: Option<Vec<String>>) -> truepick::Result<truepick::Scene> {
    let mut options = OpenOptions::default();
    if let Some(columns) = columns {
        options = options.columns(columns);
    }
    truepick::Scene::open_with(path, &options)
}

/// A new node's properties, apart from its shape.
struct Naming<'a> {
    name: Option<&'a str>,
    id: Option<u32>,
    parent: Option<u128>,
}

impl Scene {
    pub fn read<T: Send>(&self, py: Python, ask: impl FnOnce(&truepick::Scene) -> T + Send) -> T {
        py.detach(|| ask(&self.0.read().unwrap_or_else(PoisonError::into_inner)))
    }

    fn edit<T: Send>(
        &self,
        py: Python,
        edit: impl FnOnce(&mut truepick::Scene) -> truepick::Result<T> + Send,
    ) -> PyResult<T> {
        let (result, warnings) = py.detach(|| {
            let mut scene = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let known = scene.warnings().len();
            (edit(&mut scene), scene.warnings()[known..].to_vec())
        });
        warn(py, &warnings)?;
        result.or_raise()
    }

    fn opened(py: Python, open: impl FnOnce() -> truepick::Result<truepick::Scene> + Send) -> PyResult<Self> {
        let scene = py.detach(open).or_raise()?;
        warn(py, scene.warnings())?;
        Ok(Self(RwLock::new(scene)))
    }

    fn add(
        &self,
        py: Python,
        naming: Naming,
        shape: impl FnOnce() -> truepick::Result<Shape> + Send,
    ) -> PyResult<u128> {
        let parent = naming.parent.map(object_id).transpose()?;
        let mut node = naming.name.map(Node::new).unwrap_or_default();
        if let Some(id) = naming.id {
            node = node.map_id(id);
        }
        let shape = py.detach(shape).or_raise()?;
        if shape.skipped() > 0 {
            let count = shape.skipped();
            warn(
                py,
                &[format!(
                    "skipped {count} degenerate or non-finite triangles, points or spheres"
                )],
            )?;
        }
        let node = node.shape(shape);
        self.edit(py, |scene| scene.add(parent, node)).map(ObjectId::to_bits)
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Self {
        Self(RwLock::default())
    }

    /// Opens a model or a scene file, and warns about anything that it skips. `columns` names a table's columns in
    /// order.
    #[staticmethod]
    #[pyo3(signature = (path, *, columns=None))]
    fn open(py: Python, path: PathBuf, columns: Option<Vec<String>>) -> PyResult<Self> {
        Self::opened(py, || open_file(path, columns))
    }

    /// Opens a file that is in memory. The extension of `name` gives the format.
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
        warn(py, &self.read(py, |scene| scene.save(path)).or_raise()?)
    }

    /// Adds a file's contents to the scene, and returns the new root objects. A model file has one root. The contents
    /// are scaled and rotated to match the scene's unit and up axis.
    #[pyo3(signature = (path, *, columns=None))]
    fn add_file(&self, py: Python, path: PathBuf, columns: Option<Vec<String>>) -> PyResult<Vec<u128>> {
        let other = py.detach(|| open_file(path, columns)).or_raise()?;
        let roots = self.edit(py, |scene| scene.try_merge(other))?;
        Ok(roots.into_iter().map(ObjectId::to_bits).collect())
    }

    /// Adds a mesh of n x 3 vertices and m x 3 triangle indices, and returns the object. `id` is its value in
    /// `Maps.ids`.
    #[pyo3(signature = (vertices, triangles, *, name=None, id=None, parent=None))]
    fn add_mesh(
        &self,
        py: Python,
        vertices: &Like,
        triangles: &Like,
        name: Option<&str>,
        id: Option<u32>,
        parent: Option<u128>,
    ) -> PyResult<u128> {
        let naming = Naming { name, id, parent };
        let triangles = arrays::triangles(triangles)?;
        if arrays::is_f32(vertices)? {
            let vertices = arrays::points_f32(vertices, "vertices")?;
            self.add(py, naming, || Shape::mesh_f32(vertices, triangles))
        } else {
            let vertices = arrays::points(vertices, "vertices")?;
            self.add(py, naming, || Shape::mesh(vertices, triangles))
        }
    }

    /// Adds analytic spheres, and returns their parent object. `radii` is one radius per sphere, or one for all. Each
    /// sphere is an object, and has its own value in `Maps.ids` unless `id` is given.
    #[pyo3(signature = (centers, radii, *, name=None, id=None, parent=None))]
    fn add_spheres(
        &self,
        py: Python,
        centers: &Like,
        radii: &Like,
        name: Option<&str>,
        id: Option<u32>,
        parent: Option<u128>,
    ) -> PyResult<u128> {
        let centers = arrays::points(centers, "centers")?;
        let radii = arrays::numbers_for(centers.len(), radii, "radii")?;
        self.add(py, Naming { name, id, parent }, || Shape::spheres(centers, radii))
    }

    /// Adds round dots that are `width` pixels across at any distance.
    #[pyo3(signature = (points, *, width=3.0, name=None, id=None, parent=None))]
    fn add_points(
        &self,
        py: Python,
        points: &Like,
        width: f32,
        name: Option<&str>,
        id: Option<u32>,
        parent: Option<u128>,
    ) -> PyResult<u128> {
        let points = arrays::points(points, "points")?;
        self.add(py, Naming { name, id, parent }, || Shape::points(points, width))
    }

    /// The unit of the scene's coordinates, such as "meter", or None. Setting it only declares what the numbers mean,
    /// and moves nothing.
    #[getter]
    fn unit(&self, py: Python) -> Option<String> {
        self.read(py, |scene| scene.unit().map(String::from))
    }

    #[setter]
    fn set_unit(&self, py: Python, unit: Option<&str>) -> PyResult<()> {
        self.edit(py, |scene| scene.set_unit(unit))
    }

    /// Every node, parents first.
    fn objects(&self, py: Python) -> Vec<u128> {
        self.read(py, |scene| scene.objects().map(ObjectId::to_bits).collect())
    }

    /// The first node with this name.
    fn find(&self, py: Python, name: &str) -> PyResult<u128> {
        let found = self.read(py, |scene| scene.find(name));
        found
            .map(ObjectId::to_bits)
            .ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    /// Returns an object's parent, or None for a root. The parent of a single sphere is its set of spheres.
    fn parent(&self, py: Python, object: u128) -> PyResult<Option<u128>> {
        let object = object_id(object)?;
        let parent = self.read(py, |scene| scene.contains(object).then(|| scene.parent(object)));
        Ok(parent.ok_or_else(no_such_object)?.map(ObjectId::to_bits))
    }

    /// Returns an object's human-readable name.
    fn label(&self, py: Python, object: u128) -> PyResult<String> {
        let object = object_id(object)?;
        let description = self.read(py, |scene| scene.describe(object));
        Ok(description.ok_or_else(no_such_object)?.label)
    }

    /// An object's own 4 x 4 transform, from its space to its parent's.
    fn transform(&self, py: Python, object: u128) -> PyResult<Py<PyAny>> {
        let object = object_id(object)?;
        let transform = self.read(py, |scene| scene.parent_from_local(object));
        arrays::from_matrix(py, transform.ok_or_else(no_such_object)?.into())
    }

    /// Sets an object's own 4 x 4 transform, from its space to its parent's.
    fn set_transform(&self, py: Python, object: u128, parent_from_local: &Like) -> PyResult<()> {
        let object = object_id(object)?;
        let matrix = arrays::pose(parent_from_local, "parent_from_local")?;
        if !matrix.row(3).abs_diff_eq(DVec4::W, LAST_ROW_ROUNDING) {
            return Err(PyValueError::new_err(
                "the last row of parent_from_local must be 0, 0, 0, 1",
            ));
        }
        self.edit(py, |scene| {
            scene.set_parent_from_local(object, DAffine3::from_mat4(matrix))
        })
    }

    /// Moves an object by an offset in world space.
    fn translate(&self, py: Python, object: u128, offset: &Like) -> PyResult<()> {
        let object = object_id(object)?;
        let offset = arrays::vector(offset, "offset")?;
        self.edit(py, |scene| scene.translate(object, offset))
    }

    /// Shows or hides an object and its descendants.
    fn set_visible(&self, py: Python, object: u128, visible: bool) -> PyResult<()> {
        let object = object_id(object)?;
        self.edit(py, |scene| {
            scene.set_flags(object, scene.flags(object).unwrap_or_default().visible(visible))
        })
    }

    /// Sets an object's value in `Maps.ids`. Descendants without an id of their own share it.
    fn set_id(&self, py: Python, object: u128, id: Option<u32>) -> PyResult<()> {
        let object = object_id(object)?;
        self.edit(py, |scene| scene.set_map_id(object, id))
    }

    /// Removes an object and its descendants.
    fn remove(&self, py: Python, object: u128) -> PyResult<()> {
        let object = object_id(object)?;
        self.edit(py, |scene| scene.remove(object).map(drop))
    }

    /// The scene file's own camera, or else one that frames the scene.
    fn default_camera(&self, py: Python, size: [u32; 2]) -> PyResult<Camera> {
        Camera::new(self.read(py, |scene| scene.default_camera(size)), size)
    }

    /// Casts n rays, from n origins or from one, and returns the first hit of each. In the result, `depth` is the
    /// distance along the ray. This needs no Vulkan.
    fn cast_rays(&self, py: Python, origins: &Like, directions: &Like) -> PyResult<Maps> {
        let directions = arrays::points(directions, "directions")?;
        let origins = arrays::points_for(directions.len(), origins, "origins")?;
        let ray = |(&origin, &direction): (&[f64; 3], &[f64; 3])| Ray {
            origin: origin.into(),
            direction: direction.into(),
        };
        let maps = self.read(py, |scene| {
            let rays: Vec<Ray> = origins.iter().zip(&directions).map(ray).collect();
            scene.cast_rays(&rays, Layers::all())
        });
        Maps::new(py, maps.or_raise()?, &[directions.len()])
    }
}
