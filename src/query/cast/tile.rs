//! Casting the rays of a tile of pixels together, for maps.
//!
//! The rays traverse the BVHs as one bundle. Each primitive that the bundle reaches is projected into the image, which
//! rules out all but the few pixels near it. Those pixels get exactly the test that a single ray gets, so each pixel's
//! answer is the same as if its ray were cast alone.

use glam::{DAffine3, DVec2, DVec3, UVec2};

use super::crossing::{Foremost, Probe, SEARCH_MARGIN};
use crate::geometry::{Bundle, Geometry, PixelRect, PreparedRay, Primitive, Ray, View};
use crate::query::Hit;
use crate::scene::{Item, Slot, World};

/// A tile's side in pixels.
pub(crate) const TILE: u32 = 16;
/// Once a tile has read more than this many primitives per pixel, casting its rays one by one is quicker.
const PRIMITIVES_PER_PIXEL: usize = 32;
/// Testing this many pixels against a primitive's outline costs about as much as reading one more primitive.
const PIXELS_PER_PRIMITIVE: usize = 2;
/// A margin for f64's roundings in a projection and a ray test, as a fraction of the coordinates that go into them.
const ROUNDING: f64 = 64.0 * f64::EPSILON;
/// If a projected primitive is larger than this, in pixels, its corners round too coarsely to locate its edges.
const FARTHEST_CORNER: f64 = 1e6;

struct Pixel<'a> {
    probe: Probe<'a>,
    foremost: Foremost<'a>,
}

struct Tile<'a> {
    world: &'a World,
    view: &'a View,
    rect: PixelRect,
    /// The tile's pixels, row by row. Empty until `wake` is called.
    pixels: Vec<Pixel<'a>>,
    /// The rays through the centres of the four corner pixels, moved slightly outwards.
    corner_rays: [Ray; 4],
    /// How many more primitives may be read. `None` once the tile has fallen back to casting its rays one by one.
    budget: Option<usize>,
    /// How many pixels' rays have hit nothing yet.
    open: usize,
}

impl World {
    /// Calls `found` with the first hit of each pixel in a small rectangle. Pixels whose rays hit nothing are skipped.
    pub(crate) fn cast_tile(&self, view: &View, rect: PixelRect, mut found: impl FnMut(UVec2, Hit)) {
        let mut tile = Tile::new(self, view, rect);
        if view.warp.is_none() {
            tile.trace();
        } else {
            // A lens that distorts bends the outlines that the tile relies on.
            tile.give_up();
        }
        if tile.budget.is_none() {
            for pixel in rect.pixels() {
                if let Some(hit) = self.cast_pixel(view, pixel) {
                    found(pixel, hit);
                }
            }
            return;
        }
        if self.half_width() > 0.0 {
            tile.wake();
            for Pixel { probe, foremost } in &mut tile.pixels {
                self.trace_lines_and_points(probe, foremost.limit, &mut |crossing| foremost.add(crossing));
            }
        }
        for (pixel, Pixel { probe, foremost }) in rect.pixels().zip(tile.pixels) {
            if let Some(crossing) = foremost.first() {
                found(pixel, crossing.hit(&probe.ray, Some(pixel)));
            }
        }
    }
}

impl<'a> Tile<'a> {
    fn new(world: &'a World, view: &'a View, rect: PixelRect) -> Self {
        let low = rect.min.as_dvec2() + (0.5 - SEARCH_MARGIN);
        let high = rect.max.as_dvec2() - (0.5 - SEARCH_MARGIN);
        Self {
            world,
            view,
            rect,
            pixels: Vec::new(),
            corner_rays: [low, low.with_x(high.x), low.with_y(high.y), high].map(|position| view.pinhole_ray(position)),
            budget: Some(PRIMITIVES_PER_PIXEL * rect.area()),
            open: rect.area(),
        }
    }

    /// Creates the pixels' rays on first use. A tile that shows only background never needs them.
    fn wake(&mut self) {
        if self.pixels.is_empty() {
            self.pixels.reserve_exact(self.rect.area());
            self.pixels.extend(self.rect.pixels().map(|pixel| Pixel {
                probe: Probe::through(self.view, pixel.as_dvec2() + 0.5),
                foremost: Foremost::within(self.view.far.min(f64::MAX)),
            }));
        }
    }

    fn spend(&mut self, primitives: usize) {
        self.budget = self.budget.and_then(|budget| budget.checked_sub(primitives));
    }

    fn give_up(&mut self) -> f64 {
        self.budget = None;
        f64::MIN
    }

    fn trace(&mut self) {
        let (world, view) = (self.world, self.view);
        let Some(bundle) = Bundle::around(self.corner_rays) else {
            self.give_up();
            return;
        };
        let far = view.far.min(f64::MAX);
        world.bvh().cast_bundle(&bundle, view.near, far, |leaves, far| {
            match world.in_leaf(leaves.start) {
                _ if self.budget.is_none() => far,
                Some((_, item)) if item.pickable && !item.primitives.is_wide() => self.trace_item(item, far),
                _ => far,
            }
        });
    }

