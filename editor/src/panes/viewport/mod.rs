//! The pictures, and what the pointer does in them.

mod toolbar;

use egui::{
    Align2, Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Stroke, TextureId, Ui,
    pos2, vec2,
};
use egui_wgpu::RenderState;
use glam::Vec2;
use mizzle::{
    Script,
    stage::{Backdrop, HEAT_SCALE},
};

pub use toolbar::toolbar;

use super::costs::milliseconds;
use crate::{
    files::Project,
    preview::{Meter, Preview, Session},
    theme, widgets,
};

/// A slower frame than this slows the picture down, since catching up would make it slower still.
const LONGEST_FRAME: f32 = 0.25;

pub struct Viewport {
    graphics: RenderState,
    /// How egui knows each picture's texture.
    textures: Vec<(wgpu::TextureView, TextureId)>,
    last_frame: Option<u64>,
}

impl Viewport {
    pub fn new(graphics: RenderState) -> Self {
        Self { graphics, textures: Vec::new(), last_frame: None }
    }

    /// Plays and draws one frame in the room that is left. A click fires the `armed` event.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        project: &Project,
        preview: &mut Preview,
        armed: Option<&String>,
        scale: f32,
    ) {
        let area = ui.available_rect_before_wrap();
        let count = preview.sessions().len() as f32;
        let width = ((area.width() - (count - 1.0) * 2.0) / count).max(0.0);
        let rect_of = |nth: usize| {
            Rect::from_min_size(
                area.min + vec2(nth as f32 * (width + 2.0), 0.0),
                vec2(width, area.height()),
            )
        };
        preview.held = None;
        for nth in 0..preview.sessions().len() {
            let response = ui.interact(
                rect_of(nth),
                ui.make_persistent_id(("picture", nth)),
                Sense::CLICK | Sense::DRAG,
            );
            widgets::name_button(&response, ["Viewport", "Second viewport"][nth.min(1)], false);
            steer(ui, &response, preview, armed);
        }
        let handle = handle(ui, rect_of(0), preview);

        // egui may lay a frame out twice, and time passes once.
        let frame = Some(ui.ctx().cumulative_frame_nr());
        let is_new = std::mem::replace(&mut self.last_frame, frame) != frame;
        let seconds =
            if is_new { ui.input(|input| input.stable_dt).min(LONGEST_FRAME) } else { 0.0 };
        let most = self.graphics.device.limits().max_texture_dimension_2d;
        let size = [width, area.height()]
            .map(|side| ((side * ui.pixels_per_point() * scale).round() as u32).min(most));
        if preview.frame(project.pack(), project.revision(), seconds.into(), size) {
            ui.ctx().request_repaint();
        }

        for (nth, session) in preview.sessions().iter().enumerate() {
            if let Some(view) = session.stage().output() {
                let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
                ui.painter().image(self.texture(nth, view), rect_of(nth), whole, Color32::WHITE);
            }
            figures(ui, rect_of(nth), session, (nth == 0).then_some(&preview.meter));
        }
        if let Some(handle) = handle {
            let ink = if handle.hovered() || handle.dragged() {
                theme::ACCENT
            } else {
                Color32::from_white_alpha(90)
            };
            let (painter, center) = (ui.painter_at(rect_of(0)), handle.rect.center());
            // It keeps out of the picture until the pointer is there to use it.
            if ui.rect_contains_pointer(rect_of(0)) {
                painter.circle_stroke(center, 9.0, Stroke::new(1.5, ink));
                painter.circle_filled(center, 1.5, ink);
            }
        }
        if preview.backdrop == Backdrop::Overdraw {
            heat_legend(ui, area);
        }
    }

    fn texture(&mut self, nth: usize, view: &wgpu::TextureView) -> TextureId {
        let (device, filter) = (&self.graphics.device, wgpu::FilterMode::Linear);
        let mut renderer = self.graphics.renderer.write();
        match self.textures.get_mut(nth) {
            Some((known, id)) => {
                if known != view {
                    renderer.update_egui_texture_from_wgpu_texture(device, view, filter, *id);
                    *known = view.clone();
                }
                *id
            }
            None => {
                let id = renderer.register_native_texture(device, view, filter);
                self.textures.push((view.clone(), id));
                id
            }
        }
    }
}

