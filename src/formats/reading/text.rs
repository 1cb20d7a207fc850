//! Text as bytes: lines, words and numbers. Only names are ever turned into strings.

use std::io::Read;

use arrayvec::ArrayVec;
use glam::DVec3;
use memchr::memmem::find;

use super::fault::{Parsed, fail};
use super::reader::Reader;
use crate::scene::require_memory;

/// The most bytes of a file that an error message quotes.
const MAX_QUOTE: usize = 40;
/// Keywords are truncated to this length, which is longer than any that a reader knows.
const MAX_KEYWORD: usize = 16;
const LINES_PER_PROGRESS_REPORT: usize = 1 << 16;

/// Copies text without its byte-order mark. If the mark says UTF-16, the text is converted to UTF-8.
pub(crate) fn unmarked(bytes: &[u8]) -> Parsed<Vec<u8>> {
    // Allow for the text, and about as much again for what is parsed from it.
    require_memory(bytes.len(), 2)?;
    let mut text = Vec::with_capacity(bytes.len());
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
        .read_to_end(&mut text)?;
    Ok(text)
}

/// Removes the byte-order mark and converts UTF-16 to UTF-8. Frees `bytes`, so that the file is not in memory twice
/// while it is parsed.
pub(crate) fn into_unmarked(bytes: Vec<u8>) -> Parsed<Vec<u8>> {
    unmarked(&bytes)
}

/// A name as text. Bytes that are not UTF-8 become U+FFFD.
pub(crate) fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Whether `text` begins with `word`, ignoring ASCII case.
pub(crate) fn starts_with(text: &[u8], word: &[u8]) -> bool {
    text.get(..word.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// The start of some text, quoted for a message.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_QUOTE)]))
}

/// An iterator over lines and their one-based numbers. Lines may end in LF, CRLF or CR.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    /// What has not been read yet.
    pub rest: &'a [u8],
    /// The number of the line that was read last.
    pub number: usize,
    /// The length of the whole text, in bytes.
    length: usize,
    reader: &'a Reader<'a>,
}

pub(crate) fn lines<'a>(text: &'a [u8], reader: &'a Reader<'a>) -> Lines<'a> {
    Lines {
        rest: text,
        number: 0,
        length: text.len(),
        reader,
    }
}

impl<'a> Lines<'a> {
    /// The next line that is not blank.
    pub fn next_filled(&mut self) -> Option<&'a [u8]> {
        let (_, line) = self.find(|(_, line)| !line.trim_ascii().is_empty())?;
        Some(line)
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len());
        let (line, rest) = self.rest.split_at(end);
        self.rest = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        self.number += 1;
        if self.number.is_multiple_of(LINES_PER_PROGRESS_REPORT) {
            self.reader.parsed(self.length - self.rest.len(), self.length);
        }
        Some((self.number, line))
    }
}

pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// A line of the form `keyword arguments`.
pub(crate) struct Statement<'a> {
    /// The line's first word, in lower case.
    pub keyword: ArrayVec<u8, MAX_KEYWORD>,
    pub arguments: &'a [u8],
}

pub(crate) fn statement(line: &[u8]) -> Statement<'_> {
    let line = line.trim_ascii();
    let end = line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len());
    let (word, rest) = line.split_at(end);
    Statement {
        keyword: word.iter().take(MAX_KEYWORD).map(u8::to_ascii_lowercase).collect(),
        arguments: rest.trim_ascii(),
    }
}

#[inline]
pub(crate) fn try_number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok()
}

/// Parses a line that holds only a count. Returns `None` for any other line.
pub(crate) fn lone_count(line: &[u8]) -> Option<usize> {
    let line = str::from_utf8(line).ok()?;
    line.trim_matches([' ', '\t', ',', ';', '"']).parse().ok()
}

pub(crate) fn number(word: Option<&[u8]>) -> Parsed<f64> {
    let Some(word) = word else { fail!("a number is missing") };
    match fast_float2::parse(word) {
        Ok(number) => Ok(number),
        // These are the ways in which Microsoft's C library prints non-finite numbers.
        Err(_) if matches!(word, b"-nan(ind)" | b"nan(ind)" | b"nan(snan)") => Ok(f64::NAN),
        Err(_)
            if [&b".#QNAN"[..], b".#SNAN", b".#IND", b".#INF"]
                .iter()
                .any(|mark| find(word, mark).is_some()) =>
        {
            Ok(f64::NAN)
        }
        Err(_) if word.contains(&b',') => {
            fail!(
                "{} is not a number: write it with a decimal point and no commas",
                quoted(word)
            )
        }
        Err(_) => fail!("{} is not a number", quoted(word)),
    }
}

/// The next three words as numbers.
pub(crate) fn point<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Parsed<DVec3> {
    let x = number(words.next())?;
    let y = number(words.next())?;
    let z = number(words.next())?;
    Ok(DVec3::new(x, y, z))
}

pub(crate) fn integer<T: std::str::FromStr>(word: &[u8]) -> Parsed<T> {
    match str::from_utf8(word).map(str::parse) {
        Ok(Ok(integer)) => Ok(integer),
        _ => fail!("{} is not a whole number in range", quoted(word)),
    }
}
