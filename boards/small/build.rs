fn main() {
    println!("cargo::rustc-link-arg=-T{}/layout.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=layout.ld");
}
