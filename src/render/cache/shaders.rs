//! The shaders' SPIR-V. build.rs compiles every variant ahead, and names it by the words that its `#if` lines test.

type Stages = &'static [&'static [u32]];

static SHADERS: &[(&[&str], Stages)] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// A variant's compute stage, or its vertex and fragment stages.
pub(crate) fn stages(words: &[&str]) -> Stages {
    let found = SHADERS.iter().find(|(its_words, _)| *its_words == words);
    let (_, stages) = found.expect("build.rs compiles every variant");
    stages
}

/// A word that a variant has only if something holds.
pub(crate) fn word(word: &str, holds: bool) -> &str {
    if holds { word } else { "" }
}
