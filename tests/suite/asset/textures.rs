//! PNG images and their mipmaps.

use std::sync::Arc;

use image::{GrayImage, ImageBuffer, Rgb, RgbaImage};
use mizzle::{Pack, asset::Texture};

use crate::{pack::assert_refused, plumbing::png};

const RED: [u8; 4] = [255, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

fn rgba(width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    png(RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat()).unwrap())
}

#[test]
fn mipmaps_average_light_and_not_its_codes() {
    let texture = Texture::decode(&rgba(2, &[WHITE, WHITE, BLACK, BLACK])).unwrap();
    // Half the light is 255 * (1.055 * 0.5^(1 / 2.4) - 0.055) = 187.5.
    let pixels = vec![WHITE, WHITE, BLACK, BLACK, [188, 188, 188, 255]];
    assert_eq!(texture, Texture { width: 2, height: 2, pixels });
}

#[test]
fn an_odd_size_loses_no_texel() {
    let texture = Texture::decode(&rgba(5, &[BLACK, BLACK, WHITE, BLACK, BLACK])).unwrap();
    // A fifth of the light is 123.6.
    assert_eq!(texture.pixels[5..], [[124, 124, 124, 255]; 3]);
    let texture = Texture::decode(&png(GrayImage::new(13, 6))).unwrap();
    assert_eq!(texture.pixels.len(), 13 * 6 + 6 * 3 + 3 + 1);
}

#[test]
fn transparent_texels_do_not_tint_an_edge() {
    let clear_green = [0, 255, 0, 0];
    let texture = Texture::decode(&rgba(4, &[RED, clear_green, clear_green, clear_green])).unwrap();
    assert_eq!(texture.pixels, [255, 0, 0, 0, 128, 0, 64].map(|alpha| [255, 0, 0, alpha]));
}

#[test]
fn grey_and_16_bit_images_are_converted() {
    let grey = png(GrayImage::from_pixel(1, 1, [77].into()));
    assert_eq!(Texture::decode(&grey).unwrap().pixels, [[77, 77, 77, 255]]);
    let deep = png(ImageBuffer::from_pixel(1, 1, Rgb([0xffff_u16, 0x8080, 0])));
    assert_eq!(Texture::decode(&deep).unwrap().pixels, [[255, 128, 0, 255]]);
}

#[test]
fn damaged_foreign_and_huge_images_are_refused() {
    let whole = rgba(2, &[RED, WHITE, BLACK, RED]);
    assert_refused(Texture::decode(&whole[..whole.len() / 2]), "the image is damaged");
    assert_refused(Texture::decode(b"\xff\xd8\xff\xe0 JFIF"), "not a PNG");
    assert_refused(Texture::decode(&png(GrayImage::new(8193, 1))), "8193x1; the limit is 8192");

    // The header of an 8192x8192 image with its checksum, before a few bytes of pixels.
    let mut claim = whole;
    claim[16..33].copy_from_slice(b"\0\0\x20\0\0\0\x20\0\x08\x06\0\0\0\x72\xaa\xca\x59");
    assert_refused(Texture::decode(&claim), "8192x8192; the limit");
}

#[test]
fn a_texture_is_decoded_again_only_when_its_file_changes() {
    let pack = Pack::from_files([("a.png", rgba(1, &[RED]))]).unwrap();
    let first = pack.texture("a.png").unwrap();
    let beside = pack.with_file("b.png", "junk").unwrap();
    assert!(Arc::ptr_eq(&first, &beside.texture("a.png").unwrap()));
    assert_refused(beside.texture("b.png"), "`b.png` cannot be used");
    let repainted = pack.with_file("a.png", rgba(1, &[WHITE])).unwrap();
    assert_eq!(repainted.texture("a.png").unwrap().pixels, [WHITE]);
}
