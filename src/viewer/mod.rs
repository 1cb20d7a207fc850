//! The viewer: a window in which to select, measure, arrange and save.
//!
//! ```no_run
//! use truepick::{Scene, viewer};
//!
//! viewer::run(Scene::demo(), viewer::Settings::default(), |_, event| println!("{event:?}"))?;
//! # Ok::<(), truepick::Error>(())
//! ```

#![forbid(unsafe_code)]

mod actions;
mod app;
mod editor;
mod files;
mod gestures;
mod hover;
mod navigation;
mod paint;
mod screen;
mod selection;
mod settings;
mod ui;

pub use app::run;
pub use settings::{Event, Settings};
