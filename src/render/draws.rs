//! From clusters to draw calls.
//!
//! Each item that is drawn gets a record, composed with the view in f64. Culling has already done that sum, and a pick
//! writes only the few records that it draws, so there is no table of transforms on the device to keep up to date.

use std::cmp::Reverse;
use std::ops::Range;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine2, DAffine3, DMat4, Vec4};

use super::chunk::{CHUNK, has_attributes};
use super::pass::Pass;
use super::pipelines::{Kind, Output, Variant};
use super::store::UNIT;
use super::{Cluster, Renderer, exact};
use crate::error::Result;
use crate::gpu::{Batch, Span};
use crate::scene::{Alpha, Item, Slot, Topology};

/// `Record` in common.wgsl.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    view_from_stored: [Vec4; 3],
    color: Vec4,
    ids: [u32; 2],
    traits: [f32; 2],
    normals: [Vec4; 3],
}

impl Record {
    fn new(cluster: &Cluster, pass: &Pass) -> Self {
        let (item, view, material) = (cluster.item, pass.view, &cluster.item.material);
        let placed = DAffine3 {
            translation: item.origin,
            ..item.placement.world_from_local
        };
        let rows = DMat4::from(if cluster.exact {
            DAffine3::IDENTITY
        } else {
            view.view_from(&placed)
        })
        .transpose();
        let normals = item.placement.local_from_world.transpose();
        let size = normals
            .to_cols_array()
            .iter()
            .fold(0.0, |most, part| part.abs().max(most));
        let measure = match (&item.primitives.topology, material.alpha) {
            (Topology::Spheres(_), _) => item.placement.uniform_scale().unwrap_or_default() as f32,
            (Topology::Triangles(_), Alpha::Mask(cutoff)) => cutoff,
            (Topology::Triangles(_), Alpha::Opaque) => 0.0,
            (Topology::Triangles(_), Alpha::Blend) => -1.0,
            (Topology::Segments(_) | Topology::Points, _) => (item.half_width() * f64::from(pass.zoom)) as f32,
        };
        let has_alpha =
            material.alpha == Alpha::Blend || (matches!(material.alpha, Alpha::Mask(_)) && kind(cluster) == Kind::Rich);
        Self {
            view_from_stored: [0, 1, 2].map(|row| rows.col(row).as_vec4()),
            color: if has_alpha {
                material.color
            } else {
                material.color.with_w(1.0)
            },
            // The last word tells the outline shader which texels are one object.
            ids: [
                cluster.id.to_texel(),
                (item.node.get() as u32) << 2 | u32::from(item.atoms) << 1 | 1,
            ],
            traits: [measure, u8::from(material.double_sided).into()],
            normals: [0, 1, 2].map(|column| (normals.col(column) / size).as_vec3().extend(0.0)),
        }
    }
}

/// Whether a mesh with positions alone has a texture or a cut-out, which then is the same all over it.
fn is_uniformly_cut(item: &Item) -> bool {
    let alpha = item
        .material
        .texture
        .as_ref()
        .map_or(1.0, |texture| texture.alpha(texture.locate(glam::DVec2::ZERO)));
    matches!(item.material.alpha, Alpha::Mask(cutoff) if f64::from(item.material.color.w) * alpha < cutoff.into())
}

fn kind(cluster: &Cluster) -> Kind {
    match cluster.item.primitives.topology {
        Topology::Triangles(_) if cluster.exact || has_attributes(&cluster.item.primitives.vertices) => Kind::Rich,
        Topology::Triangles(_) => Kind::Plain,
        Topology::Spheres(_) if cluster.exact => Kind::Quadric,
        Topology::Spheres(_) => Kind::Sphere,
        Topology::Segments(_) | Topology::Points => Kind::Wide,
    }
}

