use std::{collections::HashMap, sync::Arc};

use mortise_model::{
    Conditions, Diagnostic, Location, Package, PluginId, Source,
    limits::{MANAGED_PLUGINS, MANIFEST_BYTES},
    resolve,
};
use mortise_store::Store;

use super::Definition;
use crate::{Error, Files, Runtime, Vault, loading::Loaded};

/// The current version of one definition.
pub(crate) struct Managed {
    tag: String,
    /// Whether its secrets could be decrypted. If not, a later key may yet do it.
    whole: bool,
    pub definition: Arc<Definition>,
    pub loaded: Arc<Loaded>,
}

async fn read(id: &PluginId, definition: &Definition) -> Package {
    let (location, text) = (Location::Managed(id.clone()), definition.manifest.to_string());
    let reading =
        tokio::task::spawn_blocking(move || Package::read(location.clone(), Source::new(location.to_string(), text)));
    reading.await.expect("reading a package does not panic")
}

/// Every definition in the database. Those that have not changed are taken from `known`.
pub(crate) async fn load(
    store: &Store,
    vault: &Vault,
    known: &HashMap<PluginId, Arc<Managed>>,
) -> Result<HashMap<PluginId, Arc<Managed>>, Error> {
    let mut all = HashMap::new();
    for (id, tag) in store.definition_tags().await? {
        if let Some(same) = known.get(&id).filter(|known| known.tag == tag && known.whole) {
            all.insert(id, same.clone());
        } else if let Some(stored) = store.definition(&id).await? {
            let Ok((definition, whole)) = Definition::restore(&id, &stored, vault) else {
                tracing::error!("the stored definition of {id} is damaged, so it is not loaded");
                continue;
            };
            let mut package = read(&id, &definition).await;
            if !whole {
                package.reject(
                    "",
                    "its secrets were saved under another secret key",
                    "restore that key, or enter them again",
                );
            }
            let loaded = Loaded::without_component(package, Files::none());
            all.insert(
                id,
                Arc::new(Managed {
                    tag: stored.tag,
                    whole,
                    definition: Arc::new(definition),
                    loaded: Arc::new(loaded),
                }),
            );
        }
    }
    Ok(all)
}

impl Runtime {
    /// Adds an HTTP or MCP plugin, which is live when this returns. Its address is thereby approved; a command is not.
    pub async fn create_plugin(&self, definition: Definition, enabled: bool) -> Result<PluginId, Error> {
        let id: PluginId = definition.manifest["id"].as_str().unwrap_or_default().parse()?;
        if !["http", "mcp"].iter().any(|kind| definition.manifest["runtime"]["kind"] == *kind) {
            return Err(Error::Refused(
                r#"the runtime's kind must be "http" or "mcp"; load other plugins from folders"#.into(),
            ));
        }
        self.reconciler().apply_choices().await?;
        self.require_room_for(&id)?;
        self.validate(&id, &definition).await?;
        if !self.store().add_definition(&id, &definition.store(&id, self.vault()), enabled).await? {
            return Err(Error::IdTaken(id));
        }
        self.reconciler().apply_choices().await.map(|()| id)
    }

    /// Applies `edit` to the latest version of a definition. If another process gets in between, it runs again.
    pub async fn edit_plugin<T, E: From<Error>>(
        &self,
        id: &PluginId,
        mut edit: impl FnMut(&mut Definition) -> Result<T, E>,
    ) -> Result<T, E> {
        loop {
            let current = self.managed(id).await?;
            let mut definition = Definition::clone(&current.definition);
            let output = edit(&mut definition)?;
            self.validate(id, &definition).await?;
            let stored = definition.store(id, self.vault());
            if self.store().replace_definition(&current.tag, &stored).await.map_err(Error::from)? {
                self.reconciler().apply_choices().await?;
                return Ok(output);
            }
        }
    }

    /// Takes a plugin out of service if `confirm` agrees. Its definition stays in the database.
    pub async fn delete_plugin<E: From<Error>>(
        &self,
        id: &PluginId,
        confirm: impl Fn(&Definition) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            let current = self.managed(id).await?;
            confirm(&current.definition)?;
            if self
                .store()
                .delete_definition(&current.tag, jiff::Timestamp::now().as_millisecond())
                .await
                .map_err(Error::from)?
            {
                return Ok(self.reconciler().apply_choices().await?);
            }
        }
    }

    /// Undoes the last deletion of a plugin with this id.
    pub async fn restore_plugin(&self, id: &PluginId) -> Result<(), Error> {
        self.require_room_for(id)?;
        if !self.store().restore_definition(id).await? {
            return Err(Error::UnknownPlugin(id.to_string()));
        }
        self.reconciler().apply_choices().await
    }

    fn require_room_for(&self, id: &PluginId) -> Result<(), Error> {
        if self.plugin(id.as_str()).is_ok() {
            return Err(Error::IdTaken(id.clone()));
        }
        if self.snapshot().managed.len() >= MANAGED_PLUGINS {
            return Err(Error::Conflict(format!("the API makes at most {MANAGED_PLUGINS} plugins in an organisation")));
        }
        Ok(())
    }

    async fn managed(&self, id: &PluginId) -> Result<Arc<Managed>, Error> {
        self.reconciler().apply_choices().await?;
        match self.snapshot().managed.get(id) {
            Some(managed) => Ok(managed.clone()),
            None => Err(Error::NotManaged(id.clone(), self.plugin(id.as_str())?.package.location.clone())),
        }
    }

    /// The same checks as for a folder, among the plugins that are there now.
    async fn validate(&self, id: &PluginId, definition: &Definition) -> Result<(), Error> {
        let package = Arc::new(read(id, definition).await);
        if package.source.text.len() > MANIFEST_BYTES {
            return Err(Error::Refused(format!("a plugin's definition is at most {MANIFEST_BYTES} bytes")));
        }
        let (previous, location) = (&self.snapshot().registry, package.location.clone());
        // Only the plugins that this one names can find fault with it.
        let alone = package.manifest.dependencies.is_empty() && !package.contributes();
        let others = previous
            .plugins
            .iter()
            .map(|plugin| plugin.package.clone())
            .filter(|other| !alone && other.location != location);
        let policy = &self.reconciler().policy;
        let conditions =
            Conditions { choices: &Default::default(), previous, policy, discoveries: &Default::default() };
        let registry = resolve(others.chain([package]), conditions);
        let errors = registry.problems_at(&location).iter().filter(|problem| problem.is_error()).take(20);
        let errors: Vec<_> = errors.map(|Diagnostic { message, help, .. }| format!("{message} ({help})")).collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::Refused(errors.join("; "))) }
    }
}
