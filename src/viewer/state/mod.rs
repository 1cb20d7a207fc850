//! The editor's state. It needs no window and no GPU.
//!
//! | File | Job |
//! | --- | --- |
//! | `editor`, `choices`, `opening` | The whole state, the user's settings, and how a scene is first shown |
//! | `navigation`, `orbit` | The camera and its moves |
//! | `selection`, `parts`, `points` | Selected objects, a molecule's chains and residues, and selected cloud points |
//! | `handles`, `section_handle` | The move, rotate and scale handles, and a section plane's knob |
//! | `measuring`, `figures` | The list of measurements, and the figures of each |
//! | `clashes`, `deviations`, `surroundings` | The list of clashes; a scan's distances from a model; the selection's size and neighbours |
//! | `floor` | Keeping parts on the floor |
//! | `job` | Long work on other threads |
//! | `questions`, `extreme` | Questions about a scene that only the viewer asks |

pub(super) mod choices;
mod clashes;
mod deviations;
pub(super) mod editor;
mod extreme;
pub(super) mod figures;
mod floor;
pub(super) mod handles;
pub(super) mod job;
mod measuring;
pub(super) mod navigation;
mod opening;
mod orbit;
pub(super) mod parts;
mod points;
mod questions;
pub(super) mod section_handle;
mod selection;
mod surroundings;
