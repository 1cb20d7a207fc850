//! The tree of nodes, chains and residues, or the matches of a search.
//!
//! A scene may have millions of nodes. So the list of rows is rebuilt only when it changes, and only the visible rows
//! are drawn. Each row is a single widget, whose parts are painted and hit-tested by this code.

use std::ops::Range;

use egui::{ScrollArea, Sense, TextEdit, Ui, vec2};
use rustc_hash::FxHashSet;

use super::outliner_row::{Cells, Fold, ROW_HEIGHT, RowState, paint_row};
use super::widgets::heading;
use crate::scene::{Flags, ObjectId, Scene};
use crate::viewer::actions::action::{Action, Requests, WidgetAction};
use crate::viewer::state::editor::Editor;
use crate::viewer::state::parts::Part;

/// How many of the last drawn rows may be cut off or below the panel's edge, and so don't count as visible.
const CUT_OFF_ROWS: usize = 2;

#[derive(Clone, Copy)]
struct Row {
    part: Part,
    /// The model file's parent node, if this part is its only child. The two then share one row.
    holder: Option<ObjectId>,
    depth: u16,
}

impl Row {
    fn new(scene: &Scene, part: Part, depth: u16) -> Self {
        if let Part::Object(holder) = part
            && let Some(lone) = lone_object(scene, holder)
        {
            return Self {
                part: Part::Object(lone),
                holder: Some(holder),
                depth,
            };
        }
        Self {
            part,
            holder: None,
            depth,
        }
    }

    fn objects(self, scene: &Scene) -> impl Iterator<Item = ObjectId> + '_ {
        self.part.objects(scene).chain(self.holder)
    }

    fn shows(self, part: Part) -> bool {
        self.part == part || self.holder.map(Part::Object) == Some(part)
    }

    fn caption(self, scene: &Scene) -> String {
        self.holder.map_or(self.part, Part::Object).caption(scene)
    }

    /// A chain or residue is visible if any atom is, and locked if all are.
    fn flags(self, scene: &Scene) -> Flags {
        let own = || self.part.objects(scene).filter_map(|object| scene.flags(object));
        let flags = Flags {
            visible: own().any(|flags| flags.visible),
            locked: own().next().is_some() && own().all(|flags| flags.locked),
            ..Flags::default()
        };
        flags.under(self.holder.and_then(|holder| scene.flags(holder)).unwrap_or_default())
    }
}

/// The only object under a model file's parent node. `None` if there are more, or if `holder` is not such a node.
fn lone_object(scene: &Scene, holder: ObjectId) -> Option<ObjectId> {
    scene.tree().get(holder.key)?.holder()?;
    let mut children = scene.children(Some(holder));
    let lone = children.next()?;
    (children.next().is_none() && scene.children(Some(lone)).next().is_none()).then_some(lone)
}

