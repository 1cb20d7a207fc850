// Composites the final picture: the background, the resolved colour or a view of the id image, and the outlines. Each
// option is a shader variant rather than a branch, because a software driver runs both sides of a branch.

struct Composite {
    // Where the scene's pixel (0, 0) lies in the target.
    origin: vec2i,
    // The pixel whose object is outlined.
    hover: vec2i,
    // In the `channel` variant: 1 to show depth, and 0 to show ids.
    is_depth: u32,
    outline: i32,
    // The stored depths that are shown as white and as black.
    depths: vec2f,
    // Whether greater stored depths are nearer.
    is_reversed: u32,
    // Whether the selection overlaps another object.
    is_clashing: u32,
}
@group(0) @binding(0) var<uniform> settings: Composite;
@group(1) @binding(0) var color: texture_2d<f32>;
@group(1) @binding(1) var ids: texture_2d<u32>;
@group(1) @binding(2) var selection: texture_depth_2d;

const BACKGROUND_EDGE = vec3(0.011, 0.013, 0.019);
const BACKGROUND_GLOW = vec3(0.05, 0.06, 0.085);
const HOVER_COLOR = vec3(0.3, 0.7, 1.0);
const SELECTION_COLOR = vec3(1.0, 0.42, 0.04);
const CLASH_COLOR = vec3(0.9, 0.02, 0.03);
// The selection's depths come from a different pass than the id image's, so equal depths may differ by this factor.
const SAME_DEPTH = 1.00001;

// One triangle that covers the target.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn clamped(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2(0), vec2i(textureDimensions(ids)) - 1);
}

// A key that is equal for all pixels of one object: its tag, which holds its node, and for an atom also its slot.
fn object_at(pixel: vec2i) -> vec2u {
    let texel = textureLoad(ids, clamped(pixel), 0);
    return vec2(texel.w, select(0u, texel.y, (texel.w & 2u) != 0u));
}

fn false_color(object: vec2u) -> vec3f {
    let hash = (object.x * 0x9e3779b1u ^ object.y * 0x85ebca6bu) * 0xc2b2ae35u;
    let bright = 0.2 + 0.8 * unpack4x8unorm(hash ^ (hash >> 15u)).rgb;
    return bright * bright;
}

fn background(pixel: vec2i) -> vec3f {
    let place = vec2f(pixel) / vec2f(textureDimensions(ids));
    let glow = 1.0 - saturate(distance(place, vec2(0.5, 0.3)) * 1.1);
    return mix(BACKGROUND_EDGE, BACKGROUND_GLOW, glow);
}

// The scene's colour at a pixel, with premultiplied alpha.
fn scene_at(pixel: vec2i) -> vec4f {
#if single
    return textureLoad(color, pixel, 0);
#endif
#if fourfold
    let first = 2 * pixel;
    let sum = textureLoad(color, first, 0)
        + textureLoad(color, first + vec2(1, 0), 0)
        + textureLoad(color, first + vec2(0, 1), 0)
        + textureLoad(color, first + 1, 0);
    return 0.25 * sum;
#endif
#if channel
    let texel = textureLoad(ids, pixel, 0);
    let white = settings.depths.x;
    let black = settings.depths.y;
    let grey = 0.15 + 0.85 * saturate((bitcast<f32>(texel.z) - black) / (white - black));
    let shown = select(false_color(object_at(pixel)), vec3(grey * grey), settings.is_depth != 0u);
    return vec4(select(shown, vec3(0.0), texel.x == 0u), 1.0);
#endif
}

#if hover
// How much of the hover colour a pixel gets: a faint tint on the object, and an outline beside it.
fn hover_weight(pixel: vec2i) -> f32 {
    let step = vec2(settings.outline, 0);
    let hovered = object_at(settings.hover);
    let beside = vec4(
        all(object_at(pixel + step) == hovered),
        all(object_at(pixel - step) == hovered),
        all(object_at(pixel + step.yx) == hovered),
        all(object_at(pixel - step.yx) == hovered),
    );
    let outline = min(dot(vec4f(beside), vec4(0.55)), 0.9);
    let weight = select(outline, 0.035, all(object_at(pixel) == hovered));
    return select(0.0, weight, hovered.x != 0u);
}
#endif

#if selection
// How much of the selection colour a pixel gets: a faint tint on the selection, and an outline beside it. The outline
// shows through anything that hides the selection, but the tint does so only in a clash.
fn selection_weight(pixel: vec2i) -> f32 {
    let step = vec2(settings.outline, 0);
    let around = vec4(
        textureLoad(selection, clamped(pixel + step), 0),
        textureLoad(selection, clamped(pixel - step), 0),
        textureLoad(selection, clamped(pixel + step.yx), 0),
        textureLoad(selection, clamped(pixel - step.yx), 0),
    );
    let depth = textureLoad(selection, pixel, 0);
    let shown = bitcast<f32>(textureLoad(ids, pixel, 0).z);
    let is_reversed = settings.is_reversed != 0u;
    let is_unhidden = select(depth <= shown * SAME_DEPTH, depth * SAME_DEPTH >= shown, is_reversed);
    let cleared = select(1.0, 0.0, is_reversed);
    let outline = min(dot(vec4f(around != vec4(cleared)), vec4(0.6)), 1.0);
    // x is for the part that is hidden, and y for the part that is seen.
    let tints = select(vec2(0.0, 0.05), vec2(0.2, 0.6), settings.is_clashing != 0u);
    let tint = select(tints.x, tints.y, is_unhidden);
    return select(outline, tint, depth != cleared);
}
#endif

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy) - settings.origin;
    var out = background(pixel);
    let scene = scene_at(pixel);
    out = out * (1.0 - scene.a) + scene.rgb;
#if hover
    out = mix(out, HOVER_COLOR, hover_weight(pixel));
#endif
#if selection
    out = mix(out, select(SELECTION_COLOR, CLASH_COLOR, settings.is_clashing != 0u), selection_weight(pixel));
#endif
    return vec4(srgb_from_linear(out), 1.0);
}
