fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=app.ld");
    println!("cargo::rerun-if-changed=in_place.ld");
}
