//! Per-pixel maps of ids, depths and more, for data sets. Whether a map comes from the GPU or from the ray cast alone,
//! each pixel holds what its ray hits first.

use std::collections::BTreeMap;

use glam::{DVec3, UVec2, Vec3};
use rayon::prelude::*;

use super::colors;
use crate::error::Result;
use crate::geometry::{PixelRect, View};
use crate::query::cast::tile::TILE;
use crate::query::{Hit, IdImage, Proof, Verdict, resolve};
use crate::scene::{MapIds, ObjectId, Scene, World, require_memory};

/// Which maps to make beside the ids and depths. By default none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[must_use]
pub struct Layers {
    triangles: bool,
    points: bool,
    normals: bool,
    verdicts: bool,
    objects: bool,
    pub(super) colors: bool,
}

impl Layers {
    /// The triangles, points, normals and verdicts.
    pub fn all() -> Self {
        Self::default()
            .triangles(true)
            .points(true)
            .normals(true)
            .verdicts(true)
    }

    /// Whether to make [`Maps::triangles`].
    pub fn triangles(self, triangles: bool) -> Self {
        Self { triangles, ..self }
    }

    /// Whether to make [`Maps::points`].
    pub fn points(self, points: bool) -> Self {
        Self { points, ..self }
    }

    /// Whether to make [`Maps::normals`].
    pub fn normals(self, normals: bool) -> Self {
        Self { normals, ..self }
    }

    /// Whether to make [`Maps::verdicts`].
    pub fn verdicts(self, verdicts: bool) -> Self {
        Self { verdicts, ..self }
    }

    /// Whether to make [`Maps::objects`].
    pub fn objects(self, objects: bool) -> Self {
        Self { objects, ..self }
    }

    /// Whether to make [`Maps::colors`].
    pub fn colors(self, colors: bool) -> Self {
        Self { colors, ..self }
    }
}

/// What the ray meets first at each pixel, row by row from the top. A map that was not [asked for](Layers) is empty.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Maps {
    /// Width and height.
    pub size: UVec2,
    /// Each pixel's object id, or 0 for the background. The id is [the one set for the object](Scene::set_map_id), or
    /// else the object's number in the order of the scene's tree. So it is the same in every view of a scene.
    pub ids: Vec<u32>,
    /// View depths; infinity for the background.
    pub depths: Vec<f32>,
    /// Each pixel's triangle, as its index in file order. −1 for the background and for shapes that are not triangles.
    pub triangles: Vec<i32>,
    /// The hit points in world space; NaN for the background.
    pub points: Vec<DVec3>,
    /// Unit geometric normals in world space, facing the ray; NaN for the background.
    pub normals: Vec<Vec3>,
    /// How the GPU's answer compares with the ray: 0 for a miss, 1 confirmed, 2 edge and 3 refuted. In maps made by the
    /// ray cast alone, every hit is 1.
    pub verdicts: Vec<u8>,
    /// Each pixel's object. Where several objects share an id, this says whose triangle a pixel shows.
    pub objects: Vec<Option<ObjectId>>,
    /// The lit sRGB colour of what each pixel's ray meets; black for the background. It has no shadows and no
    /// anti-aliasing, so it matches the other maps pixel for pixel.
    pub colors: Vec<[u8; 3]>,
    /// The object for each id in `ids`. If several objects were given the same id, this has the first in the scene.
    pub legend: BTreeMap<u32, ObjectId>,
    /// How many pixels' picks were refuted. With a correct driver there are none.
    pub refuted: usize,
}

/// What the maps keep of a pick.
pub(super) struct Seen {
    pub hit: Hit,
    pub depth: f64,
}

impl Seen {
    #[inline]
    fn in_view(view: &View, hit: Hit) -> Self {
        let depth = view.in_view_space(hit.point).z;
        Self { hit, depth }
    }
}

