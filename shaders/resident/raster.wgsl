// The compute rasteriser, for points and for triangles of a few pixels. A workgroup draws one instance.
//
// Each pixel of the visibility buffer has the depth, as `nearness`, in its high word and the primitive in its low word.
// So one 64-bit atomic maximum does both the depth test and the write. resolve.wgsl then shades each pixel once.

@group(2) @binding(3) var<storage> commands: array<u32>;
@group(2) @binding(5) var<storage> queued: array<u32>;
@group(2) @binding(8) var<storage, read_write> visibility: array<atomic<u64>>;

const WORKGROUP = 32u;

fn write(pixel: vec2i, stored: f32, name: u32) {
    let value = u64(nearness(stored)) << 32u | u64(name);
    atomicMax(&visibility[u32(pixel.y) * image_size().x + u32(pixel.x)], value);
}

fn is_in_range(stored: f32) -> bool {
    return stored >= 0.0 && stored <= 1.0 && nearness(stored) > 0u;
}

// The next pixel in a row-by-row scan of the rectangle from `first` to `last`.
fn next_pixel(pixel: vec2i, first: vec2i, last: vec2i) -> vec2i {
    return select(vec2(pixel.x + 1, pixel.y), vec2(first.x, pixel.y + 1), pixel.x == last.x);
}

#if triangles
// Vertices snap to 8 sub-pixel bits, as on most devices. The edge functions are then exact, so a mesh has no cracks.
const SUBPIXEL_BITS = 8u;
const SUBPIXELS = 256;

fn twice_area(a: vec2i, b: vec2i) -> i32 {
    return a.x * b.y - a.y * b.x;
}

fn draw(object: Object, cluster: Cluster, transform: mat4x3f, primitive: u32, name: u32) {
    let corners = corner_rows(cluster, primitive);
    let in_image = mat3x3(
        project(transform, position_at(corners.x)),
        project(transform, position_at(corners.y)),
        project(transform, position_at(corners.z)),
    );
    // These triangles are small, so one with a vertex this far out is wholly outside the image. The clamp keeps its
    // fixed-point coordinates from overflowing.
    let low = frame.rect.xy - 64.0;
    let high = frame.rect.zw + 64.0;
    let a = vec2i(round(clamp(in_image[0].xy, low, high) * f32(SUBPIXELS)));
    let b = vec2i(round(clamp(in_image[1].xy, low, high) * f32(SUBPIXELS)));
    let c = vec2i(round(clamp(in_image[2].xy, low, high) * f32(SUBPIXELS)));

    // The range of pixels whose centres lie in the triangle's bounding box.
    let first = max((min(a, min(b, c)) + SUBPIXELS / 2 - 1) >> vec2(SUBPIXEL_BITS), vec2i(frame.rect.xy));
    let last = min((max(a, max(b, c)) - SUBPIXELS / 2) >> vec2(SUBPIXEL_BITS), vec2i(frame.rect.zw) - 1);

    // With Y pointing down, a front face has a negative area.
    let area = twice_area(b - a, c - a);
    let is_flipped = ((object.flags & MIRRORED) != 0u) != ((current.flags & MIRRORED_VIEW) != 0u);
    let shows = (area < 0) != is_flipped || (object.flags & DOUBLE_SIDED) != 0u;
    if area == 0 || !shows || first.x > last.x {
        return;
    }

    let rises = vec2(in_image[1].z - in_image[0].z, in_image[2].z - in_image[0].z) / f32(abs(area));
    for (var pixel = first; pixel.y <= last.y; pixel = next_pixel(pixel, first, last)) {
        let from_a = pixel * SUBPIXELS + SUBPIXELS / 2 - a;
        let weights = sign(area) * vec2(twice_area(from_a, c - a), twice_area(b - a, from_a));
        let stored = in_image[0].z + dot(vec2f(weights), rises);
        let is_inside = min(weights.x, weights.y) >= 0 && weights.x + weights.y <= abs(area);
        if is_inside && is_in_range(stored) && is_kept(view_point_at(vec2f(pixel) + 0.5, stored)) {
            write(pixel, stored, name);
        }
    }
}
#endif

#if points
// Draws a point by the rule of wide.wgsl: every pixel whose centre is within half the point's width of it.
fn draw(object: Object, cluster: Cluster, transform: mat4x3f, primitive: u32, name: u32) {
    let point = project(transform, position_at(cluster.first_row + cluster.rows_each * primitive));
    let radius = object.parameter * current.zoom;
    let first = vec2i(max(ceil(point.xy - radius - 0.5), frame.rect.xy));
    let last = vec2i(min(floor(point.xy + radius - 0.5), frame.rect.zw - 1.0));
    let stored = saturate(point.z);
    if first.x > last.x || !is_in_range(stored) || !is_kept(view_point_at(point.xy, stored)) {
        return;
    }
    for (var pixel = first; pixel.y <= last.y; pixel = next_pixel(pixel, first, last)) {
        let aside = vec2f(pixel) + 0.5 - point.xy;
        if dot(aside, aside) <= radius * radius {
            write(pixel, stored, name);
        }
    }
}
#endif

@compute @workgroup_size(WORKGROUP)
fn compute(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = queued[commands[COMMAND_WORDS * current.command + FIRST] + group.y];
    let instance = instances[index];
    let object = objects[instance.object];
    let cluster = clusters[instance.cluster];
    let transform = view_transform(object);
    for (var primitive = lane; primitive < cluster.count; primitive += WORKGROUP) {
        draw(object, cluster, transform, primitive, index << PRIMITIVE_BITS | primitive);
    }
}
