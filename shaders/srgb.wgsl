// For targets whose format does not encode.

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}
