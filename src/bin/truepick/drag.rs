//! `truepick drag`

use std::path::PathBuf;

use serde_json::json;
use truepick::glam::IVec2;
use truepick::{Drag, DragMode, Grip};

use crate::failure::{Done, Failure, in_flag};
use crate::flags::{Shot, inside, output, pixel};
use crate::output::{Format, note, point};
use crate::records::{matrix, object_text};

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
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The pixel to grab
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = pixel)]
    from: IVec2,
    /// A pixel to move to, which may lie outside the image; may be given many times
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = pixel, required = true)]
    to: Vec<IVec2>,
    /// Where the grabbed point goes
    #[arg(long, value_enum, default_value = "distance")]
    mode: Mode,
    /// Round each world component of the move to a multiple of this
    #[arg(long, value_name = "STEP", allow_hyphen_values = true)]
    grid: Option<f64>,
    /// Move the ancestor with this name, and not only what was picked
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Save the result as a scene file (.json) or as .glb
    #[arg(long, value_name = "FILE", value_parser = output(&["json", "glb"]))]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    shot: Shot,
}

pub fn run(arguments: Arguments) -> Done {
    let (mut scene, view) = arguments.shot.open()?;
    let from = inside(&view, arguments.from).map_err(|cause| Failure::Input(format!("--from: {cause}")))?;
    let pick = arguments.shot.setting.picker()?.pick(&scene, &view, from)?;
    let pick = pick.ok_or_else(|| Failure::Negative(format!("there is nothing to drag at {},{}", from.x, from.y)))?;
    let mode = match arguments.mode {
        Mode::Distance => DragMode::Distance,
        Mode::Plane => DragMode::Plane,
        Mode::X => DragMode::X,
        Mode::Y => DragMode::Y,
        Mode::Z => DragMode::Z,
        Mode::Surface => DragMode::Surface,
    };
    let mut drag = arguments
        .grid
        .into_iter()
        .try_fold(Drag::begin(&view, &pick, mode)?, Drag::grid)
        .map_err(in_flag("--grid"))?;
    let picked = pick.hit.object;
    let named = |name: &str| {
        // An instance or atom has its node's name, and the name means the node.
        let is_node = |&object: &_| {
            scene
                .describe(object)
                .is_some_and(|it| it.name.as_deref() == Some(name) && it.instance.or(it.atom).is_none())
        };
        let found = [picked].into_iter().chain(scene.ancestors(picked)).find(is_node);
        found.ok_or_else(|| {
            Failure::Input(format!(
                "--node: {name:?} is not above what was picked, {}",
                object_text(&scene, picked)
            ))
        })
    };
    let object = arguments.node.as_deref().map_or(Ok(picked), named)?;
    let grip = Grip::new(&scene, [object])?;
    let mut printed = Ok(());
    for to in &arguments.to {
        let offset = grip.follow(&mut scene, &mut drag, to.as_dvec2() + 0.5)?;
        let record = || {
            json!({
                "name": scene.name(object),
                "grab": drag.grab().to_array(),
                "drop": drag.point().to_array(),
                "world_from_local": matrix(scene.world_from_local(object)),
                "parent_from_local": matrix(scene.parent_from_local(object)),
            })
        };
        let text = || {
            vec![
                format!(
                    "{},{}: {} moved by {}",
                    to.x,
                    to.y,
                    object_text(&scene, object),
                    point(offset)
                ),
                format!("  grab  {}, {}", point(drag.grab()), pick.verdict),
                format!("  drop  {}", point(drag.point())),
            ]
        };
        // The file is saved even if nobody reads the lines.
        printed = printed.and_then(|()| arguments.format.print(record, text));
    }
    if let Some(path) = &arguments.output {
        scene
            .save(path)?
            .iter()
            .for_each(|lost| note(&format!("warning: {}: {lost}", path.display())));
    }
    printed
}
