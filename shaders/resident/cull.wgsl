// One round of GPU culling. Each invocation decides whether one instance is drawn in this round, and if so adds it to
// an indirect draw or dispatch.

// The per-instance data that the vertex shaders read. It matches `Record` in common.wgsl.
struct DrawRecord {
    view_from_stored: mat3x4f,
    color: vec4f,
    ids: vec2u,
    traits: vec2f,
    normals: mat3x3f,
}

@group(2) @binding(3) var<storage, read_write> commands: array<atomic<u32>>;
@group(2) @binding(4) var<storage, read_write> records: array<DrawRecord>;
@group(2) @binding(5) var<storage, read_write> queued: array<u32>;
// Flags for each instance: `DRAWN` if it was drawn in this pass, and one bit for each kind of pass (`Viewer` in
// rounds.rs) that says whether it was visible in the previous pass of that kind.
@group(2) @binding(6) var<storage, read_write> states: array<u32>;
@group(2) @binding(7) var<storage> pyramid: array<u32>;
const DRAWN = 1u;

const EPSILON = 5.9604645e-8;
// The margin around a footprint, in pixels. It exceeds the error that rounding and sub-pixel snapping can cause in an
// outline, or in the footprint itself.
const FOOTPRINT_MARGIN = 0.5;
// A sliver triangle's interpolated depth may overshoot its bounding box by this fraction of the box's depth.
const OVERSHOOT = 0.01;
// A footprint is tested against the finest level of the depth pyramid at which it spans at most this many cells.
const CELLS_ACROSS = 8u;
// The longest side of a small triangle, in pixels. See src/render/resident/fineness.rs.
const SMALL_PIXELS = 16.0;

struct Footprint {
    low: vec2f,
    high: vec2f,
    near: f32,
    far: f32,
}

fn half_depth(transform: mat4x3f, half_size: vec3f) -> f32 {
    return dot(abs(vec3(transform[0].z, transform[1].z, transform[2].z)), half_size);
}

// A cluster's bounding box in pixels and view depth, computed as in `View::footprint`. The rectangle is meaningless if
// the box reaches behind the eye.
fn footprint_of(transform: mat4x3f, cluster: Cluster, half_width: f32) -> Footprint {
    let center = transform * vec4(cluster.center, 1.0);
    let depth = half_depth(transform, cluster.half_size);
    let near = center.z - depth;
    let middle = center.xy / w_at(center.z);
    let slant = select(vec2(0.0), middle, frame.perspective != 0u);
    let across = abs(transform[0].xy - slant * transform[0].z) * cluster.half_size.x
        + abs(transform[1].xy - slant * transform[1].z) * cluster.half_size.y
        + abs(transform[2].xy - slant * transform[2].z) * cluster.half_size.z;
    let tight = across / w_at(near);
    let half_size = tight + 32.0 * EPSILON * (tight + abs(middle)) + FOOTPRINT_MARGIN + half_width;
    return Footprint(frame.principal + middle - half_size, frame.principal + middle + half_size, near, center.z + depth);
}

fn pixel_size(t: f32) -> f32 {
    return current.pixel_pitch * w_at(t);
}

fn is_in_view(footprint: Footprint, rounding: f32) -> bool {
    let is_in_depth = footprint.far + rounding >= current.near && footprint.near - rounding <= current.far;
    return is_in_depth && all(footprint.low <= frame.rect.zw) && all(footprint.high >= frame.rect.xy);
}

// Whether lines or points need clipping, which wide.wgsl doesn't do. The CPU draws such clusters instead. Its test is a
// little wider than this one, so that none is missed: see `is_left_to_device` in path.rs.
fn needs_clipping(footprint: Footprint) -> bool {
    let size = frame.rect.zw - frame.rect.xy;
    return footprint.near - pixel_size(footprint.near) < current.near
        || footprint.far + pixel_size(footprint.far) > current.far
        || any(footprint.low < frame.rect.xy - size)
        || any(footprint.high > frame.rect.zw + size);
}

// Whether every pixel of the footprint already shows something nearer.
fn is_hidden(footprint: Footprint, rounding: f32) -> bool {
    let nearest = footprint.near - 2.0 * rounding - OVERSHOOT * (footprint.far - footprint.near);
    let stored = stored_at(nearest);
    let margin = 32.0 * EPSILON * (abs(frame.depth.x) + abs(stored));
    let limit = nearness(saturate(stored + select(-margin, margin, is_reversed())));

    let low = vec2u(clamp(footprint.low, frame.rect.xy, frame.rect.zw - 1.0));
    let high = vec2u(clamp(footprint.high, frame.rect.xy, frame.rect.zw - 1.0));
    let span = max(high.x - low.x, high.y - low.y);
    let level = u32(span > CELLS_ACROSS << level_shift(0u)) + u32(span > CELLS_ACROSS << level_shift(1u));
    if nearest <= current.near || span > 4u * CELLS_ACROSS << level_shift(LEVELS - 1u) {
        return false;
    }
    let first = low >> vec2(level_shift(level));
    let last = high >> vec2(level_shift(level));
    let start = level_start(level);
    let width = level_size(level).x;
    var cell = first;
    while cell.y <= last.y && pyramid[start + cell.y * width + cell.x] > limit {
        cell = select(vec2(cell.x + 1u, cell.y), vec2(first.x, cell.y + 1u), cell.x == last.x);
    }
    return cell.y > last.y;
}

