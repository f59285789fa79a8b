//! Approved folders. WASI enforces their permissions; this mounts them and says why a write was refused.

use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::{
    FsPerms, WasiCtxBuilder,
    filesystem::{Descriptor, WasiFilesystemView},
    p2::{
        FsResult,
        bindings::filesystem::types::{DescriptorFlags, ErrorCode, HostDescriptor, NewTimestamp, OpenFlags, PathFlags},
    },
};

use crate::{
    Fault, Level,
    instance::{Call, Guest},
};

pub(crate) const INTERFACE: &str = "wasi:filesystem/types@0.2.12";
/// An open file takes one of the host's descriptors, and its streams keep it open, so handles of every kind count.
const OPEN_HANDLES: usize = 128;

pub(crate) fn mount(wasi: &mut WasiCtxBuilder, call: &Call) {
    mount_open_file(wasi, call);
    let rights = &call.rights;
    for folder in rights.plugin.package.manifest.permissions.folders.iter().filter(|f| rights.read_folder(f).is_ok()) {
        let writable = folder.write && rights.write_folder(folder).is_ok();
        let perms = if writable { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
        let mount = folder.mount.clone().unwrap_or_else(|| folder.path.display().to_string());
        // The approved path had no links in it. One put there since would lead somewhere that nobody approved.
        let place = folder.place.as_ref().unwrap_or(&folder.path);
        let opened = match place.canonicalize() {
            Ok(real) if real == *place => wasi.preopened_dir(real, mount, perms).map(drop).map_err(|e| e.to_string()),
            Ok(real) => Err(format!("it now leads to {}", real.display())),
            Err(error) => Err(error.to_string()),
        };
        if let Err(cause) = opened {
            call.services.log(Level::Error, &format!("cannot mount {}: {cause}", folder.path.display()));
        }
    }
}

/// Shows the file of the calling view at its own path, in a folder that holds nothing else.
fn mount_open_file(wasi: &mut WasiCtxBuilder, call: &Call) {
    let Some(file) = &call.services.caller().file else { return };
    let (Some(stage), Some(folder)) = (&file.stage, file.path.parent()) else { return };
    let writable = file.writable && call.rights.effect == mortise_model::Effect::Write;
    let perms = if writable { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
    if let Err(cause) = wasi.preopened_dir(stage, folder.to_string_lossy(), perms) {
        call.services.log(Level::Error, &format!("cannot mount the open file: {cause}"));
    }
}

pub(crate) type Handle = Resource<Descriptor>;

/// WASI answers a refused write with a bare `not-permitted`. These wrappers also record the missing right.
pub(crate) fn explain_refusals(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let mut types = linker.allow_shadowing(true).instance(INTERFACE)?;
    macro_rules! wrap {
        ($name:literal, $method:ident($($argument:ident: $type:ty),*), $writes:expr) => {
            types.func_wrap_async(concat!("[method]descriptor.", $name), |mut store, (folder, $($argument),*): (Handle, $($type),*)| {
                Box::new(async move {
                    let guest = store.data_mut();
                    if $name == "open-at" && guest.table.iter_mut().count() >= OPEN_HANDLES {
                        return Err(Fault::Crash(format!("it opens a file while it holds {OPEN_HANDLES} handles")).into());
                    }
                    let refused = $writes && is_read_only(guest, &folder);
                    let result = guest.filesystem().$method(folder, $($argument),*).await;
                    conclude(guest, refused, result)
                })
            })?;
        };
    }
    wrap!(
        "open-at",
        open_at(lookup: PathFlags, path: String, open: OpenFlags, access: DescriptorFlags),
        open.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE) || access.contains(DescriptorFlags::WRITE)
    );
    wrap!("create-directory-at", create_directory_at(path: String), true);
    wrap!("remove-directory-at", remove_directory_at(path: String), true);
    wrap!("unlink-file-at", unlink_file_at(path: String), true);
    wrap!("rename-at", rename_at(from: String, target: Handle, to: String), true);
    wrap!("symlink-at", symlink_at(from: String, to: String), true);
    wrap!("link-at", link_at(lookup: PathFlags, from: String, target: Handle, to: String), true);
    wrap!("set-times-at", set_times_at(lookup: PathFlags, path: String, read: NewTimestamp, changed: NewTimestamp), true);
    Ok(())
}

fn is_read_only(guest: &Guest, folder: &Handle) -> bool {
    matches!(guest.table.get(folder), Ok(Descriptor::Dir(dir)) if dir.perms == FsPerms::ReadOnly)
}

pub(crate) fn conclude<T>(
    guest: &Guest,
    refused: bool,
    result: FsResult<T>,
) -> wasmtime::Result<(Result<T, ErrorCode>,)> {
    if refused {
        guest.call.note(&guest.call.rights.refused_folder_write());
    }
    Ok((match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error.downcast()?),
    },))
}
