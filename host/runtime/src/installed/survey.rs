//! What `mortise pack` needs to know about a folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use mortise_model::{Conditions, Diagnostic, Package, Plugin, Registry, Source, resolve};

use super::review::{at, is_unmet_dependency, problems};
use crate::{
    Config, Error, Files,
    loading::{PACKAGED_FOLDER_HELP, Reader, Scan},
};

/// One plugin's folder, as the real loader reads it. Nothing is compiled.
pub struct Survey {
    pub folder: PathBuf,
    pub plugin: Arc<Plugin>,
    /// Without those that depend on which other plugins a host has.
    pub problems: Vec<Diagnostic>,
    /// The files and folders that the plugin names or was read from, relative to `folder`.
    pub named_files: Vec<PathBuf>,
    /// Those inside `folder` that it writes to. They hold its author's data, not its code.
    pub written_folders: Vec<PathBuf>,
}

impl Survey {
    /// It blocks.
    pub fn of(path: &Path, config: &Config) -> Result<Self, Error> {
        let real = path.canonicalize().map_err(|error| Error::PluginFolder(path.into(), error))?;
        let reader = Reader::new(&[real], config, None)?;
        let location = match &reader.locations_under(0)[..] {
            [] => return Err(Error::NoPlugins(path.into())),
            [only] => only.clone(),
            several => {
                let (path, count, first) = (path.display(), several.len(), &several[0]);
                return Err(Error::Refused(format!("{path} holds {count} plugins; name one of them, such as {first}")));
            }
        };
        let scan = reader.scan(&Scan::default());
        let (loaded, folder) = (&scan[&location], location.folder().expect("roots hold folders"));
        let conditions = Conditions {
            choices: &Default::default(),
            previous: &Registry::default(),
            policy: &config.policy(),
            discoveries: &Default::default(),
        };
        let registry = resolve(scan.values().map(|loaded| loaded.package.clone()), conditions);
        let plugin = at(&registry, &location).clone();
        let mut problems = problems(&registry, &plugin, loaded);
        problems.retain(|problem| !is_unmet_dependency(&plugin, problem));

        let manifest = &plugin.package.manifest;
        let contributions = registry.contributions.iter().filter(|found| found.contributor == manifest.id);
        let named = contributions.flat_map(|found| registry.named_files(found)).map(|(_, path)| path);
        let named = named.chain(manifest.routes.files.as_deref()).filter_map(|path| Files::normalise(path).ok());
        let read = loaded.inputs.0.iter().filter_map(|(path, _)| Some(path.strip_prefix(folder).ok()?.into()));
        let named_files = named.chain(read).collect();
        let mut survey = Self { folder: folder.into(), plugin, problems, named_files, written_folders: Vec::new() };
        survey.add_relative_folders();
        Ok(survey)
    }

    fn add_relative_folders(&mut self) {
        // The loader has made every path absolute, so this needs them as they are written.
        let Package { location, source, .. } = &*self.plugin.package;
        let asked =
            Package::read(location.clone(), Source::new(&source.file, &*source.text)).manifest.permissions.folders;
        for (index, asked) in asked.iter().enumerate().filter(|(_, asked)| asked.path.is_relative()) {
            match Files::normalise(&asked.path.to_string_lossy()) {
                Ok(path) if asked.write => self.written_folders.push(path),
                Ok(path) => self.named_files.push(path),
                Err(cause) => self.problems.push(source.error(
                    &format!("/permissions/folders/{index}/path"),
                    format!("cannot use the folder {:?}: {cause}", asked.path),
                    PACKAGED_FOLDER_HELP,
                )),
            }
        }
    }
}