/// A point on the screen, in picture heights from the picture's middle.
fn in_picture(picture: Rect, point: Pos2) -> Vec2 {
    let offset = (point - picture.center()) / picture.height().max(1.0);
    Vec2::new(offset.x, offset.y)
}

fn steer(ui: &Ui, response: &Response, preview: &mut Preview, armed: Option<&String>) {
    let (camera, picture) = (preview.camera(), response.rect);
    let drag = in_picture(picture, picture.center() + response.drag_delta());
    let (scroll, pinch, shift) = ui
        .input(|input| (input.smooth_scroll_delta().y, input.zoom_delta(), input.modifiers.shift));
    let zoom = if response.hovered() { pinch * (scroll / 400.0).exp() } else { 1.0 };
    if drag != Vec2::ZERO {
        let orbits = response.dragged_by(PointerButton::Primary) && !shift;
        preview.free_camera = Some(if orbits { camera.orbited(drag) } else { camera.panned(drag) });
    } else if zoom != 1.0 {
        preview.free_camera = Some(camera.zoomed(zoom));
    }
    if let Some((event, pointer)) =
        armed.zip(response.interact_pointer_pos()).filter(|_| response.clicked())
    {
        preview.fire(event, camera.place_under(in_picture(picture, pointer), camera.look));
    }
}

/// The grip by which a lone instance is dragged.
fn handle(ui: &Ui, picture: Rect, preview: &mut Preview) -> Option<Response> {
    let Script::Effect(_) = preview.take().script else { return None };
    let (camera, place) = (preview.camera(), preview.take().place(preview.time()));
    let point = camera.point_of(place)? * picture.height();
    let grip = Rect::from_center_size(
        picture.clamp(picture.center() + vec2(point.x, point.y)),
        vec2(24.0, 24.0),
    );
    let response = ui
        .interact(grip, ui.make_persistent_id("instance"), Sense::DRAG)
        .on_hover_cursor(CursorIcon::Grab);
    widgets::name_button(&response, "Instance", false);
    let pointer = response.interact_pointer_pos().filter(|_| response.dragged());
    preview.held = pointer
        .map(|pointer| camera.place_under(in_picture(picture, picture.clamp(pointer)), place));
    Some(response)
}

fn figures(ui: &Ui, picture: Rect, session: &Session, meter: Option<&Meter>) {
    let mut parts =
        vec![session.tier.clone(), format!("{} live", widgets::grouped(session.report.alive()))];
    for (name, times) in
        meter.into_iter().flat_map(|meter| [("CPU", &meter.cpu), ("GPU", &meter.gpu)])
    {
        parts.extend(Meter::typical(times).map(|ms| format!("{name} {} ms", milliseconds(ms))));
    }
    if !session.is_up_to_date() {
        parts.push("compiling…".into());
    }
    let painter = ui.painter_at(picture);
    let galley =
        painter.layout(parts.join("  ·  "), theme::SMALL, theme::TEXT, picture.width() - 32.0);
    let rect = Align2::LEFT_TOP.anchor_size(picture.left_top() + vec2(14.0, 11.0), galley.size());
    painter.rect_filled(
        rect.expand2(vec2(7.0, 4.0)),
        theme::RADIUS,
        Color32::from_black_alpha(150),
    );
    painter.galley(rect.min, galley, theme::TEXT);
}

fn heat_legend(ui: &Ui, area: Rect) {
    let cell = vec2(30.0, 16.0);
    let first = area.right_top() + vec2(-cell.x * HEAT_SCALE.len() as f32 - 10.0, 34.0);
    ui.painter().text(
        first + vec2(-theme::GAP, cell.y / 2.0),
        Align2::RIGHT_CENTER,
        "layers",
        theme::SMALL,
        theme::BRIGHT,
    );
    for (nth, [red, green, blue]) in (0u8..).zip(HEAT_SCALE) {
        let (rect, fill) = (
            Rect::from_min_size(first + vec2(cell.x * f32::from(nth), 0.0), cell),
            Color32::from_rgb(red, green, blue),
        );
        ui.painter().rect_filled(rect, 0, fill);
        let ink = if fill.intensity() > 0.5 { theme::WELL } else { theme::BRIGHT };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, 1 << nth, theme::SMALL, ink);
    }
}
