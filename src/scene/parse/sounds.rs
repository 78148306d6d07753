//! `Sound`, `Control`, `Bus` and `Reverb`.

use super::{Parser, add};
use crate::limits::MAX_COORDINATE;
use crate::scene::element::{Element, adjust};
use crate::scene::{BusEntry, Name};
use crate::{Bus, Clip, Control, Curve, FourChannels, Layer, Limit, Reverb, Sound};

impl Parser<'_> {
    pub(super) fn sound(&mut self, element: &mut Element) {
        let name = self.define("Sound", element.require_name("name"));
        let mut sound = Sound::default();
        // Each distance bounds the other, so the default maximum must not judge a given minimum.
        if element.has("maxDistance") {
            sound.max_distance = MAX_COORDINATE as f32;
        }
        adjust!(element, sound: Sound {
            "volume" => volume,
            "pitch" => pitch,
            "semitoneChange" => semitone_change,
            "pan" => pan,
            "lowPass" => low_pass,
            "send" => send,
            "loop" => looping,
            "sustain" => sustain,
            "randomSemitones" => random_semitones,
            "randomVolume" => random_volume,
            "minDistance" => min_distance,
            "maxDistance" => max_distance,
            "radius" => radius,
            "doppler" => doppler,
            "zoomFadeIn" => zoom_fade_in,
            "zoomFadeOut" => zoom_fade_out,
            "maxInstances" => max_instances,
            "mergeCeiling" => merge_ceiling,
            "priority" => priority,
            "shake" => shake,
            "shakeDuration" => shake_duration,
        });
        let limits = [
            ("reject", Limit::Reject),
            ("oldest", Limit::Oldest),
            ("quietest", Limit::Quietest),
            ("merge", Limit::Merge),
        ];
        sound.limit = element.choice("limit", &limits).unwrap_or_default();
        if element.has("limit") && !element.has("maxInstances") {
            element.lacks(&["maxInstances"], "`maxInstances` for `limit` to do anything");
        }

        let problems = self.log.len();
        let (own, stream) = self.layer(element, &Layer::random([]), false);
        if !own.clips.is_empty() {
            sound.layers.push(own.clone());
        }
        let mut has_layers = false;
        element.each_child(&["Layer"], |child| {
            has_layers = true;
            let before = self.log.len();
            let (mut layer, _) = self.layer(child, &own, stream);
            child.set("volume", &mut layer.volume);
            child.set("zoomFadeIn", &mut layer.zoom_fade_in);
            child.set("zoomFadeOut", &mut layer.zoom_fade_out);
            if !layer.clips.is_empty() {
                sound.layers.extend(child.check(layer.validate()).map(|()| layer));
            } else if self.log.len() == before {
                child.lacks(&["filename", "Clip"], "`filename`, or a <Clip>");
            }
        });
        if own.clips.is_empty() && !has_layers && self.log.len() == problems {
            element.lacks(&["filename", "Layer", "Clip"], "`filename`, or a <Layer> or <Clip>");
        }
        // A value that could not be read has been reported.
        if !sound.looping
            && !element.is_faulty::<bool>("loop")
            && sound.layers.iter().any(|layer| layer.loop_start.or(layer.loop_end).is_some())
        {
            element.lacks(&["loop"], "loop=\"1\" for its loop points to do anything");
        }
        element.each_child(&["Control"], |child| self.control(child, name.as_ref()));
        let bus = element.reference("bus", "Bus");
        element.check(sound.validate());
        add(&mut self.scene.sounds, name, Some((sound, bus)));
    }

    /// What a `Sound` and a `Layer` have in common, and whether it is streamed.
    fn layer(&mut self, element: &mut Element, outer: &Layer, mut stream: bool) -> (Layer, bool) {
        let mut layer = Layer { clips: Vec::new(), ..outer.clone() };
        element.set("stream", &mut stream);
        element.set("loopStart", &mut layer.loop_start);
        element.set("loopEnd", &mut layer.loop_end);
        layer
            .clips
            .extend(element.get("filename").and_then(|name| self.clip(element, name, stream)));
        element.each_child(&["Clip"], |child| {
            layer
                .clips
                .extend(child.require("filename").and_then(|name| self.clip(child, name, stream)));
        });
        (layer, stream)
    }

    fn clip(&mut self, element: &Element, filename: String, stream: bool) -> Option<Clip> {
        if let Some(clip) = self.given_clips.get(&filename) {
            return Some(clip.clone());
        }
        let key = (self.find_file(element, &filename)?, stream);
        if !self.clips.contains_key(&key) {
            let clip = if stream { Clip::stream(&key.0) } else { Clip::load(&key.0) };
            self.scene
                .streams
                .extend(stream.then(|| (key.0.clone(), element.location_of("filename"))));
            let playable = |clip: Clip| {
                clip.check_playable()
                    .map(|()| clip)
                    .map_err(|cause| crate::Error::file(&key.0, cause))
            };
            self.clips.insert(
                key.clone(),
                clip.and_then(playable)
                    .map_err(|error| element.report_at("filename", error))
                    .ok()?,
            );
        }
        self.clips.get(&key).cloned()
    }

    pub(super) fn control(&mut self, element: &mut Element, sound: Option<&Name>) {
        let scoped = |name: Name| match sound {
            Some(sound) => Name { text: format!("{}/{}", sound.text, name.text), ..name },
            None => name,
        };
        let name = self.define("Control", element.require_name("name").map(scoped));
        let mut control = Control::default();
        element.each_child(&["Pitch", "Pan", "Volume", "LowPass", "Send"], |child| {
            let (mut keys, problems) = (Vec::new(), self.log.len());
            child.each_child(&["Keyframe"], |key| {
                keys.extend(key.require("input").zip(key.require("output")))
            });
            let curve = match child.tag() {
                "Pitch" => &mut control.pitch,
                "Pan" => &mut control.pan,
                "Volume" => &mut control.volume,
                "LowPass" => &mut control.low_pass,
                _ => &mut control.send,
            };
            if curve.is_some() {
                child.report(format!("a control has only one <{}>", child.tag()));
            } else if !keys.is_empty() {
                *curve = child.check(Curve::new(keys));
            } else if self.log.len() == problems {
                child.lacks(&["Keyframe"], "at least one <Keyframe>");
            }
        });
        element.check(control.validate());
        add(&mut self.scene.controls, name, Some(control));
    }

    pub(super) fn bus(&mut self, element: &mut Element) {
        let name = self.define("Bus", element.require_name("name"));
        let mut bus = Bus::default();
        adjust!(element, bus: Bus { "volume" => volume, "send" => send });
        add(
            &mut self.scene.buses,
            name,
            Some(BusEntry {
                bus,
                parent: element.reference("parent", "Bus"),
                reverb: element.reference("reverb", "Reverb"),
            }),
        );
    }

    pub(super) fn reverb(&mut self, element: &mut Element) {
        let name = self.define("Reverb", element.require_name("name"));
        let is_measured = element.has("filename");
        let (filename, decay) = (
            element.get::<String>("filename"),
            element.get_valid("decay", |decay| Reverb::synthetic(decay).validate()),
        );
        let mut stamp = None;
        let source = match filename {
            Some(filename) if self.given_clips.contains_key(&filename) => {
                Some(Reverb::measured(self.given_clips[&filename].clone()))
            }
            Some(filename) => self.find_file(element, &filename).map(|path| {
                stamp = crate::scene::responses::stamp(&path);
                Reverb::file(path)
            }),
            None => decay.map(Reverb::synthetic),
        };
        // The file is read once, after the settings have been checked.
        let mut reverb = Reverb::synthetic(1.0);
        adjust!(element, reverb: Reverb {
            "volume" => volume,
            "predelay" => predelay,
            "damping" => damping,
            "trim" => trim,
            "normalize" => normalize,
        });
        use FourChannels::{AmbiX, BFormat, Quad, TrueStereo};
        reverb.layout = element.choice(
            "layout",
            &[("bformat", BFormat), ("ambix", AmbiX), ("true-stereo", TrueStereo), ("quad", Quad)],
        );

        if !is_measured && !element.has("decay") {
            return element.lacks(&["filename", "decay"], "`filename` or `decay`");
        }
        let (foreign, kind) = if is_measured {
            (&["decay", "damping"][..], "synthetic")
        } else {
            (&["trim", "normalize", "layout"][..], "measured")
        };
        for attribute in foreign.iter().filter(|attribute| element.has(attribute)) {
            element.report_at(
                attribute,
                format!("`{attribute}` is for a {kind} reverb, and this is not one"),
            );
        }
        let Some(source) = source.filter(|_| reverb.layout.is_some() == element.has("layout"))
        else {
            return;
        };
        reverb.source = source.source;
        let checked = element.check(reverb.checked_response());
        let definition = checked.is_some().then_some((reverb, stamp));
        if let (Some(name), Some(Some(response))) = (&name, checked) {
            self.scene.responses.keep(&name.text, response);
        }
        add(&mut self.scene.reverbs, name, definition);
    }
}
