//! Every contest, with its bar and its aim.

mod convolution;
mod files;
mod scenes;
mod voices;

use std::path::PathBuf;

use anyhow::Result;
use roomtone::{Speakers, Tier};
use roomtone_workloads::{Convolution, Group, Reverbs, Setup, Style, Voices, catalogue};

use crate::openal::OpenAl;
use crate::table::Goal::{Faster, Percent};
use crate::table::{Goal, Row};
use voices::Engine::{Kira, OpenAlSoft};

/// No slower than the best peer.
const PAR: Goal = Faster(1.0, None);

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Suite {
    /// The project's speed targets
    Targets,
    /// Rooms on one thread and on several, with more cores simulated
    Scaling,
    /// Unusual sizes and formats, each against the best peer that can do it
    Grid,
}

/// What every contest is given.
pub struct Venue {
    pub setup: Setup,
    pub rounds: usize,
    pub openal: Result<OpenAl>,
    pub data: Option<PathBuf>,
    pub roomtone: Option<PathBuf>,
}

type Run = Box<dyn Fn(&str, &Venue) -> Result<Vec<Row>>>;

pub struct Contest {
    pub suite: Suite,
    pub name: String,
    pub run: Run,
}

struct List(Suite, Vec<Contest>);

impl List {
    fn add(
        &mut self,
        name: impl Into<String>,
        run: impl Fn(&str, &Venue) -> Result<Vec<Row>> + 'static,
    ) {
        self.1.push(Contest { suite: self.0, name: name.into(), run: Box::new(run) });
    }
}

pub fn all() -> Vec<Contest> {
    [targets(), scaling(), grid()].into_iter().flat_map(|list| list.1).collect()
}

fn targets() -> List {
    let mut list = List(Suite::Targets, Vec::new());
    for (count, seconds, block) in [
        (1, 1, 128),
        (1, 3, 128),
        (1, 1, 512),
        (1, 3, 512),
        (8, 1, 128),
        (8, 3, 128),
        (8, 1, 512),
        (8, 3, 512),
        (32, 2, 512),
    ] {
        list.add(format!("convolve/{count}x{seconds}s/{block}"), move |name, venue| {
            let work = Convolution::new(count, seconds.into(), block);
            let zita = if count == 1 { Faster(3.0, Some(5.0)) } else { Faster(2.0, Some(3.0)) };
            convolution::against_each(name, venue, &work, [zita, Faster(4.0, Some(8.0))])
        });
    }
    list.add("threshold/measured-rooms", convolution::threshold);
    for count in [64, 1_024] {
        for style in Style::ALL {
            let goal =
                if style == Style::Sinc { Faster(2.0, Some(4.0)) } else { Faster(4.0, Some(8.0)) };
            let mut peers = vec![(OpenAlSoft, goal)];
            peers.extend(
                ((count, style) == (1_024, Style::Cubic)).then_some((Kira, Faster(10.0, None))),
            );
            list.add(format!("voices/{count}/{}", style.name()), move |name, venue| {
                voices::against(name, venue, &Voices::new(count, style), venue.setup, &peers)
            });
        }
    }
    for case in catalogue().into_iter().filter(|case| case.group == Group::Scene) {
        let goal = match &*case.name {
            "buses/32-reverbs-1024-voices" => Faster(1.6, Some(1.9)),
            "buses/32-reverbs" => Faster(1.5, None),
            _ => Faster(0.95, Some(1.0)),
        };
        list.add(format!("threads/{}", case.name), move |name, venue| {
            scenes::two_threads(name, venue, &case, goal)
        });
    }
    list.add("real-time/house/best", |name, venue| {
        scenes::house_load(name, venue, Percent(4.0, Some(2.0)))
    });
    list.add("real-time/city/update", |name, venue| {
        scenes::city_load(name, venue, Percent(10.0, Some(3.0)))
    });
    list.add("crowd/10000-capped-at-64", scenes::crowd);
    list.add("file/10min-stereo/3s", |name, venue| {
        files::convolve(name, venue, 3, Faster(2.0, Some(4.0)))
    });
    list
}

fn scaling() -> List {
    let mut list = List(Suite::Scaling, Vec::new());
    for (tier, reverbs) in
        [(Tier::Base, "2-mono"), (Tier::Better, "8-mono"), (Tier::Best, "8-stereo")]
    {
        list.add(format!("scaling/{reverbs}"), move |name, venue| {
            scenes::scaling(name, venue, tier)
        });
    }
    list
}

fn grid() -> List {
    let mut list = List(Suite::Grid, Vec::new());
    for seconds in [0.005, 0.25, 30.0] {
        for block in [32, 256, 480, 4_096] {
            list.add(format!("grid/convolve/{seconds}s/{block}"), move |name, venue| {
                convolution::against_best(
                    name,
                    venue,
                    &Convolution::new(1, seconds, block),
                    venue.setup.simd,
                )
            });
        }
    }
    for (seconds, block) in [(0.25, 128), (3.0, 512)] {
        list.add(format!("grid/odd-calls/{seconds}s/{block}"), move |name, venue| {
            let work = Convolution::new(1, seconds, block).in_odd_calls();
            convolution::against_best(name, venue, &work, venue.setup.simd)
        });
    }
    list.add("grid/baseline/convolve/3s/512", |name, venue| {
        convolution::against_best(name, venue, &Convolution::new(1, 3.0, 512), "baseline".parse()?)
    });
    type Change = fn(Setup) -> Result<Setup>;
    let formats: [(&str, Change); 8] = [
        ("baseline", |setup| Ok(Setup { simd: "baseline".parse()?, ..setup })),
        ("44.1kHz", |setup| Ok(Setup { rate: 44_100, ..setup })),
        ("96kHz", |setup| Ok(Setup { rate: 96_000, ..setup })),
        ("7.1.4", |setup| Ok(Setup { speakers: Speakers::Surround714, ..setup })),
        ("headphones", |setup| Ok(Setup { headphones: true, ..setup })),
        ("block-32", |setup| Ok(Setup { block: 32, ..setup })),
        ("block-441", |setup| Ok(Setup { block: 441, ..setup })),
        ("block-4096", |setup| Ok(Setup { block: 4_096, ..setup })),
    ];
    for (format, change) in formats {
        list.add(format!("grid/{format}/voices/64"), move |name, venue| {
            let work = Voices::new(64, Style::Cubic);
            voices::against(name, venue, &work, change(venue.setup)?, &[(OpenAlSoft, PAR)])
        });
    }
    list.add("grid/synthetic-reverb/8", |name, venue| {
        let work = Voices::new(8, Style::Unpitched).through(Reverbs::Synthetic(8));
        voices::against(name, venue, &work, venue.setup, &[(OpenAlSoft, PAR), (Kira, PAR)])
    });
    list.add("grid/load/50-responses", files::load);
    list.add("grid/file/10min-stereo/30s", |name, venue| files::convolve(name, venue, 30, PAR));
    list
}
