//! Typed reading of one XML element. Whatever is not asked for is reported as unknown.

use std::sync::Arc;

use roxmltree::Node;

use super::Name;
use super::log::Log;
use super::problem::{Location, SourceFile, nearest, suggestion};
use super::value::Value;

pub(super) struct Element<'a> {
    node: Node<'a, 'a>,
    file: &'a Arc<SourceFile>,
    log: &'a Log,
    attributes: Vec<&'static str>,
    children: Vec<&'static str>,
    /// Attributes or children, of which one should have been there, and what to say.
    lacking: Vec<(Vec<&'static str>, String)>,
}

impl<'a> Element<'a> {
    pub fn new(node: Node<'a, 'a>, file: &'a Arc<SourceFile>, log: &'a Log) -> Self {
        Self { node, file, log, attributes: Vec::new(), children: Vec::new(), lacking: Vec::new() }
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

    pub fn is_faulty<T: Value>(&self, name: &str) -> bool {
        self.node.attribute(name).is_some_and(|text| T::read(text.trim()).is_err())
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
        self.demand(name);
        self.get(name)
    }

    pub fn demand(&mut self, name: &'static str) {
        if !self.has(name) {
            self.lacks(&[name], &format!("`{name}`"));
        }
    }

    /// Reports that it needs `what`, unless a misspelling of one of `names` is reported instead.
    pub fn lacks(&mut self, names: &[&'static str], what: &str) {
        self.lacking.push((names.into(), format!("<{}> needs {what}", self.tag())));
    }

    /// Sets a field of a valid definition, unless that would make it invalid. So each value that is
    /// out of range gets a report, at its own place.
    pub fn adjust<D, T: Value>(
        &mut self,
        name: &'static str,
        definition: &mut D,
        field: fn(&mut D) -> &mut T,
        validate: fn(&D) -> crate::Result<()>,
    ) {
        let Some(value) = self.get(name) else { return };
        let before = std::mem::replace(field(definition), value);
        if let Err(error) = validate(definition) {
            self.report_at(name, format!("<{}>: {error}", self.tag()));
            *field(definition) = before;
        }
    }

    /// As [`get`](Self::get), for a value with a range.
    pub fn get_valid<T: Value + Copy, U>(
        &mut self,
        name: &'static str,
        validate: impl FnOnce(T) -> crate::Result<U>,
    ) -> Option<T> {
        let value = self.get(name)?;
        let report = |error| self.report_at(name, format!("<{}>: {error}", self.tag()));
        validate(value).map_err(report).ok().map(|_| value)
    }

    pub fn require_valid<T: Value + Copy, U>(
        &mut self,
        name: &'static str,
        validate: impl FnOnce(T) -> crate::Result<U>,
    ) -> Option<T> {
        self.demand(name);
        self.get_valid(name, validate)
    }

    /// Overwrites a default.
    pub fn set<T: Value>(&mut self, name: &'static str, field: &mut T) {
        if let Some(value) = self.get(name) {
            *field = value;
        }
    }

    /// A name that is given here.
    pub fn name(&mut self, attribute: &'static str) -> Option<Name> {
        self.get(attribute).map(|text| Name { text, at: self.location_of(attribute) })
    }

    pub fn require_name(&mut self, attribute: &'static str) -> Option<Name> {
        self.require(attribute).map(|text| Name { text, at: self.location_of(attribute) })
    }

    /// A name that an element of this `kind` must define somewhere.
    pub fn reference(&mut self, attribute: &'static str, kind: &'static str) -> Option<Name> {
        self.name(attribute)
            .inspect(|name| self.log.references.borrow_mut().push((kind, name.clone())))
    }

    pub fn require_reference(
        &mut self,
        attribute: &'static str,
        kind: &'static str,
    ) -> Option<Name> {
        self.demand(attribute);
        self.reference(attribute, kind)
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

    /// Reports all that was not asked for, and all that is lacking.
    pub fn finish(self) {
        let (tag, at) = (self.tag(), |offset| Location { file: self.file.clone(), offset });
        let mut misspelt = Vec::new();
        // Attributes in other namespaces, such as a schema's location, are not ours to judge.
        for attribute in self.node.attributes().filter(|it| it.namespace().is_none()) {
            let (name, known) = (attribute.name(), self.attributes.iter().copied());
            if !self.attributes.contains(&name) {
                let meant = nearest(name, known.clone());
                if matches!(meant, Some("name" | "id")) {
                    self.log.excuse(attribute.value());
                }
                misspelt.extend(meant);
                let message =
                    format!("<{tag}> has no attribute `{name}`{}", suggestion(name, known));
                self.log.report(&at(attribute.range().start), message);
            }
        }
        for child in self.node.children().take_while(|_| !self.log.is_full()) {
            let (name, known) = (child.tag_name().name(), self.children.iter().copied());
            if child.is_element() && !self.children.contains(&name) {
                let attributes = child.descendants().flat_map(|node| node.attributes());
                let names = attributes.filter(|it| ["name", "id"].contains(&it.name()));
                names.for_each(|name| self.log.excuse(name.value()));
                misspelt.extend(nearest(name, known.clone()));
                let message = format!("<{tag}> cannot hold <{name}>{}", suggestion(name, known));
                self.log.report(&at(child.range().start), message);
            } else if child.is_text() && child.text().is_some_and(|text| !text.trim().is_empty()) {
                let start = child.range().end - self.file.text[child.range()].trim_start().len();
                self.log.report(&at(start), format!("<{tag}> cannot hold text; is a `<` missing?"));
            }
        }
        if misspelt.contains(&"Include") || (tag == "Include" && !self.lacking.is_empty()) {
            self.log.missed_file.set(true);
        }
        for (names, message) in &self.lacking {
            if !names.iter().any(|name| misspelt.contains(name)) {
                self.report(message);
            }
        }
    }
}

/// Reads attributes into the fields of a valid definition, with [`Element::adjust`].
macro_rules! adjust {
    ($element:expr, $definition:ident: $Type:ty { $($name:literal => $field:ident),* $(,)? }) => {
        $($element.adjust($name, &mut $definition, |it: &mut $Type| &mut it.$field, <$Type>::validate);)*
    };
}
pub(super) use adjust;
