//! Nearest points, clashes, area and volume, with answers from paper.

use std::f64::consts::PI;

use truepick::glam::{DAffine3, DVec3};
use truepick::{Assembly, Contact, NoVolume, Node, Plane};

use crate::support::paper::{assert_near, ball, scene_of, square};
use crate::support::parts::{TUBE, block, inside_out, joined, turned};

fn assembly<const N: usize>(nodes: [Node; N]) -> Assembly {
    Assembly::of(&scene_of(nodes).0).unwrap()
}

fn cube(side: f64, center: [f64; 3]) -> Node {
    joined([block([side; 3], [0.0; 3])]).at(center)
}

#[track_caller]
fn assert_is(got: f64, want: f64) {
    assert!((got - want).abs() < 1e-9, "got {got}, want {want}");
}

#[track_caller]
fn assert_distance(assembly: &Assembly, point: [f64; 3], want: f64) {
    assert_is(assembly.nearest(point).unwrap().distance, want);
}

#[test]
fn a_distance_is_negative_inside_however_the_body_is_wound() {
    let soup = block([2.0; 3], [0.0; 3]);
    for soup in [soup.clone(), inside_out(soup)] {
        let cube = assembly([joined([soup])]);
        assert_distance(&cube, [2.0, 2.0, 2.0], 3f64.sqrt());
        let within = cube.nearest([0.75, 0.1, 0.0]).unwrap();
        assert_eq!((within.distance, within.inside), (-0.25, Some(true)));
        assert_near(within.normal, DVec3::X);
        assert_eq!(cube.size().volume, Ok(8.0));
    }
}

#[test]
fn a_cavity_is_outside_and_a_buried_face_is_no_wall() {
    let shell = assembly([joined([
        block([4.0; 3], [0.0; 3]),
        inside_out(block([2.0; 3], [0.0; 3])),
    ])]);
    assert_distance(&shell, [0.25, 0.0, 0.0], 0.75);
    assert_distance(&shell, [1.25, 0.0, 0.0], -0.25);
    assert_is(shell.size().volume.unwrap(), 56.0);

    let cross = assembly([joined([
        block([6.0, 2.0, 4.0], [0.0; 3]),
        block([2.0, 6.0, 4.0], [0.0; 3]),
    ])]);
    assert_distance(&cross, [0.0; 3], -(2f64.sqrt()));
    assert_is(cross.size().volume.unwrap(), 80.0);
    assert_is(cross.size().area, 2.0 * 20.0 + 24.0 * 4.0);
}

#[test]
fn a_sheet_has_an_area_and_no_inside() {
    let sheet = assembly([square("sheet", 2.0, [0.0; 3])]);
    let below = sheet.nearest([1.0, 0.0, -3.0]).unwrap();
    assert_eq!((below.distance, below.inside, below.normal), (3.0, None, DVec3::NEG_Z));
    assert_eq!((sheet.size().area, sheet.size().volume), (16.0, Err(NoVolume::NoSolid)));
    assert_eq!(sheet.nearest([f64::NAN; 3]), None);
}

#[test]
fn a_volume_that_would_be_wrong_is_not_given() {
    let (scene, objects) = scene_of([cube(2.0, [0.0; 3]), cube(2.0, [1.0; 3])]);
    assert_eq!(
        Assembly::of(&scene).unwrap().size().volume,
        Err(NoVolume::Overlap(objects))
    );
    let mut open = block([2.0; 3], [0.0; 3]);
    open.pop();
    assert!(assembly([joined([open])]).size().volume.is_err());
    let touching = assembly([cube(2.0, [0.0; 3]), ball("ball", 1.0, [2.0, 0.0, 0.0])]);
    assert_is(touching.size().volume.unwrap(), 8.0 + 4.0 / 3.0 * PI);
}

#[test]
fn a_stretched_sphere_has_distances_and_a_clearance() {
    let egg = || ball("egg", 1.0, [0.0; 3]).transform(DAffine3::from_scale(DVec3::new(2.0, 1.0, 1.0)));
    assert_distance(&assembly([egg()]), [0.75, 0.0, 0.0], -(13f64.sqrt()) / 4.0);
    for (other, gap) in [(cube(2.0, [3.5, 0.0, 0.0]), 0.5), (egg().at([0.0, 2.25, 0.0]), 0.25)] {
        assert_is(assembly([egg(), other]).clashes(1.0)[0].distance, gap);
    }
}

#[test]
fn clashes_come_worst_first_and_ignore_sections() {
    let (mut scene, [wall, near, resting, sunk]) = scene_of([
        joined([block([2.0, 8.0, 8.0], [0.0; 3])]),
        ball("near", 1.0, [2.25, -2.0, 0.0]),
        cube(2.0, [2.0, 2.0, 0.0]),
        cube(2.0, [-1.5, 2.0, 0.0]),
    ]);
    let plane = Plane {
        normal: DVec3::X,
        offset: -1.5,
    };
    scene.set_sections(&[plane]).unwrap();
    let clashes = Assembly::of(&scene).unwrap().clashes(0.3);
    let found: Vec<_> = clashes
        .iter()
        .map(|clash| (clash.objects, clash.contact, clash.distance))
        .collect();
    let wanted = [
        ([wall, sunk], Contact::Overlapping, 0.0),
        ([wall, resting], Contact::Touching, 0.0),
        ([wall, near], Contact::Apart, 0.25),
    ];
    assert_eq!(found, wanted);
    assert!((0.495..=0.5).contains(&clashes[0].depth.unwrap()));
}

#[test]
fn a_swallowed_part_and_a_second_copy_overlap_and_a_pin_clears_its_bore() {
    for other in [ball("buried", 1.0, [0.0; 3]), cube(1.0, [0.0; 3]), cube(6.0, [0.0; 3])] {
        assert_eq!(
            assembly([cube(6.0, [0.0; 3]), other]).clashes(0.0)[0].contact,
            Contact::Overlapping
        );
    }
    let pin = joined([block([1.0, 1.0, 12.0], [0.0; 3])]);
    assert_eq!(
        assembly([Node::new("bush").shape(turned(&TUBE, 1.0)), pin]).clashes(0.0),
        []
    );
}

#[test]
fn near_finds_the_objects_within_a_distance_of_others() {
    let (scene, [first, second, _]) = scene_of([0.0, 3.0, 6.5].map(|x| cube(2.0, [x, 0.0, 0.0])));
    let chosen = Assembly::of_objects(&scene, [second]).unwrap();
    assert_eq!(Assembly::of(&scene).unwrap().near(&chosen, 1.0), [first, second]);
}