// Whether the object's primitives are small enough for the compute rasteriser. A whole mesh goes to one rasteriser,
// because the two round differently and would leave cracks.
fn is_fine(object: Object, transform: mat4x3f, rounding: f32) -> bool {
    if (object.flags & WIDE) != 0u {
        return 2.0 * object.parameter * current.zoom < current.fine_width;
    }
    let near = transform[3].z - half_depth(transform, object.half_size);
    return object.least_pixel < current.fine_pixel * w_at(near) && rounding <= current.budget * pixel_size(near);
}

// Whether a cluster of an object that `is_fine` needs the shader for slivers.
fn has_slivers(object: Object, cluster: Cluster, transform: mat4x3f, footprint: Footprint) -> bool {
    let near = max(footprint.near, transform[3].z - half_depth(transform, object.half_size));
    let is_too_long = object.least_pixel * cluster.longest_side > SMALL_PIXELS * current.fine_pixel * w_at(near);
    return cluster.longest_side > SMALL_PIXELS && is_too_long;
}

fn record_of(object: Object, transform: mat4x3f) -> DrawRecord {
    let parameter = object.parameter * select(1.0, current.zoom, (object.flags & WIDE) != 0u);
    let traits = vec2(parameter, f32((object.flags & DOUBLE_SIDED) != 0u));
    return DrawRecord(transpose(transform), object.color, vec2(object.id, object.tag), traits, normal_transform(object));
}

fn add_to(command: u32) -> u32 {
    let row = COMMAND_WORDS * command;
    return atomicLoad(&commands[row + FIRST]) + atomicAdd(&commands[row + COUNT], 1u);
}

// Grows the rectangle that resolve.wgsl shades for a source (one page's primitives of one kind) to cover a footprint.
fn mark_for_resolve(source: u32, footprint: Footprint) {
    let row = COMMAND_WORDS * source;
    let margins = image_size() - vec2u(clamp(footprint.low, frame.rect.xy, frame.rect.zw));
    let far_corner = vec2u(clamp(footprint.high + 1.0, frame.rect.xy, frame.rect.zw));
    atomicMax(&commands[row], margins.x);
    atomicMax(&commands[row + 1u], margins.y);
    atomicMax(&commands[row + 2u], far_corner.x);
    atomicMax(&commands[row + 3u], far_corner.y);
}

@compute @workgroup_size(64)
fn compute(@builtin(global_invocation_id) invocation: vec3u) {
    let index = invocation.x;
    if index >= current.instance_count {
        return;
    }
    var state = states[index];
    if (current.flags & FIRST_ROUND) != 0u {
        state &= ~DRAWN;
    }
    let is_last = (current.flags & LAST_ROUND) != 0u;
    let predicts = (current.flags & PREDICTS) != 0u;
    let is_drawn = (state & DRAWN) != 0u;
    let is_candidate = !is_drawn && (!predicts || (state & current.history) != 0u);

    // The last round also tests the instances that are already drawn, to predict which are visible in the next pass.
    if is_candidate || is_last {
        let instance = instances[index];
        let object = objects[instance.object];
        let is_wide = (object.flags & WIDE) != 0u;
        let transform = view_transform(object);
        let half_width = select(0.0, object.parameter * current.zoom, is_wide);
        let cluster = clusters[instance.cluster];
        let footprint = footprint_of(transform, cluster, half_width);
        let offset = offset_of(object);
        let rounding = current.rounding_share * (object.extent + dot(offset, unit(offset))) + current.eye_rounding;

        let is_wanted = (object.flags & current.wanted) != 0u;
        let is_exact_enough = rounding <= current.budget * pixel_size(footprint.near);
        var is_visible = is_wanted && is_exact_enough && footprint.near <= current.until;
        is_visible = is_visible && is_in_view(footprint, rounding) && !(is_wide && needs_clipping(footprint));
        if is_visible && (current.flags & FIRST_ROUND) == 0u {
            is_visible = !is_hidden(footprint, rounding);
        }
        if is_last && is_wanted {
            state = select(state & ~current.history, state | current.history, is_visible);
        }
        if is_visible && is_candidate {
            state |= DRAWN;
            if instance.queue != NO_QUEUE && is_fine(object, transform, rounding) {
                queued[add_to(instance.queue + u32(has_slivers(object, cluster, transform, footprint)))] = index;
                mark_for_resolve(cluster.source, footprint);
            } else {
                records[add_to(instance.cluster)] = record_of(object, transform);
            }
        }
    }
    states[index] = state;
}