/// The slice of each map that one parallel task fills.
pub(super) struct Share<'a> {
    /// The index of this share's first entry in the whole map.
    pub start: usize,
    numbers: &'a MapIds,
    pub ids: &'a mut [u32],
    depths: &'a mut [f32],
    triangles: Option<&'a mut [i32]>,
    points: Option<&'a mut [DVec3]>,
    normals: Option<&'a mut [Vec3]>,
    verdicts: Option<&'a mut [u8]>,
    objects: Option<&'a mut [Option<ObjectId>]>,
    /// The ids that were written to this share, possibly with duplicates.
    found: Vec<u32>,
    refuted: usize,
}

impl Share<'_> {
    /// The rows of the image that this share covers.
    fn band(&self, image: &PixelRect) -> PixelRect {
        let width = image.size().x as usize;
        let top = image.min.y + (self.start / width) as u32;
        PixelRect {
            min: image.min.with_y(top),
            max: image.max.with_y(top + (self.ids.len() / width) as u32),
        }
    }

    /// Records the verdict of entry `at`, counted from the start of this share.
    #[inline]
    pub fn set_verdict(&mut self, at: usize, verdict: Verdict) {
        self.refuted += usize::from(!verdict.may_drag());
        if let Some(verdicts) = &mut self.verdicts {
            verdicts[at] = match verdict {
                Verdict::Confirmed => 1,
                Verdict::Edge => 2,
                Verdict::Refuted(_) | Verdict::Unconfirmed => 3,
            };
        }
    }

    #[inline]
    pub fn set(&mut self, at: usize, seen: &Seen) {
        let Seen { hit, depth } = seen;
        let Some(id) = self.numbers.of(hit.object) else { return };
        if self.found.last() != Some(&id) {
            self.found.push(id);
        }
        self.ids[at] = id;
        self.depths[at] = *depth as f32;
        if let (Some(triangles), Some(triangle), Some(_)) = (&mut self.triangles, hit.primitive, hit.barycentric) {
            triangles[at] = i32::try_from(triangle).unwrap_or(i32::MAX);
        }
        if let Some(objects) = &mut self.objects {
            objects[at] = Some(hit.object);
        }
        if let Some(points) = &mut self.points {
            points[at] = hit.point;
        }
        if let Some(normals) = &mut self.normals {
            normals[at] = hit.normal.as_vec3();
        }
    }
}

impl Maps {
    /// Makes the maps from a whole id image of a world, proving the pick at each pixel. The scene gives the ids.
    pub(crate) fn of_image(scene: &Scene, world: &World, image: &IdImage, layers: Layers) -> Result<Self> {
        let rect = image.rect;
        let maps = Self::fill(scene, rect.size(), layers, band_length(&rect), |share| {
            for (at, pixel) in share.band(&rect).pixels().enumerate() {
                let Some(pick) = resolve(world, image, pixel, Proof::Full) else {
                    continue;
                };
                share.set_verdict(at, pick.verdict);
                let first = if pick.verdict == Verdict::Confirmed || !pick.is_drawn {
                    Some(pick.hit)
                } else {
                    world.cast_pixel(image.view, pixel)
                };
                if let Some(hit) = first {
                    share.set(at, &Seen::in_view(image.view, hit));
                }
            }
        })?;
        Ok(maps.with_colors(world, image.view, layers))
    }

    /// Makes the maps of a world by the ray cast alone. The scene gives the ids.
    fn of_rays(scene: &Scene, world: &World, view: &View, layers: Layers) -> Result<Self> {
        let maps = Self::fill(scene, view.rect.size(), layers, band_length(&view.rect), |share| {
            let band = share.band(&view.rect);
            for left in (band.min.x..band.max.x).step_by(TILE as usize) {
                let tile = PixelRect {
                    min: band.min.with_x(left),
                    max: band.max.with_x(band.max.x.min(left.saturating_add(TILE))),
                };
                world.cast_tile(view, tile, |pixel, hit| {
                    let place = pixel - band.min;
                    let at = place.y as usize * band.size().x as usize + place.x as usize;
                    share.set_verdict(at, Verdict::Confirmed);
                    share.set(at, &Seen::in_view(view, hit));
                });
            }
        })?;
        Ok(maps.with_colors(world, view, layers))
    }

    fn with_colors(mut self, world: &World, view: &View, layers: Layers) -> Self {
        if layers.colors {
            self.colors = colors::of_view(world, view);
        }
        self
    }

