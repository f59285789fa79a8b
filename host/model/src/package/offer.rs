//! Checks a package's resources and prompts, and turns them into the items of MCP's lists.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Package;
use crate::{
    manifest::Runtime,
    offer::{PromptDeclaration, ResourceDeclaration, ResourceSpec},
};

impl Package {
    pub(super) fn add_resources(&mut self, declarations: impl Iterator<Item = (String, ResourceDeclaration)>) {
        let mut seen = HashSet::new();
        for (pointer, mut declaration) in declarations {
            let ResourceDeclaration { uri, text, file, mime_type, .. } = &mut declaration;
            let what = format!("the resource {uri:?}");
            let template = match uri.contains(['{', '}']).then(|| uri.parse()).transpose() {
                Ok(template) => template,
                Err(cause) => {
                    let help = "a template has {name} for one segment, {+name} for several, and {?a,b} at its end";
                    self.report(&format!("{pointer}/uri"), format!("{what} is not a usable template: {cause}"), help);
                    continue;
                }
            };
            if !self.has_one_source(&pointer, &what, seen.insert(uri.clone()), text, file) {
                continue;
            }
            let guessed = || Some(mime_guess::from_path(file.as_ref()?).first_raw()?.into());
            *mime_type = mime_type.take().or_else(guessed);
            let (list, key) = match template {
                Some(_) => (&mut self.offer.resource_templates, "uriTemplate"),
                None => (&mut self.offer.resources, "uri"),
            };
            let address = Map::from_iter([(key.into(), json!(uri))]);
            list.push(address.into_iter().chain(listed(&declaration)).collect());
            self.resources.push(ResourceSpec { declaration, pointer, template });
        }
    }

    pub(super) fn add_prompts(&mut self, declarations: impl Iterator<Item = (String, PromptDeclaration)>) {
        let mut seen = HashSet::new();
        for (pointer, declaration) in declarations {
            let PromptDeclaration { name, text, file, .. } = &declaration;
            if self.has_one_source(&pointer, &format!("the prompt {name:?}"), seen.insert(name.clone()), text, file) {
                self.offer.prompts.push(listed(&declaration));
                self.prompts.push(declaration);
            }
        }
    }

    /// Whether the content comes from exactly one of a text, a file and the component. It reports why not.
    fn has_one_source(
        &mut self,
        pointer: &str,
        what: &str,
        is_first: bool,
        text: &Option<String>,
        file: &Option<String>,
    ) -> bool {
        let (fault, help) = match (&self.manifest.runtime, text, file) {
            _ if !is_first => ("is declared twice", "remove or rename one of them"),
            (Some(Runtime::Mcp(_)), ..) => {
                ("is declared, but an MCP plugin offers only what its server does", "remove the declaration")
            }
            (_, Some(_), Some(_)) => (r#"has both "text" and "file""#, "keep one of them"),
            (Some(Runtime::Wasm(_)), ..) | (_, Some(_), _) | (_, _, Some(_)) => {
                self.offered_files.extend(file.clone().map(|path| (format!("{pointer}/file"), path)));
                return true;
            }
            _ => ("has no content", r#"give "text" or "file"; only a Wasm plugin can produce it in code"#),
        };
        self.report(pointer, format!("{what} {fault}"), help);
        false
    }

    /// Whether some resource or prompt comes from the component.
    pub fn computes_offers(&self) -> bool {
        let resources = self.resources.iter().map(|spec| (&spec.declaration.text, &spec.declaration.file));
        let prompts = self.prompts.iter().map(|prompt| (&prompt.text, &prompt.file));
        resources.chain(prompts).any(|source| source == (&None, &None))
    }
}

fn listed(declaration: &impl Serialize) -> Map<String, Value> {
    let Value::Object(mut item) = json!(declaration) else { unreachable!("a declaration is a struct") };
    item.retain(|_, value| !value.is_null());
    item
}
