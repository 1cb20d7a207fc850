//! Giving a point cloud or a molecule a look: which points are shown, how large, and in what colours.
//!
//! A look is applied by deriving a new shape from the node's original one. So drawing and picking need no special case
//! for looks, and a cropped cloud costs only as much as its remaining points. Points keep their original numbers.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::error::{Error, Result};
use crate::scene::nodes::atoms;
use crate::scene::nodes::look::Restyled;
use crate::scene::{
    Coloring, Column, Form, Look, Material, Node, ObjectId, Origin, Part, Primitives, Scene, Shape, Topology, Vertices,
};

/// The colour ramp in sRGB, from low values to high. Its brightness rises steadily, so it also works in greyscale.
const RAMP: [[f32; 3]; 6] = [
    [70.0, 50.0, 140.0],
    [50.0, 110.0, 190.0],
    [40.0, 170.0, 170.0],
    [110.0, 205.0, 100.0],
    [225.0, 220.0, 70.0],
    [255.0, 245.0, 200.0],
];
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
const NO_VALUE: [u8; 4] = [120, 120, 120, 255];
/// The fraction of points ignored at each end when the ramp's range is chosen, so that a few outliers don't stretch it.
const STRAYS: f64 = 0.01;
const RANGE_SAMPLES: usize = 10_000;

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
        if old.hidden == look.hidden && old.coloring == look.coloring && !is_molecule {
            part.primitives = shown.parts[0].primitives.clone();
        } else {
            part.primitives = restyled_set(&own, &look, self.columns(object))?;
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
        entry.node.shape = Some(Shape {
            kind: own.kind.clone(),
            parts: Arc::new([part]),
        });
        entry.restyled = (look != Look::default()).then(|| Box::new(Restyled { look, shape: own }));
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
        let is_styled = |look: &Look| look.coloring != Coloring::Own || look.size.is_some();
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
                ..Look::default()
            };
            scene.set_look(ObjectId::node(key), look)?;
        }
        Ok(Some(scene))
    }
}

fn restyled_set(shape: &Shape, look: &Look, columns: &[Column]) -> Result<Arc<Primitives>> {
    let own = &shape.parts[0].primitives;
    let mut set = match (&own.topology, &look.hidden, look.size) {
        (Topology::Spheres(radii), _, Some(share)) => {
            let radii = radii.iter().map(|radius| radius * f64::from(share)).collect();
            Primitives::new(own.vertices.clone(), Topology::Spheres(radii))?
        }
        (Topology::Points, Some(hidden), _) => {
            let numbers: Vec<u32> = (0..own.len()).filter(|&number| !hidden.has(number)).collect();
            let mut set = Primitives::new(own.vertices.subset(&numbers), Topology::Points)?;
            set.numbers = numbers;
            set
        }
        _ if look.coloring == Coloring::Own => return Ok(own.clone()),
        _ => own.copied(),
    };
    let number = |index: u32| set.numbers.get(index as usize).copied().unwrap_or(index);
    set.vertices.colors = match (look.coloring, &shape.kind) {
        (Coloring::Axis(axis), _) => ramp(set.len(), |index| set.vertices.positions.get(index)[axis]),
        (Coloring::Column(column), _) if column < columns.len() => {
            ramp(set.len(), |index| columns[column].number(number(index) as usize))
        }
        (Coloring::Chain, Form::Atoms(names)) => {
            let color = |atom| {
                names
                    .chain_of(atom)
                    .map_or(NO_VALUE, |chain| CHAIN_COLORS[chain as usize % CHAIN_COLORS.len()])
            };
            (0..set.len()).map(color).collect()
        }
        _ => return Ok(Arc::new(set)),
    };
    Ok(Arc::new(set))
}

fn ramp(count: u32, value: impl Fn(u32) -> f64) -> Vec<[u8; 4]> {
    let sample = (0..count).step_by(count as usize / RANGE_SAMPLES + 1).map(&value);
    let mut sample: Vec<f64> = sample.filter(|value| value.is_finite()).collect();
    sample.sort_by(f64::total_cmp);
    let strays = (sample.len() as f64 * STRAYS) as usize;
    let low = sample.get(strays).copied().unwrap_or_default();
    let high = sample.iter().nth_back(strays).copied().unwrap_or_default();
    let color = |index| {
        let value = value(index);
        if !value.is_finite() {
            return NO_VALUE;
        }
        let share = ((value - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let place = share as f32 * (RAMP.len() - 1) as f32;
        let step = (place as usize).min(RAMP.len() - 2);
        let color = Vec3::from(RAMP[step]).lerp(RAMP[step + 1].into(), place - step as f32);
        color.extend(255.0).to_array().map(|part| part as u8)
    };
    (0..count).map(color).collect()
}
