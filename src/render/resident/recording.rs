//! Records the commands of a GPU-culled pass. Everything that can fail is done beforehand, so nothing here can.

use ash::vk::{self, PipelineBindPoint as BindPoint};
use glam::UVec2;

use super::programs::STEP_STAGES;
use super::rounds::Round;
use super::rows::Command;
use super::step::Step;
use super::tables::Tables;
use crate::gpu::{Batch, Buffer, Load, Span, Usage};
use crate::render::cache::pipelines::{ROWS_SET, SHADOW_SET};
use crate::render::draw::binder::{Binder, State};
use crate::render::draw::draws::QUAD_INDICES;
use crate::render::plan::pass::Pass;

/// These three constants must match cull.wgsl, pyramid.wgsl and tables.wgsl.
const CULL_WORKGROUP: u32 = 64;
const PYRAMID_WORKGROUP: u32 = 8;
const PYRAMID_LEVELS: u32 = 3;

/// The width and height, in cells, of each level of the depth pyramid for an image of this size.
pub(super) fn pyramid_levels(image: UVec2) -> impl Iterator<Item = UVec2> {
    (1..=PYRAMID_LEVELS).map(move |level| image.map(|side| side.div_ceil(4u32.pow(level))))
}

pub(super) fn visibility_bytes(image: UVec2) -> u64 {
    u64::from(image.x) * u64::from(image.y) * size_of::<u64>() as u64
}

/// The compute rasteriser's part of a pass.
pub(super) struct Rasteriser<'a> {
    pub visibility: &'a Buffer,
    /// For each of `Outline::sources`, the pipeline of each of a queue's dispatches that is in use.
    pub rasters: Vec<Vec<vk::Pipeline>>,
    /// The resolve pipeline of each source.
    pub resolves: Vec<vk::Pipeline>,
}

/// Everything that is needed to record one pass. Every Vulkan object that it refers to must outlive the batch.
pub(super) struct Recording<'a> {
    pub batch: &'a Batch,
    pub pass: &'a Pass<'a>,
    pub tables: &'a Tables,
    pub step: Step,
    pub frame: Span,
    /// `scene_layout` is the layout of the ordinary draw pipelines, and `layout` is that of this module's pipelines.
    pub scene_layout: vk::PipelineLayout,
    pub layout: vk::PipelineLayout,
    pub table_set: vk::DescriptorSet,
    pub depth_set: vk::DescriptorSet,
    pub cull: vk::Pipeline,
    pub pyramid_base: vk::Pipeline,
    pub pyramid_above: vk::Pipeline,
    /// The state to bind for each draw call, in the order of `Outline::calls`.
    pub states: Vec<State>,
    pub rasteriser: Option<Rasteriser<'a>>,
}

