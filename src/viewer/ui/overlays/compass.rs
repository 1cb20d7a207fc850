//! The world's axes in the image's corner, as the camera sees them. A click on one looks from that side.

use egui::{Align2, Color32, FontId, Id, Rect, Sense, Ui, Vec2, vec2};
use glam::DVec3;

use crate::viewer::actions::action::{Action, Requests};
use crate::viewer::state::navigation::Navigation;
use crate::viewer::ui::theme::{AXES, INK, PANEL};

const ARM: f32 = 27.0;
const TIP_RADIUS: f32 = 7.5;
/// An axis points at the viewer if the cosine of its angle to the line of sight is above this. Its tip is then in the
/// middle of the compass, and a click on it looks from the opposite side.
const FACING: f64 = 0.9999;

/// The compass's rectangle within the scene's image.
pub(crate) fn place(image: Rect) -> Rect {
    Rect::from_center_size(
        image.left_bottom() + vec2(46.0, -46.0),
        Vec2::splat(2.0 * (ARM + TIP_RADIUS)),
    )
}

pub(crate) fn show(ui: &Ui, navigation: &Navigation, requests: &mut Requests) {
    let [right, up, forward] = navigation.camera.axes();
    let painter = ui.painter_at(ui.max_rect());
    let center = place(ui.max_rect()).center();
    let mut back_to_front: Vec<DVec3> = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect();
    back_to_front.sort_by(|a, b| forward.dot(*b).total_cmp(&forward.dot(*a)));
    for side in back_to_front {
        let style = &AXES[side.abs().max_position()];
        let is_positive = side.element_sum() > 0.0;
        let tip = center + vec2(right.dot(side) as f32, -up.dot(side) as f32) * ARM;
        let target = Rect::from_center_size(tip, Vec2::splat(2.0 * TIP_RADIUS));
        let response = ui.interact(target, Id::new((style.name, is_positive)), Sense::CLICK);
        if is_positive {
            painter.line_segment([center, tip], (2.0, style.color));
            painter.circle_filled(tip, TIP_RADIUS, style.color);
            painter.text(
                tip,
                Align2::CENTER_CENTER,
                style.name,
                FontId::monospace(10.5),
                Color32::BLACK,
            );
        } else {
            painter.circle(
                tip,
                5.5,
                PANEL.gamma_multiply(0.6),
                (1.2, style.color.gamma_multiply(0.7)),
            );
        }
        if response.hovered() {
            painter.circle_stroke(tip, TIP_RADIUS + 1.0, (1.5, INK));
        }
        if response.clicked() {
            let from = if forward.dot(-side) > FACING { -side } else { side };
            requests.actions.push(Action::LookFrom(navigation.side_of(from)));
        }
    }
}
