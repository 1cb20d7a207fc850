//! Injecting Vulkan failures through a stand-in for the loader, so that the product needs no hooks.

use std::path::{Path, PathBuf};
use std::process::Command;

use truepick::ash::vk;

/// Builds the stand-in in a folder, and makes a command load it.
pub fn inject(command: &mut Command, folder: &Path) -> Faults {
    let (source, library) = (folder.join("loader.rs"), folder.join("libvulkan.so.1"));
    std::fs::write(&source, include_str!("loader.rs")).unwrap();
    // It must stay loaded under that name, or a second picker would find the real one.
    let link = "-Clink-arg=-Wl,-soname,libvulkan.so.1,-z,nodelete";
    let built = Command::new("rustc")
        .args(["--edition=2024", "--crate-type=cdylib", link, "-o"])
        .args([&library, &source])
        .status();
    assert!(built.expect("these tests need rustc").success());
    let listed = String::from_utf8(Command::new("/sbin/ldconfig").arg("-p").output().unwrap().stdout).unwrap();
    let real = listed
        .lines()
        .find(|line| line.contains("libvulkan.so.1 ") && line.contains("64"))
        .expect("install libvulkan1");
    let others = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let paths = std::env::join_paths([folder.into()].into_iter().chain(std::env::split_paths(&others))).unwrap();
    command
        .env("LD_LIBRARY_PATH", paths)
        .env("REAL_LOADER", real.rsplit(' ').next().unwrap())
        .env("FAULT_FILE", folder.join("fault"));
    Faults(folder.join("fault"))
}

pub struct Faults(PathBuf);

impl Faults {
    /// Lets `skip` calls of a function through, and makes the next `count` return `code`.
    pub fn arm(&self, function: &str, code: vk::Result, skip: u32, count: u32) {
        let draft = self.0.with_extension("new");
        std::fs::write(&draft, format!("{function} {} {skip} {count}", code.as_raw())).unwrap();
        std::fs::rename(draft, &self.0).unwrap();
    }

    pub fn is_armed(&self) -> bool {
        self.0.exists()
    }

    /// True if the fault had not happened yet.
    pub fn disarm(&self) -> bool {
        std::fs::remove_file(&self.0).is_ok()
    }
}

/// Runs the calling test again in a process of its own, with the stand-in. That one gets `Some`.
pub fn alone() -> Option<Faults> {
    if let Some(file) = std::env::var_os("FAULT_FILE") {
        return Some(Faults(file.into()));
    }
    let (folder, mut command) = (
        tempfile::tempdir().unwrap(),
        Command::new(std::env::current_exe().unwrap()),
    );
    inject(&mut command, folder.path());
    let output = command
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    print!("{said}");
    None
}
