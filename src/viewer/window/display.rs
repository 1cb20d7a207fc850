//! The state that is lost with the Vulkan device, and must then be recreated.
//!
//! That includes egui's state, since egui sends each texture only once.

use std::sync::Arc;

use winit::window::Window;

use crate::error::Result;
use crate::gpu::Options;
use crate::viewer::ui::Panels;
use crate::viewer::vulkan::paint::Paint;
use crate::viewer::vulkan::screen::Screen;

/// A limit on egui's texture size, which may be below the device's. egui makes its font atlas as wide as it is allowed
/// to.
const MAX_TEXTURE_SIDE: u32 = 8192;

pub(crate) struct Display {
    pub screen: Screen,
    pub input: egui_winit::State,
    pub panels: Panels,
    pub paint: Paint,
}

impl Display {
    pub fn new(window: &Arc<Window>, options: &Options) -> Result<Self> {
        let screen = Screen::new(window, options)?;
        let panels = Panels::new();
        let max_texture_side = screen.picker.device().max_image_size.min(MAX_TEXTURE_SIDE);
        let input = egui_winit::State::new(
            panels.context.clone(),
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(max_texture_side as usize),
        );
        Ok(Self {
            screen,
            input,
            panels,
            paint: Paint::default(),
        })
    }
}
