//! The files that a contribution names at its point's `filesAt`. Nothing else in a contributor's package is offered.

use std::{borrow::Cow, io, path::Path};

use mortise_model::{Contribution, Diagnostic, Package, Registry};

use crate::{Files, Snapshot};

impl Snapshot {
    /// A file that the contribution names, or that lies in a folder that it names. It blocks.
    pub fn contributed_file(&self, contribution: &Contribution, path: &str) -> io::Result<Cow<'static, [u8]>> {
        let (files, wanted) = (&self.files[&contribution.contributor], Files::normalise(path)?);
        let named = self.registry.named_files(contribution);
        let rest = named.iter().find_map(|(_, named)| wanted.strip_prefix(Files::normalise(named).ok()?).ok());
        match rest {
            Some(rest) if Files::is_visible(rest) => files.serve(&wanted),
            _ => Err(io::Error::new(io::ErrorKind::NotFound, "the contribution names no such file")),
        }
    }

    /// Every path that [`Self::contributed_file`] can read, sorted. It blocks.
    pub fn contributed_files(&self, contribution: &Contribution) -> io::Result<Vec<String>> {
        let files = &self.files[&contribution.contributor];
        let mut paths = Vec::new();
        for (_, named) in self.registry.named_files(contribution) {
            paths.extend(files.list(&Files::normalise(named)?)?);
        }
        paths.sort();
        paths.dedup();
        Ok(paths)
    }
}

/// An error for each file that an active package's contributions name but that is not there. It blocks.
pub(crate) fn missing(registry: &Registry, package: &Package, files: &Files) -> Vec<Diagnostic> {
    let all = &registry.contributions;
    let own = all[all.partition_point(|c| c.contributor < *package.id())..]
        .iter()
        .take_while(|c| c.contributor == *package.id());
    let absent = own.flat_map(|contribution| registry.named_files(contribution)).filter_map(|(pointer, path)| {
        let cause = Files::normalise(path).and_then(|path| files.confirm(Path::new(&path))).err()?;
        let help = "give a path inside the plugin's folder, relative to it, with / between its parts";
        Some(package.source.error(&pointer, format!("cannot use {path:?}: {cause}"), help))
    });
    absent.collect()
}
