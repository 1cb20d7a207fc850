//! What is already drawn, as a pyramid of farthest depths.

use glam::UVec2;

use crate::geometry::{DepthRange, Footprint, PixelRect, View};

pub(super) struct Occluders {
    rect: PixelRect,
    /// The width and the least nearness of each level. A cell of level `n` is `2 << n` pixels wide.
    levels: Vec<(usize, Vec<f32>)>,
}

/// A stored depth, with the sign that makes the nearer of two the greater.
fn nearness(stored: f32, range: DepthRange) -> f32 {
    match range {
        DepthRange::Standard => -stored,
        DepthRange::Reversed => stored,
    }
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
    /// From a rectangle of a depth buffer.
    pub fn new(rect: PixelRect, depths: &[f32], range: DepthRange) -> Self {
        let width = rect.size().x as usize;
        let first = match range {
            DepthRange::Reversed => halve(width, depths),
            DepthRange::Standard => halve(
                width,
                &depths.iter().map(|&depth| nearness(depth, range)).collect::<Vec<_>>(),
            ),
        };
        let levels = std::iter::successors(Some(first), |(width, depths)| {
            (depths.len() > 1).then(|| halve(*width, depths))
        });
        Self {
            rect,
            levels: levels.collect(),
        }
    }

    /// Whether every pixel of the footprint already shows something nearer than a view depth.
    pub fn hide(&self, view: &View, footprint: &Footprint, nearest: f64) -> bool {
        let covered = PixelRect::covering(footprint.low, footprint.high).intersection(&self.rect);
        if covered.area() == 0 || nearest <= view.near {
            return covered.area() == 0;
        }
        let stored = nearness(view.stored_from_depth(nearest) as f32, view.depth_range());
        // The finest level at which it spans at most eight cells a side.
        let level = (covered.size().max_element() / 8)
            .max(1)
            .ilog2()
            .min(self.levels.len() as u32 - 1);
        let cell = |pixel: UVec2| (pixel - self.rect.min) >> (level + 1);
        let ((width, depths), first, last) = (&self.levels[level as usize], cell(covered.min), cell(covered.max - 1));
        (first.y..=last.y).all(|y| {
            depths[y as usize * width..][first.x as usize..=last.x as usize]
                .iter()
                .all(|&depth| depth > stored)
        })
    }
}
