//! What is already drawn, as a pyramid of farthest depths.

use glam::UVec2;

use crate::geometry::{Footprint, PixelRect, View};

pub(super) struct Occluders {
    rect: PixelRect,
    /// The width and the least stored depths of each level. A cell of level `n` is `2 << n` pixels wide.
    levels: Vec<(usize, Vec<f32>)>,
}

fn halve(width: usize, depths: &[f32]) -> (usize, Vec<f32>) {
    let mut least = Vec::with_capacity(depths.len() / 4 + width);
    for rows in depths.chunks(2 * width) {
        let (upper, lower) = (&rows[..width], &rows[rows.len() - width..]);
        let pairs = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
        let min = |a: f32, b: f32| if a < b { a } else { b };
        least.extend(pairs.map(|(upper, lower)| min(min(upper[0], upper[1]), min(lower[0], lower[1]))));
        least.extend((width % 2 == 1).then(|| min(upper[width - 1], lower[width - 1])));
    }
    (width.div_ceil(2), least)
}

impl Occluders {
    /// From a rectangle of a reversed depth buffer.
    pub fn new(rect: PixelRect, depths: &[f32]) -> Self {
        let first = halve(rect.size().x as usize, depths);
        let levels =
            std::iter::successors(Some(first), |(width, depths)| (depths.len() > 1).then(|| halve(*width, depths)));
        Self { rect, levels: levels.collect() }
    }

    /// Whether every pixel of the footprint already shows something nearer than a view depth.
    pub fn hide(&self, view: &View, print: &Footprint, nearest: f64) -> bool {
        let covered = PixelRect::covering(print.low, print.high).intersection(&self.rect);
        if covered.area() == 0 || nearest <= view.near {
            return covered.area() == 0;
        }
        let stored = (view.depth_offset + view.depth_scale * view.q(nearest)) as f32;
        // The finest level at which it spans at most eight cells a side.
        let level = (covered.size().max_element() / 8).max(1).ilog2().min(self.levels.len() as u32 - 1);
        let cell = |pixel: UVec2| (pixel - self.rect.min) >> (level + 1);
        let ((width, depths), first, last) = (&self.levels[level as usize], cell(covered.min), cell(covered.max - 1));
        (first.y..=last.y).all(|y| {
            depths[y as usize * width..][first.x as usize..=last.x as usize].iter().all(|&depth| depth > stored)
        })
    }
}
