//! The panels around the scene's image, and the marks that are drawn over it.
//!
//! A panel reads the editor and never changes it: it adds what the user asked for to the frame's `Requests`. It keeps
//! only what is its own, like a search text.
//!
//! | File | Job |
//! | --- | --- |
//! | `panels` | The window's layout, which runs all the others |
//! | `tool_bar`, `status_bar` | The menus and tools above the scene, and the line below it |
//! | `outliner`, `outliner_row` | The left panel: the tree of nodes |
//! | `inspector` | The right panel |
//! | `pick`, `measurement`, `transform`, `look`, `sections` | Its larger parts |
//! | `marks`, `dimensions`, `projector` | Over the image, at places in the scene: handles and markers, and measurements |
//! | `compass`, `difference`, `banners` | Also over it: the axes, the audit, and messages |
//! | `dialogs`, `column_dialog`, `help` | What takes all input |
//! | `theme`, `text`, `widgets` | Colours, how names and numbers are written, and small shared pieces |

mod banners;
mod column_dialog;
mod compass;
mod dialogs;
mod difference;
mod dimensions;
mod help;
mod inspector;
mod look;
mod marks;
mod measurement;
mod outliner;
mod outliner_row;
mod panels;
mod pick;
mod projector;
mod sections;
mod status_bar;
mod text;
mod theme;
mod tool_bar;
mod transform;
mod widgets;

pub(super) use dimensions::picture;
pub(super) use panels::{Panels, Sources};
