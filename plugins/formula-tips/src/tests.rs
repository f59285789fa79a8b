use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::functions::FUNCTIONS;
use crate::{Report, check};

const INSTRUCTIONS: &str = include_str!("../instructions.md");

fn fields() -> Vec<String> {
    ["a", "b", "Price", "Unit Price", "Q1 Sales", "单价", "截止日期", "金额（元）", "x}y"].map(String::from).into()
}

/// The formula with each error as `«span»` or `«span→replacement»`.
fn marked(formula: &str, report: &Report) -> String {
    let mut text: Vec<String> = formula.chars().map(String::from).chain([String::new()]).collect();
    for error in report.errors.iter().rev() {
        let close = error.replacement.as_ref().map_or("»".to_owned(), |new| format!("→{new}»"));
        text[error.position + error.length].insert_str(0, &close);
        text[error.position].insert(0, '«');
    }
    text.concat()
}

#[test]
fn accepts_valid_formulas() {
    for formula in [
        "=1",
        "\u{FEFF} = if({a} >= 1,\r\n\u{A0}'x',\u{3000}\"y\")",
        "-1.5e-3 + .5 * 2. ^ -(+3) % 2 / 1E5",
        "{Price} * 15% + 1",
        r#""a\"b" & 'it''s' & "（，“”）" & "\\" & """#,
        "AND({a} == 1, {a} <> 2, {a} != 3, or(true, FALSE()))",
        r#"DATEDIF({截止日期}, TODAY(), "D") & DATEDIF({a}, {b}, 'ym') & DATEDIF({a}, {b}, {a})"#,
        r"{金额（元）} + {x\}y}",
        r#""5" + 1"#,
    ] {
        let report = check(formula, Some(&fields()));
        assert!(report.valid && report.corrected.is_none(), "{formula}: {report:?}");
    }
}

