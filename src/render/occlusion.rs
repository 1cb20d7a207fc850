//! What is already drawn, as a pyramid of farthest depths.
//!
//! A cluster is hidden if even the farthest depth under its footprint is nearer than it. Each level halves the one
//! before, so that a footprint of any size is tested against a few cells.

use glam::UVec2;

use crate::geometry::{DepthRange, Footprint, PixelRect, View};

/// A footprint is tested at a level where it spans about this many cells a side, or fewer.
const CELLS_ACROSS: u32 = 8;

pub(super) struct Occluders {
    rect: PixelRect,
    /// A cell of level `n` is `2 << n` pixels wide.
    levels: Vec<Level>,
}

struct Level {
    width: usize,
    /// Each cell's least [`nearness`], row by row.
    cells: Vec<f32>,
}

/// A stored depth, with the sign that makes the nearer of two the greater.
fn nearness(stored: f32, range: DepthRange) -> f32 {
    match range {
        DepthRange::Standard => -stored,
        DepthRange::Reversed => stored,
    }
}

/// The level above an image. An odd last row or column stands alone.
fn halve(width: usize, image: &[f32]) -> Level {
    // Unlike `f32::min`, this is one instruction.
    let min = |a: f32, b: f32| if a < b { a } else { b };
    let mut cells = Vec::with_capacity(image.len() / 4 + width);
    for rows in image.chunks(2 * width) {
        let upper = &rows[..width];
        let lower = &rows[rows.len() - width..];
        let (upper_pairs, _) = upper.as_chunks::<2>();
        let (lower_pairs, _) = lower.as_chunks::<2>();
        let squares = upper_pairs.iter().zip(lower_pairs);
        cells.extend(squares.map(|(upper, lower)| min(min(upper[0], upper[1]), min(lower[0], lower[1]))));
        if width % 2 == 1 {
            cells.push(min(upper[width - 1], lower[width - 1]));
        }
    }
    Level {
        width: width.div_ceil(2),
        cells,
    }
}

impl Occluders {
    /// From a rectangle of a depth buffer.
    pub fn new(rect: PixelRect, depths: &[f32], range: DepthRange) -> Self {
        let width = rect.size().x as usize;
        let finest = match range {
            DepthRange::Reversed => halve(width, depths),
            DepthRange::Standard => {
                let image: Vec<_> = depths.iter().map(|&depth| nearness(depth, range)).collect();
                halve(width, &image)
            }
        };
        let mut levels = vec![finest];
        while let Some(last) = levels.last()
            && last.cells.len() > 1
        {
            levels.push(halve(last.width, &last.cells));
        }
        Self { rect, levels }
    }

    /// Whether every pixel of the footprint already shows something nearer than a view depth.
    pub fn hide(&self, view: &View, footprint: &Footprint, nearest: f64) -> bool {
        let covered = PixelRect::covering(footprint.low, footprint.high).intersection(&self.rect);
        if covered.area() == 0 {
            return true;
        }
        if nearest <= view.near {
            return false;
        }
        let limit = nearness(view.stored_from_depth(nearest) as f32, view.depth_range());
        let cell_size = (covered.size().max_element() / CELLS_ACROSS).max(1);
        let number = cell_size.ilog2().min(self.levels.len() as u32 - 1);
        let level = &self.levels[number as usize];
        let cell_at = |pixel: UVec2| (pixel - self.rect.min) >> (number + 1);
        let first = cell_at(covered.min);
        let last = cell_at(covered.max - 1);
        (first.y..=last.y).all(|y| {
            let row = &level.cells[y as usize * level.width..];
            row[first.x as usize..=last.x as usize].iter().all(|&cell| cell > limit)
        })
    }
}
