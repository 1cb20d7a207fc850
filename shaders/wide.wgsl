// Draws lines and points. A segment covers every pixel whose centre is within half the line width of it, at the depth
// of the segment's point that is closest to that pixel.

// Each segment has two rows. The first holds one end and the slot, and the second the other end and the colour.
@group(1) @binding(1) var<storage> rows: array<vec4u>;

struct Varying {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) ids: vec3u,
    // `ends` holds both ends in pixels. `depths` holds their stored depths, and then the half width.
    @location(1) @interpolate(flat) ends: vec4f,
    @location(2) @interpolate(flat) depths: vec3f,
    @location(3) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(record: Record, @builtin(vertex_index) index: u32) -> Varying {
    let first = rows[(index >> 2u) * 2u];
    let second = rows[(index >> 2u) * 2u + 1u];
    let a = view_from_stored(record, bitcast<vec3f>(first.xyz));
    let b = view_from_stored(record, bitcast<vec3f>(second.xyz));
    let ends = vec4(frame.principal + a.xy / w_at(a.z), frame.principal + b.xy / w_at(b.z));
    let span = ends.zw - ends.xy;
    let half_width = record.traits.x;
    // A point has no direction, so any will do.
    let direction = select(vec2(1.0, 0.0), normalize(span), dot(span, span) > 1e-6);
    let along = direction * (half_width + QUAD_MARGIN);
    let corner = corner_of(index);
    let end = select(ends.xy - along, ends.zw + along, corner.x);
    let side = select(vec2(along.y, -along.x), vec2(-along.y, along.x), corner.y);
    let position = end + side;
    let color = record.color * vec4(linear_from_srgb(unpack4x8unorm(second.w)).rgb, 1.0);
    let depths = vec3(stored_at(a.z), stored_at(b.z), half_width);
    return Varying(clip_from_position(position), vec3(record.ids.x, first.w, record.ids.y), ends, depths, color);
}

@fragment
fn fragment(in: Varying) -> Output {
    let span = in.ends.zw - in.ends.xy;
    let length_squared = dot(span, span);
    // If the segment is seen end-on, use the end that is nearer to the eye.
    let nearer_end = f32(is_nearer(in.depths.y, in.depths.x));
    let projected = saturate(dot(in.position.xy - in.ends.xy, span) / length_squared);
    let share = select(nearer_end, projected, length_squared > 0.0);
    let nearest = in.ends.xy + span * share;
    let stored = saturate(in.depths.x * (1.0 - share) + in.depths.y * share);
    if distance(in.position.xy, nearest) > in.depths.z || !is_kept(view_point_at(nearest, stored)) {
        discard;
    }
    return emit(in.ids, in.position.xy, stored, in.color, vec3(0.0));
}
