//! Which items changed in a world's last revisions, so that a copy on the device can follow without reading them all.

use super::item::ItemId;

/// At least so many entries are kept, however small the world.
const MIN_KEPT: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    Changed(ItemId),
    Committed { revision: u64 },
}

#[derive(Debug, Clone, Default)]
pub(super) struct Changes {
    /// Oldest first.
    log: Vec<Entry>,
}

impl Changes {
    pub fn note(&mut self, id: ItemId) {
        self.log.push(Entry::Changed(id));
    }

    /// Ends a revision. More changes than there are `items` would be no quicker to follow than to start anew.
    pub fn commit(&mut self, revision: u64, items: usize) {
        self.log.push(Entry::Committed { revision });
        let kept = MIN_KEPT + items;
        if self.log.len() > 2 * kept {
            self.log.drain(..self.log.len() - kept);
        }
    }

    /// Each item that changed after a revision, once.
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
