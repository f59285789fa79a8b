//! Wakes the reconciler. Events say only that something may have changed; a scan finds out what.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::{
    sync::Notify,
    time::{Instant, interval, timeout},
};

use super::{Reader, Reconciler, Scan};

/// Files count as settled after this long without an event.
const QUIET: Duration = Duration::from_millis(15);
/// A folder that is never quiet is scanned this often.
const MAX_DELAY: Duration = Duration::from_millis(500);
/// Network and container mounts send no events.
const RESCAN: Duration = Duration::from_secs(10);
const DATABASE_POLL: Duration = Duration::from_millis(500);

pub(crate) async fn follow_changes(reconciler: Arc<Reconciler>) {
    tokio::join!(follow_files(&reconciler), follow_database(&reconciler));
}

async fn follow_database(reconciler: &Reconciler) {
    let mut ticks = interval(DATABASE_POLL);
    let mut failing = false;
    loop {
        ticks.tick().await;
        let failure = reconciler.apply_choices().await.err();
        if let Some(error) = failure.as_ref().filter(|_| !failing) {
            tracing::error!("{error}");
        }
        failing = failure.is_some();
    }
}

async fn follow_files(reconciler: &Arc<Reconciler>) {
    let roots = &reconciler.reader.roots;
    if roots.is_empty() {
        return;
    }
    let wake = Arc::new(Notify::new());
    let mut watches = Watches::new(roots.clone(), wake.clone())
        .inspect_err(|error| tracing::warn!("plugin changes will take up to {RESCAN:?} to show: {error}"))
        .ok();
    loop {
        let scan = reconciler.apply_files().await;
        // Whatever was written before a new watch began raised no event, so look once more.
        if watches.as_mut().is_some_and(|watches| watches.update(&reconciler.reader, &scan)) {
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
    roots: Vec<PathBuf>,
    /// A watch ends with its folder, so one that was replaced needs a new watch.
    watched: HashMap<PathBuf, Identity>,
}

type Identity = (Option<PathBuf>, Option<std::time::SystemTime>);

fn identity(folder: &Path) -> Identity {
    (folder.canonicalize().ok(), folder.metadata().and_then(|metadata| metadata.created()).ok())
}

impl Watches {
    fn new(roots: Vec<PathBuf>, wake: Arc<Notify>) -> notify::Result<Self> {
        let concerned = roots.clone();
        let concerns =
            move |path: &PathBuf| concerned.iter().any(|root| path.starts_with(root) || root.starts_with(path));
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Our own scans raise access events.
            let irrelevant = |e: Event| e.kind.is_access() || !(e.paths.is_empty() || e.paths.iter().any(&concerns));
            if !event.is_ok_and(irrelevant) {
                wake.notify_one();
            }
        })?;
        Ok(Self { watcher, roots, watched: HashMap::new() })
    }

    /// Returns whether any watch was added.
    fn update(&mut self, reader: &Reader, scan: &Scan) -> bool {
        // The folder above a root sees the root itself being replaced.
        let above = self.roots.iter().filter_map(|root| root.ancestors().skip(1).find(|folder| folder.is_dir()));
        let inputs = scan.values().flat_map(|loaded| &loaded.inputs.0).filter_map(|(file, _)| file.parent());
        let mut wanted: HashSet<PathBuf> = above.chain(inputs).map(PathBuf::from).collect();
        wanted.extend(
            self.roots.iter().flat_map(|root| reader.candidate_folders(root).into_iter().chain([root.clone()])),
        );

        self.watched.retain(|folder, known| {
            let keep = wanted.contains(folder) && identity(folder) == *known;
            if !keep {
                // The watch is usually gone already, with its folder.
                let _ = self.watcher.unwatch(folder);
            }
            keep
        });
        let before = self.watched.len();
        for folder in wanted {
            if !self.watched.contains_key(&folder) {
                let identity = identity(&folder);
                if self.watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok() {
                    self.watched.insert(folder, identity);
                }
            }
        }
        self.watched.len() > before
    }
}
