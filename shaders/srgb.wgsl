// sRGB encoding, for targets whose format does not apply it on write.

fn srgb_from_linear(color: vec3f) -> vec3f {
    let curve = 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055;
    let toe = color * 12.92;
    return select(curve, toe, color <= vec3(0.0031308));
}
