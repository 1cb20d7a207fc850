//! Finding the system's Vulkan loader, and saying what to install where Vulkan does not start.

use std::sync::OnceLock;

use crate::error::{Error, Result};

/// Where Homebrew and the Vulkan SDK put the loader. macOS does not search there by itself.
const MACOS_PATHS: [&str; 2] = [
    "/opt/homebrew/lib/libvulkan.1.dylib",
    "/usr/local/lib/libvulkan.1.dylib",
];

/// A software driver and its compiler map about this many bytes as they load.
const DRIVER_BYTES: usize = 512 << 20;

const INSTALL_DRIVER: &str = if cfg!(target_os = "macos") {
    "install the Vulkan loader and MoltenVK (brew install vulkan-loader molten-vk)"
} else if cfg!(windows) {
    "install a graphics driver with Vulkan 1.3, from the maker of the GPU"
} else {
    "install a Vulkan 1.3 driver (Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)"
};

pub(super) const INSTALL_LAYER: &str = if cfg!(target_os = "macos") {
    "brew install vulkan-validationlayers"
} else if cfg!(windows) {
    "install the Vulkan SDK"
} else {
    "Debian and Ubuntu: apt install vulkan-validationlayers"
};

pub(super) fn entry() -> Result<ash::Entry> {
    /// The loader is never unloaded, since another thread may be running its code.
    static LOADER: OnceLock<ash::Entry> = OnceLock::new();
    if let Some(entry) = LOADER.get() {
        return Ok(entry.clone());
    }
    let entry = load().ok_or_else(|| missing("there is no Vulkan loader"))?;
    Ok(LOADER.get_or_init(|| entry).clone())
}

fn load() -> Option<ash::Entry> {
    // SAFETY: the system's Vulkan loader is trusted.
    let found = unsafe { ash::Entry::load() }.ok();
    if found.is_some() || !cfg!(target_os = "macos") {
        return found;
    }
    // SAFETY: a Vulkan loader that is installed at one of these paths is trusted too.
    MACOS_PATHS
        .iter()
        .find_map(|path| unsafe { ash::Entry::load_from(path) }.ok())
}

/// The error for a loader, driver or device that appears to be missing. A driver that had too little memory to load
/// looks missing too, so this makes a trial allocation and returns `OutOfMemory` if that fails.
pub(super) fn missing(what: &str) -> Error {
    let mut room = Vec::<u8>::new();
    let has_room = room.try_reserve_exact(DRIVER_BYTES).is_ok();
    // An allocation that is never used could be optimised away.
    std::hint::black_box(room);
    if has_room {
        Error::Unavailable(format!("{what}: {INSTALL_DRIVER}"))
    } else {
        Error::OutOfMemory
    }
}
