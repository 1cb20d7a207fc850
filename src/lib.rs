mod error; mod geometry; mod scene; mod query;
pub use error::*; pub use geometry::*; pub use scene::*; pub use query::*;
