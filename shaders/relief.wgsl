// Darkens the lit picture to bring out shape, using the ids and depths in the id image. It adds lines between objects
// and at creases, hatching on section caps, ambient occlusion, and eye-dome lighting (Boucheny 2009) for points, which
// have no normals.

struct Relief {
    // The depth buffer holds `depth.x + depth.y * t`, or in perspective `depth.x + depth.y / t`.
    depth: vec2f,
    // The world size of one pixel. In perspective, this is its size at a view depth of 1.
    pixel: f32,
    perspective: u32,
    // How many pixels of the target cover one pixel of the id image, on each axis.
    zoom: f32,
    // Switches for edge lines and eye-dome lighting: 1 is on and 0 is off.
    lines: f32,
    eye_dome: f32,
}
@group(0) @binding(0) var<uniform> settings: Relief;
@group(1) @binding(1) var ids: texture_2d<u32>;

// The bit fields of the tag, which is an id texel's last word. See `tag` in src/render/draw/record.rs.
const ATOM = 2u;
const CAP = 4u;
const WIDE = 8u;
const NODE_SHIFT = 4u;

// The period and the two radii are in pixels.
const HATCH_PERIOD = 9.0;
const OCCLUSION_RADIUS = 26.0;
const OCCLUSION_PAIRS = 5;
const DOME_RADIUS = 2;
// A rotation by the golden angle.
const SPIRAL = mat2x2(-0.7374, 0.6755, -0.6755, -0.7374);
// Depth differences below this fraction of the stored depth are ignored. It allows for a few f32 rounding errors.
const ROUNDING = 1e-6;

struct Spot {
    // The pixel's tag, which holds its node, and for an atom also its slot. Zero for the background.
    object: vec2u,
    stored: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

fn spot_at(pixel: vec2i) -> Spot {
    let texel = textureLoad(ids, clamp(pixel, vec2(0), vec2i(textureDimensions(ids)) - 1), 0);
    return Spot(vec2(texel.w, select(0u, texel.y, (texel.w & ATOM) != 0u)), bitcast<f32>(texel.z));
}

// How much the stored depth changes when a point moves towards the eye by the width of one pixel at its depth. On a
// flat face, stored depth is linear across the image, so the differences to two opposite neighbours cancel.
fn stored_per_pixel(stored: f32) -> f32 {
    return settings.pixel * select(-settings.depth.y, stored - settings.depth.x, settings.perspective != 0u);
}

// How much nearer to the eye `spot` is than `from_spot`, in pixel widths. The background counts as far behind.
fn rise(spot: Spot, from_spot: Spot) -> f32 {
    let difference = spot.stored - from_spot.stored;
    let sure = sign(difference) * max(abs(difference) - ROUNDING * from_spot.stored, 0.0);
    return select(-1e4, sure / stored_per_pixel(from_spot.stored), spot.object.x != 0u);
}

// The strength of the edge line at a pixel, from 0 to 1, judged by its two neighbours along one axis.
fn line_between(before: Spot, own: Spot, after: Spot) -> f32 {
    let rises = vec2(rise(before, own), rise(after, own));
    // The border between two objects is drawn only on the nearer one, or at equal depths on the left or upper one.
    let differs = vec2(any(before.object != own.object), any(after.object != own.object));
    let is_border = any(differs & (rises < vec2(-0.5, 0.5)));
    let bend = abs(atan(rises.x) + atan(rises.y));
    let is_step = rises.x + rises.y < -3.0 - 0.5 * min(abs(rises.x), abs(rises.y));
    let crease = select(0.75 * smoothstep(0.35, 0.8, bend), 0.0, any(differs) || max(rises.x, rises.y) > 12.0);
    return select(crease, 1.0, is_border || is_step);
}

fn hatching(position: vec2f, node: u32) -> f32 {
    // A hash of the node sets the slant, so adjacent parts often slant opposite ways, as in a technical drawing.
    let lean = select(1.0, -1.0, ((node * 0x9e3779b1u) >> 31u) != 0u);
    let across = abs(fract((position.x + lean * position.y) / HATCH_PERIOD) - 0.5) * HATCH_PERIOD;
    return 1.0 - smoothstep(0.4, 1.3, across);
}

fn eye_dome(pixel: vec2i, own: Spot) -> f32 {
    let step = vec2(DOME_RADIUS, 0);
    let rises = vec4(
        rise(spot_at(pixel + step), own),
        rise(spot_at(pixel - step), own),
        rise(spot_at(pixel + step.yx), own),
        rise(spot_at(pixel - step.yx), own),
    );
    return 1.0 - exp(-0.035 * dot(clamp(rises, vec4(0.0), vec4(22.0)), vec4(1.0)));
}

#if occlusion
// The ambient occlusion at a pixel, from 0 to 1. It takes pairs of opposite samples along a spiral, which is rotated
// differently for each pixel.
fn occlusion(position: vec2f, pixel: vec2i, own: Spot) -> f32 {
    let turn = 6.2832 * fract(52.9829 * fract(dot(position, vec2(0.06711, 0.005837))));
    var direction = vec2(cos(turn), sin(turn));
    var sum = 0.0;
    for (var pair = 0; pair < OCCLUSION_PAIRS; pair++) {
        let radius = OCCLUSION_RADIUS * (f32(pair) + 0.7) / f32(OCCLUSION_PAIRS);
        let step = vec2i(round(direction * radius));
        let slopes = vec2(rise(spot_at(pixel + step), own), rise(spot_at(pixel - step), own)) / radius;
        let horizons = slopes * inverseSqrt(1.0 + slopes * slopes);
        // Fade out occluders that are far in front of this pixel, since they hide little of its sky.
        let nearness = saturate(2.0 - max(slopes.x, slopes.y) * radius / (2.5 * OCCLUSION_RADIUS));
        sum += saturate(horizons.x + horizons.y - 0.05) * nearness;
        direction = SPIRAL * direction;
    }
    return sum / f32(OCCLUSION_PAIRS);
}
#endif

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = position.xy / settings.zoom;
    let pixel = vec2i(place);
    let own = spot_at(pixel);
    if own.object.x == 0u {
        discard;
    }
    let is_cap = (own.object.x & CAP) != 0u;
    let across = line_between(spot_at(pixel - vec2(1, 0)), own, spot_at(pixel + vec2(1, 0)));
    let down = line_between(spot_at(pixel - vec2(0, 1)), own, spot_at(pixel + vec2(0, 1)));
    var light = 1.0 - max(across, down) * select(0.72 * settings.lines, 0.92, is_cap);
    light *= 1.0 - select(0.0, 0.5 * hatching(place, own.object.x >> NODE_SHIFT), is_cap);
#if occlusion
    light *= 1.0 - 0.8 * occlusion(position.xy, pixel, own);
#endif
#if points
    light = select(light, 1.0 - settings.eye_dome * eye_dome(pixel, own), (own.object.x & WIDE) != 0u);
#endif
    return vec4(0.0, 0.0, 0.0, 1.0 - light);
}
