//! The `truepick` binary. Its commands are in `cli/`.

fn main() -> std::process::ExitCode {
    truepick::run_command_line()
}
