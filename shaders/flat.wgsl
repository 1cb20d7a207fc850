// Textured triangles in the window's own pixels, for the viewer's panels. Colours are premultiplied, and stay in sRGB.

@group(2) @binding(0) var base: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;
var<immediate> clip_from_position: vec2f;

struct Varying {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn vertex(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Varying {
    return Varying(vec4(position * clip_from_position - 1.0, 0.0, 1.0), uv, color);
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    let texel = textureSampleLevel(base, base_sampler, in.uv, 0.0);
    return in.color * vec4(srgb_from_linear(texel.rgb), texel.a);
}
