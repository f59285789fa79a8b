//! The host's tools that belong to no skill.

use mortise_sdk::{
    Result, context,
    tools::{self, Tool},
};
use mortise_skills::SearchIndex;
use serde::{Deserialize, Serialize};

use crate::{history::ToolDefinition, skills::memoised};

/// Models choose worse among more, and some APIs refuse more than 128.
const MAX_DECLARED: usize = 40;

pub struct HostTools {
    /// False for a run that has no user to approve a write.
    pub writes: bool,
}

/// What is declared to the model.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Offer {
    pub declared: Vec<ToolDefinition>,
    /// The tools that did not fit, and must be searched for.
    pub omitted: usize,
}

impl From<Tool> for ToolDefinition {
    fn from(tool: Tool) -> Self {
        Self { name: tool.wire_name, description: tool.description, input_schema: tool.input_schema }
    }
}

impl HostTools {
    /// As many as fit in `budget` bytes.
    pub fn offer(&self, budget: usize) -> Result<Offer> {
        let offer = self.derived(&format!("offer {budget}"), |tools| {
            let (total, mut room) = (tools.len(), budget);
            let fits = |tool: &ToolDefinition| room.checked_sub(tool.line().len()).map(|left| room = left).is_some();
            let declared: Vec<_> = tools.into_iter().map(Into::into).filter(fits).take(MAX_DECLARED).collect();
            Ok(serde_json::to_vec(&Offer { omitted: total - declared.len(), declared })?)
        });
        Ok(serde_json::from_slice(&offer?)?)
    }

    /// The canonical names.
    pub fn names(&self) -> Result<Vec<String>> {
        let names =
            |tools: Vec<Tool>| Ok(serde_json::to_vec(&tools.iter().map(|tool| &tool.name).collect::<Vec<_>>())?);
        Ok(serde_json::from_slice(&self.derived("names", names)?)?)
    }

    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Tool>> {
        let build = |tools: Vec<Tool>| Ok(SearchIndex::build(tools.iter().map(|tool| (&tool.name, &tool.description))));
        let (index, names) = (self.derived("index", build)?, self.names()?);
        let found = SearchIndex::open(&index).expect("it was built here").search(query, limit, |_| true);
        found.into_iter().filter_map(|position| tools::describe(names.get(position)?).transpose()).collect()
    }

    /// Kept for each caller, since the host decides for each which tools there are.
    fn derived(&self, what: &str, make: impl FnOnce(Vec<Tool>) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let caller = (context::user(), context::is_administrator(), context::calling_plugin(), self.writes);
        memoised(&format!("tools {what} {caller:?}"), || {
            make(tools::list()?.into_iter().filter(|tool| tool.readonly || self.writes).collect())
        })
    }
}
