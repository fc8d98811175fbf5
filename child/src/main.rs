fn main() -> std::process::ExitCode {
    codemode::commands::main()
}
