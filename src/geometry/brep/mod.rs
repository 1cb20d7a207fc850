//! The true faces of a CAD solid (its boundary representation), and the facets that stand for them.
//!
//! The GPU draws the facets. For a ray or a point, a facet only says which face to look at, and where to start. Each face
//! has a *reach*: all of it lies within that distance of its facets. A facet answers for the points of its face's surface
//! that are within its reach, and inside the face's *rim*. Neighbouring facets may answer for the same point.
//!
//! | File | Job |
//! | --- | --- |
//! | `surface`, `curve` | Unbounded surfaces, and the curves of edges |
//! | `roots` | Where a ray meets a surface |
//! | `rim` | A face's boundary, and which side of it a point is on |
//! | `face` | A solid's faces, and how far each lies from its facets |
//! | `facet` | What one facet answers: crossings, normals and nearest points |

mod curve;
mod face;
mod facet;
mod rim;
mod roots;
mod surface;

pub(crate) use curve::{Curve, Edge, FreeCurve};
pub(crate) use face::{Brep, Draft, Face};
pub(crate) use facet::TrueFacet;
pub(crate) use rim::Piece;
pub(crate) use roots::root_between;
pub(crate) use surface::{Foot, FreeSurface, Surface};
