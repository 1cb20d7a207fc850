//! Vulkan ID-buffer picking, also called color picking, in which every pick is confirmed analytically.
//!
//! A render pass writes each pixel's object, primitive and depth. A pick reads one pixel back and reconstructs the
//! world point from its depth. It then tests the pixel's ray in f64 against the sphere or triangle that was drawn
//! there, checks that nothing else is nearer, and gives a [`Verdict`]. A confirmed pick is exactly what the ray hits
//! first.
//!
//! ```
//! use truepick::{Camera, Drag, DragMode, Grip, Node, Options, Picker, Scene, Shape, Verdict};
//!
//! let mut scene = Scene::new();
//! let ball = scene.add(None, Node::new("ball").shape(Shape::sphere(1.0)?))?;
//! let view = Camera::new([0.0, 0.0, 10.0], [0.0; 3]).view([801, 601])?;
//!
//! let mut picker = Picker::new(Options::default())?;
//! let pick = picker.pick(&scene, &view, [400, 300])?.expect("the ball fills the centre");
//! assert_eq!((pick.hit.object, pick.verdict), (ball, Verdict::Confirmed));
//! assert_eq!(pick.hit.point.to_array(), [0.0, 0.0, 1.0]);
//!
//! let mut drag = Drag::begin(&view, &pick, DragMode::Plane)?;
//! let grip = Grip::new(&scene, [ball])?;
//! grip.follow(&mut scene, &mut drag, [500.5, 300.5])?;
//! # Ok::<(), truepick::Error>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Build or open a scene | [`Scene`], [`Node`], [`Shape`] |
//! | Pick through Vulkan, with no window | [`Picker`], [`Query`] |
//! | Pick by the ray cast alone | [`Scene::cast`] |
//! | Measure faces, edges and clearances | [`Gauge`], [`Reading`] |
//! | Find nearest points, clashes, area and volume | [`Assembly`] |
//! | Make maps of ids, depths and more | [`Camera::calibrated`], [`Picker::maps_with`], [`Scene::cast_maps`] |
//! | Pick inside your own renderer | [`View::from_host`], [`Lent`], and [`Readback`] on ash or [`IdImage`] on wgpu |
//! | Turn input into clicks, drags and edits | [`Pointer`], [`Drag`], [`Grip`], [`History`] |
//!
//! World space is right-handed and in f64. Pixel coordinates are in physical pixels, counted from the top left. A
//! pixel's ray passes through its centre.
//!
//! The Cargo feature `formats` reads and saves files, `viewer` adds the window, and `cli` adds the binary. All are on
//! by default. The re-exported `ash` and `glam` are part of the API.

#![deny(missing_docs)]
// Some lower-level code is used only by the file readers, the viewer or the command line. So only a build with all of
// those can tell what is unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod cli;
mod error;
#[cfg(feature = "formats")]
mod formats;
mod geometry;
mod gpu;
mod interact;
mod measure;
mod picking;
mod query;
mod render;
mod scene;
#[cfg(feature = "viewer")]
pub mod viewer;

/// The manual's examples are compiled with the tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

/// The released manual's examples are compiled with the tests.
#[cfg(doctest)]
#[doc = include_str!("../tests/released/manual.md")]
struct ReleasedManual;

#[cfg(test)]
extern crate self as truepick;
#[cfg(test)]
#[path = "../tests/support/mod.rs"]
mod support;

pub use {ash, glam};

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "formats")]
pub use formats::OpenOptions;
pub use geometry::{
    Api, Bounds, Camera, DepthRange, Distortion, Feature, FeatureKind, Intrinsics, PixelRect, Plane, Precision,
    Projection, Ray, Region, View, Viewport,
};
pub use gpu::{DeviceInfo, Options, devices};
pub use interact::{Drag, DragMode, Grip, History, Pointer, PointerEvent};
pub use measure::{Assembly, Certainty, Clash, Contact, Gauge, NoVolume, Proximity, Reading, Size};
pub use picking::{IdTarget, Outcome, Picker, Picture, Readback, Request, Source, TEXEL_GLSL, TEXEL_WGSL, Ticket};
pub use query::{
    Agreement, Area, Audit, Hit, IdImage, Layers, Lent, LentIndices, LentVertices, Maps, Nearest, Pick, Query, RaySpan,
    Reason, Scratch, Snap, StepFace, Surface, Texel, Verdict,
};
pub use render::Style;
pub use scene::{Between, Bond, Census, Description, Flags, Mark, Node, ObjectId, PointValue, Scene, Shape, ShapeData};
