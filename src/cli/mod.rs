//! The `truepick` command: arguments and output around the library. docs/cli.md is its manual.
//!
//! Each command is a file with its `Arguments` and a `run`. A `run` that can't finish returns a [`Failure`], which
//! becomes a message and an exit status here.
//!
//! | File | Job |
//! | --- | --- |
//! | `view`, `pick`, `drag`, `select`, `measure`, `nearest`, `clash`, `validate`, `render`, `save`, `info`, `devices` | One command each |
//! | `flags` | The flags that the commands share, and the scene, view and picker that they make |
//! | `parse` | Parsing the values of flags |
//! | `records` | Objects and hits as JSON, and as text for people |
//! | `output`, `progress`, `files` | Writing to the terminal, and to files |
//! | `failure` | Why a command ends early |

#![forbid(unsafe_code)]

mod clash;
mod devices;
mod drag;
mod failure;
mod files;
mod flags;
mod info;
mod measure;
mod nearest;
mod output;
mod parse;
mod pick;
mod progress;
mod records;
mod render;
mod save;
mod select;
mod validate;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Failure;

const MORE_HELP: &str = "\
Pixels are physical, and counted from 0 at the top left.

Examples:
  truepick                                   open the viewer on the demo
  truepick engine.glb                        open it on a model
  truepick pick demo --at 360,400            what is at a pixel, and how that is known
  truepick validate engine.glb               compare the ID buffer with the ray cast at every pixel

Exit status: 0 done (a miss is a result), 1 a disagreement or nothing to drag, 2 bad usage or input,
3 no usable Vulkan device or display.";

fn more_help() -> String {
    let extensions = crate::scene::Scene::EXTENSIONS.join(", ");
    format!("SCENE is a model or scene file ({extensions}), or the word demo.\n{MORE_HELP}")
}

/// Vulkan ID-buffer picking in which every pick is confirmed analytically
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = more_help())]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Open the viewer (the default)
    View(view::Arguments),
    /// Say what is at pixels
    Pick(pick::Arguments),
    /// Pick, confirm, and move the object with the cursor
    Drag(drag::Arguments),
    /// List the objects in a rectangle or lasso, or near an object
    Select(select::Arguments),
    /// Measure the faces, edges or points under one to four pixels
    Measure(measure::Arguments),
    /// Find the nearest place and the signed distance for each point of a table; needs no Vulkan
    Nearest(nearest::Arguments),
    /// List the objects that overlap, touch or come near each other; needs no Vulkan
    Clash(clash::Arguments),
    /// Compare the ID buffer with the ray cast at every pixel
    Validate(validate::Arguments),
    /// Write a shaded image, and id and depth maps
    Render(render::Arguments),
    /// Join files and save them in any format; needs no Vulkan
    Save(save::Arguments),
    /// Say what a file holds; needs no Vulkan
    Info(info::Arguments),
    /// List the Vulkan devices, best first
    Devices(devices::Arguments),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command_line = CommandLine::parse();
    let command = command_line.command.unwrap_or(Command::View(command_line.view));
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            if let Some(message) = failure.message() {
                output::note(message);
            }
            failure.exit_status()
        }
    }
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::View(arguments) => view::run(arguments),
        Command::Pick(arguments) => pick::run(arguments),
        Command::Drag(arguments) => drag::run(arguments),
        Command::Select(arguments) => select::run(arguments),
        Command::Measure(arguments) => measure::run(arguments),
        Command::Nearest(arguments) => nearest::run(arguments),
        Command::Clash(arguments) => clash::run(arguments),
        Command::Validate(arguments) => validate::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        Command::Save(arguments) => save::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Devices(arguments) => devices::run(arguments),
    }
}
