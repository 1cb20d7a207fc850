//! The row types of the GPU's tables. They must match the structs in tables.wgsl.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, Vec3};

use crate::render::cache::pipelines::Shader;
use crate::render::draw::record::{color, shape_parameter, tag};
use crate::render::plan::arrange::{is_wholly_cut_out, stored_shader};
use crate::render::plan::wanted::Wanted;
use crate::scene::{Item, ItemId};

/// Bits of an object's flags. The lower bits are those of [`Wanted`].
const DOUBLE_SIDED: u32 = 1 << 8;
const MIRRORED: u32 = 1 << 9;
const WIDE: u32 = 1 << 10;

/// A position as the sum of two f32 vectors, which together keep 48 bits of precision.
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

/// One item's row in the object table. Nothing in it depends on the view.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Object {
    /// The three axes are the columns of the matrix that takes a stored position to a world-space offset from the
    /// item's origin.
    x_axis: Vec3,
    extent: f32,
    y_axis: Vec3,
    /// The compute rasteriser draws the item's triangles only where a pixel is larger than this, in world units.
    least_pixel: f32,
    z_axis: Vec3,
    /// [`shape_parameter`] without zoom.
    parameter: f32,
    origin_high: Vec3,
    /// The item's id, which becomes the id texel's first word.
    id: u32,
    origin_low: Vec3,
    /// The result of `tag`, which becomes the id texel's last word.
    tag: u32,
    /// The half size of a box around zero that contains all of the item's stored positions.
    half_size: Vec3,
    flags: u32,
    color: [f32; 4],
}

impl Object {
    /// Makes an item's row. `least_pixel` is in the item's local space.
    pub fn new(id: ItemId, item: &Item, least_pixel: f32) -> Self {
        let matrix = item.placement.world_from_local.matrix3;
        let origin = Split::of(item.origin);
        let bvh = &item.primitives.bvh;
        let bounds = bvh.bounds();
        Self {
            x_axis: matrix.x_axis.as_vec3(),
            extent: item.extent as f32,
            y_axis: matrix.y_axis.as_vec3(),
            least_pixel: (f64::from(least_pixel) * greatest_stretch(matrix)) as f32,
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

/// An upper bound on the factor by which a matrix lengthens any vector, from Gershgorin's circle theorem. The bound is
/// exact if the matrix has no shear.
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

/// A range of a group's primitives that are culled together. A cluster and its indirect draw have the same index in
/// their tables.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cluster {
    /// `center` and `half_size` are the cluster's bounding box, in the space of the stored positions.
    pub center: Vec3,
    pub first_slot: u32,
    pub half_size: Vec3,
    pub count: u32,
    /// Where the vertices of the cluster's chunk begin, or for other shapes the cluster's first primitive. It counts
    /// 16-byte rows from the start of the page.
    pub first_row: u32,
    /// Where the cluster's indices begin, in 16-bit words from the start of the page.
    pub first_index: u32,
    /// How many rows a vertex or a point has.
    pub rows_each: u32,
    /// The index of the command that holds the rectangle of the cluster's source. It is `NONE` if the compute
    /// rasteriser can't draw the cluster.
    pub source: u32,
    /// The length in pixels of the cluster's longest triangle edge, where a pixel has the size `Object::least_pixel`.
    pub longest_side: f32,
    pub padding: [u32; 3],
}

/// One cluster of one item.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    pub object: u32,
    pub cluster: u32,
    /// The index of the dispatch command that the instance joins if the compute rasteriser draws it, or [`NONE`].
    /// If it has slivers, it joins the next command instead.
    pub queue: u32,
}

/// A command index that means "no command".
pub(super) const NONE: u32 = u32::MAX;

/// An indirect draw or dispatch. Its second word is the instance count, which starts at 0 and which culling fills in.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Command([u32; 5]);

impl Command {
    pub const BYTES: u32 = size_of::<Self>() as u32;

    /// A `VkDrawIndexedIndirectCommand`.
    pub fn draw(indices: u32, first_index: u32, base_vertex: u32, first_record: u32) -> Self {
        Self([indices, 0, first_index, base_vertex, first_record])
    }

    /// A `VkDispatchIndirectCommand` with one workgroup for each instance. The last word is where the list of those
    /// instances begins in the `queued` buffer.
    pub fn dispatch(first_queued: u32) -> Self {
        Self([1, 0, 1, 0, first_queued])
    }

    /// A row that is not a command. Culling stores in it the rectangle that a source's resolve must cover.
    pub fn empty_rectangle() -> Self {
        Self::zeroed()
    }
}
