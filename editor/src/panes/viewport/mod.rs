//! The viewport: the preview's pictures, and the pointer's input to them.

mod toolbar;

use egui::{
    Align2, Color32, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Stroke, TextureId, Ui,
    pos2, vec2,
};
use egui_wgpu::RenderState;
use glam::Vec2;
use mizzle::{
    stage::{Backdrop, HEAT_SCALE},
    tools::Script,
};

pub use toolbar::toolbar;

use super::costs::milliseconds;
use crate::{
    files::Project,
    preview::{FrameStats, Preview, TierView},
    theme, widgets,
};

/// The most seconds that one frame advances. Catching up on a slower frame would make the next
/// slower still.
const MAX_FRAME_SECONDS: f32 = 0.25;

pub struct Viewport {
    graphics: RenderState,
    /// Each view's texture, and the id that egui has registered it under.
    textures: Vec<(wgpu::TextureView, TextureId)>,
    last_frame: Option<u64>,
}

impl Viewport {
    pub fn new(graphics: RenderState) -> Self {
        Self { graphics, textures: Vec::new(), last_frame: None }
    }

    /// Plays and draws one frame in the remaining area. A click fires the event `click_event`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        project: &Project,
        preview: &mut Preview,
        click_event: Option<&String>,
        scale: f32,
    ) {
        let area = ui.available_rect_before_wrap();
        let count = preview.views().len() as f32;
        let width = ((area.width() - (count - 1.0) * 2.0) / count).max(0.0);
        let rect_of = |index: usize| {
            Rect::from_min_size(
                area.min + vec2(index as f32 * (width + 2.0), 0.0),
                vec2(width, area.height()),
            )
        };
        preview.dragged_to = None;
        for index in 0..preview.views().len() {
            let response = ui.interact(
                rect_of(index),
                ui.make_persistent_id(("picture", index)),
                Sense::CLICK | Sense::DRAG,
            );
            widgets::name_button(&response, ["Viewport", "Second viewport"][index.min(1)], false);
            handle_pointer(ui, &response, preview, click_event);
        }
        let handle = instance_handle(ui, rect_of(0), preview);

        // egui may lay a frame out twice, but the clock must advance only once.
        let frame = Some(ui.ctx().cumulative_frame_nr());
        let is_new = std::mem::replace(&mut self.last_frame, frame) != frame;
        let seconds =
            if is_new { ui.input(|input| input.stable_dt).min(MAX_FRAME_SECONDS) } else { 0.0 };
        let max_side = self.graphics.device.limits().max_texture_dimension_2d;
        let size = [width, area.height()]
            .map(|side| ((side * ui.pixels_per_point() * scale).round() as u32).min(max_side));
        if preview.frame(project.pack(), project.revision(), seconds.into(), size) {
            ui.ctx().request_repaint();
        }

        for (index, view) in preview.views().iter().enumerate() {
            if let Some(texture_view) = view.stage().output() {
                let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
                ui.painter().image(
                    self.texture(index, texture_view),
                    rect_of(index),
                    whole,
                    Color32::WHITE,
                );
            }
            stats_overlay(ui, rect_of(index), view, (index == 0).then_some(&preview.stats));
        }
        if let Some(handle) = handle {
            let ink = if handle.hovered() || handle.dragged() {
                theme::ACCENT
            } else {
                Color32::from_white_alpha(90)
            };
            let painter = ui.painter_at(rect_of(0));
            let center = handle.rect.center();
            // The handle is hidden until the pointer is over the view.
            if ui.rect_contains_pointer(rect_of(0)) {
                painter.circle_stroke(center, 9.0, Stroke::new(1.5, ink));
                painter.circle_filled(center, 1.5, ink);
            }
        }
        if preview.backdrop == Backdrop::Overdraw {
            heat_legend(ui, area);
        }
    }

    fn texture(&mut self, index: usize, texture_view: &wgpu::TextureView) -> TextureId {
        let device = &self.graphics.device;
        let filter = wgpu::FilterMode::Linear;
        let mut renderer = self.graphics.renderer.write();
        match self.textures.get_mut(index) {
            Some((known, id)) => {
                if known != texture_view {
                    renderer.update_egui_texture_from_wgpu_texture(
                        device,
                        texture_view,
                        filter,
                        *id,
                    );
                    *known = texture_view.clone();
                }
                *id
            }
            None => {
                let id = renderer.register_native_texture(device, texture_view, filter);
                self.textures.push((texture_view.clone(), id));
                id
            }
        }
    }
}

/// Converts a point on the screen to viewport heights from the view's centre.
fn in_picture(picture: Rect, point: Pos2) -> Vec2 {
    let offset = (point - picture.center()) / picture.height().max(1.0);
    Vec2::new(offset.x, offset.y)
}

fn handle_pointer(
    ui: &Ui,
    response: &Response,
    preview: &mut Preview,
    click_event: Option<&String>,
) {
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
    if response.clicked()
        && let Some((event, pointer)) = click_event.zip(response.interact_pointer_pos())
    {
        preview.fire(event, camera.unproject(in_picture(picture, pointer), camera.look));
    }
}

/// The handle that drags a lone instance.
fn instance_handle(ui: &Ui, picture: Rect, preview: &mut Preview) -> Option<Response> {
    let Script::Effect(_) = preview.timeline().script else { return None };
    let camera = preview.camera();
    let position = preview.timeline().position_at(preview.time());
    let point = camera.project(position)? * picture.height();
    let grip = Rect::from_center_size(
        picture.clamp(picture.center() + vec2(point.x, point.y)),
        vec2(24.0, 24.0),
    );
    let response = ui
        .interact(grip, ui.make_persistent_id("instance"), Sense::DRAG)
        .on_hover_cursor(CursorIcon::Grab);
    widgets::name_button(&response, "Instance", false);
    if response.dragged()
        && let Some(pointer) = response.interact_pointer_pos()
    {
        preview.dragged_to =
            Some(camera.unproject(in_picture(picture, picture.clamp(pointer)), position));
    }
    Some(response)
}

fn stats_overlay(ui: &Ui, picture: Rect, view: &TierView, stats: Option<&FrameStats>) {
    let mut parts =
        vec![view.tier.clone(), format!("{} live", widgets::grouped(view.report.alive()))];
    for (name, times) in
        stats.into_iter().flat_map(|stats| [("CPU", &stats.cpu), ("GPU", &stats.gpu)])
    {
        parts
            .extend(FrameStats::typical(times).map(|ms| format!("{name} {} ms", milliseconds(ms))));
    }
    if !view.is_up_to_date() {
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
        "overdraw",
        theme::SMALL,
        theme::BRIGHT,
    );
    for (index, [red, green, blue]) in (0u8..).zip(HEAT_SCALE) {
        let rect = Rect::from_min_size(first + vec2(cell.x * f32::from(index), 0.0), cell);
        let fill = Color32::from_rgb(red, green, blue);
        ui.painter().rect_filled(rect, 0, fill);
        let ink = if fill.intensity() > 0.5 { theme::WELL } else { theme::BRIGHT };
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, 1 << index, theme::SMALL, ink);
    }
}
