use mortise_runtime::model::{Plugin, Status, Tool, manifest::Runtime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum PluginType {
    /// Static, or with a Wasm component.
    Package,
    Http,
    Mcp,
}

impl PluginType {
    pub fn of(plugin: &Plugin) -> Self {
        match plugin.package.manifest.runtime {
            Some(Runtime::Http(_)) => Self::Http,
            Some(Runtime::Mcp(_)) => Self::Mcp,
            Some(Runtime::Wasm(_)) | None => Self::Package,
        }
    }
}

/// "enabled" and "disabled" are the item's own switch. The others are the status of the plugin.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum StatusFilter {
    Enabled,
    Disabled,
    Active,
    Blocked,
    Failed,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Filter {
    /// Part of the name or id, in any case.
    name: Option<String>,
    r#type: Option<PluginType>,
    status: Option<StatusFilter>,
}

impl Filter {
    pub fn admits_plugin(&self, plugin: &Plugin) -> bool {
        let name = plugin.package.manifest.name.as_deref().unwrap_or_default();
        self.admits(plugin, [name, plugin.id().as_str()], plugin.enabled)
    }

    pub fn admits_tool(&self, tool: &Tool) -> bool {
        self.admits(&tool.plugin, [tool.name(), tool.title()], tool.enabled)
    }

    fn admits(&self, plugin: &Plugin, names: [&str; 2], enabled: bool) -> bool {
        let has_status = |status| match status {
            StatusFilter::Enabled => enabled,
            StatusFilter::Disabled => !enabled,
            StatusFilter::Active => enabled && plugin.is_active(),
            StatusFilter::Blocked => plugin.status == Status::Blocked,
            StatusFilter::Failed => plugin.status == Status::Failed,
        };
        let has_name = |part: &str| names.iter().any(|name| name.to_lowercase().contains(&part.to_lowercase()));
        self.r#type.is_none_or(|wanted| wanted == PluginType::of(plugin))
            && self.status.is_none_or(has_status)
            && self.name.as_deref().is_none_or(has_name)
    }
}
