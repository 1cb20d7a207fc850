//! The images of a whole frame: ids, the shadow map, colour and the selection's mask.
//!
//! Ids and colour are drawn in one pass if they show the same items at the same size. Otherwise each has its own pass.

use glam::DVec3;

use super::relief::Relief;
use super::shadow::{Shadows, daylight};
use crate::error::Result;
use crate::geometry::{DepthRange, View};
use crate::gpu::{Attachment, Batch, Load, Usage};
use crate::render::cache::pipelines::{COLOR, DEPTH, Output};
use crate::render::plan::cull::Scope;
use crate::render::plan::pass::Pass;
use crate::render::plan::wanted::Wanted;
use crate::render::renderer::Renderer;
use crate::render::target::{IdImages, Target};
use crate::scene::{Item, ItemId, World};

/// The largest width or height of the anti-aliased colour image, which bounds its memory. Anti-aliasing draws colour at
/// twice the size, and is skipped if that would exceed this.
const MAX_ANTIALIASED_SIZE: u32 = 8192;

/// How a picture is shaded. No setting changes the id image, so none changes a pick.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// Whether the sun casts shadows. On by default.
    pub shadows: bool,
    /// Whether to anti-alias, by averaging four samples for each pixel's colour. On by default.
    pub antialias: bool,
    /// Whether the edges of triangles are drawn over them, if the device supports that. Off by default.
    pub wireframe: bool,
    /// Whether lines are drawn between objects and at creases. Off by default.
    pub edges: bool,
    /// Whether hollows are darkened by ambient occlusion. Off by default.
    pub occlusion: bool,
    /// Whether points get eye-dome lighting, which shades them by the depths around them. Off by default.
    pub eye_dome: bool,
    /// The direction towards the sky, which orients the lighting. +Y by default.
    pub up: DVec3,
}

impl Style {
    /// Sets whether the sun casts shadows.
    #[must_use]
    pub fn shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }

    /// Sets whether to anti-alias, with four samples for each pixel.
    #[must_use]
    pub fn antialias(self, antialias: bool) -> Self {
        Self { antialias, ..self }
    }

    /// Sets whether the edges of triangles are drawn.
    #[must_use]
    pub fn wireframe(self, wireframe: bool) -> Self {
        Self { wireframe, ..self }
    }

    /// Sets whether lines are drawn between objects and at creases.
    #[must_use]
    pub fn edges(self, edges: bool) -> Self {
        Self { edges, ..self }
    }

    /// Sets whether hollows are darkened by ambient occlusion.
    #[must_use]
    pub fn occlusion(self, occlusion: bool) -> Self {
        Self { occlusion, ..self }
    }

    /// Sets whether points get eye-dome lighting, which shades them by the depths around them.
    #[must_use]
    pub fn eye_dome(self, eye_dome: bool) -> Self {
        Self { eye_dome, ..self }
    }

    /// Sets the direction towards the sky, which orients the lighting.
    #[must_use]
    pub fn up(self, up: impl Into<DVec3>) -> Self {
        Self { up: up.into(), ..self }
    }
}

impl Default for Style {
    fn default() -> Self {
        Self {
            shadows: true,
            antialias: true,
            wireframe: false,
            edges: false,
            occlusion: false,
            eye_dome: false,
            up: DVec3::Y,
        }
    }
}

/// Whether the canvas's id image already shows the world and the view.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ids {
    Drawn,
    Stale,
}

/// The images of one frame. Each is left ready for sampling once it is drawn.
#[derive(Default)]
pub(crate) struct Canvas {
    pub(crate) images: IdImages,
    pub(crate) color: Target,
    color_depth: Target,
    pub(crate) selection: Target,
    /// The depth range that the selection mask was drawn with, or `None` if nothing is selected.
    pub(super) selection_range: Option<DepthRange>,
    shadows: Shadows,
    pub(crate) picture: Target,
}

impl Canvas {
    pub fn has_color(&self) -> bool {
        self.color.image.is_some()
    }

    #[cfg(test)]
    pub fn selection(&self) -> Option<Attachment> {
        self.selection.image.as_ref().map(|image| image.raw)
    }

    /// The id image, if one was drawn.
    pub fn ids(&self) -> Option<Attachment> {
        self.images.ids()
    }
}

impl Renderer {
    /// Draws the whole id image. `view` comes from [`depth_view`](crate::render::depth_view).
    pub fn draw_ids(&mut self, batch: &mut Batch, images: &mut IdImages, world: &World, view: &View) -> Result<()> {
        self.store.sweep(batch);
        self.textures.sweep(batch);
        let targets = images.sized(batch, view.rect.max)?;
        let pass = Pass::new(world, view, Output::Ids, &targets);
        self.draw_scene(batch, world, &pass, Wanted::Pickable)?;
        batch.transition(&targets, Usage::Attachment, Usage::Sampled);
        Ok(())
    }

