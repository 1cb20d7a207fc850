//! Graphics and compute pipelines. Graphics pipelines use dynamic rendering, and their viewport, scissor, cull mode and
//! depth comparison are dynamic state.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::handle::Owned;
use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) struct VertexBuffer {
    pub stride: u32,
    pub rate: vk::VertexInputRate,
    /// The location, format and offset of each attribute.
    pub attributes: &'static [(u32, vk::Format, u32)],
}

pub(crate) struct PipelineSpec<'a> {
    pub layout: vk::PipelineLayout,
    /// The vertex and the fragment stage's SPIR-V.
    pub stages: &'a [&'a [u32]],
    pub buffers: &'a [VertexBuffer],
    pub colors: &'a [vk::Format],
    /// Whether depth is tested.
    pub depth: bool,
    /// Whether to blend with premultiplied alpha. Blending also turns off depth writes.
    pub blend: bool,
    pub wireframe: bool,
}

/// A pipeline for a shader whose entry point is named `compute`.
pub(crate) fn compute_pipeline(
    device: &Arc<Device>,
    layout: vk::PipelineLayout,
    code: &[u32],
) -> Result<Owned<vk::Pipeline>> {
    let module = Owned::<vk::ShaderModule>::new(device, &vk::ShaderModuleCreateInfo::default().code(code))?;
    let stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::COMPUTE)
        .module(module.raw)
        .name(c"compute");
    Owned::compute(
        device,
        &vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout),
    )
}

impl PipelineSpec<'_> {
    pub fn build(&self, device: &Arc<Device>) -> Result<Owned<vk::Pipeline>> {
        let module = |code| Owned::<vk::ShaderModule>::new(device, &vk::ShaderModuleCreateInfo::default().code(code));
        let modules = [module(self.stages[0])?, module(self.stages[1])?];
        let stage = |stage, module, name| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(module)
                .name(name)
        };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, modules[0].raw, c"vertex"),
            stage(vk::ShaderStageFlags::FRAGMENT, modules[1].raw, c"fragment"),
        ];

        let bindings = self.vertex_bindings();
        let attributes = self.vertex_attributes();
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(1)
            .scissor_count(1);

        let mode = if self.wireframe {
            vk::PolygonMode::LINE
        } else {
            vk::PolygonMode::FILL
        };
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(mode)
            .line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);

        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth)
            .depth_write_enable(self.depth && !self.blend);
        let blends = vec![self.blend_state(); self.colors.len()];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        let states = [
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
            vk::DynamicState::DEPTH_COMPARE_OP,
        ];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&states);
        let depth_format = if self.depth {
            vk::Format::D32_SFLOAT
        } else {
            vk::Format::UNDEFINED
        };
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(self.colors)
            .depth_attachment_format(depth_format);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut formats);
        Owned::new(device, &info)
    }

    fn vertex_bindings(&self) -> Vec<vk::VertexInputBindingDescription> {
        let mut bindings = Vec::new();
        for (binding, buffer) in (0..).zip(self.buffers) {
            bindings.push(vk::VertexInputBindingDescription {
                binding,
                stride: buffer.stride,
                input_rate: buffer.rate,
            });
        }
        bindings
    }

    fn vertex_attributes(&self) -> Vec<vk::VertexInputAttributeDescription> {
        let mut attributes = Vec::new();
        for (binding, buffer) in (0..).zip(self.buffers) {
            for &(location, format, offset) in buffer.attributes {
                attributes.push(vk::VertexInputAttributeDescription {
                    location,
                    binding,
                    format,
                    offset,
                });
            }
        }
        attributes
    }

    fn blend_state(&self) -> vk::PipelineColorBlendAttachmentState {
        vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(self.blend)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA)
    }
}
