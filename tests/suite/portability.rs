//! Every shader, in the language of each graphics API.
//!
//! They are left in `target/tmp/shaders`, where `.ci/web` gives them to Chromium.

mod imports;
mod strict;
mod translate;

use std::{collections::BTreeMap, fs, path::Path};

use mizzle::stage::{Gpu, TARGET};
use mizzle::wgpu::{Limits, TextureFormat};
use mizzle::{Backend, Effects, Link, Loader, Options, Pack, Spawn, Target, Tier, tools::explain};
use rayon::prelude::*;

use crate::generator::{effect, programs};
use crate::rig::{BOTH, gpu, pack};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What no shipped effect has, or what depends on the device and the target.
const VARIED: &str = "grid crowd { cells = (2, 2, 2); low = (0, 0, 0); high = (1, 1, 1) }
    emitter a { count = 2; update { deposit(crowd, velocity) }
        draw sprite { blend = translucent; resolution = 0.5 }
        draw sprite { blend = over; soft = 1; resolution = 0.25 }
        draw points { density_glow = 1 }
        draw points { blend = add; blur = 2 } }
    emitter many { burst = 66000; draw sprite {} }
    emitter b { count = 1; born { emit(c) } }
    emitter c {}";

/// Each text, with a name and whether WebGL2 may be given it.
#[derive(Default)]
struct Shaders(BTreeMap<String, (String, bool)>);

impl Shaders {
    fn add(&mut self, name: &str, text: String, for_webgl: bool) {
        let name = format!("{}-{name}", self.0.len()).replace([' ', '/'], "_");
        self.0.entry(text).or_insert((name, false)).1 |= for_webgl;
    }

    fn add_pack(&mut self, pack: &Pack, ways: &[(&Tier, Option<Backend>)]) {
        for &(tier, forced) in ways {
            for effect in pack.effects().keys() {
                for plan in explain(pack, effect, tier, forced).unwrap() {
                    for listing in plan.wgsl {
                        let name = format!("{effect}-{}-{}", plan.name, listing.name);
                        self.add(&name, listing.text, plan.backend == Backend::Cpu);
                    }
                }
            }
        }
    }

    fn add_shipped(&mut self) {
        let folders = fs::read_dir(Path::new(ROOT).join("effects")).unwrap().flatten();
        for folder in folders.map(|it| it.path()).filter(|it| it.is_dir() && !it.ends_with("std")) {
            let pack = Pack::load(folder).unwrap();
            let mut ways: Vec<_> = pack.tiers().iter().map(|tier| (tier, None)).collect();
            ways.extend(BOTH.map(|backend| (&pack.tiers()[0], Some(backend))));
            self.add_pack(&pack, &ways);
        }
    }

    fn add_generated(&mut self) {
        let effects = (0..programs(12)).map(|seed| (format!("seed{seed}.fx"), effect(seed as u64)));
        let pack = Pack::from_files(effects).unwrap();
        self.add_pack(&pack, &BOTH.map(|backend| (&pack.tiers()[0], Some(backend))));
    }

    fn add_varied(&mut self) {
        let canvas = Target { color: TextureFormat::Rgba8Unorm, samples: 4, ..TARGET };
        let with = |limits| Gpu::open_with(limits).unwrap();
        for (name, gpu, target) in [
            ("native", gpu(), TARGET),
            ("webgpu", with(Limits::default()), canvas),
            ("webgl", with(Limits::downlevel_webgl2_defaults()), Target { samples: 1, ..canvas }),
        ] {
            let options = Options { motion: Some(TextureFormat::Rg16Float), ..Options::default() };
            let (loader, pack) =
                (Loader::new(Some(&gpu.device), Some(target), options), pack(VARIED));
            let mut fx = Effects::from_loaded(loader.load(&pack, &pack.tiers()[0]));
            fx.spawn("test", Spawn::default()).unwrap();
            fx.set_overdraw(name == "webgl");
            gpu.report(&mut fx, mizzle::Detail::Counts).unwrap();
            assert_eq!(fx.faults().next(), None);
            loader.shaders().into_iter().for_each(|text| self.add(name, text, name == "webgl"));
        }
    }

    fn add_stage(&mut self) {
        for (name, text) in imports::stage_modules() {
            self.add(&name, text, true);
        }
    }
}

/// The path and text of each file under a folder of the repository.
fn files(folder: &str) -> impl Iterator<Item = (String, String)> {
    let entries = walkdir::WalkDir::new(Path::new(ROOT).join(folder)).sort_by_file_name();
    (entries.into_iter().flatten()).filter_map(|it| {
        Some((it.path().display().to_string(), fs::read_to_string(it.path()).ok()?))
    })
}

#[test]
fn every_shader_translates_for_metal_direct3d_vulkan_and_webgl2() {
    let mut shaders = Shaders::default();
    shaders.add_shipped();
    shaders.add_generated();
    shaders.add_varied();
    shaders.add_stage();
    shaders.add("link", Link::wgsl(0), false);
    files("shaders/sort").for_each(|(_, text)| shaders.add("sort", text, false));

    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shaders");
    fs::remove_dir_all(&out).ok();
    fs::create_dir_all(&out).unwrap();
    let translated = shaders.0.par_iter().filter_map(|(text, (name, for_webgl))| {
        let keep = |extension: &str, text: &[u8]| {
            fs::write(out.join(format!("{name}.{extension}")), text).unwrap();
        };
        keep("wgsl", text.as_bytes());
        translate::all(text, *for_webgl, keep).err().map(|error| format!("{name}: {error}"))
    });
    let errors: Vec<_> = translated.collect();
    assert!(errors.is_empty(), "in {}:\n{}", out.display(), errors.join("\n"));

    let modules = files("shaders").filter(|(path, _)| path.ends_with(".wgsl"));
    let unseen = modules.filter(|(_, file)| !shaders.0.keys().any(|it| it.contains(file)));
    let unseen: Vec<_> = unseen.map(|(path, _)| path).collect();
    assert!(unseen.is_empty(), "add something to `VARIED` that uses {unseen:#?}");
}

#[test]
fn what_naga_accepts_and_a_real_compiler_refuses_is_caught() {
    for (statement, words) in [
        ("bits = select(bits, bits * 2u, bits < vec4u(9u));", "by a vector"),
        ("bits += vec4u(select(vec4(true), vec4(false), bits == vec4u(3u)));", "by a vector"),
        ("bits = countOneBits(bits);", "`bitCount`"),
        ("bits = firstLeadingBit(bits);", "`findMSB`"),
        ("bits = extractBits(bits, 1u, 2u);", "`bitfieldExtract`"),
        ("at = ldexp(at, vec4i(bits));", "`ldexp`"),
        ("bits[bits.x] = 1u;", "variable index"),
    ] {
        let text = format!(
            "@fragment fn main(@builtin(position) given: vec4f) -> @location(0) vec4f {{
                var at = given; var bits = vec4u(at); {statement} return at + vec4f(bits); }}"
        );
        crate::pack::assert_refused(translate::all(&text, true, |_, _| {}), words);
    }
}
