//! `truepick view`

use std::path::PathBuf;

use serde_json::{Value, json};
use truepick::Scene;
use truepick::viewer::{self, Event, Settings};

use crate::failure::Done;
use crate::flags::Setting;
use crate::output::print;
use crate::records::{Found, matrix};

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
    setting: Setting,
}

fn record(scene: &Scene, event: Event) -> Option<Value> {
    let picked = |event, pixel: truepick::glam::UVec2, found: Option<Found>| json!({"event": event, "pixel": pixel.to_array(), "hit": found.map(|found| found.json(scene))});
    let moved = |event, object: Option<_>| {
        let (name, world) = (
            object.and_then(|object| scene.name(object)),
            object.and_then(|object| scene.world_from_local(object)),
        );
        json!({"event": event, "name": name, "world_from_local": matrix(world)})
    };
    Some(match event {
        Event::Ready { size, .. } => json!({"event": "ready", "size": size.to_array()}),
        Event::Click { pixel, pick, .. } => picked("click", pixel, pick.map(Found::from)),
        Event::DragStart { pixel, pick, .. } => picked("drag_start", pixel, Some(pick.into())),
        Event::DragEnd { object, .. } => moved("drag_end", Some(object)),
        Event::DragCancel { object, .. } => moved("drag_cancel", Some(object)),
        Event::Undo { object, .. } => moved("undo", object),
        Event::Redo { object, .. } => moved("redo", object),
        _ => return None,
    })
}

pub fn run(
    Arguments {
        scenes,
        events,
        bare,
        setting,
    }: Arguments,
) -> Done {
    let mut settings = Settings::default();
    (settings.size, settings.camera, settings.bare, settings.options) =
        (setting.size, setting.camera()?, bare, setting.options());
    let scene = setting.scene(&scenes)?;
    settings.files = scenes.into_iter().filter(|path| path != "demo").collect();
    Ok(viewer::run(scene, settings, |scene, event| {
        if let Some(record) = record(scene, event).filter(|_| events) {
            // A reader that has gone must not cost the user's edits.
            _ = print(&record.to_string());
        }
    })?)
}
