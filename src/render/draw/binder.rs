//! The state that a draw call needs, and a `Binder` that binds only what changes from one call to the next.

use ash::vk;

use crate::gpu::{Batch, Span};
use crate::render::cache::pipelines::{FRAME_SET, ROWS_SET, SHADOW_SET, TEXTURE_SET};

/// The vertex buffer bindings.
const PER_INSTANCE: u32 = 0;
const PER_VERTEX: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct BoundTexture {
    pub set: vk::DescriptorSet,
    /// The UV transform, as the two rows of four floats that triangle.wgsl reads.
    pub texture_from_uv: [f32; 8],
}

/// An index buffer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Indices {
    span: Span,
    index_type: vk::IndexType,
}

impl Indices {
    pub fn of_triangles(span: Span) -> Self {
        Self {
            span,
            index_type: vk::IndexType::UINT16,
        }
    }

    /// The index buffer for quads, which has 32-bit indices. With 16 bits, a chunk's last vertex would have index
    /// 0xFFFF, which Metal always treats as a primitive restart.
    pub fn of_quads(span: Span) -> Self {
        Self {
            span,
            index_type: vk::IndexType::UINT32,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct State {
    pub pipeline: vk::Pipeline,
    pub cull: vk::CullModeFlags,
    /// Per-instance ellipsoid data, which is bound instead of the items' records.
    pub analytics: Option<Span>,
    pub vertices: Option<Span>,
    pub rows: Option<vk::DescriptorSet>,
    pub indices: Option<Indices>,
    pub texture: Option<BoundTexture>,
}

/// Binds draw state, and skips what is already bound. Use it only inside a render pass. Every handle that it is given
/// must outlive the batch.
pub(crate) struct Binder<'a> {
    batch: &'a Batch,
    layout: vk::PipelineLayout,
    records: Span,
    bound: State,
}

impl<'a> Binder<'a> {
    /// Binds what all the calls of a pass share.
    pub fn new(
        batch: &'a Batch,
        layout: vk::PipelineLayout,
        frame: Span,
        shadow: Option<vk::DescriptorSet>,
        records: Span,
    ) -> Self {
        let binder = Self {
            batch,
            layout,
            records,
            bound: State::default(),
        };
        binder.bind_set(FRAME_SET, frame.bindings, &[frame.offset as u32]);
        if let Some(shadow) = shadow {
            binder.bind_set(SHADOW_SET, shadow, &[]);
        }
        binder
    }

    pub fn bind(&mut self, state: &State) {
        let batch = self.batch;
        let device = &batch.device.raw;
        let bound = std::mem::replace(&mut self.bound, *state);
        let is_new_pipeline = state.pipeline != bound.pipeline;
        if is_new_pipeline {
            // SAFETY: `Binder` is used inside a render pass, with handles that outlive the batch.
            unsafe { device.cmd_bind_pipeline(batch.command(), vk::PipelineBindPoint::GRAPHICS, state.pipeline) };
        }
        if is_new_pipeline || state.cull != bound.cull {
            // SAFETY: `Binder` is used inside a render pass.
            unsafe { device.cmd_set_cull_mode(batch.command(), state.cull) };
        }
        if is_new_pipeline || state.analytics != bound.analytics {
            self.bind_vertices(PER_INSTANCE, state.analytics.unwrap_or(self.records));
        }
        if state.vertices != bound.vertices
            && let Some(vertices) = state.vertices
        {
            self.bind_vertices(PER_VERTEX, vertices);
        }
        if state.rows != bound.rows
            && let Some(rows) = state.rows
        {
            self.bind_set(ROWS_SET, rows, &[0]);
        }
        if state.texture != bound.texture
            && let Some(texture) = state.texture
        {
            self.bind_set(TEXTURE_SET, texture.set, &[]);
            let transform = bytemuck::bytes_of(&texture.texture_from_uv);
            // SAFETY: `Binder` is used inside a render pass, with handles that outlive the batch.
            unsafe {
                device.cmd_push_constants(batch.command(), self.layout, vk::ShaderStageFlags::VERTEX, 0, transform)
            };
        }
        if state.indices != bound.indices
            && let Some(Indices { span, index_type }) = state.indices
        {
            // SAFETY: `Binder` is used inside a render pass, with handles that outlive the batch.
            unsafe { device.cmd_bind_index_buffer(batch.command(), span.buffer, span.offset, index_type) };
        }
    }

    fn bind_set(&self, number: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        let device = &self.batch.device.raw;
        // SAFETY: `Binder` is used inside a render pass, with handles that outlive the batch.
        unsafe { device.cmd_bind_descriptor_sets(self.batch.command(), graphics, self.layout, number, &[set], offsets) }
    }

    fn bind_vertices(&self, binding: u32, span: Span) {
        let device = &self.batch.device.raw;
        // SAFETY: `Binder` is used inside a render pass, with handles that outlive the batch.
        unsafe { device.cmd_bind_vertex_buffers(self.batch.command(), binding, &[span.buffer], &[span.offset]) }
    }
}
