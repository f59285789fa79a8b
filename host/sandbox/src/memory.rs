use wasmtime::{ResourceLimiter, Result};

use crate::Fault;

/// One allowance for all the memories and tables of an instance. Wasmtime's own limiter counts each apart.
pub(crate) struct MemoryBudget {
    used: usize,
    limit: usize,
}

impl MemoryBudget {
    pub fn new(limit: usize) -> Self {
        Self { used: 0, limit }
    }

    // Trapping names the limit; a refusal would only make the guest's allocator abort.
    fn grow(&mut self, unit_bytes: usize, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        let used = self.used.saturating_add((desired - current).saturating_mul(unit_bytes));
        if used > self.limit {
            return Err(Fault::Memory(self.limit).into());
        }
        // Growth past the guest's own declared maximum does not happen, so it costs nothing.
        let possible = maximum.is_none_or(|maximum| desired <= maximum);
        if possible {
            self.used = used;
        }
        Ok(possible)
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(1, current, desired, maximum)
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(size_of::<usize>(), current, desired, maximum)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_growth_that_happens_is_charged() {
        let mut budget = MemoryBudget::new(100);
        assert!(!budget.memory_growing(0, 90, Some(50)).unwrap());
        assert!(budget.memory_growing(0, 50, Some(50)).unwrap());
        assert!(budget.memory_growing(0, 50, None).unwrap());
        assert!(budget.table_growing(0, 1, None).is_err());
    }
}
