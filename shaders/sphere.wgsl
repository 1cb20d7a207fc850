// Round spheres that lie well in front of the eye, ray-traced on a rectangle. quadric.wgsl draws all others.

// Two rows a sphere: its centre and radius; then its slot and colour.
@group(1) @binding(1) var<storage> rows: array<vec4u>;

struct Varying {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) ids: vec4u,
    // The centre in view space, and one over the radius.
    @location(1) @interpolate(flat) ball: vec4f,
#if color both
    @location(2) @interpolate(flat) color: vec4f,
#endif
}

@vertex
fn vertex(record: Record, @builtin(vertex_index) index: u32) -> Varying {
    let ball = bitcast<vec4f>(rows[(index >> 2u) * 2u]);
    let more = rows[(index >> 2u) * 2u + 1u].xy;
    let center = place(record, ball.xyz);
    let radius = ball.w * record.traits.x;
    let middle = center.xy / w_at(center.z);
    let slant = ray_at(frame.principal + middle);
    let in_view = transpose(frame.view_from_offset);
    let spread = vec2(length(in_view[0] - slant.x * in_view[2]), length(in_view[1] - slant.y * in_view[2]));
    let reach = radius * spread / w_at(max(center.z - radius * length(in_view[2]), 1e-6 * center.z)) + 0.2;
    let corner = frame.principal + middle + select(-reach, reach, corner_of(index));
    var out: Varying;
    out.position = clip_from_position(clamp(corner, frame.rect.xy, frame.rect.zw));
    out.ids = vec4(record.ids.x, more.x, record.ids.y, u32(record.traits.y));
    out.ball = vec4(center, 1.0 / radius);
#if color both
    out.color = record.color * vec4(linear_from_srgb(unpack4x8unorm(more.y)).rgb, 1.0);
#endif
    return out;
}

@fragment
fn fragment(in: Varying) -> Output {
    // In radii, from the centre to the ray at the centre's depth. It is small, so nothing cancels later.
    let aside = (in.position.xy - frame.principal) * w_at(in.ball.z) - in.ball.xy;
    let start = frame.offset_from_view * vec3(aside, 0.0) * in.ball.w;
    let direction = frame.offset_from_view * ray_at(in.position.xy);
    let slowness = 1.0 / dot(direction, direction);
    let closest = -dot(start, direction) * slowness;
    let offset = start + closest * direction;
    let gap = 1.0 - dot(offset, offset);
    let half = sqrt(max(gap, 0.0) * slowness);
    let front = shows(in.position.xy, in.ball.z + (closest - half) / in.ball.w);
    let along = select(half, -half, front);
    let t = in.ball.z + (closest + along) / in.ball.w;
    if gap < 0.0 || !(front || (in.ids.w != 0u && shows(in.position.xy, t))) {
        discard;
    }
    var albedo = vec4(1.0);
#if color both
    albedo = in.color;
#endif
    return emit(in.ids.xyz, in.position.xy, stored_at(t), albedo, offset + along * direction);
}
