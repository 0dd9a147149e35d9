//! Compiles the arithmetic that stable Rust cannot say.

fn main() {
    println!("cargo::rerun-if-changed=src/op/wide_float.c");
    if !std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family.contains("wasm")) {
        cc::Build::new().file("src/op/wide_float.c").compile("glass_wide_float");
    }
}
