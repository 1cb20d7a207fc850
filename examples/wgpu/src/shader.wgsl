// `truepick::TEXEL_WGSL` is put in front of this.
struct Varying {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) id: u32,
}

// Each thing is one instance, whose attributes are the columns of its `clip_from_local`.
@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) x: vec4f, @location(2) y: vec4f, @location(3) z: vec4f, @location(4) w: vec4f,
    @builtin(instance_index) instance: u32,
) -> Varying {
    return Varying(mat4x4f(x, y, z, w) * vec4(position, 1.0), instance + 1u);
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4u {
    return truepick_texel(in.id, in.position.z);
}
