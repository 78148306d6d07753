//! Typed reading of one XML element. Whatever is not asked for is reported as unknown.

use std::cell::RefCell;
use std::sync::Arc;

use roxmltree::Node;

use super::Name;
use super::problem::{Location, Problem, Problems, SourceFile, suggestion};

/// Collects problems, so that reading can go on past them.
#[derive(Default)]
pub(super) struct Log(pub RefCell<Vec<Problem>>);

impl Log {
    pub fn report(&self, at: &Location, message: impl ToString) {
        if !self.is_full() {
            self.0.borrow_mut().push(at.problem(message));
        }
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= Problems::MAX
    }
}

pub(super) struct Element<'a> {
    node: Node<'a, 'a>,
    file: &'a Arc<SourceFile>,
    log: &'a Log,
    attributes: Vec<&'static str>,
    children: Vec<&'static str>,
}

impl<'a> Element<'a> {
    pub fn new(node: Node<'a, 'a>, file: &'a Arc<SourceFile>, log: &'a Log) -> Self {
        Self { node, file, log, attributes: Vec::new(), children: Vec::new() }
    }

    pub fn tag(&self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn location(&self) -> Location {
        Location { file: self.file.clone(), offset: self.node.range().start }
    }

    /// Of an attribute, or of the element if it has none such.
    pub fn location_of(&self, name: &str) -> Location {
        let offset = self
            .node
            .attribute_node(name)
            .map_or(self.node.range().start, |attribute| attribute.range().start);
        Location { file: self.file.clone(), offset }
    }

    pub fn report(&self, message: impl ToString) {
        self.log.report(&self.location(), message);
    }

    pub fn report_at(&self, attribute: &str, message: impl ToString) {
        self.log.report(&self.location_of(attribute), message);
    }

    /// Reports an error at this element, and passes a value on.
    pub fn check<T>(&self, result: crate::Result<T>) -> Option<T> {
        result.map_err(|error| self.report(format!("<{}>: {error}", self.tag()))).ok()
    }

    pub fn has(&self, name: &str) -> bool {
        self.node.has_attribute(name)
    }

    /// `None` if the attribute is absent, or cannot be read, which is reported.
    pub fn get<T: Value>(&mut self, name: &'static str) -> Option<T> {
        self.attributes.push(name);
        let text = self.node.attribute(name)?.trim();
        let shown = || text.chars().take(60).collect::<String>();
        T::read(text)
            .map_err(|why| self.report_at(name, format!("{name}=\"{}\" {why}", shown())))
            .ok()
    }

    pub fn require<T: Value>(&mut self, name: &'static str) -> Option<T> {
        if !self.has(name) {
            self.report(format!("<{}> needs `{name}`", self.tag()));
        }
        self.get(name)
    }

    /// Overwrites a default.
    pub fn set<T: Value>(&mut self, name: &'static str, field: &mut T) {
        if let Some(value) = self.get(name) {
            *field = value;
        }
    }

    /// A name that is defined or referred to here.
    pub fn name(&mut self, attribute: &'static str) -> Option<Name> {
        self.get(attribute).map(|text| Name { text, at: self.location_of(attribute) })
    }

    pub fn require_name(&mut self, attribute: &'static str) -> Option<Name> {
        self.require(attribute).map(|text| Name { text, at: self.location_of(attribute) })
    }

    pub fn choice<T: Copy>(
        &mut self,
        name: &'static str,
        choices: &[(&'static str, T)],
    ) -> Option<T> {
        let given: String = self.get(name)?;
        let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&given));
        if found.is_none() {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            self.report_at(
                name,
                format!(
                    "`{name}` is one of {}{}",
                    names.join(", "),
                    suggestion(&given, names.clone())
                ),
            );
        }
        found.map(|choice| choice.1)
    }

    /// Reads the children that have one of these tags, in order.
    pub fn each_child(&mut self, tags: &[&'static str], mut read: impl FnMut(&mut Element<'a>)) {
        self.children.extend(tags);
        for node in self.node.children().filter(|node| tags.contains(&node.tag_name().name())) {
            if self.log.is_full() {
                break;
            }
            let mut child = Self::new(node, self.file, self.log);
            read(&mut child);
            child.finish();
        }
    }

    /// Reports all that was not asked for.
    pub fn finish(self) {
        let (tag, at) = (self.tag(), |offset| Location { file: self.file.clone(), offset });
        // Attributes in other namespaces, such as a schema's location, are not ours to judge.
        for attribute in self
            .node
            .attributes()
            .filter(|it| it.namespace().is_none() && !self.attributes.contains(&it.name()))
        {
            let (name, hint) =
                (attribute.name(), suggestion(attribute.name(), self.attributes.iter().copied()));
            self.log.report(
                &at(attribute.range().start),
                format!("<{tag}> has no attribute `{name}`{hint}"),
            );
        }
        for child in self.node.children().take_while(|_| !self.log.is_full()) {
            let name = child.tag_name().name();
            if child.is_element() && !self.children.contains(&name) {
                let hint = suggestion(name, self.children.iter().copied());
                self.log.report(
                    &at(child.range().start),
                    format!("<{tag}> cannot hold <{name}>{hint}"),
                );
            } else if child.is_text() && child.text().is_some_and(|text| !text.trim().is_empty()) {
                let blank = self.file.text[child.range()].len()
                    - self.file.text[child.range()].trim_start().len();
                self.log.report(
                    &at(child.range().start + blank),
                    format!("<{tag}> cannot hold text; is a `<` missing?"),
                );
            }
        }
    }
}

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

impl Value for usize {
    fn read(text: &str) -> Result<Self, String> {
        let number = f64::read(text)?;
        if number >= 0.0 && number.fract() == 0.0 {
            Ok(number as usize)
        } else {
            Err("must be a whole number, 0 or more".into())
        }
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
