//! The memory that points are drawn into. All draws and views take turns at it.

use wgpu::BindingResource::{self, TextureView};

use super::{
    super::{
        RenderResources, View,
        depth::depth_alone,
        frame::Item,
        layers::{LAYER_FORMAT, Role, Textures},
        resources::texture,
    },
    Layouts, TILE,
    layouts::BAND_BYTES,
    list_words,
};
use crate::gpu::{ComputeContext, filled_buffer};

/// The bytes from one band's uniform to the next: a multiple of any device's alignment.
const BAND_STRIDE: u32 = 256;
/// `Tile` of `shaders/points/tiles.wgsl`.
const TILE_BYTES: u64 = 20;

#[derive(Default)]
pub struct Canvas {
    /// The planes, the notes and the tiles. Each only grows.
    buffers: [Option<wgpu::Buffer>; 3],
    textures: Textures,
    /// Is bound in place of a depth buffer that the target lacks.
    no_depth: Option<wgpu::TextureView>,
}

/// The canvas, bound for one draw in one view.
pub struct Sheet {
    pub group: wgpu::BindGroup,
    /// Columns and rows.
    pub tiles: [u32; 2],
    pub light: wgpu::TextureView,
    pub notes: wgpu::Buffer,
    detail: wgpu::TextureView,
    tile_buffer: wgpu::Buffer,
    /// The rows of tiles in a full band.
    band_rows: u32,
}

impl Canvas {
    pub fn bytes(&self) -> u64 {
        self.buffers.iter().flatten().map(wgpu::Buffer::size).sum::<u64>() + self.textures.bytes()
    }

    /// Lets go of its memory once no view has needed it for a while.
    pub fn next_frame(&mut self) {
        self.textures.next_frame();
        if self.textures.bytes() == 0 {
            self.buffers = Default::default();
        }
    }

    fn buffer(
        &mut self,
        compute: &ComputeContext,
        nth: usize,
        bytes: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, String> {
        let buffer = match self.buffers[nth].take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => compute.buffer_for(usage, "mizzle points", bytes / 4)?,
        };
        Ok(self.buffers[nth].insert(buffer).clone())
    }

    pub(super) fn sheet(
        &mut self,
        kit: &RenderResources,
        compute: &ComputeContext,
        layouts: &Layouts,
        view: &View,
        pixel_bytes: u64,
        pages: &[Item],
    ) -> Result<Sheet, String> {
        let size = size_of_view(view);
        let tiles @ [columns, rows] = size.map(|side| side.div_ceil(TILE));
        let row_bytes = u64::from(size[0] * TILE) * pixel_bytes;
        let band_rows = (compute.binding_bytes / row_bytes).clamp(1, rows.into()) as u32;
        let last = &pages[pages.len() - 1];
        let lists = last.params.scratch + list_words(last.elements());
        let (plain, indirect) = (wgpu::BufferUsages::empty(), wgpu::BufferUsages::INDIRECT);
        let planes = self.buffer(compute, 0, row_bytes * u64::from(band_rows), plain)?;
        let notes = u64::from(columns * rows + lists).next_power_of_two() * 4;
        let notes = self.buffer(compute, 1, notes, indirect)?;
        let tile_buffer = self.buffer(compute, 2, u64::from(columns * rows) * TILE_BYTES, plain)?;
        let bands = bands(kit, band_rows * TILE, size[1], pages[0].earlier_elements());
        let [light, detail] =
            [Role::Points(0), Role::Detail].map(|role| self.textures.get(kit, role, size));
        let stand_in = || texture(&kit.device, [1, 1], LAYER_FORMAT, wgpu::TextureUsages::empty());
        let depth = match view.depth {
            Some(depth) => depth_alone(depth),
            None => self.no_depth.get_or_insert_with(stand_in).clone(),
        };
        let band = wgpu::BufferBinding {
            buffer: &bands,
            offset: 0,
            size: wgpu::BufferSize::new(BAND_BYTES),
        };
        let resources = [BindingResource::Buffer(band)]
            .into_iter()
            .chain([&planes, &notes, &tile_buffer].map(wgpu::Buffer::as_entire_binding))
            .chain([&light, &detail, &depth].map(TextureView));
        let group = kit.bind(&layouts.canvas, resources);
        Ok(Sheet { group, tiles, light, notes, detail, tile_buffer, band_rows })
    }

    /// The texture that light is spread into.
    pub(super) fn blurred(&mut self, kit: &RenderResources, view: &View) -> wgpu::TextureView {
        self.textures.get(kit, Role::Points(1), size_of_view(view))
    }
}

impl Sheet {
    /// Each band's dynamic offset, and its rows of tiles.
    pub fn bands(&self) -> impl Iterator<Item = (u32, u32)> {
        let tops = (0..self.tiles[1]).step_by(self.band_rows as usize).zip(0..);
        tops.map(|(top, nth)| (nth * BAND_STRIDE, self.band_rows.min(self.tiles[1] - top)))
    }

    /// The bindings that spreading and presenting start with.
    pub fn developed<'a>(&'a self, light: &'a wgpu::TextureView) -> [BindingResource<'a>; 3] {
        [TextureView(light), TextureView(&self.detail), self.tile_buffer.as_entire_binding()]
    }
}

fn size_of_view(view: &View) -> [u32; 2] {
    [view.color.texture().width(), view.color.texture().height()]
}

/// The uniforms of the bands of `rows` pixels that cover a picture.
fn bands(kit: &RenderResources, rows: u32, height: u32, first_element: u32) -> wgpu::Buffer {
    let band = |top| {
        let mut words = [0; BAND_STRIDE as usize / 4];
        words[..3].copy_from_slice(&[top, rows, first_element]);
        words
    };
    let words: Vec<u32> = (0..height).step_by(rows as usize).flat_map(band).collect();
    filled_buffer(&kit.device, bytemuck::cast_slice(&words), wgpu::BufferUsages::UNIFORM)
}
