// Lighting, and the outputs of a fragment.

#if shadow
@group(3) @binding(0) var shadow_map: texture_depth_2d;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;
#endif

const GROUND_LIGHT = vec3(0.13, 0.12, 0.115);
const SKY_LIGHT = vec3(0.25, 0.28, 0.35);
const SUN_LIGHT = vec3(0.74, 0.7, 0.62);
const GRAZING = 0.4;
const WIREFRAME_INK = vec4(0.0, 0.0, 0.0, 0.7);

// How much of the sun reaches a point.
fn sunlight(in_view: vec3f, normal: vec3f) -> f32 {
    var lit = 1.0;
#if shadow
    // Offset the lookup from the surface by more than the filter's reach, so that the surface does not shadow itself.
    let lift = (normal * 3.5 + frame.sun.xyz) * frame.sun.w;
    let at = vec4(in_view + frame.view_from_offset * lift, 1.0) * frame.shadow_from_view;
    // Nine bilinear taps make a tent filter five texels wide, which smooths the texels' steps out of an edge. The places and
    // weights are those of Castaño's "Shadow Mapping Summary" (2013).
    let size = f32(textureDimensions(shadow_map).x);
    let corner = floor(at.xy * size + 0.5);
    let within = at.xy * size + 0.5 - corner;
    var weights = array(4.0 - 3.0 * within, vec2(7.0), 1.0 + 3.0 * within);
    var offsets = array((3.0 - 2.0 * within) / weights[0] - 2.0, (3.0 + within) / 7.0, within / weights[2] + 2.0);
    lit = 0.0;
    for (var row = 0; row < 3; row++) {
        for (var column = 0; column < 3; column++) {
            let tap = (corner - 0.5 + vec2(offsets[column].x, offsets[row].y)) / size;
            let weight = weights[column].x * weights[row].y / 144.0;
            lit += weight * textureSampleCompareLevel(shadow_map, shadow_sampler, tap, max(at.z, 0.0));
        }
    }
#endif
    return lit;
}

// The lit colour of a fragment. `normal` is a unit vector in world axes, and may face either way. A zero normal leaves
// the colour unlit.
fn shade(position: vec2f, stored: f32, albedo: vec4f, normal: vec3f) -> vec4f {
    let to_eye = -normalize(frame.offset_from_view * ray_at(position));
    let n = select(normal, -normal, dot(normal, to_eye) < 0.0);
    let facing = dot(n, to_eye);
    // Fade out sunlight at grazing angles, where the shadow map's texels stretch into a sawtooth edge.
    let to_sun = max(dot(n, frame.sun.xyz), 0.0);
    let sun = to_sun * smoothstep(0.0, GRAZING, to_sun) * sunlight(view_point_at(position, stored), n);
    let sky = mix(GROUND_LIGHT, SKY_LIGHT, dot(n, frame.up.xyz) * 0.5 + 0.5);
    // A Blinn specular highlight. Repeated multiplication raises it to its power.
    var gloss = max(dot(n, unit(to_eye + frame.sun.xyz)), 0.0);
    gloss *= gloss;
    gloss *= gloss * gloss;
    gloss *= gloss;
    gloss *= gloss * gloss;
    let rim = (1.0 - facing) * (1.0 - facing);
    let diffuse = albedo.rgb * (sky + SUN_LIGHT * sun + 0.2 * facing);
    var light = diffuse + 0.3 * gloss * gloss * sun + 0.12 * rim * rim * sky;
    // Roll off bright values smoothly instead of clipping them.
    let over = max(light - 0.75, vec3(0.0));
    let is_unlit = dot(n, n) < 0.5;
    light = select(light - over + over / (1.0 + 4.0 * over), albedo.rgb, is_unlit);
    return select(vec4(light, 1.0) * albedo.a, WIREFRAME_INK, frame.ink > 0.0);
}

#if ids color both sphere ellipsoid capsule wide resolve
// Builds a fragment's outputs. `ids` holds the item's id, the primitive's slot, and the tag (the texel's last word).
fn emit(ids: vec3u, position: vec2f, stored: f32, albedo: vec4f, normal: vec3f) -> Output {
    var out: Output;
#if ids both
    out.texel = vec4(ids.xy, bitcast<u32>(stored), ids.z);
#endif
#if color both
    out.color = shade(position, stored, albedo, normal);
#endif
#if sphere ellipsoid capsule wide resolve
    out.depth = stored;
#endif
    return out;
}
#endif
