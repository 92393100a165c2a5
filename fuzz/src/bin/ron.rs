//! The RON reader, with the compiler.

#![no_main]

libfuzzer_sys::fuzz_target!(init: mizzle_fuzz::use_one_thread(), |bytes: &[u8]| {
    mizzle_fuzz::effect("a.fx.ron", bytes);
});
