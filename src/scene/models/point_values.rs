//! The values that a scan has for each point besides its position, such as intensity, class, time or a surveyor's code.
//!
//! A cloud has tens of millions of points, so each column is kept in the narrowest type that holds it exactly.

use std::fmt;

/// One value of one point, from [`Scene::point_values`](crate::Scene::point_values).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum PointValue<'a> {
    /// A finite number.
    Number(f64),
    /// The file's own text, which may hold any character.
    Text(&'a str),
}

impl fmt::Display for PointValue<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// A list of numbers, stored in the narrowest type that holds them exactly. Pushing one that doesn't fit widens the
/// type.
#[derive(Debug, Clone)]
pub(crate) enum Numbers {
    Same { value: f64, count: usize },
    U8(Vec<u8>),
    I16(Vec<i16>),
    U16(Vec<u16>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

impl Default for Numbers {
    fn default() -> Self {
        Self::missing(0)
    }
}

impl Numbers {
    /// A list of `count` NaNs, which stand for missing values.
    pub fn missing(count: usize) -> Self {
        Self::Same { value: f64::NAN, count }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Same { count, .. } => *count,
            Self::U8(list) => list.len(),
            Self::I16(list) => list.len(),
            Self::U16(list) => list.len(),
            Self::F32(list) => list.len(),
            Self::F64(list) => list.len(),
        }
    }

    /// The number at `index`, or NaN if that is past the end.
    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        if index >= self.len() {
            return f64::NAN;
        }
        match self {
            Self::Same { value, .. } => *value,
            Self::U8(list) => list[index].into(),
            Self::I16(list) => list[index].into(),
            Self::U16(list) => list[index].into(),
            Self::F32(list) => list[index].into(),
            Self::F64(list) => list[index],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> + Clone + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub fn push(&mut self, number: f64) {
        match self {
            Self::Same { value, count } if *count == 0 || is_same(*value, number) => {
                *value = number;
                *count += 1;
            }
            Self::U8(list) if fits_u8(number) => list.push(number as u8),
            Self::I16(list) if fits_i16(number) => list.push(number as i16),
            Self::U16(list) if fits_u16(number) => list.push(number as u16),
            Self::F32(list) if fits_f32(number) => list.push(number as f32),
            Self::F64(list) => list.push(number),
            _ => *self = self.widened_with(number),
        }
    }

    #[cold]
    fn widened_with(&self, number: f64) -> Self {
        let all = || self.iter().chain([number]);
        if all().all(fits_u8) {
            Self::U8(all().map(|number| number as u8).collect())
        } else if all().all(fits_i16) {
            Self::I16(all().map(|number| number as i16).collect())
        } else if all().all(fits_u16) {
            Self::U16(all().map(|number| number as u16).collect())
        } else if all().all(fits_f32) {
            Self::F32(all().map(|number| number as f32).collect())
        } else {
            Self::F64(all().collect())
        }
    }
}

fn is_same(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}

fn fits_u8(number: f64) -> bool {
    f64::from(number as u8) == number
}

fn fits_i16(number: f64) -> bool {
    f64::from(number as i16) == number
}

fn fits_u16(number: f64) -> bool {
    f64::from(number as u16) == number
}

fn fits_f32(number: f64) -> bool {
    is_same(f64::from(number as f32), number)
}

/// One named attribute of a point cloud, such as `intensity`, with its value for every point.
#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub name: String,
    /// The stored number of each point. NaN if the point's value is text, or is missing.
    pub numbers: Numbers,
    /// A point's value is its stored number times `scale`, plus `offset`.
    pub scale: f64,
    pub offset: f64,
    /// For each point, the index of its value in `texts`, or NaN if its value is not text.
    pub text_indices: Numbers,
    pub texts: Vec<String>,
}

impl Column {
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            numbers: Numbers::default(),
            scale: 1.0,
            offset: 0.0,
            text_indices: Numbers::default(),
            texts: Vec::new(),
        }
    }

    /// A point's value with the scale and offset applied, or NaN if the point has no number in this column.
    #[inline]
    pub fn number(&self, point: usize) -> f64 {
        self.numbers.get(point) * self.scale + self.offset
    }

    pub fn value(&self, point: usize) -> Option<PointValue<'_>> {
        let text_index = self.text_indices.get(point);
        if !text_index.is_nan() {
            return Some(PointValue::Text(&self.texts[text_index as usize]));
        }
        let number = self.number(point);
        number.is_finite().then_some(PointValue::Number(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_exactly_through_every_widening() {
        let pushed = [7.0, 7.0, 255.0, 256.0, 40_000.0, -1.0, 0.5, 0.1, 1e300];
        let mut numbers = Numbers::default();
        for (count, &number) in pushed.iter().enumerate() {
            numbers.push(number);
            assert_eq!(numbers.iter().collect::<Vec<_>>(), pushed[..=count]);
        }
    }
}