impl Recording<'_> {
    /// Records all rounds of the pass. The targets must be in their attachment layouts, and are left in them.
    pub fn record(&self, rounds: &[Round], mut load: Load) {
        let batch = self.batch;
        if let Some(rasteriser) = &self.rasteriser {
            batch.clear(rasteriser.visibility, visibility_bytes(self.pass.view.rect.max));
        }
        self.bind_sets(BindPoint::COMPUTE, self.frame.bindings, Some(self.depth_set));
        for (index, &round) in rounds.iter().enumerate() {
            let step = self.step.in_round(index, round);
            if index == 0 {
                self.reset_commands(self.tables.outline.source_command(self.tables.outline.sources.len()));
                batch.barrier();
            } else {
                self.build_pyramid(step);
            }
            self.cull(step);
            batch.barrier();
            if let Some(rasteriser) = &self.rasteriser {
                self.rasterise(rasteriser, step);
            }
            let resolves = self.rasteriser.as_ref().filter(|_| round == Round::Rest);
            if resolves.is_some() {
                batch.barrier();
            }
            batch.pass(&self.pass.render_pass(load), || {
                self.draw_indirectly();
                if let Some(rasteriser) = resolves {
                    self.resolve(rasteriser, step);
                }
            });
            load = Load::Keep;
        }
    }

    /// Resets the first `count` commands to their blank state, with no instances.
    fn reset_commands(&self, count: u32) {
        let region = vk::BufferCopy::default().size(offset_of(count.max(1)));
        self.batch
            .copy(self.tables.blank_commands.raw(), self.tables.commands.raw(), &[region]);
    }

    /// Builds the depth pyramid. Also resets the draws and dispatches for the next round, which saves a barrier. The
    /// sources' rectangles are not reset, because they accumulate over all rounds.
    fn build_pyramid(&self, step: Step) {
        let batch = self.batch;
        let depth = &self.pass.targets[self.pass.targets.len() - 1..];
        batch.transition(depth, Usage::Attachment, Usage::Sampled);
        self.reset_commands(self.tables.outline.source_command(0));
        for (level, cells) in (0..).zip(pyramid_levels(self.pass.view.rect.max)) {
            match level {
                0 => self.bind_pipeline(BindPoint::COMPUTE, self.pyramid_base),
                1 => self.bind_pipeline(BindPoint::COMPUTE, self.pyramid_above),
                _ => {}
            }
            let mut step = step;
            step.level = level;
            self.dispatch(step, cells.map(|count| count.div_ceil(PYRAMID_WORKGROUP)));
            if level + 1 < PYRAMID_LEVELS {
                batch.barrier();
            }
        }
        batch.transition(depth, Usage::Sampled, Usage::Attachment);
    }

    fn cull(&self, step: Step) {
        self.bind_pipeline(BindPoint::COMPUTE, self.cull);
        let workgroups = self.tables.outline.instance_count.div_ceil(CULL_WORKGROUP);
        self.dispatch(step, UVec2::new(workgroups, 1));
    }

    fn rasterise(&self, rasteriser: &Rasteriser, mut step: Step) {
        let outline = &self.tables.outline;
        let device = &self.batch.device.raw;
        let commands = self.tables.commands.raw();
        for (index, queue) in outline.queues.iter().enumerate() {
            self.bind_page(BindPoint::COMPUTE, outline.sources[queue.source].page);
            for (command, &pipeline) in (outline.queue_command(index)..).zip(&rasteriser.rasters[queue.source]) {
                self.bind_pipeline(BindPoint::COMPUTE, pipeline);
                step.command = command;
                self.push(step);
                // SAFETY: everything that the recording refers to outlives the batch. A queue has no more instances
                // than a dispatch may have workgroups.
                unsafe { device.cmd_dispatch_indirect(self.batch.command(), commands, offset_of(command)) };
            }
        }
    }

    fn draw_indirectly(&self) {
        let device = &self.batch.device.raw;
        let records = Span {
            buffer: self.tables.records.raw(),
            ..Span::default()
        };
        let mut binder = Binder::new(self.batch, self.scene_layout, self.frame, self.shadow_set(), records);
        for (call, state) in self.tables.outline.calls.iter().zip(&self.states) {
            binder.bind(state);
            let buffer = self.tables.commands.raw();
            let offset = offset_of(call.commands.start);
            let count = call.commands.len() as u32;
            // SAFETY: the batch is inside a pass. Each draw's ranges fit its page, and its instances fit its records.
            unsafe { device.cmd_draw_indexed_indirect(self.batch.command(), buffer, offset, count, Command::BYTES) };
        }
    }

    fn resolve(&self, rasteriser: &Rasteriser, mut step: Step) {
        let outline = &self.tables.outline;
        let device = &self.batch.device.raw;
        for (index, source) in outline.sources.iter().enumerate() {
            self.bind_pipeline(BindPoint::GRAPHICS, rasteriser.resolves[index]);
            self.bind_sets(BindPoint::GRAPHICS, source.page.bindings, self.shadow_set());
            step.command = outline.source_command(index);
            self.push(step);
            // SAFETY: the batch is inside a pass.
            unsafe {
                device.cmd_set_cull_mode(self.batch.command(), vk::CullModeFlags::NONE);
                device.cmd_draw(self.batch.command(), QUAD_INDICES, 1, 0, 0);
            }
        }
    }

    fn shadow_set(&self) -> Option<vk::DescriptorSet> {
        self.pass.light.shadow.map(|shadow| shadow.bindings)
    }

    fn dispatch(&self, step: Step, workgroups: UVec2) {
        self.push(step);
        // SAFETY: a `Recording`'s objects outlive the batch. Each shader checks that its invocation is in range.
        unsafe {
            self.batch
                .device
                .raw
                .cmd_dispatch(self.batch.command(), workgroups.x, workgroups.y, 1)
        };
    }

    fn push(&self, step: Step) {
        let device = &self.batch.device.raw;
        // SAFETY: the layout's push constant range has room for a `Step`.
        unsafe {
            device.cmd_push_constants(
                self.batch.command(),
                self.layout,
                STEP_STAGES,
                0,
                bytemuck::bytes_of(&step),
            )
        };
    }

    fn bind_pipeline(&self, point: BindPoint, pipeline: vk::Pipeline) {
        // SAFETY: a `Recording`'s objects outlive the batch.
        unsafe {
            self.batch
                .device
                .raw
                .cmd_bind_pipeline(self.batch.command(), point, pipeline)
        };
    }

    fn bind_sets(&self, point: BindPoint, page: vk::DescriptorSet, image: Option<vk::DescriptorSet>) {
        let all = [self.frame.bindings, page, self.table_set, image.unwrap_or_default()];
        let sets = if image.is_some() {
            &all[..]
        } else {
            &all[..SHADOW_SET as usize]
        };
        let offsets = [self.frame.offset as u32, 0];
        let device = &self.batch.device.raw;
        // SAFETY: a `Recording`'s objects outlive the batch.
        unsafe { device.cmd_bind_descriptor_sets(self.batch.command(), point, self.layout, 0, sets, &offsets) };
    }

    fn bind_page(&self, point: BindPoint, page: Span) {
        let device = &self.batch.device.raw;
        // SAFETY: a `Recording`'s objects outlive the batch.
        unsafe {
            device.cmd_bind_descriptor_sets(
                self.batch.command(),
                point,
                self.layout,
                ROWS_SET,
                &[page.bindings],
                &[0],
            )
        };
    }
}

/// The byte offset of a command in the buffer of commands.
fn offset_of(command: u32) -> u64 {
    u64::from(command) * u64::from(Command::BYTES)
}
