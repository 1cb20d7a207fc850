// Ray-traces spheres under any transform, so ellipsoids too. src/render/draw/analytic.rs computes the coefficients in f64,
// and explains them.

struct Ellipsoid {
    @location(0) @interpolate(flat) start: vec4f,
    @location(1) @interpolate(flat) direction: vec4f,
    @location(2) @interpolate(flat) per_x: vec4f,
    @location(3) @interpolate(flat) per_y: vec4f,
    @location(4) @interpolate(flat) b: vec4f,
    @location(5) @interpolate(flat) c: vec4f,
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
    @location(4) @interpolate(flat) b: vec4f,
    @location(5) @interpolate(flat) c: vec4f,
    @location(6) @interpolate(flat) color: vec4f,
    @location(7) @interpolate(flat) ids: vec4u,
}

@vertex
fn vertex(in: Ellipsoid) -> Varying {
    let position = clip_from_position(select(in.rect.xy, in.rect.zw, corner_of(in.index)));
    return Varying(position, in.start, in.direction, in.per_x, in.per_y, in.b, in.c, in.color, in.ids);
}

@fragment
fn fragment(in: Varying) -> Output {
    let anchor = vec2(in.per_x.w, in.per_y.w);
    let pixel = in.position.xy - anchor;
    let sideways = in.per_x.xyz * pixel.x + in.per_y.xyz * pixel.y;
    let direction = in.direction.xyz + select(vec3(0.0), sideways, frame.perspective != 0u);
    let shift = sideways * in.b.w;
    let start = in.start.xyz + shift;
    let a = dot(direction, direction);
    // Negative if the ray misses.
    var gap: f32;
    var roots: vec2f;
    if in.c.w > 0.0 {
        // The ray starts near the surface, where |start|² − 1 would cancel in f32, so the CPU supplies the terms.
        let b = dot(in.b.xyz, vec3(pixel, 1.0)) + dot(shift, direction);
        let c = dot(in.c.xyz, vec3(pixel, 1.0)) + dot(shift, shift);
        gap = b * b - a * c;
        let sum = -b - select(-1.0, 1.0, b >= 0.0) * max(sqrt(max(gap, 0.0)), 1e-30);
        roots = vec2(min(sum / a, c / sum), max(sum / a, c / sum));
    } else {
        // Measured from the closest approach, since b² − ac cancels for a distant start.
        let closest = -dot(start, direction) / a;
        let offset = start + closest * direction;
        gap = 1.0 - dot(offset, offset);
        roots = closest + vec2(-1.0, 1.0) * sqrt(max(gap, 0.0) / a);
    }
    let depths = in.start.w + roots * in.direction.w;
    let front = shows(in.position.xy, depths.x);
    if gap < 0.0 || !(front || (in.ids.w != 0u && shows(in.position.xy, depths.y))) {
        discard;
    }
    // On the unit sphere, the hit point is also the normal. Transform that normal to world axes.
    let hit = start + select(roots.y, roots.x, front) * direction;
    let across = vec2(dot(in.per_x.xyz, hit), dot(in.per_y.xyz, hit));
    let normal = vec3(across, dot(in.direction.xyz, hit) - dot(across, ray_at(anchor).xy)) * frame.view_from_offset;
    let t = select(depths.y, depths.x, front);
    return emit(in.ids.xyz, in.position.xy, stored_at(t), in.color, unit(normal));
}
