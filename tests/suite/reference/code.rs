//! Snapshots of what the compiler generates for a few small effects.

use mizzle::{
    Backend,
    tools::{EmitterPlan, Listing, explain},
};

use crate::rig::pack;

const EFFECTS: [(&str, &str); 3] = [
    (
        "closed_form",
        "param speed = 2
        emitter spark {
            burst = 10
            born { life = 1; velocity.x = rand(0, speed) }
            update { gravity() }
            draw streak { size = 0.02; alpha = 1 - t }
        }",
    ),
    (
        "stepped",
        "emitter mote {
            rate = 30
            born { life = 2; position.x = rand() }
            update { velocity.x -= position.x * dt }
            draw sprite { size = 0.1; shade { alpha *= uv.x * t } }
        }",
    ),
    (
        "children",
        "emitter rocket {
            burst = 2
            born { life = 0.5; velocity.y = 4 }
            died { emit(star, 3) }
        }
        emitter star {
            born { life = 1; velocity.x = nth }
            draw points { color = #ff8000 }
        }",
    ),
];

/// The functions that hold an effect's own code. The rest of a shader is hand-written.
const GENERATED_FUNCTIONS: [&str; 4] = ["born", "update", "particle", "shade"];

/// Snapshots the listings that `listings_of` picks from each emitter's plan.
fn snapshot(kind: &str, backend: Backend, listings_of: impl Fn(&EmitterPlan) -> Vec<Listing>) {
    for (effect, text) in EFFECTS {
        let pack = pack(text);
        let mut all = String::new();
        for plan in explain(&pack, "test", &pack.tiers()[0], Some(backend)).unwrap() {
            assert_eq!(plan.backend, backend);
            for Listing { name, text, .. } in listings_of(&plan) {
                all += &format!("// {}: {name}\n{}\n\n", plan.name, text.trim_end());
            }
        }
        insta::assert_snapshot!(format!("{effect}_{kind}"), all);
    }
}

fn generated_functions(shader: &str) -> String {
    let mut functions = String::new();
    for name in GENERATED_FUNCTIONS {
        if let Some(start) = shader.find(&format!("\nfn {name}(")) {
            let (function, _) = shader[start + 1..].split_once("\n}").unwrap();
            functions += &format!("{function}\n}}\n");
        }
    }
    functions
}

#[test]
fn the_ir_is_unchanged() {
    snapshot("ir", Backend::Gpu, |plan| plan.ir.clone());
}

#[test]
fn the_generated_wgsl_is_unchanged() {
    snapshot("wgsl", Backend::Gpu, |plan| {
        let mut listings: Vec<Listing> = Vec::new();
        for mut listing in plan.wgsl.clone() {
            listing.text = generated_functions(&listing.text);
            // A draw's rasterizer repeats the draw's functions.
            if !listing.text.is_empty() && listings.iter().all(|it| it.text != listing.text) {
                listings.push(listing);
            }
        }
        listings
    });
}

#[test]
fn the_recipes_are_unchanged() {
    snapshot("recipes", Backend::Cpu, |plan| plan.recipes.clone());
}
