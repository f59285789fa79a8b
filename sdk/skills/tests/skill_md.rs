use mortise_skills::{
    Skill,
    skill_md::{self, SkillMd, portable_name},
};
use serde_json::{Value, json};

fn file(head: &str) -> String {
    format!("---\n{head}\n---\n\nBody\n")
}

#[test]
fn a_description_is_read_as_it_was_meant() {
    for (written, meant, is_strict) in [
        ("Use for: invoices", "Use for: invoices", false),
        (">-\n  One\n  two: 2\n  three", "One two: 2 three", true),
        ("|\n  One\n  ---\n  two", "One\n---\ntwo", true),
        ("Reads files.\n  Triggers: pdf, docx", "Reads files. Triggers: pdf, docx", false),
        ("\"Quoted\" and more", "\"Quoted\" and more", false),
        ("`git` helper", "`git` helper", false),
        ("**Always** use", "**Always** use", false),
        ("[beta] Formats C:\\ paths", "[beta] Formats C:\\ paths", false),
        ("Use when:", "Use when:", false),
        ("审查合同：付款条款", "审查合同：付款条款", true),
        ("no", "no", true),
    ] {
        let text = file(&format!("name: x\ndescription: {written}\nlicense: MIT"));
        for text in [text.clone(), text.replace('\n', "\r\n")] {
            let parsed = SkillMd::parse(&text).unwrap_or_else(|fault| panic!("{written}: {fault:?}"));
            assert_eq!((&*parsed.description, parsed.is_strict), (meant, is_strict), "{written}");
            assert_eq!((&parsed.frontmatter["license"], parsed.body.trim()), (&json!("MIT"), "Body"));
        }
    }
}

#[test]
fn a_repair_leaves_the_other_keys_their_types() {
    let text =
        file("description: a: b\nargument-hint: [file] [line]\ntools:\n- Read\nmetadata:\n  n: 1\n  note: see: this");
    let expected = json!({
        "description": "a: b", "argument-hint": "[file] [line]", "tools": ["Read"], "metadata": {"n": 1, "note": "see: this"},
    });
    assert_eq!(Value::from(SkillMd::parse(&text).unwrap().frontmatter), expected);
}

#[test]
fn a_no_break_space_may_follow_a_key() {
    assert_eq!(SkillMd::parse(&file("name: x\ndescription:\u{a0}Pasted")).unwrap().description, "Pasted");
}

#[test]
fn a_name_stays_as_written() {
    for name in ["2048", "007", "1.10", "true", "0x1F"] {
        assert_eq!(SkillMd::parse(&file(&format!("name: {name}\ndescription: d"))).unwrap().name.unwrap(), name);
    }
}

#[test]
fn a_rejection_gives_its_line() {
    let aliases: String =
        (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","))).collect();
    for (text, line, cause) in [
        ("# Title\n".into(), Some(1), "does not start with frontmatter"),
        ("---\nname: x\n".into(), Some(1), "never closed"),
        ("---\n---\n".into(), Some(1), "no `description`"),
        (file("name: x\ndescription:"), Some(3), "no `description`"),
        (file("name: x\ndescription: [a, b]"), Some(3), "must be text"),
        (file("description: a: b\nname: x\nname: y"), Some(4), "duplicate"),
        (file("name: x\ndescription: [open"), Some(3), "invalid YAML"),
        (file("name: x\ndescription: \"open"), Some(3), "invalid YAML"),
        (file(&format!("description: {}", "x".repeat(30_000))), Some(1), "the limit is"),
        (file(&format!("description: d\nx:\n- {}{}", "[".repeat(99), "]".repeat(99))), Some(4), "invalid YAML"),
        (file(&format!("description: d\na0: &a0 x\n{aliases}")), None, "invalid YAML"),
    ] {
        let fault = SkillMd::parse(&text).expect_err(&text);
        assert!(fault.message.contains(cause) && line.is_none_or(|line| line == fault.line), "{cause}: {fault:?}");
    }
}

#[test]
fn names_become_portable_without_meeting() {
    assert_eq!(portable_name("Plugin Structure"), "plugin-structure");
    assert_eq!(portable_name("_pdf__tools."), "pdf-tools");
    let odd = ["合同审查", "发票", "pdf 合并", "pdf 拆分", "", &"a".repeat(70), &"a".repeat(71)].map(portable_name);
    for (at, name) in odd.iter().enumerate() {
        assert!(name.len() <= 64 && portable_name(name) == *name && !odd[..at].contains(name), "{name}");
    }
}

#[test]
fn what_is_rendered_reads_back_strictly() {
    for description in ["a: b #c", "2048", "one\n---\ntwo", "\"q\" \u{7f}\u{2028}'", &"long words ".repeat(300)] {
        let data = json!({"id": "7", "name": "Seven", "description": description, "surfaces": ["micro-panel"], "scope": {"nodeId": "1"}});
        let skill: Skill = serde_json::from_value(data).unwrap();
        let frontmatter = skill_md::frontmatter(&skill, "7", Default::default());
        let text = skill_md::render(&frontmatter, "Body\n---\n");
        let parsed = SkillMd::parse(&text).unwrap();
        assert_eq!((&parsed.frontmatter, parsed.body, parsed.is_strict), (&frontmatter, "Body\n---\n", true));
        assert!(description.starts_with(&parsed.description) && parsed.description.chars().count() <= 1024);
        let metadata = json!({"mortise/title": "Seven", "mortise/surfaces": "micro-panel", "mortise/nodeId": "1"});
        assert_eq!(frontmatter["metadata"], metadata);
    }
}
