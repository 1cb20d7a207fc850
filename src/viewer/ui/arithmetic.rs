//! What may be typed in a number field: arithmetic, and in a field for a length, units.

use egui::{Context, Id};

use crate::scene::{Scene, Unit};

/// A longer text is refused, which also limits how deep its brackets go.
const MAX_LENGTH: usize = 200;

type Value = Result<f64, String>;

/// Reads a field's text. A fault is kept for [`take_fault`].
#[derive(Clone)]
pub(super) struct Reader {
    context: Context,
    /// The unit that the field's number is in.
    unit: Option<Unit>,
}

impl Reader {
    pub fn of_numbers(context: &Context) -> Self {
        Self {
            context: context.clone(),
            unit: None,
        }
    }

    pub fn of_lengths(context: &Context, scene: &Scene) -> Self {
        Self {
            context: context.clone(),
            unit: length_unit(scene),
        }
    }

    pub fn read(&self, text: &str) -> Option<f64> {
        let keep = |fault: &String| {
            _ = self
                .context
                .data_mut(|data| data.insert_temp(fault_id(), format!("{text:?} was not taken: {fault}")))
        };
        evaluate(text, self.unit).inspect_err(keep).ok()
    }
}

/// The unit of a scene's lengths, or the one that its format is used with.
pub(super) fn length_unit(scene: &Scene) -> Option<Unit> {
    let space = scene.space();
    space
        .unit
        .or(space.customary_unit)
        .filter(|&unit| unit != Unit::DEGREE && space.height_unit.is_none())
}

/// Why the text that was last typed in a field was not taken.
pub(super) fn take_fault(context: &Context) -> Option<String> {
    context.data_mut(|data| data.remove_temp(fault_id()))
}

fn fault_id() -> Id {
    Id::new("fault in a number field")
}

fn evaluate(text: &str, unit: Option<Unit>) -> Value {
    if text.len() > MAX_LENGTH {
        return Err("it is too long".into());
    }
    // egui writes a negative number with a true minus sign.
    let text = text.replace('−', "-");
    let mut parser = Parser { rest: &text, unit };
    let value = parser.sum()?;
    match parser.rest.trim() {
        "" if value.is_finite() => Ok(value),
        "" => Err("it is not finite".into()),
        rest => Err(format!("{rest:?} is not understood")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    unit: Option<Unit>,
}

impl Parser<'_> {
    fn takes(&mut self, sign: char) -> bool {
        let after = self.rest.trim_start().strip_prefix(sign);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn sum(&mut self) -> Value {
        let mut value = self.product()?;
        loop {
            if self.takes('+') {
                value += self.product()?;
            } else if self.takes('-') {
                value -= self.product()?;
            } else {
                return Ok(value);
            }
        }
    }

    /// A unit applies to the whole product before it, so `1/2 in` is half an inch.
    fn product(&mut self) -> Value {
        let mut value = self.factor()?;
        loop {
            value *= self.conversion()?;
            if self.takes('*') {
                value *= self.factor()?;
            } else if self.takes('/') {
                value /= self.factor()?;
            } else {
                return Ok(value);
            }
        }
    }

    fn factor(&mut self) -> Value {
        if self.takes('-') {
            return Ok(-self.factor()?);
        }
        if self.takes('(') {
            let value = self.sum()?;
            return if self.takes(')') {
                Ok(value)
            } else {
                Err("a bracket is not closed".into())
            };
        }
        let text = self.rest.trim_start();
        let (value, length) = fast_float2::parse_partial(text).map_err(|_| "a number is missing")?;
        self.rest = &text[length..];
        Ok(value)
    }

    /// The factor for the unit that comes next, or 1 if none does.
    fn conversion(&mut self) -> Value {
        let text = self.rest.trim_start();
        let (word, after) = text.split_at(text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len()));
        self.rest = after;
        match (Unit::named(word), self.unit) {
            _ if word.is_empty() => Ok(1.0),
            (Some(typed), Some(own)) => Ok(typed.in_terms_of(own)),
            (Some(_), None) => {
                Err("the field has no unit to convert to. A length gets one from the scene's unit".into())
            }
            (None, _) => Err(format!("{word:?} is not a unit")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_and_units_are_worked_out_and_all_else_is_refused() {
        let in_millimetres = |text| evaluate(text, Some(Unit::MILLIMETER));
        let cases = [
            ("25.4*2", 50.8),
            ("2 in", 50.8),
            ("1/2in", 12.7),
            ("−(1+2) * 3", -9.0),
            ("1e1 - 1cm / 4", 7.5),
            ("8-2-1", 5.0),
        ];
        for (text, value) in cases {
            assert_eq!(in_millimetres(text), Ok(value), "{text}");
        }
        for text in ["", "1,5", "1 1/2", "2 parsec", "1/0", "(1", "nan"] {
            assert!(in_millimetres(text).is_err(), "{text}");
        }
        assert!(evaluate("2 in", None).is_err());
    }
}
