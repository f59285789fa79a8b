//! Wakes the reconciler. Events say only that something may have changed; a scan finds out what.

use std::{
    collections::{HashMap, HashSet},
    path::{Component, Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _, event::ModifyKind};
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};

use super::{Reader, Reconciler, Scan, follower::follow_database};
use crate::organisations::Organisations;

/// Files count as settled after this long without an event.
const QUIET: Duration = Duration::from_millis(15);
/// A folder that is never quiet is scanned this often.
const MAX_DELAY: Duration = Duration::from_millis(500);
/// Network and container mounts send no events.
const RESCAN: Duration = Duration::from_secs(10);
/// Linux gives up on a path at this many.
const MAX_LINKS: usize = 40;

pub(crate) async fn follow_changes(organisations: Arc<Organisations>) {
    tokio::join!(follow_files(&organisations.default), follow_database(&organisations));
}

async fn follow_files(reconciler: &Arc<Reconciler>) {
    if reconciler.reader.roots.is_empty() {
        return;
    }
    let wake = Arc::new(Notify::new());
    let mut watches = Watches::new(wake.clone())
        .inspect_err(|error| tracing::warn!("plugin changes will take up to {RESCAN:?} to show: {error}"))
        .ok();
    loop {
        let scan = reconciler.apply_files().await;
        // Whatever was written before a new watch began raised no event, so look once more.
        let reader = reconciler.reader.clone();
        let update = move || (watches.as_mut().is_some_and(|watches| watches.update(&reader, &scan)), watches);
        let widened;
        (widened, watches) = tokio::task::spawn_blocking(update).await.expect("watching does not panic");
        if widened {
            continue;
        }
        let _ = timeout(RESCAN, wake.notified()).await;
        let latest = Instant::now() + MAX_DELAY;
        while timeout(QUIET, wake.notified()).await.is_ok() && Instant::now() < latest {}
    }
}

/// Watches folders one by one. A recursive watch would also take in every `target` and `node_modules`, and watching
/// files would miss the editors that replace them.
struct Watches {
    watcher: RecommendedWatcher,
    interests: Arc<Mutex<Interests>>,
    /// A watch ends with its folder, so one that was replaced needs a new watch.
    watched: HashMap<PathBuf, Identity>,
}

type Identity = Option<std::time::SystemTime>;

fn identity(folder: &Path) -> Identity {
    folder.metadata().and_then(|metadata| metadata.created()).ok()
}

/// What can change a plugin, by paths whose folders hold no links.
#[derive(Default)]
struct Interests {
    /// Folders in which every entry matters.
    folders: HashSet<PathBuf>,
    entries: HashSet<PathBuf>,
    /// Entries that were created, removed or renamed. Not every file system tells a new folder by its `Identity`.
    replaced: HashSet<PathBuf>,
}

impl Interests {
    fn of(reader: &Reader, scan: &Scan) -> Self {
        let mut paths = reader.roots.clone();
        for root in &reader.roots {
            // A link that leads nowhere may be waiting for a build to write its folder.
            let entries = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            paths.extend(entries.filter(|entry| !entry.exists()).chain(reader.candidate_folders(root)));
        }
        paths.extend(scan.values().flat_map(|loaded| &loaded.inputs.0).map(|(path, _)| path.clone()));
        let mut interests = Self::default();
        paths.iter().for_each(|path| interests.follow(path, MAX_LINKS));
        interests
    }

    /// Adds the entries that decide where `path` leads: each link on the way, and its end or the first missing part.
    fn follow(&mut self, path: &Path, links_left: usize) {
        // Most paths are in a folder that has been followed already, and each part of the way costs system calls.
        let known = path.parent().filter(|parent| self.folders.contains(*parent)).unwrap_or(Path::new(""));
        let (mut real, mut parts) = (known.to_owned(), path.strip_prefix(known).unwrap_or(path).components());
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(part);
            if let (Ok(target), 1..) = (real.read_link(), links_left) {
                let onward = real.with_file_name(target).join(parts.as_path());
                self.entries.insert(real);
                return self.follow(&onward, links_left - 1);
            } else if !real.is_dir() {
                self.entries.insert(real);
                return;
            }
        }
        self.entries.insert(real.clone());
        self.folders.insert(real);
    }

    /// Notes `event`, and returns whether it matters.
    fn note(&mut self, event: Event) -> bool {
        // Our own scans raise access events.
        if event.kind.is_access() {
            return false;
        }
        let mut matters = event.paths.is_empty();
        for path in event.paths {
            matters |= path.parent().is_some_and(|folder| self.folders.contains(folder));
            if self.entries.contains(&path) {
                matters = true;
                if !matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_))) {
                    self.replaced.insert(path);
                }
            }
        }
        matters
    }
}

impl Watches {
    fn new(wake: Arc<Notify>) -> notify::Result<Self> {
        let interests = Arc::<Mutex<Interests>>::default();
        let shared = interests.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.map_or(true, |event| shared.lock().note(event)) {
                wake.notify_one();
            }
        })?;
        Ok(Self { watcher, interests, watched: HashMap::new() })
    }

    /// Returns whether anything is watched that was not before.
    fn update(&mut self, reader: &Reader, scan: &Scan) -> bool {
        let mut next = Interests::of(reader, scan);
        let mut wanted: HashSet<_> =
            next.entries.iter().filter_map(|entry| entry.parent()).map(PathBuf::from).collect();
        wanted.extend(next.folders.iter().cloned());
        // On macOS a watch takes in everything below it.
        wanted.retain(|folder| folder.parent().is_some());
        // A watched folder reports its own removal.
        next.entries.extend(wanted.iter().cloned());
        let (mut widened, replaced) = {
            let mut interests = self.interests.lock();
            (!next.entries.is_subset(&interests.entries), std::mem::replace(&mut *interests, next).replaced)
        };

        self.watched.retain(|folder, known| {
            let same = identity(folder) == *known && !folder.ancestors().any(|above| replaced.contains(above));
            let keep = same && wanted.contains(folder);
            if !keep {
                // The watch is usually gone already, with its folder.
                let _ = self.watcher.unwatch(folder);
            }
            keep
        });
        for folder in wanted {
            if !self.watched.contains_key(&folder) {
                let identity = identity(&folder);
                if self.watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok() {
                    self.watched.insert(folder, identity);
                    widened = true;
                }
            }
        }
        widened
    }
}
