//! Finds plugins and reads them into packages.

use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use include_dir::Dir;
use mortise_model::{Diagnostic, Location, Package, Source, limits::MANIFEST_BYTES, manifest::FILE_NAME};
use mortise_sandbox::CodeCache;
use rayon::prelude::*;

use super::{
    ImportedFolder, Importer,
    components::Components,
    folders::{self, Protected},
    importer::import,
    inputs::Inputs,
};
use crate::{Config, Error, Files, component::Component, decode_text};

const NO_TOOLS: &str = "the manifest declares tools, but it does not export mortise:plugin/tools@0.1";

/// One version of one plugin, as read.
pub(crate) struct Loaded {
    pub package: Arc<Package>,
    pub component: Option<Arc<Component>>,
    pub files: Files,
    pub inputs: Inputs,
    /// The further plugins that were read with it.
    pub parts: Vec<Arc<Loaded>>,
}

impl Loaded {
    pub fn without_component(package: Package, files: Files) -> Self {
        Self { package: Arc::new(package), component: None, files, inputs: Inputs::default(), parts: Vec::new() }
    }

    pub fn with_parts(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        [self].into_iter().chain(&self.parts)
    }
}

pub(crate) type Scan = BTreeMap<Location, Arc<Loaded>>;

#[derive(Clone)]
pub(crate) struct Reader {
    pub roots: Vec<PathBuf>,
    bundled: Option<&'static Dir<'static>>,
    native: Vec<Arc<Loaded>>,
    importer: Option<Arc<dyn Importer>>,
    protected: Protected,
    /// Only the operator's own organisation may see the host's environment.
    is_operators: bool,
    components: Components,
}

impl Reader {
    pub fn new(roots: &[PathBuf], config: &Config, cache: Option<CodeCache>) -> Result<Self, Error> {
        let locate = |root: &Path| -> io::Result<_> {
            let mut root = std::path::absolute(root)?;
            if root.ends_with(FILE_NAME)
                || (root.is_file()
                    && config.importer.as_ref().zip(root.parent()).is_some_and(|(i, folder)| i.recognises(folder)))
            {
                root.pop();
            }
            fs::read_dir(&root)?;
            Ok((root.components().collect::<PathBuf>(), root.canonicalize()?))
        };
        let located = roots.iter().map(|root| locate(root).map_err(|error| Error::PluginFolder(root.clone(), error)));
        let (roots, plugin_roots) = located.collect::<Result<_, _>>()?;
        Ok(Self {
            roots,
            bundled: config.bundled,
            native: config.native.iter().map(|plugin| Arc::new(plugin.load())).collect(),
            importer: config.importer.clone(),
            protected: Protected { private: Vec::new(), plugin_roots },
            is_operators: true,
            components: Components::new(cache),
        })
    }

    /// Refuses the plugins that ask for any part of these folders and files.
    pub fn guarding(mut self, private: impl IntoIterator<Item = PathBuf>) -> Self {
        self.protected.private.extend(private);
        self
    }

    /// At least as many as there are plugins in the roots.
    pub fn count_folders(&self) -> usize {
        self.roots.iter().map(|root| fs::read_dir(root).map_or(0, Iterator::count)).sum()
    }

    pub fn without_folders(&self) -> Self {
        Self { roots: Vec::new(), is_operators: false, ..self.clone() }
    }

    /// The plugins in one of the roots.
    pub fn locations_under(&self, root: usize) -> Vec<Location> {
        let folders = self.candidate_folders(&self.roots[root]).into_iter();
        folders.filter(|folder| self.is_plugin(folder)).map(Location::Folder).collect()
    }

    fn is_plugin(&self, folder: &Path) -> bool {
        has_manifest(folder) || self.importer.as_ref().is_some_and(|importer| importer.recognises(folder))
    }

    /// The folders of `root` that are plugins, or may be about to become ones.
    pub(super) fn candidate_folders(&self, root: &Path) -> Vec<PathBuf> {
        if has_manifest(root) {
            return vec![root.into()];
        }
        let inside = subfolders(root);
        if self.is_plugin(root) && !inside.iter().any(|folder| has_manifest(folder)) {
            vec![root.into()]
        } else {
            inside
        }
    }

    /// Every plugin there is now. Those whose files are unchanged are taken from `previous`. It blocks.
    pub fn scan(&self, previous: &Scan) -> Scan {
        let bundled = self.bundled.into_iter().flat_map(Dir::dirs);
        let bundled = bundled.map(|dir| (Location::Bundled(dir.path().display().to_string()), Files::Bundled(dir)));
        // One folder reached by two paths is one plugin.
        let mut seen = HashSet::new();
        let folders = (self.roots.iter().flat_map(|root| self.candidate_folders(root)))
            .filter(|folder| identity(folder).is_ok_and(|identity| seen.insert(identity)))
            .map(|folder| (Location::Folder(folder.clone()), Files::Folder(folder)));
        let (mut scan, mut unread) = (Scan::new(), Vec::new());
        for (location, files) in bundled.chain(folders) {
            match previous.get(&location).filter(|loaded| loaded.inputs.are_unchanged()) {
                Some(loaded) => drop(scan.insert(location, loaded.clone())),
                None if matches!(&files, Files::Folder(folder) if !self.is_plugin(folder)) => {}
                None => unread.push((location, files)),
            }
        }
        scan.extend(on_all_cores(unread, |(location, files)| {
            (location.clone(), Arc::new(self.read(location, files, None)))
        }));
        let parts: Vec<_> = scan.values().flat_map(|loaded| loaded.parts.clone()).collect();
        scan.extend(
            parts.into_iter().chain(self.native.iter().cloned()).map(|part| (part.package.location.clone(), part)),
        );
        self.components.forget_unused();
        scan
    }

