//! STEP files: reading them, and picks and measurements on their true faces.

use std::f64::consts::PI;

use truepick::glam::{DAffine3, DVec2, DVec3};
use truepick::{
    Assembly, Between, Camera, Certainty, Contact, FeatureKind, Gauge, Hit, Mark, Plane, Projection, Query, Ray,
    Reading, Scene, Snap, Verdict, View,
};

use super::folder::{Folder, as_saved, assert_refused, color_at};
use super::step_writer::{FILLET_CENTRE, Fillet, KNOB, Step};
use crate::support::device::picker;
use crate::support::paper::assert_near;
use crate::support::random;

fn knob_text(fillet: Fillet) -> String {
    let mut step = Step::in_millimetres();
    let faces = step.turned(&KNOB, fillet);
    let solid = step.solid(&faces);
    step.product("knob", &[solid]);
    step.text()
}

fn open(text: &str) -> Scene {
    Folder::new().open("a.step", text)
}

#[track_caller]
fn assert_is(got: Option<f64>, want: f64) {
    assert!(
        got.is_some_and(|got| (got - want).abs() < 1e-9),
        "got {got:?}, want {want}"
    );
}

/// An orthographic view of 101 pixels along a direction, whose middle pixel looks at a point.
fn view_of(point: impl Into<DVec3>, direction: impl Into<DVec3>, height: f64) -> View {
    let (point, direction) = (point.into(), direction.into());
    let mut camera = Camera::new(point - direction * 20.0, point);
    camera.up = direction.any_orthogonal_vector();
    camera.projection = Projection::Orthographic { height };
    camera.view([101, 101]).unwrap()
}

fn mark(scene: &Scene, view: &View, query: Query) -> Mark {
    let pick = picker().query(scene, view, query).unwrap().expect("a hit");
    Gauge::default().mark(scene, &pick).unwrap()
}

fn mark_at(scene: &Scene, point: [f64; 3], direction: [f64; 3]) -> Mark {
    mark(scene, &view_of(point, direction, 1.0), Query::at([50, 50]))
}

fn hit_from_above(scene: &Scene, x: f64, y: f64) -> Option<Hit> {
    scene.cast_ray(&Ray {
        origin: DVec3::new(x, y, 50.0),
        direction: DVec3::NEG_Z,
    })
}

