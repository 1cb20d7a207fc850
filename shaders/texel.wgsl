// The value for an R32G32B32A32_UINT id attachment. `object` counts from 1, and `depth` is the fragment's:
// the z of `@builtin(position)`, or what the shader writes to `@builtin(frag_depth)`.
fn truepick_texel(object: u32, depth: f32) -> vec4<u32> {
    return vec4<u32>(object, 0u, bitcast<u32>(depth), 0u);
}

// The value for an id attachment, as from `truepick_texel`, that also records the index of the triangle.
fn truepick_texel_with_primitive(object: u32, primitive: u32, depth: f32) -> vec4<u32> {
    return vec4<u32>(object, primitive, bitcast<u32>(depth), 1u);
}
