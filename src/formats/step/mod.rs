//! STEP (ISO 10303-21: AP203, AP214 and AP242). Only this folder uses the stepmesh crate, which parses the file, decodes
//! its assembly, curves and surfaces, and tessellates single faces. The crate works in millimetres.
//!
//! | File | Job |
//! | --- | --- |
//! | `read` | From bytes to a model |
//! | `entities` | Typed access to the file's entities |
//! | `products` | The assembly: which shapes each product has, and where its parts are |
//! | `colors` | The colour of each styled entity |
//! | `topology`, `geometry` | A shape's shells, faces and edges; their surfaces and curves |
//! | `sampling`, `tessellation` | Edges into polylines; faces into facets |
//! | `shape`, `true_forms` | The facets and true faces as a shape; the crate's surfaces and curves as truepick's |
//! | `tessellated` | Shapes that the file gives as triangles |

mod colors;
mod entities;
mod geometry;
mod products;
mod read;
mod sampling;
mod shape;
mod tessellated;
mod tessellation;
mod topology;
mod true_forms;

pub(super) use read::read;
