fn main() {
    std::process::exit(clvet::cli::main() as i32);
}
