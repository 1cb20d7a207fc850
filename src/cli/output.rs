//! Standard output, for results, and standard error, for warnings and errors.
//!
//! Lines can contain names from untrusted files, so each line is escaped before it reaches the terminal.

use std::io::{ErrorKind, Write};

use rayon::prelude::*;
use serde_json::Value;

use super::failure::Failure;

#[derive(clap::Args)]
pub struct Format {
    /// Print one JSON object per line
    #[arg(long)]
    json: bool,
}

impl Format {
    /// Prints a result as JSON, or as human-readable lines. Only the closure for the chosen form is called.
    pub fn print(&self, record: impl FnOnce() -> Value, text: impl FnOnce() -> Vec<String>) -> Result<(), Failure> {
        if self.json {
            return print(&record().to_string());
        }
        for line in text() {
            print(&line)?;
        }
        Ok(())
    }

    /// Prints one line for each of many results. The lines are made on all cores, and written in large blocks.
    pub fn print_each<T: Sync>(
        &self,
        results: &[T],
        record: impl Fn(&T) -> Value + Sync,
        text: impl Fn(&T) -> String + Sync,
    ) -> Result<(), Failure> {
        const LINES_PER_BLOCK: usize = 8192;
        let line = |result: &T| {
            escape(&if self.json {
                record(result).to_string()
            } else {
                text(result)
            }) + "\n"
        };
        for block in results.chunks(LINES_PER_BLOCK) {
            write(&block.par_iter().map(line).collect::<String>())?;
        }
        Ok(())
    }
}

/// Prints one escaped line to standard output.
pub fn print(line: &str) -> Result<(), Failure> {
    write(&(escape(line) + "\n"))
}

fn write(text: &str) -> Result<(), Failure> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Failure::PipeClosed),
        Err(error) => Err(Failure::Input(format!("standard output: {error}"))),
    }
}

/// Prints one escaped line to standard error, after the program's name.
pub fn note(message: &str) {
    // If writing to standard error fails, there is nowhere left to report that.
    _ = writeln!(std::io::stderr(), "truepick: {}", escape(message));
}

/// Escapes control and text-direction characters, so that a name from a file can't manipulate the terminal.
fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    for character in line.chars() {
        if character.is_control() || changes_text_direction(character) {
            // Use JSON's escape syntax, so that a line of JSON stays valid.
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Whether a character is one of Unicode's bidirectional embeddings, overrides and isolates.
fn changes_text_direction(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
