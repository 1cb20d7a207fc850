//! STL, which lists each triangle with three corners of its own.
//!
//! A binary file has an 80-byte header, a facet count, and the facets. Each is a normal, three corners and two spare
//! bytes.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

const COUNT_OFFSET: usize = 80;
const FACETS_OFFSET: usize = 84;
