//! Finds the keys that a file's type would ignore. Serde names a struct's fields as it reads one, so no list is kept.

use std::{cell::RefCell, fmt};

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, IntoDeserializer, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
};
use toml::{
    Spanned,
    de::{DeTable, DeValue, Error},
};

use super::line_at;

pub struct UnknownKey {
    line: usize,
    /// Empty, or ending in a dot.
    table: String,
    name: String,
    meant: Option<&'static str>,
}

impl fmt::Display for UnknownKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, table, name, meant } = self;
        write!(f, "line {line}: {table}{name} is not a setting")?;
        match meant {
            Some(meant) => write!(f, ". Did you mean {table}{meant}?"),
            None => write!(f, ", and is ignored."),
        }
    }
}

/// In the file's order. An invalid file yields those that are met before its fault.
pub fn unknown_keys<T: DeserializeOwned>(text: &str) -> Vec<UnknownKey> {
    let Ok(document) = DeTable::parse(text) else { return Vec::new() };
    let (found, value) = (RefCell::default(), Spanned::new(document.span(), DeValue::Table(document.into_inner())));
    let _ = T::deserialize(Watched { value, table: String::new(), text, found: &found });
    let mut found = found.into_inner();
    found.sort_by_key(|key| key.line);
    found
}

/// A key that is missing is often there under a wrong name.
pub fn with_suggestions(cause: String, unknown: &[UnknownKey]) -> String {
    let hint = |key: &UnknownKey| Some(format!(" (line {} has {}, perhaps for {})", key.line, key.name, key.meant?));
    cause + &unknown.iter().filter_map(hint).collect::<String>()
}

fn nearest(name: &str, known: &'static [&'static str]) -> Option<&'static str> {
    let name = name.to_lowercase().replace('-', "_");
    let distances = known.iter().map(|known| (strsim::damerau_levenshtein(&name, known), *known));
    distances.filter(|(distance, known)| *distance <= (known.len() / 3).max(1)).min().map(|(_, known)| known)
}

struct Watched<'a> {
    value: Spanned<DeValue<'a>>,
    table: String,
    text: &'a str,
    found: &'a RefCell<Vec<UnknownKey>>,
}

impl<'a> IntoDeserializer<'a, Error> for Watched<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Watched<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let Self { value, table, text, found } = self;
        let (span, within) = (value.span(), |value, table| Watched { value, table, text, found });
        match value.into_inner() {
            DeValue::Table(members) => visitor.visit_map(MapDeserializer::new(
                members.into_iter().map(|(key, value)| (key.to_string(), within(value, format!("{table}{key}.")))),
            )),
            DeValue::Array(items) => {
                visitor.visit_seq(SeqDeserializer::new(items.into_iter().map(|item| within(item, table.clone()))))
            }
            plain => Spanned::new(span, plain).into_deserializer().deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let keys = self.value.get_ref().as_table().into_iter().flat_map(DeTable::keys);
        self.found.borrow_mut().extend(keys.filter(|key| !fields.contains(&key.get_ref().as_ref())).map(|key| {
            UnknownKey {
                line: line_at(self.text, key.span().start),
                table: self.table.clone(),
                name: key.to_string(),
                meant: nearest(key.get_ref(), fields),
            }
        }));
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.value.into_deserializer().deserialize_enum(name, variants, visitor)
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier ignored_any
    }
}
