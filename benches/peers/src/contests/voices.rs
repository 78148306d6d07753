//! The whole engine against OpenAL Soft and kira. Each time is an update and a render together,
//! since the others do much of an update's work as they render.

use anyhow::{Context, Result, anyhow};
use roomtone_benches::kira::Kira;
use roomtone_workloads::{Reverbs, Setup, Style, Voices, Workload};

use super::Venue;
use crate::check::{self, record};
use crate::race::race;
use crate::table::{Goal, Row, time};

const DRY: Reverbs = Reverbs::Synthetic(0);

#[derive(Clone, Copy, Debug)]
pub enum Engine {
    Roomtone,
    OpenAlSoft,
    Kira,
}

impl Engine {
    fn play(
        self,
        venue: &Venue,
        work: &Voices,
        setup: Setup,
    ) -> Result<(String, Box<dyn Workload>)> {
        Ok(match self {
            Self::Roomtone => ("Roomtone".into(), Box::new(work.scene(setup)?)),
            Self::Kira => ("kira".into(), Box::new(Kira::new(work, setup)?)),
            Self::OpenAlSoft => {
                venue.openal.as_ref().map_err(|it| anyhow!("{it:#}"))?.play(work, setup)?
            }
        })
    }

    fn checked(
        self,
        venue: &Venue,
        work: &Voices,
        setup: Setup,
    ) -> Result<(String, Box<dyn Workload>)> {
        let listen =
            |work: &Voices| anyhow::Ok(record(&mut *self.play(venue, work, setup)?.1, setup));
        let (name, mut workload) = self.play(venue, work, setup)?;
        let second = record(&mut *workload, setup);
        if work.reverbs == DRY {
            check::voices(work, setup, &second)?;
        } else {
            let dry = work.clone().through(DRY);
            let mut player = self.play(venue, &dry, setup)?.1;
            // Roomtone's scenes start warmed up, the wet one for longer. Bring them into step.
            if let Self::Roomtone = self {
                let blocks = |work: &Voices| {
                    (work.warm_up_seconds() / setup.period().as_secs_f64()).ceil() as usize
                };
                for _ in blocks(&dry)..blocks(work) {
                    player.step();
                }
            }
            let dry_second = record(&mut *player, setup);
            check::voices(&dry, setup, &dry_second)?;
            check::reverberant(&second, &dry_second)?;
        }
        if work.style == Style::Sinc {
            let tone = Voices::test_tone(Style::Sinc);
            check::clean(&tone, setup, &listen(&tone)?)?;
        }
        Ok((name, workload))
    }
}

pub fn against(
    name: &str,
    venue: &Venue,
    work: &Voices,
    setup: Setup,
    peers: &[(Engine, Goal)],
) -> Result<Vec<Row>> {
    let checked =
        |engine: Engine| engine.checked(venue, work, setup).with_context(|| format!("{engine:?}"));
    let (_, mut ours) = checked(Engine::Roomtone)?;
    let row = |&(peer, goal): &(Engine, Goal)| {
        let (against, mut theirs) = checked(peer)?;
        let turns = race(&mut [&mut *ours, &mut *theirs], 8, venue.rounds);
        let note = format!(" (update {})", time(turns[0].update()));
        Ok(Row { note, ..Row::new(name, turns[0].wall(), against, turns[1].wall(), goal) })
    };
    peers.iter().map(row).collect()
}
