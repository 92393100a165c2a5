//! Noticing the numbers that overflow on the CPU, before they become 0.

use super::{Effects, workshop::Workshop};
use crate::{Diagnostic, ir::Emitter};

impl Workshop {
    /// Blames an emitter for what has overflowed since the last call.
    pub fn note_overflow(&mut self, emitter: &Emitter) {
        if self.vm.take_overflow() {
            let culprit = (emitter.name.clone(), emitter.location.clone());
            if !self.probe.overflows.contains(&culprit) {
                self.probe.overflows.push(culprit);
            }
        }
    }
}

impl Effects {
    /// Starts or stops watching, which is slow. Gives the name and place of each emitter in which a
    /// number has overflowed since the last call.
    #[cfg_attr(not(feature = "stage"), expect(dead_code, reason = "smoke runs call it"))]
    pub(crate) fn watch_overflows(&mut self, watched: bool) -> Vec<(String, Diagnostic)> {
        self.shop.vm.watch(watched);
        std::mem::take(&mut self.shop.probe.overflows)
    }
}
