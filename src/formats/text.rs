//! Text as bytes: lines, words and numbers. Only names are ever turned into strings.

use std::io::Read;

use super::{Parsed, Reader, fail};

/// The bytes without a byte-order mark, and as UTF-8 if that said UTF-16.
pub(super) fn unmarked(bytes: &[u8]) -> Parsed<Vec<u8>> {
    let mut text = Vec::with_capacity(bytes.len());
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
        .read_to_end(&mut text)?;
    Ok(text)
}

/// A name, in whichever encoding it was saved. Where several fit, the Western one is taken.
pub(super) fn name(bytes: &[u8]) -> String {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector
        .guess(Some(b"fr"), chardetng::Utf8Detection::Allow)
        .decode_without_bom_handling(bytes)
        .0
        .into_owned()
}

/// The start of some text, quoted for a message.
pub(super) fn quoted(bytes: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(40)]))
}

/// Lines with their numbers from 1. They may end in LF, CRLF or CR.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    pub rest: &'a [u8],
    pub number: usize,
    length: usize,
    reader: &'a Reader<'a>,
}

pub(super) fn lines<'a>(text: &'a [u8], reader: &'a Reader<'a>) -> Lines<'a> {
    Lines {
        rest: text,
        number: 0,
        length: text.len(),
        reader,
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, rest) = self
            .rest
            .split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        self.rest = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        self.number += 1;
        if self.number.is_multiple_of(1 << 16) {
            self.reader.parsed(self.length - self.rest.len(), self.length);
        }
        Some((self.number, line))
    }
}

pub(super) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// A line's first word in lower case, and what follows it.
pub(super) fn keyword(line: &[u8]) -> (arrayvec::ArrayVec<u8, 16>, &[u8]) {
    let line = line.trim_ascii();
    let (word, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    (
        word.iter().take(16).map(u8::to_ascii_lowercase).collect(),
        rest.trim_ascii(),
    )
}

pub(super) fn number(word: Option<&[u8]>) -> Parsed<f64> {
    let Some(word) = word else { fail!("a number is missing") };
    match fast_float2::parse(word) {
        Ok(number) => Ok(number),
        // As Microsoft's C library prints it.
        Err(_) if matches!(word, b"-nan(ind)" | b"nan(ind)" | b"nan(snan)") => Ok(f64::NAN),
        Err(_) if word.contains(&b',') => {
            fail!(
                "{} is not a number: write it with a decimal point and no commas",
                quoted(word)
            )
        }
        Err(_) => fail!("{} is not a number", quoted(word)),
    }
}

pub(super) fn point<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Parsed<glam::DVec3> {
    Ok(glam::DVec3::new(
        number(words.next())?,
        number(words.next())?,
        number(words.next())?,
    ))
}

pub(super) fn integer<T: std::str::FromStr>(word: &[u8]) -> Parsed<T> {
    str::from_utf8(word)
        .ok()
        .and_then(|word| word.parse().ok())
        .ok_or_else(|| format!("{} is not a whole number in range", quoted(word)).into())
}
