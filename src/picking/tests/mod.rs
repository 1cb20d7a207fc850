//! Tests that reach inside the picker. The rest are in tests/.

mod culling;
mod hard_scenes;
mod long_run;
mod materials;
mod oracle;
mod paths;
mod planted;
mod ray_trees;
mod resident;
mod sensitivity;
mod sweep;
mod synchronisation;
