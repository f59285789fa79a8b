//! The functions a formula may call.

pub struct Function {
    pub name: &'static str,
    /// Optional arguments are in square brackets.
    pub signature: &'static str,
    pub least: usize,
    /// `None` for any number of arguments.
    pub most: Option<usize>,
    #[cfg_attr(not(test), expect(dead_code, reason = "a test holds instructions.md to it"))]
    pub purpose: &'static str,
}

impl Function {
    pub fn accepts(&self, count: usize) -> bool {
        count >= self.least && self.most.is_none_or(|most| count <= most) && (!self.paired() || count.is_multiple_of(2))
    }

    /// The accepted counts, in words.
    pub fn arity(&self) -> String {
        let least = self.least;
        match self.most {
            None if self.paired() => "arguments in pairs".to_owned(),
            None => format!("{least} or more arguments"),
            Some(0) => "no arguments".to_owned(),
            Some(1) if least == 1 => "1 argument".to_owned(),
            Some(most) if most == least => format!("{least} arguments"),
            Some(most) => format!("{least} to {most} arguments"),
        }
    }

    fn paired(&self) -> bool {
        self.name == "IFS"
    }
}

pub fn find(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name.eq_ignore_ascii_case(name))
}

/// Our name for a function that other tools call `name`, where the spelling alone would mislead.
pub fn known_elsewhere_as(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_uppercase().as_str() {
        "AVG" | "MEAN" | "平均值" => "AVERAGE",
        "CONCAT" => "CONCATENATE",
        "LENGTH" => "LEN",
        "IIF" | "如果" => "IF",
        "POW" => "POWER",
        "CEIL" => "CEILING",
        "求和" => "SUM",
        _ => return None,
    })
}

const fn function(
    name: &'static str,
    signature: &'static str,
    least: usize,
    most: Option<usize>,
    purpose: &'static str,
) -> Function {
    Function { name, signature, least, most, purpose }
}

