//! Standard output, for results, and standard error, for warnings and errors.
//!
//! Lines hold names from files that anyone may have written, so each is escaped before it reaches the terminal.

use std::io::{ErrorKind, Write};

use serde_json::Value;

use super::failure::Failure;

#[derive(clap::Args)]
pub struct Format {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Format {
    /// Prints a result as JSON, or as lines for people. Only the form that is printed is made.
    pub fn print(&self, record: impl FnOnce() -> Value, text: impl FnOnce() -> Vec<String>) -> Result<(), Failure> {
        if self.json {
            return print(&record().to_string());
        }
        for line in text() {
            print(&line)?;
        }
        Ok(())
    }
}

/// One line on standard output.
pub fn print(line: &str) -> Result<(), Failure> {
    match writeln!(std::io::stdout(), "{}", escape(line)) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Failure::PipeClosed),
        Err(error) => Err(Failure::Input(format!("standard output: {error}"))),
    }
}

/// One line on standard error.
pub fn note(message: &str) {
    // There is nowhere left to report a failure of this.
    _ = writeln!(std::io::stderr(), "truepick: {}", escape(message));
}

/// A line in which no name from a file can act on the terminal.
fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    for character in line.chars() {
        if character.is_control() || changes_text_direction(character) {
            // JSON's own escape, so that a line of JSON stays one.
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Whether it is one of Unicode's bidirectional embeddings, overrides and isolates.
fn changes_text_direction(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
