//! The colour map: what each pixel's ray meets, lit as the GPU lights it. It needs no GPU, and follows any lens.

use glam::{DVec3, UVec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::geometry::{Order, Ray, View};
use crate::query::cast::crossing::{Crossing, Probe};
use crate::scene::{Daylight, World, linear_from_srgb, srgb_from_linear};

/// Each pixel's sRGB colour, row by row from the top.
pub(super) fn of_view(world: &World, view: &View) -> Vec<[u8; 3]> {
    let light = Daylight::new(DVec3::Y);
    let width = view.rect.size().x as usize;
    let color = |index: usize| {
        let pixel = view.rect.min + UVec2::new((index % width) as u32, (index / width) as u32);
        let linear = Probe::through_pixel(view, pixel).map_or(Vec3::ZERO, |probe| seen(world, &probe, &light));
        linear
            .to_array()
            .map(|channel| (255.0 * srgb_from_linear(channel)).round() as u8)
    };
    (0..view.rect.area()).into_par_iter().map(color).collect()
}

/// The linear colour along a probe, with what lies behind glass blended in.
fn seen(world: &World, probe: &Probe, light: &Daylight) -> Vec3 {
    let Some(first) = world.first(probe, f64::MAX, Order::NearestFirst) else {
        return Vec3::ZERO;
    };
    if !first.item.is_glass() {
        return lit(&first, &probe.ray, light).truncate();
    }
    let mut color = Vec3::ZERO;
    let mut showing = 1.0;
    for crossing in world.distinct_crossings(probe) {
        let layer = lit(&crossing, &probe.ray, light);
        color += layer.truncate() * layer.w * showing;
        showing *= 1.0 - layer.w;
    }
    color
}

/// A crossing's lit colour and its opacity.
fn lit(crossing: &Crossing, ray: &Ray, light: &Daylight) -> Vec4 {
    let item = crossing.item;
    let albedo = albedo(crossing);
    let opacity = if item.is_glass() { albedo.w } else { 1.0 };
    if item.primitives.is_wide() {
        return albedo.with_w(opacity);
    }
    let to_eye = -ray.direction.normalize();
    let color = light.shade(
        albedo.truncate(),
        shading_normal(crossing, ray).as_vec3(),
        to_eye.as_vec3(),
    );
    color.extend(opacity)
}

/// The material's colour, times those of the vertices and of the texture.
fn albedo(&Crossing { item, slot, at, .. }: &Crossing) -> Vec4 {
    let set = &item.primitives;
    let mut albedo = item.material.color;
    if !set.vertices.colors.is_empty() {
        let weighted = |(vertex, weight): (u32, f64)| {
            let color = Vec4::from(set.vertices.colors[vertex as usize].map(f32::from)) / 255.0;
            color.truncate().map(linear_from_srgb).extend(color.w) * weight as f32
        };
        albedo *= set
            .corners(slot)
            .into_iter()
            .zip(at.weights.to_array())
            .map(weighted)
            .sum::<Vec4>();
    }
    if let Some(texture) = &item.material.texture {
        albedo *= texture.color(texture.locate(set.uv(slot, at.weights).unwrap_or_default()));
    }
    albedo
}

/// The blend of the vertices' normals, or else the surface's own normal.
fn shading_normal(&Crossing { item, slot, at, .. }: &Crossing, ray: &Ray) -> DVec3 {
    let normal_of = |vertex: u32| {
        item.primitives
            .vertices
            .normals
            .get(vertex as usize)
            .copied()
            .unwrap_or_default()
    };
    let [a, b, c] = item.primitives.corners(slot).map(|vertex| normal_of(vertex).as_dvec3());
    let blend = item
        .placement
        .normal(a * at.weights.x + b * at.weights.y + c * at.weights.z);
    blend
        .try_normalize()
        .unwrap_or_else(|| item.surface_point(slot, ray, &at).normal.normalize_or_zero())
}
