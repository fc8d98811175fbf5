//! Names the modules of `js/`. `build.rs` includes this file too, so that both agree.

/// A module's name is its path within `js/`. An import is relative to the module that makes it.
pub fn module_name(importer: &str, import: &str) -> String {
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in import.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
