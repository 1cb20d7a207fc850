// Ray-traces capsules under any transform. src/render/draw/analytic.rs gives each one's rays in a space where its radius is 1,
// its middle is the origin and its axis is z.

struct Capsule {
    @location(0) @interpolate(flat) start: vec4f,
    @location(1) @interpolate(flat) direction: vec4f,
    @location(2) @interpolate(flat) per_x: vec4f,
    @location(3) @interpolate(flat) per_y: vec4f,
    // x is half its length, and w is how far a ray's start follows the pixel.
    @location(4) @interpolate(flat) size: vec4f,
    @location(5) @interpolate(flat) second_color: vec4f,
    @location(6) @interpolate(flat) color: vec4f,
    @location(7) @interpolate(flat) ids: vec4u,
    @location(8) @interpolate(flat) rect: vec4f,
    @builtin(vertex_index) index: u32,
}

struct Varying {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) start: vec4f,
    @location(1) @interpolate(flat) direction: vec4f,
    @location(2) @interpolate(flat) per_x: vec4f,
    @location(3) @interpolate(flat) per_y: vec4f,
    @location(4) @interpolate(flat) size: vec4f,
    @location(5) @interpolate(flat) second_color: vec4f,
    @location(6) @interpolate(flat) color: vec4f,
    @location(7) @interpolate(flat) ids: vec4u,
}

// Where a ray enters and leaves something that it misses.
const MISS = vec2(3e38, -3e38);

@vertex
fn vertex(in: Capsule) -> Varying {
    let position = clip_from_position(select(in.rect.xy, in.rect.zw, corner_of(in.index)));
    return Varying(position, in.start, in.direction, in.per_x, in.per_y, in.size, in.second_color, in.color, in.ids);
}

// Where a ray enters and leaves the unit sphere. It is measured from the closest approach, since b² − ac would cancel.
fn unit_roots(start: vec3f, direction: vec3f) -> vec2f {
    let a = max(dot(direction, direction), 1e-30);
    let closest = -dot(start, direction) / a;
    let offset = start + closest * direction;
    let gap = 1.0 - dot(offset, offset);
    return select(closest + vec2(-1.0, 1.0) * sqrt(max(gap, 0.0) / a), MISS, gap < 0.0);
}

fn joined(first: vec2f, second: vec2f) -> vec2f {
    return vec2(min(first.x, second.x), max(first.y, second.y));
}

@fragment
fn fragment(in: Varying) -> Output {
    let anchor = vec2(in.per_x.w, in.per_y.w);
    let pixel = in.position.xy - anchor;
    let sideways = in.per_x.xyz * pixel.x + in.per_y.xyz * pixel.y;
    let direction = in.direction.xyz + select(vec3(0.0), sideways, frame.perspective != 0u);
    let start = in.start.xyz + sideways * in.size.w;
    let end = vec3(0.0, 0.0, in.size.x);
    let tube = unit_roots(vec3(start.xy, 0.0), vec3(direction.xy, 0.0));
    let between_ends = select(MISS, tube, abs(start.z + tube * direction.z) <= end.zz);
    let roots = joined(between_ends, joined(unit_roots(start + end, direction), unit_roots(start - end, direction)));

    let depths = in.start.w + roots * in.direction.w;
    let front = shows(in.position.xy, depths.x);
    if roots.x > roots.y || !(front || (in.ids.w != 0u && shows(in.position.xy, depths.y))) {
        discard;
    }
    let hit = start + select(roots.y, roots.x, front) * direction;
    let spoke = hit - clamp(hit, -end, end);
    let across = vec2(dot(in.per_x.xyz, spoke), dot(in.per_y.xyz, spoke));
    let normal = vec3(across, dot(in.direction.xyz, spoke) - dot(across, ray_at(anchor).xy)) * frame.view_from_offset;
    let t = select(depths.y, depths.x, front);
    return emit(in.ids.xyz, in.position.xy, stored_at(t), select(in.second_color, in.color, hit.z < 0.0), unit(normal));
}