    /// Draws the colour image. Also draws the id image, unless `ids` says that it is up to date.
    pub fn draw_color(
        &mut self,
        batch: &mut Batch,
        canvas: &mut Canvas,
        world: &World,
        view: &View,
        style: &Style,
        ids: Ids,
    ) -> Result<()> {
        let mut light = daylight(style.up);
        if style.shadows {
            light.shadow = Some(canvas.shadows.map(self, batch, world, light.sun)?);
        }
        let max_size = batch.device.max_image_size().min(MAX_ANTIALIASED_SIZE);
        let fits_twice = view.rect.max.max_element() <= max_size / 2;
        let zoom = if style.antialias && fits_twice { 2 } else { 1 };
        let wireframe = style.wireframe && batch.device.features.wireframe;
        let color = canvas.color.sized(batch, view.rect.max * zoom, COLOR)?;

        let counts = world.counts();
        let has_ids = ids == Ids::Drawn;
        let has_face_edges = style.edges && counts.items_with_face_edges > 0;
        let is_inked = wireframe || has_face_edges;
        let one_pass_does_both =
            !has_ids && zoom == 1 && !is_inked && counts.glass_items == 0 && counts.unpickable_items == 0;
        if one_pass_does_both {
            self.store.sweep(batch);
            self.textures.sweep(batch);
            let [id_image, depth] = canvas.images.sized(batch, view.rect.max)?;
            let targets = [id_image, color, depth];
            let pass = Pass {
                light,
                ..Pass::new(world, view, Output::Both, &targets)
            };
            self.draw_scene(batch, world, &pass, Wanted::All)?;
            batch.transition(&targets, Usage::Attachment, Usage::Sampled);
            return self.add_relief(batch, [color, id_image], world, view, style, zoom);
        }

        if !has_ids {
            self.draw_ids(batch, &mut canvas.images, world, view)?;
        }
        let magnified = view.magnified(zoom);
        let depth = canvas.color_depth.sized(batch, view.rect.max * zoom, DEPTH)?;
        let targets = [color, depth];
        let solids = Pass {
            light,
            zoom,
            ..Pass::new(world, &magnified, Output::Color, &targets)
        };
        self.draw_scene(batch, world, &solids, Wanted::Solids)?;
        let glass = Pass {
            output: Output::Glass,
            ..solids
        };
        if counts.glass_items > 0 {
            self.draw_over(batch, world, &glass, Wanted::Glass)?;
        }
        if wireframe {
            let edges = Pass {
                output: Output::Wireframe,
                ..solids
            };
            self.draw_over(batch, world, &edges, Wanted::Meshes)?;
        }
        if has_face_edges {
            let ink = Pass {
                output: Output::Ink,
                ..solids
            };
            let lines: Vec<_> = world
                .iter()
                .filter_map(|(id, item)| Some((id, item.face_edges()?)))
                .collect();
            let mut clusters = ink
                .culler(world, Scope::EachOnce)
                .of_items(lines.iter().map(|(id, item)| (*id, item)));
            self.draw_clusters(batch, &ink, clusters.rest(), Load::Keep)?;
        }
        batch.transition(&[color], Usage::Attachment, Usage::Sampled);
        match canvas.ids() {
            Some(id_image) => self.add_relief(batch, [color, id_image], world, view, style, zoom),
            None => Ok(()),
        }
    }

    /// Runs the relief pass, if the style or a section cap needs it. `images` are the colour image and the id image.
    fn add_relief(
        &mut self,
        batch: &mut Batch,
        images: [Attachment; 2],
        world: &World,
        view: &View,
        style: &Style,
        zoom: u32,
    ) -> Result<()> {
        let counts = world.counts();
        // Skip the pass if an opaque item is missing from the id image: the relief of what is behind that item would
        // show through it.
        let ids_show_all = counts.unpickable_opaque_items == 0;
        let relief = Relief {
            lines: style.edges,
            occlusion: style.occlusion,
            eye_dome: style.eye_dome,
            has_wide: world.half_width() > 0.0,
            zoom,
        };
        let has_effect = relief.lines || relief.occlusion || (relief.eye_dome && relief.has_wide) || counts.caps > 0;
        if has_effect && ids_show_all {
            self.draw_relief(batch, images, view, relief)?;
        }
        Ok(())
    }

    /// Draws the items that are `wanted` over what the targets hold.
    fn draw_over(&mut self, batch: &mut Batch, world: &World, pass: &Pass, wanted: Wanted) -> Result<()> {
        let clusters = pass.culler(world, Scope::EachOnce).of_scene(wanted).rest();
        self.draw_clusters(batch, pass, clusters, Load::Keep)
    }

    /// Draws the depth of these items into the selection mask, including the parts that other items hide.
    pub fn draw_selection(
        &mut self,
        batch: &mut Batch,
        canvas: &mut Canvas,
        world: &World,
        view: &View,
        items: &[(ItemId, Item)],
    ) -> Result<()> {
        if items.is_empty() {
            canvas.selection_range = None;
            return Ok(());
        }
        canvas.selection_range = Some(view.depth_range());
        let targets = [canvas.selection.sized(batch, view.rect.max, DEPTH)?];
        let pass = Pass::new(world, view, Output::Depth, &targets);
        self.draw_items(batch, world, &pass, items)?;
        batch.transition(&targets, Usage::Attachment, Usage::Sampled);
        Ok(())
    }
}
