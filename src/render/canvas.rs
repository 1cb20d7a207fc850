//! The images of a whole frame: ids, the shadow map, colour and the selection's mask.

use ash::vk::{self, ImageLayout as Layout};
use glam::{DVec3, UVec2};

use super::pass::{Light, Pass, Target};
use super::pipelines::{COLOR, DEPTH, Output};
use super::{Culler, IdImages, Renderer};
use crate::error::Result;
use crate::geometry::{Bounds, Camera, DepthRange, Projection, View};
use crate::gpu::{Attachment, Batch, Binding, Bindings, Load, Owned};
use crate::scene::{Alpha, Item, ItemId, Topology, World};

const SHADOW_SIZE: u32 = 2048;
const READABLE: Option<Layout> = Some(Layout::SHADER_READ_ONLY_OPTIMAL);

/// How a picture is shaded. None of it changes an id.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// Whether the sun casts shadows. At first it does.
    pub shadows: bool,
    /// Whether each pixel's colour is the mean of four samples. At first it is.
    pub antialias: bool,
    /// Whether the edges of triangles are drawn over them, where the device can.
    pub wireframe: bool,
    /// The direction of the sky, at first +Y.
    pub up: DVec3,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            shadows: true,
            antialias: true,
            wireframe: false,
            up: DVec3::Y,
        }
    }
}

struct Shadow {
    /// The scene's revision and the sun's direction.
    made_for: (u64, DVec3),
    view: View,
    bindings: Bindings,
    _sampler: Owned<vk::Sampler>,
}

/// Each image is ready for sampling once it is drawn.
#[derive(Default)]
pub(crate) struct Canvas {
    pub(super) images: IdImages,
    pub(super) color: Target,
    color_depth: Target,
    pub(super) selection: Target,
    /// Which way the selection's depths run; `None` if nothing is selected.
    pub(super) selection_range: Option<DepthRange>,
    shadow: Option<Shadow>,
    shadow_map: Target,
    pub(super) picture: Target,
}

fn is_solid(item: &Item) -> bool {
    item.material.alpha != Alpha::Blend
}

impl Canvas {
    #[cfg(feature = "viewer")]
    pub fn has_color(&self) -> bool {
        self.color.0.is_some()
    }

    /// The id image, if one was drawn.
    pub fn ids(&self) -> Option<Attachment> {
        self.images.ids()
    }
}

impl Renderer {
    /// Draws the whole id image. `view` comes from [`depth_view`](super::depth_view).
    pub fn draw_ids(&mut self, batch: &mut Batch, images: &mut IdImages, world: &World, view: &View) -> Result<()> {
        self.store.sweep(batch);
        self.textures.sweep(batch);
        let targets = images.sized(batch, view.rect.max)?;
        self.draw_scene(batch, world, &Pass::new(world, view, Output::Ids, &targets), |item| {
            item.pickable
        })?;
        batch.transition(&targets, None, READABLE);
        Ok(())
    }

    /// Draws the colour, and with it the id image unless that is there already.
    pub fn draw_color(
        &mut self,
        batch: &mut Batch,
        canvas: &mut Canvas,
        world: &World,
        view: &View,
        style: &Style,
        has_ids: bool,
    ) -> Result<()> {
        let light = self.light(batch, canvas, world, style)?;
        let fits_twice = view.rect.max.max_element() <= batch.device.max_image_size().min(8192) / 2;
        let zoom = if style.antialias && fits_twice { 2 } else { 1 };
        let wireframe = style.wireframe && batch.device.draws_wireframe;
        let color = canvas.color.sized(batch, view.rect.max * zoom, COLOR)?;
        if !has_ids && zoom == 1 && !wireframe && world.iter().all(|(_, item)| item.pickable && is_solid(item)) {
            self.store.sweep(batch);
            let [ids, depth] = canvas.images.sized(batch, view.rect.max)?;
            let targets = [ids, color, depth];
            self.draw_scene(
                batch,
                world,
                &Pass {
                    light,
                    ..Pass::new(world, view, Output::Both, &targets)
                },
                |_| true,
            )?;
            batch.transition(&targets, None, READABLE);
            return Ok(());
        }
        if !has_ids {
            self.draw_ids(batch, &mut canvas.images, world, view)?;
        }
        let (view, targets) = (
            &view.magnified(zoom),
            [color, canvas.color_depth.sized(batch, view.rect.max * zoom, DEPTH)?],
        );
        let pass = Pass {
            light,
            zoom,
            ..Pass::new(world, view, Output::Color, &targets)
        };
        self.draw_scene(batch, world, &pass, is_solid)?;
        let mut overlay = |output, wanted| {
            let clusters = Culler::new(world, view, Some(view.rect), false, zoom)
                .of_scene(wanted)
                .rest();
            self.draw_clusters(batch, &Pass { output, ..pass }, clusters, Load::Keep)
        };
        overlay(Output::Glass, |item| !is_solid(item))?;
        if wireframe {
            overlay(Output::Wireframe, |item| {
                matches!(item.primitives.topology, Topology::Triangles(_))
            })?;
        }
        batch.transition(&[color], None, READABLE);
        Ok(())
    }

