//! Four jobs, each from opening a file to its saved result. The places of widgets are those in a window of 1280 × 800.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use truepick::glam::{DVec3, UVec2};
use truepick::{Camera, Node, Scene, Shape, View};

use crate::driver::{Viewer, wait_until};
use crate::support::parts::{TUBE, turned};
use crate::support::trades::{bound_ligand, pyramid, wooded_slope};

/// The scene's image in the window.
const IMAGE_CORNER: UVec2 = UVec2::new(215, 62);
const IMAGE_SIZE: UVec2 = UVec2::new(770, 713);
const TWO_POINTS: [u32; 2] = [658, 40];

struct Job {
    viewer: Viewer,
    view: View,
    folder: tempfile::TempDir,
}

impl Job {
    fn open(name: &str, camera: Camera, write: impl FnOnce(&Path)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [file, camera_file] = [name, "camera.json"].map(|name| folder.path().join(name));
        write(&file);
        let [eye, target, up] = [camera.eye, camera.target, camera.up].map(|vector| vector.to_array());
        std::fs::write(
            &camera_file,
            json!({"eye": eye, "target": target, "up": up}).to_string(),
        )
        .unwrap();
        let flags = [
            file.to_str().unwrap(),
            "--camera",
            camera_file.to_str().unwrap(),
            "--size",
            "1280x800",
        ];
        Self {
            viewer: Viewer::on_screen("1400x1000x24", &flags, "1"),
            view: camera.view(IMAGE_SIZE).unwrap(),
            folder,
        }
    }

    /// Presses keys one after another, with time for the panels to follow.
    fn keys(&self, keys: &str) {
        for key in keys.split(' ') {
            self.viewer.send(&format!("key {key} sleep 1"));
        }
    }

    fn click_widget(&self, [x, y]: [u32; 2]) {
        self.viewer.send(&format!("to {x} {y} sleep 1 click 1 sleep 1"));
    }

    fn place(&self, point: [f64; 3]) -> [u32; 2] {
        (self.view.project(point).unwrap().as_uvec2() + IMAGE_CORNER).into()
    }

    fn click(&self, point: [f64; 3]) -> Value {
        self.click_widget(self.place(point));
        self.viewer.skip_to("click")["hit"].take()
    }

    fn drag(&self, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        self.viewer.send(&format!(
            "to {x} {y} sleep 1 mousedown 1 sleep 0.5 to {to_x} {to_y} sleep 1 mouseup 1 sleep 1"
        ));
    }

    fn enter(&self, text: &str) {
        self.keys("ctrl+a");
        self.viewer.send(&format!("type --delay 100 {text}"));
        self.keys("Return");
    }

    /// Opens a dialog with a key, and saves under a name.
    fn save(&self, key: &str, name: &str) -> PathBuf {
        self.keys(key);
        self.viewer.send("sleep 1");
        self.enter(name);
        let path = self.folder.path().join(name);
        wait_until(|| path.exists());
        path
    }
}

fn holding(text: String) -> impl FnOnce(&Path) {
    |path| std::fs::write(path, text).unwrap()
}

#[test]
fn the_residues_around_a_ligand_are_saved_with_one_distance() {
    let job = Job::open(
        "a.pdb",
        Camera::new([3.0, 1.0, 15.0], [3.0, 1.0, 0.0]),
        holding(bound_ligand()),
    );
    let ligands = [70, 150];
    job.click_widget(ligands);
    job.keys("shift+b shift+w i Escape");
    assert_eq!(job.click([-0.55, 3.5, 0.0])["bond"]["length"], 1.1);
    assert_eq!(job.click([2.8, 0.0, 0.0])["label"], "A GLY 1 C");
    assert_eq!(job.click([5.4, 0.0, 0.0]), Value::Null);
    job.keys("m");
    job.click_widget(TWO_POINTS);
    job.click([0.0, 3.5, 0.0]);
    job.click([0.0, 0.0, 0.0]);

    let saved: Value = serde_json::from_slice(&std::fs::read(job.save("ctrl+s", "site.json")).unwrap()).unwrap();
    let marks = &saved["measurements"][0]["marks"];
    assert_eq!(
        [&marks[0]["point"], &marks[1]["point"]],
        [&json!([0.0, 3.5, 0.0]), &json!([0.0, 0.0, 0.0])]
    );
}

