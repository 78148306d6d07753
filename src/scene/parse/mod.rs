//! From XML to a [`Scene`], reporting every problem on the way.

mod events;
mod level;
pub(super) mod names;
mod sounds;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::element::Element;
use super::log::Log;
use super::problem::{Problems, SourceFile, suggestion};
use super::source::Allowance;
use super::{Name, Named, Scene};
use crate::error::check_count;
use crate::limits::{MAX_INCLUDE_DEPTH, MAX_REVERBS, MAX_VOICES};
use crate::{Clip, Result};

const VERSION: usize = 1;

struct Parser<'a> {
    scene: Scene,
    log: &'a Log,
    given_clips: &'a HashMap<String, Clip>,
    /// By file, and whether it is streamed.
    clips: HashMap<(PathBuf, bool), Clip>,
    /// The files being read, outermost first, and all that have been.
    including: Vec<PathBuf>,
    included: HashSet<PathBuf>,
    allowance: Allowance,
    /// Every name by its kind of element, even those whose definitions are faulty.
    defined: HashMap<&'static str, BTreeMap<String, Name>>,
    events: Vec<events::RawEvent>,
}

pub(super) fn file(path: &Path) -> Result<Scene> {
    text(&Allowance::WHOLE.read(path)?, path, &HashMap::new())
}

pub(super) fn text(xml: &str, path: &Path, given_clips: &HashMap<String, Clip>) -> Result<Scene> {
    let log = Log::default();
    let mut parser = Parser {
        scene: Scene::default(),
        log: &log,
        given_clips,
        clips: HashMap::new(),
        including: Vec::new(),
        included: HashSet::new(),
        allowance: Allowance::WHOLE,
        defined: HashMap::new(),
        events: Vec::new(),
    };
    parser.scene.files.push(path.into());
    parser.document(path, xml.into());
    parser.resolve_names();
    let mut scene = parser.scene;
    scene.files.sort();
    scene.files.dedup();
    let mut list = log.problems.into_inner();
    list.sort();
    if list.is_empty() { Ok(scene) } else { Err(Problems { list, files: scene.files }.into()) }
}

impl Parser<'_> {
    fn document(&mut self, path: &Path, text: String) {
        let identity = identity(path);
        self.included.insert(identity.clone());
        self.including.push(identity);
        let file = SourceFile::new(path, text);
        let was_read = match self.allowance.parse(&file) {
            Ok(document) => {
                let mut root = Element::new(document.root_element(), &file, self.log);
                self.scene_element(&mut root).then(|| root.finish()).is_some()
            }
            Err(problem) => {
                self.log.problems.borrow_mut().push(problem);
                false
            }
        };
        self.log.missed_file.update(|missed| missed || !was_read);
        self.including.pop();
    }

    /// Returns false if it is not a scene of a version that can be read.
    fn scene_element(&mut self, root: &mut Element) -> bool {
        if root.tag() != "Scene" {
            root.report(format!("the outermost element must be <Scene>, not <{}>", root.tag()));
            return false;
        }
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
        let mut cap = |name, most| root.get_valid(name, |cap| check_count(name, cap, 1..=most));
        let (max_voices, max_reverbs) =
            (cap("maxVoices", MAX_VOICES), cap("maxReverbs", MAX_REVERBS));
        let scene = &mut self.scene;
        scene.max_voices = scene.max_voices.or(max_voices);
        scene.max_reverbs = scene.max_reverbs.or(max_reverbs);
        scene.seed = scene.seed.or(root.get("seed"));
        scene.limiter = scene.limiter.or(root.get("limiter"));
        scene.level_reverb = scene.level_reverb.take().or(root.reference("reverb", "Reverb"));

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
        let Some(filename) = element.require::<String>("filename") else { return };
        let Some(path) = self.find_file(element, &filename) else {
            return self.log.missed_file.set(true);
        };
        let identity = identity(&path);
        if self.including.contains(&identity) {
            element.report(format!("{} includes itself", path.display()));
        } else if self.including.len() > MAX_INCLUDE_DEPTH {
            element.report(format!("includes may not nest over {MAX_INCLUDE_DEPTH} deep"));
            self.log.missed_file.set(true);
        } else if self.included.insert(identity) {
            match element.check(self.allowance.read(&path)) {
                Some(text) => self.document(&path, text),
                None => self.log.missed_file.set(true),
            }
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

/// The same for every path to a file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
