//! Links the library the way the standard ABI asks.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libmpi_abi.so.1");
    // PMPI_Send jumps to our MPI_Send, even when the program has one of its own.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic-functions");
}