#[test]
fn marks_and_corrects_mistakes() {
    // The marked formula, then the corrected one or "" for none.
    let cases = [
        ("«»", ""),
        ("IF«（→(»{单价}«＞＝→>=»1«，→,»«“→\"»高«”→\"»«）→)»", "IF({单价}>=1,\"高\")"),
        ("«＝→=»«｛→{»单价«｝→}» * «１０→10»", "={单价} * 10"),
        (r#"IF({a}, "是«”→"», "否«”→"»)"#, r#"IF({a}, "是", "否")"#),
        ("SUM(1«;→,» 2)«;→»", "SUM(1, 2)"),
        ("{a} «=>→>=» 1", "{a} >= 1"),
        ("SUM«(»1, 2", "SUM(1, 2)"),
        ("IF(LEN«(»{a} > 1, 1, 2)", ""),
        ("ROUND(2 * «(»1 + {a}, 2)", ""),
        ("(1)«)→»", "(1)"),
        ("1«)→» + 2", ""),
        ("IF({a}, 1)«,» 2)", ""),
        (r#"IF({a}, «"yes→"yes"», "no")"#, r#"IF({a}, "yes", "no")"#),
        (r#"IF({a}, "yes", «"no→"no"»)"#, r#"IF({a}, "yes", "no")"#),
        (r#"IF({a}, yes«"», "no")"#, ""),
        (r#"MID(«"abc, 1, 2»)"#, ""),
        ("IF(«{Price→{Price}» > 1, {a}, {b})", "IF({Price} > 1, {a}, {b})"),
        ("«{}» + «{ }»", ""),
        ("«{{a}}→{a}»", "{a}"),
        ("«[单价]→{单价}»", ""),
        ("{a}«» {b}", ""),
        (r#"{a}«→ &» "x""#, ""),
        (r#"IF({a} > 1«→,» "x", "y")"#, r#"IF({a} > 1, "x", "y")"#),
        ("IF({a}«» 1, 2, 3)", ""),
        ("SUM(1, 2«,→»)", "SUM(1, 2)"),
        ("IF({a},«,→» 2)", ""),
        ("1 «+→»", ""),
        ("1 + «*→» 2", ""),
        ("«1.2.3» + «1e»", ""),
        ("«$»5 «@» 2", ""),
        ("«Unit Price→{Unit Price}» * «单价→{单价}»", "{Unit Price} * {单价}"),
        (r#"{a} = «done→"done"»"#, ""),
        ("«today→TODAY()»", "TODAY()"),
        (r#"«DATEDIFF→DATEDIF»({a}, {b}, "days")"#, r#"DATEDIF({a}, {b}, "d")"#),
        ("«avg→AVERAGE»(1)", "AVERAGE(1)"),
        ("«SUMIF→SUM»({a}, 1)", ""),
        ("«VLOOKUP»(1)", ""),
        ("«IF»(1) + «NOW»(1) + «IFS»(1, 2, 3)", ""),
        (r#"DATEDIF({a}, {b}, «"天"→"d"»)"#, r#"DATEDIF({a}, {b}, "d")"#),
        (r#"DATEDIF({a}, {b}, «m→"m"»)"#, r#"DATEDIF({a}, {b}, "m")"#),
        (r#"DATEDIF({a}, {b}, «"x"»)"#, ""),
        ("«{Prcie}→{Price}» + «{金额(元)}→{金额（元）}»", "{Price} + {金额（元）}"),
        ("«{截至日期}→{截止日期}»", ""),
        ("«{Q2 Sales}→{Q1 Sales}»", ""),
        ("«{Owner}»", ""),
        ("{a} > 1 «&&» {b} «||» {a} «and» ({b} «OR» {a})", "OR(AND({a} > 1, {b}), AND({a}, (OR({b}, {a}))))"),
        ("IF«(»«Price→{Price}» «AND» {b}, 1, 2", "IF(AND({Price}, {b}), 1, 2)"),
        (r#"{a} «||» "none""#, ""),
        ("«!»{a} & «NOT» {b}", ""),
        (r#""a" «+→&» "b" «+→&» {a}"#, r#""a" & "b" & {a}"#),
    ];
    let mut failures = Vec::new();
    for (expected, corrected) in cases {
        let formula: String = expected
            .split('«')
            .map(|part| match part.split_once('»') {
                Some((mark, rest)) => format!("{}{rest}", mark.split('→').next().unwrap()),
                None => part.to_owned(),
            })
            .collect();
        let report = check(&formula, Some(&fields()));
        let actual = (marked(&formula, &report), report.corrected.unwrap_or_default());
        if actual != (expected.to_owned(), corrected.to_owned()) {
            failures.push(format!("expected {expected} ⇒ {corrected}\n     got {} ⇒ {}", actual.0, actual.1));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn says_what_is_wrong_and_what_to_write() {
    for (formula, message, suggestion) in [
        ("datedif({a}, {b})", "DATEDIF takes 3 arguments, but has 2.", "Write it as DATEDIF(start, end, unit)."),
        ("{a} && {b}", "`&&` cannot stand between conditions.", "Write AND(condition1, condition2)."),
        ("总价", "`总价` has neither braces nor quotes.", "Write {总价} for a field, or \"总价\" for text."),
    ] {
        let error = &check(formula, None).errors[0];
        assert_eq!((error.message.as_str(), error.suggestion.as_str()), (message, suggestion));
    }
}

#[test]
fn counts_characters_and_lists_fields_once() {
    let report = check("{单价} &\r\n{b} &\r\"😀\" & {单价} & @", None);
    let error = &report.errors[0];
    assert_eq!((error.position, error.line, error.column), (27, 3, 14));
    assert_eq!(report.fields, ["单价", "b"]);
}

#[test]
fn enforces_limits_within_the_guest_stack() {
    let limits = || {
        let nested = |depth| format!("{}1{}", "ABS(1+-".repeat(depth), ")".repeat(depth));
        assert!(check(&nested(200), None).valid);
        assert!(check(&nested(201), None).errors[0].message.contains("more than 200 deep"));
        assert!(check(&format!("{}1", "-".repeat(99_999)), None).valid);
        assert!(check(&"字".repeat(100_001), None).errors[0].message.contains("longer than 100000"));

        let report = check(&format!("SUM({}1)", "1，".repeat(80)), None);
        assert_eq!(report.errors.len(), 50);
        assert!(report.errors[49].suggestion.contains("first 50") && report.corrected.is_some());
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(limits).unwrap().join().unwrap();
}

#[test]
fn stays_fast_on_repetitive_input() {
    for unit in ["1+", "{", "[", "｛a,", "\\{,", "\"a”\\", "\",\"a", "a ", "{a}&&", "{zz}+", "\\", ")", "f()", "1 "]
    {
        let started = Instant::now();
        check(&unit.repeat(100_000 / unit.chars().count()), Some(&fields()));
        // Quadratic work on this much input takes minutes.
        assert!(started.elapsed() < Duration::from_secs(10), "{unit}");
    }
}

#[test]
fn instructions_list_exactly_the_table() {
    let listed: Vec<_> = INSTRUCTIONS.lines().filter(|line| line.starts_with("- ")).collect();
    let table: Vec<_> = FUNCTIONS.iter().map(|f| format!("- `{}`: {}", f.signature, f.purpose)).collect();
    assert_eq!(listed, table);
}

#[test]
fn instructions_show_valid_examples() {
    for formula in INSTRUCTIONS.lines().filter(|line| line.starts_with('|')).filter_map(|row| row.split('`').nth(1)) {
        assert!(check(formula, None).valid, "{formula}");
    }
}

#[test]
fn arities_match_signatures() {
    for function in FUNCTIONS {
        let parameters = function.signature.strip_prefix(function.name).unwrap().trim_matches(['(', ')']);
        let count = |text: &str| text.split(',').filter(|name| !name.trim().is_empty()).count();
        assert_eq!(function.least, count(parameters.split('[').next().unwrap()), "{}", function.name);
        assert_eq!(function.most, (!parameters.contains("...")).then(|| count(parameters)), "{}", function.name);
    }
}

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

fn generate(rng: &mut Rng, depth: usize) -> String {
    match if depth == 0 { 0 } else { rng.u8(..5) } {
        0 => pick(rng, &["1", "2.5e3", "true", "{a}", "{单价}", "{金额（元）}", "\"是，\"", r"'a\''", "\", \""])
            .to_owned(),
        1 => format!("{}({})", pick(rng, &["", "-"]), generate(rng, depth - 1)),
        2 => {
            let operator = pick(rng, &[" & ", "-", "*", "/", " % ", "^", " = ", "<>", "\r\n>=\u{3000}"]);
            format!("{}{operator}{}", generate(rng, depth - 1), generate(rng, depth - 1))
        }
        _ => {
            let function = &FUNCTIONS[rng.usize(..FUNCTIONS.len())];
            let count = function.most.map_or(function.least + 2, |most| rng.usize(function.least..=most));
            let mut arguments: Vec<_> = (0..count).map(|_| generate(rng, depth - 1)).collect();
            if function.name == "DATEDIF" {
                arguments[2] = "\"d\"".to_owned();
            }
            let name = if rng.bool() { function.name.to_lowercase() } else { function.name.to_owned() };
            format!("{name}({})", arguments.join(", "))
        }
    }
}

#[test]
fn generated_formulas_are_valid() {
    let (mut rng, fields) = (Rng::with_seed(1), fields());
    for _ in 0..2_000 {
        let formula = generate(&mut rng, 4);
        let report = check(&formula, Some(&fields));
        assert!(report.valid, "{formula}: {report:?}");
    }
}

#[test]
fn mutated_formulas_get_sound_reports() {
    let (mut rng, fields) = (Rng::with_seed(2), fields());
    let noise: Vec<char> = "(){}[]\"'\\,;+-%&|!=<.e1 \n（）｛｝“”，字😀\0".chars().collect();
    for _ in 0..20_000 {
        let depth = rng.usize(..4);
        let mut source: Vec<char> = generate(&mut rng, depth).chars().collect();
        for _ in 0..rng.usize(1..6) {
            let start = rng.usize(..=source.len());
            let end = source.len().min(start + rng.usize(..3));
            source.splice(start..end, rng.bool().then(|| noise[rng.usize(..noise.len())]));
        }
        let formula: String = source.iter().collect();
        let fields = rng.bool().then_some(fields.as_slice());
        let report = check(&formula, fields);
        assert_eq!(report.valid, report.errors.is_empty());
        assert!(report.errors.is_sorted_by_key(|error| error.position), "{formula}");
        for error in &report.errors {
            assert!(error.position + error.length <= source.len() && !error.suggestion.is_empty(), "{formula}");
        }
        if let Some(corrected) = report.corrected {
            assert!(!report.valid && check(&corrected, fields).valid, "{formula} ⇒ {corrected}");
        }
    }
}
