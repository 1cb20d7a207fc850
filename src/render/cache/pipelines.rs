//! The shader variants, and their pipelines, each made when it is first needed.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Descriptor, Format, VertexInputRate as Rate};
use rustc_hash::FxHashMap;

use super::shaders::{stages, word};
use crate::error::Result;
use crate::gpu::{Device, Owned, PipelineSpec, VertexBuffer};

pub(crate) const IDS: Format = Format::R32G32B32A32_UINT;
pub(crate) const COLOR: Format = Format::R8G8B8A8_SRGB;
pub(crate) const DEPTH: Format = Format::D32_SFLOAT;

/// The descriptor sets of the scene's layout, which are the `@group`s of its shaders.
pub(crate) const FRAME_SET: u32 = 0;
pub(crate) const ROWS_SET: u32 = 1;
pub(crate) const TEXTURE_SET: u32 = 2;
pub(crate) const SHADOW_SET: u32 = 3;
/// The size of the largest push constant, which is a texture's UV transform.
const PUSH_CONSTANT_BYTES: u32 = 32;

const VEC2: Format = Format::R32G32_SFLOAT;
const VEC3: Format = Format::R32G32B32_SFLOAT;
const VEC4: Format = Format::R32G32B32A32_SFLOAT;

// The location, format and offset of each attribute of `Record`, `Vertex`, `Analytic` and a panel's vertex.
#[rustfmt::skip]
const RECORD: &[(u32, Format, u32)] = &[
    (0, VEC4, 0), (1, VEC4, 16), (2, VEC4, 32), (3, VEC4, 48), (4, Format::R32G32_UINT, 64), (5, VEC2, 72),
    (6, VEC3, 80), (7, VEC3, 96), (8, VEC3, 112),
];
#[rustfmt::skip]
const VERTEX: &[(u32, Format, u32)] = &[
    (9, VEC3, 0), (10, Format::R32_UINT, 12), (11, Format::R8G8B8A8_SNORM, 16), (12, VEC2, 20), (13, Format::R8G8B8A8_UNORM, 28),
];
#[rustfmt::skip]
const ANALYTIC: &[(u32, Format, u32)] = &[
    (0, VEC4, 0), (1, VEC4, 16), (2, VEC4, 32), (3, VEC4, 48), (4, VEC4, 64), (5, VEC4, 80), (6, VEC4, 96), (7, IDS, 112), (8, VEC4, 128),
];

const FLAT: &[(u32, Format, u32)] = &[(0, VEC2, 0), (1, VEC2, 8), (2, Format::R8G8B8A8_UNORM, 16)];

const RICH_RECORDS: VertexBuffer = VertexBuffer {
    stride: 128,
    rate: Rate::INSTANCE,
    attributes: RECORD,
};
/// The per-instance records without their normal matrix.
const RECORDS: VertexBuffer = VertexBuffer {
    attributes: RECORD.split_at(6).0,
    ..RICH_RECORDS
};
const RICH_VERTICES: VertexBuffer = VertexBuffer {
    stride: 32,
    rate: Rate::VERTEX,
    attributes: VERTEX,
};
/// Vertices that have only a position and a slot.
const PLAIN_VERTICES: VertexBuffer = VertexBuffer {
    stride: 16,
    rate: Rate::VERTEX,
    attributes: VERTEX.split_at(2).0,
};
const ANALYTICS: VertexBuffer = VertexBuffer {
    stride: 144,
    rate: Rate::INSTANCE,
    attributes: ANALYTIC,
};
const FLAT_VERTICES: VertexBuffer = VertexBuffer {
    stride: 20,
    rate: Rate::VERTEX,
    attributes: FLAT,
};

/// Which shader draws a primitive. That also decides how its data reaches the vertex stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Shader {
    /// Triangles that have only positions.
    Plain,
    /// Triangles with normals, UVs and colours.
    Rich,
    /// Uniformly scaled spheres, read from their f32 rows on the device.
    Sphere,
    /// Spheres under any transform, prepared on the CPU in f64 for one view.
    Ellipsoid,
    /// Capsules, prepared on the CPU as ellipsoids are.
    Capsule,
    /// Lines and points, whose width is in pixels.
    Wide,
}

impl Shader {
    /// Whether the shader draws real triangles. The other shaders draw a quad, and find the shape in it per fragment.
    pub fn is_triangles(self) -> bool {
        matches!(self, Self::Plain | Self::Rich)
    }

    fn word(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Rich => "rich",
            Self::Sphere => "sphere",
            Self::Ellipsoid => "ellipsoid",
            Self::Capsule => "capsule",
            Self::Wide => "wide",
        }
    }

    fn buffers(self) -> &'static [VertexBuffer] {
        match self {
            Self::Plain => &[RECORDS, PLAIN_VERTICES],
            Self::Rich => &[RICH_RECORDS, RICH_VERTICES],
            Self::Sphere | Self::Wide => &[RECORDS],
            Self::Ellipsoid | Self::Capsule => &[ANALYTICS],
        }
    }
}

