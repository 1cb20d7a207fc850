//! A scene's visible points with their colours and values, as the writers of LAS, PLY and CSV need them.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};

use crate::formats::{Parsed, fail};
use crate::scene::{Column, Item, Model, ObjectId, PointValue, Positions, Scene, Space, Topology, require_memory};

/// Upper bounds on the bytes that any of the formats needs for a point, and for each of the point's values.
const BYTES_PER_POINT: usize = 64;
const BYTES_PER_VALUE: usize = 16;
const NORMAL_NAMES: [&str; 3] = ["nx", "ny", "nz"];

/// The points of one node.
pub(crate) struct Cloud<'a> {
    item: &'a Item,
    /// The model file that the points came from, if any.
    pub model: Option<&'a Model>,
    columns: &'a [Column],
    pub file_from_local: DAffine3,
    /// The indices of the points to write within their set of primitives, in file order.
    indices: Vec<u32>,
}

/// One cloud's point.
#[derive(Clone, Copy)]
pub(crate) struct Point<'a> {
    cloud: &'a Cloud<'a>,
    /// The index of the point's cloud in `Clouds::list`.
    cloud_index: usize,
    index: u32,
}

/// A named per-point value, such as intensity, and where each cloud stores it.
pub(crate) struct Value<'a> {
    pub name: &'a str,
    by_cloud: Vec<Source<'a>>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Missing,
    Column(&'a Column),
    Normal { axis: usize },
}

pub(crate) struct Clouds<'a> {
    pub list: Vec<Cloud<'a>>,
    /// The units and up axis of the output file.
    pub space: Space,
    /// One sentence for each thing that the output leaves out.
    pub lost: BTreeSet<String>,
}

impl<'a> Clouds<'a> {
    /// Collects a scene's visible points, to be written in `space`.
    pub fn of(scene: &'a Scene, space: Space) -> Parsed<Self> {
        let file_from_world = scene.space().transform_to(space)?;
        let mut list = Vec::new();
        let mut lost = BTreeSet::new();
        let tree = scene.tree();
        for key in tree.keys().filter(|&key| tree[key].unedited().shape.is_some()) {
            let mut lose = |what: &str| {
                let label = scene.label(tree.object_of(key)).unwrap_or_default();
                lost.insert(format!("{label:?} {what}"));
            };
            if !tree[key].flags_in_effect().visible {
                lose("is hidden, and left out");
            }
            for item in scene.own_items(key) {
                let set = &item.primitives;
                if !matches!(set.topology, Topology::Points) {
                    lose("is not made of points, and is left out");
                    continue;
                }
                let mut indices: Vec<u32> = set.all_slots().map(|slot| set.index(slot)).collect();
                indices.sort_unstable();
                list.push(Cloud {
                    item,
                    model: tree.model_of(key).filter(|_| !tree[key].has_replaced_shape()),
                    columns: scene.columns(ObjectId::node(key)),
                    file_from_local: file_from_world * item.placement.world_from_local,
                    indices,
                });
            }
        }
        let clouds = Self { list, space, lost };
        if clouds.len() == 0 {
            fail!("the scene has no visible point to save");
        }
        require_memory(clouds.len(), BYTES_PER_POINT + BYTES_PER_VALUE * clouds.values().len())?;
        Ok(clouds)
    }

    pub fn len(&self) -> usize {
        self.list.iter().map(|cloud| cloud.indices.len()).sum()
    }

