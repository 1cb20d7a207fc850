//! Reading the units of a coordinate system from well-known text (WKT), version 1 or 2.
//!
//! WKT is a tree of `KEYWORD[argument, …]` nodes. A system's unit is a child of the system, or of one of its axes.

use crate::scene::{Space, Unit};

const GRIDS: [&str; 7] = [
    "PROJCS",
    "PROJCRS",
    "PROJECTEDCRS",
    "LOCAL_CS",
    "ENGCRS",
    "ENGINEERINGCRS",
    "GEOCCS",
];
/// The keywords of geographic systems. The last two may also be Cartesian, in which case they have a `LENGTHUNIT`.
const GLOBES: [&str; 5] = ["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS"];
const HEIGHTS: [&str; 4] = ["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
/// The keywords of nodes that only wrap other coordinate systems. Their children are searched.
const WRAPPERS: [&str; 4] = ["COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"];
/// Parsing stops at this nesting depth. Real systems nest about six deep.
const MAX_DEPTH: usize = 16;

/// The units that a coordinate system states. Each is `None` if it is missing or not recognised.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Units {
    pub horizontal: Option<Unit>,
    pub vertical: Option<Unit>,
}

impl Units {
    pub fn space(self) -> Space {
        Space::of_survey(self.horizontal, self.vertical)
    }
}

pub(super) fn units(wkt: &str) -> Units {
    let mut units = Units::default();
    collect(&parse(wkt), &mut units);
    units
}

/// The WKT of a local coordinate system that states only its unit.
pub(super) fn local_system(unit: Unit) -> String {
    let meters = unit.in_terms_of(Unit::METER);
    format!(
        r#"LOCAL_CS["local",LOCAL_DATUM["local",0],UNIT["{}",{meters}],AXIS["X",EAST],AXIS["Y",NORTH]]"#,
        unit.name
    )
}

#[derive(Default)]
struct Node {
    /// The node's keyword, in upper case.
    keyword: String,
    first_number: Option<f64>,
    children: Vec<Node>,
}

fn collect(parent: &Node, units: &mut Units) {
    for node in &parent.children {
        let keyword = node.keyword.as_str();
        if GRIDS.contains(&keyword) || GLOBES.contains(&keyword) {
            let is_cartesian = GRIDS.contains(&keyword) || node.child(&["LENGTHUNIT"]).is_some();
            let first_axis = node.axis(0).and_then(Node::length_unit);
            let length_unit = first_axis.or_else(|| node.length_unit().filter(|_| is_cartesian));
            units.horizontal = if is_cartesian {
                length_unit
            } else {
                length_unit.or(Some(Unit::DEGREE))
            };
            units.vertical = units.vertical.or(node.axis(2).and_then(Node::length_unit));
            // Some writers nest the vertical system inside the horizontal one.
            units.vertical = node.child(&HEIGHTS).and_then(Node::height_unit).or(units.vertical);
        } else if HEIGHTS.contains(&keyword) {
            units.vertical = node.height_unit();
        } else if WRAPPERS.contains(&keyword) {
            collect(node, units);
        }
    }
}

impl Node {
    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children
            .iter()
            .find(|child| keywords.contains(&child.keyword.as_str()))
    }

    fn axis(&self, number: usize) -> Option<&Self> {
        self.children.iter().filter(|child| child.keyword == "AXIS").nth(number)
    }

    /// The node's length unit, recognised by its size in metres. Files round that size to about eight digits.
    fn length_unit(&self) -> Option<Unit> {
        const ROUNDING: f64 = 2e-7;
        let meters = self.child(&["UNIT", "LENGTHUNIT"])?.first_number?;
        let has_that_size = |unit: &Unit| (unit.in_terms_of(Unit::METER) / meters - 1.0).abs() < ROUNDING;
        Unit::LENGTHS.into_iter().find(has_that_size)
    }

    fn height_unit(&self) -> Option<Unit> {
        self.length_unit().or_else(|| self.axis(0)?.length_unit())
    }
}

/// Parses WKT into a root node whose children are the top-level nodes. Truncated text gives only the complete ones.
fn parse(wkt: &str) -> Node {
    let mut open = vec![Node::default()];
    let mut word = String::new();
    // Skip quoted names, since they may contain brackets.
    for letter in wkt.split('"').step_by(2).flat_map(str::chars) {
        if !"[](),".contains(letter) {
            word.push(letter);
            continue;
        }
        let ended = std::mem::take(&mut word);
        if matches!(letter, '[' | '(') {
            if open.len() > MAX_DEPTH {
                break;
            }
            open.push(Node {
                keyword: ended.trim().to_uppercase(),
                ..Node::default()
            });
            continue;
        }
        let Some(mut node) = open.pop() else { break };
        node.first_number = node.first_number.or(ended.trim().parse().ok());
        match open.last_mut() {
            Some(parent) if letter != ',' => parent.children.push(node),
            _ => open.push(node),
        }
    }
    open.swap_remove(0)
}
