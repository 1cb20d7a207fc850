//! Turns clusters into draw calls.
//!
//! Uploads can't be recorded inside a render pass, so there are two steps: [`Preparer::prepare`] uploads all that the
//! clusters need and lists their calls, and [`Draws::record`] records the list.

use std::ops::Range;

use ash::vk;
use glam::DAffine2;

use super::binder::{Binder, BoundTexture, Indices, State};
use super::record::Record;
use super::{analytic, exact};
use crate::error::Result;
use crate::geometry::View;
use crate::gpu::{Batch, Span};
use crate::render::cache::chunk::CHUNK;
use crate::render::cache::pipelines::{Output, Pipelines, Shader, Variant};
use crate::render::cache::store::{Quads, Store, UNIT};
use crate::render::cache::textures::Textures;
use crate::render::plan::arrange::kind;
use crate::render::plan::cull::Cluster;
use crate::render::plan::pass::Pass;
use crate::scene::{Alpha, Item};

pub(crate) const QUAD_VERTICES: u32 = 4;
pub(crate) const QUAD_INDICES: u32 = 6;

#[derive(Debug, Clone)]
struct Draw {
    state: State,
    /// The range of indices to draw, or of vertices if the state has no index buffer.
    elements: Range<u32>,
    base_vertex: i32,
    instances: Range<u32>,
}

impl Draw {
    fn is_empty(&self) -> bool {
        self.elements.is_empty() || self.instances.is_empty()
    }

    /// Whether `next` draws the same geometry for the instances right after this call's, so that the two can be merged.
    fn is_continued_by(&self, next: &Draw) -> bool {
        self.state == next.state
            && self.elements == next.elements
            && self.base_vertex == next.base_vertex
            && self.instances.end == next.instances.start
    }

    /// Sets this call up to draw one quad for each of `primitives`, whose data the vertex shader reads from `rows`.
    fn pull(&mut self, rows: Span, primitives: Range<u32>, quad_indices: Span) {
        self.state.rows = Some(rows.bindings);
        self.state.indices = Some(Indices::of_quads(quad_indices));
        self.elements = 0..QUAD_INDICES * primitives.len() as u32;
        let first = (rows.offset / UNIT) as u32 + primitives.start;
        self.base_vertex = (QUAD_VERTICES * first) as i32;
    }
}

/// Draw calls whose data is all uploaded.
pub(crate) struct Draws {
    records: Span,
    calls: Vec<Draw>,
}

/// The caches, the batch and the pass that are needed to prepare the draw calls of one render pass.
pub(crate) struct Preparer<'a> {
    pub pipelines: &'a mut Pipelines,
    pub store: &'a mut Store,
    pub textures: &'a mut Textures,
    pub batch: &'a mut Batch,
    pub pass: &'a Pass<'a>,
}

