//! What the tests share. Each test binary uses a part of it.

#![allow(dead_code)]

pub mod device;
pub mod edits;
pub mod faults;
pub mod paper;
pub mod parts;
pub mod random;
pub mod trades;
