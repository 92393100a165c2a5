//! The GPU sort, against the standard library's stable sort.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mizzle::{
    gpu::{SortSpace, Sorter},
    stage::Gpu,
    wgpu,
};

use crate::plumbing::readback;

type Pair = [u32; 2];

fn random(seed: u32) -> u32 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(seed) as u32
}

/// Values are scrambled, so that a sort that settled ties by value would not pass as stable.
fn pairs(count: u32, key: impl Fn(u32) -> u32) -> Vec<Pair> {
    (0..count).map(|nth| [key(nth), random(!nth)]).collect()
}

fn weakest_device() -> Gpu {
    Gpu::open_with(wgpu::Limits::downlevel_defaults()).unwrap()
}

/// Sorts the given number of pairs of each list, all in one pass, and checks the whole lists.
fn assert_sorts(lists: impl IntoIterator<Item = (Vec<Pair>, u32)>) {
    let gpu = weakest_device();
    let sorter = Sorter::new(&gpu.device);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    let mut recorded = Vec::new();
    for (pairs, count) in lists {
        let space = SortSpace::new(&gpu.device, pairs.len() as u32);
        gpu.queue.write_buffer(space.pairs(), 0, bytemuck::cast_slice(&pairs));
        sorter.sort(&gpu.device, &mut pass, &space, count);
        recorded.push((space, pairs, count));
    }
    drop(pass);
    gpu.queue.submit([encoder.finish()]);

    for (nth, (space, mut expected, count)) in recorded.into_iter().enumerate() {
        let sorted = expected.len().min(count as usize);
        expected[..sorted].sort_by_key(|&[key, _]| key);
        let found = download(&gpu, space.pairs());
        let wrong = expected.iter().zip(&found).position(|(expected, found)| expected != found);
        assert_eq!(wrong, None, "list {nth}, of {count}");
    }
}

fn download(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<Pair> {
    let readback = readback(&gpu.device, buffer.size());
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &readback, 0, buffer.size());
    gpu.queue.submit([encoder.finish()]);
    bytemuck::pod_collect_to_vec(&gpu.read_buffer(&readback).unwrap())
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
    let gpu = Gpu::open_with(limits).unwrap();
    let space = SortSpace::new(&gpu.device, u32::MAX);
    assert_eq!((space.capacity(), space.bytes()), (1000, 16_000));
    gpu.check().unwrap();
}