/// The distance from a point to the knob's surface, by its formula.
fn distance_to_knob(point: DVec3) -> f64 {
    let flat = DVec2::new(point.truncate().length(), point.z);
    let to_side = |index: usize| {
        let [from, to] = [index, (index + 1) % KNOB.len()].map(|corner| DVec2::from(KNOB[corner]));
        flat.distance(from.lerp(
            to,
            ((flat - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0),
        ))
    };
    let from_tube = flat - DVec2::from(FILLET_CENTRE);
    let to_fillet = if from_tube.min_element() >= 0.0 {
        (from_tube.length() - 1.0).abs()
    } else {
        f64::MAX
    };
    [0, 1, 3, 4, 5].map(to_side).into_iter().fold(to_fillet, f64::min)
}

/// Where a ray first meets the knob, found by stepping as far as the nearest surface again and again.
fn march_to_knob(ray: Ray) -> Option<DVec3> {
    let direction = ray.direction.normalize();
    let mut point = ray.origin;
    while point.length() < 5.0 || point.dot(direction) < 0.0 {
        let distance = distance_to_knob(point);
        if distance < 1e-11 {
            return Some(point);
        }
        point += direction * distance;
    }
    None
}

#[test]
fn a_sweep_of_curved_faces_meets_what_their_formulas_give() {
    let mut picker = picker();
    let (mut confirmed, mut edge) = (0, 0);
    for seed in 0..18 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut scene = open(&knob_text(
            [Fillet::Torus, Fillet::Revolved, Fillet::WithSeamBackwards][seed as usize % 3],
        ));
        let knob = scene.find("knob").unwrap();
        let world_from_local = random::transform(rng, 100.0);
        scene.set_parent_from_local(knob, world_from_local).unwrap();
        // Every other view is a close look at the fillet, where facets and faces are many pixels apart.
        let is_close = seed % 2 == 1;
        let target = world_from_local.transform_point3(if is_close { [2.6, 0.0, 2.8] } else { [0.0, 0.0, 1.5] }.into());
        let sideways = DVec3::Y + random::vector(rng) * if is_close { 0.05 } else { 4.0 };
        let mut camera = Camera::new(
            target + world_from_local.transform_vector3(sideways.normalize() * 12.0),
            target,
        );
        camera.projection = Projection::Perspective {
            fov_y_degrees: if is_close { 1.0 } else { 40.0 },
        };
        let view = camera.view([160, 120]).unwrap();
        picker.capture(&scene, &view).unwrap();
        let local_from_world = world_from_local.inverse();
        for pixel in (0..120).flat_map(|y| (0..160).map(move |x| [x, y])) {
            let ray = view.ray(DVec2::from(pixel.map(f64::from)) + 0.5);
            let wanted = march_to_knob(Ray {
                origin: local_from_world.transform_point3(ray.origin),
                direction: local_from_world.transform_vector3(ray.direction),
            });
            let cast = scene.cast(&view, pixel).unwrap();
            let got = cast.map(|hit| local_from_world.transform_point3(hit.point));
            let case = format!("seed {seed} at {pixel:?}: {got:?}, {wanted:?}");
            assert_eq!(got.is_some(), wanted.is_some(), "{case}");
            if let Some(((got, wanted), hit)) = got.zip(wanted).zip(cast) {
                // The march stops short by 1e-11 along the normal, which is further along a slanting ray.
                let steepness = hit.normal.dot(ray.direction.normalize()).abs();
                assert!(got.distance(wanted) * steepness < 1e-9, "{case}");
            }
            match picker.pick(&scene, &view, pixel).unwrap() {
                None => assert_eq!(cast, None, "{case}"),
                Some(pick) if pick.verdict == Verdict::Edge => edge += 1,
                Some(pick) => {
                    assert_eq!((pick.verdict, Some(pick.hit)), (Verdict::Confirmed, cast), "{case}");
                    assert!(pick.depth_point.distance(pick.hit.point) <= pick.depth_bound, "{case}");
                    confirmed += 1;
                }
            }
        }
    }
    assert!(edge > 100 && confirmed > 20 * edge, "{confirmed}, {edge}");
}

#[test]
fn a_hit_names_its_face_up_to_the_very_rim_of_a_bore() {
    let scene = open(&knob_text(Fillet::Torus));
    assert_eq!((scene.census().faces, scene.unit()), (6, Some("millimeter")));
    let surface = |radius: f64| {
        let hit = hit_from_above(&scene, radius * 0.6, radius * 0.8)?;
        Some(scene.step_face(&hit).unwrap().surface)
    };
    let radii = [1.0 - 1e-9, 1.0 + 1e-9, 1.5 + 1e-9, 3.0 - 1e-9, 3.0 + 1e-9];
    let wanted = [
        None,
        Some(FeatureKind::Cone),
        Some(FeatureKind::Plane),
        Some(FeatureKind::Torus),
        None,
    ];
    assert_eq!(radii.map(surface), wanted);
    assert_near(hit_from_above(&scene, 0.0, 2.6).unwrap().normal, [0.0, 0.6, 0.8]);
}

