//! Draws the window. A presenter renders the scene to an offscreen canvas. The canvas is composited into a swapchain
//! image, and the panels are drawn over it. The viewer's picker lives here too.
//!
//! After a change, the scene is first drawn as a *draft*, which on a software driver leaves out the slow effects. Once
//! nothing has changed for a moment, the draft is *refined*, and its id image is retained for picks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::khr;
use glam::{DAffine3, UVec2};
use winit::window::Window;

use super::paint::Paint;
use super::surface::Surface;
use super::swapchain::Swapchain;
use crate::error::Result;
use crate::geometry::{PixelRect, View};
use crate::gpu::{Device, Load, Options, RenderPass, Usage};
use crate::picking::{Drawing, Ids, Picker, Presenter};
use crate::render::{Channel, HEAVY, Overlay, Style, depth_view};
use crate::scene::Scene;
use crate::viewer::state::choices::Shown;
use crate::viewer::state::editor::Editor;

/// How long the scene and the view stay still before a draft is refined and its id image retained.
const STILL: Duration = Duration::from_millis(120);
/// With this many primitives or more, shadows and four-sample anti-aliasing are too slow on a software driver.
const MAX_SOFTWARE_PRIMITIVES: u64 = 3_000_000;
/// The outline's width in logical pixels.
const OUTLINE_WIDTH: f32 = 1.6;
/// In a perspective view, the depth display's grey ramp starts no nearer than this fraction of the far depth.
const MIN_NEAR_SHARE: f64 = 0.1;

/// Whether a mouse gesture is in progress. A draft is not refined during one, even if the cursor rests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Activity {
    Idle,
    Gesture,
}

/// Where the scene's image goes, in physical pixels.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub origin: UVec2,
    pub window_size: UVec2,
}

/// Everything that the canvas's picture depends on. The scene is drawn again when it changes.
#[derive(PartialEq)]
struct Subject {
    revision: u64,
    view: View,
    style: Style,
}

/// What the canvas holds.
struct Drawn {
    subject: Subject,
    since: Instant,
    refined: bool,
    selection_version: u64,
}

pub(crate) struct Screen {
    /// Declared first so that it is dropped first, since dropping it waits for the GPU.
    pub picker: Picker,
    presenter: Presenter,
    swapchain: Swapchain,
    drawn: Option<Drawn>,
    /// The serial number of the last frame's last submission. No new frame is drawn until it has finished, and input is
    /// merged meanwhile, so frames never pile up.
    serial: u64,
}

impl Screen {
    pub fn new(window: &Arc<Window>, options: &Options) -> Result<Self> {
        let surface = Surface::new(window, options)?;
        let instance = surface.instance.clone();
        let adapter = instance.choose(|physical, family| surface.suits(physical, family))?;
        let device = Device::new(&instance, &adapter, &[khr::swapchain::NAME])?;
        let swapchain = Swapchain::new(surface, adapter.raw, &device)?;
        Ok(Self {
            picker: Picker::on(&device, adapter)?,
            presenter: Presenter::default(),
            swapchain,
            drawn: None,
            serial: 0,
        })
    }

    /// Whether the GPU is still working on the last frame.
    pub fn is_busy(&mut self) -> Result<bool> {
        Ok(self.picker.ids.catch_up()? < self.serial)
    }

    /// When the draft that is shown is due to be refined.
    pub fn refine_at(&self) -> Option<Instant> {
        self.drawn
            .as_ref()
            .filter(|drawn| !drawn.refined)
            .map(|drawn| drawn.since + STILL)
    }

