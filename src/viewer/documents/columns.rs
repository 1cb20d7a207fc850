//! Asks the user which columns of a table are x, y and z, when the reader can't tell from the file.

use std::path::Path;

use super::loading::Request;
use crate::formats::reading::reader::first_lines;
use crate::formats::reading::text;
use crate::formats::table::cells::{Cells, Separator};

/// How many of the table's rows are shown.
const SHOWN_ROWS: usize = 6;
/// How many lines are searched for rows to show, since titles and comments may come first.
const SEARCHED_LINES: usize = 1000;
/// The meanings that the user can give a column. A column with none of them is a plain per-point value.
pub(crate) const MEANINGS: [&str; 7] = ["x", "y", "z", "radius", "red", "green", "blue"];

pub(crate) struct ColumnQuestion {
    /// The request to open the file. It is repeated with the column names once the user has answered.
    pub request: Request,
    /// Why the reader could not identify the columns.
    pub doubt: String,
    pub rows: Vec<Vec<String>>,
    /// For each column, one of [`MEANINGS`], or `None` for a value.
    pub meanings: Vec<Option<&'static str>>,
}

impl ColumnQuestion {
    /// `None` if the file has no rows to show. For example, it may be a scene file that only refers to the table.
    pub fn new(request: Request, cause: &str) -> Option<Self> {
        let rows = first_rows(&request.path);
        let width = rows.iter().map(Vec::len).max().filter(|_| !request.is_scene_file())?;
        Some(Self {
            request,
            // The rest of the message is about the command line.
            doubt: cause.split(": name its columns").next().unwrap_or(cause).into(),
            rows,
            meanings: vec![None; width],
        })
    }

    /// Gives a column a meaning, and removes that meaning from any other column.
    pub fn choose(&mut self, column: usize, meaning: Option<&'static str>) {
        for other in self.meanings.iter_mut().filter(|other| **other == meaning) {
            *other = None;
        }
        self.meanings[column] = meaning;
    }

    pub fn is_answered(&self) -> bool {
        ["x", "y", "z"].iter().all(|&axis| self.meanings.contains(&Some(axis)))
    }

    pub fn into_request(self) -> Request {
        let name = |(index, meaning): (usize, &Option<&str>)| {
            meaning.map_or_else(|| format!("column {}", index + 1), String::from)
        };
        Request {
            columns: Some(self.meanings.iter().enumerate().map(name).collect()),
            ..self.request
        }
    }
}

/// The cells of the file's first rows that have at least three numbers.
fn first_rows(path: &Path) -> Vec<Vec<String>> {
    let lines = first_lines(path, SEARCHED_LINES);
    let rows = lines.iter().map(|line| Cells::of(line, Separator::of_row(line)));
    let rows = rows.filter(|cells| cells.count_numbers() >= 3 && !cells.get(0).starts_with(b"#"));
    rows.take(SHOWN_ROWS)
        .map(|cells| cells.iter().take(cells.filled_len()).map(text::name).collect())
        .collect()
}
