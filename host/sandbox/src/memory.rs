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
    fn spend(&mut self, bytes: usize) -> Result<bool> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limit { Err(Fault::Memory(self.limit).into()) } else { Ok(true) }
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.spend(desired - current)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.spend((desired - current).saturating_mul(size_of::<usize>()))
    }
}
