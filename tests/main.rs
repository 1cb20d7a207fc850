//! All tests that need no display, in one binary. Run a part by its name, as in `cargo test files::tables`.

#[cfg(feature = "cli")]
mod cli;
mod embedding;
#[cfg(feature = "formats")]
mod files;
mod library;
mod structure;
mod support;
