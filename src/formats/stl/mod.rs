//! STL, which lists each triangle with three corners of its own.
//!
//! A binary file is a header of 80 bytes, a count, and so many facets: a normal, three corners and two spare bytes.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

const COUNT_OFFSET: usize = 80;
const FACETS_OFFSET: usize = 84;