/// Sorts clusters into drawing order, joins neighbours, and splits them at chunks and at atoms that have left.
pub(super) fn arrange<'a>(mut clusters: Vec<Cluster<'a>>, pass: &Pass) -> Vec<Cluster<'a>> {
    clusters.retain(|cluster| kind(cluster) != Kind::Plain || !is_uniformly_cut(cluster.item));
    // At a tie in depth the first stays, and the ray cast takes the later node. So the picture mostly agrees with it.
    clusters.sort_by_cached_key(|cluster| {
        let item = cluster.item;
        let batch = (
            kind(cluster),
            cluster.exact,
            Reverse(item.primitives.id),
            item.placement.mirrored,
        );
        (
            cluster.slab,
            batch,
            Reverse(item.node),
            item.first_primitive,
            cluster.slots.start,
        )
    });
    if pass.output == Output::Glass {
        clusters.sort_by(|a, b| {
            pass.view
                .in_view_space(b.item.origin)
                .z
                .total_cmp(&pass.view.in_view_space(a.item.origin).z)
        });
    }
    let mut pieces: Vec<Cluster> = Vec::with_capacity(clusters.len());
    let mut add = |cluster: &Cluster<'a>, slots: Range<u32>| match pieces.last_mut() {
        Some(last)
            if (last.id, last.exact, last.slots.end) == (cluster.id, cluster.exact, slots.start)
                && !slots.start.is_multiple_of(CHUNK) =>
        {
            last.slots.end = slots.end
        }
        _ => pieces.push(Cluster { slots, ..*cluster }),
    };
    for cluster in &clusters {
        let Range { start, end } = cluster.slots;
        if cluster.item.mask.is_some() {
            (start..end)
                .filter(|&slot| !cluster.item.is_masked(Slot(slot)))
                .for_each(|slot| add(cluster, slot..slot + 1));
        } else {
            (start / CHUNK..end.div_ceil(CHUNK))
                .for_each(|chunk| add(cluster, start.max(chunk * CHUNK)..end.min((chunk + 1) * CHUNK)));
        }
    }
    pieces
}

/// What a draw call needs bound.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct State {
    pipeline: vk::Pipeline,
    cull: vk::CullModeFlags,
    /// In place of the records.
    quadrics: Option<Span>,
    vertices: Option<Span>,
    rows: Option<vk::DescriptorSet>,
    indices: Option<Span>,
    texture: Option<(vk::DescriptorSet, [f32; 8])>,
}

#[derive(Debug, Clone)]
struct Draw {
    state: State,
    elements: Range<u32>,
    base_vertex: i32,
    instances: Range<u32>,
}

/// Draw calls whose data is all uploaded.
pub(super) struct Draws {
    records: Span,
    calls: Vec<Draw>,
}

impl Renderer {
    pub(super) fn prepare(&mut self, batch: &mut Batch, pass: &Pass, pieces: &[Cluster]) -> Result<Draws> {
        let stored = pieces
            .iter()
            .filter(|piece| !piece.exact)
            .map(|piece| (&piece.item.primitives, piece.slots.start / CHUNK));
        self.store
            .require(batch, stored, pieces.iter().any(|piece| kind(piece) >= Kind::Sphere))?;
        let (mut records, mut calls, mut recorded) = (Vec::new(), Vec::<Draw>::new(), None);
        for piece in pieces {
            if recorded.replace((piece.id, piece.exact)) != Some((piece.id, piece.exact)) {
                records.push(Record::new(piece, pass));
            }
            let draw = self.draw(batch, pass, piece, &records)?;
            match calls.last_mut() {
                _ if draw.elements.is_empty() || draw.instances.is_empty() => {}
                Some(last)
                    if (last.state, &last.elements, last.base_vertex, last.instances.end)
                        == (draw.state, &draw.elements, draw.base_vertex, draw.instances.start) =>
                {
                    last.instances.end = draw.instances.end;
                }
                _ => calls.push(draw),
            }
        }
        Ok(Draws {
            records: batch.write(&records)?,
            calls,
        })
    }

