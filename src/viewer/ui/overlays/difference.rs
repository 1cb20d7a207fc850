//! The "ID against analytic" display, which shows where the id image and the ray cast disagree. It covers the scene's
//! image while it is chosen.
//!
//! The picture is an audit of the retained id image, shown as an egui texture. It is cached until the scene or the view
//! changes.

use egui::{Align2, Color32, ColorImage, Pos2, Rect, TextureHandle, TextureOptions, Ui, pos2, vec2};

use crate::geometry::View;
use crate::picking::Picker;
use crate::query::audit;
use crate::scene::Scene;
use crate::viewer::state::choices::Shown;
use crate::viewer::state::editor::Editor;
use crate::viewer::ui::theme::INK;
use crate::viewer::ui::widgets::plate;

struct Picture {
    revision: u64,
    view: View,
    texture: TextureHandle,
    caption: String,
}

#[derive(Default)]
pub(crate) struct Difference {
    picture: Option<Picture>,
}

impl Difference {
    pub fn show(&mut self, ui: &Ui, editor: &Editor, picker: &Picker) {
        let (Shown::Difference, Ok(view)) = (editor.choices.shown, editor.navigation.view()) else {
            self.picture = None;
            return;
        };
        let scene = &editor.scene;
        self.picture
            .take_if(|picture| picture.revision != scene.revision() || picture.view != view);
        if self.picture.is_none() {
            self.picture = Picture::new(ui, scene, view, picker);
        }

        let area = ui.max_rect();
        let mut caption = "Comparing once the view is still";
        if let Some(picture) = &self.picture {
            let whole_texture = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            ui.painter()
                .image(picture.texture.id(), area, whole_texture, Color32::WHITE);
            caption = &picture.caption;
        }
        let at = area.center_top() + vec2(0.0, 16.0);
        plate(ui.painter(), at, Align2::CENTER_TOP, caption.into(), INK);
    }
}

impl Picture {
    fn new(ui: &Ui, scene: &Scene, view: View, picker: &Picker) -> Option<Self> {
        // The audit casts one ray per pixel, so it waits for the retained id image, which exists once the view is
        // still.
        let ids = picker.ids.retained(scene.world(), &view)?;
        let audit = audit(scene.world(), &ids);
        let size = audit.rect.size().to_array().map(|side| side as usize);
        let image = ColorImage::from_rgba_premultiplied(size, &audit.picture());
        let caption = format!(
            "{} pixels agree, {} are edge (amber), of which {} are ties, and {} disagree (red)",
            audit.agree, audit.edge, audit.ties, audit.disagree
        );
        Some(Self {
            revision: scene.revision(),
            view,
            texture: ui.ctx().load_texture("difference", image, TextureOptions::NEAREST),
            caption,
        })
    }
}
