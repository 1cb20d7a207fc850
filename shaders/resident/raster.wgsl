// The compute rasteriser, for points, small triangles and slivers. A workgroup draws one instance.
//
// Each pixel of the visibility buffer has the depth, as `nearness`, in its high word and the primitive in its low word.
// So one 64-bit atomic maximum does both the depth test and the write. resolve.wgsl then shades each pixel once.

@group(2) @binding(3) var<storage> commands: array<u32>;
@group(2) @binding(5) var<storage> queued: array<u32>;
@group(2) @binding(8) var<storage, read_write> visibility: array<atomic<u64>>;

#if triangles points
const WORKGROUP = 32u;
#endif
#if slivers
// A sliver takes many steps, so each invocation gets fewer of them.
const WORKGROUP = 128u;
#endif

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

#if triangles slivers
// Vertices snap to 8 sub-pixel bits, as on most devices. The edge functions are then exact, so a mesh has no cracks.
const SUBPIXEL_BITS = 8u;
const SUBPIXELS = 256;
// No triangle here is this many pixels long. So one with a vertex this far outside the image is wholly outside.
const GUARD_BAND = 2100.0;

// A triangle in the image.
struct Snapped {
    // The corners, in sub-pixels.
    a: vec2i,
    b: vec2i,
    c: vec2i,
    // Twice the signed area, in square sub-pixels.
    area: i32,
    // The range of pixels whose centres lie in its bounding box. It is empty if the triangle is not to be drawn.
    first: vec2i,
    last: vec2i,
    // The stored depth at `a`, and how it changes with the weights of `b` and `c`.
    stored: f32,
    rises: vec2f,
}

// For a sliver the two products may overflow. They wrap around, so their difference is right as long as it fits.
fn twice_area(a: vec2i, b: vec2i) -> i32 {
    return a.x * b.y - a.y * b.x;
}

fn snap(position: vec2f) -> vec2i {
    return vec2i(round(clamp(position, frame.rect.xy - GUARD_BAND, frame.rect.zw + GUARD_BAND) * f32(SUBPIXELS)));
}

fn set_up(object: Object, cluster: Cluster, transform: mat4x3f, primitive: u32) -> Snapped {
    let corners = corner_rows(cluster, primitive);
    let in_image = mat3x3(
        project(transform, position_at(corners.x)),
        project(transform, position_at(corners.y)),
        project(transform, position_at(corners.z)),
    );
    let a = snap(in_image[0].xy);
    let b = snap(in_image[1].xy);
    let c = snap(in_image[2].xy);
    let first = max((min(a, min(b, c)) + SUBPIXELS / 2 - 1) >> vec2(SUBPIXEL_BITS), vec2i(frame.rect.xy));
    let last = min((max(a, max(b, c)) - SUBPIXELS / 2) >> vec2(SUBPIXEL_BITS), vec2i(frame.rect.zw) - 1);

    // With Y pointing down, a front face has a negative area.
    let area = twice_area(b - a, c - a);
    let is_flipped = ((object.flags & MIRRORED) != 0u) != ((current.flags & MIRRORED_VIEW) != 0u);
    let shows = (area < 0) != is_flipped || (object.flags & DOUBLE_SIDED) != 0u;
    let is_drawn = area != 0 && shows && all(first <= last);
    let rises = vec2(in_image[1].z - in_image[0].z, in_image[2].z - in_image[0].z) / f32(abs(area));
    return Snapped(a, b, c, area, first, select(first - 1, last, is_drawn), in_image[0].z, rises);
}

// Writes a pixel if the triangle covers its centre.
fn try_pixel(triangle: Snapped, pixel: vec2i, name: u32) {
    let from_a = pixel * SUBPIXELS + SUBPIXELS / 2 - triangle.a;
    let areas = vec2(twice_area(from_a, triangle.c - triangle.a), twice_area(triangle.b - triangle.a, from_a));
    let weights = sign(triangle.area) * areas;
    let stored = triangle.stored + dot(vec2f(weights), triangle.rises);
    let is_inside = min(weights.x, weights.y) >= 0 && weights.x + weights.y <= abs(triangle.area);
    if is_inside && is_in_range(stored) && is_kept(view_point_at(vec2f(pixel) + 0.5, stored)) {
        write(pixel, stored, name);
    }
}
#endif

