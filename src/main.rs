fn main() -> std::process::ExitCode {
    closecall::cli::main()
}