    /// Reads an unpacked package. Given `plugin_data`, it makes the writable folders there. It blocks.
    pub fn read_installed(&self, location: Location, plugin_data: Option<&Path>) -> Loaded {
        let files = Files::Folder(location.folder().expect("a package has a folder").into());
        self.read(location, files, plugin_data)
    }

    fn read(&self, location: Location, files: Files, plugin_data: Option<&Path>) -> Loaded {
        let is_installed = matches!(location, Location::Installed { .. });
        let mut inputs = Inputs::default();
        let (mut package, parts) = match (&files, &self.importer) {
            (Files::Folder(folder), Some(importer)) if !has_manifest(folder) && importer.recognises(folder) => {
                let folder = ImportedFolder { path: folder, inputs: &mut inputs, is_operators: self.is_operators };
                import(location, folder, &**importer)
            }
            _ => (read_manifest(location, &files, &mut inputs), Vec::new()),
        };
        if let Some(folder) = package.manifest.routes.files.clone()
            && let Err(cause) = Files::normalise(&folder).and_then(|path| files.confirm(&path))
        {
            let problem = package.source.error(
                "/routes/files",
                format!("cannot serve {folder:?}: {cause}"),
                "create that folder in the plugin",
            );
            package.problems.push(problem.into_warning());
        }
        if let Files::Folder(folder) = &files {
            folders::resolve(&mut package, folder, plugin_data, &self.protected);
        }
        let component = package.component_path().map(str::to_owned).and_then(|path| {
            let help =
                "run `mortise build`, and give the component's path inside the plugin's folder; a git source must have it committed";
            let component = Files::normalise(&path).map_err(|error| error.to_string()).and_then(|path| match &files {
                Files::Folder(folder) if is_installed => self.components.installed(folder, &path),
                Files::Folder(folder) => self.components.in_folder(folder, &path, &mut inputs),
                Files::Bundled(_) => self.components.bundled(&files, &path),
            });
            let needs_tools = package.declares_tools();
            component
                .and_then(|component| match component.exports.tools {
                    false if needs_tools => Err(NO_TOOLS.into()),
                    _ => Ok(component),
                })
                .map_err(|cause| package.reject("/runtime/component", format!("cannot use {path:?}: {cause}"), help))
                .ok()
        });
        check_offers(&mut package, component.as_deref(), &files, &mut inputs);
        Loaded { package: Arc::new(package), component, files, inputs, parts }
    }
}

/// Threads of its own, and only where they pay: a library should leave the global pool to its application.
fn on_all_cores<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    const WORTH_THREADS: usize = 16;
    match (items.len() >= WORTH_THREADS).then(|| rayon::ThreadPoolBuilder::new().build()) {
        Some(Ok(threads)) => threads.install(|| items.into_par_iter().map(work).collect()),
        _ => items.into_iter().map(work).collect(),
    }
}

/// The files of resources and prompts count as inputs, so that subscribers hear of an edit.
fn check_offers(package: &mut Package, component: Option<&Component>, files: &Files, inputs: &mut Inputs) {
    for (pointer, path) in &package.offered_files {
        let read = inputs.read(files, path, mortise_model::limits::SERVED_FILE_BYTES);
        if let Err(cause) = read.and_then(|_| files.confirm(&Files::normalise(path)?)) {
            let help = "give the path of a file inside the plugin's folder, relative to it";
            package.problems.push(package.source.error(pointer, format!("cannot use {path:?}: {cause}"), help));
        }
    }
    let blocked = package.views().filter_map(|view| {
        let bytes = files.serve(&Files::normalise(view.declaration.file.as_ref()?).ok()?).ok()?;
        Some(package.blocked_in(view, "file", &decode_text(&bytes).ok()?))
    });
    let blocked: Vec<_> = blocked.flatten().collect();
    package.problems.extend(blocked);
    if package.computes_offers() && component.is_some_and(|component| !component.exports.offers) {
        let message =
            "a resource or prompt has no content, and the component does not export mortise:plugin/offers@0.1";
        package.reject("/runtime/component", message, r#"rebuild the component, or give each a "text" or a "file""#);
    }
}

fn read_manifest(location: Location, files: &Files, inputs: &mut Inputs) -> Package {
    let file = Path::new(&location.to_string()).join(FILE_NAME).display().to_string();
    let (line, message, help) = match inputs.read(files, FILE_NAME, MANIFEST_BYTES).as_deref().map(decode_text) {
        Ok(Ok(text)) => return Package::read(location, Source::new(file, text)),
        Ok(Err(line)) => (line, "the file is not UTF-8 text".into(), "save it with the encoding UTF-8"),
        Err(error) => (1, format!("cannot read the manifest: {error}"), "make it a readable file within the limit"),
    };
    let source = Source::new(file, "");
    let problem = Diagnostic { line, ..source.error("", message, help) };
    Package::unreadable(location, source, problem)
}

/// The same for every path that leads to one folder. Resolving a path takes a system call for each of its parts.
fn identity(folder: &Path) -> io::Result<impl std::hash::Hash + Eq + use<>> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    #[cfg(unix)]
    return folder.metadata().map(|metadata| (metadata.dev(), metadata.ino()));
    #[cfg(not(unix))]
    folder.canonicalize()
}

fn has_manifest(folder: &Path) -> bool {
    folder.join(FILE_NAME).symlink_metadata().is_ok()
}

pub(super) fn subfolders(root: &Path) -> Vec<PathBuf> {
    // Hidden folders are where editors and copy commands keep their unfinished work.
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let is_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir()) || entry.path().is_dir();
    let mut folders: Vec<_> = visible.filter(is_folder).map(|entry| entry.path()).collect();
    folders.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    folders
}
