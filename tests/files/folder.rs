//! Writing files, and looking at what is in them.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use truepick::{Description, Error, Hit, Scene, Verdict};

use crate::support::device::picker;
use crate::support::paper::{assert_near, view};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), &bytes).unwrap();
        keep(&self.path(name), "SEED_FOLDER");
        self.path(name)
    }

    #[track_caller]
    pub fn open(&self, name: &str, bytes: impl AsRef<[u8]>) -> Scene {
        Scene::open(self.write(name, bytes)).unwrap()
    }
}

/// Copies a file into the folder that a variable names, for the fuzzer or the glTF validator.
pub fn keep(file: &Path, variable: &str) {
    if let Some(folder) = std::env::var_os(variable) {
        let name = format!(
            "{:x}-{}",
            RandomState::new().hash_one(0),
            file.file_name().unwrap().to_string_lossy().to_lowercase()
        );
        std::fs::copy(file, Path::new(&folder).join(name)).unwrap();
    }
}

/// The file must be refused with these words, and in text at this line.
#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &str, at: Option<usize>) {
    match Scene::open(Folder::new().write(name, bytes)) {
        Err(Error::File { path, line, cause, .. }) => assert!(
            path.ends_with(name) && cause.contains(words) && (at.is_none() || line == at),
            "line {line:?}: {cause}"
        ),
        other => panic!("{name}: {:?}", other.map(|_| "it opened")),
    }
}

/// The text as other systems and people save it.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        text.into(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.trim_end().into(),
        format!("{text}\n\n"),
    ];
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

/// Both methods must hit this point at its pixel on paper, and agree everywhere else.
#[track_caller]
pub fn hit_at(scene: &Scene, point: [f64; 3]) -> (Hit, Description) {
    let (mut picker, pixel) = (picker(), view().project(point).unwrap().as_uvec2());
    let (pick, hit) = (
        picker.pick(scene, &view(), pixel).unwrap().expect("a hit"),
        scene.cast(&view(), pixel).unwrap().expect("a hit"),
    );
    assert_eq!(
        (pick.verdict, pick.hit.object, pick.hit.primitive),
        (Verdict::Confirmed, hit.object, hit.primitive)
    );
    [pick.hit.point, hit.point]
        .into_iter()
        .for_each(|found| assert_near(found, point));
    assert_eq!(picker.validate(scene, &view()).unwrap().disagree, 0);
    (hit, scene.describe(hit.object).unwrap())
}

#[track_caller]
pub fn assert_nothing_at(scene: &Scene, point: [f64; 3]) {
    let pixel = view().project(point).unwrap().as_uvec2();
    assert_eq!(
        (
            picker().pick(scene, &view(), pixel).unwrap(),
            scene.cast(&view(), pixel).unwrap()
        ),
        (None, None)
    );
}

/// The colour that the picture has at a point's pixel on paper.
pub fn color_at(scene: &Scene, point: [f64; 3]) -> [u8; 3] {
    let pixel = view().project(point).unwrap().as_uvec2();
    let picture = picker().render(scene, &view(), &Default::default()).unwrap();
    let start = 4 * (pixel.y * picture.size.x + pixel.x) as usize;
    picture.rgba[start..start + 3].try_into().unwrap()
}
