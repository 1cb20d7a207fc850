//! A log of which items changed in a world's recent revisions, so that the GPU's copy can be updated without reading
//! every item.

use super::item::ItemId;

/// The log keeps at least this many entries, however small the world is.
const MIN_KEPT: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    Changed(ItemId),
    Committed { revision: u64 },
}

#[derive(Debug, Clone, Default)]
pub(super) struct Changes {
    /// The entries, oldest first.
    log: Vec<Entry>,
}

impl Changes {
    pub fn note(&mut self, id: ItemId) {
        self.log.push(Entry::Changed(id));
    }

    /// Ends a revision, and trims the log. `items` is the world's item count. Replaying more changes than that would be
    /// no faster than copying every item, so older entries are dropped.
    pub fn commit(&mut self, revision: u64, items: usize) {
        self.log.push(Entry::Committed { revision });
        let kept = MIN_KEPT + items;
        if self.log.len() > 2 * kept {
            self.log.drain(..self.log.len() - kept);
        }
    }

    /// The items that changed after `revision`, each listed once. `None` if that revision is not in the log.
    pub fn since(&self, revision: u64) -> Option<Vec<ItemId>> {
        let start = self
            .log
            .iter()
            .rposition(|&entry| entry == Entry::Committed { revision })?;
        let mut ids = Vec::new();
        for entry in &self.log[start..] {
            if let Entry::Changed(id) = entry {
                ids.push(*id);
            }
        }
        ids.sort_unstable();
        ids.dedup();
        Some(ids)
    }
}
