//! What a header's cells mean. `X`, `x (m)`, `pos_x`, `Position X [mm]` and `Easting` all name one column.

/// A column that a reader wants, with all that it may be called, the likeliest first.
pub(super) type Aliases = &'static [&'static str];

pub(super) const X: Aliases = &[
    "x",
    "easting",
    "east",
    "e",
    "longitude",
    "long",
    "lon",
    "lng",
    "posx",
    "tx",
    "px",
];
pub(super) const Y: Aliases = &["y", "northing", "north", "n", "latitude", "lat", "posy", "ty", "py"];
pub(super) const Z: Aliases = &[
    "z",
    "elevation",
    "elev",
    "height",
    "altitude",
    "alt",
    "h",
    "level",
    "rl",
    "posz",
    "tz",
    "pz",
];
pub(super) const RADIUS: Aliases = &["radius", "r", "rad"];
pub(super) const COLOR: [Aliases; 3] = [&["red", "r", "rf"], &["green", "g", "gf"], &["blue", "b", "bf"]];

/// Words that add nothing to a name.
const FILLERS: &[&str] = &[
    "pos",
    "position",
    "coord",
    "coords",
    "coordinate",
    "point",
    "location",
    "center",
    "centre",
    "pixel",
    "color",
    "colour",
];

/// What usually stands beside the coordinates. These tell a header from a sentence that mentions x, y and z.
const COMPANIONS: &[&str] = &[
    "id",
    "index",
    "i",
    "no",
    "nr",
    "number",
    "name",
    "label",
    "code",
    "t",
    "time",
    "frame",
    "timestamp",
    "type",
    "mass",
    "intensity",
    "class",
    "r",
    "g",
    "b",
    "red",
    "green",
    "blue",
    "nx",
    "ny",
    "nz",
    "",
];

/// Each unit as a header writes it, and as a scene gives it.
const UNITS: &[(&str, &str)] = &[
    ("m", "meter"),
    ("meter", "meter"),
    ("meters", "meter"),
    ("metre", "meter"),
    ("metres", "meter"),
    ("km", "kilometer"),
    ("cm", "centimeter"),
    ("mm", "millimeter"),
    ("um", "micron"),
    ("µm", "micron"),
    ("nm", "nanometer"),
    ("å", "angstrom"),
    ("ft", "foot"),
    ("feet", "foot"),
    ("in", "inch"),
];

/// A header's cell.
#[derive(Debug, Clone)]
pub(super) struct Name {
    pub written: String,
    /// In lower case, without its unit and fillers.
    core: String,
    pub unit: Option<&'static str>,
}

impl Name {
    pub fn new(written: String) -> Self {
        let lower = written.to_lowercase();
        let (name, bracketed) = lower.split_once(['(', '[']).unwrap_or((&lower, ""));
        let mut words: Vec<&str> = split(name).filter(|word| !FILLERS.contains(word)).collect();
        let mut unit = split(bracketed).find_map(unit_named);
        if let [_, .., last] = words[..]
            && (last == "px" || unit_named(last).is_some())
        {
            unit = unit_named(last);
            words.pop();
        }
        let core = match words[..] {
            // As ParaView writes them.
            ["points", "0"] => "x".into(),
            ["points", "1"] => "y".into(),
            ["points", "2"] => "z".into(),
            // As in `X/Easting`.
            [axis @ ("x" | "y" | "z"), other] if [X, Y, Z].concat()[..].contains(&other) && other.len() > 1 => {
                axis.into()
            }
            _ => words.join(" "),
        };
        Self { written, core, unit }
    }

    pub fn is_companion(&self) -> bool {
        COMPANIONS.contains(&self.core.as_str())
    }
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn unit_named(word: &str) -> Option<&'static str> {
    UNITS
        .iter()
        .find(|(written, _)| *written == word)
        .map(|&(_, unit)| unit)
}

/// The columns that have the likeliest of the aliases. More than one is ambiguous.
pub(super) fn find(names: &[Name], aliases: Aliases) -> Vec<usize> {
    for alias in aliases {
        let found: Vec<usize> = (0..names.len()).filter(|&index| names[index].core == *alias).collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// Between blanks, a name may be several words: `X (m)`, `Point ID`.
pub(super) fn join_words(words: Vec<String>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for word in words {
        match names.last_mut() {
            Some(last) if continues(last, &word) => *last += &format!(" {word}"),
            _ => names.push(word),
        }
    }
    names
}

fn continues(name: &str, word: &str) -> bool {
    let is_number = ["id", "no", "no.", "number", "name"].contains(&word.to_lowercase().as_str());
    word.starts_with(['(', '[']) || (name.eq_ignore_ascii_case("point") && is_number)
}
