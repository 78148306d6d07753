//! `Sound`, `Control`, `Bus` and `Reverb`.

use super::{Parser, add};
use crate::scene::element::Element;
use crate::scene::{BusEntry, Name};
use crate::{Bus, Clip, Control, Curve, FourChannels, Layer, Limit, Reverb, Sound};

impl Parser<'_> {
    pub(super) fn sound(&mut self, element: &mut Element) {
        let name = self.define("Sound", element.require_name("name"));
        let mut sound = Sound::default();
        element.set("volume", &mut sound.volume);
        element.set("pitch", &mut sound.pitch);
        element.set("semitoneChange", &mut sound.semitone_change);
        element.set("pan", &mut sound.pan);
        element.set("lowPass", &mut sound.low_pass);
        element.set("send", &mut sound.send);
        element.set("loop", &mut sound.looping);
        element.set("sustain", &mut sound.sustain);
        element.set("randomSemitones", &mut sound.random_semitones);
        element.set("randomVolume", &mut sound.random_volume);
        element.set("minDistance", &mut sound.min_distance);
        element.set("maxDistance", &mut sound.max_distance);
        element.set("radius", &mut sound.radius);
        element.set("doppler", &mut sound.doppler);
        element.set("zoomFadeIn", &mut sound.zoom_fade_in);
        element.set("zoomFadeOut", &mut sound.zoom_fade_out);
        element.set("maxInstances", &mut sound.max_instances);
        element.set("mergeCeiling", &mut sound.merge_ceiling);
        element.set("priority", &mut sound.priority);
        element.set("shake", &mut sound.shake);
        element.set("shakeDuration", &mut sound.shake_duration);
        let limits = [
            ("reject", Limit::Reject),
            ("oldest", Limit::Oldest),
            ("quietest", Limit::Quietest),
            ("merge", Limit::Merge),
        ];
        sound.limit = element.choice("limit", &limits).unwrap_or_default();
        if element.has("limit") && !element.has("maxInstances") {
            element.report_at("limit", "`limit` does nothing without `maxInstances`");
        }

        let problems = self.log.len();
        let (own, stream) = self.layer(element, &Layer::random([]), false);
        if !own.clips.is_empty() {
            sound.layers.push(own.clone());
        }
        element.each_child(&["Layer"], |child| {
            let (mut layer, _) = self.layer(child, &own, stream);
            child.set("volume", &mut layer.volume);
            child.set("zoomFadeIn", &mut layer.zoom_fade_in);
            child.set("zoomFadeOut", &mut layer.zoom_fade_out);
            if self.log.len() == problems && child.check(layer.validate()).is_some() {
                sound.layers.push(layer);
            }
        });
        if sound.layers.is_empty() && self.log.len() == problems {
            element.report("<Sound> needs `filename`, or a <Layer> or <Clip>");
        }
        if !sound.looping
            && sound.layers.iter().any(|layer| layer.loop_start.or(layer.loop_end).is_some())
        {
            element.report("loop points do nothing without loop=\"1\"");
        }
        element.each_child(&["Control"], |child| self.control(child, name.as_ref()));
        let bus = element.name("bus");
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
            } else if self.log.len() == problems {
                *curve = child.check(Curve::new(keys));
            }
        });
        element.check(control.validate());
        add(&mut self.scene.controls, name, Some(control));
    }

    pub(super) fn bus(&mut self, element: &mut Element) {
        let name = self.define("Bus", element.require_name("name"));
        let mut bus = Bus::default();
        element.set("volume", &mut bus.volume);
        element.set("send", &mut bus.send);
        element.check(bus.validate());
        add(
            &mut self.scene.buses,
            name,
            Some(BusEntry { bus, parent: element.name("parent"), reverb: element.name("reverb") }),
        );
    }

    pub(super) fn reverb(&mut self, element: &mut Element) {
        let name = self.define("Reverb", element.require_name("name"));
        let is_measured = element.has("filename");
        let (filename, decay) = (element.get::<String>("filename"), element.get("decay"));
        let mut stamp = None;
        let source = match filename {
            Some(filename) if self.given_clips.contains_key(&filename) => {
                Some(Reverb::measured(self.given_clips[&filename].clone()))
            }
            Some(filename) => self.find_file(element, &filename).map(|path| {
                stamp =
                    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
                Reverb::file(path)
            }),
            None => decay.map(Reverb::synthetic),
        };
        let mut reverb = source.clone().unwrap_or(Reverb::synthetic(1.0));
        element.set("volume", &mut reverb.volume);
        element.set("predelay", &mut reverb.predelay);
        element.set("damping", &mut reverb.damping);
        element.set("trim", &mut reverb.trim);
        element.set("normalize", &mut reverb.normalize);
        use FourChannels::{AmbiX, BFormat, Quad, TrueStereo};
        reverb.layout = element.choice(
            "layout",
            &[("bformat", BFormat), ("ambix", AmbiX), ("true-stereo", TrueStereo), ("quad", Quad)],
        );

        if !is_measured && !element.has("decay") {
            return element.report("<Reverb> needs `filename` or `decay`");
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
        let is_readable = source.is_some() && reverb.layout.is_some() == element.has("layout");
        if is_readable && element.check(reverb.validate()).is_some() {
            add(&mut self.scene.reverbs, name, Some((reverb, stamp)));
        }
    }
}
