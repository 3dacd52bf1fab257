fn main() -> std::process::ExitCode {
    heapgrok::cli::main()
}
