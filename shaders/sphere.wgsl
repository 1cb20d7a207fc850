// Round spheres that lie well in front of the eye, ray-traced on a rectangle. ellipsoid.wgsl draws all others.

// Each sphere has two rows. The first holds its centre and radius, and the second its slot and colour.
@group(1) @binding(1) var<storage> rows: array<vec4u>;

struct Varying {
    @builtin(position) @invariant position: vec4f,
    // The item's id, the slot, the tag (the texel's last word), and whether back faces are drawn.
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
    let slot_and_color = rows[(index >> 2u) * 2u + 1u].xy;
    let center = view_from_stored(record, ball.xyz);
    let radius = ball.w * record.traits.x;

    // A rectangle that bounds the sphere's outline, which perspective stretches away from the principal point.
    let middle = center.xy / w_at(center.z);
    let slant = ray_at(frame.principal + middle);
    let axes = transpose(frame.view_from_offset);
    let spread = vec2(length(axes[0] - slant.x * axes[2]), length(axes[1] - slant.y * axes[2]));
    let nearest = max(center.z - radius * length(axes[2]), 1e-6 * center.z);
    let half_size = radius * spread / w_at(nearest) + QUAD_MARGIN;
    let corner = frame.principal + middle + select(-half_size, half_size, corner_of(index));

    var out: Varying;
    out.position = clip_from_position(clamp(corner, frame.rect.xy, frame.rect.zw));
    out.ids = vec4(record.ids.x, slot_and_color.x, record.ids.y, u32(record.traits.y));
    out.ball = vec4(center, 1.0 / radius);
#if color both
    out.color = record.color * vec4(linear_from_srgb(unpack4x8unorm(slot_and_color.y)).rgb, 1.0);
#endif
    return out;
}

@fragment
fn fragment(in: Varying) -> Output {
    // Start the ray at the view depth of the sphere's centre, measured from that centre in radii. This vector is short,
    // so the sums below don't suffer cancellation.
    let aside = (in.position.xy - frame.principal) * w_at(in.ball.z) - in.ball.xy;
    let start = frame.offset_from_view * vec3(aside, 0.0) * in.ball.w;
    let direction = frame.offset_from_view * ray_at(in.position.xy);
    let inverse_length_squared = 1.0 / dot(direction, direction);
    let closest = -dot(start, direction) * inverse_length_squared;
    let offset = start + closest * direction;
    // Negative if the ray misses.
    let gap = 1.0 - dot(offset, offset);
    let half_chord = sqrt(max(gap, 0.0) * inverse_length_squared);
    let front = shows(in.position.xy, in.ball.z + (closest - half_chord) / in.ball.w);
    let along = select(half_chord, -half_chord, front);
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
