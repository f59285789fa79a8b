//! Skills as a model reads them.

use std::fmt::Write;

use crate::Skill;

const MAX_LISTED_FILES: usize = 100;
const MAX_LIST_LINE: usize = 400;

pub(crate) fn clip(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

/// Makes a third party's text fit to stand in a line of a prompt: it cannot start a line of its own, close a tag
/// around the list, or hide words in invisible characters. Beyond `characters` it is cut.
pub fn one_line(text: &str, characters: usize) -> String {
    let is_invisible =
        |c: char| matches!(c as u32, 0x200B | 0x202A..=0x202E | 0x2060..=0x2069 | 0xFEFF | 0xE0000..=0xE007F);
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || is_invisible(c));
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").replace("</", "<\\/");
    if clip(&line, characters).len() == line.len() {
        line
    } else {
        format!("{}…", clip(&line, characters.saturating_sub(1)))
    }
}

/// What a model gets when it activates a skill.
///
/// `files` are the package paths below the skill's `folder`. `tools` are the skill's tools under the names by which
/// this model calls them. `read_tool` is its tool for docs, which should resolve names with [`Skill::doc_source`].
pub fn activation(
    key: &str,
    skill: &Skill,
    instructions: &str,
    files: &[String],
    tools: &[String],
    read_tool: &str,
) -> String {
    let instructions = if instructions.trim().is_empty() { &skill.description } else { instructions };
    let mut text = format!("# Skill {key}\n\n{}\n", instructions.trim_end());
    let mut section = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            let _ = writeln!(text, "\n## {heading}");
        }
        for line in lines {
            let _ = writeln!(text, "- {}", one_line(&line, MAX_LIST_LINE));
        }
    };
    let docs = skill.docs.iter().map(|doc| {
        let parts = [doc.id.as_str(), &doc.title, &doc.description];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    });
    section(&format!("Docs (read one by its id with {read_tool} when you need it)"), docs.collect());
    section(
        &format!("Files (read one by its path with {read_tool}; scripts cannot be run here)"),
        file_lines(skill, files),
    );
    section("Tools", tools.to_vec());
    text
}

fn file_lines(skill: &Skill, files: &[String]) -> Vec<String> {
    let shown_already = skill.docs.iter().map(|doc| &doc.file).chain([&skill.instructions_file]).flatten();
    let shown_already: Vec<_> = shown_already.filter_map(|path| skill.path_in_folder(path)).collect();
    let mut paths =
        files.iter().filter_map(|path| skill.path_in_folder(path)).filter(|path| !shown_already.contains(path));
    let mut lines: Vec<String> = paths.by_ref().take(MAX_LISTED_FILES).map(str::to_owned).collect();
    match paths.count() {
        0 => {}
        more => lines.push(format!("and {more} more")),
    }
    lines
}
