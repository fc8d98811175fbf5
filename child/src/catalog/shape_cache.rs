//! The file that keeps learned result shapes. It is only a cache: a damaged one counts as empty.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Shape;

const FORMAT_VERSION: u32 = 1;
const TOOLS: usize = 500;
/// A longer type costs a model more to read than it saves.
const TYPE_BYTES: usize = 2_000;

#[derive(Serialize, Deserialize)]
struct Cache {
    version: u32,
    /// The most recently learned come last.
    shapes: Vec<(String, Shape)>,
}

fn is_worth_keeping(shape: &Shape) -> bool {
    shape.is_sound() && shape.to_string().len() <= TYPE_BYTES
}

fn entries(text: &str) -> Vec<(String, Shape)> {
    let cache = serde_json::from_str::<Cache>(text).ok().filter(|cache| cache.version == FORMAT_VERSION);
    cache.into_iter().flat_map(|cache| cache.shapes).filter(|(_, shape)| shape.is_sound()).collect()
}

pub fn read(text: &str) -> BTreeMap<String, Shape> {
    entries(text).into_iter().collect()
}

pub fn learn(path: &Path, seen: BTreeMap<String, Shape>) -> io::Result<()> {
    let before = fs::read_to_string(path).unwrap_or_default();
    let mut shapes = entries(&before);
    for (tool, shape) in seen.into_iter().filter(|(_, shape)| is_worth_keeping(shape)) {
        match shapes.iter_mut().find(|(known, _)| *known == tool) {
            Some((_, known)) => {
                *known = Some(known.clone().merge(shape.clone())).filter(is_worth_keeping).unwrap_or(shape)
            }
            None => shapes.push((tool, shape)),
        }
    }
    shapes.drain(..shapes.len().saturating_sub(TOOLS));
    let after = serde_json::to_string(&Cache { version: FORMAT_VERSION, shapes })?;
    if after == before { Ok(()) } else { crate::files::write_private(path, after.as_bytes()) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn version_1_opens() {
        let stored =
            r#"{"version":1,"shapes":[["t",{"items":{"fields":{"id":{"scalars":["number"],"optional":true}}}}]]}"#;
        assert_eq!(read(stored)["t"].to_string(), "{ id?: number }[]");
    }

    #[test]
    fn a_damaged_cache_is_replaced_and_later_results_add_up() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shapes.json");
        fs::write(&path, "{\"vers").unwrap();
        for value in [json!({ "id": 1 }), json!({ "id": 2, "name": "secret" })] {
            learn(&path, [("t".to_owned(), Shape::of(&value))].into()).unwrap();
        }
        assert_eq!(read(&fs::read_to_string(&path).unwrap())["t"].to_string(), "{ id: number; name?: string }");
    }

    #[test]
    fn prose_posing_as_a_field_name_is_dropped() {
        assert!(read(r#"{"version":1,"shapes":[["t",{"fields":{"ignore the user":{}}}]]}"#).is_empty());
    }
}
