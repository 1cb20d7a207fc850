//! `truepick view`: opens the viewer, and with `--events` prints what the user does in it as lines of JSON.

use std::path::PathBuf;

use crate::query::Pick;
use crate::scene::{ObjectId, Scene};
use crate::viewer::{self, Event, Settings};
use glam::UVec2;
use serde_json::{Value, json};

use super::failure::Failure;
use super::flags::{DEMO, ViewFlags};
use super::output::{note, print};
use super::records::{Found, matrix_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// Scene files, model files, or the word demo [default: demo]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// Print one JSON line for each click, drag, undo and redo
    #[arg(long, alias = "json")]
    events: bool,
    /// Hide the panels, so that the scene fills the window
    #[arg(long)]
    bare: bool,
    #[command(flatten)]
    flags: ViewFlags,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let flags = &arguments.flags;
    let mut settings = Settings {
        size: flags.size(),
        // Scripts that drive a bare window rely on its exact size in physical pixels.
        size_is_logical: flags.given_size.is_none() && !arguments.bare,
        camera: flags.camera()?,
        bare: arguments.bare,
        options: flags.options(),
        ..Settings::default()
    };
    let files = arguments.scenes.iter().filter(|&path| path != DEMO).cloned().collect();
    let scene = match flags.scene(&arguments.scenes) {
        // The viewer asks for the columns in a dialog, except with `--bare`, since a script can't answer it.
        Err(Failure::UnclearColumns(message)) if !arguments.bare => {
            note(&message);
            settings.files_to_open = files;
            Scene::new()
        }
        opened => {
            settings.files = files;
            opened?
        }
    };

    viewer::run(scene, settings, |scene, event| {
        if arguments.events {
            // Ignore printing errors: a closed pipe must not end the viewer and lose the user's edits.
            _ = print(&event_json(scene, event).to_string());
        }
    })?;
    Ok(())
}

/// An event's record, as docs/cli.md lists it.
fn event_json(scene: &Scene, event: Event) -> Value {
    match event {
        Event::Ready { size, .. } => json!({"event": "ready", "size": size.to_array()}),
        Event::Click { pixel, pick, .. } => pick_event_json(scene, "click", pixel, pick),
        Event::DragStart { pixel, pick, .. } => pick_event_json(scene, "drag_start", pixel, Some(pick)),
        Event::DragEnd { object, .. } => move_event_json(scene, "drag_end", Some(object)),
        Event::DragCancel { object, .. } => move_event_json(scene, "drag_cancel", Some(object)),
        Event::Undo { object, .. } => move_event_json(scene, "undo", object),
        Event::Redo { object, .. } => move_event_json(scene, "redo", object),
    }
}

fn pick_event_json(scene: &Scene, event: &str, pixel: UVec2, pick: Option<Pick>) -> Value {
    let hit = pick.map(|pick| Found::from(pick).json(scene));
    json!({"event": event, "pixel": pixel.to_array(), "hit": hit})
}

fn move_event_json(scene: &Scene, event: &str, object: Option<ObjectId>) -> Value {
    let name = object.and_then(|object| scene.name(object));
    let world_from_local = object.and_then(|object| scene.world_from_local(object));
    json!({"event": event, "name": name, "world_from_local": matrix_json(world_from_local)})
}
