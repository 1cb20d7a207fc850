//! Molecules, parts on a printer's bed, scans with classes, and sections for a report.

use glam::{DMat3, DVec3};

use super::Desk;
use crate::geometry::Camera;
use crate::query::{Layers, Verdict};
use crate::scene::{Node, ObjectId, ResidueKind, Scene};
use crate::support::paper::assert_near;
use crate::support::parts::{TUBE, turned};
use crate::support::trades::{bound_ligand, pyramid, wooded_slope};
use crate::viewer::actions::action::{Action, WidgetAction};
use crate::viewer::state::choices::{Measure, Tool};
use crate::viewer::state::parts::Part;

fn molecule() -> (Desk, ObjectId) {
    let desk = Desk::open(
        "a.pdb",
        &bound_ligand(),
        Some(Camera::new([3.0, 1.0, 15.0], [3.0, 1.0, 0.0])),
    );
    let molecule = desk.editor.with_looks[0];
    (desk, molecule)
}

fn captions(scene: &Scene, parts: &[Part]) -> Vec<String> {
    parts.iter().map(|part| part.caption(scene)).collect()
}

#[test]
fn a_ligand_is_in_its_group_and_its_surroundings_are_whole_residues() {
    let (mut desk, molecule) = molecule();
    let scene = &desk.editor.scene;
    assert_eq!(
        captions(scene, &Part::Object(molecule).children(scene)),
        ["Ligands", "Ions", "Water", "Chain A"]
    );

    let part = Part::Group {
        molecule,
        kind: ResidueKind::Ligand,
    };
    desk.set(WidgetAction::Click {
        part,
        keys: Default::default(),
    });
    desk.apply(Action::SelectNear);
    assert_eq!(
        captions(&desk.editor.scene, &desk.editor.selected_parts),
        ["A CMO 3", "A GLY 1"]
    );
}

#[test]
fn a_bond_is_picked_and_follows_its_atoms() {
    let (mut desk, molecule) = molecule();
    desk.apply(Action::BallAndStick);
    let bonds = (0..).map_while(|number| desk.editor.scene.bond(molecule, number));
    let pairs: Vec<_> = bonds.map(|bond| bond.atoms.map(|atom| atom.atom.unwrap())).collect();
    assert_eq!(pairs, [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 8], [6, 7]]);

    let length_at = |desk: &mut Desk, point| {
        desk.click(point);
        let pick = desk.editor.pick?;
        assert_eq!(pick.verdict, Verdict::Confirmed);
        Some(desk.editor.scene.bond(pick.hit.object, pick.hit.primitive?)?.length)
    };
    assert_eq!(length_at(&mut desk, [-0.55, 3.5, 0.0]), Some(1.1));
    let oxygen = desk.editor.scene.atom(molecule, 7).unwrap();
    desk.editor.scene.translate(oxygen, [1.1, 2.0, 0.0]).unwrap();
    assert_eq!(length_at(&mut desk, [0.0, 4.5, 0.0]), Some(2.0));

    let view = desk.editor.navigation.view().unwrap();
    let maps = desk.editor.scene.cast_maps(&view, Layers::default()).unwrap();
    assert_eq!((maps.legend.len(), maps.legend[&11]), (11, molecule));

    desk.editor.scene.remove(oxygen).unwrap();
    assert_eq!(length_at(&mut desk, [0.0, 4.5, 0.0]), None);
    desk.reopen();
    assert!(Action::BallAndStick.is_on(&desk.editor));
}

#[test]
fn a_part_stays_on_the_floor_when_it_is_dragged_scaled_and_turned() {
    let camera = Camera::new([50.0, 50.0, 50.0], [5.0, 2.0, 2.0]).up(DVec3::Z);
    let mut desk = Desk::open("a.stl", &pyramid(), Some(camera));
    desk.drag(&[[5.0, 2.0, 2.0], [5.0, 2.0, 9.0]]);
    let part = desk.editor.selection.objects()[0];
    let bounds = |desk: &Desk| desk.editor.scene.bounds_of([part]);
    assert!(bounds(&desk).min.z == 0.0 && bounds(&desk).min.x < -1.0);

    desk.set(WidgetAction::Stretch(DVec3::splat(2.5)));
    assert_near(bounds(&desk).size(), [50.0, 25.0, 25.0]);
    assert!(bounds(&desk).min.z.abs() < 1e-12);
    desk.set(WidgetAction::Reshape {
        object: part,
        matrix: DMat3::from_rotation_y(1.0),
    });
    assert!(bounds(&desk).min.z.abs() < 1e-12);
    desk.apply(Action::Undo);
    assert_near(bounds(&desk).size(), [50.0, 25.0, 25.0]);
}

#[test]
fn a_class_is_hidden_and_a_profile_holds_the_points_along_a_slope() {
    let camera = Camera::new([20.0, 19.0, 70.0], [20.0, 20.0, 0.0]).up(DVec3::Z);
    let mut desk = Desk::open("a.csv", &wooded_slope(), Some(camera));
    let cloud = desk.editor.with_looks[0];
    assert_eq!(desk.editor.classes[&cloud], [(2, 1681), (5, 420)]);
    desk.set(WidgetAction::SetHiddenClasses {
        cloud,
        hidden: [5].into(),
    });
    assert_eq!(desk.editor.scene.census().points, 1681);

    desk.apply(Action::Tool(Tool::Measure));
    desk.set(WidgetAction::SetMeasure(Measure::Points));
    desk.click([10.0, 20.0, 1.0]);
    desk.click([30.0, 20.0, 3.0]);
    let grade = desk
        .editor
        .measuring
        .shown()
        .flat_map(|measured| &measured.figures)
        .find(|figure| figure.name == "Grade");
    assert!((grade.unwrap().value - 10.0).abs() < 1e-12);

    desk.apply(Action::Profile);
    let view = desk.editor.navigation.view().unwrap();
    let [left, right] = [[10.0, 20.0, 1.0], [30.0, 20.0, 3.0]].map(|point| view.project(point).unwrap());
    assert!(((left.y - right.y) / (right.x - left.x) - 0.1).abs() < 1e-12);
    desk.apply(Action::Tool(Tool::Box));
    desk.drag(&[[9.5, 20.0, 6.0], [30.5, 20.0, -2.0]]);
    desk.apply(Action::Isolate);
    desk.reopen();
    assert_eq!(desk.editor.scene.census().points, 21);
    desk.apply(Action::ShowAll);
    assert_eq!(desk.editor.scene.census().points, 1681 + 420);
}

#[test]
fn a_section_goes_along_a_picked_axis_or_through_the_selection() {
    let mut scene = Scene::new();
    scene
        .add(None, Node::new("tube").shape(turned(&TUBE, 1.0)).at([1.0, 0.0, -2.0]))
        .unwrap();
    let center = scene.bounds_of(scene.children(None)).center();
    let mut desk = Desk::with(scene);
    desk.editor
        .navigation
        .set(Camera::new(center + DVec3::new(20.0, 3.0, 1.0), center));
    for action in [Action::CutAlongAxis, Action::CutThroughSelection] {
        desk.click(center.into());
        desk.apply(action);
        let plane = desk.editor.scene.sections()[0];
        assert!(
            plane.normal.abs_diff_eq(DVec3::NEG_X, 1e-9) && plane.height(center).abs() < 1e-9,
            "{plane:?}"
        );
        desk.apply(Action::Undo);
    }
}
