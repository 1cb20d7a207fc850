//! The renderer, and one pass over a scene.

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DMat4, DVec3, UVec2, Vec2, Vec4};

use super::chunk::CHUNK;
use super::cull::SLABS;
use super::draws::arrange;
use super::occlusion::Occluders;
use super::pipelines::{DEPTH, IDS, Output, Pipelines};
use super::store::Store;
use super::textures::Textures;
use super::{Culler, Run};
use crate::error::Result;
use crate::geometry::{PixelRect, Plane, View};
use crate::gpu::{Attachment, Batch, Buffer, Device, Image, Memory, Queue};
use crate::scene::{Item, Scene};

/// The view that a scene is drawn with: reversed depth, which for parallel rays needs a far plane.
pub(crate) fn depth_view(scene: &Scene, view: &View) -> View {
    if view.perspective {
        return view.with_reversed_depth(view.near, view.far);
    }
    // Depth is linear here, so its precision follows the range. Only the part of the scene's box that is in sight
    // counts, which for a vast floor is little of it. On each axis, a corner's ray is the last to leave the box.
    let (bounds, low, high) = (scene.bounds(), view.rect.min.as_dvec2(), view.rect.max.as_dvec2());
    let exits = [low, high, low.with_x(high.x), high.with_x(low.x)].map(|corner| {
        let ray = view.ray(corner);
        let exits = ((bounds.min - ray.origin) / ray.direction).max((bounds.max - ray.origin) / ray.direction);
        DVec3::select(ray.direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, exits)
    });
    let deepest = view.footprint(&view.lens_from(&DAffine3::IDENTITY), &bounds).far;
    let deepest = deepest.min(exits.into_iter().fold(DVec3::MIN, DVec3::max).min_element());
    let range = (deepest - view.near).max(view.pixel_pitch).max(1e-6 * view.near.abs());
    view.with_reversed_depth(view.near, view.far.min(view.near + 1.01 * range))
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Light {
    pub sun: DVec3,
    pub up: DVec3,
    /// The shadow map, and the view that it was drawn with.
    pub shadow: Option<(vk::DescriptorSet, View)>,
}

#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub view: &'a View,
    pub sections: &'a [Plane],
    pub output: Output,
    /// The colour attachments, then depth.
    pub targets: &'a [Attachment],
    pub area: PixelRect,
    /// How many of its pixels make one of the picture's, on each axis.
    pub zoom: u32,
    pub light: Light,
}

/// `Frame` in common.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    clip: Vec4,
    principal: Vec2,
    depth: Vec2,
    rect: Vec4,
    perspective: u32,
    ink: [f32; 3],
    offset_from_lens: [Vec4; 3],
    lens_from_offset: [Vec4; 3],
    sections: [Vec4; 6],
    shadow_from_lens: [Vec4; 3],
    sun: Vec4,
    up: Vec4,
}

impl<'a> Pass<'a> {
    pub fn new(scene: &'a Scene, view: &'a View, output: Output, targets: &'a [Attachment]) -> Self {
        Self { view, sections: scene.sections(), output, targets, area: view.rect, zoom: 1, light: Light::default() }
    }

