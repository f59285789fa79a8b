//! Holds what one call writes to files within the limit `file-bytes`.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bytes::Bytes;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::{
    filesystem::WasiFilesystemView,
    p2::{
        DynOutputStream, FsResult, OutputStream, Pollable, StreamError, StreamResult,
        bindings::filesystem::types::{ErrorCode, HostDescriptor},
    },
};

use crate::{
    Fault,
    folders::{Handle, INTERFACE, conclude},
    instance::{Call, Guest},
};

pub(crate) struct Written {
    limit: usize,
    bytes: AtomicUsize,
}

impl Written {
    pub fn new(limit: usize) -> Self {
        Self { limit, bytes: AtomicUsize::new(0) }
    }

    fn charge(&self, bytes: usize) -> Result<(), Fault> {
        if self.bytes.fetch_add(bytes, Relaxed) + bytes > self.limit { Err(Fault::Files(self.limit)) } else { Ok(()) }
    }
}

/// Replaces WASI's three ways to put bytes in a file.
pub(crate) fn count(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let mut types = linker.allow_shadowing(true).instance(INTERFACE)?;
    types.func_wrap_async("[method]descriptor.write", |mut store, (file, bytes, offset): (Handle, Vec<u8>, u64)| {
        Box::new(async move {
            let guest = store.data_mut();
            guest.call.written.charge(bytes.len())?;
            let result = guest.filesystem().write(file, bytes, offset).await;
            conclude(guest, false, result)
        })
    })?;
    types.func_wrap("[method]descriptor.write-via-stream", |mut store, (file, offset): (Handle, u64)| {
        let opened = store.data_mut().filesystem().write_via_stream(file, offset);
        counted(store.data_mut(), opened)
    })?;
    types.func_wrap("[method]descriptor.append-via-stream", |mut store, (file,): (Handle,)| {
        let opened = store.data_mut().filesystem().append_via_stream(file);
        counted(store.data_mut(), opened)
    })
}

type Stream = Resource<DynOutputStream>;

fn counted(guest: &mut Guest, opened: FsResult<Stream>) -> wasmtime::Result<(Result<Stream, ErrorCode>,)> {
    let wrapped = opened.and_then(|stream| {
        let counted: DynOutputStream =
            Box::new(Counted { file: guest.table.delete(stream)?, call: guest.call.clone() });
        Ok(guest.table.push(counted)?)
    });
    conclude(guest, false, wrapped)
}

struct Counted {
    file: DynOutputStream,
    call: Arc<Call>,
}

impl Counted {
    fn charge(&self, bytes: &Bytes) -> StreamResult<()> {
        self.call.written.charge(bytes.len()).map_err(|fault| StreamError::Trap(fault.into()))
    }
}

#[async_trait::async_trait]
impl OutputStream for Counted {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.charge(&bytes)?;
        self.file.write(bytes)
    }

    async fn blocking_write_and_flush(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.charge(&bytes)?;
        self.file.blocking_write_and_flush(bytes).await
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.file.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        self.file.check_write()
    }

    async fn cancel(&mut self) {
        self.file.cancel().await;
    }
}

#[async_trait::async_trait]
impl Pollable for Counted {
    async fn ready(&mut self) {
        self.file.ready().await;
    }
}
