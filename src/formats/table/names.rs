//! What a header's cells mean. `X`, `x (m)`, `pos_x`, `Position X [mm]` and `Easting` all name one column.

use crate::scene::Unit;

/// The accepted names of a column, separated by spaces, with the likeliest first.
pub(super) type Aliases = &'static str;

pub(super) const X: Aliases = "x easting east e longitude long lon lng posx tx px";
pub(super) const Y: Aliases = "y northing north n latitude lat posy ty py";
pub(super) const Z: Aliases = "z elevation elev height altitude alt h level rl posz tz pz";
pub(super) const RADIUS: Aliases = "radius r rad";
pub(super) const COLOR: [Aliases; 3] = ["red r rf", "green g gf", "blue b bf"];

/// Names and units that say that a column is in degrees.
const DEGREES: &str = "longitude long lon lng latitude lat deg degree degrees";
/// Words that are ignored in a column's name, as `pos` is in `pos_x`.
const FILLERS: &str = "pos position coord coords coordinate point location center centre pixel color colour";
/// Names of columns that often precede the coordinates. They tell a header from a sentence that mentions x, y and z.
const COMPANIONS: &str = "id index i no nr number name label code t time frame timestamp type mass intensity class";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// A header's cell.
#[derive(Debug, Clone)]
pub(super) struct Name {
    pub written: String,
    /// The name in lower case, without its unit and filler words.
    core: String,
    pub unit: Option<Unit>,
}

impl Name {
    pub fn new(written: String) -> Self {
        let lower = written.to_lowercase();
        let (name, bracketed) = lower.split_once(['(', '[']).unwrap_or((&lower, ""));
        let mut words: Vec<&str> = split(name).filter(|word| !is_among(word, FILLERS)).collect();
        let mut unit = split(bracketed).find_map(Unit::named);
        if let [_, .., last] = words[..]
            && (last == "px" || Unit::named(last).is_some())
        {
            unit = Unit::named(last);
            words.pop();
        }
        if split(&lower).any(|word| is_among(word, DEGREES)) {
            unit = unit.or(Some(Unit::DEGREE));
        }
        let core = match words[..] {
            // ParaView names the coordinates `Points:0`, `Points:1` and `Points:2`.
            ["points", "0"] => "x".into(),
            ["points", "1"] => "y".into(),
            ["points", "2"] => "z".into(),
            // As in `X/Easting`.
            [axis @ ("x" | "y" | "z"), other]
                if other.len() > 1 && [X, Y, Z].iter().any(|list| is_among(other, list)) =>
            {
                axis.into()
            }
            _ => words.join(" "),
        };
        Self { written, core, unit }
    }

    pub fn is_companion(&self) -> bool {
        self.core
            .rsplit(' ')
            .next()
            .is_none_or(|last| last.is_empty() || is_among(last, COMPANIONS))
    }
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// The indices of the columns that match the likeliest alias present. More than one means that the name is ambiguous.
pub(super) fn find(names: &[Name], aliases: Aliases) -> Vec<usize> {
    for alias in aliases.split(' ') {
        let found: Vec<usize> = (0..names.len()).filter(|&index| names[index].core == alias).collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// Rejoins the names of several words in a whitespace-separated header, such as `X (m)` and `Point ID`.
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
    let is_number = is_among(&word.to_lowercase(), "id no no. number name");
    word.starts_with(['(', '[']) || (name.eq_ignore_ascii_case("point") && is_number)
}
