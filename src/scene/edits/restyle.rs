//! Giving a point cloud or a molecule a look: which points are shown, how large, and in what colours.
//!
//! A look is applied by deriving a new shape from the node's original one. So drawing and picking need no special case
//! for looks, and a cropped cloud costs only as much as its remaining points. Points keep their original numbers.

use std::sync::Arc;

use glam::Vec4;

use crate::error::{Error, Result};
use crate::scene::nodes::atoms;
use crate::scene::nodes::look::Restyled;
use crate::scene::nodes::ramp::{NO_VALUE, Ramp};
use crate::scene::{
    Coloring, Column, Form, Look, Material, Node, ObjectId, Origin, Part, Primitives, Scene, Shape, Topology, Vertices,
    classes,
};

const CHAIN_COLORS: [[u8; 4]; 8] = [
    [86, 160, 226, 255],
    [236, 146, 62, 255],
    [98, 190, 110, 255],
    [222, 96, 110, 255],
    [164, 128, 220, 255],
    [226, 204, 84, 255],
    [84, 200, 198, 255],
    [228, 142, 196, 255],
];

impl Scene {
    /// An object's look, or `None` if the object is not a point cloud or a molecule.
    pub(crate) fn look(&self, object: ObjectId) -> Option<Look> {
        let entry = self.tree.get(object.key)?;
        let [part] = &entry.node.shape.as_ref()?.parts[..] else {
            return None;
        };
        let is_posed = self.tree.model_of(object.key).is_some_and(|model| model.bends);
        let is_cloud = matches!(part.primitives.topology, Topology::Points) && !is_posed;
        (is_cloud || entry.atom_set().is_some()).then(|| entry.look())
    }

    /// The colour ramp of a cloud's look, if it has one.
    pub(crate) fn ramp(&self, cloud: ObjectId) -> Option<Ramp> {
        self.tree.get(cloud.key)?.restyled.as_ref()?.ramp
    }

    pub(crate) fn is_cloud(&self, object: ObjectId) -> bool {
        self.look(object).is_some() && self.tree[object.key].atom_set().is_none()
    }

    /// All of a cloud's points, including hidden ones, indexed by point number and in the cloud's local space.
    pub(crate) fn cloud_points(&self, cloud: ObjectId) -> Option<&Vertices> {
        let shape = self.tree.get(cloud.key)?.own_shape().filter(|_| self.is_cloud(cloud))?;
        Some(&shape.parts[0].primitives.vertices)
    }

    pub(crate) fn set_look(&mut self, object: ObjectId, look: Look) -> Result<()> {
        self.restyle(object, look)?;
        self.update(object.key);
        Ok(())
    }

    /// Gives an object a look by replacing its node's shape, without updating the node's items or committing.
    pub(crate) fn restyle(&mut self, object: ObjectId, look: Look) -> Result<()> {
        let entry = self.look(object).map(|_| &self.tree[object.key]);
        let shapes = entry.and_then(|entry| entry.own_shape().zip(entry.node.shape.as_ref()));
        let Some((own, shown)) = shapes else {
            return Err(Error::invalid("it is no point cloud and no molecule"));
        };
        let own = own.clone();
        let old = self.tree[object.key].look();
        let is_molecule = matches!(own.kind, Form::Atoms(_));
        let mut part = own.parts[0].clone();
        let ramp;
        let has_same_points = old.hidden == look.hidden && old.hidden_classes == look.hidden_classes;
        if has_same_points && old.coloring == look.coloring && old.distances == look.distances && !is_molecule {
            part.primitives = shown.parts[0].primitives.clone();
            ramp = self.ramp(object);
        } else {
            (part.primitives, ramp) = restyled_set(&own, &look, self.columns(object))?;
        }
        let mut material = Material::clone(&part.material);
        if look.coloring != Coloring::Own {
            material.color = Vec4::ONE;
        }
        if !is_molecule {
            material.width = look.size.unwrap_or(material.width);
        }
        part.material = Arc::new(material);
        self.restyle_detached_atoms(object, &part)?;

        let entry = &mut self.tree[object.key];
        entry.node.shape = Some(Shape::new(own.kind.clone(), [part]));
        entry.restyled = (look != Look::default()).then(|| Box::new(Restyled { look, ramp, shape: own }));
        Ok(())
    }

