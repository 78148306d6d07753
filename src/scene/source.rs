//! From a scene file's bytes to an XML tree, within the limits.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use roxmltree::{Document, ParsingOptions};

use super::problem::{Location, Problem, SourceFile};
use crate::limits::{MAX_SCENE_BYTES, MAX_SCENE_ELEMENTS};
use crate::{Error, Result};

/// Real scenes nest five deep. The XML parser recurses, so depth is bounded before it runs.
const MAX_NESTING: usize = 64;
/// Twice what any element takes. The XML parser compares each attribute with every other.
const MAX_ATTRIBUTES: usize = 64;

/// What a scene has left for the files that it has yet to include.
pub(super) struct Allowance {
    bytes: u64,
    elements: usize,
}

impl Allowance {
    pub const WHOLE: Self = Self { bytes: MAX_SCENE_BYTES, elements: MAX_SCENE_ELEMENTS };

    /// Reads UTF-8, or UTF-16 with a byte-order mark.
    pub fn read(&self, path: &Path) -> Result<String> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(self.bytes + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::file(path, cause))?;
        if bytes.len() as u64 > self.bytes {
            return Err(Error::file(path, too_large()));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
            return Err(Error::file(path, format!("line {line} is not UTF-8; save it as UTF-8")));
        }
        Ok(text.into())
    }

    pub fn parse<'a>(&mut self, file: &'a Arc<SourceFile>) -> Result<Document<'a>, Problem> {
        let at = |offset, message: &str| Location { file: file.clone(), offset }.problem(message);
        self.bytes =
            self.bytes.checked_sub(file.text.len() as u64).ok_or_else(|| at(0, &too_large()))?;
        if file.text.trim_start_matches('\u{feff}').trim().is_empty() {
            return Err(at(0, "the file is empty"));
        }
        self.survey(&file.text).map_err(|(offset, message)| at(offset, &message))?;
        let options = ParsingOptions { allow_dtd: true, ..Default::default() };
        Document::parse_with_options(&file.text, options).map_err(|cause| match cause {
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                at(file.text.len(), "the file ends before its elements are closed")
            }
            cause => Problem {
                line: cause.pos().row as usize,
                column: cause.pos().col as usize,
                ..at(0, &format!("not well-formed XML: {cause}"))
            },
        })
    }

    /// Finds where the text first passes a limit, before the XML parser spends anything on it.
    fn survey(&mut self, xml: &str) -> Result<(), (usize, String)> {
        let (mut depth, mut at) = (0usize, 0);
        while let Some(start) = xml[at..].find('<').map(|offset| at + offset) {
            let rest = &xml[start..];
            let refuse = |message: String| Err((start, message));
            // A comment takes as much memory as an element.
            match self.elements.checked_sub(usize::from(!rest.starts_with("</"))) {
                Some(left) => self.elements = left,
                None => {
                    return refuse(format!(
                        "a scene may not have over {MAX_SCENE_ELEMENTS} elements"
                    ));
                }
            }
            let enclosed = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")]
                .into_iter()
                .find(|(open, _)| rest.starts_with(open));
            if let Some((open, close)) = enclosed {
                at = start + open.len();
                at += xml[at..].find(close).unwrap_or(xml.len() - at);
                continue;
            }
            let (tag, attributes) = first_tag(rest);
            if tag.starts_with("</") {
                depth = depth.saturating_sub(1);
            } else if tag.starts_with("<!") {
                // Entities let a small file grow without bound.
                if tag.contains('[') {
                    return refuse("a DOCTYPE may not declare anything".into());
                }
            } else {
                depth += usize::from(!tag.ends_with('/'));
            }
            if depth > MAX_NESTING {
                return refuse(format!("elements may not nest over {MAX_NESTING} deep"));
            } else if attributes > MAX_ATTRIBUTES {
                return refuse(format!("an element may not have over {MAX_ATTRIBUTES} attributes"));
            }
            at = start + tag.len();
        }
        Ok(())
    }
}

fn too_large() -> String {
    format!("a scene with its includes may not be over {MAX_SCENE_BYTES} bytes")
}

/// The tag that `xml` starts with, less its `>`, and how many attributes it has.
fn first_tag(xml: &str) -> (&str, usize) {
    let (mut quote, mut attributes) = (None, 0);
    for (at, byte) in xml.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return (&xml[..at], attributes),
            (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    (xml, attributes)
}