#if triangles
// Tries every pixel in the triangle's bounding box.
fn draw(object: Object, cluster: Cluster, transform: mat4x3f, primitive: u32, name: u32) {
    let triangle = set_up(object, cluster, transform, primitive);
    let last = triangle.last;
    for (var pixel = triangle.first; pixel.y <= last.y; pixel = next_pixel(pixel, triangle.first, last)) {
        try_pixel(triangle, pixel, name);
    }
}
#endif

#if slivers
// More than f32 can misplace an edge, in pixels.
const SPAN_MARGIN = 1.0 / 128.0;

// A sliver's edges, for finding where it crosses a line of pixels. Its axes are swapped if need be, so that it is
// longest along y. Coordinates are in pixels, with whole numbers at their centres.
struct Edges {
    top: vec2f,
    middle: vec2f,
    // The step in x for each step in y: from top to bottom, from top to middle, and from middle to bottom.
    slopes: vec3f,
}

fn edges_of(a: vec2i, b: vec2i, c: vec2i) -> Edges {
    let upper = select(b, a, a.y <= b.y);
    let lower = select(a, b, a.y <= b.y);
    let top = select(c, upper, upper.y <= c.y);
    let bottom = select(c, lower, lower.y > c.y);
    let middle = a + b + c - top - bottom;
    let runs = vec3(bottom.x - top.x, middle.x - top.x, bottom.x - middle.x);
    let heights = vec3(bottom.y - top.y, middle.y - top.y, bottom.y - middle.y);
    let slopes = vec3f(runs) / vec3f(max(heights, vec3(1)));
    return Edges(vec2f(top) / f32(SUBPIXELS) - 0.5, vec2f(middle) / f32(SUBPIXELS) - 0.5, slopes);
}

// The first and the last pixel of line `y` that the sliver may cover. The first is the greater if there is none.
fn span_at(edges: Edges, y: f32) -> vec2f {
    let below_middle = y - edges.middle.y;
    let on_long = edges.top.x + (y - edges.top.y) * edges.slopes.x;
    let on_short = edges.middle.x + below_middle * select(edges.slopes.z, edges.slopes.y, below_middle < 0.0);
    return vec2(ceil(min(on_long, on_short) - SPAN_MARGIN), floor(max(on_long, on_short) + SPAN_MARGIN));
}

fn crosses_a_pixel(edges: Edges, y: f32) -> u32 {
    let span = span_at(edges, y);
    return u32(span.x <= span.y);
}

// One bit for each of 32 lines from `first_line` on, which is set if the sliver may cover a pixel there.
fn lines_with_pixels(edges: Edges, first_line: i32) -> u32 {
    var lines = 0u;
    for (var line = 0u; line < 32u; line += 4u) {
        let y = f32(first_line + i32(line));
        let two = crosses_a_pixel(edges, y) | crosses_a_pixel(edges, y + 1.0) << 1u;
        let two_more = crosses_a_pixel(edges, y + 2.0) | crosses_a_pixel(edges, y + 3.0) << 1u;
        lines |= (two | two_more << 2u) << line;
    }
    return lines;
}

fn swapped_if(swaps: bool, point: vec2i) -> vec2i {
    return select(point, point.yx, swaps);
}

// Follows the triangle along its longer axis. On most lines a sliver passes between two pixels. So it first finds the
// other lines with a cheap test, 32 at a time, and tries pixels only there.
fn draw(object: Object, cluster: Cluster, transform: mat4x3f, primitive: u32, name: u32) {
    let triangle = set_up(object, cluster, transform, primitive);
    let size = max(triangle.a, max(triangle.b, triangle.c)) - min(triangle.a, min(triangle.b, triangle.c));
    let swaps = size.x > size.y;
    let first = swapped_if(swaps, triangle.first);
    let last = swapped_if(swaps, triangle.last);
    let edges = edges_of(swapped_if(swaps, triangle.a), swapped_if(swaps, triangle.b), swapped_if(swaps, triangle.c));

    for (var first_line = first.y; first_line <= last.y; first_line += 32) {
        var lines = lines_with_pixels(edges, first_line) & (0xffffffffu >> u32(max(first_line + 31 - last.y, 0)));
        var column = 0;
        while lines != 0u {
            let y = first_line + i32(firstTrailingBit(lines));
            let span = vec2i(span_at(edges, f32(y)));
            let x = max(span.x, first.x) + column;
            let last_x = min(span.y, last.x);
            if x <= last_x {
                try_pixel(triangle, swapped_if(swaps, vec2(x, y)), name);
            }
            let ends_line = x >= last_x;
            lines = select(lines, lines & (lines - 1u), ends_line);
            column = select(column + 1, 0, ends_line);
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