    /// Makes a molecule's detached atoms look as they would if they were still in `set`.
    pub(super) fn restyle_detached_atoms(&mut self, molecule: ObjectId, set: &Part) -> Result<()> {
        let paint = self.tree[molecule.key].paint();
        for key in self.tree.children(molecule.key).to_vec() {
            if let Origin::Atom(atom) = self.tree[key].origin
                && let Some(sphere) = set.primitives.sphere(atom)
            {
                let node = &mut self.tree[key].node;
                *node = Node {
                    map_id: node.map_id,
                    ..atoms::node_like(set, paint, atom, sphere)?
                };
            }
        }
        Ok(())
    }

    /// A copy of the scene for export, with its original colours and sizes and no exploded view. Returns `None` if the
    /// scene needs no such change.
    pub(crate) fn unstyled(&self) -> Result<Option<Self>> {
        let is_styled = |look: &Look| look.coloring != Coloring::Own || look.size.is_some() || look.has_sticks;
        let styled: Vec<_> = self
            .tree
            .keys()
            .filter(|&key| is_styled(&self.tree[key].look()))
            .collect();
        if styled.is_empty() && self.explosion() == 0.0 {
            return Ok(None);
        }
        let mut scene = self.clone();
        scene.set_explosion(0.0);
        for key in styled {
            let look = Look {
                hidden: self.tree[key].look().hidden,
                hidden_classes: self.tree[key].look().hidden_classes,
                ..Look::default()
            };
            scene.set_look(ObjectId::node(key), look)?;
        }
        Ok(Some(scene))
    }
}

fn restyled_set(shape: &Shape, look: &Look, columns: &[Column]) -> Result<(Arc<Primitives>, Option<Ramp>)> {
    let own = &shape.parts[0].primitives;
    let class_column = classes::column(columns);
    let class_of = |number: u32| classes::of_point(&columns[class_column?], number as usize);
    let is_hidden = |number: u32| {
        look.hidden.as_ref().is_some_and(|hidden| hidden.has(number))
            || class_of(number).is_some_and(|class| look.hidden_classes.contains(&class))
    };
    let mut set = match (&own.topology, look.size) {
        (Topology::Spheres(radii), Some(share)) => {
            let radii = radii.iter().map(|radius| radius * f64::from(share)).collect();
            Primitives::new(own.vertices.clone(), Topology::Spheres(radii))?
        }
        (Topology::Points, _) if look.hidden.is_some() || !look.hidden_classes.is_empty() => {
            let numbers: Vec<u32> = (0..own.len()).filter(|&number| !is_hidden(number)).collect();
            let mut set = Primitives::new(own.vertices.subset(&numbers), Topology::Points)?;
            set.numbers = numbers;
            set
        }
        _ if look.coloring == Coloring::Own => return Ok((own.clone(), None)),
        _ => own.copied(),
    };
    if let (Coloring::Chain, Form::Atoms(names)) = (look.coloring, &shape.kind) {
        let color = |chain| CHAIN_COLORS[chain as usize % CHAIN_COLORS.len()];
        set.vertices.colors = (0..set.len())
            .map(|atom| names.chain_of(atom).map_or(NO_VALUE, color))
            .collect();
    }
    if class_column.is_some_and(|column| look.coloring == Coloring::Column(column)) {
        let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, u8::MAX];
        let number = |index: u32| set.numbers.get(index as usize).copied().unwrap_or(index);
        let color = |index| class_of(number(index)).map(classes::color).map_or(NO_VALUE, opaque);
        set.vertices.colors = (0..set.len()).map(color).collect();
        return Ok((Arc::new(set), None));
    }
    let (colors, ramp) = colors_by_value(&set, look, columns).unzip();
    if let Some(colors) = colors {
        set.vertices.colors = colors;
    }
    Ok((Arc::new(set), ramp))
}

/// The points' colours and the ramp that gives them, if the look has one and its values are there.
fn colors_by_value(set: &Primitives, look: &Look, columns: &[Column]) -> Option<(Vec<[u8; 4]>, Ramp)> {
    let number = |index: u32| set.numbers.get(index as usize).copied().unwrap_or(index) as usize;
    let value: &dyn Fn(u32) -> f64 = match look.coloring {
        Coloring::Axis(axis) => &move |index| set.vertices.positions.get(index)[axis],
        Coloring::Column(column) => {
            let column = columns.get(column)?;
            &move |index| column.number(number(index))
        }
        Coloring::Distance => {
            let distances = look.distances.as_ref()?;
            &move |index| distances[number(index)]
        }
        Coloring::Own | Coloring::Chain => return None,
    };
    let mut ramp = Ramp::over(set.len(), value);
    if look.coloring == Coloring::Distance {
        ramp = ramp.about_zero();
    }
    let colors = (0..set.len()).map(|index| ramp.color(value(index))).collect();
    Some((colors, ramp))
}
