//! A miss means that the ray meets nothing, also where the rasteriser drew nothing of something thin.

use truepick::glam::DVec3;
use truepick::{
    Drag, DragMode, IdImage, Layers, Lent, Nearest, Node, Outcome, PixelRect, Plane, Precision, Query, Reason, Region,
    Shape, Texel, Verdict,
};

use crate::support::device::picker;
use crate::support::paper::{CENTRE, assert_near, ball, scene_of, square, view};

/// A ten-thousandth of a pixel wide, along the centres of the middle column.
fn wire() -> Node {
    Node::new("wire").shape(Shape::cuboid([1e-5, 8.0, 1e-5]).unwrap())
}

#[test]
fn a_wire_too_thin_to_be_drawn_is_picked_dragged_selected_and_mapped() {
    let (scene, [wire]) = scene_of([wire()]);
    let mut picker = picker();
    let pick = picker.pick(&scene, &view(), CENTRE).unwrap().expect("the wire");
    assert_eq!(
        (pick.hit.object, pick.verdict, pick.is_drawn),
        (wire, Verdict::Edge, false)
    );
    assert_near(pick.hit.point, [0.0, 0.0, 5e-6]);
    assert!(Drag::begin(&view(), &pick, DragMode::Plane).is_ok());
    assert_eq!(picker.pick(&scene, &view(), [101, 100]).unwrap(), None);
    assert_eq!(picker.query(&scene, &view(), Query::at(CENTRE).quick()).unwrap(), None);

    let ticket = picker.request_query(&scene, &view(), Query::at(CENTRE)).unwrap();
    while matches!(picker.poll(&ticket).unwrap(), Outcome::Pending) {}
    assert_eq!(picker.poll(&ticket).unwrap().hit(), Some(pick));

    let area = picker.select(&scene, &view(), &Region::rect([90, 90], [110, 110]), |_| true);
    assert_eq!(area.unwrap().objects(), [wire]);
    let maps = picker.maps_with(&scene, &view(), Layers::default()).unwrap();
    assert_eq!(maps.ids, scene.cast_maps(&view(), Layers::default()).unwrap().ids);
    assert!(maps.ids.iter().filter(|&&id| id != 0).count() >= 79);
}

#[test]
fn a_wire_before_a_wall_is_in_the_selection_and_in_the_maps() {
    let (scene, [wire, wall]) = scene_of([wire(), square("wall", 3.0, [0.0, 0.0, -1.0])]);
    let mut picker = picker();
    let area = picker.select(&scene, &view(), &Region::rect([90, 90], [110, 110]), |_| true);
    assert_eq!(area.unwrap().objects(), [wire, wall]);
    let maps = picker.maps_with(&scene, &view(), Layers::all()).unwrap();
    let middle = maps.ids.len() / 2;
    assert_eq!((maps.legend[&maps.ids[middle]], maps.verdicts[middle]), (wire, 2));
}

#[test]
fn a_hosts_empty_pixel_is_a_miss_only_if_its_ray_meets_nothing() {
    let view = view();
    let texels = [Texel::default()];
    let ids = IdImage::new(&texels, PixelRect::around(CENTRE, 0), &view, Precision::default()).unwrap();
    let verdict = |half_width: f32| {
        let triangle = Lent::triangle([[-half_width, -1.0, 0.0], [half_width, -1.0, 0.0], [0.0, 1.0, 0.0]]);
        let pick = ids.prove(CENTRE, |_| None, |_| Some(Nearest::new(7, triangle)));
        pick.map(|pick| (pick.hit.object, pick.verdict))
    };
    assert_eq!(verdict(1e-5), Some((7, Verdict::Edge)));
    assert_eq!(verdict(1.0), Some((7, Verdict::Refuted(Reason::NotDrawn))));
    assert_eq!(ids.prove(CENTRE, |_| None, |_| None), None);
}

#[test]
fn select_through_finds_what_a_plane_leaves_of_a_sphere_between_pixel_centres() {
    // It spans x from 110.7 to 111.3 in the image. The plane keeps it from 111.1 on.
    let (mut scene, [bead]) = scene_of([ball("bead", 0.03, [1.05, 0.05, 0.0])]);
    let plane = Plane {
        normal: DVec3::X,
        offset: -1.06,
    };
    scene.set_sections(&[plane]).unwrap();
    let found = |left: f64, right: f64| {
        let corners = [[left, 90.0], [right, 90.0], [right, 110.0], [left, 110.0]];
        let area = scene.select_through(&view(), &Region::lasso(corners).unwrap(), |_| true);
        area.objects()
    };
    assert_eq!(found(100.0, 120.0), [bead], "all of it");
    assert_eq!(found(111.2, 120.0), [bead], "a side of the region crosses it");
    assert_eq!(found(100.0, 111.0), [], "only the part that is cut away");
}
