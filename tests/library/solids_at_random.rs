//! Inside, nearest points and clashes against brute force, on seeded boxes that overlap, nest, are wound inwards and have
//! cracks. The brute force knows each box by its formula, and never looks at a triangle.

use fastrand::Rng;
use truepick::glam::{DAffine3, DQuat, DVec3};
use truepick::{Assembly, Contact, Scene};

use crate::support::paper::scene_of;
use crate::support::parts::{Soup, block, inside_out, joined};
use crate::support::random::vector;

/// A crack moves each corner by at most this along each axis.
const CRACK: f64 = 1e-7;
/// So no distance to a wall moves by more than √3 times that, and no distance between two by more than twice as much.
const SLACK: f64 = 4.0 * CRACK;

#[derive(Clone, Copy)]
struct Brick {
    half: DVec3,
    /// A rigid motion.
    place: DAffine3,
}

impl Brick {
    /// On a grid, many faces of different bricks lie in one plane.
    fn random(rng: &mut Rng, is_on_grid: bool) -> Self {
        let half = vector(rng).abs() * 1.5 + 0.3;
        let center = vector(rng) * 2.0;
        if is_on_grid {
            let place = DAffine3::from_translation(center.round());
            return Self {
                half: half.ceil(),
                place,
            };
        }
        let place = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(vector(rng) * 3.0), center);
        Self { half, place }
    }

    fn local(&self, point: DVec3) -> DVec3 {
        self.place.matrix3.transpose() * (point - self.place.translation)
    }

    /// How deep a point lies in it. It is negative outside.
    fn depth(&self, point: DVec3) -> f64 {
        (self.half - self.local(point).abs()).min_element()
    }

    fn clamp(&self, point: DVec3) -> DVec3 {
        self.place
            .transform_point3(self.local(point).clamp(-self.half, self.half))
    }

    /// The nearest point on each of its six faces.
    fn feet(&self, point: DVec3) -> impl Iterator<Item = DVec3> {
        (0..6).map(move |face| {
            let mut foot = self.local(point).clamp(-self.half, self.half);
            foot[face % 3] = self.half[face % 3] * if face < 3 { 1.0 } else { -1.0 };
            self.place.transform_point3(foot)
        })
    }

    /// Points on its faces, `steps + 1` along each side.
    fn surface_points(&self, steps: u32) -> Vec<DVec3> {
        let coordinates = || (0..=steps).map(|step| 2.0 * f64::from(step) / f64::from(steps) - 1.0);
        let mut points = Vec::new();
        for (u, v) in coordinates().flat_map(|u| coordinates().map(move |v| (u, v))) {
            points.extend([-1.0, 1.0].into_iter().flat_map(|w| [[w, u, v], [u, w, v], [u, v, w]]));
        }
        points
            .into_iter()
            .map(|unit| self.place.transform_point3(self.half * DVec3::from(unit)))
            .collect()
    }

    /// Its least and greatest coordinates.
    fn bounds(&self) -> [DVec3; 2] {
        let reach = self.place.matrix3.abs() * self.half;
        [self.place.translation - reach, self.place.translation + reach]
    }

    fn soup(&self) -> Soup {
        let triangles = block(2.0 * self.half, DVec3::ZERO).into_iter();
        triangles
            .map(|corners| corners.map(|corner| self.place.transform_point3(corner)))
            .collect()
    }
}

/// Perhaps gives a soup a T-junction, cracks along every side, or the opposite winding.
fn spoiled(rng: &mut Rng, mut soup: Soup, may_crack: bool) -> Soup {
    if rng.bool() {
        let [a, b, c] = soup.swap_remove(rng.usize(..soup.len()));
        let between = a.lerp(b, 0.375);
        soup.extend([[a, between, c], [between, b, c]]);
    }
    if may_crack && rng.u8(..3) == 0 {
        soup.iter_mut()
            .flatten()
            .for_each(|corner| *corner += vector(rng) * CRACK);
    }
    if rng.bool() { inside_out(soup) } else { soup }
}