pub static FUNCTIONS: &[Function] = &[
    // Logic
    function(
        "IF",
        "IF(condition, then, [otherwise])",
        2,
        Some(3),
        "Gives then if the condition holds, else otherwise.",
    ),
    function(
        "IFS",
        "IFS(condition1, value1, [condition2, value2, ...])",
        2,
        None,
        "Gives the value of the first condition that holds.",
    ),
    function(
        "SWITCH",
        "SWITCH(value, case1, result1, [case2, result2, ...], [default])",
        3,
        None,
        "Gives the result of the case equal to value.",
    ),
    function("AND", "AND(condition1, [condition2, ...])", 1, None, "True if every condition holds."),
    function("OR", "OR(condition1, [condition2, ...])", 1, None, "True if any condition holds."),
    function("XOR", "XOR(condition1, [condition2, ...])", 1, None, "True if an odd number of conditions hold."),
    function("NOT", "NOT(condition)", 1, Some(1), "True if the condition does not hold."),
    function("IFERROR", "IFERROR(value, fallback)", 2, Some(2), "Gives fallback if value is an error, else value."),
    function("ISERROR", "ISERROR(value)", 1, Some(1), "True if value is an error."),
    function("ISBLANK", "ISBLANK(value)", 1, Some(1), "True if value is empty."),
    function("BLANK", "BLANK()", 0, Some(0), "The empty value."),
    function("TRUE", "TRUE()", 0, Some(0), "The same as TRUE."),
    function("FALSE", "FALSE()", 0, Some(0), "The same as FALSE."),
    // Text
    function("CONCATENATE", "CONCATENATE(text1, [text2, ...])", 1, None, "Joins texts, as & does."),
    function("LEFT", "LEFT(text, [count])", 1, Some(2), "The first count characters, 1 by default."),
    function("RIGHT", "RIGHT(text, [count])", 1, Some(2), "The last count characters, 1 by default."),
    function(
        "MID",
        "MID(text, start, count)",
        3,
        Some(3),
        "Takes count characters from position start, counted from 1.",
    ),
    function("LEN", "LEN(text)", 1, Some(1), "The number of characters."),
    function("FIND", "FIND(sought, text, [start])", 2, Some(3), "The position of sought in text, matching case."),
    function("SEARCH", "SEARCH(sought, text, [start])", 2, Some(3), "The position of sought in text, ignoring case."),
    function(
        "SUBSTITUTE",
        "SUBSTITUTE(text, old, new, [occurrence])",
        3,
        Some(4),
        "Replaces old with new, everywhere or at one occurrence.",
    ),
    function(
        "REPLACE",
        "REPLACE(text, start, count, new)",
        4,
        Some(4),
        "Replaces count characters from position start.",
    ),
    function("TRIM", "TRIM(text)", 1, Some(1), "Removes spaces from both ends."),
    function("UPPER", "UPPER(text)", 1, Some(1), "Converts to upper case."),
    function("LOWER", "LOWER(text)", 1, Some(1), "Converts to lower case."),
    function("REPT", "REPT(text, times)", 2, Some(2), "Repeats text."),
    function("TEXT", "TEXT(value, format)", 2, Some(2), "Formats a number or date as text."),
    function("VALUE", "VALUE(text)", 1, Some(1), "Reads a number from text."),
    // Number
    function("SUM", "SUM(number1, [number2, ...])", 1, None, "The total."),
    function("AVERAGE", "AVERAGE(number1, [number2, ...])", 1, None, "The mean."),
    function("MIN", "MIN(number1, [number2, ...])", 1, None, "The smallest."),
    function("MAX", "MAX(number1, [number2, ...])", 1, None, "The largest."),
    function("ROUND", "ROUND(number, [digits])", 1, Some(2), "Rounds to digits decimal places, 0 by default."),
    function("ROUNDUP", "ROUNDUP(number, [digits])", 1, Some(2), "Rounds away from zero."),
    function("ROUNDDOWN", "ROUNDDOWN(number, [digits])", 1, Some(2), "Rounds toward zero."),
    function("CEILING", "CEILING(number, [step])", 1, Some(2), "Rounds up to a multiple of step."),
    function("FLOOR", "FLOOR(number, [step])", 1, Some(2), "Rounds down to a multiple of step."),
    function("INT", "INT(number)", 1, Some(1), "Rounds down to a whole number."),
    function("ABS", "ABS(number)", 1, Some(1), "The number without its sign."),
    function("MOD", "MOD(number, divisor)", 2, Some(2), "The remainder of a division."),
    function("POWER", "POWER(base, exponent)", 2, Some(2), "Raises base to a power."),
    function("SQRT", "SQRT(number)", 1, Some(1), "The square root."),
    // Date
    function("TODAY", "TODAY()", 0, Some(0), "The current date."),
    function("NOW", "NOW()", 0, Some(0), "The current date and time."),
    function("DATE", "DATE(year, month, day)", 3, Some(3), "Builds a date."),
    function(
        "DATEDIF",
        "DATEDIF(start, end, unit)",
        3,
        Some(3),
        "Whole days (\"d\"), months (\"m\") or years (\"y\") from start to end.",
    ),
    function(
        "DATETIME_DIFF",
        "DATETIME_DIFF(end, start, [unit])",
        2,
        Some(3),
        "End minus start in \"weeks\", \"hours\", \"minutes\" or \"seconds\".",
    ),
    function(
        "DATEADD",
        "DATEADD(date, count, unit)",
        3,
        Some(3),
        "Moves a date by count \"days\", \"weeks\", \"months\" or \"years\".",
    ),
    function(
        "DATETIME_FORMAT",
        "DATETIME_FORMAT(date, [format])",
        1,
        Some(2),
        "Writes a date as text in a format such as \"YYYY-MM-DD\".",
    ),
    function("YEAR", "YEAR(date)", 1, Some(1), "The year."),
    function("MONTH", "MONTH(date)", 1, Some(1), "The month, 1 to 12."),
    function("DAY", "DAY(date)", 1, Some(1), "The day of the month."),
    function("HOUR", "HOUR(date)", 1, Some(1), "The hour, 0 to 23."),
    function("MINUTE", "MINUTE(date)", 1, Some(1), "The minute, 0 to 59."),
    function("WEEKDAY", "WEEKDAY(date, [first_day])", 1, Some(2), "The day of the week as a number."),
    function(
        "WORKDAY",
        "WORKDAY(start, days, [holidays])",
        2,
        Some(3),
        "The date a number of working days after start.",
    ),
    // Array
    function("COUNT", "COUNT(value1, [value2, ...])", 1, None, "How many values are numbers."),
    function("COUNTA", "COUNTA(value1, [value2, ...])", 1, None, "How many values are not empty."),
    function("ARRAYJOIN", "ARRAYJOIN(values, [separator])", 1, Some(2), "Joins a list into one text."),
    function("ARRAYUNIQUE", "ARRAYUNIQUE(values)", 1, Some(1), "The list without repeats."),
    function("ARRAYCOMPACT", "ARRAYCOMPACT(values)", 1, Some(1), "The list without empty values."),
];
