// Draws triangles. Each triangle has a provoking (first) vertex of its own, which carries its slot. That avoids
// `primitive_index`, which would need the geometry shader feature.

struct Vertex {
    @location(9) position: vec3f,
    @location(10) slot: u32,
#if rich
    @location(11) normal: vec4f,
    @location(12) uv: vec2f,
    @location(13) color: vec4f,
#endif
}

struct Varying {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) ids: vec3u,
#if plain
#if color both
    @location(1) @interpolate(flat) color: vec4f,
#endif
#endif
#if rich
#if color both cut
    @location(1) color: vec4f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) @interpolate(flat) cutoff: f32,
#endif
#endif
}

#if rich
@group(2) @binding(0) var base: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;
var<immediate> texture_from_uv: mat2x4f;
#endif

@vertex
fn vertex(record: Record, in: Vertex) -> Varying {
    let in_view = view_from_stored(record, in.position);
    let w = w_at(in_view.z);
    let z = frame.depth.x * w + frame.depth.y * select(in_view.z, 1.0, frame.perspective != 0u);
    var out: Varying;
    out.position = vec4(in_view.xy * frame.clip.xy + w * frame.clip.zw, z, w);
    out.ids = vec3(record.ids.x, in.slot, record.ids.y);
#if plain
#if color both
    out.color = record.color;
#endif
#endif
#if rich
#if color both cut
    out.color = record.color * linear_from_srgb(in.color);
    out.normal = mat3x3(record.normal_x, record.normal_y, record.normal_z) * in.normal.xyz;
    out.uv = vec4(in.uv, 1.0, 0.0) * texture_from_uv;
    out.cutoff = record.traits.x;
#endif
#endif
    return out;
}

@fragment
#if depth
fn fragment(in: Varying) {
#endif
#if ids color both
fn fragment(in: Varying) -> Output {
#endif
    let in_view = view_point_at(in.position.xy, in.position.z);
    var albedo = vec4(1.0);
    var normal = vec3(0.0);
#if color both
    // The face normal, from the screen-space derivatives of the position.
    let along_x = unit(frame.offset_from_view * dpdx(in_view));
    let along_y = unit(frame.offset_from_view * dpdy(in_view));
    normal = unit(cross(along_x, along_y));
    albedo = in.color;
#if rich
    normal = select(normal, unit(in.normal), any(in.normal != vec3(0.0)));
    albedo *= textureSample(base, base_sampler, in.uv);
    // A negative cutoff means that the material is alpha-blended.
    albedo.a = select(1.0, albedo.a, in.cutoff < 0.0);
#endif
#endif
#if cut
    // A cap (bit 2 of the tag) skips the section test. It lies in one section plane, and was clipped by the others when
    // it was made.
    var solid = is_kept(in_view) || (in.ids.z & 4u) != 0u;
#if rich
    // The alpha test reads mip level 0 at any distance, because the CPU's ray cast does.
    solid = solid && in.color.a * textureSampleLevel(base, base_sampler, in.uv, 0.0).a >= in.cutoff;
#endif
    if !solid {
        discard;
    }
#endif
#if ids color both
    return emit(in.ids, in.position.xy, in.position.z, albedo, normal);
#endif
}
