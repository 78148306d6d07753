//! The text of attributes, as values.

/// Something that an attribute can hold. An error completes the sentence `name="text" ...`.
pub(super) trait Value: Sized {
    fn read(text: &str) -> Result<Self, String>;
}

impl<T: Value> Value for Option<T> {
    fn read(text: &str) -> Result<Self, String> {
        T::read(text).map(Some)
    }
}

impl Value for String {
    fn read(text: &str) -> Result<Self, String> {
        if text.is_empty() { Err("is empty".into()) } else { Ok(text.into()) }
    }
}

impl Value for bool {
    fn read(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(true),
            "0" | "false" | "no" | "off" => Ok(false),
            _ => Err("must be 1 or 0".into()),
        }
    }
}

impl Value for f64 {
    fn read(text: &str) -> Result<Self, String> {
        match text.parse::<f64>() {
            Ok(number) if (number as f32).is_finite() => Ok(number),
            Ok(_) => Err("must be a finite number".into()),
            Err(_) if text.contains(',') && text.replacen(',', ".", 1).parse::<f64>().is_ok() => {
                Err(format!(
                    "has a comma; write decimals with a point ({}) and thousands with nothing",
                    text.replace(',', ".")
                ))
            }
            Err(_) => Err("is not a number".into()),
        }
    }
}

impl Value for f32 {
    fn read(text: &str) -> Result<Self, String> {
        f64::read(text).map(|number| number as f32)
    }
}

impl Value for u64 {
    fn read(text: &str) -> Result<Self, String> {
        if let Ok(whole) = text.parse() {
            return Ok(whole);
        }
        let number = f64::read(text)?;
        if text.ends_with(".000") {
            Err("may have a point between thousands; write only the digits".into())
        } else if number >= 0.0 && number.fract() == 0.0 {
            Ok(number as u64)
        } else {
            Err("must be a whole number, 0 or more".into())
        }
    }
}

impl Value for usize {
    fn read(text: &str) -> Result<Self, String> {
        u64::read(text)?.try_into().map_err(|_| "is too large".into())
    }
}

/// Numbers with spaces between them, or commas. `1,5 2` could be either two or three, so where
/// spaces separate some, a comma with a digit on each side is refused.
impl Value for Vec<f32> {
    fn read(text: &str) -> Result<Self, String> {
        let tight_comma = text
            .as_bytes()
            .windows(3)
            .any(|it| it[0].is_ascii_digit() && it[1] == b',' && it[2].is_ascii_digit());
        if tight_comma && text.contains(char::is_whitespace) {
            return Err("may have a decimal comma; write decimals with a point, and put spaces between the numbers".into());
        }
        if text.split(',').any(|part| part.trim().is_empty()) {
            return Err("has a number missing".into());
        }
        let parts = text
            .split(|letter: char| letter == ',' || letter.is_whitespace())
            .filter(|part| !part.is_empty());
        parts
            .map(|part| f32::read(part).map_err(|why| format!("holds `{part}`, which {why}")))
            .collect()
    }
}

impl Value for [f32; 2] {
    fn read(text: &str) -> Result<Self, String> {
        Vec::read(text)?.try_into().map_err(|_| "must be two numbers".into())
    }
}

impl Value for [f32; 3] {
    fn read(text: &str) -> Result<Self, String> {
        match Vec::read(text)?[..] {
            [x, y] => Ok([x, y, 0.0]),
            [x, y, z] => Ok([x, y, z]),
            _ => Err("must be `x y z` or `x y`".into()),
        }
    }
}
