//! The GPU sort, against the standard library's stable sort.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{SortBuffers, Sorter};

type Pair = [u32; 2];

fn random(seed: u32) -> u32 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(seed) as u32
}

/// Values are scrambled, so that a sort that settled ties by value would not pass as stable.
fn pairs(count: u32, key: impl Fn(u32) -> u32) -> Vec<Pair> {
    (0..count).map(|nth| [key(nth), random(!nth)]).collect()
}

/// A device on which any error panics.
struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

fn open(required_limits: wgpu::Limits) -> Gpu {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = wgpu::util::initialize_adapter_from_env_or_default(&instance, None);
    let adapter = pollster::block_on(adapter).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu { device, queue }
}

/// Sorts the given number of pairs of each list, all in one pass, and checks the whole lists.
fn assert_sorts(lists: impl IntoIterator<Item = (Vec<Pair>, u32)>) {
    let gpu = open(wgpu::Limits::downlevel_defaults());
    let sorter = Sorter::new(&gpu.device);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    let mut recorded = Vec::new();
    for (pairs, count) in lists {
        let buffers = SortBuffers::new(&gpu.device, pairs.len() as u32);
        gpu.queue.write_buffer(buffers.pairs(), 0, bytemuck::cast_slice(&pairs));
        sorter.sort(&gpu.device, &mut pass, &buffers, count);
        recorded.push((buffers, pairs, count));
    }
    drop(pass);
    gpu.queue.submit([encoder.finish()]);

    for (nth, (buffers, mut expected, count)) in recorded.into_iter().enumerate() {
        let sorted = expected.len().min(count as usize);
        expected[..sorted].sort_by_key(|&[key, _]| key);
        let found = download(&gpu, buffers.pairs());
        let wrong = expected.iter().zip(&found).position(|(expected, found)| expected != found);
        assert_eq!(wrong, None, "list {nth}, of {count}");
    }
}

fn download(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<Pair> {
    let readback = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: buffer.size(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &readback, 0, buffer.size());
    gpu.queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap())
}

#[test]
fn awkward_counts_are_sorted_and_the_rest_is_untouched() {
    let edges = [1, 5, 10, 256, 1280, 2 * 1280, 4096, 3 * 1280, 4 * 1280, 9 * 1280, 65_536];
    let counts = edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]);
    assert_sorts(counts.map(|count| (pairs(count + 50, random), count)));
}

#[test]
fn equal_keys_keep_their_order() {
    let keys: [fn(u32) -> u32; 7] = [
        |_| 0,
        |_| u32::MAX,
        |nth| u32::MAX - random(nth) % 2,
        |nth| random(nth) % 100,
        |nth| random(nth) & 0x8000_0001,
        |nth| nth / 3,
        |nth| !(nth / 3),
    ];
    let lists = |key| [4, 1000, 4000, 20_001].map(|count| (pairs(count, key), count));
    assert_sorts(keys.into_iter().flat_map(lists));
}

#[test]
fn a_million_pairs_are_sorted() {
    assert_sorts([(pairs(1_000_003, |nth| random(nth) & 0xfff0_00ff), 1_000_003)]);
}

#[test]
fn a_count_past_the_capacity_sorts_all_there_is() {
    assert_sorts([(pairs(3000, random), u32::MAX), (Vec::new(), 10)]);
}

#[test]
fn the_capacity_stops_at_what_the_device_can_bind() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 8000, ..Default::default() };
    let gpu = open(limits);
    let buffers = SortBuffers::new(&gpu.device, u32::MAX);
    assert_eq!((buffers.capacity(), buffers.bytes()), (1000, 16_000));
}
