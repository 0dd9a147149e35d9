//! Compiles the arithmetic that stable Rust cannot say.

fn main() {
    println!("cargo::rerun-if-changed=src/op/wide_float.c");
    cc::Build::new().file("src/op/wide_float.c").compile("glass_wide_float");
}
