//! `truepick drag`: picks an object at one pixel, and moves it as if the cursor had dragged it to other pixels.
//!
//! A [`Drag`] turns each cursor position into an offset in world space, and a [`Grip`] applies that to the scene.

use std::path::PathBuf;

use crate::formats::Outputs;
use crate::geometry::View;
use crate::interact::{Drag, DragMode, Grip};
use crate::query::Pick;
use crate::scene::{ObjectId, Scene};
use glam::{DVec3, IVec2};
use serde_json::{Value, json};

use super::failure::{Failure, in_flag};
use super::files::{claim, save_scene};
use super::flags::{Opened, SceneInput};
use super::output::Format;
use super::parse::{self, TO_PIXEL_CENTER};
use super::records::{matrix_json, object_text, place_text};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// On the cursor's ray, as far away as when it was grabbed
    Distance,
    /// On the cursor's ray, in the plane that faces the camera
    Plane,
    /// Along the world's X axis
    X,
    /// Along the world's Y axis
    Y,
    /// Along the world's Z axis
    Z,
    /// Where the cursor's ray meets the rest of the scene
    Surface,
    /// On the cursor's ray, in the plane perpendicular to the world's Y axis
    Ground,
}

impl From<Mode> for DragMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Distance => Self::Distance,
            Mode::Plane => Self::Plane,
            Mode::X => Self::X,
            Mode::Y => Self::Y,
            Mode::Z => Self::Z,
            Mode::Surface => Self::Surface,
            Mode::Ground => Self::Ground,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The pixel to grab
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = parse::pixel)]
    from: IVec2,
    /// A pixel to move to, which may lie outside the image; may be given many times
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = parse::pixel, required = true)]
    to: Vec<IVec2>,
    /// Where the grabbed point goes
    #[arg(long, value_enum, default_value = "distance")]
    mode: Mode,
    /// Round the move's world x, y and z to multiples of this step
    #[arg(long, value_name = "STEP", allow_hyphen_values = true)]
    grid: Option<f64>,
    /// Move the picked object's ancestor with this name, instead of only the picked object
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Save the result, in any format that `truepick save` writes
    #[arg(long, value_name = "FILE", value_parser = parse::output_path(Scene::SAVED_EXTENSIONS))]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Opened { mut scene, view } = arguments.input.open()?;
    // Only the camera file needs protecting from overwriting here. `Scene::save` protects the scene's own files.
    claim(
        &mut arguments.input.flags.sparing_camera(Outputs::default()),
        &arguments.output,
    )?;
    let pick = pick_to_grab(&arguments, &scene, &view)?;
    let mut drag = Drag::begin(&view, &pick, arguments.mode.into())?;
    if let Some(step) = arguments.grid {
        drag = drag.grid(step).map_err(in_flag("--grid"))?;
    }
    let object = match &arguments.node {
        Some(name) => node_above(&scene, pick.hit.object, name)?,
        None => pick.hit.object,
    };
    let grip = Grip::new(&scene, [object])?;

    // Return a printing error only at the end, so that the file is saved even if standard output is closed.
    let mut printed = Ok(());
    for &cursor in &arguments.to {
        let offset = grip.follow(&mut scene, &mut drag, cursor.as_dvec2() + TO_PIXEL_CENTER)?;
        if printed.is_ok() {
            let step = Step {
                object,
                cursor,
                offset,
                grab: drag.grab(),
                drop: drag.point(),
            };
            printed = arguments
                .format
                .print(|| step.json(&scene), || step.text(&scene, &pick));
        }
    }
    if let Some(path) = &arguments.output {
        save_scene(&scene, path)?;
    }
    printed
}

/// The pick at `--from`. A miss is a failure.
fn pick_to_grab(arguments: &Arguments, scene: &Scene, view: &View) -> Result<Pick, Failure> {
    let from =
        parse::require_inside(view, arguments.from).map_err(|cause| Failure::Input(format!("--from: {cause}")))?;
    let mut picker = arguments.input.flags.picker()?;
    match picker.pick(scene, view, from)? {
        Some(pick) => Ok(pick),
        None => Err(Failure::Negative(format!(
            "there is nothing to drag at {},{}",
            from.x, from.y
        ))),
    }
}

/// The node that `--node` names: what was picked, or else its nearest ancestor with that name.
fn node_above(scene: &Scene, picked: ObjectId, name: &str) -> Result<ObjectId, Failure> {
    for object in std::iter::once(picked).chain(scene.ancestors(picked)) {
        let Some(description) = scene.describe(object) else {
            continue;
        };
        // An instance or atom shares its node's name, but `--node` means the node itself.
        let is_node = description.instance.is_none() && description.atom.is_none();
        if is_node && description.name.as_deref() == Some(name) {
            return Ok(object);
        }
    }
    let picked = object_text(scene, picked);
    Err(Failure::Input(format!(
        "--node: {name:?} is not above what was picked, {picked}"
    )))
}

/// The drag after one `--to`. Its vectors are in world space.
struct Step {
    object: ObjectId,
    cursor: IVec2,
    /// How far the object is from where it started.
    offset: DVec3,
    /// Where the grabbed point was.
    grab: DVec3,
    /// Where the grabbed point is now.
    drop: DVec3,
}

impl Step {
    fn json(&self, scene: &Scene) -> Value {
        json!({
            "name": scene.name(self.object),
            "grab": self.grab.to_array(),
            "drop": self.drop.to_array(),
            "world_from_local": matrix_json(scene.world_from_local(self.object)),
            "parent_from_local": matrix_json(scene.parent_from_local(self.object)),
        })
    }

    fn text(&self, scene: &Scene, pick: &Pick) -> Vec<String> {
        let IVec2 { x, y } = self.cursor;
        let object = object_text(scene, self.object);
        vec![
            format!("{x},{y}: {object} moved by {}", place_text(scene, self.offset)),
            format!("  grab  {}, {}", place_text(scene, self.grab), pick.verdict),
            format!("  drop  {}", place_text(scene, self.drop)),
        ]
    }
}
