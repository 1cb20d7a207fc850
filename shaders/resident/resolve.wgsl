// Shades the compute rasteriser's visibility buffer, and writes the result to the attachments through the depth test.
// Each pixel is shaded once.

@group(2) @binding(3) var<storage> commands: array<u32>;
@group(2) @binding(8) var<storage> visibility: array<vec2u>;

// Two triangles that cover the rectangle in which the current source's primitives were rasterised.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let row = COMMAND_WORDS * current.command;
    let low = image_size() - vec2(commands[row], commands[row + 1u]);
    let high = max(low, vec2(commands[row + 2u], commands[row + 3u]));
    return clip_from_position(vec2f(select(low, high, corner_of(index % 3u + index / 3u))));
}

struct Look {
    albedo: vec4f,
    normal: vec3f,
}

#if plain_triangles
fn look_at(position: vec2f, object: Object, cluster: Cluster, primitive: u32) -> Look {
    let corners = corner_rows(cluster, primitive);
    let a = position_at(corners.x);
    let normal = cross(unit(position_at(corners.y) - a), unit(position_at(corners.z) - a));
    return Look(object.color, unit(normal_transform(object) * normal));
}
#endif

#if rich_triangles
fn twice_area(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// Interpolates the vertex normals and colours. In a vertex's second row, x is the normal and w is the colour.
fn look_at(position: vec2f, object: Object, cluster: Cluster, primitive: u32) -> Look {
    let corners = corner_rows(cluster, primitive);
    let local = mat3x3(position_at(corners.x), position_at(corners.y), position_at(corners.z));
    let transform = view_transform(object);
    let a = project(transform, local[0]).xy - position;
    let b = project(transform, local[1]).xy - position;
    let c = project(transform, local[2]).xy - position;
    // The 1e-12 keeps the sum above zero for a triangle with no area in the image.
    let in_image = abs(vec3(twice_area(b, c), twice_area(c, a), twice_area(a, b))) + 1e-12;
    let depths = vec3(transform[0].z, transform[1].z, transform[2].z) * local + transform[3].z;
    let areas = in_image * w_at(depths.x) / vec3(w_at(depths.x), w_at(depths.y), w_at(depths.z));
    let weights = areas / (areas.x + areas.y + areas.z);

    var color = vec4(0.0);
    var normal = vec3(0.0);
    for (var corner = 0u; corner < 3u; corner++) {
        let row = corners[corner] + 1u;
        normal += weights[corner] * unpack4x8snorm(rows[row].x).xyz;
        color += weights[corner] * unpack4x8unorm(rows[row].w);
    }
    if all(normal == vec3(0.0)) {
        normal = cross(unit(local[1] - local[0]), unit(local[2] - local[0]));
    }
    let albedo = object.color.rgb * linear_from_srgb(color).rgb;
    return Look(vec4(albedo, 1.0), unit(normal_transform(object) * normal));
}
#endif

#if points
fn look_at(position: vec2f, object: Object, cluster: Cluster, primitive: u32) -> Look {
    let color = unpack4x8unorm(rows[cluster.first_row + cluster.rows_each * primitive + 1u].w);
    return Look(object.color * vec4(linear_from_srgb(color).rgb, 1.0), vec3(0.0));
}
#endif

@fragment
fn fragment(@builtin(position) position: vec4f) -> Output {
    // A helper invocation may lie outside the image.
    let pixel = min(vec2u(position.xy), image_size() - 1u);
    let seen = visibility[pixel.y * image_size().x + pixel.x];
    if seen.y == 0u {
        discard;
    }
    let instance = instances[seen.x >> PRIMITIVE_BITS];
    let primitive = seen.x & ((1u << PRIMITIVE_BITS) - 1u);
    let cluster = clusters[instance.cluster];
    // Each source (one page's primitives of one kind) is resolved by its own draw, so skip the pixels of the others.
    if cluster.source != current.command {
        discard;
    }
    let object = objects[instance.object];
    var look = Look(vec4(1.0), vec3(0.0));
#if color both
    look = look_at(position.xy, object, cluster, primitive);
#endif
    let ids = vec3(object.id, cluster.first_slot + primitive, object.tag);
    return emit(ids, position.xy, stored_from_nearness(seen.y), look.albedo, look.normal);
}