impl Preparer<'_> {
    /// Uploads what the pieces need, and returns their draw calls. The pieces must come from
    /// [`arrange`](crate::render::plan::arrange::arrange).
    pub fn prepare(mut self, pieces: &[Cluster]) -> Result<Draws> {
        let stored = pieces
            .iter()
            .filter(|piece| !piece.exact)
            .map(|piece| (&piece.item.primitives, piece.slots.start / CHUNK));
        let quads = if pieces.iter().all(|piece| kind(piece).is_triangles()) {
            Quads::Unused
        } else {
            Quads::Needed
        };
        self.store.require(self.batch, stored, quads)?;

        let mut records = Vec::new();
        let mut calls: Vec<Draw> = Vec::new();
        let mut previous: Option<&Cluster> = None;
        for piece in pieces {
            let shares_record =
                previous.is_some_and(|previous| previous.id == piece.id && previous.exact == piece.exact);
            if !shares_record {
                records.push(Record::new(piece, self.pass));
            }
            previous = Some(piece);

            let draw = self.draw(piece, &records)?;
            if draw.is_empty() {
                continue;
            }
            match calls.last_mut() {
                Some(last) if last.is_continued_by(&draw) => last.instances.end = draw.instances.end,
                _ => calls.push(draw),
            }
        }
        Ok(Draws {
            records: self.batch.write(&records)?,
            calls,
        })
    }

    /// Makes the draw call for one piece. The piece's record must be the last one in `records`.
    fn draw(&mut self, piece: &Cluster, records: &[Record]) -> Result<Draw> {
        let pass = self.pass;
        let item = piece.item;
        let kind = kind(piece);
        let slots = piece.slots.clone();
        let chunk_number = slots.start / CHUNK;
        let first = slots.start % CHUNK;
        let in_chunk = first..first + slots.len() as u32;
        let record = records.len() as u32 - 1;

        let mut draw = Draw {
            state: self.material_state(item, kind)?,
            elements: 0..0,
            base_vertex: 0,
            instances: record..record + 1,
        };
        match kind {
            Shader::Plain | Shader::Rich if piece.exact => {
                let vertices = exact::triangles(pass.view, item, slots);
                draw.state.vertices = Some(self.batch.write(&vertices)?);
                draw.elements = 0..vertices.len() as u32;
            }
            Shader::Plain | Shader::Rich => {
                let chunk = self.store.chunk(&item.primitives, chunk_number);
                draw.state.vertices = Some(chunk.data);
                draw.state.indices = Some(Indices::of_triangles(chunk.indices));
                draw.elements = 3 * in_chunk.start..3 * in_chunk.end;
            }
            Shader::Wide if piece.exact => {
                let half_width = item.half_width() * f64::from(pass.zoom);
                let rows = exact::segments(pass.view, item, slots, half_width);
                draw.pull(self.batch.write(&rows)?, 0..rows.len() as u32, self.store.quads());
            }
            Shader::Sphere | Shader::Wide => {
                let chunk = self.store.chunk(&item.primitives, chunk_number);
                draw.pull(chunk.data, in_chunk, self.store.quads());
            }
            Shader::Ellipsoid | Shader::Capsule => {
                let instances = analytic::instances(pass, item, slots, &records[record as usize]);
                draw.state.analytics = Some(self.batch.write(&instances)?);
                draw.state.indices = Some(Indices::of_quads(self.store.quads()));
                draw.elements = 0..QUAD_INDICES;
                draw.instances = 0..instances.len() as u32;
            }
        }
        Ok(draw)
    }

    /// An item's pipeline, cull mode and texture, with no geometry yet.
    pub fn material_state(&mut self, item: &Item, kind: Shader) -> Result<State> {
        let pass = self.pass;
        let has_cutout = kind == Shader::Rich && matches!(item.material.alpha, Alpha::Mask(_));
        let variant = Variant {
            kind,
            output: pass.output,
            shadow: pass.light.shadow.is_some(),
            cut: !pass.sections.is_empty() || has_cutout,
        };
        let mut state = State {
            pipeline: self.pipelines.scene(variant)?,
            cull: cull_mode(pass.view, item, kind),
            ..State::default()
        };
        if kind == Shader::Rich {
            // Id and depth passes need a texture only for its alpha test, so they upload no other textures.
            let is_shaded = !matches!(pass.output, Output::Ids | Output::Depth);
            let texture = item.material.texture.as_ref().filter(|_| is_shaded || has_cutout);
            let transform = texture.map_or(DAffine2::IDENTITY, |texture| texture.transform);
            let [a, b, c, d, x, y] = transform.to_cols_array().map(|part| part as f32);
            state.texture = Some(BoundTexture {
                set: self.textures.set(self.batch, texture)?,
                texture_from_uv: [a, c, x, 0.0, b, d, y, 0.0],
            });
        }
        Ok(state)
    }
}

fn cull_mode(view: &View, item: &Item, kind: Shader) -> vk::CullModeFlags {
    if !kind.is_triangles() || item.material.double_sided {
        return vk::CullModeFlags::NONE;
    }
    let is_view_mirrored = view.view_from_offset.determinant() < 0.0;
    if item.placement.mirrored == is_view_mirrored {
        vk::CullModeFlags::BACK
    } else {
        vk::CullModeFlags::FRONT
    }
}

impl Draws {
    /// Records the calls into a render pass.
    pub fn record(&self, batch: &Batch, layout: vk::PipelineLayout, frame: Span, shadow: Option<vk::DescriptorSet>) {
        let device = &batch.device.raw;
        let mut binder = Binder::new(batch, layout, frame, shadow, self.records);
        for draw in &self.calls {
            binder.bind(&draw.state);
            let first = draw.elements.start;
            let count = draw.elements.len() as u32;
            let first_instance = draw.instances.start;
            let instances = draw.instances.len() as u32;
            // SAFETY: the batch is inside a pass, and `prepare` made every range fit its buffer, which outlives the
            // batch.
            unsafe {
                if draw.state.indices.is_some() {
                    device.cmd_draw_indexed(
                        batch.command(),
                        count,
                        instances,
                        first,
                        draw.base_vertex,
                        first_instance,
                    );
                } else {
                    device.cmd_draw(batch.command(), count, instances, first, first_instance);
                }
            }
        }
    }
}