#[test]
fn features_and_walls_are_those_of_the_file() {
    let scene = open(&knob_text(Fillet::Torus));
    let bore = mark_at(&scene, [0.6, 0.8, 2.0], [0.6, 0.8, -2.0]);
    assert_eq!(
        (bore.feature.kind, bore.feature.concave),
        (FeatureKind::Cylinder, Some(true))
    );
    assert_is(bore.feature.radius, 1.0);
    assert_is(bore.feature.length, 2.5);
    assert_is(bore.thickness, 2.0);

    let down = [0.0, 0.0, -1.0];
    let cone = mark_at(&scene, [1.2, 0.1, 0.0], down).feature;
    assert_is(cone.angle, 90.0);
    assert_near(cone.apex.unwrap(), [0.0, 0.0, 1.5]);
    let torus = mark_at(&scene, [2.5, 0.1, 0.0], down).feature;
    assert_eq!(
        (torus.radius, torus.major_radius, torus.concave),
        (Some(1.0), Some(2.0), Some(false))
    );
    let top = mark_at(&scene, [1.7, 0.1, 0.0], down).feature;
    assert_is(top.area, PI * (4.0 - 2.25));
    assert_near(top.center.unwrap(), [0.0, 0.0, 3.0]);

    let near_rim = view_of([0.9 + 3e-4, 1.2, 0.0], down, 0.01);
    let rim = mark(&scene, &near_rim, Query::at([50, 50]).radius(8.0).snap(Snap::Edge));
    assert_eq!((rim.feature.kind, rim.feature.radius), (FeatureKind::Circle, Some(1.5)));
    assert_is(Some(rim.point.truncate().length()), 1.5);

    let size = Assembly::of(&scene).unwrap().size();
    let volume = PI * (8.0 * 2.0 + 3.0 + PI + 2.0 / 3.0) - 2.0 * PI * (1.0 + 0.5 / 3.0) * 0.125;
    assert!((size.volume.unwrap() / volume - 1.0).abs() < 1e-5, "{size:?}, {volume}");
}

#[test]
fn a_cap_ends_on_the_true_faces() {
    let mut scene = open(&knob_text(Fillet::Torus));
    scene.set_caps(true).unwrap();
    let mut cut = |normal: DVec3, offset: f64| {
        scene.set_sections(&[Plane { normal, offset }]).unwrap();
        scene.clone()
    };
    let across = cut(DVec3::NEG_Z, 1.0);
    let is_cap = |radius: f64| hit_from_above(&across, radius * 0.28, radius * 0.96).map(|hit| hit.cap);
    assert_eq!(
        [1.0 - 1e-9, 1.0 + 1e-9, 3.0 - 1e-9, 3.0 + 1e-9].map(is_cap),
        [None, Some(true), Some(true), None]
    );
    assert_is(
        mark_at(&across, [2.0, 0.1, 0.0], [0.0, 0.0, -1.0]).feature.area,
        8.0 * PI,
    );
    let view = view_of([0.28, 0.96, 0.0], DVec3::NEG_Z, 1.0);
    assert_is(
        mark(&across, &view, Query::at([50, 50]).radius(4.0).snap(Snap::Edge))
            .feature
            .radius,
        1.0,
    );

    let along = cut(DVec3::Y, 0.0);
    assert_is(
        mark_at(&along, [2.0, 0.0, 1.0], [0.0, 1.0, 0.0]).feature.area,
        5.0 + PI / 4.0 - 0.125,
    );
    let slanted = cut(DVec3::new(0.1, 0.0, -1.0), 1.0);
    let area = mark_at(&slanted, [2.0, 0.1, 0.0], [0.0, 0.0, -1.0])
        .feature
        .area
        .unwrap();
    assert!((area - 8.0 * PI * 1.01f64.sqrt()).abs() < 1e-6, "{area}");
    for scene in [across, along, slanted] {
        assert_eq!(
            picker()
                .validate(&scene, &view_of([0.0, 0.0, 1.0], [0.3, 1.0, -1.0], 7.0))
                .unwrap()
                .disagree,
            0
        );
    }
}

