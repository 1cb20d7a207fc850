//! The viewer: a window in which to select, measure, arrange and save.
//!
//! ```no_run
//! use truepick::{Scene, viewer};
//!
//! viewer::run(Scene::demo(), viewer::Settings::default(), |_, event| println!("{event:?}"))?;
//! # Ok::<(), truepick::Error>(())
//! ```
//!
//! # How it is built
//!
//! The `Editor` holds the state. The mouse changes it directly. Keys and panels only say what they want, as actions,
//! which `app` then applies.
//!
//! | File | Job |
//! | --- | --- |
//! | `settings` | What goes in, and the events that come out |
//! | `event_loop`, `input`, `frame` | The window's life, one of its events, and one frame |
//! | `app` | What the viewer owns, and the one place where actions are applied |
//! | `action`, `commands`, `apply` | What can be asked for, its menus and keys, and its effect on the editor |
//! | `editor`, `choices`, `selection`, `navigation` | The state |
//! | `opening` | How a scene is first shown |
//! | `parts`, `points` | A molecule's chains and residues, and a cloud's selected points |
//! | `aim`, `measuring`, `figures` | Where a measuring click lands, the list of measurements, and what each gives |
//! | `section_handle` | A section plane's rectangle and knob |
//! | `mouse`, `gesture`, `hover` | Presses and clicks, what a held button does, and what is under the cursor |
//! | `files`, `file_dialog`, `loading` | Opening and saving, asking for paths, and reading in the background |
//! | `columns` | The question about a table's columns |
//! | `display`, `screen`, `paint` | What is lost with the device, its Vulkan side, and egui's meshes |
//! | `names` | Names from files, made fit to show |
//! | `ui` | The panels |

#![forbid(unsafe_code)]

mod action;
mod aim;
mod app;
mod apply;
mod choices;
mod columns;
mod commands;
mod display;
mod editor;
mod event_loop;
mod figures;
mod file_dialog;
mod files;
mod frame;
mod gesture;
mod hover;
mod input;
mod loading;
mod measuring;
mod mouse;
mod names;
mod navigation;
mod opening;
mod paint;
mod parts;
mod points;
mod screen;
mod section_handle;
mod selection;
mod settings;
#[cfg(test)]
mod tests;
mod ui;

pub use event_loop::run;
pub use settings::{Event, Settings};
