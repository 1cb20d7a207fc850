//! `truepick select`: lists the objects in a rectangle or lasso, or near an object.
//!
//! Visible objects come from the ID buffer. With `--through` the true surfaces are tested instead, on the CPU.

use crate::geometry::Region;
use crate::measure::Assembly;
use crate::scene::{ObjectId, Scene, Scope};

use super::failure::Failure;
use super::flags::{Opened, SceneInput};
use super::output::{Format, note};
use super::records::{object_json, object_text};
use super::{parse, progress};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("region").required(true))]
pub struct Arguments {
    /// A rectangle of pixels, including both corners
    #[arg(long, value_name = "X0,Y0,X1,Y1", allow_hyphen_values = true, value_parser = parse::rect, group = "region")]
    rect: Option<Region>,
    /// A polygon whose corners are these pixels
    #[arg(
        long,
        value_name = "\"X,Y X,Y X,Y ...\"",
        allow_hyphen_values = true,
        value_parser = parse::lasso,
        group = "region"
    )]
    lasso: Option<Region>,
    /// The objects near those with this name or label; needs no Vulkan
    #[arg(long, value_name = "NAME", group = "region")]
    near: Option<String>,
    /// How near, with --near [default: touching]
    #[arg(long, value_name = "DISTANCE", requires = "near", allow_hyphen_values = true, value_parser = parse::distance)]
    within: Option<f64>,
    /// Also list occluded objects whose surface reaches into the region; needs no Vulkan
    #[arg(long)]
    through: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    input: SceneInput,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let Opened { scene, view } = arguments.input.open()?;
    if let Some(name) = &arguments.near {
        let found = near(&scene, name, arguments.within.unwrap_or_default())?;
        let (record, text) = (
            |&object: &_| object_json(&scene, object),
            |&object: &_| object_text(&scene, object),
        );
        return arguments.format.print_each(&found, record, text);
    }
    let region = arguments
        .rect
        .or(arguments.lasso)
        .expect("clap requires one of the three");
    let objects = if arguments.through {
        scene.objects_through(&view, &region)
    } else {
        let mut picker = arguments.input.flags.picker()?;
        let area = picker.select(&scene, &view, &region, |_| true)?;
        if area.refuted() > 0 {
            note(&format!(
                "warning: the picks of {} pixels were refuted, and were left out; `validate` shows where",
                area.refuted()
            ));
        }
        area.objects()
    };
    for object in objects {
        arguments
            .format
            .print(|| object_json(&scene, object), || vec![object_text(&scene, object)])?;
    }
    Ok(())
}

/// The visible objects within a distance of those that have a name or label, but for those themselves.
fn near(scene: &Scene, name: &str, distance: f64) -> Result<Vec<ObjectId>, Failure> {
    let mut others = scene.material_objects(scene.children(None), Scope::Visible);
    let is_named = |&object: &ObjectId| scene.label(object).is_some_and(|label| label == name);
    let named = scene.material_objects(
        scene.objects().chain(others.iter().copied()).filter(is_named),
        Scope::Visible,
    );
    if named.is_empty() {
        return Err(Failure::Input(format!("--near: nothing visible is called {name:?}")));
    }
    others.retain(|object| named.binary_search(object).is_err());
    let named = Assembly::of_list(scene, &named, Scope::Visible)?;
    let others = Assembly::of_list(scene, &others, Scope::Visible)?;
    Ok(progress::to_the_end("comparing", |progress| {
        others.near_with(&named, distance, progress)
    }))
}