    pub fn points(&self) -> impl Iterator<Item = Point<'_>> + Clone {
        self.list.iter().enumerate().flat_map(|(cloud_index, cloud)| {
            cloud.indices.iter().map(move |&index| Point {
                cloud,
                cloud_index,
                index,
            })
        })
    }

    pub fn has_colors(&self) -> bool {
        self.list
            .iter()
            .any(|cloud| !cloud.item.primitives.vertices.colors.is_empty())
    }

    /// The per-point values of all clouds, merged by name. Normals count as three values.
    pub fn values(&self) -> Vec<Value<'a>> {
        let mut values = self.gather(|cloud| cloud.columns);
        let has_normals = |cloud: &Cloud| !cloud.item.primitives.vertices.normals.is_empty();
        for (index, _) in self.list.iter().enumerate().filter(|(_, cloud)| has_normals(cloud)) {
            for (axis, name) in NORMAL_NAMES.into_iter().enumerate() {
                self.value_named(&mut values, name, index).by_cloud[index] = Source::Normal { axis };
            }
        }
        values
    }

    /// The LAS fields that are kept only for saving: flag bits and 16-bit colours.
    pub fn las_fields(&self) -> Vec<Value<'a>> {
        self.gather(|cloud| {
            cloud
                .model
                .and_then(|model| model.scan.las.as_ref())
                .map_or(&[], |las| &las.columns)
        })
    }

    fn gather(&self, columns_of: impl Fn(&Cloud<'a>) -> &'a [Column]) -> Vec<Value<'a>> {
        let mut values = Vec::new();
        for (index, cloud) in self.list.iter().enumerate() {
            for column in columns_of(cloud) {
                self.value_named(&mut values, &column.name, index).by_cloud[index] = Source::Column(column);
            }
        }
        values
    }

    /// Finds the first value of this name for which `cloud` has no source yet, or adds one.
    fn value_named<'v>(&self, values: &'v mut Vec<Value<'a>>, name: &'a str, cloud: usize) -> &'v mut Value<'a> {
        let is_free = |value: &Value| value.name == name && matches!(value.by_cloud[cloud], Source::Missing);
        let place = values.iter().position(is_free).unwrap_or_else(|| {
            let by_cloud = vec![Source::Missing; self.list.len()];
            values.push(Value { name, by_cloud });
            values.len() - 1
        });
        &mut values[place]
    }

    /// The WKT of the first file that has a coordinate system. `None` if that system is not given as WKT, or if the
    /// points are written in other units.
    pub fn wkt(&self) -> Option<&'a str> {
        let model = self
            .list
            .iter()
            .filter_map(|cloud| cloud.model)
            .find(|model| model.scan.has_coordinate_system())?;
        model
            .scan
            .wkt
            .as_deref()
            .filter(|_| model.space.has_units_of(self.space))
    }

    /// Reports in `lost` each model's coordinate system for which `is_written` is false.
    pub fn report_other_systems(&mut self, is_written: impl Fn(&Model) -> bool) {
        for model in self.list.iter().filter_map(|cloud| cloud.model) {
            if model.scan.has_coordinate_system() && !is_written(model) {
                let file = model.path.file_name().unwrap_or_default();
                self.lost
                    .insert(format!("the coordinate system of {file:?} is left out"));
            }
        }
    }

    /// Removes the values that contain text from `values`, and reports them in `lost`.
    pub fn drop_texts(&mut self, values: &mut Vec<Value>, format: &str) {
        for value in values.extract_if(.., |value| value.has_text()) {
            self.lost.insert(format!(
                "the value {:?} has text, which {format} can't hold: CSV keeps it",
                value.name
            ));
        }
    }
}

impl Cloud<'_> {
    pub fn positions(&self) -> &Positions {
        &self.item.primitives.vertices.positions
    }
}

impl Value<'_> {
    fn has_text(&self) -> bool {
        self.by_cloud
            .iter()
            .any(|source| matches!(source, Source::Column(column) if !column.texts.is_empty()))
    }

    /// The value's name for a file's header. `x`, `y` and `z` become `value x` and so on, so that a reader does not
    /// take them for coordinates.
    pub fn name_beside_coordinates(&self) -> String {
        if ["x", "y", "z"].iter().any(|axis| self.name.eq_ignore_ascii_case(axis)) {
            format!("value {}", self.name)
        } else {
            self.name.into()
        }
    }
}

impl<'a> Point<'a> {
    pub fn position(self) -> DVec3 {
        self.cloud
            .file_from_local
            .transform_point3(self.cloud.positions().get(self.index))
    }

    /// A bound on the floating-point rounding error in the point's position, given how its file stored it.
    pub fn precision(self) -> f64 {
        let size = self.position().abs().max_element();
        match self.cloud.positions() {
            Positions::Single(_) => size * f64::from(f32::EPSILON),
            Positions::Double(_) | Positions::Stepped(_) => size * 8.0 * f64::EPSILON,
        }
    }

    /// Whether the point's file stores it as scaled integers, as LAS does. The last digits of its position are then
    /// only the rounding error of that scaling.
    pub fn is_stepped(self) -> bool {
        matches!(self.cloud.positions(), Positions::Stepped(_))
    }

    /// The point's sRGB colour, or white if it has none.
    pub fn color(self) -> [u8; 3] {
        match self.cloud.item.primitives.vertices.colors.get(self.index as usize) {
            Some(&[red, green, blue, _]) => [red, green, blue],
            None => [u8::MAX; 3],
        }
    }

    pub fn value<'v>(self, value: &Value<'v>) -> Option<PointValue<'v>> {
        let set = &self.cloud.item.primitives;
        match value.by_cloud[self.cloud_index] {
            Source::Missing => None,
            Source::Column(column) => {
                column.value(set.numbers.get(self.index as usize).copied().unwrap_or(self.index) as usize)
            }
            Source::Normal { axis } => {
                let own = set.vertices.normals[self.index as usize].as_dvec3();
                let turned = self.cloud.file_from_local.matrix3.inverse().transpose() * own;
                Some(PointValue::Number(turned.normalize_or_zero()[axis]))
            }
        }
    }

    /// The point's number for a value. NaN if the value is missing or is text.
    pub fn number(self, value: &Value) -> f64 {
        match self.value(value) {
            Some(PointValue::Number(number)) => number,
            Some(PointValue::Text(_)) | None => f64::NAN,
        }
    }
}