#[test]
fn a_pin_clears_touches_or_presses_its_bore_by_the_true_amount() {
    // The pin's radius, how far it is off centre, and what follows.
    for (radius, off_centre, contact, amount) in [
        (4.75, 0.0, Contact::Apart, 0.25),
        (4.75, 0.001, Contact::Apart, 0.249),
        (5.0, 0.0, Contact::Touching, 0.0),
        (5.002, 0.0, Contact::Overlapping, 0.002),
        (4.75, 1.25, Contact::Overlapping, 1.0),
    ] {
        let mut step = Step::in_millimetres();
        let mut tube = |name, [inner, outer]: [f64; 2], half: f64| {
            let faces = step.turned(
                &[[inner, -half], [outer, -half], [outer, half], [inner, half]],
                Fillet::Torus,
            );
            let solid = step.solid(&faces);
            step.product(name, &[solid])
        };
        let [bush, pin] = [tube("bush", [5.0, 9.0], 4.0), tube("pin", [1.0, radius], 7.0)];
        let both = step.product("both", &[]);
        step.place(&both, &bush, [0.0; 3]);
        step.place(&both, &pin, [off_centre * 0.6, off_centre * 0.8, 0.0]);
        let scene = open(&step.text());
        let marks = [8.0, 3.0].map(|x| mark_at(&scene, [x, 0.1, 0.0], [0.0, 0.0, -1.0]));
        let reading = Reading::of(&scene, &marks, Between::Objects).unwrap();
        assert_eq!(
            (reading.contact, reading.verdict),
            (Some(contact), Certainty::Exact),
            "{reading:?}"
        );
        assert_is(
            reading
                .distance
                .zip(reading.depth)
                .map(|(distance, depth)| distance + depth),
            amount,
        );
        let nearest = Assembly::of(&scene)
            .unwrap()
            .nearest([-8.999 * 0.28, 8.999 * 0.96, 0.0])
            .unwrap();
        assert_is(Some(nearest.distance), -0.001);
    }
}

#[test]
fn an_assembly_has_names_colours_shared_parts_voids_and_its_own_unit() {
    let mut step = Step::in_inches();
    let [outer, inner] = [2.0, 1.0].map(|radius| step.sphere(radius));
    let [outer_shell, inner_shell] = [&outer, &inner].map(|face| step.shell(std::slice::from_ref(face)));
    let void = step.add(format!("ORIENTED_CLOSED_SHELL('',*,{inner_shell},.T.)"));
    let solid = step.add(format!("BREP_WITH_VOIDS('',{outer_shell},({void}))"));
    step.color(&solid, "COLOUR_RGB('',0.,0.,1.)");
    step.color(&outer, "DRAUGHTING_PRE_DEFINED_COLOUR('red')");
    let ball = step.product("Kugel \\X2\\00FC\\X0\\", &[solid]);
    let [pair, empty] = ["pair", "label"].map(|name| step.product(name, &[]));
    step.place(&pair, &ball, [0.0; 3]);
    step.place(&pair, &ball, [5.0, 0.0, 0.0]);
    step.place(&pair, &empty, [0.0; 3]);
    for text in as_saved(&step.text()).into_iter().filter(|bytes| !bytes.contains(&0)) {
        let scene = Scene::from_bytes("A.STP", text).unwrap();
        assert_eq!(
            (scene.unit(), scene.census().faces, scene.census().objects),
            (Some("inch"), 4, 2)
        );
        assert!(scene.warnings()[0].contains("1 of its components"));
        let hit = hit_from_above(&scene, 5.0, 1.2).unwrap();
        assert_near(hit.point, [5.0, 1.2, 1.6]);
        assert_eq!(
            scene
                .describe(hit.object)
                .unwrap()
                .path
                .into_iter()
                .flatten()
                .collect::<Vec<_>>(),
            ["pair", "Kugel ü"]
        );
    }
    let scene = Scene::from_bytes("a.step", step.text()).unwrap();
    let [red, _, blue] = color_at(&scene, [0.0, 0.0, 2.0]);
    assert!(red > 2 * blue, "{red}, {blue}");
    assert_is(
        Some(
            Assembly::of(&scene)
                .unwrap()
                .nearest([0.25, 0.0, 0.0])
                .unwrap()
                .distance,
        ),
        0.75,
    );
}

