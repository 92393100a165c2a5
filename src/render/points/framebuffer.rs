//! The memory that the rasterizer draws into, as `shaders/points/framebuffer.wgsl` binds it.
//! All draws and views share it, one after another.

use wgpu::BindingResource::{self, TextureView};

use super::{
    super::{
        RenderResources, View,
        depth::depth_only_view,
        draw_list::Item,
        layers::{LAYER_FORMAT, TexturePool, TextureRole},
        resources::texture,
    },
    Layouts, TILE, large_list_words,
    layouts::BAND_BYTES,
};
use crate::gpu::{ComputeContext, filled_buffer};

/// The bytes from one band's uniform to the next: a multiple of any device's alignment.
const BAND_STRIDE: u32 = 256;
/// `Tile` of `shaders/points/tiles.wgsl`.
const TILE_BYTES: u64 = 20;

#[derive(Default)]
pub struct Framebuffer {
    planes: GrowingBuffer,
    depths_and_lists: GrowingBuffer,
    tiles: GrowingBuffer,
    textures: TexturePool,
    /// Bound if the target has no depth buffer.
    no_depth: Option<wgpu::TextureView>,
}

/// A storage buffer that is replaced, without its contents, when it is too small.
#[derive(Default)]
struct GrowingBuffer(Option<wgpu::Buffer>);

impl GrowingBuffer {
    fn at_least(
        &mut self,
        compute: &ComputeContext,
        label: &str,
        bytes: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, String> {
        let buffer = match self.0.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => compute.buffer_for(usage, label, bytes / 4)?,
        };
        Ok(self.0.insert(buffer).clone())
    }
}

/// The framebuffer, bound for one draw in one view.
pub struct BoundFramebuffer {
    pub group: wgpu::BindGroup,
    /// The view's size in tiles.
    pub tiles: [u32; 2],
    pub light: wgpu::TextureView,
    pub depths_and_lists: wgpu::Buffer,
    detail: wgpu::TextureView,
    tile_buffer: wgpu::Buffer,
    /// The rows of tiles in a full band.
    band_rows: u32,
}

impl Framebuffer {
    pub fn bytes(&self) -> u64 {
        let buffers = [&self.planes, &self.depths_and_lists, &self.tiles];
        buffers.into_iter().flat_map(|it| &it.0).map(wgpu::Buffer::size).sum::<u64>()
            + self.textures.bytes()
    }

    /// Frees the buffers once the texture pool has freed the idle textures.
    pub fn next_frame(&mut self) {
        self.textures.next_frame();
        if self.textures.bytes() == 0 {
            *self = Self::default();
        }
    }

    pub(super) fn bind(
        &mut self,
        resources: &RenderResources,
        compute: &ComputeContext,
        layouts: &Layouts,
        view: &View,
        pixel_bytes: u64,
        pages: &[Item],
    ) -> Result<BoundFramebuffer, String> {
        let size = size_of_view(view);
        let tiles @ [columns, rows] = size.map(|side| side.div_ceil(TILE));
        let row_bytes = u64::from(size[0] * TILE) * pixel_bytes;
        let band_rows = (compute.binding_bytes / row_bytes).clamp(1, rows.into()) as u32;
        let last = &pages[pages.len() - 1];
        let lists = last.params.scratch + large_list_words(last.params.elements);
        let (plain, indirect) = (wgpu::BufferUsages::empty(), wgpu::BufferUsages::INDIRECT);
        let planes = self.planes.at_least(
            compute,
            "mizzle point planes",
            row_bytes * u64::from(band_rows),
            plain,
        )?;
        let bytes = u64::from(columns * rows + lists).next_power_of_two() * 4;
        let depths_and_lists = self.depths_and_lists.at_least(
            compute,
            "mizzle tile depths and large quads",
            bytes,
            indirect,
        )?;
        let tile_buffer = self.tiles.at_least(
            compute,
            "mizzle point tiles",
            u64::from(columns * rows) * TILE_BYTES,
            plain,
        )?;
        let bands = bands(resources, band_rows * TILE, size[1], pages[0].params.earlier_elements);
        let [light, detail] = [TextureRole::Points(0), TextureRole::Detail]
            .map(|role| self.textures.get(resources, role, size));
        let placeholder = || {
            texture(
                &resources.device,
                "mizzle placeholder",
                [1, 1],
                LAYER_FORMAT,
                wgpu::TextureUsages::empty(),
            )
        };
        let depth = match view.depth {
            Some(depth) => depth_only_view(depth),
            None => self.no_depth.get_or_insert_with(placeholder).clone(),
        };
        let band = wgpu::BufferBinding {
            buffer: &bands,
            offset: 0,
            size: wgpu::BufferSize::new(BAND_BYTES),
        };
        let bindings = [BindingResource::Buffer(band)]
            .into_iter()
            .chain([&planes, &depths_and_lists, &tile_buffer].map(wgpu::Buffer::as_entire_binding))
            .chain([&light, &detail, &depth].map(TextureView));
        let group = resources.bind("mizzle point framebuffer", &layouts.framebuffer, bindings);
        Ok(BoundFramebuffer {
            group,
            tiles,
            light,
            depths_and_lists,
            detail,
            tile_buffer,
            band_rows,
        })
    }

    /// The texture that the blur pass writes.
    pub(super) fn blurred(
        &mut self,
        resources: &RenderResources,
        view: &View,
    ) -> wgpu::TextureView {
        self.textures.get(resources, TextureRole::Points(1), size_of_view(view))
    }
}

impl BoundFramebuffer {
    /// Each band's dynamic offset, and its rows of tiles.
    pub fn bands(&self) -> impl Iterator<Item = (u32, u32)> {
        let tops = (0..self.tiles[1]).step_by(self.band_rows as usize).zip(0..);
        tops.map(|(top, nth)| (nth * BAND_STRIDE, self.band_rows.min(self.tiles[1] - top)))
    }

    /// The first three bindings of the blur and composite passes.
    pub fn resolved_bindings<'a>(
        &'a self,
        light: &'a wgpu::TextureView,
    ) -> [BindingResource<'a>; 3] {
        [TextureView(light), TextureView(&self.detail), self.tile_buffer.as_entire_binding()]
    }
}

fn size_of_view(view: &View) -> [u32; 2] {
    [view.color.texture().width(), view.color.texture().height()]
}

/// The uniforms of the bands of `rows` pixels that cover a picture.
fn bands(resources: &RenderResources, rows: u32, height: u32, first_element: u32) -> wgpu::Buffer {
    let band = |top| {
        let mut words = [0; BAND_STRIDE as usize / 4];
        words[..3].copy_from_slice(&[top, rows, first_element]);
        words
    };
    let words: Vec<u32> = (0..height).step_by(rows as usize).flat_map(band).collect();
    filled_buffer(
        &resources.device,
        "mizzle point bands",
        bytemuck::cast_slice(&words),
        wgpu::BufferUsages::UNIFORM,
    )
}
