fn main() {
    if cfg!(feature = "roomy") {
        println!("cargo::rustc-link-arg=--defsym=_ram_size=1M");
    }
    println!("cargo::rustc-link-arg=-T{}/layout.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=layout.ld");
}