    /// Makes the maps by splitting them into shares of `length` entries, and calling `see` on the shares in parallel.
    pub(super) fn fill(
        scene: &Scene,
        size: UVec2,
        layers: Layers,
        length: usize,
        see: impl Fn(&mut Share) + Sync,
    ) -> Result<Self> {
        let ids = scene.map_ids();
        let mut maps = Self::empty(size, layers)?;
        let mut shares = maps.shares(length, &ids);
        shares.par_iter_mut().with_max_len(1).for_each(|share| {
            see(share);
            share.found.sort_unstable();
            share.found.dedup();
        });
        let refuted = shares.iter().map(|share| share.refuted).sum();
        let found = shares.iter().flat_map(|share| &share.found);
        let legend = found.filter_map(|&id| Some((id, ids.object(id)?))).collect();
        Ok(Self {
            legend,
            refuted,
            ..maps
        })
    }

    /// Maps in which every entry is the background.
    fn empty(size: UVec2, layers: Layers) -> Result<Self> {
        let count = size.x as usize * size.y as usize;
        let count_if = |is_wanted: bool| if is_wanted { count } else { 0 };
        let bytes = size_of::<(u32, f32)>()
            + usize::from(layers.triangles) * size_of::<i32>()
            + usize::from(layers.points) * size_of::<DVec3>()
            + usize::from(layers.normals) * size_of::<Vec3>()
            + usize::from(layers.objects) * size_of::<Option<ObjectId>>()
            + usize::from(layers.colors) * size_of::<[u8; 3]>()
            + usize::from(layers.verdicts);
        require_memory(count, bytes)?;
        Ok(Self {
            size,
            ids: vec![0; count],
            depths: vec![f32::INFINITY; count],
            triangles: vec![-1; count_if(layers.triangles)],
            points: vec![DVec3::NAN; count_if(layers.points)],
            normals: vec![Vec3::NAN; count_if(layers.normals)],
            verdicts: vec![0; count_if(layers.verdicts)],
            objects: vec![None; count_if(layers.objects)],
            colors: Vec::new(),
            legend: BTreeMap::new(),
            refuted: 0,
        })
    }

    fn shares<'a>(&'a mut self, length: usize, numbers: &'a MapIds) -> Vec<Share<'a>> {
        let mut triangles = self.triangles.chunks_mut(length);
        let mut points = self.points.chunks_mut(length);
        let mut normals = self.normals.chunks_mut(length);
        let mut verdicts = self.verdicts.chunks_mut(length);
        let mut objects = self.objects.chunks_mut(length);
        let share = |(task, (ids, depths))| Share {
            start: task * length,
            numbers,
            ids,
            depths,
            triangles: triangles.next(),
            points: points.next(),
            normals: normals.next(),
            verdicts: verdicts.next(),
            objects: objects.next(),
            found: Vec::new(),
            refuted: 0,
        };
        let ids_and_depths = self.ids.chunks_mut(length).zip(self.depths.chunks_mut(length));
        ids_and_depths.enumerate().map(share).collect()
    }
}

fn band_length(image: &PixelRect) -> usize {
    image.size().x as usize * TILE as usize
}

impl Scene {
    /// Makes maps of a view by the ray cast alone, without a GPU. This is the counterpart of
    /// [`Picker::maps_with`](crate::Picker::maps_with).
    ///
    /// # Errors
    /// If the maps would not fit in memory.
    pub fn cast_maps(&self, view: &View, layers: Layers) -> Result<Maps> {
        Maps::of_rays(self, self.world(), view, layers)
    }

    /// Makes maps by the ray cast, of only these objects and their descendants. All else is left out, so an object's mask
    /// is whole even where others hide it. The ids are those of the whole scene.
    ///
    /// # Errors
    /// If an object is not in the scene, or the maps would not fit in memory.
    pub fn cast_maps_of(&self, objects: &[ObjectId], view: &View, layers: Layers) -> Result<Maps> {
        Maps::of_rays(self, &self.world_of(objects)?, view, layers)
    }
}
