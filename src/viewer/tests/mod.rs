//! Tests of whole user tasks in the editor, with a real picker and no window.

mod solids;
mod trades;

use glam::{DVec3, UVec2};
use winit::event::MouseButton;

use super::actions::action::{Action, WidgetAction};
use super::pointing::mouse::Mouse;
use super::state::choices::{Choices, Measure, SnapTo, Tool};
use super::state::editor::Editor;
use super::state::figures::table;
use crate::geometry::{Camera, Plane};
use crate::interact::DragMode;

use crate::scene::{Coloring, Look, Node, Scene};
use crate::support::device::{Checked, picker};
use crate::support::paper::{SIZE, assert_near, ball, camera, scene_of, square};
use crate::support::parts::{TUBE, turned};

struct Desk {
    editor: Editor,
    picker: Checked,
    folder: tempfile::TempDir,
}

impl Editor {
    /// Refreshes until no job runs any more.
    fn finish_jobs_while(&mut self, is_dragging: bool) {
        self.refresh(is_dragging);
        while self.job().is_some() {
            std::thread::yield_now();
            self.refresh(is_dragging);
        }
    }

    fn finish_jobs(&mut self) {
        self.finish_jobs_while(false);
    }
}

impl Desk {
    fn with(scene: Scene) -> Self {
        Self {
            editor: Editor::new(scene, Some(camera()), SIZE.into(), Choices::default()),
            picker: picker(),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn open(name: &str, text: &str, camera: Option<Camera>) -> Self {
        let mut desk = Self::with(Scene::new());
        let path = desk.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        desk.editor = Editor::new(Scene::open(path).unwrap(), camera, SIZE.into(), Choices::default());
        desk
    }

    fn apply(&mut self, action: Action) {
        self.editor.apply(action).unwrap();
        self.editor.finish_jobs();
    }

    fn set(&mut self, action: WidgetAction) {
        self.editor.apply_widget(action).unwrap();
        self.editor.settle().unwrap();
        self.editor.finish_jobs();
    }

    /// Presses at the first point, and lets go at the last.
    fn drag(&mut self, points: &[[f64; 3]]) {
        let Self { editor, picker, .. } = self;
        let view = editor.navigation.view().unwrap();
        let mut mouse = Mouse::default();
        for (index, &point) in points.iter().enumerate() {
            mouse
                .move_to(editor, picker, view.project(point).unwrap().floor() + 0.5)
                .unwrap();
            if index == 0 {
                mouse.press(editor, picker, MouseButton::Left).unwrap();
            }
        }
        mouse.release(editor, picker, MouseButton::Left).unwrap();
        editor.finish_jobs();
    }

    fn click(&mut self, point: [f64; 3]) {
        self.drag(&[point]);
    }

    /// The main figure of each measurement, to nine decimals.
    fn figures(&self) -> Vec<(&'static str, f64)> {
        let main = self.editor.measuring.shown().map(|measured| measured.figures[0]);
        main.map(|figure| (figure.name, (figure.value * 1e9).round() / 1e9))
            .collect()
    }

    /// Saves and opens again, and returns the file's version.
    fn reopen(&mut self) -> u64 {
        let path = self.folder.path().join("saved.json");
        assert!(self.editor.scene.save(&path).unwrap().is_empty());
        self.editor = Editor::new(
            Scene::open(&path).unwrap(),
            Some(camera()),
            SIZE.into(),
            Choices::default(),
        );
        self.editor.finish_jobs();
        let file: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        file["version"].as_u64().unwrap()
    }
}

fn two_tubes() -> Desk {
    let tube = |name, x| Node::new(name).shape(turned(&TUBE, 1.0)).at([x, 0.0, 0.0]);
    Desk::with(scene_of([tube("=left", -4.0), tube("right \"ü\"", 4.0)]).0)
}

#[test]
fn measurements_follow_their_objects_are_undone_and_are_saved() {
    let mut desk = two_tubes();
    assert_eq!(desk.reopen(), 1, "nothing in it is new");
    desk.apply(Action::Tool(Tool::Measure));
    desk.click([-6.0, 0.1, -2.0]);
    assert_eq!(desk.figures(), [("Diameter", 4.0)]);
    desk.click([6.0, 0.1, -2.0]);
    assert_eq!(desk.figures(), [("Distance", 8.0)]);

    let right = desk.editor.scene.children(None).last().unwrap();
    desk.set(WidgetAction::Select(vec![right]));
    desk.set(WidgetAction::MoveSelection(DVec3::X * 0.25));
    assert_eq!(desk.figures(), [("Distance", 8.25)]);
    for gone in [Some(Action::Delete), None] {
        match gone {
            Some(action) => desk.apply(action),
            None => desk.set(WidgetAction::DeleteMeasurement(0)),
        }
        assert_eq!(desk.figures(), []);
        desk.apply(Action::Undo);
    }

    desk.set(WidgetAction::RenameMeasurement {
        index: 0,
        name: "1-2".into(),
    });
    desk.set(WidgetAction::SetUnit(Some("inch")));
    let plane = Plane {
        normal: DVec3::NEG_Z,
        offset: -1.0,
    };
    desk.set(WidgetAction::SetSections(vec![plane]));
    assert_eq!(desk.reopen(), 3);
    let scene = &desk.editor.scene;
    assert_eq!((scene.sections(), scene.has_caps()), (&[plane][..], true));
    assert_eq!(desk.figures(), [("Distance", 8.25)]);
    let csv = table(scene, desk.editor.measuring.shown(), ",");
    for cells in [
        "\n\"'1-2\",\"inch\",exact,8.2",
        ",\"'=left\",bore,",
        ",\"right \"\"ü\"\"\",bore,",
    ] {
        assert!(csv.contains(cells), "{csv}");
    }
}

#[test]
fn points_snap_to_a_centre_and_to_an_axis() {
    let mut desk = two_tubes();
    desk.apply(Action::Tool(Tool::Measure));
    desk.set(WidgetAction::SetMeasure(Measure::Points));
    desk.set(WidgetAction::SetSnap(SnapTo::Centres));
    desk.click([-4.0, 3.4, 0.0]);
    desk.click([6.0, 0.1, -2.0]);
    let [center, on_axis] = desk.editor.measuring.shown().next().unwrap().ends.unwrap();
    assert_near(center, [-4.0, 0.0, 0.0]);
    assert_near(on_axis.with_z(0.0), [4.0, 0.0, 0.0]);
}

#[test]
fn a_scan_opens_safely_is_measured_where_it_is_shown_and_keeps_its_crop() {
    let scan = "x,y,z,intensity\n-3,0,0,10\n-2.7,0,0,20\n0,4,0,30\n6,0,0,40\n";
    assert!(Desk::open("a.csv", scan, None).editor.navigation.is_z_up());
    let mut desk = Desk::open("a.csv", scan, Some(camera()));
    assert_eq!(desk.editor.choices.tool, Tool::Navigate);
    assert_eq!(desk.editor.up(), DVec3::Z, "a scan's heights are z under any camera");
    desk.editor.declare_up();
    desk.apply(Action::Tool(Tool::Measure));
    desk.click([-3.0, 0.0, 0.0]);
    assert_eq!(desk.editor.pick.unwrap().hit.point, desk.editor.measuring.open[0].point);
    desk.click([0.0, 4.0, 0.0]);
    let figures = &desk.editor.measuring.shown().next().unwrap().figures;
    let values: Vec<_> = figures.iter().map(|figure| figure.value).collect();
    assert_eq!(values, [5.0, 3.0, 4.0, 4f64.atan2(3.0).to_degrees(), 400.0 / 3.0]);

    desk.apply(Action::Tool(Tool::Box));
    desk.drag(&[[-1.0, 6.0, 0.0], [8.0, -1.0, 0.0]]);
    assert_eq!(desk.editor.points.count(), 2);
    desk.apply(Action::Isolate);
    desk.reopen();
    let number_at = |desk: &mut Desk, point| {
        desk.click(point);
        desk.editor.pick.and_then(|pick| pick.hit.primitive)
    };
    assert_eq!(number_at(&mut desk, [-3.0, 0.0, 0.0]), None);
    assert_eq!(number_at(&mut desk, [6.0, 0.0, 0.0]), Some(3));
    desk.apply(Action::ShowAll);
    assert_eq!(number_at(&mut desk, [-3.0, 0.0, 0.0]), Some(0));
}

#[test]
fn the_parent_of_an_atom_is_its_residue_then_its_chain_and_small_atoms_show_those_behind() {
    let atoms = [
        ("A", 1, -6.0, 0.0),
        ("A", 1, -2.0, 0.0),
        ("A", 2, 2.0, 0.0),
        ("B", 1, 3.5, -4.0),
    ];
    let line = |(chain, residue, x, z): (&str, u32, f64, f64)| {
        format!("ATOM      1  CA  GLY {chain}{residue:4}    {x:8.3}{:8.3}{z:8.3}\n", 0.0)
    };
    let mut desk = Desk::open("a.pdb", &atoms.map(line).concat(), Some(camera()));
    desk.click([-6.0, 0.0, 0.0]);
    for (name, count) in [("A GLY 1", 2), ("Chain A", 3)] {
        desk.apply(Action::Parent);
        let editor = &desk.editor;
        assert_eq!(
            (
                editor.selected_parts[0].caption(&editor.scene),
                editor.selection.objects().len()
            ),
            (name.into(), count)
        );
    }

    let object = desk.editor.with_looks[0];
    let atom_in_front = |desk: &mut Desk| {
        desk.click([3.5, 0.0, -4.0]);
        desk.editor.pick.unwrap().hit.object.atom
    };
    assert_eq!(atom_in_front(&mut desk), Some(2));
    let look = Look {
        size: Some(0.2),
        coloring: Coloring::Chain,
        ..Look::default()
    };
    desk.set(WidgetAction::SetLook { object, look });
    assert_eq!(atom_in_front(&mut desk), Some(3));
    assert!(desk.editor.history.is_saved(), "a look is no edit");
}

#[test]
fn an_exploded_view_is_picked_where_it_is_shown_and_is_not_saved() {
    let (scene, [_, right]) = scene_of([ball("left", 1.0, [-2.0, 0.0, 0.0]), ball("right", 1.0, [2.0, 0.0, 0.0])]);
    let mut desk = Desk::with(scene);
    desk.set(WidgetAction::SetExplosion(2.0));
    desk.click([6.0, 0.0, 0.0]);
    assert_eq!(desk.editor.selection.objects(), [right]);
    let view = desk.editor.navigation.view().unwrap();
    assert_eq!(desk.picker.validate(&desk.editor.scene, &view).unwrap().disagree, 0);
    desk.reopen();
    assert_eq!(desk.editor.scene.bounds_of(desk.editor.scene.children(None)).max.x, 3.0);
}

#[test]
fn a_drag_rests_on_a_surface_or_keeps_to_the_ground() {
    let (scene, [sphere, _]) = scene_of([ball("ball", 1.0, [0.0, -3.0, 2.0]), square("table", 9.0, [0.0; 3])]);
    let mut desk = Desk::with(scene);
    let center = |desk: &Desk| desk.editor.scene.world_from_local(sphere).unwrap().translation;
    desk.apply(Action::Mode(DragMode::Ground));
    desk.drag(&[[0.0, -3.0, 3.0], [2.0, -3.0, 4.0]]);
    assert!(center(&desk).y == -3.0 && center(&desk).z > 2.5);
    desk.apply(Action::Mode(DragMode::Surface));
    desk.drag(&[center(&desk).into(), [-4.0, 4.0, 0.0]]);
    assert!((center(&desk).z - 1.0).abs() < 1e-12);
}

#[test]
fn framing_fills_the_image_with_a_long_part() {
    let row = [-50.0, 50.0].map(|x| ball("end", 1.0, [x, 0.0, 0.0]));
    let mut desk = Desk::with(scene_of(row).0);
    desk.editor.navigation.size = UVec2::new(800, 200);
    for _ in 0..2 {
        desk.apply(Action::FrameAll);
        let left = desk
            .editor
            .navigation
            .view()
            .unwrap()
            .project([-51.0, 0.0, 0.0])
            .unwrap();
        assert!((40.0..70.0).contains(&left.x), "{left}");
        desk.apply(Action::Orthographic);
    }
}
