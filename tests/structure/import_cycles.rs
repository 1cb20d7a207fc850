//! No file of the source imports, however indirectly, a file that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The names in each `use` of a file that starts with one of the prefixes, outside its tests.
fn uses(file: &Path, prefixes: &[&str]) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(file).unwrap();
    let code = text.split("mod tests {").next().unwrap();
    let starts = prefixes
        .iter()
        .flat_map(|prefix| code.match_indices(prefix).map(|(at, found)| at + found.len()));
    let names = |start: usize| {
        let statement = code[start..].split(';').next().unwrap();
        let words = statement.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty()).map(String::from).collect()
    };
    starts.map(names).collect()
}

/// For each file or subfolder of a folder, those beside it that it imports.
fn imports(folder: &Path, members: &BTreeMap<String, PathBuf>) -> BTreeMap<String, BTreeSet<String>> {
    // A name is found in the member that has it as its own, or that mod.rs takes it from.
    let mut homes: BTreeMap<String, String> = members.keys().map(|name| (name.clone(), name.clone())).collect();
    if folder.join("mod.rs").exists() {
        for names in uses(&folder.join("mod.rs"), &["use "]) {
            if members.contains_key(&names[0]) {
                homes.extend(names[1..].iter().map(|name| (name.clone(), names[0].clone())));
            }
        }
    }
    let module = folder.strip_prefix(source()).unwrap().to_str().unwrap();
    let from_root = format!("\nuse crate::{}::", module.replace('/', "::"));
    let imported_by = |(member, path): (&String, &PathBuf)| {
        let statements = if path.is_dir() {
            let files = files_under(path).into_iter();
            files.flat_map(|file| uses(&file, &[&from_root])).collect()
        } else {
            uses(path, &["\nuse super::", &from_root])
        };
        let mut found = BTreeSet::new();
        for names in statements {
            let is_path_into_member = members.contains_key(&names[0]) && names.len() > 1;
            let names = if is_path_into_member { &names[..1] } else { &names[..] };
            found.extend(names.iter().filter_map(|name| homes.get(name)).cloned());
        }
        found.remove(member);
        (member.clone(), found)
    };
    members.iter().map(imported_by).collect()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let inside = |path: PathBuf| if path.is_dir() { files_under(&path) } else { vec![path] };
    entries(folder).into_iter().flat_map(inside).collect()
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut waiting: Vec<_> = entries(&source()).into_iter().filter(|path| path.is_dir()).collect();
    let mut edges = 0;
    let mut circles = Vec::new();
    while let Some(folder) = waiting.pop() {
        let mut members = BTreeMap::new();
        for path in entries(&folder) {
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            if !["mod", "main", "tests"].contains(&name.as_str()) {
                members.insert(name, path);
            }
        }
        waiting.extend(members.values().filter(|path| path.is_dir()).cloned());

        // Taking away what imports nothing that is left, and what nothing left imports, leaves only circles.
        let mut left = imports(&folder, &members);
        edges += left.values().map(BTreeSet::len).sum::<usize>();
        loop {
            let before = left.clone();
            left.retain(|name, imported| {
                imported.retain(|other| before.contains_key(other));
                !imported.is_empty() && before.values().any(|others| others.contains(name))
            });
            if left == before {
                break;
            }
        }
        if !left.is_empty() {
            circles.push(format!("{}: {left:?}", folder.display()));
        }
    }
    assert!(edges > 100, "only {edges} imports were recognised");
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
