//! What it costs to apply a schema. Validation runs outside the sandbox, and references let a short schema stand for
//! more checks, or deeper recursion, than a host survives.

use std::collections::HashMap;

use jsonschema::{Draft, ReferencingError, Registry};
use serde_json::Value;

const BASE_URI: &str = "json-schema:///";
/// Subschemas that apply to one value, each through the one before.
const MAX_CHAIN: usize = 64;
/// All subschemas that apply to one value.
const MAX_FAN_OUT: usize = 100_000;
/// Subschemas on the stack at once.
const MAX_RECURSION: usize = 512;
/// The validator builds every error before it yields the first.
const MAX_ERRORS: usize = 50_000;
const MAX_ESTIMATE_STEPS: usize = 5_000_000;

/// Which subschemas each subschema applies, and to what. The root is the first.
#[derive(Debug)]
pub(super) struct Cost {
    nodes: Vec<Node>,
    /// How deeply a value may nest, where that is less than JSON parsing allows.
    max_depth: Option<usize>,
}

#[derive(Debug, Default)]
struct Node {
    to_same_value: Vec<usize>,
    to_property: HashMap<String, usize>,
    to_any_property: Vec<usize>,
    to_any_item: Vec<usize>,
    is_union: bool,
    /// Each name that is missing is an error of its own.
    required: usize,
}

/// How many of a value's violations can be worked out.
pub(super) enum Affordable {
    All,
    First,
    None,
}

impl Cost {
    pub fn of(schema: &Value) -> Result<Self, String> {
        let (nodes, has_references) = map(schema).map_err(|error| error.to_string())?;
        let mut known = vec![None; nodes.len()];
        let mut chain = 1;
        for node in 0..nodes.len() {
            chain = chain.max(spread(&nodes, node, 1, &mut known)?.0);
        }
        Ok(Self { nodes, max_depth: Some(MAX_RECURSION / chain).filter(|depth| has_references && *depth < 128) })
    }

    /// The limit that `value` is nested beyond, if it is.
    pub fn exceeded_depth(&self, value: &Value) -> Option<usize> {
        self.max_depth.filter(|limit| depth(value) > *limit)
    }

    /// Assumes the worst: that every subschema which could apply to a part of `value` does, and fails.
    pub fn affordable(&self, value: &Value) -> Affordable {
        let (mut pending, mut steps) = (vec![(0, value)], 0);
        // Even the first error holds those of all branches of a union. This is where the outermost one began.
        let mut union = None;
        while let Some((index, value)) = pending.pop() {
            let (node, height) = (&self.nodes[index], pending.len());
            union = union.filter(|(began_at, _)| *began_at <= height).or(node.is_union.then_some((height, steps)));
            pending.extend(node.to_same_value.iter().map(|&next| (next, value)));
            for (key, child) in value.as_object().into_iter().flatten() {
                let applied = node.to_property.get(key).into_iter().chain(&node.to_any_property);
                pending.extend(applied.take(MAX_ESTIMATE_STEPS.saturating_sub(pending.len())).map(|&n| (n, child)));
            }
            let items = value.as_array().into_iter().flatten();
            let applied = node.to_any_item.iter().flat_map(|&next| items.clone().map(move |item| (next, item)));
            pending.extend(applied.take(MAX_ESTIMATE_STEPS));
            steps += node.required + pending.len() - height + value.as_object().map_or(0, |object| object.len());
            if steps >= MAX_ESTIMATE_STEPS || union.is_some_and(|(_, before)| steps - before > MAX_ERRORS) {
                return Affordable::None;
            }
        }
        if steps > MAX_ERRORS { Affordable::First } else { Affordable::All }
    }
}

/// The nodes of `schema`, and whether any of them is a reference.
fn map(schema: &Value) -> Result<(Vec<Node>, bool), ReferencingError> {
    let draft = Draft::default().detect(schema);
    let registry = Registry::new().draft(draft).add(BASE_URI, schema)?.prepare()?;
    let root =
        registry.resolver(jsonschema::uri::from_str(BASE_URI)?).in_subresource(draft.create_resource_ref(schema))?;
    let mut found = vec![(schema, root, draft)];
    let mut indices = HashMap::from([(std::ptr::from_ref(schema), 0)]);
    let (mut nodes, mut has_references) = (Vec::new(), false);
    while let Some((schema, resolver, draft)) = found.get(nodes.len()).cloned() {
        let mut index_of = |(schema, resolver, draft)| {
            *indices.entry(std::ptr::from_ref(schema)).or_insert_with(|| {
                found.push((schema, resolver, draft));
                found.len() - 1
            })
        };
        let mut node = Node::default();
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            if let ("$ref" | "$dynamicRef" | "$recursiveRef", Some(reference)) = (keyword.as_str(), value.as_str()) {
                // One that leads nowhere is for the compiler to report.
                node.to_same_value.extend(resolver.lookup(reference).map(|target| index_of(target.into_inner())));
                has_references = true;
                continue;
            }
            let mut enter = |subschema| {
                let draft = draft.detect(subschema);
                let inner = resolver.in_subresource(draft.create_resource_ref(subschema));
                index_of((subschema, inner.unwrap_or_else(|_| resolver.clone()), draft))
            };
            let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let named = value.as_object().into_iter().flatten();
            match keyword.as_str() {
                "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
                    node.is_union |= matches!(keyword.as_str(), "anyOf" | "oneOf");
                    node.to_same_value.extend(listed.iter().map(enter));
                }
                "dependentSchemas" | "dependencies" => node.to_same_value.extend(named.map(|(_, s)| enter(s))),
                "properties" => node.to_property.extend(named.map(|(name, s)| (name.clone(), enter(s)))),
                "patternProperties" => node.to_any_property.extend(named.map(|(_, s)| enter(s))),
                "additionalProperties" | "unevaluatedProperties" | "propertyNames" => {
                    node.to_any_property.push(enter(value));
                }
                "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
                    node.to_any_item.extend(listed.iter().map(enter));
                }
                "required" => node.required = listed.len(),
                _ => {}
            }
        }
        nodes.push(node);
    }
    Ok((nodes, has_references))
}

/// The longest chain, and the number, of the subschemas that `node` applies to the value that it is applied to.
fn spread(
    nodes: &[Node],
    node: usize,
    level: usize,
    known: &mut [Option<(usize, usize)>],
) -> Result<(usize, usize), String> {
    let (mut chain, mut count) = known[node].unwrap_or((1, 1));
    if known[node].is_none() && level <= MAX_CHAIN {
        for &next in &nodes[node].to_same_value {
            let below = spread(nodes, next, level + 1, known)?;
            (chain, count) = (chain.max(below.0 + 1), count + below.1);
        }
    }
    if level + chain - 1 > MAX_CHAIN {
        return Err(format!("its references go round in a circle, or through more than {MAX_CHAIN} subschemas"));
    }
    if count > MAX_FAN_OUT {
        return Err(format!("its references expand to more than {MAX_FAN_OUT} checks of one value"));
    }
    Ok(*known[node].insert((chain, count)))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(object) => 1 + object.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