    /// The call for a piece whose record is the last one.
    fn draw(&mut self, batch: &mut Batch, pass: &Pass, piece: &Cluster, records: &[Record]) -> Result<Draw> {
        let (item, view, kind, slots) = (piece.item, pass.view, kind(piece), piece.slots.clone());
        let cut = !pass.sections.is_empty() || (kind == Kind::Rich && matches!(item.material.alpha, Alpha::Mask(_)));
        let variant = Variant {
            kind,
            output: pass.output,
            shadow: pass.light.shadow.is_some(),
            cut,
        };
        let mut state = State {
            pipeline: self.pipelines.scene(variant)?,
            ..State::default()
        };
        if kind <= Kind::Rich && !item.material.double_sided {
            let flipped = item.placement.mirrored != (view.view_from_offset.determinant() < 0.0);
            state.cull = if flipped {
                vk::CullModeFlags::FRONT
            } else {
                vk::CullModeFlags::BACK
            };
        }
        if kind == Kind::Rich {
            let texture = item.material.texture.as_ref();
            let [a, b, c, d, x, y] = texture
                .map_or(DAffine2::IDENTITY, |texture| texture.transform)
                .to_cols_array()
                .map(|part| part as f32);
            state.texture = Some((self.textures.set(batch, texture)?, [a, c, x, 0.0, b, d, y, 0.0]));
        }
        let last = records.len() as u32 - 1;
        let (first, count, mut instances) = (slots.start % CHUNK, slots.len() as u32, last..last + 1);
        let mut pull = |rows: Span, first: u32, count: u32| {
            (state.rows, state.indices) = (Some(rows.bindings), Some(self.store.quads()));
            (0..6 * count, 4 * ((rows.offset / UNIT) as u32 + first))
        };
        let (elements, base_vertex) = match (kind, piece.exact) {
            (Kind::Plain | Kind::Rich, false) => {
                let chunk = self.store.chunk(&item.primitives, slots.start / CHUNK);
                (state.vertices, state.indices) = (Some(chunk.data), Some(chunk.indices));
                (3 * first..3 * (first + count), 0)
            }
            (Kind::Plain | Kind::Rich, true) => {
                let vertices = exact::triangles(view, item, slots);
                state.vertices = Some(batch.write(&vertices)?);
                (0..vertices.len() as u32, 0)
            }
            (Kind::Sphere, _) | (Kind::Wide, false) => pull(
                self.store.chunk(&item.primitives, slots.start / CHUNK).data,
                first,
                count,
            ),
            (Kind::Wide, true) => {
                let rows = exact::segments(view, item, slots, item.half_width() * f64::from(pass.zoom));
                pull(batch.write(&rows)?, 0, rows.len() as u32)
            }
            (Kind::Quadric, _) => {
                let record = &records[last as usize];
                let quadrics = exact::quadrics(pass, item, slots, record.color, record.ids);
                (state.quadrics, state.indices, instances) = (
                    Some(batch.write(&quadrics)?),
                    Some(self.store.quads()),
                    0..quadrics.len() as u32,
                );
                (0..6, 0)
            }
        };
        Ok(Draw {
            state,
            elements,
            base_vertex: base_vertex as i32,
            instances,
        })
    }
}

impl Draws {
    /// Records the calls into a render pass.
    pub fn record(&self, batch: &Batch, layout: vk::PipelineLayout, frame: Span, shadow: Option<vk::DescriptorSet>) {
        let (device, commands, graphics) = (&batch.device.raw, batch.commands, vk::PipelineBindPoint::GRAPHICS);
        let mut bound = State::default();
        // SAFETY: the batch is inside a pass, and `prepare` made every range fit its buffer, which outlives the batch.
        unsafe {
            let bind = |number, set, offsets: &[u32]| {
                device.cmd_bind_descriptor_sets(commands, graphics, layout, number, &[set], offsets)
            };
            let feed =
                |binding, span: Span| device.cmd_bind_vertex_buffers(commands, binding, &[span.buffer], &[span.offset]);
            bind(0, frame.bindings, &[frame.offset as u32]);
            shadow.into_iter().for_each(|set| bind(3, set, &[]));
            for Draw {
                state,
                elements,
                base_vertex,
                instances,
            } in &self.calls
            {
                let switched = state.pipeline != bound.pipeline;
                if switched {
                    device.cmd_bind_pipeline(commands, graphics, state.pipeline);
                }
                if switched || state.cull != bound.cull {
                    device.cmd_set_cull_mode(commands, state.cull);
                }
                if switched || state.quadrics != bound.quadrics {
                    feed(0, state.quadrics.unwrap_or(self.records));
                }
                if let Some(vertices) = state.vertices.filter(|_| state.vertices != bound.vertices) {
                    feed(1, vertices);
                }
                if let Some(rows) = state.rows.filter(|_| state.rows != bound.rows) {
                    bind(1, rows, &[0]);
                }
                if let Some((set, transform)) = state.texture.filter(|_| state.texture != bound.texture) {
                    bind(2, set, &[]);
                    device.cmd_push_constants(
                        commands,
                        layout,
                        vk::ShaderStageFlags::VERTEX,
                        0,
                        bytemuck::bytes_of(&transform),
                    );
                }
                if let Some(indices) = state.indices.filter(|_| state.indices != bound.indices) {
                    device.cmd_bind_index_buffer(commands, indices.buffer, indices.offset, vk::IndexType::UINT16);
                }
                let (count, copies) = (elements.len() as u32, instances.len() as u32);
                match state.indices {
                    Some(_) => {
                        device.cmd_draw_indexed(commands, count, copies, elements.start, *base_vertex, instances.start)
                    }
                    None => device.cmd_draw(commands, count, copies, elements.start, instances.start),
                }
                bound = *state;
            }
        }
    }
}
