//! Folds `allOf`, `oneOf` and `anyOf` into one row that admits every value they do.

use mortise_model::http::{Parameter, ValueType};

/// A row for the values that fit both.
pub(crate) fn both(a: Parameter, b: Parameter) -> Parameter {
    let value_type = match (a.value_type, b.value_type) {
        (ValueType::Any, narrower) | (ValueType::Number, narrower @ ValueType::Integer) => narrower,
        (first, _) => first,
    };
    let mut children = a.children;
    for child in b.children.into_iter().filter(|_| b.value_type == value_type) {
        match children.iter_mut().find(|known| known.name == child.name) {
            Some(known) => *known = both(known.clone(), child),
            None => children.push(child),
        }
    }
    Parameter {
        value_type,
        children,
        description: if a.description.is_empty() { b.description } else { a.description },
        choices: if a.choices.is_empty() { b.choices } else { a.choices },
        required: a.required || b.required,
        enabled: a.enabled && b.enabled,
        // OpenAPI 3.0 authors make a reference nullable by wrapping it in an allOf.
        nullable: a.nullable || b.nullable,
        default_value: a.default_value.or(b.default_value),
        format: a.format.or(b.format),
        minimum: a.minimum.or(b.minimum),
        maximum: a.maximum.or(b.maximum),
        ..a
    }
}

/// A row for the values that fit any branch. If they differ in type, `description` is told what they are.
pub(crate) fn either(branches: Vec<Parameter>, description: &mut String) -> Option<Parameter> {
    let mut forms: Vec<_> = branches.iter().filter_map(form).collect();
    forms.dedup();
    let union = branches.into_iter().reduce(either_of_two)?;
    if union.value_type == ValueType::Any && forms.len() > 1 {
        *description = format!("{description} One of: {}.", forms.join("; ")).trim_start().into();
    }
    Some(union)
}

fn form(row: &Parameter) -> Option<String> {
    let name = row.value_type.json_type()?;
    let fields: Vec<_> = row.children.iter().map(|child| child.name.as_str()).collect();
    Some(match row.element().and_then(form) {
        Some(element) => format!("array of {element}"),
        None if row.value_type == ValueType::Object && !fields.is_empty() => {
            format!("object {{{}}}", fields.join(", "))
        }
        None => name.into(),
    })
}

fn either_of_two(mut a: Parameter, mut b: Parameter) -> Parameter {
    let value_type = match (a.value_type, b.value_type) {
        (first, second) if first == second => first,
        (ValueType::Integer | ValueType::Number, ValueType::Integer | ValueType::Number) => ValueType::Number,
        _ => ValueType::Any,
    };
    let mut children = Vec::new();
    let takes_any_element = value_type == ValueType::Array && (a.children.is_empty() || b.children.is_empty());
    if value_type != ValueType::Any && !takes_any_element {
        for child in a.children {
            children.push(match b.children.iter().position(|other| other.name == child.name) {
                Some(index) => either_of_two(child, b.children.remove(index)),
                None => Parameter { required: false, ..child },
            });
        }
        children.extend(b.children.into_iter().map(|child| Parameter { required: false, ..child }));
    }
    if a.choices.is_empty() || b.choices.is_empty() {
        a.choices.clear();
    } else {
        b.choices.retain(|choice| !a.choices.contains(choice));
        a.choices.append(&mut b.choices);
    }
    Parameter {
        children,
        description: if a.description.is_empty() { b.description } else { a.description },
        choices: a.choices,
        required: a.required && b.required,
        enabled: a.enabled || b.enabled,
        nullable: a.nullable || b.nullable,
        format: a.format.filter(|format| b.format.as_ref() == Some(format)),
        ..Parameter::new(a.name, value_type)
    }
}
