//! Reading and saving, with files that these tests write themselves.

mod animated_edits;
mod clouds;
mod compressed;
mod edited_models;
mod folder;
mod gltf;
mod meshes;
mod molecules;
mod object_names;
mod released;
mod reopening;
mod safe_saving;
mod saving;
mod scans;
mod scenes;
mod slicers;
mod step;
mod step_writer;
mod tables;
mod three_mf;
mod units;
