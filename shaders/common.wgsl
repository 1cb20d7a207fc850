// Declarations and helpers that every scene shader shares. build.rs evaluates the `#if` lines.
//
// View space is explained in src/geometry/view.rs. Throughout, `position` is in pixels, `t` is a view depth, and
// `stored` is the depth buffer's value for that view depth. A "stored position" is a vertex as it was uploaded: in f32,
// relative to the centre of its mesh.

// The margin around a shape's quad, in pixels, so that sub-pixel snapping of its corners never cuts off the outline.
const QUAD_MARGIN = 0.2;

struct Frame {
    // Clip x and y are `in_view.xy * clip.xy + w * clip.zw`.
    clip: vec4f,
    principal: vec2f,
    // The depth buffer holds `depth.x + depth.y * t`, or in perspective `depth.x + depth.y / t`.
    depth: vec2f,
    // The viewport's corners, in pixels.
    rect: vec4f,
    perspective: u32,
    // 1 while drawing the lines of a wireframe, and 0 otherwise.
    ink: f32,
    offset_from_view: mat3x3f,
    view_from_offset: mat3x3f,
    sections: array<vec4f, 6>,
    shadow_from_view: mat3x4f,
    // xyz is the direction towards the sun, and w is the world size of one texel of the shadow map.
    sun: vec4f,
    up: vec4f,
}
@group(0) @binding(0) var<uniform> frame: Frame;

#if plain rich sphere wide
// The per-instance data of one item, whose transform is already combined with the view. It matches `Record` in
// src/render/draw/record.rs.
struct Record {
    // The rows of the transform from stored positions to view space.
    @location(0) x: vec4f,
    @location(1) y: vec4f,
    @location(2) t: vec4f,
    @location(3) color: vec4f,
    // The first and last words of the id texel: the item's id, and its tag (see `tag` in record.rs).
    @location(4) ids: vec2u,
    // x depends on the shape: a triangle's alpha cutoff, the half width of a line or point, or the scale of a sphere's
    // radius. y is 1 if back faces are drawn.
    @location(5) traits: vec2f,
#if rich
    @location(6) normal_x: vec3f,
    @location(7) normal_y: vec3f,
    @location(8) normal_z: vec3f,
#endif
}

fn view_from_stored(record: Record, local: vec3f) -> vec3f {
    let linear = vec3(dot(record.x.xyz, local), dot(record.y.xyz, local), dot(record.t.xyz, local));
    return linear + vec3(record.x.w, record.y.w, record.t.w);
}
#endif

#if ids color both sphere ellipsoid capsule wide resolve
struct Output {
#if ids both
    @location(0) texel: vec4u,
#endif
#if color
    @location(0) color: vec4f,
#endif
#if both
    @location(1) color: vec4f,
#endif
#if sphere ellipsoid capsule wide resolve
    @builtin(frag_depth) depth: f32,
#endif
}
#endif

// The clip-space w at a view depth.
fn w_at(t: f32) -> f32 {
    return select(1.0, t, frame.perspective != 0u);
}

fn stored_at(t: f32) -> f32 {
    return frame.depth.x + select(frame.depth.y * t, frame.depth.y / t, frame.perspective != 0u);
}

// Whether depth-buffer value `stored` is nearer than `other`. The values fall with distance in perspective, and usually
// rise with it in an orthographic view.
fn is_nearer(stored: f32, other: f32) -> bool {
    let is_reversed = (frame.depth.y > 0.0) == (frame.perspective != 0u);
    return select((stored < other), (stored > other), is_reversed);
}

fn view_point_at(position: vec2f, stored: f32) -> vec3f {
    let above = stored - frame.depth.x;
    let t = select(above / frame.depth.y, frame.depth.y / above, frame.perspective != 0u);
    return vec3((position - frame.principal) * w_at(t), t);
}

// The direction of a pixel's ray, in view space.
fn ray_at(position: vec2f) -> vec3f {
    return vec3(select(vec2(0.0), position - frame.principal, frame.perspective != 0u), 1.0);
}

// The clip-space position of a point in the image. Its depth is a placeholder, so it is for shapes whose fragment
// shader writes the depth.
fn clip_from_position(position: vec2f) -> vec4f {
    return vec4((position - frame.principal) * frame.clip.xy + frame.clip.zw, 0.5, 1.0);
}

// Which corner of its quad a vertex is. In x and in y, false is the low side and true is the high side.
fn corner_of(vertex: u32) -> vec2<bool> {
    return vec2((vertex & 1u) != 0u, (vertex & 2u) != 0u);
}

// Whether a point is on the visible side of every section plane.
fn is_kept(in_view: vec3f) -> bool {
    var least = 0.0;
#if cut
    let point = vec4(in_view, 1.0);
    least = min(dot(frame.sections[0], point), dot(frame.sections[1], point));
    least = min(least, dot(frame.sections[2], point));
    let others = min(dot(frame.sections[3], point), dot(frame.sections[4], point));
    least = min(others, min(least, dot(frame.sections[5], point)));
#endif
    return least >= 0.0;
}

// Whether a point on a pixel's ray is between the near, far and section planes.
fn shows(position: vec2f, t: f32) -> bool {
    let stored = stored_at(t);
    return w_at(t) > 0.0 && stored > 0.0 && stored <= 1.0 && is_kept(vec3((position - frame.principal) * w_at(t), t));
}

fn linear_from_srgb(color: vec4f) -> vec4f {
    let curve = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    let toe = color.rgb / 12.92;
    return vec4(select(curve, toe, color.rgb <= vec3(0.04045)), color.a);
}

// Normalises a vector of any magnitude without overflow or underflow. A zero vector stays zero.
fn unit(vector: vec3f) -> vec3f {
    let scaled = vector / max(max(abs(vector.x), abs(vector.y)), max(abs(vector.z), 1e-37));
    return scaled * inverseSqrt(max(dot(scaled, scaled), 1e-12));
}
