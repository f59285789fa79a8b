//! What the model is told before any message: the persona, the catalogue of skills and the host's tools.

use std::collections::HashSet;

use mortise_sdk::Result;
use mortise_skills::{Catalogue, Surface};
use serde::{Deserialize, Serialize};

use crate::{
    history::{Prefix, ToolDefinition},
    host_tools::Offer,
    prompt,
    settings::Settings,
    skills::memoised,
    toolbox::Toolbox,
};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Briefing {
    /// A skill's key, and its text.
    pub persona: Option<(String, String)>,
    pub catalogue: String,
    pub omitted_skills: usize,
    pub tools: Offer,
}

impl Briefing {
    pub fn new(toolbox: &Toolbox, settings: &Settings) -> Result<Self> {
        let (skills, budget) = (&toolbox.skills, settings.catalogue_bytes.min(settings.context_bytes() / 8));
        let of_skills = memoised(&format!("briefing {budget} {:?}", skills.place), || {
            let Catalogue { text, omitted, .. } = skills.index()?.catalogue(&skills.place, budget);
            let briefing =
                Self { persona: skills.persona()?, catalogue: text, omitted_skills: omitted, tools: Offer::default() };
            Ok(serde_json::to_vec(&briefing)?)
        })?;
        Ok(Self { tools: toolbox.host.offer(budget)?, ..serde_json::from_slice(&of_skills)? })
    }

    pub fn prefix(&self, surface: Surface) -> Prefix {
        let when = |holds: bool, text| if holds { text } else { "" };
        let system = prompt::sections([
            self.persona.as_ref().map_or("", |(_, text)| text),
            prompt::role(surface),
            prompt::TOOL_RULES,
            when(self.tools.omitted > 0, prompt::MORE_TOOLS),
            when(!self.catalogue.is_empty() || self.omitted_skills > 0, prompt::CATALOGUE_HEADING),
            &self.catalogue,
            when(self.omitted_skills > 0, prompt::MORE_SKILLS),
        ]);
        Prefix { system, tools: prompt::fixed_tools().into_iter().chain(self.tools.declared.clone()).collect() }
    }

    /// What a model that knows `earlier` has yet to be told. `None` if something that it was told no longer holds.
    pub fn additions_to(&self, earlier: &Self) -> Option<String> {
        let lines = |briefing: &'_ Self| briefing.catalogue.lines().map(str::to_owned).collect::<HashSet<_>>();
        let outline = |briefing: &Self| (briefing.omitted_skills > 0, briefing.tools.omitted > 0);
        let known = lines(earlier);
        let holds = self.persona == earlier.persona
            && outline(self) == outline(earlier)
            && known.is_subset(&lines(self))
            && earlier.tools.declared.iter().all(|tool| self.tools.declared.contains(tool));
        if !holds {
            return None;
        }
        let skills: String =
            self.catalogue.split_inclusive('\n').filter(|line| !known.contains(line.trim_end_matches('\n'))).collect();
        let tools = self.tools.declared.iter().filter(|tool| !earlier.tools.declared.contains(tool));
        let tools: String = tools.map(ToolDefinition::line).collect();
        let list =
            |heading: &str, lines: String| if lines.is_empty() { lines } else { format!("[{heading}\n{lines}]") };
        let skills =
            list("These skills are now installed too. Load one with activate_skill when it fits the task.", skills);
        Some(prompt::sections([&*skills, &list("These tools are now available too, through call_tool.", tools)]))
    }
}
