//! The models that a scene file names. Each is read once, however often and by whatever path it is named.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::keys::needed;
use super::schema::{Branch, FileNode};
use crate::formats::model_file::read_model;
use crate::formats::paths::absolute;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{Address, Holder, MAX_NODES, MAX_PLACED_PARTS, Model};

pub(super) struct Models<'a> {
    /// The scene file's.
    reader: &'a Reader<'a>,
    by_name: FxHashMap<String, Arc<Model>>,
    by_path: FxHashMap<PathBuf, Arc<Model>>,
    pub warnings: Vec<String>,
}

impl<'a> Models<'a> {
    pub fn new(reader: &'a Reader<'a>) -> Self {
        Self {
            reader,
            by_name: FxHashMap::default(),
            by_path: FxHashMap::default(),
            warnings: Vec::new(),
        }
    }

    /// A small file can name a large model again and again, so the limits are checked before any node is made.
    pub fn check_size(&mut self, roots: &[FileNode]) -> Parsed<()> {
        let mut nodes = 0;
        let mut parts = 0;
        let mut waiting: Vec<&FileNode> = roots.iter().rev().collect();
        while let Some(node) = waiting.pop() {
            nodes += 1;
            if let Some(name) = &node.model {
                let holder = self.holder(name, node.branch.as_ref());
                let holder = holder.map_err(|fault| fault.within(node.label()))?;
                let size = holder.model.size(&holder.tops());
                nodes += size.nodes;
                parts += size.parts;
            }
            if nodes > MAX_NODES || parts > MAX_PLACED_PARTS {
                fail!(
                    "with its models it exceeds the limit of {MAX_NODES} nodes and instances, \
                     or of {MAX_PLACED_PARTS} placed parts"
                );
            }
            waiting.extend(node.children.iter().flatten().rev());
            for edit in node.edits.iter().flatten() {
                waiting.extend(edit.children.iter().flatten());
            }
        }
        Ok(())
    }

    pub fn holder(&mut self, name: &str, branch: Option<&Branch>) -> Parsed<Holder> {
        let model = self.model(name)?;
        let branch = match branch {
            Some(branch) => Some(Address {
                node: needed(branch.node, "node")?,
                instance: branch.instance,
            }),
            None => None,
        };
        if branch.is_some_and(|branch| !model.has(branch)) {
            fail!("its branch is not in {name:?}");
        }
        Ok(Holder {
            model,
            branch,
            implicit: false,
        })
    }

    fn model(&mut self, name: &str) -> Parsed<Arc<Model>> {
        if let Some(model) = self.by_name.get(name) {
            return Ok(model.clone());
        }
        let path = self.path(name);
        let known = absolute(&path).ok().and_then(|path| self.by_path.get(&path));
        let model = match known {
            Some(model) => model.clone(),
            None => {
                let reader = self.reader.for_named(&path);
                let model = read_model(&reader).map_err(|fault| fault.in_named_file(&path))?;
                self.warnings.extend(reader.take_warnings());
                self.reader.note_files(reader.take_files());
                model
            }
        };
        self.by_path.insert(model.path.clone(), model.clone());
        self.by_name.insert(name.into(), model.clone());
        Ok(model)
    }

    /// A scene file that is opened through a link names its models from where it really lies, or else from the link.
    fn path(&self, name: &str) -> PathBuf {
        let beside_link = self.reader.beside(name);
        let Ok(real) = self.reader.path.canonicalize() else {
            return beside_link;
        };
        let beside_file = Reader::new(&real, self.reader.progress).beside(name);
        match (beside_link.canonicalize(), beside_file.canonicalize()) {
            (Err(_), Ok(_)) => return beside_file,
            (Ok(one), Ok(other)) if one != other => self.reader.warn(format!(
                "{name:?} is taken from beside this link, though there is another beside the file that it points to"
            )),
            _ => {}
        }
        beside_link
    }
}