#[test]
fn an_stl_is_scaled_to_50_mm_slid_on_the_bed_and_saved_as_3mf() {
    let on_part = [5.0, 2.5, 5.0];
    let job = Job::open(
        "a.stl",
        Camera::new([50.0, 50.0, 50.0], on_part).up(DVec3::Z),
        holding(pyramid()),
    );
    job.click(on_part);
    // Esc closes the list of units, and leaves the part selected.
    job.click_widget([1105, 539]);
    job.keys("Escape");
    let size_in_x = [1100, 205];
    job.click_widget(size_in_x);
    job.enter("2.5*2cm");
    job.drag(job.place([5.0, 0.0, 2.0]), job.place([5.0, 0.0, 9.0]));
    job.viewer.skip_to("drag_end");

    let saved = Scene::open(job.save("ctrl+s", "a.3mf")).unwrap();
    let bounds = saved.bounds_of(saved.children(None));
    assert_eq!(saved.unit(), Some("millimeter"));
    assert!(
        bounds.size().abs_diff_eq(DVec3::new(50.0, 25.0, 25.0), 1e-5) && bounds.min.z.abs() < 1e-9,
        "{bounds:?}"
    );
}

#[test]
fn the_ground_of_a_laz_is_profiled_cropped_and_saved() {
    let write = |path: &Path| _ = Scene::from_bytes("csv", wooded_slope()).unwrap().save(path).unwrap();
    let job = Job::open(
        "a.laz",
        Camera::new([20.0, 19.0, 70.0], [20.0, 20.0, 0.0]).up(DVec3::Z),
        write,
    );
    let only_ground = [1246, 218];
    job.click_widget(only_ground);
    job.keys("m");
    job.click_widget(TWO_POINTS);
    job.click([10.0, 20.0, 1.0]);
    job.click([30.0, 20.0, 3.0]);
    job.keys("shift+p b");
    // The 20 m between the two points fill four fifths of the image's width.
    job.drag([280, 150], [920, 600]);
    job.keys("i");

    let saved = Scene::open(job.save("ctrl+s", "ground.laz")).unwrap();
    let bounds = saved.bounds_of(saved.children(None));
    assert_eq!(saved.census().points, 21);
    assert!(
        bounds.size().abs_diff_eq(DVec3::new(20.0, 0.0, 2.0), 1e-6),
        "{bounds:?}"
    );
}

#[test]
fn a_labelled_section_is_saved_as_a_picture_larger_than_the_window() {
    let write = |path: &Path| {
        let mut scene = Scene::new();
        scene.add(None, Node::new("tube").shape(turned(&TUBE, 1.0))).unwrap();
        scene
            .add(
                None,
                Node::new("ball").shape(Shape::sphere(1.0).unwrap()).at([0.0, 0.0, 2.0]),
            )
            .unwrap();
        scene.save(path).unwrap();
    };
    let job = Job::open(
        "a.json",
        Camera::new([20.0, 3.0, 0.0], [0.0, 0.0, -2.0]).up(DVec3::Z),
        write,
    );
    job.click([3.5, 0.2, -2.0]);
    job.keys("shift+a Escape");
    assert_eq!(job.click([0.0, 2.7, -2.0])["cap"], true);
    job.keys("Escape m");
    job.click([-2.0, 0.1, -2.0]);

    let picture = image::open(job.save("shift+F12", "a.png")).unwrap().into_rgb8();
    assert_eq!(UVec2::from(picture.dimensions()), 2 * IMAGE_SIZE);
    // The label's text is the only thing of that light blue just above the middle of the bore.
    let label = 2 * (UVec2::from(job.place([-2.0, 0.1, -2.0])) - IMAGE_CORNER) - UVec2::new(50, 62);
    let plate = image::imageops::crop_imm(&picture, label.x, label.y, 100, 28).to_image();
    let lettered = plate.pixels().filter(|pixel| pixel[2] > 200 && pixel[0] < 130).count();
    assert!(lettered > 100, "{lettered}");
}
