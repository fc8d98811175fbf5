//! What another plugin's files show of its hooks.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::items;

/// Whether the plugin at `root` now names a hooks module, there or in a version that was installed beside it.
pub fn may_have_module(name: &str, root: &Path) -> bool {
    let versions = root.parent().filter(|folder| folder.ends_with(name)).and_then(|folder| fs::read_dir(folder).ok());
    names_module(root) || versions.into_iter().flatten().flatten().any(|version| names_module(&version.path()))
}

fn names_module(root: &Path) -> bool {
    let read = |file: &str| fs::read_to_string(root.join(file)).unwrap_or_default();
    let manifest = read(".claude-plugin/plugin.json");
    let fields: Value = serde_json::from_str(manifest.trim_start_matches('\u{feff}')).unwrap_or_default();
    let named = items(&fields["hooks"]).iter().chain([&fields["hooks"]]).filter_map(Value::as_str);
    named.chain(["hooks/hooks.json"]).map(read).chain([manifest]).any(|text| text.contains(r#""modules""#))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_counts_in_any_version_and_any_file_of_hooks() {
        let cache = tempfile::tempdir().unwrap();
        let write = |file: &str, text: &str| {
            let path = cache.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        let has_module = || may_have_module("a", &cache.path().join("a/1"));
        write("a/1/hooks/hooks.json", r#"{"hooks":{}}"#);
        write("a/2/own.json", r#"{"modules":["./a.js"]}"#);
        assert!(!has_module());
        write("a/2/.claude-plugin/plugin.json", r#"{"hooks":["./own.json"]}"#);
        assert!(has_module());
    }
}
