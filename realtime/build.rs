fn main() {
    // The console is embedded, and its files' names change with their content.
    println!("cargo:rerun-if-changed=../web/dist");
}