    /// Marks where these items lie, hidden or not.
    pub fn draw_selection(
        &mut self,
        batch: &mut Batch,
        canvas: &mut Canvas,
        world: &World,
        view: &View,
        items: &[(ItemId, Item)],
    ) -> Result<()> {
        canvas.selection_range = None;
        if !items.is_empty() {
            canvas.selection_range = Some(view.depth_range());
            let targets = [canvas.selection.sized(batch, view.rect.max, DEPTH)?];
            let clusters = Culler::new(world, view, Some(view.rect), false, 1)
                .of_items(items)
                .rest();
            batch.transition(&targets, Some(Layout::UNDEFINED), None);
            self.draw_clusters(
                batch,
                &Pass::new(world, view, Output::Depth, &targets),
                clusters,
                Load::Clear,
            )?;
            batch.transition(&targets, None, READABLE);
        }
        Ok(())
    }

    fn light(&mut self, batch: &mut Batch, canvas: &mut Canvas, world: &World, style: &Style) -> Result<Light> {
        let up = style.up.normalize_or(DVec3::Y);
        let sun = glam::DQuat::from_rotation_arc(DVec3::Y, up) * DVec3::new(-0.5, 0.78, 0.42).normalize();
        let made_for = (world.revision(), sun);
        if style.shadows && canvas.shadow.as_ref().is_none_or(|shadow| shadow.made_for != made_for) {
            // A ground is usually locked, and far larger than what stands on it.
            let movable = world
                .iter()
                .filter(|(_, item)| !item.locked)
                .map(|(number, _)| world.bounds_of(number));
            let bounds = Some(movable.fold(Bounds::EMPTY, Bounds::union))
                .filter(|bounds| !bounds.is_empty())
                .unwrap_or(world.bvh().bounds());
            let camera = Camera {
                projection: Projection::Orthographic { height: 1.0 },
                ..Camera::new(sun, DVec3::ZERO)
            };
            let camera = camera.framing(&bounds, UVec2::ONE);
            let view = camera.view(UVec2::splat(SHADOW_SIZE))?;
            let view = view.with_depth(
                DepthRange::Reversed,
                view.near,
                2.0 * camera.eye.distance(camera.target),
            );
            let targets = [canvas.shadow_map.sized(batch, view.rect.max, DEPTH)?];
            self.draw_scene(
                batch,
                world,
                &Pass::new(world, &view, Output::Depth, &targets),
                |item| is_solid(item) && !item.primitives.is_wide(),
            )?;
            batch.transition(&targets, None, READABLE);
            canvas.shadow = Some(match canvas.shadow.take() {
                Some(shadow) => Shadow {
                    made_for,
                    view,
                    ..shadow
                },
                None => {
                    let (linear, border) = (vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_BORDER);
                    let info = vk::SamplerCreateInfo::default()
                        .mag_filter(linear)
                        .min_filter(linear)
                        .address_mode_u(border)
                        .address_mode_v(border);
                    let sampler = Owned::new(
                        &batch.device,
                        &info.compare_enable(true).compare_op(vk::CompareOp::GREATER_OR_EQUAL),
                    )?;
                    let bindings = Bindings::new(
                        &batch.device,
                        &[Binding::Image(targets[0].view), Binding::Sampler(sampler.raw)],
                    )?;
                    Shadow {
                        made_for,
                        view,
                        bindings,
                        _sampler: sampler,
                    }
                }
            });
        }
        Ok(Light {
            sun,
            up,
            shadow: canvas
                .shadow
                .as_ref()
                .filter(|_| style.shadows)
                .map(|shadow| (shadow.bindings.raw, shadow.view)),
        })
    }
}
