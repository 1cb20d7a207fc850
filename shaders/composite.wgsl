// The final picture: the background, the resolved colour or a view of the id image, and the outlines.
// Each choice is a variant and no branch, since a software driver runs both sides of a branch.

struct Composite {
    // Where the scene's pixel (0, 0) lies in the target.
    origin: vec2i,
    // The pixel whose object is outlined.
    hover: vec2i,
    // Whether the channel is depth, and not ids.
    is_depth: u32,
    outline: i32,
    // The stored depths that are shown as white and as black.
    depths: vec2f,
    // Whether greater stored depths are nearer.
    is_reversed: u32,
}
@group(0) @binding(0) var<uniform> settings: Composite;
@group(1) @binding(0) var color: texture_2d<f32>;
@group(1) @binding(1) var ids: texture_2d<u32>;
@group(1) @binding(2) var selection: texture_depth_2d;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn inside(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2(0), vec2i(textureDimensions(ids)) - 1);
}

// The same for all pixels of one object: its node and, if it is an atom, its slot.
fn object_at(pixel: vec2i) -> vec2u {
    let texel = textureLoad(ids, inside(pixel), 0);
    return vec2(texel.w, select(0u, texel.y, (texel.w & 2u) != 0u));
}

fn false_color(object: vec2u) -> vec3f {
    let hash = (object.x * 0x9e3779b1u ^ object.y * 0x85ebca6bu) * 0xc2b2ae35u;
    let bright = 0.2 + 0.8 * unpack4x8unorm(hash ^ (hash >> 15u)).rgb;
    return bright * bright;
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy) - settings.origin;
    let place = vec2f(pixel) / vec2f(textureDimensions(ids));
    let glow = 1.0 - saturate(distance(place, vec2(0.5, 0.3)) * 1.1);
    var out = mix(vec3(0.011, 0.013, 0.019), vec3(0.05, 0.06, 0.085), glow);
#if single
    let scene = textureLoad(color, pixel, 0);
#endif
#if fourfold
    let first = 2 * pixel;
    let scene = 0.25 * (textureLoad(color, first, 0) + textureLoad(color, first + vec2(1, 0), 0) + textureLoad(color, first + vec2(0, 1), 0) + textureLoad(color, first + 1, 0));
#endif
#if channel
    let texel = textureLoad(ids, pixel, 0);
    let grey = 0.15 + 0.85 * saturate((bitcast<f32>(texel.z) - settings.depths.y) / (settings.depths.x - settings.depths.y));
    let scene = vec4(select(select(false_color(object_at(pixel)), vec3(grey * grey), settings.is_depth != 0u), vec3(0.0), texel.x == 0u), 1.0);
#endif
    out = out * (1.0 - scene.a) + scene.rgb;
    let step = vec2(settings.outline, 0);
#if hover
    let hovered = object_at(settings.hover);
    let beside = vec4(all(object_at(pixel + step) == hovered), all(object_at(pixel - step) == hovered),
        all(object_at(pixel + step.yx) == hovered), all(object_at(pixel - step.yx) == hovered));
    let weight = select(min(dot(vec4f(beside), vec4(0.55)), 0.9), 0.035, all(object_at(pixel) == hovered));
    out = mix(out, vec3(0.3, 0.7, 1.0), select(0.0, weight, hovered.x != 0u));
#endif
#if selection
    let around = vec4(textureLoad(selection, inside(pixel + step), 0), textureLoad(selection, inside(pixel - step), 0),
        textureLoad(selection, inside(pixel + step.yx), 0), textureLoad(selection, inside(pixel - step.yx), 0));
    // The outline shows through whatever hides the selection, and the tint does not.
    let depth = textureLoad(selection, pixel, 0);
    let shown = bitcast<f32>(textureLoad(ids, pixel, 0).z);
    let is_reversed = settings.is_reversed != 0u;
    let is_unhidden = select(depth <= shown * 1.00001, depth * 1.00001 >= shown, is_reversed);
    let background = select(1.0, 0.0, is_reversed);
    let outline = min(dot(vec4f(around != vec4(background)), vec4(0.6)), 1.0);
    out = mix(out, vec3(1.0, 0.42, 0.04), select(outline, select(0.0, 0.05, is_unhidden), depth != background));
#endif
    return vec4(srgb_from_linear(out), 1.0);
}
