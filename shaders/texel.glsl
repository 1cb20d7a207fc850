// The value for an R32G32B32A32_UINT id attachment. `object` counts from 1, and `depth` is the fragment's:
// gl_FragCoord.z, or what the shader writes to gl_FragDepth.
uvec4 truepick_texel(uint object, float depth) {
    return uvec4(object, 0u, floatBitsToUint(depth), 0u);
}

// The value for an id attachment, as from `truepick_texel`, that also records the index of the triangle.
uvec4 truepick_texel_with_primitive(uint object, uint primitive, float depth) {
    return uvec4(object, primitive, floatBitsToUint(depth), 1u);
}
