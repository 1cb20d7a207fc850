//! What the shaders know of an item: its transform, colour and ids.
//!
//! Each item that is drawn gets a record, composed with the view. Here that is done in f64, for what the CPU culls.
//! cull.wgsl writes the same records for what the device culls.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, Vec4};

use crate::render::cache::pipelines::Shader;
use crate::render::plan::arrange::kind;
use crate::render::plan::cull::Cluster;
use crate::render::plan::pass::Pass;
use crate::scene::{Alpha, Class, Item};

/// The alpha cutoff that tells triangle.wgsl to blend.
const BLENDED: f32 = -1.0;

/// `Record` in common.wgsl.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    view_from_stored: [Vec4; 3],
    pub color: Vec4,
    /// The texel's first word.
    pub object: u32,
    /// The texel's last word.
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

/// Its material's colour, with alpha only where that shader uses it.
pub(crate) fn color(item: &Item, kind: Shader) -> Vec4 {
    let material = &item.material;
    match material.alpha {
        Alpha::Blend => material.color,
        Alpha::Mask(_) if kind == Shader::Rich => material.color,
        Alpha::Mask(_) | Alpha::Opaque => material.color.with_w(1.0),
    }
}

/// Bit 0 says that the texel names a primitive. The rest tells the shaders which texels are one object: those of one
/// node, or with bit 1, those of one atom. Bit 2 is for a cap, and bit 3 for a line or point.
pub(crate) fn tag(item: &Item) -> u32 {
    let node = item.node.get() as u32;
    let is_atom = item.atoms && !item.is_cap();
    node << 4 | u32::from(item.primitives.is_wide()) << 3 | u32::from(item.is_cap()) << 2 | u32::from(is_atom) << 1 | 1
}

/// The one number that a shape's shader needs: the scale of radii, the alpha cutoff, or the half width in pixels.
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

/// The columns of the inverse transpose, scaled so that f32 holds them whatever the item's size.
fn normal_matrix(item: &Item) -> [Vec4; 3] {
    let matrix = item.placement.local_from_world.transpose();
    let largest = matrix
        .to_cols_array()
        .iter()
        .fold(0.0, |most, part| part.abs().max(most));
    [0, 1, 2].map(|column| (matrix.col(column) / largest).as_vec3().extend(0.0))
}
