//! Clashes, sizes, neighbours and a scan's distances, in the editor.

use glam::DVec3;

use super::Desk;
use crate::measure::Contact;
use crate::scene::{Coloring, Look, Node, Shape};
use crate::support::paper::{ball, camera, scene_of};
use crate::viewer::actions::action::{Action, WidgetAction};
use crate::viewer::state::choices::{Measure, Tool};
use crate::viewer::state::figures::table;

fn block(name: &str, side: f64, x: f64) -> Node {
    Node::new(name)
        .shape(Shape::cuboid([side; 3]).unwrap())
        .at([x, 0.0, 0.0])
}

fn contacts(desk: &Desk) -> Vec<Contact> {
    let list = desk.editor.clashes.list(&desk.editor.scene).unwrap();
    list.iter().map(|clash| clash.contact).collect()
}

#[test]
fn a_clash_is_listed_visited_tinted_and_cleared() {
    let (scene, [housing, peg]) = scene_of([block("housing", 4.0, 0.0), block("peg", 2.0, 2.5)]);
    let mut desk = Desk::with(scene);
    desk.apply(Action::Clashes);
    assert_eq!(contacts(&desk), [Contact::Overlapping]);
    desk.set(WidgetAction::GoToClash([housing, peg]));
    assert_eq!(desk.editor.selection.objects(), [peg]);
    assert!((desk.editor.navigation.camera.target.x - 2.5).abs() < 1e-9);

    for (shift, overlapped) in [(0.25, Some(housing)), (0.5, None), (0.75, None)] {
        desk.editor
            .apply_widget(WidgetAction::MoveSelection(DVec3::X * shift))
            .unwrap();
        desk.editor.finish_jobs();
        assert_eq!(desk.editor.clashes.overlapped(), overlapped, "{shift}");
        assert!(
            desk.editor.clashes.list(&desk.editor.scene).is_none(),
            "an old list is not shown"
        );
    }
    desk.set(WidgetAction::SetClashDistance(0.0));
    assert_eq!(contacts(&desk), []);
    desk.set(WidgetAction::SetClashDistance(0.3));
    assert_eq!(contacts(&desk), [Contact::Apart]);
}

#[test]
fn the_selection_has_a_size_and_takes_in_what_is_near() {
    let (scene, [cube, near, _]) = scene_of([
        block("cube", 2.0, 0.0),
        ball("near", 1.0, [2.5, 0.0, 0.0]),
        ball("far", 1.0, [-2.7, 0.0, 0.0]),
    ]);
    let mut desk = Desk::with(scene);
    desk.set(WidgetAction::Select(vec![cube]));
    let size = desk.editor.surroundings.size().unwrap();
    assert_eq!((size.area, size.volume), (24.0, Ok(8.0)));
    desk.set(WidgetAction::SetReach(0.6));
    desk.apply(Action::SelectNear);
    assert_eq!(desk.editor.selection.objects(), [cube, near]);
}

#[test]
fn a_clearance_stays_when_a_part_is_hidden_or_exploded_and_becomes_an_overlap() {
    let (scene, [_, right]) = scene_of([block("left", 2.0, -2.0), block("right", 2.0, 2.0)]);
    let mut desk = Desk::with(scene);
    desk.apply(Action::Tool(Tool::Measure));
    desk.set(WidgetAction::SetMeasure(Measure::Clearance));
    desk.click([-2.0, 0.0, 1.0]);
    desk.click([2.0, 0.0, 1.0]);
    desk.set(WidgetAction::SetExplosion(1.0));
    desk.set(WidgetAction::SetVisible {
        objects: vec![right],
        visible: false,
    });
    assert_eq!(desk.figures(), [("Clearance", 2.0)]);

    desk.apply(Action::ShowAll);
    desk.set(WidgetAction::Select(vec![right]));
    desk.set(WidgetAction::MoveSelection(DVec3::X * -2.5));
    let [("Overlap", depth)] = desk.figures()[..] else {
        panic!("{:?}", desk.figures())
    };
    assert!((0.495..=0.5).contains(&depth), "{depth}");
    assert!(table(&desk.editor.scene, desk.editor.measuring.shown(), ",").contains(",overlapping,"));
}

#[test]
fn the_drawn_size_of_atoms_changes_no_measurement() {
    let mut desk = Desk::open("a.xyz", "2\n\nN -2 0 0\nN 2 0 0\n", Some(camera()));
    let look = Look {
        size: Some(0.3),
        ..Look::default()
    };
    let object = desk.editor.with_looks[0];
    desk.set(WidgetAction::SetLook { object, look });
    desk.apply(Action::Tool(Tool::Measure));
    desk.click([-2.0, 0.0, 0.0]);
    desk.set(WidgetAction::SetMeasure(Measure::Clearance));
    desk.click([-2.0, 0.0, 0.0]);
    desk.click([2.0, 0.0, 0.0]);
    assert_eq!(desk.figures(), [("Diameter", 3.1), ("Clearance", 0.9)]);
}

#[test]
fn a_scan_is_coloured_by_its_distance_to_a_model_that_moves_and_hides() {
    let mut desk = Desk::open("a.csv", "x,y,z\n0,0,0.75\n0,0,1.5\n", Some(camera()));
    let scan = desk.editor.with_looks[0];
    let model = desk.editor.scene.add(None, block("model", 2.0, 0.0)).unwrap();
    desk.editor.tree_changed();
    let look = Look {
        coloring: Coloring::Distance,
        ..Look::default()
    };
    desk.set(WidgetAction::SetLook { object: scan, look });
    let distances = |desk: &Desk| {
        desk.editor
            .scene
            .look(desk.editor.with_looks[0])
            .unwrap()
            .distances
            .unwrap()
            .to_vec()
    };
    assert_eq!(distances(&desk), [-0.25, 0.5]);
    assert_eq!(desk.editor.scene.ramp(scan).unwrap().range, [-0.5, 0.5]);

    desk.set(WidgetAction::Select(vec![model]));
    desk.set(WidgetAction::MoveSelection(DVec3::Z * -1.0));
    desk.apply(Action::Hide);
    assert_eq!(distances(&desk), [0.75, 1.5]);
    desk.reopen();
    assert_eq!(distances(&desk), [0.75, 1.5]);
}
