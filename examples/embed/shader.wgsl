// The host's own shader. `truepick::TEXEL_WGSL` is put in front of it.
//
// The only parts that are there for picking are the ids, and the second output of the fragment stage.
//
// A primitive id lets a pick read one triangle and not the whole mesh. These draws have no index buffer, so it is
// `vertex_index / 3`, which works on every device. Indexed draws have it from `@builtin(primitive_index)`, or
// `gl_PrimitiveID` in GLSL, on a device with the `geometryShader` feature.

// `DrawConstants` in world.rs.
struct Draw {
    clip_from_local: mat4x4f,
    color: vec3f,
    bend: f32,
    id: u32,
}
var<immediate> draw: Draw;

struct Varying {
    @builtin(position) position: vec4f,
    @location(0) local: vec3f,
    @location(1) @interpolate(flat) color: vec3f,
    // The object and the triangle.
    @location(2) @interpolate(flat) ids: vec2u,
}

@vertex
fn vertex(@location(0) rest: vec3f, @location(1) offset: vec3f, @builtin(vertex_index) index: u32) -> Varying {
    let local = rest + offset * draw.bend;
    let position = draw.clip_from_local * vec4(local, 1.0);
    let triangle = index / 3u;
    return Varying(position, local, draw.color, vec2(draw.id, triangle));
}

// Flat shading, lit on both sides.
fn shade(in: Varying) -> vec4f {
    let to_light = vec3f(0.33, 0.8, 0.5);
    let normal = normalize(cross(dpdx(in.local), dpdy(in.local)));
    let ambient = 0.3;
    let diffuse = 0.7 * abs(dot(normal, to_light));
    return vec4(in.color * (ambient + diffuse), 1.0);
}

struct Output {
    @location(0) color: vec4f,
    @location(1) texel: vec4u,
}

@fragment
fn fragment(in: Varying) -> Output {
    let object_id = in.ids.x;
    let triangle = in.ids.y;
    let depth = in.position.z;
    return Output(shade(in), truepick_texel_with_primitive(object_id, triangle, depth));
}
