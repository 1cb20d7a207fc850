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
use super::{Cluster, Culler};
use crate::error::Result;
use crate::geometry::{DepthRange, PixelRect, Plane, View};
use crate::gpu::{Attachment, Batch, Buffer, Device, Image, Load, Memory, Queue, RenderPass};
use crate::scene::{Item, World};

/// The view that a scene is drawn with.
///
/// An f32 is finest near 0, and either range is laid so that this spends the precision in proportion to the distance.
/// A surface's depth is then resolved to about a ten-millionth of itself, however far away anything else is. In
/// perspective the buffer holds 1/depth, so 0 is far. For parallel rays it holds depth itself, so 0 is near.
pub(crate) fn depth_view(world: &World, view: &View) -> View {
    if view.perspective {
        return view.with_depth(DepthRange::Reversed, view.near, view.far);
    }
    let everything = view.footprint(&view.view_from(&DAffine3::IDENTITY), &world.bvh().bounds());
    // A near plane far behind the eye would take the fine end with it.
    let near = view.near.max(2.0 * everything.near.min(-view.pixel_pitch));
    let length = (everything.far - near).max(near.abs()).max(view.pixel_pitch);
    let far = view.far.min(near + 2.0 * length);
    view.with_depth(DepthRange::Standard, if near < far { near } else { view.near }, far)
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
    /// The pixel of the view that lands on the targets' first. A small region needs only small targets.
    pub origin: UVec2,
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
    offset_from_view: [Vec4; 3],
    view_from_offset: [Vec4; 3],
    sections: [Vec4; 6],
    shadow_from_view: [Vec4; 3],
    sun: Vec4,
    up: Vec4,
}

impl<'a> Pass<'a> {
    pub fn new(world: &'a World, view: &'a View, output: Output, targets: &'a [Attachment]) -> Self {
        Self {
            view,
            sections: world.sections(),
            output,
            targets,
            area: view.rect,
            origin: UVec2::ZERO,
            zoom: 1,
            light: Light::default(),
        }
    }