#[test]
fn open_shells_and_faceted_and_tessellated_shapes_are_read() {
    let corners = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 3.0]];
    let sides = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
    let mut step = Step::in_millimetres();
    let points = corners.map(|corner| step.point(corner));
    let faces = sides.map(|side| {
        let polygon = step.add(format!(
            "POLY_LOOP('',({}))",
            side.map(|corner: usize| points[corner].as_str()).join(",")
        ));
        let bound = step.add(format!("FACE_OUTER_BOUND('',{polygon},.T.)"));
        step.add(format!("FACE('',({bound}))"))
    });
    let shell = step.shell(&faces);
    let open_shell = step.add(format!("OPEN_SHELL('',({}))", faces[2]));
    let list = step.add("COORDINATES_LIST('',4,((0.,0.,0.),(3.,0.,0.),(0.,3.,0.),(0.,0.,3.)))");
    let strips = step.add(format!(
        "COMPLEX_TRIANGULATED_FACE('',{list},4,(),$,(),((1,3,2,4)),((1,2,4,3)))"
    ));
    let plain = step.add(format!("TRIANGULATED_FACE('',{list},3,(),$,(2,3,4),((1,2,3)))"));
    let base = step.text();
    for (shape, volume) in [
        (format!("FACETED_BREP('',{shell})"), Some(4.5)),
        (format!("SHELL_BASED_SURFACE_MODEL('',({open_shell}))"), None),
        (format!("TESSELLATED_SOLID('',({strips}),$)"), Some(4.5)),
        (format!("TESSELLATED_SHELL('',({plain}),$)"), None),
    ] {
        let with_shape = format!("#900={shape};\n#901=SHAPE_REPRESENTATION('',(#900),#2);\nENDSEC;\nEND");
        let scene = open(&base.replace("ENDSEC;\nEND", &with_shape));
        assert_near(hit_from_above(&scene, 1.0, 0.5).unwrap().point, [1.0, 0.5, 1.5]);
        let size = Assembly::of(&scene).unwrap().size();
        assert_eq!(
            size.volume.ok().map(|volume| (volume * 1e9).round() / 1e9),
            volume,
            "{shape}"
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let text = knob_text(Fillet::Torus);
    let mut circular = Step::in_millimetres();
    let [first, second] = ["first", "second"].map(|name| circular.product(name, &[]));
    circular.place(&first, &second, [0.0; 3]);
    circular.place(&second, &first, [0.0; 3]);
    for (broken, words) in [
        (text.replace("CONICAL_SURFACE", "ODD_SURFACE"), "ODD_SURFACE"),
        (text.replace("CIRCLE", "COMPOSITE_CURVE"), "COMPOSITE_CURVE"),
        (text.replace("EDGE_LOOP", "ODD_LOOP"), "ODD_LOOP"),
        (text.replace(",2.0,1.)", ",2.0,7.)"), "face #"),
        (text.replace("#10=", "#9999="), "#10"),
        (circular.text(), "contains itself"),
        ("solid a\nendsolid".into(), "not a STEP"),
    ] {
        assert_refused("a.step", broken, words, None);
    }
    let cut_off = &text[..text.len() / 2];
    assert_refused("a.step", cut_off, "cut short", Some(cut_off.lines().count()));
    assert_refused(
        "a.step",
        text.replace("DATA;", &format!("DATA;#999=A{}", "(".repeat(100_000))),
        "damaged",
        Some(5),
    );
}

#[test]
fn a_moved_part_keeps_its_true_faces_in_a_scene_file_and_is_exported_as_facets() {
    let folder = Folder::new();
    let mut scene = folder.open("a.step", knob_text(Fillet::Torus));
    let knob = scene.find("knob").unwrap();
    scene
        .set_parent_from_local(knob, DAffine3::from_translation(DVec3::X * 10.0))
        .unwrap();
    for (name, within) in [("b.json", 1e-12), ("b.stl", 0.02), ("b.3mf", 0.02)] {
        scene.save(folder.path(name)).unwrap();
        let hit = hit_from_above(&Scene::open(folder.path(name)).unwrap(), 10.0, 2.6).unwrap();
        assert!((hit.point.z - 2.8).abs() < within, "{name}: {hit:?}");
    }
}

#[test]
fn bounds_hold_the_true_faces_and_not_only_their_facets() {
    let mut scene = open(&knob_text(Fillet::Torus));
    let knob = scene.children(None).next().unwrap();
    // After this turn, no corner of a facet lies on the X or the Y axis.
    scene
        .set_parent_from_local(knob, DAffine3::from_rotation_z(0.123))
        .unwrap();
    let bounds = scene.bounds_of([knob]);
    assert!(bounds.min.abs_diff_eq(DVec3::new(-3.0, -3.0, 0.0), 1e-9), "{bounds:?}");
    assert!(bounds.max.abs_diff_eq(DVec3::splat(3.0), 1e-9), "{bounds:?}");
}
