//! The shaders' SPIR-V. build.rs compiles every variant at build time, and names each by the words that the shader's
//! `#if` lines test.

type Stages = &'static [&'static [u32]];

static SHADERS: &[(&[&str], Stages)] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// A variant's compute stage, or its vertex and fragment stages.
pub(crate) fn stages(words: &[&str]) -> Stages {
    let found = SHADERS.iter().find(|(its_words, _)| *its_words == words);
    let (_, stages) = found.expect("build.rs compiles every variant");
    stages
}

/// Returns `word` if `holds` is true, and otherwise the empty word, which names the variant without that option.
pub(crate) fn word(word: &str, holds: bool) -> &str {
    if holds { word } else { "" }
}