/// What a pass writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    Ids,
    Depth,
    Color,
    /// Ids and colour.
    Both,
    /// Transparent colour, blended over the target.
    Glass,
    /// The edges of triangles, blended over the target.
    Wireframe,
    /// Lines that lie on a surface, in the ink of a wireframe.
    Ink,
}

impl Output {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ids => "ids",
            Self::Depth => "depth",
            Self::Color | Self::Glass | Self::Wireframe | Self::Ink => "color",
            Self::Both => "both",
        }
    }

    pub fn is_inked(self) -> bool {
        matches!(self, Self::Wireframe | Self::Ink)
    }

    pub fn colors(self) -> &'static [Format] {
        match self {
            Self::Ids => &[IDS],
            Self::Depth => &[],
            Self::Color | Self::Glass | Self::Wireframe | Self::Ink => &[COLOR],
            Self::Both => &[IDS, COLOR],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub kind: Shader,
    pub output: Output,
    pub shadow: bool,
    /// Whether section planes or an alpha test may discard fragments. Such a variant loses early depth testing.
    pub cut: bool,
}

/// A 2D pipeline that draws over the picture after the scene has been drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Finish {
    /// composite.wgsl. `source` is the variant word for what is shown, and the two flags turn the outlines on.
    Composite {
        source: &'static str,
        hover: bool,
        selection: bool,
    },
    Relief {
        occlusion: bool,
        points: bool,
    },
    Flat,
}

pub(crate) struct Pipelines {
    device: Arc<Device>,
    pub scene_layout: Owned<vk::PipelineLayout>,
    pub composite_layout: Owned<vk::PipelineLayout>,
    _sets: [Owned<vk::DescriptorSetLayout>; 3],
    scene: FxHashMap<Variant, Owned<vk::Pipeline>>,
    finish: FxHashMap<(Finish, Format), Owned<vk::Pipeline>>,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let buffers = Owned::of(
            device,
            &[Descriptor::UNIFORM_BUFFER_DYNAMIC, Descriptor::STORAGE_BUFFER],
        )?;
        let texture = Owned::of(device, &[Descriptor::SAMPLED_IMAGE, Descriptor::SAMPLER])?;
        let images = Owned::of(device, &[Descriptor::SAMPLED_IMAGE; 3])?;
        let constants = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::VERTEX,
            offset: 0,
            size: PUSH_CONSTANT_BYTES,
        }];
        let layout = |sets: &[_]| {
            Owned::new(
                device,
                &vk::PipelineLayoutCreateInfo::default()
                    .set_layouts(sets)
                    .push_constant_ranges(&constants),
            )
        };
        Ok(Self {
            device: device.clone(),
            scene_layout: layout(&[buffers.raw, buffers.raw, texture.raw, texture.raw])?,
            composite_layout: layout(&[buffers.raw, images.raw])?,
            _sets: [buffers, texture, images],
            scene: FxHashMap::default(),
            finish: FxHashMap::default(),
        })
    }

    pub fn scene(&mut self, variant: Variant) -> Result<vk::Pipeline> {
        if let Some(pipeline) = self.scene.get(&variant) {
            return Ok(pipeline.raw);
        }
        let words = [
            variant.kind.word(),
            variant.output.word(),
            word("shadow", variant.shadow),
            word("cut", variant.cut),
        ];
        let spec = PipelineSpec {
            layout: self.scene_layout.raw,
            stages: stages(&words),
            buffers: variant.kind.buffers(),
            colors: variant.output.colors(),
            depth: true,
            blend: matches!(variant.output, Output::Glass | Output::Wireframe | Output::Ink),
            wireframe: variant.output == Output::Wireframe,
        };
        Ok(self.scene.entry(variant).or_insert(spec.build(&self.device)?).raw)
    }

    pub fn finish(&mut self, finish: Finish, format: Format) -> Result<vk::Pipeline> {
        if let Some(pipeline) = self.finish.get(&(finish, format)) {
            return Ok(pipeline.raw);
        }
        let spec = match finish {
            Finish::Composite {
                source,
                hover,
                selection,
            } => PipelineSpec {
                layout: self.composite_layout.raw,
                stages: stages(&["composite", source, word("hover", hover), word("selection", selection)]),
                buffers: &[],
                colors: &[format],
                depth: false,
                blend: false,
                wireframe: false,
            },
            Finish::Relief { occlusion, points } => PipelineSpec {
                layout: self.composite_layout.raw,
                stages: stages(&["relief", word("occlusion", occlusion), word("points", points)]),
                buffers: &[],
                colors: &[format],
                depth: false,
                blend: true,
                wireframe: false,
            },
            Finish::Flat => PipelineSpec {
                layout: self.scene_layout.raw,
                stages: stages(&["flat"]),
                buffers: &[FLAT_VERTICES],
                colors: &[format],
                depth: false,
                blend: true,
                wireframe: false,
            },
        };
        let pipeline = spec.build(&self.device)?;
        Ok(self.finish.entry((finish, format)).or_insert(pipeline).raw)
    }
}
