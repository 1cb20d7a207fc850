//! The per-instance data that the shaders get for an item: its transform, colour and ids.
//!
//! Each item that is drawn gets a *record*, whose transform is already combined with the view. This file does that in
//! f64, for items that the CPU culls. cull.wgsl writes the same records for items that the GPU culls.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, Vec4};

use crate::render::cache::pipelines::Shader;
use crate::render::plan::arrange::kind;
use crate::render::plan::cull::Cluster;
use crate::render::plan::pass::Pass;
use crate::scene::{Alpha, Class, Item};

/// The alpha cutoff that tells triangle.wgsl to blend.
const BLENDED: f32 = -1.0;

/// The per-instance data of one item. It matches `Record` in common.wgsl.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    view_from_stored: [Vec4; 3],
    pub color: Vec4,
    /// The item's id, which becomes the id texel's first word.
    pub object: u32,
    /// The result of `tag`, which becomes the id texel's last word.
    pub tag: u32,
    /// See [`shape_parameter`].
    parameter: f32,
    double_sided: f32,
    normals: [Vec4; 3],
}

impl Record {
    pub fn new(cluster: &Cluster, pass: &Pass) -> Self {
        let item = cluster.item;
        let material = &item.material;
        let view_from_stored = if cluster.exact {
            DAffine3::IDENTITY
        } else {
            let world_from_stored = DAffine3 {
                translation: item.origin,
                ..item.placement.world_from_local
            };
            pass.view.view_from(&world_from_stored)
        };
        let rows = DMat4::from(view_from_stored).transpose();
        Self {
            view_from_stored: [0, 1, 2].map(|row| rows.col(row).as_vec4()),
            color: color(item, kind(cluster)),
            object: cluster.id.to_texel(),
            tag: tag(item),
            parameter: shape_parameter(item, pass.zoom),
            double_sided: if material.double_sided { 1.0 } else { 0.0 },
            normals: normal_matrix(item),
        }
    }
}

/// The colour of an item's material. Alpha is set to 1 unless the shader uses it for blending or an alpha test.
pub(crate) fn color(item: &Item, kind: Shader) -> Vec4 {
    let material = &item.material;
    match material.alpha {
        Alpha::Blend => material.color,
        Alpha::Mask(_) if kind == Shader::Rich => material.color,
        Alpha::Mask(_) | Alpha::Opaque => material.color.with_w(1.0),
    }
}

/// The last word of an item's id texels. The shaders use it to tell which texels belong to one object: those of one
/// node, or for atoms, those of one node and slot.
///
/// - Bit 0 is always set, and says that the texel names a primitive.
/// - Bit 1 is set for an atom.
/// - Bit 2 is set for a section cap.
/// - Bit 3 is set for a line or point.
/// - The bits from 4 up hold the node.
pub(crate) fn tag(item: &Item) -> u32 {
    let node = item.node.get() as u32;
    let is_atom = item.atoms && !item.is_cap();
    node << 4 | u32::from(item.primitives.is_wide()) << 3 | u32::from(item.is_cap()) << 2 | u32::from(is_atom) << 1 | 1
}

/// The one number that a shape's shader needs: the scale of the radius for spheres, the alpha cutoff for triangles, or
/// the half width in pixels for lines and points.
pub(crate) fn shape_parameter(item: &Item, zoom: u32) -> f32 {
    match item.primitives.class() {
        Class::Curved => item.placement.uniform_scale().unwrap_or_default() as f32,
        Class::Flat => match item.material.alpha {
            Alpha::Mask(cutoff) => cutoff,
            Alpha::Opaque => 0.0,
            Alpha::Blend => BLENDED,
        },
        Class::Wide => (item.half_width() * f64::from(zoom)) as f32,
    }
}

/// The columns of the item's normal matrix (the inverse transpose), scaled so that they fit f32 at any item size.
fn normal_matrix(item: &Item) -> [Vec4; 3] {
    let matrix = item.placement.local_from_world.transpose();
    let largest = matrix
        .to_cols_array()
        .iter()
        .fold(0.0, |most, part| part.abs().max(most));
    [0, 1, 2].map(|column| (matrix.col(column) / largest).as_vec3().extend(0.0))
}
