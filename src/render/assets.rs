//! Textures and models on the device.

use std::sync::{Arc, Once};

use super::RenderResources;
use crate::{
    asset::{Model, Texture},
    gpu::{catch_errors, filled_buffer},
};

pub struct Image {
    source: Arc<Texture>,
    pub view: wgpu::TextureView,
    uploaded: Once,
}

impl Image {
    /// Draws with the same source share the result, which has the label of the first.
    pub fn of(
        resources: &RenderResources,
        label: &str,
        source: &Arc<Texture>,
    ) -> Result<Arc<Self>, String> {
        let Texture { width, height, .. } = **source;
        let limit = resources.device.limits().max_texture_dimension_2d;
        if width.max(height) > limit {
            return Err(format!(
                "a texture is {width}x{height}, and the device allows {limit} a side"
            ));
        }
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let make = || {
            let texture = resources.device.create_texture(&wgpu::TextureDescriptor {
                label: Some(&format!("{label} texture")),
                size,
                mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8UnormSrgb,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
            });
            Self {
                source: source.clone(),
                view: texture.create_view(&Default::default()),
                uploaded: Once::new(),
            }
        };
        resources.images.get(Arc::as_ptr(source).addr(), || catch_errors(&resources.device, make))
    }

    /// Uploads the pixels on the first call. The loader has no queue, so the first frame that draws
    /// with the texture does this.
    pub fn upload(&self, queue: &wgpu::Queue) {
        self.uploaded.call_once(|| {
            let (texture, mut pixels) = (self.view.texture(), &self.source.pixels[..]);
            for mip_level in 0..texture.mip_level_count() {
                let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
                let (level, smaller) = pixels.split_at((size.width * size.height) as usize);
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(size.width * 4),
                    rows_per_image: None,
                };
                let to = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
                queue.write_texture(to, level.as_flattened(), layout, size);
                pixels = smaller;
            }
        });
    }
}

pub struct Mesh {
    source: Arc<Model>,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl Mesh {
    /// Draws with the same source share the result, which has the label of the first.
    pub fn of(
        resources: &RenderResources,
        label: &str,
        source: &Arc<Model>,
    ) -> Result<Arc<Self>, String> {
        let limit = resources.device.limits().max_buffer_size;
        if size_of_val(&*source.vertices).max(size_of_val(&*source.indices)) as u64 > limit {
            return Err(format!(
                "a model is over the device's limit of {} MiB a buffer",
                limit >> 20
            ));
        }
        let make = || Self {
            source: source.clone(),
            vertices: filled_buffer(
                &resources.device,
                &format!("{label} vertices"),
                bytemuck::cast_slice(&source.vertices),
                wgpu::BufferUsages::VERTEX,
            ),
            indices: filled_buffer(
                &resources.device,
                &format!("{label} indices"),
                bytemuck::cast_slice(&source.indices),
                wgpu::BufferUsages::INDEX,
            ),
        };
        resources.meshes.get(Arc::as_ptr(source).addr(), || catch_errors(&resources.device, make))
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, runs: &[std::ops::Range<u32>]) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for copies in runs {
            pass.draw_indexed(0..self.source.indices.len() as u32, 0, copies.clone());
        }
    }
}