#[derive(Default)]
pub(super) struct Outliner {
    search: String,
    /// The parts that are not in their default state. By default roots are expanded and all other nodes are collapsed.
    toggled: FxHashSet<Part>,
    rows: Vec<Row>,
    /// The tree's revision that the rows were listed for.
    listed_revision: Option<u64>,
    /// The version of the selection that was last scrolled into view.
    revealed_version: u64,
    in_sight: Range<usize>,
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, requests: &mut Requests) {
        heading(ui, "Outliner");
        let search = TextEdit::singleline(&mut self.search)
            .hint_text("Search")
            .desired_width(f32::INFINITY)
            .margin(vec2(6.0, 4.0));
        let search = ui.add(search);
        let revealed = self.reveal_new_selection(editor);
        if self.listed_revision != Some(editor.tree_revision) || search.changed() {
            self.rows = if self.is_searching() {
                self.list_matches(&editor.scene)
            } else {
                self.list_tree(&editor.scene)
            };
            self.listed_revision = Some(editor.tree_revision);
        }
        let entered = search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if entered && self.is_searching() {
            let matches = self
                .rows
                .iter()
                .flat_map(|row| row.part.objects(&editor.scene))
                .collect();
            requests.widgets.push(WidgetAction::Select(matches));
        }
        if self.rows.is_empty() {
            ui.weak("Nothing");
        }

        let mut area = ScrollArea::vertical().auto_shrink(false);
        if let Some(part) = revealed
            && let Some(index) = self.rows.iter().position(|row| row.shows(part))
            && !self.in_sight.contains(&index)
        {
            let centered = index as f32 * ROW_HEIGHT - ui.available_height() / 2.0;
            area = area.vertical_scroll_offset(centered.max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, range| {
            self.in_sight = range.start..range.end.saturating_sub(CUT_OFF_ROWS);
            for index in range {
                self.show_row(ui, editor, self.rows[index], requests);
            }
        });
    }

    fn is_searching(&self) -> bool {
        !self.search.trim().is_empty()
    }

    fn is_open(&self, scene: &Scene, part: Part) -> bool {
        let above = match part.parent(scene) {
            Some(Part::Object(holder)) if lone_object(scene, holder).is_some() => {
                scene.parent(holder).map(Part::Object)
            }
            parent => parent,
        };
        above.is_none() != self.toggled.contains(&part)
    }

    fn toggle(&mut self, part: Part) {
        if !self.toggled.remove(&part) {
            self.toggled.insert(part);
        }
        self.listed_revision = None;
    }

    /// If the selection has changed, expands the ancestors of the part that was selected last, and returns that part.
    fn reveal_new_selection(&mut self, editor: &Editor) -> Option<Part> {
        if self.revealed_version == editor.selection.version {
            return None;
        }
        self.revealed_version = editor.selection.version;
        let latest = match *editor.selected_parts.last()? {
            // For an atom, reveal its residue, or its molecule if it has no residue.
            atom @ Part::Object(ObjectId { atom: Some(_), .. }) => atom.parent(&editor.scene)?,
            other => other,
        };
        for ancestor in latest.ancestors(&editor.scene) {
            if !self.is_open(&editor.scene, ancestor) {
                self.toggle(ancestor);
            }
        }
        Some(latest)
    }

    /// Lists the rows that match the search. Case and spaces don't matter, so "gln27" finds "A GLN 27".
    fn list_matches(&self, scene: &Scene) -> Vec<Row> {
        let plain = |text: &str| text.to_lowercase().replace(' ', "");
        let wanted = plain(&self.search);
        let mut rows: Vec<_> = Part::all(scene)
            .filter(|part| plain(&part.caption(scene)).contains(&wanted))
            .map(|part| Row::new(scene, part, 0))
            .collect();
        rows.dedup_by_key(|row| row.part);
        rows
    }

    fn list_tree(&self, scene: &Scene) -> Vec<Row> {
        let mut rows = Vec::new();
        let roots = scene.children(None).rev();
        let mut waiting: Vec<_> = roots.map(|root| Row::new(scene, Part::Object(root), 0)).collect();
        while let Some(row) = waiting.pop() {
            rows.push(row);
            if self.is_open(scene, row.part) {
                for child in row.part.children(scene).into_iter().rev() {
                    waiting.push(Row::new(scene, child, row.depth + 1));
                }
            }
        }
        rows
    }

    fn fold(&self, scene: &Scene, part: Part) -> Fold {
        if self.is_searching() || !part.has_children(scene) {
            Fold::Leaf
        } else if self.is_open(scene, part) {
            Fold::Open
        } else {
            Fold::Closed
        }
    }

    fn show_row(&mut self, ui: &mut Ui, editor: &Editor, row: Row, requests: &mut Requests) {
        let scene = &editor.scene;
        let size = vec2(ui.available_width().max(0.0), ROW_HEIGHT);
        let (whole, response) = ui.allocate_exact_size(size, Sense::CLICK);
        let cells = Cells::new(whole, row.depth);
        let is_visible = |object| scene.effective_flags(object).is_some_and(|flags| flags.visible);
        let is_holder_selected = row.holder.is_some_and(|holder| editor.selection.contains(holder));
        let state = RowState {
            own_flags: row.flags(scene),
            is_visible: row.part.objects(scene).any(is_visible),
            is_selected: is_holder_selected || row.part.is_selected(scene, &editor.selection),
            is_hovered: response.contains_pointer(),
            fold: self.fold(scene, row.part),
        };
        paint_row(ui, &cells, &state, row.caption(scene));

        let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) else {
            return;
        };
        let objects = row.objects(scene).collect();
        if cells.eye.contains(at) {
            let visible = !state.own_flags.visible;
            requests.widgets.push(WidgetAction::SetVisible { objects, visible });
        } else if cells.lock.contains(at) {
            let locked = !state.own_flags.locked;
            requests.widgets.push(WidgetAction::SetLocked { objects, locked });
        } else if state.fold != Fold::Leaf && cells.arrow.contains(at) {
            self.toggle(row.part);
            ui.ctx().request_repaint();
        } else {
            let keys = ui.input(|input| input.modifiers);
            requests.widgets.push(WidgetAction::Click { part: row.part, keys });
            if response.double_clicked() {
                requests.actions.push(Action::FrameSelection);
            }
        }
    }
}
