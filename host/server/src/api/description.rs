//! Registers each route together with its OpenAPI description, so that the two cannot drift apart.

use axum::{
    Router,
    handler::Handler,
    http::Method,
    routing::{MethodFilter, on},
};
use mortise_runtime::model::HOST_VERSION;
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::{problem::ErrorBody, router::App};

pub(super) struct Routes {
    router: Router<App>,
    paths: Value,
    /// `None` when only the router is wanted.
    schemas: Option<SchemaGenerator>,
}

/// The description of the route that was just added.
pub(super) struct Operation<'a> {
    json: &'a mut Value,
    schemas: Option<&'a mut SchemaGenerator>,
}

impl Routes {
    pub fn undescribed() -> Self {
        Self { router: Router::new(), paths: json!({}), schemas: None }
    }

    pub fn described() -> Self {
        let mut settings = SchemaSettings::draft2020_12();
        settings.definitions_path = "/components/schemas".into();
        Self { schemas: Some(settings.into_generator()), ..Self::undescribed() }
    }

    /// `line` is a method and a path below `/api/v1`, and `id` names the operation in generated clients.
    pub fn add<H: Handler<T, App>, T: 'static>(
        &mut self,
        line: &str,
        id: &str,
        handler: H,
        summary: &str,
    ) -> Operation<'_> {
        let (method, path) = line.split_once(' ').expect("a method and a path");
        let path = format!("/api/v1{path}");
        let filter = method.parse::<Method>().ok().and_then(|method| MethodFilter::try_from(method).ok());
        self.router = std::mem::take(&mut self.router).route(&path, on(filter.expect("a standard method"), handler));

        let segments = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        let parameter = |name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } });
        let json = &mut self.paths[&path][method.to_lowercase()];
        *json =
            json!({ "operationId": id, "summary": summary, "parameters": segments.map(parameter).collect::<Value>() });
        Operation { json, schemas: self.schemas.as_mut() }.respond::<ErrorBody>("default", "A refusal or a failure")
    }

    pub fn router(self) -> Router<App> {
        self.router
    }

    pub fn document(self) -> Value {
        json!({
            "openapi": "3.1.0",
            "info": { "title": "Mortise", "version": HOST_VERSION, "description": "Manages plugins and calls their tools." },
            "security": [{ "bearer": [] }],
            "paths": self.paths,
            "components": {
                "securitySchemes": { "bearer": { "type": "http", "scheme": "bearer" } },
                "schemas": self.schemas.map(|mut schemas| schemas.take_definitions(true)),
            },
        })
    }
}

impl Operation<'_> {
    fn content<T: JsonSchema>(&mut self) -> Value {
        json!({ "application/json": { "schema": self.schemas.as_mut().map(|schemas| schemas.subschema_for::<T>()) } })
    }

    fn parameter(&mut self, parameter: Value) {
        self.json["parameters"].as_array_mut().expect("it starts as a list").push(parameter);
    }

    fn respond<T: JsonSchema>(mut self, status: &str, description: &str) -> Self {
        self.json["responses"][status] = json!({ "description": description, "content": self.content::<T>() });
        self
    }

    /// Each field of `T` is an optional query parameter.
    pub fn query<T: JsonSchema>(mut self) -> Self {
        let fields = json!(self.schemas.as_mut().map(|schemas| T::json_schema(schemas)));
        for (name, schema) in fields["properties"].as_object().into_iter().flatten() {
            self.parameter(json!({ "name": name, "in": "query", "schema": schema }));
        }
        self
    }

    pub fn if_match(mut self) -> Self {
        let description = "The ETag last seen. If it has changed since, the reply is 412 and nothing changes.";
        self.parameter(
            json!({ "name": "If-Match", "in": "header", "description": description, "schema": { "type": "string" } }),
        );
        self
    }

    pub fn body<T: JsonSchema>(mut self) -> Self {
        self.json["requestBody"] = json!({ "required": true, "content": self.content::<T>() });
        self
    }

    /// The body is a file's bytes.
    pub fn file_body(self) -> Self {
        let content = json!({ "application/octet-stream": { "schema": { "type": "string", "format": "binary" } } });
        self.json["requestBody"] = json!({ "required": true, "content": content });
        self
    }

    pub fn ok<T: JsonSchema>(self) -> Self {
        self.respond::<T>("200", "Done")
    }

    pub fn created<T: JsonSchema>(self) {
        self.respond::<T>("201", "Created");
    }

    pub fn no_content(self) {
        self.json["responses"]["204"] = json!({ "description": "Done" });
    }
}
