//! The window's Vulkan side: a picker, and a presenter whose canvas is composited, under the panels, into a swapchain.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::{khr, vk};

use glam::{DAffine3, UVec2};
use winit::window::Window;

use super::editor::{Editor, Shown};
use super::paint::Paint;
use crate::error::Result;
use crate::geometry::{PixelRect, View};
use crate::gpu::{Device, Load, Options, RenderPass, Surface, Swapchain};
use crate::picking::{Drawing, Ids, Picker, Presenter};
use crate::render::{Channel, Overlay, Style, depth_view};

/// How long the scene and the view stay still before a draft is refined and its id image retained.
const STILL: Duration = Duration::from_millis(120);
/// Past this many primitives, a software driver takes too long over shadows and four samples to stay responsive.
const TOO_MANY: u64 = 3_000_000;

struct Drawn {
    of: (u64, View, Style),
    since: Instant,
    refined: bool,
    selection: Option<u64>,
}

pub(super) struct Screen {
    /// First, since dropping it waits for the GPU.
    pub picker: Picker,
    presenter: Presenter,
    swapchain: Swapchain,
    drawn: Option<Drawn>,
    /// The last submission of a frame. Input is merged until it has run, so frames never pile up.
    serial: u64,
}

impl Screen {
    pub fn new(window: &Arc<Window>, options: &Options) -> Result<Self> {
        let surface = Surface::new(window, options)?;
        let instance = surface.instance.clone();
        let (adapter, family) = instance.choose(|physical, family| surface.suits(physical, family))?;
        let device = Device::new(&instance, &adapter, family, &[khr::swapchain::NAME])?;
        let swapchain = Swapchain::new(surface, adapter.raw, &device)?;
        Ok(Self {
            picker: Picker::on(&device, family, adapter.info)?,
            presenter: Presenter::default(),
            swapchain,
            drawn: None,
            serial: 0,
        })
    }

    /// Whether the GPU is still at the last frame.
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

    /// Brings the canvas up to date. A frame that only hovers draws nothing here. True if it retained an id image.
    pub fn draw_scene(&mut self, editor: &Editor, may_refine: bool) -> Result<bool> {
        let (scene, asked, software) = (&editor.scene, editor.navigation.view()?, self.picker.device().software);
        let wanted = Style {
            up: editor.navigation.sky(),
            ..editor.choices.style
        };
        let of = (scene.revision(), asked, wanted);
        let old = self
            .drawn
            .take()
            .filter(|drawn| drawn.of == of && self.presenter.canvas().has_color());
        let refines = may_refine
            && old
                .as_ref()
                .is_some_and(|drawn| !drawn.refined && drawn.since.elapsed() >= STILL);
        let affords = |most: u64| !software || scene.world().primitive_count() < most;
        let style = match refines {
            true => Style {
                shadows: wanted.shadows && affords(TOO_MANY),
                antialias: wanted.antialias && affords(TOO_MANY),
                ..wanted
            },
            false => Style {
                shadows: wanted.shadows && affords(self.picker.ids.renderer.heavy),
                antialias: wanted.antialias && !software,
                ..wanted
            },
        };
        let selection = Some(editor.selection.version);
        let outlines = old.as_ref().is_none_or(|drawn| drawn.selection != selection);
        if outlines || refines {
            let outlined = outlines.then(|| editor.selection.items(scene));
            let drawing = Drawing {
                color: (old.is_none() || (refines && software)).then_some(style),
                ids: if old.is_some() { Ids::Drawn } else { Ids::Stale },
                outlined: outlined.as_deref(),
                hands_over_ids: refines,
                download: None,
            };
            self.serial = self
                .presenter
                .draw(&mut self.picker.ids, scene.world(), &asked, &drawing)?;
        }
        let (since, refined) = old.map_or((Instant::now(), false), |drawn| (drawn.since, drawn.refined || refines));
        self.drawn = Some(Drawn {
            of,
            since,
            refined,
            selection,
        });
        Ok(refines)
    }

    /// Shows the canvas at `origin`, with the object at the pixel `hover` outlined, and the panels over it.
    /// False if the frame should be drawn again.
    pub fn present(
        &mut self,
        editor: &Editor,
        paint: &Paint,
        (origin, hover): (UVec2, Option<UVec2>),
        window: UVec2,
    ) -> Result<bool> {
        let renderer = &mut self.picker.ids.renderer;
        let canvas = self.presenter.canvas();
        let Some((index, target)) = self.swapchain.acquire(&mut renderer.queue, window)? else {
            return Ok(false);
        };
        let (whole, view) = (
            PixelRect::of_size(self.swapchain.size),
            depth_view(editor.scene.world(), &editor.navigation.view()?),
        );
        let channel = match editor.choices.shown {
            Shown::Color | Shown::Difference => Channel::Color,
            Shown::Ids => Channel::Ids,
            Shown::Depth => {
                let footprint = view.footprint(&view.view_from(&DAffine3::IDENTITY), &editor.scene.bounds());
                let near = footprint.near.max(view.near).max(if view.perspective {
                    0.1 * footprint.far
                } else {
                    f64::MIN
                });
                Channel::Depth([near, footprint.far].map(|depth| view.stored_from_depth(depth) as f32))
            }
        };
        let overlay = Overlay {
            channel,
            hover,
            outline: (1.6 * paint.pixels_per_point).round() as u32,
        };
        let area = PixelRect {
            min: origin,
            max: origin + view.rect.max,
        }
        .intersection(&whole);
        let mut batch = renderer.queue.begin()?;
        batch.transition(&[target], Some(vk::ImageLayout::UNDEFINED), None);
        if area != whole {
            batch.pass(&RenderPass::over(&[target], whole, Load::Clear), || {});
            batch.transition(&[], None, None);
        }
        if area.area() > 0 {
            renderer.composite(&mut batch, canvas, &overlay, target, (origin, area))?;
            batch.transition(&[], None, None);
        }
        renderer.draw_flat(&mut batch, (target, whole.max), paint.pixels_per_point, &paint.meshes())?;
        let shown = self.swapchain.present(&mut renderer.queue, batch, index, window)?;
        self.serial = renderer.queue.submitted;
        Ok(shown)
    }
}
