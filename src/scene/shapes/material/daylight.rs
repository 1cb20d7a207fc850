//! The light that every picture has: a sun, and a sky that is brighter than the ground.

use glam::{DQuat, DVec3, FloatExt, Vec3};

/// The direction towards the sun when up is +Y. It is high and off every axis, so that a box's faces differ in shade.
const TO_SUN: DVec3 = DVec3::new(-0.5, 0.78, 0.42);

// These, and the formula in `shade`, are those of shaders/shading.wgsl. A test compares the two pictures.
const GROUND_LIGHT: Vec3 = Vec3::new(0.13, 0.12, 0.115);
const SKY_LIGHT: Vec3 = Vec3::new(0.25, 0.28, 0.35);
const SUN_LIGHT: Vec3 = Vec3::new(0.74, 0.7, 0.62);
const GRAZING: f32 = 0.4;

/// The unit directions towards the sun and towards the sky.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Daylight {
    pub sun: DVec3,
    pub up: DVec3,
}

impl Daylight {
    pub fn new(up: DVec3) -> Self {
        let up = up.normalize_or(DVec3::Y);
        let sun = DQuat::from_rotation_arc(DVec3::Y, up) * TO_SUN.normalize();
        Self { sun, up }
    }

    /// The linear colour of a surface with no shadow on it. The vectors have unit length, and `normal` may face either way.
    pub fn shade(&self, albedo: Vec3, normal: Vec3, to_eye: Vec3) -> Vec3 {
        let normal = if normal.dot(to_eye) < 0.0 { -normal } else { normal };
        let facing = normal.dot(to_eye);
        let to_sun = normal.dot(self.sun.as_vec3()).max(0.0);
        let fade = f32::inverse_lerp(0.0, GRAZING, to_sun).min(1.0);
        let sun = to_sun * fade * fade * (3.0 - 2.0 * fade);
        let sky = GROUND_LIGHT.lerp(SKY_LIGHT, normal.dot(self.up.as_vec3()) * 0.5 + 0.5);
        let gloss = normal.dot((to_eye + self.sun.as_vec3()).normalize_or_zero()).max(0.0);
        let diffuse = albedo * (sky + SUN_LIGHT * sun + 0.2 * facing);
        let light = diffuse + 0.3 * gloss.powi(72) * sun + 0.12 * (1.0 - facing).powi(4) * sky;
        // Bright values roll off, and are not clipped.
        let over = (light - 0.75).max(Vec3::ZERO);
        light - over + over / (1.0 + 4.0 * over)
    }
}
