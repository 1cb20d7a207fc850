// Builds one level of the depth pyramid (Hi-Z) for occlusion culling. Each cell holds the farthest depth, which is the
// least `nearness`, of the 4×4 pixels or cells below it.

@group(2) @binding(7) var<storage, read_write> pyramid: array<u32>;
#if base
@group(2) @binding(8) var<storage> visibility: array<vec2u>;
@group(3) @binding(0) var depth: texture_depth_2d;

fn below(place: vec2u) -> u32 {
    let pixel = clamp(place, vec2u(frame.rect.xy), image_size() - 1u);
    let drawn = nearness(textureLoad(depth, pixel, 0));
#if visibility
    return max(drawn, visibility[pixel.y * image_size().x + pixel.x].y);
#endif
#if attachment
    return drawn;
#endif
}
#endif

#if upper
fn below(place: vec2u) -> u32 {
    let size = level_size(current.level - 1u);
    let cell = min(place, size - 1u);
    return pyramid[level_start(current.level - 1u) + cell.y * size.x + cell.x];
}
#endif

@compute @workgroup_size(8, 8)
fn compute(@builtin(global_invocation_id) invocation: vec3u) {
    let cell = invocation.xy;
    let size = level_size(current.level);
    if any(cell >= size) {
        return;
    }
    var least = 0xffffffffu;
    for (var row = 0u; row < 4u; row++) {
        let left = 4u * cell + vec2(0u, row);
        least = min(least, min(below(left), below(left + vec2(1u, 0u))));
        least = min(least, min(below(left + vec2(2u, 0u)), below(left + vec2(3u, 0u))));
    }
    pyramid[level_start(current.level) + cell.y * size.x + cell.x] = least;
}
