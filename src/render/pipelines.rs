//! The shader variants, and their pipelines, each made when it is first needed.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Slot, Format, VertexInputRate as Rate};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::gpu::{Device, Owned, PipelineSpec, VertexBuffer};

pub(super) const IDS: Format = Format::R32G32B32A32_UINT;
pub(super) const COLOR: Format = Format::R8G8B8A8_SRGB;
pub(super) const DEPTH: Format = Format::D32_SFLOAT;

/// Each variant's words and its two stages, from build.rs.
static SHADERS: &[([&str; 4], [&[u32]; 2])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

const VEC2: Format = Format::R32G32_SFLOAT;
const VEC3: Format = Format::R32G32B32_SFLOAT;
const VEC4: Format = Format::R32G32B32A32_SFLOAT;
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
const QUADRIC: &[(u32, Format, u32)] = &[
    (0, VEC4, 0), (1, VEC4, 16), (2, VEC4, 32), (3, VEC4, 48), (4, VEC4, 64), (5, VEC4, 80), (6, VEC4, 96), (7, IDS, 112), (8, VEC4, 128),
];

const FLAT: &[(u32, Format, u32)] = &[(0, VEC2, 0), (1, VEC2, 8), (2, Format::R8G8B8A8_UNORM, 16)];

/// How primitives reach the vertex stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Kind {
    Plain,
    Rich,
    Sphere,
    Quadric,
    Wide,
}

/// What a pass writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Output {
    Ids,
    Depth,
    Color,
    Both,
    Glass,
    Wireframe,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub kind: Kind,
    pub output: Output,
    pub shadow: bool,
    /// Whether section planes or alpha may discard fragments, which costs early depth tests.
    pub cut: bool,
}

/// What draws into the final picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Finish {
    /// With a word of composite.wgsl for what is shown, and the outlines.
    Composite {
        source: &'static str,
        hover: bool,
        selection: bool,
    },
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the viewer has panels"))]
    Flat,
}

pub(super) struct Pipelines {
    device: Arc<Device>,
    pub scene_layout: Owned<vk::PipelineLayout>,
    pub composite_layout: Owned<vk::PipelineLayout>,
    _sets: [Owned<vk::DescriptorSetLayout>; 3],
    scene: FxHashMap<Variant, Owned<vk::Pipeline>>,
    finish: FxHashMap<(Finish, Format), Owned<vk::Pipeline>>,
}

fn word(word: &str, holds: bool) -> &str {
    if holds { word } else { "" }
}

fn stages(words: [&str; 4]) -> [&'static [u32]; 2] {
    SHADERS
        .iter()
        .find(|(its, _)| *its == words)
        .expect("build.rs compiles every variant")
        .1
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let buffers = Owned::of(device, &[Slot::UNIFORM_BUFFER_DYNAMIC, Slot::STORAGE_BUFFER])?;
        let (texture, images) = (
            Owned::of(device, &[Slot::SAMPLED_IMAGE, Slot::SAMPLER])?,
            Owned::of(device, &[Slot::SAMPLED_IMAGE; 3])?,
        );
        let constants = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::VERTEX,
            offset: 0,
            size: 32,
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
        let record = |count| VertexBuffer {
            stride: 128,
            rate: Rate::INSTANCE,
            attributes: &RECORD[..count],
        };
        let vertex = |stride, count| VertexBuffer {
            stride,
            rate: Rate::VERTEX,
            attributes: &VERTEX[..count],
        };
        let (kind, buffers) = match variant.kind {
            Kind::Plain => ("plain", vec![record(6), vertex(16, 2)]),
            Kind::Rich => ("rich", vec![record(9), vertex(32, 5)]),
            Kind::Sphere => ("sphere", vec![record(6)]),
            Kind::Wide => ("wide", vec![record(6)]),
            Kind::Quadric => (
                "quadric",
                vec![VertexBuffer {
                    stride: 144,
                    rate: Rate::INSTANCE,
                    attributes: QUADRIC,
                }],
            ),
        };
        let (output, colors): (_, &[_]) = match variant.output {
            Output::Ids => ("ids", &[IDS]),
            Output::Depth => ("depth", &[]),
            Output::Color | Output::Glass | Output::Wireframe => ("color", &[COLOR]),
            Output::Both => ("both", &[IDS, COLOR]),
        };
        let spec = PipelineSpec {
            layout: self.scene_layout.raw,
            stages: stages([kind, output, word("shadow", variant.shadow), word("cut", variant.cut)]),
            buffers: &buffers,
            colors,
            depth: true,
            blend: matches!(variant.output, Output::Glass | Output::Wireframe),
            wireframe: variant.output == Output::Wireframe,
        };
        Ok(self.scene.entry(variant).or_insert(spec.build(&self.device)?).raw)
    }

    pub fn finish(&mut self, finish: Finish, format: Format) -> Result<vk::Pipeline> {
        if let Some(pipeline) = self.finish.get(&(finish, format)) {
            return Ok(pipeline.raw);
        }
        let (words, layout, buffers, blend): (_, _, &[_], _) = match finish {
            Finish::Composite {
                source,
                hover,
                selection,
            } => {
                let words = ["composite", source, word("hover", hover), word("selection", selection)];
                (words, self.composite_layout.raw, &[], false)
            }
            Finish::Flat => (
                ["flat", "", "", ""],
                self.scene_layout.raw,
                &[VertexBuffer {
                    stride: 20,
                    rate: Rate::VERTEX,
                    attributes: FLAT,
                }],
                true,
            ),
        };
        let spec = PipelineSpec {
            layout,
            stages: stages(words),
            buffers,
            colors: &[format],
            depth: false,
            blend,
            wireframe: false,
        };
        Ok(self
            .finish
            .entry((finish, format))
            .or_insert(spec.build(&self.device)?)
            .raw)
    }
}