    /// Traces the tile's rays against one item. Returns the depth beyond which nothing can be visible in the tile.
    fn trace_item(&mut self, item: &'a Item, far: f64) -> f64 {
        // A true face reaches beyond its facets' outlines.
        if item.primitives.brep.is_some() {
            return self.give_up();
        }
        let view = self.view;
        let world_from_local = &item.placement.world_from_local;
        let center = item.primitives.bvh.center().abs();
        let coordinates = view.eye.length()
            + world_from_local.translation.length()
            + (world_from_local.matrix3.abs() * center).length()
            + item.extent;
        let projector = Projector {
            view,
            view_from_local: view.view_from(world_from_local),
            least_w: ROUNDING * coordinates / (SEARCH_MARGIN * view.pixel_size(1.0)),
        };
        let bundle = Bundle::around(self.corner_rays.map(|ray| item.placement.local_ray(&ray)));
        // In an orthographic view each ray has its own origin. The bundle is sure to contain the rays only if f64 can
        // tell those origins apart.
        let Some(bundle) = bundle.filter(|_| view.perspective || projector.least_w < 1.0) else {
            return self.give_up();
        };
        item.primitives.bvh.cast_bundle(&bundle, view.near, far, |slots, far| {
            self.spend(slots.len());
            if self.budget.is_none() {
                return self.give_up();
            }
            let mut is_changed = false;
            for slot in slots.map(Slot) {
                is_changed |= self.trace_primitive(item, slot, &projector);
            }
            if !is_changed || self.open > 0 {
                return far;
            }
            let limits = self.pixels.iter().map(|pixel| pixel.foremost.limit);
            limits.fold(f64::MIN, f64::max)
        })
    }

    /// Tests one primitive against the rays of the pixels near it. Returns whether any of them hit it.
    #[inline(always)]
    fn trace_primitive(&mut self, item: &'a Item, slot: Slot, projector: &Projector) -> bool {
        let Some(shadow) = projector.project(&item.primitives.get(slot), &self.rect) else {
            return false;
        };
        self.spend(shadow.rect.area() / PIXELS_PER_PRIMITIVE);
        self.wake();
        let mut is_met = false;
        for y in shadow.rect.min.y..shadow.rect.max.y {
            let row = (y - self.rect.min.y) * self.rect.size().x;
            for x in shadow.rect.min.x..shadow.rect.max.x {
                let Pixel { probe, foremost } = &mut self.pixels[(row + x - self.rect.min.x) as usize];
                if shadow.near > foremost.limit || !shadow.may_cover(UVec2::new(x, y)) {
                    continue;
                }
                let local = PreparedRay::new(item.placement.local_ray(&probe.ray));
                self.world
                    .trace_surface(item, slot, probe, &local, foremost.limit, &mut |crossing| {
                        self.open -= usize::from(foremost.is_empty());
                        is_met = true;
                        foremost.add(crossing)
                    });
            }
        }
        is_met
    }
}

/// Projects primitives from one item's local space into the image.
struct Projector<'a> {
    view: &'a View,
    view_from_local: DAffine3,
    /// Where the perspective divisor `w` is below this, f64 may misplace a point by more than `SEARCH_MARGIN`.
    least_w: f64,
}

/// A primitive's projection onto a tile: the pixels at which it may be visible.
struct Shadow {
    rect: PixelRect,
    /// A lower bound on the primitive's view depth, with a margin that is wider than a tie.
    near: f64,
    /// A triangle's projected corners. `None` for other shapes, or if the projection is too imprecise.
    corners: Option<[DVec2; 3]>,
}

impl Projector<'_> {
    /// Projects a primitive onto the tile. Returns `None` if it can cover none of the tile's pixels.
    #[inline(always)]
    fn project(&self, primitive: &Primitive, tile: &PixelRect) -> Option<Shadow> {
        let view = self.view;
        let (low, high, near, corners);
        if let Primitive::Triangle(triangle) = primitive {
            // `array::map` is not inlined here, which would cost a seventh of a map's time.
            let first = self.view_from_local.transform_point3(triangle.corners[0]);
            let second = self.view_from_local.transform_point3(triangle.corners[1]);
            let third = self.view_from_local.transform_point3(triangle.corners[2]);
            let [a, b, c] = [view.position(first), view.position(second), view.position(third)];
            (low, high) = (a.min(b).min(c), a.max(b).max(c));
            near = DVec3::new(first.z, second.z, third.z).min_element();
            corners = Some([a, b, c]);
        } else {
            let footprint = view.footprint(&self.view_from_local, &primitive.bounds());
            (low, high, near, corners) = (footprint.low, footprint.high, footprint.near, None);
        }
        if view.w(near) <= self.least_w || (high - low).max_element() > FARTHEST_CORNER {
            return Some(Shadow {
                rect: *tile,
                near: f64::MIN,
                corners: None,
            });
        }
        // Find the first pixel whose centre is at or after `low`, and the first whose centre is after `high`. The
        // conversion to integers rounds down.
        let [tile_low, tile_high] = [tile.min, tile.max].map(|corner| corner.as_dvec2());
        let rect = PixelRect {
            min: (low + (0.5 - SEARCH_MARGIN)).max(tile_low).min(tile_high).as_uvec2(),
            max: (high + (0.5 + SEARCH_MARGIN)).max(tile_low).min(tile_high).as_uvec2(),
        };
        rect.min.cmplt(rect.max).all().then(|| Shadow {
            rect,
            near: near - view.pixel_size(near),
            corners,
        })
    }
}

impl Shadow {
    /// Whether a pixel's centre is inside the projected triangle, or within `SEARCH_MARGIN` of it. Always true if the
    /// corners are not known.
    #[inline(always)]
    fn may_cover(&self, pixel: UVec2) -> bool {
        let Some([a, b, c]) = self.corners else { return true };
        let center = pixel.as_dvec2() + 0.5;
        let sides = [(a, b), (b, c), (c, a)];
        let heights = DVec3::from(sides.map(|(from, to)| (to - from).perp_dot(center - from)));
        let margins = DVec3::from(sides.map(|(from, to)| (to - from).abs().element_sum())) * SEARCH_MARGIN;
        heights.cmpge(-margins).all() || heights.cmple(margins).all()
    }
}
