//! Turns the culler's clusters into *pieces*: clusters that are in drawing order, and that each fit one draw call.

use std::cmp::Reverse;
use std::ops::Range;

use glam::DVec2;

use super::cull::Cluster;
use super::pass::Pass;
use crate::render::cache::chunk::{CHUNK, has_attributes};
use crate::render::cache::pipelines::{Output, Shader};
use crate::scene::{Alpha, Item, Slot, Topology};

/// Which shader draws a cluster.
pub(crate) fn kind(cluster: &Cluster) -> Shader {
    match stored_shader(cluster.item) {
        Shader::Plain if cluster.exact => Shader::Rich,
        Shader::Sphere if cluster.exact => Shader::Ellipsoid,
        kind => kind,
    }
}

/// Which shader draws an item from its f32 copy on the device.
pub(crate) fn stored_shader(item: &Item) -> Shader {
    match item.primitives.topology {
        Topology::Triangles(_) if has_attributes(&item.primitives.vertices) => Shader::Rich,
        Topology::Triangles(_) => Shader::Plain,
        Topology::Spheres(_) => Shader::Sphere,
        Topology::Capsules(..) => Shader::Capsule,
        Topology::Segments(_) | Topology::Points => Shader::Wide,
    }
}

/// Sorts clusters into drawing order, merges adjacent ones, and splits them at chunk boundaries and around masked
/// atoms.
pub(crate) fn arrange<'a>(mut clusters: Vec<Cluster<'a>>, pass: &Pass) -> Vec<Cluster<'a>> {
    clusters.retain(|cluster| kind(cluster) != Shader::Plain || !is_wholly_cut_out(cluster.item));
    sort(&mut clusters, pass);
    let mut pieces = Vec::with_capacity(clusters.len());
    for cluster in &clusters {
        let Range { start, end } = cluster.slots;
        if cluster.item.mask.is_some() {
            for slot in start..end {
                if !cluster.item.is_masked(Slot(slot)) {
                    append(&mut pieces, cluster, slot..slot + 1);
                }
            }
        } else {
            for chunk in start / CHUNK..end.div_ceil(CHUNK) {
                let in_chunk = start.max(chunk * CHUNK)..end.min((chunk + 1) * CHUNK);
                append(&mut pieces, cluster, in_chunk);
            }
        }
    }
    pieces
}

/// Whether the alpha test discards all of a mesh that has only positions. Such a mesh has no UVs, so its alpha is the
/// same everywhere.
pub(crate) fn is_wholly_cut_out(item: &Item) -> bool {
    let material = &item.material;
    let texture_alpha = match &material.texture {
        Some(texture) => texture.alpha(texture.locate(DVec2::ZERO)),
        None => 1.0,
    };
    let alpha = f64::from(material.color.w) * texture_alpha;
    matches!(material.alpha, Alpha::Mask(cutoff) if alpha < cutoff.into())
}

fn sort(clusters: &mut [Cluster], pass: &Pass) {
    clusters.sort_by_cached_key(|cluster| {
        let item = cluster.item;
        // Keep clusters with the same draw state together.
        let state = (
            kind(cluster),
            cluster.exact,
            Reverse(item.primitives.id),
            item.placement.mirrored,
        );
        // Draw later nodes first. At equal depths the GPU keeps the first surface drawn, and the ray cast takes the
        // later node, so with this order the two mostly agree.
        let node = Reverse(item.node);
        (state, node, item.first_primitive, cluster.slots.start)
    });
    if pass.output == Output::Glass {
        // Blending needs the farthest first.
        let depth = |cluster: &Cluster| pass.view.in_view_space(cluster.item.origin).z;
        clusters.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    }
}

/// Appends a range of a cluster's slots as a piece. Extends the last piece instead if the range continues it within one
/// chunk.
fn append<'a>(pieces: &mut Vec<Cluster<'a>>, cluster: &Cluster<'a>, slots: Range<u32>) {
    if let Some(last) = pieces.last_mut()
        && last.id == cluster.id
        && last.exact == cluster.exact
        && last.slots.end == slots.start
        && !slots.start.is_multiple_of(CHUNK)
    {
        last.slots.end = slots.end;
    } else {
        pieces.push(Cluster { slots, ..*cluster });
    }
}