/// One mesh of several bricks. The first may have a cavity, or a buried brick.
struct Part {
    bricks: Vec<Brick>,
    cavity: Option<Brick>,
    soup: Soup,
}

impl Part {
    fn random(rng: &mut Rng) -> Self {
        let is_on_grid = rng.u8(..3) == 0;
        let first = Brick::random(rng, is_on_grid);
        let inner = Brick {
            half: first.half / 2.0,
            ..first
        };
        let mut bricks = vec![first];
        let mut cavity = None;
        let mut soup = first.soup();
        match rng.u8(..4) {
            0 => soup.extend(inside_out(cavity.insert(inner).soup())),
            1 => soup.extend(inner.soup()),
            _ => {}
        }
        let is_nested = soup.len() > 12;
        let mut soup = spoiled(rng, soup, !is_on_grid);
        for _ in 0..if is_nested { 0 } else { rng.u8(1..4) } {
            let brick = Brick::random(rng, is_on_grid);
            // A body that is within another, or nearly so, would be a cavity if it were wound the other way.
            let holds = |outer: &Brick, inner: &Brick| {
                let [outer, inner] = [outer, inner].map(Brick::bounds);
                outer[0].cmple(inner[0]).all() && inner[1].cmple(outer[1]).all()
            };
            if !bricks.iter().any(|other| holds(other, &brick) || holds(&brick, other)) {
                bricks.push(brick);
                soup.extend(spoiled(rng, brick.soup(), !is_on_grid));
            }
        }
        Self { bricks, cavity, soup }
    }

    fn contains(&self, point: DVec3) -> bool {
        let holds = |brick: &Brick| brick.depth(point) >= 0.0;
        self.bricks.iter().any(holds) && !self.cavity.iter().any(holds)
    }

    fn feet(&self, point: DVec3) -> impl Iterator<Item = DVec3> {
        self.bricks
            .iter()
            .chain(&self.cavity)
            .flat_map(move |brick| brick.feet(point))
    }
}

#[test]
fn inside_and_the_nearest_point_agree_with_the_formulas() {
    let mut inside_count = 0;
    // In the later seeds, the T-junctions of two bodies lie on one line.
    for seed in (0..300).chain([656, 1754, 16225]) {
        let rng = &mut Rng::with_seed(seed);
        let part = Part::random(rng);
        let assembly = Assembly::of(&scene_of([joined([part.soup.clone()])]).0).unwrap();
        let points: Vec<_> = (0..100)
            .map(|_| part.bricks[0].place.translation + vector(rng) * 2.5)
            .collect();
        for (&point, nearest) in points.iter().zip(assembly.nearest_to_each(&points)) {
            let nearest = nearest.unwrap();
            let case = format!("seed {seed}, at {point}: {nearest:?}");
            assert_eq!(nearest.inside, Some(part.contains(point)), "{case}");
            let reach = nearest.distance.abs();
            assert!((nearest.point.distance(point) - reach).abs() < 1e-12, "{case}");
            if !part.contains(point) {
                let least = part
                    .feet(point)
                    .map(|foot| foot.distance(point))
                    .fold(f64::MAX, f64::min);
                assert!((nearest.distance - least).abs() < SLACK, "{case}");
                continue;
            }
            // The ball about the point is all material, and the solid ends where the answer says.
            inside_count += 1;
            let mut directions: Vec<_> = part.feet(point).map(|foot| foot - point).collect();
            directions.extend((0..100).map(|_| vector(rng)));
            let is_material = |direction: &DVec3| part.contains(point + direction.normalize() * (reach - SLACK));
            assert!(nearest.distance < 0.0 && directions.iter().all(is_material), "{case}");
            let mut around = (0..100_000).map(|_| nearest.point + vector(rng) * 1e-4);
            assert!(around.any(|beside| !part.contains(beside)), "{case}");
        }
    }
    assert!(inside_count > 3000, "{inside_count}");
}