    fn frame(&self) -> Frame {
        let (view, low, high) = (self.view, self.view.rect.min.as_dvec2(), self.view.rect.max.as_dvec2());
        let (scale, shift) = (2.0 / (high - low), (2.0 * view.principal - low - high) / (high - low));
        let columns = |matrix: DMat3| [0, 1, 2].map(|column| matrix.col(column).as_vec3().extend(0.0));
        let section = |plane: &Plane| {
            (view.lens_plane(plane).normal.extend(plane.height(view.eye)) / plane.normal.length()).as_vec4()
        };
        let shadow_from_lens = self.light.shadow.map_or(DMat4::ZERO, |(_, sun)| {
            let stretch = sun.rect.size().as_dvec2().recip().extend(sun.depth_scale);
            let map_from_lens =
                DAffine3::from_mat3_translation(DMat3::from_diagonal(stretch), DVec3::new(0.5, 0.5, sun.depth_offset));
            DMat4::from(
                map_from_lens * sun.lens_from(&DAffine3::from_mat3_translation(view.offset_from_lens, view.eye)),
            )
        });
        // A wireframe is drawn about two pixels nearer, so that its own surface does not hide it.
        let is_wire = self.output == Output::Wireframe;
        let lift = f64::from(u8::from(is_wire)) * 2.0 * view.pixel_pitch * view.depth_scale;
        let depth = if view.perspective {
            [view.depth_offset, view.depth_scale + lift]
        } else {
            [view.depth_offset - lift, view.depth_scale]
        };
        Frame {
            clip: glam::dvec4(scale.x, scale.y, shift.x, shift.y).as_vec4(),
            principal: view.principal.as_vec2(),
            depth: glam::DVec2::from(depth).as_vec2(),
            rect: glam::dvec4(low.x, low.y, high.x, high.y).as_vec4(),
            perspective: view.perspective.into(),
            ink: [u8::from(is_wire).into(); 3],
            offset_from_lens: columns(view.offset_from_lens),
            lens_from_offset: columns(view.lens_from_offset),
            sections: std::array::from_fn(|index| self.sections.get(index).map_or(Vec4::W, section)),
            shadow_from_lens: [0, 1, 2].map(|row| shadow_from_lens.row(row).as_vec4()),
            sun: self.light.sun.extend(self.light.shadow.map_or(0.0, |(_, sun)| sun.pixel_pitch)).as_vec4(),
            up: self.light.up.as_vec3().extend(0.0),
        }
    }
}

/// An image that is made anew when its size changes.
#[derive(Default)]
pub(super) struct Target(pub Option<Image>);

impl Target {
    pub fn sized(&mut self, batch: &mut Batch, size: UVec2, format: vk::Format) -> Result<Attachment> {
        let image = match self.0.take_if(|image| image.size == size) {
            Some(image) => image,
            None => Image::target(&batch.device, size, format)?,
        };
        self.0.take().into_iter().for_each(|old| batch.keep(old));
        Ok(self.0.insert(image).raw)
    }
}

/// An id attachment with its depth buffer.
#[derive(Default)]
pub(crate) struct IdImages {
    pub(super) ids: Target,
    pub(super) depth: Target,
}

impl IdImages {
    pub(super) fn sized(&mut self, batch: &mut Batch, view: &View) -> Result<[Attachment; 2]> {
        Ok([self.ids.sized(batch, view.rect.max, IDS)?, self.depth.sized(batch, view.rect.max, DEPTH)?])
    }
}

pub(crate) struct Renderer {
    pub queue: Queue,
    pub(super) pipelines: Pipelines,
    pub(super) store: Store,
    pub(super) textures: Textures,
    /// From this many primitives on, reading depth back between slabs costs less than drawing what is hidden.
    pub heavy: u64,
    /// False only to show that culling changes nothing.
    pub culls: bool,
    /// A software driver keeps all that a render pass draws until that ends, so there a pass ends at this many.
    pass_size: usize,
    depths: Option<Buffer>,
}

impl Renderer {
    pub fn new(device: &Arc<Device>, family: u32, software: bool) -> Result<Self> {
        Ok(Self {
            queue: Queue::new(device.clone(), family),
            pipelines: Pipelines::new(device)?,
            store: Store::default(),
            textures: Textures::default(),
            heavy: if software { 50_000 } else { 200_000_000 },
            culls: true,
            pass_size: if software { 120_000 } else { usize::MAX },
            depths: None,
        })
    }

    /// Forgets all uploads, since a batch that failed may have held some.
    pub fn reset(&mut self) {
        self.queue.device.drain();
        (self.store, self.textures, self.depths) = Default::default();
    }

    fn is_heavy(&self, scene: &Scene) -> bool {
        scene.index.primitives >= self.heavy
    }

    /// The walk for a region of the id image.
    pub fn culler<'a>(&self, scene: &'a Scene, view: &'a View, area: PixelRect) -> Culler<'a> {
        Culler::new(scene, view, Some(area), self.is_heavy(scene), 1).of_scene(|item| item.pickable)
    }

    /// Whether a cluster can be drawn without an upload, which costs as much as ten picks.
    pub fn is_ready(&self, run: &Run) -> bool {
        run.exact || self.store.has(&run.item.primitives, run.slots.start / CHUNK)
    }

