//! The source tree follows the rules of docs/architecture.md.

mod import_cycles;
mod layers;
