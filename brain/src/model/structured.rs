//! Answers that code reads. The schema comes from the type, and an answer that does not fit goes back once.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Model, ModelError, Written};

pub fn schema_of<T: JsonSchema>() -> Schema {
    let settings =
        SchemaSettings::draft07().with(|settings| (settings.meta_schema, settings.inline_subschemas) = (None, true));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema
}

/// Providers that enforce a schema want every member required, and no others allowed.
pub(super) fn strict_schema_of<T: JsonSchema>() -> Value {
    let close = |schema: &mut Schema| {
        schema.remove("default");
        if let Some(members) = schema.get("properties").and_then(Value::as_object) {
            schema.insert("required".into(), json!(Vec::from_iter(members.keys())));
            schema.insert("additionalProperties".into(), false.into());
        }
    };
    let mut schema = schema_of::<T>();
    schemars::transform::Transform::transform(&mut RecursiveTransform(close), &mut schema);
    schema.into()
}

/// Models put fences and remarks around it.
pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let start = text.find('{').ok_or("it holds no JSON object")?;
    let first = serde_json::Deserializer::from_str(&text[start..]).into_iter().next();
    first.ok_or("it is empty")?.map_err(|error| error.to_string())
}

pub(super) fn again(content: &str, fault: &str) -> String {
    format!("{content}\n\nYour last answer could not be read: {fault}. Answer again, with the JSON object alone.")
}

impl Model {
    /// With the model that the server named.
    pub async fn structured<T: JsonSchema + DeserializeOwned>(
        &self,
        instructions: &str,
        content: &str,
    ) -> Result<(T, Option<String>), ModelError> {
        let schema = strict_schema_of::<T>();
        let read = |Written { text, served }| parse(&text).map(|answer| (answer, served));
        let fault = match read(self.complete(instructions, content, &schema).await?) {
            Ok(answer) => return Ok(answer),
            Err(fault) => fault,
        };
        read(self.complete(instructions, &again(content, &fault), &schema).await?).map_err(ModelError::Malformed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize, JsonSchema)]
    struct Outer {
        #[serde(default)]
        inner: Vec<Inner>,
    }

    #[derive(Debug, PartialEq, serde::Deserialize, JsonSchema)]
    struct Inner {
        #[serde(default)]
        text: String,
    }

    #[test]
    fn the_schema_is_strict_at_every_depth_and_the_reading_is_lenient() {
        let inner = json!({"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"], "additionalProperties": false});
        assert_eq!(strict_schema_of::<Outer>()["properties"]["inner"], json!({"type": "array", "items": inner}));
        assert_eq!(parse("Here:\n```json\n{\"more\": \"}\"}\n``` {or not}"), Ok(Outer { inner: Vec::new() }));
        assert!(parse::<Outer>("{\"inner\": 7}").is_err() && parse::<Outer>("Sure!").is_err());
    }
}
