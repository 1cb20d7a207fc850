//! The pipelines that read the tables. They share one layout, and each is made when it is first needed.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Descriptor, ShaderStageFlags as Stages};
use rustc_hash::FxHashMap;

use super::layout::Fine;
use super::step::Step;
use crate::error::Result;
use crate::gpu::{Device, Owned, PipelineSpec, compute_pipeline};
use crate::render::cache::pipelines::Output;
use crate::render::cache::shaders::{stages, word};

/// How many storage buffers `@group(2)` has.
pub(super) const TABLE_BINDINGS: usize = 9;
/// The shader stages that can read the [`Step`] push constants.
pub(super) const STEP_STAGES: Stages =
    Stages::from_raw(Stages::COMPUTE.as_raw() | Stages::VERTEX.as_raw() | Stages::FRAGMENT.as_raw());

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    Cull,
    /// Builds the depth pyramid's first level from the depth attachment, and optionally also the visibility buffer.
    PyramidBase {
        reads_visibility: bool,
    },
    PyramidAbove,
    Raster {
        shape: Fine,
        cut: bool,
    },
    RasterSlivers {
        cut: bool,
    },
    Resolve {
        shape: Fine,
        output: Output,
        shadow: bool,
    },
}

impl Program {
    fn words(self) -> Vec<&'static str> {
        match self {
            Self::Cull => vec!["cull"],
            Self::PyramidBase { reads_visibility: true } => vec!["pyramid", "base", "visibility"],
            Self::PyramidBase {
                reads_visibility: false,
            } => vec!["pyramid", "base", "attachment"],
            Self::PyramidAbove => vec!["pyramid", "upper"],
            Self::Raster {
                shape: Fine::Points,
                cut,
            } => vec!["raster", "points", word("cut", cut)],
            Self::Raster { cut, .. } => vec!["raster", "triangles", word("cut", cut)],
            Self::RasterSlivers { cut } => vec!["raster", "slivers", word("cut", cut)],
            Self::Resolve { shape, output, shadow } => {
                let shape = match shape {
                    Fine::PlainTriangles => "plain_triangles",
                    Fine::RichTriangles => "rich_triangles",
                    Fine::Points => "points",
                };
                vec!["resolve", shape, output.word(), word("shadow", shadow)]
            }
        }
    }
}

pub(super) struct Programs {
    device: Arc<Device>,
    /// The shared pipeline layout. Its four sets are the frame's uniforms, a page of geometry, the tables, and an image
    /// with a sampler, which is the depth buffer or the shadow map.
    pub layout: Owned<vk::PipelineLayout>,
    _sets: [Owned<vk::DescriptorSetLayout>; 3],
    /// The depth buffer is read without a sampler, but its descriptor set's layout requires one.
    pub unused_sampler: Owned<vk::Sampler>,
    pipelines: FxHashMap<Program, Owned<vk::Pipeline>>,
}

impl Programs {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let buffers = Owned::of(
            device,
            &[Descriptor::UNIFORM_BUFFER_DYNAMIC, Descriptor::STORAGE_BUFFER],
        )?;
        let tables = Owned::of(device, &[Descriptor::STORAGE_BUFFER; TABLE_BINDINGS])?;
        let image = Owned::of(device, &[Descriptor::SAMPLED_IMAGE, Descriptor::SAMPLER])?;
        let sets = [buffers.raw, buffers.raw, tables.raw, image.raw];
        let constants = [vk::PushConstantRange::default()
            .stage_flags(STEP_STAGES)
            .size(size_of::<Step>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&constants);
        Ok(Self {
            device: device.clone(),
            layout: Owned::new(device, &info)?,
            _sets: [buffers, tables, image],
            unused_sampler: Owned::new(device, &vk::SamplerCreateInfo::default())?,
            pipelines: FxHashMap::default(),
        })
    }

    pub fn pipeline(&mut self, program: Program) -> Result<vk::Pipeline> {
        if let Some(pipeline) = self.pipelines.get(&program) {
            return Ok(pipeline.raw);
        }
        let stages = stages(&program.words());
        let pipeline = if let Program::Resolve { output, .. } = program {
            let spec = PipelineSpec {
                layout: self.layout.raw,
                stages,
                buffers: &[],
                colors: output.colors(),
                depth: true,
                blend: false,
                wireframe: false,
            };
            spec.build(&self.device)?
        } else {
            compute_pipeline(&self.device, self.layout.raw, stages[0])?
        };
        Ok(self.pipelines.entry(program).or_insert(pipeline).raw)
    }
}