    /// Brings the canvas up to date. It draws nothing if only the hover has changed. Returns true if it retained an id
    /// image.
    pub fn draw_scene(&mut self, editor: &Editor, activity: Activity) -> Result<bool> {
        let scene = &editor.scene;
        let subject = Subject {
            revision: scene.revision(),
            view: editor.navigation.view()?,
            style: editor.style(),
        };
        let has_color = self.presenter.canvas().has_color();
        let kept = self.drawn.take().filter(|drawn| drawn.subject == subject && has_color);
        let is_due = kept
            .as_ref()
            .is_some_and(|drawn| !drawn.refined && drawn.since.elapsed() >= STILL);
        let refines = is_due && activity == Activity::Idle;
        let selection_version = editor.selection.version;
        let outlines = kept
            .as_ref()
            .is_none_or(|drawn| drawn.selection_version != selection_version);

        if outlines || refines {
            let color = if kept.is_none() {
                Some(self.draft_style(scene, subject.style))
            } else if refines && self.picker.device().software {
                Some(refined_software_style(scene, subject.style))
            } else {
                None
            };
            let outlined = outlines.then(|| editor.selection.items(scene));
            let drawing = Drawing {
                color,
                ids: if kept.is_some() { Ids::Drawn } else { Ids::Stale },
                outlined: outlined.as_deref(),
                hands_over_ids: refines,
                download: None,
                marks: &[],
            };
            self.serial = self
                .presenter
                .draw(&mut self.picker.ids, scene.world(), &subject.view, &drawing)?;
        }
        self.drawn = Some(match kept {
            Some(drawn) => Drawn {
                refined: drawn.refined || refines,
                selection_version,
                ..drawn
            },
            None => Drawn {
                subject,
                since: Instant::now(),
                refined: false,
                selection_version,
            },
        });
        Ok(refines)
    }

    fn draft_style(&self, scene: &Scene, wanted: Style) -> Style {
        if !self.picker.device().software {
            return wanted;
        }
        let is_light = scene.world().counts().primitives < HEAVY;
        Style {
            shadows: wanted.shadows && is_light,
            antialias: false,
            occlusion: false,
            ..wanted
        }
    }

    /// Shows the canvas, with the object at the pixel `hover` outlined, and the panels over it.
    /// False if the frame should be drawn again.
    pub fn present(
        &mut self,
        editor: &Editor,
        paint: &Paint,
        placement: Placement,
        hover: Option<UVec2>,
    ) -> Result<bool> {
        let Placement { origin, window_size } = placement;
        let renderer = &mut self.picker.ids.renderer;
        let canvas = self.presenter.canvas();
        let Some(acquired) = self.swapchain.acquire(&mut renderer.queue, window_size)? else {
            return Ok(false);
        };
        let target = acquired.target;
        let whole = PixelRect::of_size(self.swapchain.size);
        let view = depth_view(editor.scene.world(), &editor.navigation.view()?);
        let channel = match editor.choices.shown {
            Shown::Color | Shown::Difference => Channel::Color,
            Shown::Ids => Channel::Ids,
            Shown::Depth => depth_channel(&editor.scene, &view),
        };
        let overlay = Overlay {
            channel,
            hover,
            is_clashing: editor.clashes.overlapped().is_some(),
            outline: (OUTLINE_WIDTH * paint.pixels_per_point).round() as u32,
        };
        let image = PixelRect {
            min: origin,
            max: origin + view.rect.max,
        };
        let area = image.intersection(&whole);

        let mut batch = renderer.queue.begin()?;
        batch.transition(&[target], Usage::Undefined, Usage::Attachment);
        if area != whole {
            batch.pass(&RenderPass::over(&[target], whole, Load::Clear), || {});
            batch.barrier();
        }
        if area.area() > 0 {
            renderer.composite(&mut batch, canvas, &overlay, target, area, origin)?;
            batch.barrier();
        }
        renderer.draw_flat(&mut batch, target, whole.max, paint.pixels_per_point, &paint.meshes())?;
        let shown = self.swapchain.present(&mut renderer.queue, batch, acquired)?;
        self.serial = renderer.queue.submitted;
        Ok(shown)
    }
}

fn refined_software_style(scene: &Scene, wanted: Style) -> Style {
    let is_affordable = scene.world().counts().primitives < MAX_SOFTWARE_PRIMITIVES;
    Style {
        shadows: wanted.shadows && is_affordable,
        antialias: wanted.antialias && is_affordable,
        ..wanted
    }
}

/// The channel that shows depth as a grey ramp over the scene's depth range.
fn depth_channel(scene: &Scene, view: &View) -> Channel {
    let footprint = view.footprint(&view.view_from(&DAffine3::IDENTITY), &scene.bounds());
    let mut near = footprint.near.max(view.near);
    if view.perspective {
        near = near.max(MIN_NEAR_SHARE * footprint.far);
    }
    Channel::Depth([near, footprint.far].map(|depth| view.stored_from_depth(depth) as f32))
}
