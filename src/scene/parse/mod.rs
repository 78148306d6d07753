//! From XML to a [`Scene`], reporting every problem on the way.

mod events;
mod level;
pub(super) mod names;
mod sounds;

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use roxmltree::{Document, ParsingOptions};

use super::element::{Element, Log};
use super::problem::{Problem, Problems, SourceFile, suggestion};
use super::{Name, Named, Scene};
use crate::error::check_count;
use crate::limits::{
    MAX_INCLUDE_DEPTH, MAX_REVERBS, MAX_SCENE_BYTES, MAX_SCENE_ELEMENTS, MAX_VOICES,
};
use crate::{Clip, Error, Result};

const VERSION: usize = 1;
/// Real scenes nest five deep. The XML parser recurses, so depth is bounded before it runs.
const MAX_NESTING: usize = 64;

struct Parser<'a> {
    scene: Scene,
    log: &'a Log,
    given_clips: &'a HashMap<String, Clip>,
    /// By file, and whether it is streamed.
    clips: HashMap<(PathBuf, bool), Clip>,
    /// The files being read, outermost first, and all that have been.
    including: Vec<PathBuf>,
    included: HashSet<PathBuf>,
    bytes_left: u64,
    /// Every name by its kind of element, even those whose definitions are faulty.
    defined: HashMap<&'static str, HashMap<String, Name>>,
    events: Vec<events::RawEvent>,
}

pub(super) fn file(path: &Path) -> Result<Scene> {
    text(&read(path, MAX_SCENE_BYTES)?, path, &HashMap::new())
}

pub(super) fn text(xml: &str, path: &Path, given_clips: &HashMap<String, Clip>) -> Result<Scene> {
    check_count("the scene's size in bytes", xml.len(), 0..=MAX_SCENE_BYTES as usize)
        .map_err(|cause| Error::file(path, cause))?;
    let log = Log::default();
    let mut parser = Parser {
        scene: Scene::default(),
        log: &log,
        given_clips,
        clips: HashMap::new(),
        including: Vec::new(),
        included: HashSet::new(),
        bytes_left: MAX_SCENE_BYTES,
        defined: HashMap::new(),
        events: Vec::new(),
    };
    parser.scene.files.push(path.into());
    parser.document(path, xml.into());
    parser.resolve_names();
    let mut scene = parser.scene;
    scene.files.sort();
    scene.files.dedup();
    let mut list = log.0.into_inner();
    list.sort();
    if list.is_empty() { Ok(scene) } else { Err(Problems { list, files: scene.files }.into()) }
}

fn read(path: &Path, most_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(most_bytes + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::file(path, cause))? as u64 > most_bytes {
        return Err(Error::file(
            path,
            format!("a scene with its includes may not be over {MAX_SCENE_BYTES} bytes"),
        ));
    }
    String::from_utf8(bytes)
        .map_err(|cause| Error::file(path, format!("not UTF-8 text ({cause}); save it as UTF-8")))
}

