//! Models whose files are stored inside the scene file, in base64.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::schema::FileCopy;
use crate::formats::{Parsed, fail};
use crate::scene::{KeptFile, Model};

/// The models that a scene file will hold, each once.
#[derive(Default)]
pub(super) struct Embedding(Vec<Arc<Model>>);

impl Embedding {
    /// Adds a model, and returns its index in the key `embedded`.
    pub fn add(&mut self, model: &Arc<Model>) -> Parsed<u32> {
        if model.kept.is_empty() {
            fail!("{:?} was opened without keeping its files", model.path);
        }
        let known = self.0.iter().position(|known| Arc::ptr_eq(known, model));
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(model.clone());
        }
        Ok(index as u32)
    }

    pub fn write(&self) -> Vec<Vec<FileCopy>> {
        let copy = |file: &KeptFile| FileCopy {
            path: file.path.clone(),
            base64: BASE64_STANDARD.encode(&file.bytes),
        };
        self.0
            .iter()
            .map(|model| model.kept.iter().map(copy).collect())
            .collect()
    }
}

/// Decodes each embedded model's files.
pub(super) fn read(models: Vec<Vec<FileCopy>>) -> Parsed<Vec<Vec<KeptFile>>> {
    let decode = |FileCopy { path, base64 }| match BASE64_STANDARD.decode(base64) {
        Ok(bytes) => Ok(KeptFile { path, bytes }),
        Err(error) => fail!("the embedded file {path:?} is not base64: {error}"),
    };
    models
        .into_iter()
        .map(|files| files.into_iter().map(decode).collect())
        .collect()
}