    fn render_pass(&self, load: Load) -> RenderPass<'_> {
        RenderPass {
            attachments: self.targets,
            area: PixelRect {
                min: self.area.min - self.origin,
                max: self.area.max - self.origin,
            },
            viewport_origin: self.view.rect.min.as_ivec2() - self.origin.as_ivec2(),
            viewport_size: self.view.rect.size(),
            load,
            depth_range: self.view.depth_range(),
        }
    }

    fn frame(&self) -> Frame {
        let origin = self.origin.as_dvec2();
        let (view, low, high) = (self.view, self.view.rect.min.as_dvec2(), self.view.rect.max.as_dvec2());
        let (scale, shift) = (2.0 / (high - low), (2.0 * view.principal - low - high) / (high - low));
        let columns = |matrix: DMat3| [0, 1, 2].map(|column| matrix.col(column).as_vec3().extend(0.0));
        let section = |plane: &Plane| {
            (view.plane_in_view_space(plane).normal.extend(plane.height(view.eye)) / plane.normal.length()).as_vec4()
        };
        let shadow_from_view = self.light.shadow.map_or(DMat4::ZERO, |(_, sun)| {
            let stretch = sun.rect.size().as_dvec2().recip().extend(sun.depth_scale);
            let map_from_view =
                DAffine3::from_mat3_translation(DMat3::from_diagonal(stretch), DVec3::new(0.5, 0.5, sun.depth_offset));
            DMat4::from(
                map_from_view * sun.view_from(&DAffine3::from_mat3_translation(view.offset_from_view, view.eye)),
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
            principal: (view.principal - origin).as_vec2(),
            depth: glam::DVec2::from(depth).as_vec2(),
            rect: glam::DVec4::from((low - origin, high - origin)).as_vec4(),
            perspective: view.perspective.into(),
            ink: [u8::from(is_wire).into(); 3],
            offset_from_view: columns(view.offset_from_view),
            view_from_offset: columns(view.view_from_offset),
            sections: std::array::from_fn(|index| self.sections.get(index).map_or(Vec4::W, section)),
            shadow_from_view: [0, 1, 2].map(|row| shadow_from_view.row(row).as_vec4()),
            sun: self
                .light
                .sun
                .extend(self.light.shadow.map_or(0.0, |(_, sun)| sun.pixel_pitch))
                .as_vec4(),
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
    pub(super) fn sized(&mut self, batch: &mut Batch, size: UVec2) -> Result<[Attachment; 2]> {
        Ok([self.ids.sized(batch, size, IDS)?, self.depth.sized(batch, size, DEPTH)?])
    }

    /// The same with at least this size, so that regions of several sizes share one pair of images.
    fn with_room_for(&mut self, batch: &mut Batch, size: UVec2) -> Result<[Attachment; 2]> {
        let size_so_far = self.ids.0.as_ref().map_or(UVec2::ZERO, |image| image.size);
        self.sized(batch, size.max(size_so_far))
    }

    /// The id image, if one was drawn.
    pub fn ids(&self) -> Option<Attachment> {
        self.ids.0.as_ref().map(|image| image.raw)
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

    fn is_heavy(&self, world: &World) -> bool {
        world.primitive_count() >= self.heavy
    }

    /// The walk for a region of the id image.
    pub fn culler<'a>(&self, world: &'a World, view: &'a View, area: PixelRect) -> Culler<'a> {
        Culler::new(world, view, Some(area), self.is_heavy(world), 1).of_scene(|item| item.pickable)
    }

    /// Whether a cluster can be drawn without an upload, which costs as much as ten picks.
    pub fn is_ready(&self, cluster: &Cluster) -> bool {
        cluster.exact || self.store.has(&cluster.item.primitives, cluster.slots.start / CHUNK)
    }

    /// Draws clusters into the corner of the id image, as a region of the view shows them, and leaves that ready to be
    /// copied. It never waits.
    pub fn draw_region(
        &mut self,
        batch: &mut Batch,
        images: &mut IdImages,
        world: &World,
        view: &View,
        area: PixelRect,
        clusters: Vec<Cluster>,
    ) -> Result<Attachment> {
        // The viewport is as large as the view, though the images are not.
        batch.device.require_size(view.rect.max)?;
        let targets @ [ids, _] = images.with_room_for(batch, area.size())?;
        batch.transition(&targets, Some(Layout::UNDEFINED), None);
        let pass = Pass {
            area,
            origin: area.min,
            ..Pass::new(world, view, Output::Ids, &targets)
        };
        self.draw_clusters(batch, &pass, clusters, Load::Clear)?;
        batch.transition(&[ids], None, Some(Layout::TRANSFER_SRC_OPTIMAL));
        Ok(ids)
    }

    pub(super) fn draw_clusters(
        &mut self,
        batch: &mut Batch,
        pass: &Pass,
        clusters: Vec<Cluster>,
        mut load: Load,
    ) -> Result<()> {
        let (pieces, frame) = (arrange(clusters, pass), batch.write(&[pass.frame()])?);
        let (layout, shadow) = (self.pipelines.scene_layout.raw, pass.light.shadow.map(|(set, _)| set));
        let mut rest = &pieces[..];
        while load == Load::Clear || !rest.is_empty() {
            let mut primitives = 0;
            let fills = |piece: &Cluster| {
                primitives += piece.slots.len();
                primitives >= self.pass_size
            };
            let count = rest.iter().position(fills).map_or(rest.len(), |last| last + 1);
            let draws = self.prepare(batch, pass, rest.split_off(..count).unwrap_or_default())?;
            if load == Load::Keep {
                batch.transition(&[], None, None);
            }
            batch.pass(&pass.render_pass(load), || draws.record(batch, layout, frame, shadow));
            load = Load::Keep;
        }
        Ok(())
    }

    /// Clears the targets and draws the items that are `wanted`. A heavy scene is drawn slab by slab, and this waits
    /// between slabs for the depth that culls the next.
    pub(super) fn draw_scene(
        &mut self,
        batch: &mut Batch,
        world: &World,
        pass: &Pass,
        wanted: fn(&Item) -> bool,
    ) -> Result<()> {
        /// Reading depth back costs about as much as one primitive for so many pixels.
        const PIXELS_A_PRIMITIVE: usize = 64;
        let heavy = self.is_heavy(world);
        let mut culler =
            Culler::new(world, pass.view, self.culls.then_some(pass.area), heavy, pass.zoom).of_scene(wanted);
        batch.transition(pass.targets, Some(Layout::UNDEFINED), None);
        let (mut occluders, mut clusters, mut load) = (None, Vec::new(), Load::Clear);
        for slab in (0..SLABS - 1).filter(|_| heavy && self.culls).collect::<Vec<_>>() {
            clusters.append(&mut culler.up_to(slab, occluders.as_ref()));
            if clusters.iter().map(|cluster| cluster.slots.len()).sum::<usize>() * PIXELS_A_PRIMITIVE
                >= pass.area.area()
            {
                self.draw_clusters(batch, pass, std::mem::take(&mut clusters), load)?;
                load = Load::Keep;
                occluders = Some(self.read_depth(batch, pass)?);
            }
        }
        clusters.append(&mut culler.up_to(SLABS, occluders.as_ref()));
        self.draw_clusters(batch, pass, clusters, load)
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
        Ok(Occluders::new(pass.area, buffer.read(count), pass.view.depth_range()))
    }
}
