//! Tests that reach inside the picker. The rest are in tests/.

mod culling;
mod long_run;
mod planted;
mod sweep;
mod synchronisation;
