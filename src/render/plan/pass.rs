//! The description of one pass over a scene: its view, targets and light, and the uniforms that follow from them.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec2, Vec4};

use super::cull::{Culler, Scope};
use crate::geometry::{DepthRange, PixelRect, Plane, View};
use crate::gpu::{Attachment, Load, RenderPass};
use crate::render::cache::pipelines::Output;
use crate::scene::World;

/// A wireframe is drawn about this many pixels nearer, so that its own surface does not hide it.
const WIREFRAME_LIFT: f64 = 2.0;

/// The view that a scene is drawn with: `view`, with a depth range that is chosen for precision.
///
/// An f32 is most precise near 0. The range is chosen so that the depth error grows in proportion to the distance. A
/// surface's depth is then resolved to about a ten-millionth of itself, however far away anything else is. In
/// perspective the buffer holds 1/depth, so 0 is far (reversed Z). In an orthographic view it holds the depth itself,
/// so 0 is near.
pub(crate) fn depth_view(world: &World, view: &View) -> View {
    if view.perspective {
        return view.with_depth(DepthRange::Reversed, view.near, view.far);
    }
    let everything = view.footprint(&view.view_from(&DAffine3::IDENTITY), &world.bvh().bounds());
    // Depth is most precise at the near plane, so don't let that plane lie needlessly far behind the eye.
    let near = view.near.max(2.0 * everything.near.min(-view.pixel_pitch));
    let length = (everything.far - near).max(near.abs()).max(view.pixel_pitch);
    let far = view.far.min(near + 2.0 * length);
    view.with_depth(DepthRange::Standard, if near < far { near } else { view.near }, far)
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Light {
    pub sun: DVec3,
    pub up: DVec3,
    pub shadow: Option<ShadowMap>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct ShadowMap {
    pub bindings: vk::DescriptorSet,
    /// The view from the sun that the shadow map was drawn with.
    pub view: View,
}

impl ShadowMap {
    /// The transform from `view`'s view space to the shadow map's texture coordinates and stored depth.
    fn map_from_view(&self, view: &View) -> DMat4 {
        let sun = &self.view;
        let scale = sun.rect.size().as_dvec2().recip().extend(sun.depth_scale);
        let shift = DVec3::new(0.5, 0.5, sun.depth_offset);
        let map_from_sun = DAffine3::from_mat3_translation(DMat3::from_diagonal(scale), shift);
        let world_from_view = DAffine3::from_mat3_translation(view.offset_from_view, view.eye);
        DMat4::from(map_from_sun * sun.view_from(&world_from_view))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub view: &'a View,
    pub sections: &'a [Plane],
    pub output: Output,
    /// The colour attachments, then depth.
    pub targets: &'a [Attachment],
    pub area: PixelRect,
    /// The pixel of the view that maps to pixel (0, 0) of the targets. So a small region needs only small targets.
    pub origin: UVec2,
    /// The supersampling factor: how many pixels of this pass cover one pixel of the picture, on each axis.
    pub zoom: u32,
    pub light: Light,
}

/// The uniforms of a pass. They match `Frame` in common.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Frame {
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

    /// Makes a culler for this pass's view and area.
    pub fn culler(&self, world: &'a World, scope: Scope) -> Culler<'a> {
        Culler::new(world, self.view, self.area, scope, self.zoom)
    }

    pub fn render_pass(&self, load: Load) -> RenderPass<'_> {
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

    pub fn frame(&self) -> Frame {
        let view = self.view;
        let origin = self.origin.as_dvec2();
        let low = view.rect.min.as_dvec2();
        let high = view.rect.max.as_dvec2();
        let clip_scale = 2.0 / (high - low);
        let clip_shift = (2.0 * view.principal - low - high) / (high - low);
        let shadow = self.light.shadow.as_ref();
        let shadow_from_view = shadow.map_or(DMat4::ZERO, |shadow| shadow.map_from_view(view));
        let shadow_texel_size = shadow.map_or(0.0, |shadow| shadow.view.pixel_pitch);
        let ink = if self.output.is_inked() { 1.0 } else { 0.0 };
        Frame {
            clip: DVec4::from((clip_scale, clip_shift)).as_vec4(),
            principal: (view.principal - origin).as_vec2(),
            depth: self.depth_mapping().as_vec2(),
            rect: DVec4::from((low - origin, high - origin)).as_vec4(),
            perspective: view.perspective.into(),
            ink: [ink; 3],
            offset_from_view: padded_columns(view.offset_from_view),
            view_from_offset: padded_columns(view.view_from_offset),
            sections: std::array::from_fn(|index| self.section(index)),
            shadow_from_view: [0, 1, 2].map(|row| shadow_from_view.row(row).as_vec4()),
            sun: self.light.sun.extend(shadow_texel_size).as_vec4(),
            up: self.light.up.as_vec3().extend(0.0),
        }
    }

    /// The offset and the scale of stored depths.
    fn depth_mapping(&self) -> DVec2 {
        let view = self.view;
        let pixels = if self.output.is_inked() { WIREFRAME_LIFT } else { 0.0 };
        let lift = pixels * view.pixel_pitch * view.depth_scale;
        if view.perspective {
            DVec2::new(view.depth_offset, view.depth_scale + lift)
        } else {
            DVec2::new(view.depth_offset - lift, view.depth_scale)
        }
    }

    /// A section plane's equation in view space. For an index past the last plane, it is an equation that cuts nothing.
    fn section(&self, index: usize) -> Vec4 {
        let Some(plane) = self.sections.get(index) else {
            return Vec4::W;
        };
        let normal = self.view.plane_in_view_space(plane).normal;
        let equation = normal.extend(plane.height(self.view.eye));
        (equation / plane.normal.length()).as_vec4()
    }
}

/// A matrix's columns, each padded to four floats, which is how a shader lays out a `mat3x3f`.
fn padded_columns(matrix: DMat3) -> [Vec4; 3] {
    [0, 1, 2].map(|column| matrix.col(column).as_vec3().extend(0.0))
}
