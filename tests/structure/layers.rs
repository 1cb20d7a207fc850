//! Each module uses only the modules below it.

use std::path::{Path, PathBuf};

/// Each module, the modules that it may use, and the crates that it may not.
const LAYERS: &[(&str, &[&str], &[&str])] = &[
    ("geometry", &[], &["ash", "winit", "egui"]),
    ("scene", &["geometry"], &["ash", "winit", "egui"]),
    ("formats", &["scene", "geometry"], &["ash", "winit", "egui"]),
    ("query", &["scene", "geometry"], &["ash", "winit", "egui"]),
    ("interact", &["query", "scene", "geometry"], &["ash", "winit", "egui"]),
    ("measure", &["query", "scene", "geometry"], &["ash", "winit", "egui"]),
    ("gpu", &["geometry"], &["egui"]),
    ("render", &["gpu", "scene", "geometry"], &["winit", "egui"]),
    (
        "picking",
        &["render", "gpu", "query", "scene", "geometry"],
        &["winit", "egui"],
    ),
    (
        "viewer",
        &[
            "picking", "render", "gpu", "interact", "measure", "query", "formats", "scene", "geometry",
        ],
        &[],
    ),
    (
        "cli",
        &[
            "viewer", "picking", "render", "gpu", "interact", "measure", "query", "formats", "scene", "geometry",
        ],
        &["ash", "winit", "egui"],
    ),
];

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("tests"));
    paths
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}

#[test]
fn imports_run_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = std::fs::read_dir(&source)
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.count(), LAYERS.len(), "each module has a line above");
    for (layer, allowed, banned) in LAYERS {
        for file in files(&source.join(layer)) {
            let text = std::fs::read_to_string(&file).unwrap();
            for line in text
                .lines()
                .take_while(|line| *line != "mod tests {")
                .filter(|line| !line.trim_start().starts_with("//"))
            {
                // What the crate's root re-exports would hide where it is from, so that is no module either.
                for used in line
                    .split("crate::")
                    .skip(1)
                    .map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next().unwrap())
                {
                    assert!(
                        used == "error" || used == *layer || allowed.contains(&used),
                        "{}: {line}",
                        file.display()
                    );
                }
                assert!(
                    !banned.iter().any(|name| line.contains(&format!(" {name}::"))),
                    "{}: {line}",
                    file.display()
                );
            }
        }
    }
}