    /// Draws runs into a region of the id image, which is left ready to be copied. It never waits.
    pub fn draw_region(
        &mut self,
        batch: &mut Batch,
        images: &mut IdImages,
        (scene, view): (&Scene, &View),
        area: PixelRect,
        runs: Vec<Run>,
    ) -> Result<vk::Image> {
        let targets = images.sized(batch, view)?;
        batch.transition(&targets, Some(Layout::UNDEFINED), None);
        self.draw_runs(batch, &Pass { area, ..Pass::new(scene, view, Output::Ids, &targets) }, runs, true)?;
        batch.transition(&targets[..1], None, Some(Layout::TRANSFER_SRC_OPTIMAL));
        Ok(targets[0].image)
    }

    pub(super) fn draw_runs(&mut self, batch: &mut Batch, pass: &Pass, runs: Vec<Run>, mut clear: bool) -> Result<()> {
        let (pieces, frame) = (arrange(runs, pass), batch.write(&[pass.frame()])?);
        let (layout, shadow) = (self.pipelines.scene_layout.raw, pass.light.shadow.map(|(set, _)| set));
        let mut rest = &pieces[..];
        while clear || !rest.is_empty() {
            let mut primitives = 0;
            let fills = |piece: &Run| {
                primitives += piece.slots.len();
                primitives >= self.pass_size
            };
            let count = rest.iter().position(fills).map_or(rest.len(), |last| last + 1);
            let draws = self.prepare(batch, pass, rest.split_off(..count).unwrap_or_default())?;
            if !clear {
                batch.transition(&[], None, None);
            }
            batch.pass(pass.targets, pass.view.rect, pass.area, std::mem::take(&mut clear), || {
                draws.record(batch, layout, frame, shadow)
            });
        }
        Ok(())
    }

    /// Clears the targets and draws the items that are `wanted`. A heavy scene is drawn slab by slab, and this waits
    /// between slabs for the depth that culls the next.
    pub(super) fn draw_scene(
        &mut self,
        batch: &mut Batch,
        scene: &Scene,
        pass: &Pass,
        wanted: fn(&Item) -> bool,
    ) -> Result<()> {
        /// Reading depth back costs about as much as one primitive for so many pixels.
        const PIXELS_A_PRIMITIVE: usize = 64;
        let heavy = self.is_heavy(scene);
        let mut culler =
            Culler::new(scene, pass.view, self.culls.then_some(pass.area), heavy, pass.zoom).of_scene(wanted);
        batch.transition(pass.targets, Some(Layout::UNDEFINED), None);
        let (mut occluders, mut runs, mut clear) = (None, Vec::new(), true);
        for slab in (0..SLABS - 1).filter(|_| heavy && self.culls).collect::<Vec<_>>() {
            runs.append(&mut culler.up_to(slab, occluders.as_ref()));
            if runs.iter().map(|run| run.slots.len()).sum::<usize>() * PIXELS_A_PRIMITIVE >= pass.area.area() {
                self.draw_runs(batch, pass, std::mem::take(&mut runs), std::mem::take(&mut clear))?;
                occluders = Some(self.read_depth(batch, pass)?);
            }
        }
        runs.append(&mut culler.up_to(SLABS, occluders.as_ref()));
        self.draw_runs(batch, pass, runs, clear)
    }

    fn read_depth(&mut self, batch: &mut Batch, pass: &Pass) -> Result<Occluders> {
        let (depth, count) = (&pass.targets[pass.targets.len() - 1..], pass.area.area());
        let buffer = match self.depths.take().filter(|buffer| buffer.size >= 4 * count as u64) {
            Some(buffer) => buffer,
            None => Buffer::new(&batch.device, 4 * count as u64, Memory::Download)?,
        };
        let buffer = self.depths.insert(buffer);
        batch.transition(depth, None, Some(Layout::TRANSFER_SRC_OPTIMAL));
        batch.download(depth[0], pass.area, buffer);
        batch.transition(depth, Some(Layout::TRANSFER_SRC_OPTIMAL), None);
        let finished = std::mem::replace(batch, self.queue.begin()?);
        let serial = self.queue.submit(finished, None)?;
        self.queue.wait(serial)?;
        Ok(Occluders::new(pass.area, buffer.read(count)))
    }
}
