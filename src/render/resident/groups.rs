//! Sorts items into *groups* that share their geometry and draw state. An item that moves or changes colour stays in
//! its group, so only its row of the object table is rewritten.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::render::cache::pipelines::Shader;
use crate::render::plan::arrange::stored_shader;
use crate::render::plan::path::{is_always_exact, is_compact};
use crate::scene::{Alpha, AtomMask, Item, ItemId, Texture, World, Wrap};

/// The most objects, and the most instances. Their tables then fit the 128 MiB that every device can bind.
pub(super) const MAX_ROWS: usize = 1 << 20;

/// The range of scales at which a transform, and its product with a view, fit f32 without overflow or underflow.
const SCALES: std::ops::Range<f64> = 1e-18..1e18;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct TextureKey {
    bitmap_address: usize,
    wrap: [Wrap; 2],
    nearest: bool,
    transform_bits: [u64; 6],
}

impl TextureKey {
    fn of(texture: &Texture) -> Self {
        Self {
            bitmap_address: Arc::as_ptr(&texture.bitmap).addr(),
            wrap: texture.wrap,
            nearest: texture.nearest,
            transform_bits: texture.transform.to_cols_array().map(f64::to_bits),
        }
    }
}

/// All that decides an item's pipeline, cull mode and texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Look {
    pub kind: Shader,
    has_cutout: bool,
    double_sided: bool,
    /// Whether the item's transform mirrors it. Always false for a double-sided item, where winding does not matter.
    mirrored: bool,
    texture: Option<TextureKey>,
}

impl Look {
    /// Whether a fragment can be shaded from its primitive and object alone, with no texture or alpha test.
    pub fn is_untextured(&self) -> bool {
        self.kind != Shader::Rich || (self.texture.is_none() && !self.has_cutout)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Key {
    pub look: Look,
    primitives: u64,
    mask_address: Option<usize>,
    /// Whether the GPU can cull the items with this key. If not, the CPU does.
    pub suits_device: bool,
}

impl Key {
    fn of(world: &World, id: ItemId, item: &Item) -> Self {
        let material = &item.material;
        Self {
            look: Look {
                kind: stored_shader(item),
                has_cutout: matches!(material.alpha, Alpha::Mask(_)),
                double_sided: material.double_sided,
                mirrored: item.placement.mirrored && !material.double_sided,
                texture: material.texture.as_ref().map(TextureKey::of),
            },
            primitives: item.primitives.id,
            mask_address: item.mask.as_ref().map(|mask| Arc::as_ptr(mask).addr()),
            suits_device: suits_device(world, id, item),
        }
    }
}

fn suits_device(world: &World, id: ItemId, item: &Item) -> bool {
    let matrix = item.placement.world_from_local.matrix3;
    id.index() < MAX_ROWS
        && !is_always_exact(item)
        && !item.is_cap()
        && (0..3).all(|axis| SCALES.contains(&matrix.col(axis).length()))
        && is_compact(item, &world.bounds_of(id))
}

pub(super) struct Group {
    pub key: Key,
    /// The group's items. There is at least one.
    pub items: Vec<ItemId>,
    /// Keeps the mask alive, so that its address, which is part of the key, is not reused.
    _mask: Option<Arc<AtomMask>>,
}

impl Group {
    /// The group's first item, for reading the properties that all its items share.
    pub fn item<'a>(&self, world: &'a World) -> &'a Item {
        world.get(self.items[0]).expect("the groups follow the world")
    }
}

pub(super) struct Groups {
    /// The groups, sorted so that those with the same `Look` are adjacent.
    pub all: Vec<Group>,
    /// For each item id, the index of that item's group in `all`.
    places: Vec<Option<u32>>,
}

impl Groups {
    pub fn of(world: &World) -> Self {
        let mut by_key: FxHashMap<Key, Group> = FxHashMap::default();
        for (id, item) in world.iter() {
            let key = Key::of(world, id, item);
            let group = by_key.entry(key).or_insert_with(|| Group {
                key,
                items: Vec::new(),
                _mask: item.mask.clone(),
            });
            group.items.push(id);
        }
        let mut all: Vec<_> = by_key.into_values().collect();
        all.sort_unstable_by_key(|group| group.key);

        let mut places = vec![None; world.capacity()];
        for (place, group) in (0..).zip(&all) {
            for id in &group.items {
                places[id.index()] = Some(place);
            }
        }
        Self { all, places }
    }

    /// The index of an item's group in `all`, if the item has a group.
    pub fn place_of(&self, id: ItemId) -> Option<usize> {
        let place = (*self.places.get(id.index())?)?;
        Some(place as usize)
    }

    /// Whether an item that changed is still in the same group, or still in none.
    pub fn still_holds(&self, world: &World, id: ItemId) -> bool {
        let before = self.place_of(id).map(|place| self.all[place].key);
        before == world.get(id).map(|item| Key::of(world, id, item))
    }
}
