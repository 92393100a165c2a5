//! Checking a view against the target, so that a mismatch is an error and not a panic in wgpu.

use wgpu::TextureFormat;

use super::{
    Motion, RenderResources, Target, View, draw_list::DrawList, layers::begin_render_pass,
};
use crate::{error::ViewError, gpu::catch_errors};

/// Finds out whether a texture view has the sRGB curve.
///
/// A view may differ from its texture in that, and wgpu does not say what a view's format is. The
/// probe records a pass that runs an empty bundle of one format, sees whether wgpu accepts it, and
/// throws it away.
#[derive(Default)]
pub struct FormatProbe {
    bundles: Vec<(TextureFormat, wgpu::RenderBundle)>,
}

impl FormatProbe {
    fn try_format(
        &mut self,
        resources: &RenderResources,
        view: &wgpu::TextureView,
        format: TextureFormat,
    ) -> Result<(), String> {
        let (device, label) = (&resources.device, Some("mizzle format probe"));
        catch_errors(device, || {
            if self.bundles.iter().all(|(known, _)| *known != format) {
                let bundle =
                    device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
                        label,
                        color_formats: &[Some(format)],
                        sample_count: resources.target.samples,
                        ..Default::default()
                    });
                self.bundles.push((format, bundle.finish(&wgpu::RenderBundleDescriptor { label })));
            }
            let bundle = self.bundles.iter().filter(|(known, _)| *known == format).map(|it| &it.1);
            let mut encoder =
                device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            begin_render_pass(&mut encoder, "mizzle format probe", &[view], None, false)
                .execute_bundles(bundle);
            encoder.finish();
        })
    }

    /// The format of a view whose texture has the target's samples.
    fn format_of(
        &mut self,
        resources: &RenderResources,
        view: &wgpu::TextureView,
    ) -> Result<TextureFormat, ViewError> {
        let (texture, expected) = (view.texture().format(), resources.target.color);
        let (plain, srgb) = (texture.remove_srgb_suffix(), texture.add_srgb_suffix());
        if plain == srgb || plain != expected.remove_srgb_suffix() {
            return Ok(texture);
        }
        // A browser reports errors too late for a probe, and does not panic on them.
        if cfg!(target_arch = "wasm32")
            && resources.device.adapter_info().backend == wgpu::Backend::BrowserWebGpu
        {
            return Ok(expected);
        }
        let Err(cause) = self.try_format(resources, view, expected) else { return Ok(expected) };
        let other = if expected == srgb { plain } else { srgb };
        self.try_format(resources, view, other)
            .map(|()| other)
            .map_err(|_| ViewError::Device(cause))
    }
}

/// The width, height and samples of a view's texture. A cube's face is as large as one 2D texture.
fn shape(view: &wgpu::TextureView) -> [u32; 3] {
    let texture = view.texture();
    [texture.width(), texture.height(), texture.sample_count()]
}

/// Checks that shaders can read the view's depth, if it has any.
pub fn check_depth_is_readable(view: &View) -> Result<(), ViewError> {
    let Some(depth) = view.depth.map(wgpu::TextureView::texture) else { return Ok(()) };
    if !depth.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
        return Err(ViewError::UnreadableDepth);
    }
    // Reading takes a new view without the stencil, and the host's view does not say which layer.
    if depth.format().has_stencil_aspect() && depth.depth_or_array_layers() > 1 {
        return Err(ViewError::LayeredStencil);
    }
    Ok(())
}

impl DrawList {
    /// Gives the view's size, if its textures are what the pipelines were built for.
    pub(super) fn check(
        &mut self,
        view: &View,
        motion: Option<&Motion>,
    ) -> Result<[u32; 2], ViewError> {
        let (expected, [width, height, samples]) = (self.resources.target, shape(view.color));
        let color = match samples == expected.samples {
            true => self.format_probe.format_of(&self.resources, view.color)?,
            false => view.color.texture().format(),
        };
        let found = Target {
            color,
            depth: view.depth.map(|it| it.texture().format()),
            samples,
            ..expected
        };
        if found != expected {
            return Err(ViewError::WrongTarget { found, expected });
        }
        if view.depth.is_some_and(|depth| shape(depth) != shape(view.color)) {
            return Err(ViewError::DepthSize);
        }
        if let Some(Motion { vectors, .. }) = motion {
            let (found, expected) = (vectors.texture().format(), self.resources.motion);
            if Some(found) != expected {
                return Err(ViewError::MotionFormat { found, expected });
            }
            if shape(vectors) != shape(view.color) {
                return Err(ViewError::MotionSize);
            }
        }
        Ok([width, height])
    }
}
