use mortise_model::http::{Parameter, ResponseField, ValueType};

use crate::{
    document::{BadReference, entries},
    operation::Operation,
    rows::{self, Direction, Unusable},
};

/// The output parameters for the operation's first successful reply, if it is described as a JSON object or array.
pub(crate) fn fields(operation: &Operation) -> Result<Vec<ResponseField>, String> {
    match reply(operation) {
        Ok(Some(row)) if row.value_type == ValueType::Object => Ok(row.children.into_iter().map(field).collect()),
        Ok(Some(row)) if row.value_type == ValueType::Array => Ok(vec![field(row)]),
        // The description is broken here, so the rest of the operation is in doubt as well.
        Err(missing @ Unusable::Reference(BadReference::Missing(_))) => Err(missing.into()),
        // A tool works without output parameters.
        _ => Ok(Vec::new()),
    }
}

fn reply(operation: &Operation) -> Result<Option<Parameter>, Unusable> {
    let success = entries(&operation.own["responses"]).find(|(status, _)| status.starts_with('2'));
    let Some((_, response)) = success else { return Ok(None) };
    let response = operation.document.resolve(response)?;
    let json =
        entries(&response["content"]).find(|(media_type, _)| media_type.contains("json") || *media_type == "*/*");
    let schema = json.map_or(response, |(_, media)| media).get("schema");
    schema.map(|schema| rows::row(operation.document, "items", schema, Direction::Response)).transpose()
}

fn field(row: Parameter) -> ResponseField {
    ResponseField {
        description: crate::tool::description(&row),
        name: row.name,
        value_type: row.value_type,
        enabled: true,
        children: row.children.into_iter().map(field).collect(),
    }
}
