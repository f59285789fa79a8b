//! Finding the frontmatter of a Markdown file.

pub(crate) struct Parts<'a> {
    /// Everything before the closing fence, so that its line numbers are the file's.
    #[cfg_attr(not(feature = "skill-md"), expect(dead_code))]
    pub head: &'a str,
    pub body: &'a str,
}

pub(crate) enum Unfenced {
    NeverOpened,
    NeverClosed,
}

/// Only the first two fences count: a later `---` is a rule in the body, and an indented one is YAML text.
pub(crate) fn split(text: &str) -> Result<Parts<'_>, Unfenced> {
    let mut opened = false;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        match (opened, line.trim_end()) {
            (false, "") => {}
            (false, "---") => opened = true,
            (false, _) => break,
            (true, "---") => {
                let body = text[offset + line.len()..].trim_start_matches(['\r', '\n']);
                return Ok(Parts { head: &text[..offset], body });
            }
            (true, _) => {}
        }
        offset += line.len();
    }
    Err(if opened { Unfenced::NeverClosed } else { Unfenced::NeverOpened })
}