/// The distance between two bricks, by projecting from each onto the other until nothing changes.
fn gap([first, second]: [&Brick; 2]) -> f64 {
    let mut point = first.place.translation;
    for _ in 0..1_000_000 {
        let next = first.clamp(second.clamp(point));
        if next.distance(point) < 1e-13 {
            break;
        }
        point = next;
    }
    second.clamp(point).distance(point)
}

/// A range that holds how deep either brick's surface lies in the other at most.
fn depth_range([first, second]: [&Brick; 2]) -> std::ops::RangeInclusive<f64> {
    const STEPS: u32 = 40;
    let mut deepest = 0f64;
    for (guest, host) in [(first, second), (second, first)] {
        deepest = guest
            .surface_points(STEPS)
            .iter()
            .map(|&point| host.depth(point))
            .fold(deepest, f64::max);
    }
    // No point of a face is farther from a sample than half a cell's diagonal.
    let spacing = first.half.max(second.half).length() / f64::from(STEPS);
    deepest / 1.01 - SLACK..=deepest + spacing
}

#[test]
fn clashes_agree_with_the_formulas() {
    const WITHIN: f64 = 0.5;
    let mut contacts = Vec::new();
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let is_on_grid = seed % 3 == 0;
        let bricks = [(); 5].map(|()| Brick::random(rng, is_on_grid));
        let mut scene = Scene::new();
        let objects = bricks.map(|brick| {
            // The transform stretches the mesh, and on odd seeds mirrors it.
            let scale = DAffine3::from_scale(brick.half * if seed % 2 == 0 { 1.0 } else { -1.0 } / 2.0);
            let node = joined([spoiled(rng, block([4.0; 3], [0.0; 3]), !is_on_grid)]);
            scene.add(None, node.transform(brick.place * scale)).unwrap()
        });
        let clashes = Assembly::of(&scene).unwrap().clashes(WITHIN);
        for (first, second) in (0..5).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let pair = [&bricks[first], &bricks[second]];
            let clash = clashes
                .iter()
                .find(|clash| clash.objects == [objects[first], objects[second]]);
            let case = format!("seed {seed}, {first} and {second}: {clash:?}");
            let gap = gap(pair);
            assert_eq!(clash.is_some(), gap <= WITHIN, "{case}");
            let Some(clash) = clash else { continue };
            let offset = (pair[0].place.translation - pair[1].place.translation).abs();
            let wanted = match gap > SLACK {
                true => Contact::Apart,
                false if is_on_grid && offset.cmpeq(pair[0].half + pair[1].half).any() => Contact::Touching,
                false => Contact::Overlapping,
            };
            assert_eq!(clash.contact, wanted, "{case}");
            assert!((clash.distance - gap).abs() < SLACK, "{case}: {gap}");
            assert!(
                depth_range(pair).contains(&clash.depth.unwrap()),
                "{case}: {:?}",
                depth_range(pair)
            );
            contacts.push(wanted);
        }
    }
    for contact in [Contact::Overlapping, Contact::Touching, Contact::Apart] {
        assert!(
            contacts.iter().filter(|&&each| each == contact).count() > 10,
            "{contact}"
        );
    }
}

#[test]
fn a_body_that_is_wound_inwards_keeps_its_volume_beside_one_that_shares_a_face_or_an_edge() {
    for center in [[2.0, 0.0, 0.0], [0.0, -2.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, -2.0]] {
        for seed in 0..200 {
            let rng = &mut Rng::with_seed(seed);
            let mut soup = spoiled(rng, block([2.0; 3], [0.0; 3]), false);
            soup.extend(spoiled(rng, block([2.0; 3], center), false));
            let volume = Assembly::of(&scene_of([joined([soup])]).0).unwrap().size().volume;
            let is_right = volume.is_ok_and(|volume| (volume - 16.0).abs() < 1e-9);
            assert!(is_right, "seed {seed}, at {center:?}: {volume:?}");
        }
    }
}
