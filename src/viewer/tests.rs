//! Jobs in the editor, without a window.
