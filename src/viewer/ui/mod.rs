//! The panels around the scene's image, and the marks that are drawn over it.
//!
//! A panel reads the editor and never changes it: it adds what the user asked for to the frame's `Requests`. It keeps
//! only what is its own, like a search text.
//!
//! | File | Job |
//! | --- | --- |
//! | `panels` | The window's layout, which runs all the others |
//! | `tool_bar`, `status_bar` | The menus and tools above the scene, and the line below it |
//! | `outliner` | The left panel: the tree of nodes |
//! | `inspector` | The right panel |
//! | `pick`, `measurement`, `transform`, `sections` | Its larger parts |
//! | `marks`, `difference`, `banners` | Over the image: things at places in the scene, the audit, and messages |
//! | `dialogs`, `help` | What takes all input |
//! | `theme`, `text`, `widgets` | Colours, how names and numbers are written, and small shared pieces |

mod banners;
mod dialogs;
mod difference;
mod help;
mod inspector;
mod marks;
mod measurement;
mod outliner;
mod panels;
mod pick;
mod sections;
mod status_bar;
mod text;
mod theme;
mod tool_bar;
mod transform;
mod widgets;

pub(super) use panels::{Panels, Sources};
