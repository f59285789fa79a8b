fn main() {
    // `include_dir!` cannot tell Cargo of a file that is new.
    println!("cargo::rerun-if-changed=templates");
}
