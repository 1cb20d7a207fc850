//! The models that a scene file names. Each is read once, however often and by whatever path it is named.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::keys::needed;
use super::parts::{Followed, PartIndex};
use super::schema::FileNode;
use crate::error::ErrorKind;
use crate::formats::model_file::read_model;
use crate::formats::reading::paths::absolute;
use crate::formats::{Parsed, Reader, fail};
use crate::scene::{Address, Holder, KeptFile, MAX_NODES, MAX_PLACED_PARTS, Model};

/// The column names that a node gives for a table. Two nodes may read one table with different names.
type Columns = Option<Vec<String>>;

pub(super) struct Models<'a> {
    /// The reader of the scene file itself.
    reader: &'a Reader<'a>,
    /// Whether the scene file is older than version 5. Those versions never rejected a table for unclear columns.
    predates_columns: bool,
    /// The files of each embedded model.
    embedded: Vec<Vec<KeptFile>>,
    by_index: FxHashMap<(u32, Columns), Arc<Model>>,
    by_name: FxHashMap<(String, Columns), Arc<Model>>,
    by_path: FxHashMap<(PathBuf, Columns), Arc<Model>>,
    /// The part index of each model, keyed by the model's address in memory. Built on first use.
    indices: FxHashMap<usize, PartIndex>,
    pub warnings: Vec<String>,
}

impl<'a> Models<'a> {
    pub fn new(reader: &'a Reader<'a>, embedded: Vec<Vec<KeptFile>>, predates_columns: bool) -> Self {
        Self {
            reader,
            predates_columns,
            embedded,
            by_index: FxHashMap::default(),
            by_name: FxHashMap::default(),
            by_path: FxHashMap::default(),
            indices: FxHashMap::default(),
            warnings: Vec::new(),
        }
    }

    /// Checks the limits on nodes and parts before any node is made, since a small file can refer to a large model many
    /// times.
    pub fn check_size(&mut self, roots: &[FileNode]) -> Parsed<()> {
        let mut nodes = 0;
        let mut parts = 0;
        let mut waiting: Vec<&FileNode> = roots.iter().rev().collect();
        while let Some(node) = waiting.pop() {
            nodes += 1;
            if let Some(name) = &node.model {
                let (holder, _) = self.holder(name, node).map_err(|fault| fault.within(node.label()))?;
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

    /// Loads the model that a node names, and finds the current node indices of the parts that the node refers to.
    pub fn holder(&mut self, name: &str, node: &FileNode) -> Parsed<(Holder, Followed)> {
        let columns = node.columns.clone().or(self.reader.columns.map(Vec::from));
        let model = match node.embedded {
            Some(index) => self.embedded_model(index, name, columns)?,
            None => self.model(name, columns)?,
        };
        let mut followed = Followed::default();
        if let Some(parts) = &node.parts {
            let index = self
                .indices
                .entry(Arc::as_ptr(&model).addr())
                .or_insert_with(|| PartIndex::new(&model));
            followed = index
                .follow(&model, parts)
                .map_err(|fault| fault.within(format!("{name:?}")))?;
        }
        let branch = match &node.branch {
            Some(branch) => Some(Address {
                node: followed.number(needed(branch.node, "node")?),
                instance: branch.instance,
            }),
            None => None,
        };
        if branch.is_some_and(|branch| !model.has(branch)) {
            fail!("its branch is not in {name:?}");
        }
        let holder = Holder {
            model,
            branch,
            implicit: false,
        };
        Ok((holder, followed))
    }

    fn embedded_model(&mut self, index: u32, name: &str, columns: Columns) -> Parsed<Arc<Model>> {
        let key = (index, columns);
        if let Some(model) = self.by_index.get(&key) {
            return Ok(model.clone());
        }
        let Some(files) = self.embedded.get(index as usize) else {
            fail!("there is no embedded model {index}");
        };
        let path = Path::new(name);
        let reader = self.reader.for_embedded(path, files, key.1.as_deref());
        let model = read_model(&reader).map_err(|fault| fault.in_named_file(path))?;
        self.warnings.extend(reader.take_warnings());
        self.by_index.insert(key, model.clone());
        Ok(model)
    }

    fn model(&mut self, name: &str, columns: Columns) -> Parsed<Arc<Model>> {
        if let Some(model) = self.by_name.get(&(name.into(), columns.clone())) {
            return Ok(model.clone());
        }
        let path = self.path(name);
        let known = absolute(&path)
            .ok()
            .and_then(|path| self.by_path.get(&(path, columns.clone())));
        let model = match known {
            Some(model) => model.clone(),
            None => self
                .read(&path, columns.as_deref())
                .map_err(|fault| fault.in_named_file(&path))?,
        };
        self.by_path
            .insert((model.path.clone(), columns.clone()), model.clone());
        self.by_name.insert((name.into(), columns), model.clone());
        Ok(model)
    }

    fn read(&mut self, path: &Path, columns: Option<&[String]>) -> Parsed<Arc<Model>> {
        let reader = self.reader.for_named(path, columns);
        match read_model(&reader) {
            Ok(model) => {
                self.warnings.extend(reader.take_warnings());
                self.reader.note_files(reader.take_files());
                Ok(model)
            }
            // When this old scene was saved, the table's columns were read by position. The user arranged the scene
            // around that result, so read the table the same way.
            Err(doubt) if doubt.kind == ErrorKind::UnclearColumns && columns.is_none() && self.predates_columns => {
                self.warnings.push(format!(
                    "{}: it is read as when the scene was saved, though {}",
                    path.display(),
                    doubt.cause
                ));
                self.read(path, Some(&[]))
            }
            Err(fault) => Err(fault),
        }
    }

    /// Resolves a model's path. If the scene file was opened through a symbolic link, the model is looked for beside
    /// the link first, and then beside the real file.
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
