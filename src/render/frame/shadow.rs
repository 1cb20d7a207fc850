//! The sun and its shadow map, which is drawn again only when the scene or the sun changes.

use ash::vk;
use glam::{DVec3, UVec2};

use crate::error::Result;
use crate::geometry::{Bounds, Camera, DepthRange, Projection, View};
use crate::gpu::{Attachment, Batch, Binding, Bindings, Owned, Usage};
use crate::render::cache::pipelines::{DEPTH, Output};
use crate::render::plan::pass::{Light, Pass, ShadowMap};
use crate::render::plan::wanted::Wanted;
use crate::render::renderer::Renderer;
use crate::render::target::Target;
use crate::scene::{Daylight, World};

const MAP_SIZE: u32 = 2048;

/// The lighting for a given up direction, without a shadow map.
pub(super) fn daylight(up: DVec3) -> Light {
    let Daylight { sun, up } = Daylight::new(up);
    Light { sun, up, shadow: None }
}

#[derive(Default)]
pub(super) struct Shadows {
    drawn: Option<Drawn>,
    map: Target,
}

/// The world revision and sun that the shadow map was drawn for, and the descriptor set that shaders read it with.
struct Drawn {
    revision: u64,
    sun: DVec3,
    view: View,
    lookup: Lookup,
}

struct Lookup {
    bindings: Bindings,
    _sampler: Owned<vk::Sampler>,
}

impl Shadows {
    /// Returns the shadow map for a world and a direction towards the sun. Draws it first if it is out of date.
    pub fn map(&mut self, renderer: &mut Renderer, batch: &mut Batch, world: &World, sun: DVec3) -> Result<ShadowMap> {
        let revision = world.revision();
        if let Some(drawn) = &self.drawn
            && drawn.revision == revision
            && drawn.sun == sun
        {
            return Ok(drawn.map());
        }
        let view = sun_view(world, sun)?;
        let map = self.map.sized(batch, view.rect.max, DEPTH)?;
        renderer.draw_scene(
            batch,
            world,
            &Pass::new(world, &view, Output::Depth, &[map]),
            Wanted::ShadowCasters,
        )?;
        batch.transition(&[map], Usage::Attachment, Usage::Sampled);
        let lookup = match self.drawn.take() {
            Some(outdated) => outdated.lookup,
            None => Lookup::new(batch, map)?,
        };
        let drawn = self.drawn.insert(Drawn {
            revision,
            sun,
            view,
            lookup,
        });
        Ok(drawn.map())
    }
}

impl Drawn {
    fn map(&self) -> ShadowMap {
        ShadowMap {
            bindings: self.lookup.bindings.raw,
            view: self.view,
        }
    }
}

impl Lookup {
    fn new(batch: &Batch, map: Attachment) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_BORDER)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_BORDER)
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let sampler = Owned::new(&batch.device, &info)?;
        let bindings = Bindings::new(
            &batch.device,
            &[Binding::Image(map.view), Binding::Sampler(sampler.raw)],
        )?;
        Ok(Self {
            bindings,
            _sampler: sampler,
        })
    }
}

/// An orthographic view from the sun that frames what the sections leave of the unlocked items, or all items if none is unlocked.
fn sun_view(world: &World, sun: DVec3) -> Result<View> {
    // Locked items are left out because a ground plane is usually locked, and far larger than what stands on it.
    let mut bounds = Bounds::EMPTY;
    for (id, item) in world.iter() {
        if !item.locked {
            bounds = bounds.union(kept_part(world, world.bounds_of(id)));
        }
    }
    if bounds.is_empty() {
        bounds = world.bvh().bounds();
    }
    let camera = Camera {
        projection: Projection::Orthographic { height: 1.0 },
        ..Camera::new(sun, DVec3::ZERO)
    };
    let camera = camera.framing(&bounds, UVec2::ONE);
    let view = camera.view(UVec2::splat(MAP_SIZE))?;
    let far = 2.0 * camera.eye.distance(camera.target);
    Ok(view.with_depth(DepthRange::Reversed, view.near, far))
}

/// A box around what the section planes leave of a box.
fn kept_part(world: &World, mut bounds: Bounds) -> Bounds {
    for plane in world.sections() {
        // How far the box reaches into the kept side. On each axis, that limits how far back a kept point can lie.
        let farthest = DVec3::select(plane.normal.cmpgt(DVec3::ZERO), bounds.max, bounds.min);
        let reach = plane.height(farthest);
        if reach < 0.0 {
            return Bounds::EMPTY;
        }
        let room = DVec3::splat(reach.max(f64::MIN_POSITIVE)) / plane.normal.abs();
        bounds.min = bounds.min.max(farthest - room);
        bounds.max = bounds.max.min(farthest + room);
    }
    bounds
}
