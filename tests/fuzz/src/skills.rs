//! Skills as they are written, and as they are indexed.

use mortise_skills::{
    Index, Place,
    skill_md::{SkillMd, frontmatter, render},
};

/// Whatever is read, even after repair, is written as a SKILL.md that needs none.
pub fn skill_md(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Ok(parsed) = SkillMd::parse(&text) else { return };
    let (body, written) = (parsed.body, parsed.frontmatter.clone());
    let skill = parsed.into_skill("SKILL.md", "folder");
    let rendered = render(&frontmatter(&skill, &skill.id, written), body);
    let again = SkillMd::parse(&rendered).unwrap_or_else(|fault| panic!("{fault:?}\n{rendered}"));
    assert!(again.is_strict, "{rendered}");
    assert_eq!(again.name, Some(skill.id));
}

/// One skill's JSON on each line. Any other line is a query, and also overwrites a part of the packed index.
pub fn index(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let mut packed = Index::build(text.lines().map(|line| ("p", true, line)));
    let query = text.lines().find(|line| !line.starts_with('{')).unwrap_or_default();
    let index = Index::open(&packed).expect("it was just built");
    for entry in index.select(&Place::ANYWHERE) {
        assert_eq!(index.find(&Place::ANYWHERE, entry.key()).map(|found| found.key()), Ok(entry.key()));
    }
    ask(index, query);
    for pair in query.as_bytes().chunks_exact(2) {
        let at = usize::from(pair[0]) * packed.len() / 256;
        packed[at] = pair[1];
    }
    Index::open(&packed).into_iter().for_each(|damaged| ask(damaged, query));
}

fn ask(index: Index<'_>, query: &str) {
    assert!(index.catalogue(&Place::ANYWHERE, 200).text.len() <= 200);
    assert!(index.search(&Place::ANYWHERE, query, 3).len() <= 3);
    assert!(index.chips(&Place::ANYWHERE, 3).len() <= 3);
    drop(index.find(&Place::ANYWHERE, query));
}
