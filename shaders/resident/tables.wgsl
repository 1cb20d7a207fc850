// The tables of a scene that is kept on the GPU, and helpers for the shaders that read them. See
// src/render/resident/mod.rs.

// One item. `Object`, `Cluster` and `Instance` match the structs in src/render/resident/rows.rs, which explains their
// fields.
struct Object {
    x_axis: vec3f,
    extent: f32,
    y_axis: vec3f,
    least_pixel: f32,
    z_axis: vec3f,
    parameter: f32,
    origin_high: vec3f,
    id: u32,
    origin_low: vec3f,
    tag: u32,
    half_size: vec3f,
    flags: u32,
    color: vec4f,
}
const DOUBLE_SIDED = 1u << 8u;
const MIRRORED = 1u << 9u;
const WIDE = 1u << 10u;

struct Cluster {
    center: vec3f,
    first_slot: u32,
    half_size: vec3f,
    count: u32,
    first_row: u32,
    first_index: u32,
    rows_each: u32,
    source: u32,
    longest_side: f32,
}

struct Instance {
    object: u32,
    cluster: u32,
    queue: u32,
}
const NO_QUEUE = 0xffffffffu;

// The command buffer has rows of five words. In the row of an indirect draw or dispatch, word `COUNT` is the number of
// instances, and word `FIRST` is where their list begins. The row of a source holds the rectangle that was rasterised,
// as the image size minus its low corner, and then its high corner. All four numbers grow with the rectangle, so
// `atomicMax` can update them.
const COMMAND_WORDS = 5u;
const COUNT = 1u;
const FIRST = 4u;

// The push constants. They match `Step` in src/render/resident/step.rs.
struct Step {
    eye_high: vec3f,
    zero: u32,
    eye_low: vec3f,
    wanted: u32,
    rounding_share: f32,
    eye_rounding: f32,
    budget: f32,
    pixel_pitch: f32,
    near: f32,
    far: f32,
    zoom: f32,
    fine_pixel: f32,
    fine_width: f32,
    until: f32,
    flags: u32,
    history: u32,
    instance_count: u32,
    command: u32,
    level: u32,
}
var<immediate> current: Step;
const FIRST_ROUND = 1u;
const LAST_ROUND = 2u;
const PREDICTS = 4u;
const MIRRORED_VIEW = 8u;

@group(2) @binding(0) var<storage> objects: array<Object>;
@group(2) @binding(1) var<storage> clusters: array<Cluster>;
@group(2) @binding(2) var<storage> instances: array<Instance>;

// In the low word of a visibility buffer pixel, this many low bits hold a primitive's index within its cluster. The
// bits above them hold the instance.
const PRIMITIVE_BITS = 12u;

// How many levels the depth pyramid has. Their cells are 4, 16 and 64 pixels wide.
const LEVELS = 3u;

fn image_size() -> vec2u {
    return vec2u(frame.rect.zw);
}

fn level_shift(level: u32) -> u32 {
    return 2u * level + 2u;
}

fn level_size(level: u32) -> vec2u {
    return ((image_size() - 1u) >> vec2(level_shift(level))) + 1u;
}

fn level_start(level: u32) -> u32 {
    let first = level_size(0u);
    let second = level_size(1u);
    return select(0u, first.x * first.y, level > 0u) + select(0u, second.x * second.y, level > 1u);
}

fn is_reversed() -> bool {
    return is_nearer(1.0, 0.0);
}

// Maps a stored depth from 0 to 1 to an integer that is 0 at the far plane and grows towards the eye.
fn nearness(stored: f32) -> u32 {
    let bits = bitcast<u32>(abs(stored));
    return select(bitcast<u32>(1.0f) - bits, bits, is_reversed());
}

fn stored_from_nearness(value: u32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(1.0f) - value, value, is_reversed()));
}

// The vector from the eye to an object's origin. Both points are kept as the sum of two f32, so it stays precise far
// from the world's origin.
fn offset_of(object: Object) -> vec3f {
    // A compiler may reorder the sums, which would lose the low parts. An XOR with a zero that is known only at run
    // time prevents that.
    let high = bitcast<vec3f>(bitcast<vec3u>(object.origin_high - current.eye_high) ^ vec3(current.zero));
    return high + (object.origin_low - current.eye_low);
}

// The transform from an object's stored positions to view space.
fn view_transform(object: Object) -> mat4x3f {
    let turn = frame.view_from_offset;
    return mat4x3(turn * object.x_axis, turn * object.y_axis, turn * object.z_axis, turn * offset_of(object));
}

// Projects a stored position. In the result, xy is its position in pixels and z is its depth-buffer value.
fn project(transform: mat4x3f, position: vec3f) -> vec3f {
    let in_view = mat3x3(transform[0], transform[1], transform[2]) * position + transform[3];
    return vec3(frame.principal + in_view.xy / w_at(in_view.z), stored_at(in_view.z));
}

// The matrix that takes an object's normals to world space, up to length and sign. It is the cofactor matrix, scaled so
// that it neither overflows nor underflows in f32.
fn normal_transform(object: Object) -> mat3x3f {
    let sizes = max(abs(object.x_axis), max(abs(object.y_axis), abs(object.z_axis)));
    let largest = max(sizes.x, max(sizes.y, sizes.z));
    let x = object.x_axis / largest;
    let y = object.y_axis / largest;
    let z = object.z_axis / largest;
    return mat3x3(cross(y, z), cross(z, x), cross(x, y));
}

#if raster resolve
// A page of geometry, as src/render/cache/chunk.rs lays it out.
@group(1) @binding(1) var<storage> rows: array<vec4u>;

fn word_at(index: u32) -> u32 {
    return rows[index >> 2u][index & 3u];
}

// The first row of each of a triangle's three vertices. The triangle's three 16-bit indices span two 32-bit words.
fn corner_rows(cluster: Cluster, triangle: u32) -> vec3u {
    let first = cluster.first_index + 3u * triangle;
    let a = word_at(first >> 1u);
    let b = word_at((first >> 1u) + 1u);
    let indices = select(vec3(a, a >> 16u, b), vec3(a >> 16u, b, b >> 16u), (first & 1u) != 0u);
    return cluster.first_row + (indices & vec3(0xffffu)) * cluster.rows_each;
}

fn position_at(row: u32) -> vec3f {
    return bitcast<vec3f>(vec3(rows[row].x, rows[row].y, rows[row].z));
}
#endif
