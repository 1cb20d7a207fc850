//! The files that the commands write. A failure names the file.

use std::path::{Path, PathBuf};

use crate::formats::{Output, Outputs};
use crate::scene::Scene;
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use super::failure::Failure;
use super::output::note;

/// Reserves the output path of a flag, if the flag was given. Fails if the path is an input or is already reserved, or
/// if its folder does not exist.
pub fn claim(outputs: &mut Outputs, path: &Option<PathBuf>) -> Result<Option<Output>, Failure> {
    Ok(path.as_ref().map(|path| outputs.claim(path)).transpose()?)
}

/// Saves a scene. Whatever the format could not store is printed as warnings, and also returned.
pub fn save_scene(scene: &Scene, path: &Path) -> Result<Vec<String>, Failure> {
    let lost = scene.save(path)?;
    for sentence in &lost {
        note(&format!("warning: {}: {sentence}", path.display()));
    }
    Ok(lost)
}

/// Writes a map as a NumPy array of this shape, if it was asked for.
pub fn write_npy<T: AutoSerialize>(output: Option<Output>, shape: &[u64], values: &[T]) -> Result<(), Failure> {
    let Some(output) = output else { return Ok(()) };
    let bytes = npy(shape, values).map_err(|error| Failure::Input(error.to_string()))?;
    Ok(output.write(&bytes)?)
}

fn npy<T: AutoSerialize>(shape: &[u64], values: &[T]) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let options = WriteOptions::<T>::new().default_dtype().shape(shape);
    let mut array = options.writer(&mut bytes).begin_nd()?;
    for value in values {
        array.push(value)?;
    }
    array.finish()?;
    Ok(bytes)
}
