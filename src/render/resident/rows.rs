//! The rows of the device's tables. tables.wgsl declares the same.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, Vec3};

use crate::render::cache::pipelines::Shader;
use crate::render::draw::record::{color, shape_parameter, tag};
use crate::render::plan::arrange::{is_wholly_cut_out, stored_shader};
use crate::render::plan::wanted::Wanted;
use crate::scene::{Item, ItemId};

/// An object's flags, above the bits of [`Wanted`].
const DOUBLE_SIDED: u32 = 1 << 8;
const MIRRORED: u32 = 1 << 9;
const WIDE: u32 = 1 << 10;

/// A position as the sum of two f32, which holds 48 of its bits.
pub(super) struct Split {
    pub high: Vec3,
    pub low: Vec3,
}

impl Split {
    pub fn of(position: DVec3) -> Self {
        let high = position.as_vec3();
        Self {
            high,
            low: (position - high.as_dvec3()).as_vec3(),
        }
    }
}

/// An item, apart from any view.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Object {
    /// With the other two axes, from stored positions to offsets in the world.
    x_axis: Vec3,
    extent: f32,
    y_axis: Vec3,
    /// No side of its triangles is longer than this in the world.
    longest_side: f32,
    z_axis: Vec3,
    /// [`shape_parameter`] without zoom.
    parameter: f32,
    origin_high: Vec3,
    /// The texel's first word.
    id: u32,
    origin_low: Vec3,
    /// The texel's last word.
    tag: u32,
    /// Its stored positions lie within this of zero.
    half_size: Vec3,
    flags: u32,
    color: [f32; 4],
}

impl Object {
    /// `longest_side` is in the item's own space.
    pub fn new(id: ItemId, item: &Item, longest_side: f32) -> Self {
        let matrix = item.placement.world_from_local.matrix3;
        let origin = Split::of(item.origin);
        let bvh = &item.primitives.bvh;
        let bounds = bvh.bounds();
        Self {
            x_axis: matrix.x_axis.as_vec3(),
            extent: item.extent as f32,
            y_axis: matrix.y_axis.as_vec3(),
            longest_side: (f64::from(longest_side) * greatest_stretch(matrix)) as f32,
            z_axis: matrix.z_axis.as_vec3(),
            parameter: shape_parameter(item, 1),
            origin_high: origin.high,
            id: id.to_texel(),
            origin_low: origin.low,
            tag: tag(item),
            half_size: (bounds.max - bvh.center()).max(bvh.center() - bounds.min).as_vec3(),
            flags: flags(item),
            color: color(item, stored_shader(item)).to_array(),
        }
    }

    pub fn select(&mut self) {
        if self.flags != 0 {
            self.flags |= Wanted::Selected.bit();
        }
    }
}

/// At least the factor by which a matrix lengthens any vector, by Gershgorin's circles. Without shear it is exact.
fn greatest_stretch(matrix: DMat3) -> f64 {
    let products = (matrix.transpose() * matrix).abs();
    (products * DVec3::ONE).max_element().sqrt()
}

fn flags(item: &Item) -> u32 {
    if stored_shader(item) == Shader::Plain && is_wholly_cut_out(item) {
        return 0;
    }
    let mut flags = 0;
    for wanted in Wanted::ON_DEVICE {
        if wanted.accepts(item) {
            flags |= wanted.bit();
        }
    }
    if item.material.double_sided {
        flags |= DOUBLE_SIDED;
    }
    if item.placement.mirrored {
        flags |= MIRRORED;
    }
    if item.primitives.is_wide() {
        flags |= WIDE;
    }
    flags
}

/// Primitives of a group that are culled together. Its indirect draw has the same index among the commands.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cluster {
    /// With `half_size`, its box in stored positions.
    pub center: Vec3,
    pub first_slot: u32,
    pub half_size: Vec3,
    pub count: u32,
    /// In its page, in rows of 16 bytes: where its chunk's vertices begin, or its first point.
    pub first_row: u32,
    /// In its page, in 16-bit words.
    pub first_index: u32,
    /// How many rows a vertex or a point has.
    pub rows_each: u32,
    /// The row with its source's rectangle, if the compute rasteriser may draw it.
    pub source: u32,
}

/// One cluster of one item.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    pub object: u32,
    pub cluster: u32,
    /// The dispatch that it joins if the compute rasteriser draws it, or [`NONE`].
    pub queue: u32,
}

/// In place of a command's index.
pub(super) const NONE: u32 = u32::MAX;

/// An indirect draw or dispatch, before culling has counted its instances in the second word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Command([u32; 5]);

impl Command {
    pub const BYTES: u32 = size_of::<Self>() as u32;

    /// A `VkDrawIndexedIndirectCommand`.
    pub fn draw(indices: u32, first_index: u32, base_vertex: u32, first_record: u32) -> Self {
        Self([indices, 0, first_index, base_vertex, first_record])
    }

    /// A `VkDispatchIndirectCommand` with a workgroup for each instance, and where the list of those begins.
    pub fn dispatch(first_queued: u32) -> Self {
        Self([1, 0, 1, 0, first_queued])
    }

    /// No command, but room for the rectangle that a source's resolve must cover.
    pub fn empty_rectangle() -> Self {
        Self::zeroed()
    }
}
