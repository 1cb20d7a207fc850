//! Building a scene from files. Unlike [`Scene`]'s own edits, these update no items until `finish`, so each is cheap.

use rustc_hash::FxHashMap;

use super::attributes::Attribute;
use crate::error::{Result, ensure};
use crate::scene::{Address, Entry, Flags, Holder, Key, Look, Node, ObjectId, Origin, Scene, TransformOverride};

#[derive(Default)]
pub(crate) struct SceneBuilder {
    scene: Scene,
}

impl SceneBuilder {
    pub fn add(&mut self, parent: Option<Key>, node: Node) -> Result<Key> {
        self.scene.tree.require_room(1)?;
        node.check()?;
        Ok(self.scene.tree.add(parent, node, Origin::Own))
    }

    /// Adds a node that holds a model.
    pub fn add_model(&mut self, parent: Option<Key>, node: Node, holder: Holder) -> Result<Key> {
        node.check()?;
        self.scene.tree.add_model(parent, node, holder)
    }

    /// The scene's node for each address in a holder's model.
    pub fn model_nodes(&self, holder: Key) -> FxHashMap<Address, Key> {
        self.scene.tree.model_nodes(holder).into_iter().collect()
    }

    /// An object's own flags, or `None` if there is no such object.
    pub fn flags(&self, object: ObjectId) -> Option<Flags> {
        self.scene.flags(object)
    }

    pub fn set_flags(&mut self, object: ObjectId, flags: Flags) -> Result<()> {
        self.scene.override_flags(object, flags).map(drop)
    }

    pub fn set_transform(&mut self, object: ObjectId, transform: TransformOverride) -> Result<()> {
        let key = self.scene.node_for(object)?;
        let entry = &mut self.scene.tree[key];
        ensure!(transform.is_finite(), "a transform must be finite");
        entry.overrides.transform = match transform {
            TransformOverride::Whole(_) => transform.unless_same_as(entry.node.local),
            other => other,
        };
        Ok(())
    }

    pub fn set_attribute(&mut self, object: ObjectId, attribute: Attribute) -> Result<()> {
        self.scene.override_attribute(object, attribute).map(drop)
    }

    /// The node that an object's children go under.
    pub fn node_for(&mut self, object: ObjectId) -> Result<Key> {
        self.scene.node_for(object)
    }

    pub fn entry(&self, object: ObjectId) -> &Entry {
        &self.scene.tree[object.key]
    }

    /// The scene so far, for reading.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn set_look(&mut self, object: ObjectId, look: Look) -> Result<()> {
        ensure!(
            look.hidden.is_none() || self.scene.is_cloud(object),
            "only a point cloud has hidden points"
        );
        self.scene.restyle(object, look)
    }

    /// Makes later nodes of this list win exact depth ties against earlier ones.
    pub fn set_tie_order(&mut self, keys: impl IntoIterator<Item = Key>) {
        self.scene.tree.set_tie_order(keys);
    }

    pub fn remove(&mut self, object: ObjectId) -> Result<()> {
        self.scene.take_out(object).map(drop)
    }

    /// Returns the scene in its rest pose, with the file readers' `warnings` added.
    pub fn finish(self, warnings: Vec<String>) -> Scene {
        let mut scene = self.scene;
        scene.pose(scene.tree.roots().to_vec());
        scene.warnings.extend(warnings);
        scene.space = scene.space_of_models();
        // Parts are read in parallel, so their warnings come in any order.
        scene.warnings.sort();
        scene.warnings.dedup();
        scene
    }
}