impl Parser<'_> {
    fn document(&mut self, path: &Path, text: String) {
        self.bytes_left = self.bytes_left.saturating_sub(text.len() as u64);
        let file = SourceFile::new(path, text);
        let refuse = |line: u32, column: u32, message: String| {
            self.log.0.borrow_mut().push(Problem {
                path: path.into(),
                line: line as usize,
                column: column as usize,
                message,
            });
        };
        if file.text.trim_start_matches('\u{feff}').trim().is_empty() {
            return refuse(1, 1, "the file is empty".into());
        }
        if let Some(offset) = too_deep(&file.text) {
            return self.log.report(
                &super::Location { file, offset },
                format!("elements may not nest over {MAX_NESTING} deep"),
            );
        }
        // Text between elements takes a node too.
        let options =
            ParsingOptions { nodes_limit: 2 * MAX_SCENE_ELEMENTS as u32, ..Default::default() };
        let document = match Document::parse_with_options(&file.text, options) {
            Ok(document) => document,
            Err(roxmltree::Error::NodesLimitReached) => {
                return refuse(
                    1,
                    1,
                    format!("a scene file may not have over {MAX_SCENE_ELEMENTS} elements"),
                );
            }
            Err(roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream) => {
                return self.log.report(
                    &super::Location { offset: file.text.len(), file: file.clone() },
                    "the file ends before its elements are closed",
                );
            }
            Err(cause) => {
                return refuse(
                    cause.pos().row,
                    cause.pos().col,
                    format!("not well-formed XML: {cause}"),
                );
            }
        };
        let mut root = Element::new(document.root_element(), &file, self.log);
        if root.tag() != "Scene" {
            return root
                .report(format!("the outermost element must be <Scene>, not <{}>", root.tag()));
        }
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        self.included.insert(identity.clone());
        self.including.push(identity);
        if self.scene_element(&mut root) {
            root.finish();
        }
        self.including.pop();
    }

    /// Returns false if its version is not one that can be read.
    fn scene_element(&mut self, root: &mut Element) -> bool {
        if let Some(version) = root.get::<usize>("version").filter(|&version| version != VERSION) {
            root.report_at(
                "version",
                format!(
                    "this is a version {version} scene, and this Roomtone reads version {VERSION}"
                ),
            );
            return false;
        }
        // The including file's settings win over those of what it includes.
        let mut cap = |name, most| {
            root.get(name).filter(|&cap| root.check(check_count(name, cap, 1..=most)).is_some())
        };
        let (max_voices, max_reverbs) =
            (cap("maxVoices", MAX_VOICES), cap("maxReverbs", MAX_REVERBS));
        let scene = &mut self.scene;
        scene.max_voices = scene.max_voices.or(max_voices);
        scene.max_reverbs = scene.max_reverbs.or(max_reverbs);
        scene.seed = scene.seed.or(root.get::<usize>("seed").map(|seed| seed as u64));
        scene.limiter = scene.limiter.or(root.get("limiter"));
        scene.level_reverb = scene.level_reverb.take().or(root.name("reverb"));

        let tags =
            ["Include", "Reverb", "Bus", "Sound", "Control", "Room", "Portal", "Zone", "Timeline"];
        root.each_child(&tags, |element| match element.tag() {
            "Include" => self.include(element),
            "Reverb" => self.reverb(element),
            "Bus" => self.bus(element),
            "Sound" => self.sound(element),
            "Control" => self.control(element, None),
            "Room" => self.room(element),
            "Portal" => self.portal(element),
            "Zone" => self.zone(element),
            _ => self.timeline(element),
        });
        true
    }

    fn include(&mut self, element: &mut Element) {
        let Some(path) =
            element.require::<String>("filename").and_then(|name| self.find_file(element, &name))
        else {
            return;
        };
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if self.including.contains(&identity) {
            element.report(format!("{} includes itself", path.display()));
        } else if self.including.len() > MAX_INCLUDE_DEPTH {
            element.report(format!("includes may not nest over {MAX_INCLUDE_DEPTH} deep"));
        } else if !self.included.contains(&identity)
            && let Some(text) = element.check(read(&path, self.bytes_left))
        {
            self.document(&path, text);
        }
    }

    /// Finds a file from the scene file that names it.
    fn find_file(&mut self, element: &Element, filename: &str) -> Option<PathBuf> {
        let location = element.location();
        let path =
            location.file.path.parent().unwrap_or(Path::new("")).join(filename.replace('\\', "/"));
        self.scene.files.push(path.clone());
        if path.is_file() {
            return Some(path);
        }
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let neighbours: Vec<_> = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        let message = match path.exists() {
            true => "not a file".into(),
            false => format!(
                "no such file{}",
                suggestion(
                    &path.file_name().unwrap_or_default().to_string_lossy(),
                    neighbours.iter().map(String::as_str)
                )
            ),
        };
        element.report_at("filename", format!("{}: {message}", path.display()));
        None
    }

    /// Registers a name, and returns it unless it is taken.
    fn define(&mut self, kind: &'static str, name: Option<Name>) -> Option<Name> {
        let name = name?;
        let names = self.defined.entry(kind).or_default();
        if let Some(first) = names.get(&name.text).map(|first| first.at.problem("")) {
            let message = format!(
                "there is already a {kind} named `{}`, at {}:{}",
                name.text,
                first.path.display(),
                first.line
            );
            self.log.report(&name.at, message);
            return None;
        }
        names.insert(name.text.clone(), name.clone());
        Some(name)
    }
}

fn add<T>(list: &mut Vec<Named<T>>, name: Option<Name>, value: Option<T>) {
    list.extend(name.zip(value).map(|(name, value)| Named { name, value }));
}

/// Where elements first nest too deep, if they do.
fn too_deep(xml: &str) -> Option<usize> {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(start) = xml[at..].find('<').map(|offset| at + offset) {
        let tag = &xml[start..];
        let enclosed = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")]
            .into_iter()
            .find(|(open, _)| tag.starts_with(open));
        let mut quote = None;
        let mut closes_tag = |letter: char| {
            quote = if quote == Some(letter) {
                None
            } else {
                quote.or(Some(letter).filter(|it| "\"'".contains(*it)))
            };
            letter == '>' && quote.is_none()
        };
        let len = match enclosed {
            Some((_, close)) => tag.find(close)?,
            None => tag.find(&mut closes_tag)?,
        };
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if enclosed.is_none() && !tag[..len].ends_with('/') {
            depth += 1;
        }
        if depth > MAX_NESTING {
            return Some(start);
        }
        at = start + len;
    }
    None
}
