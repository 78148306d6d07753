//! Roomtone inside [Firewheel](firewheel): its reverb and its whole engine as nodes.
//!
//! ```
//! use firewheel::FirewheelContext;
//! use roomtone::{Config, Engine, Reverb};
//! use roomtone_firewheel::{Preset, RendererNode, ReverbNode};
//!
//! let mut graph = FirewheelContext::new(Default::default());
//! let (engine, renderer) = Engine::new(Config::default())?;
//! let source = graph.add_node(RendererNode::new(renderer), None).unwrap();
//! let hall = Preset::new(&Reverb::synthetic(2.0))?;
//! let reverb = graph.add_node(ReverbNode::new(hall), None).unwrap();
//! graph.connect(source, reverb, &[(0, 0), (1, 1)], false)?;
//! graph.connect(reverb, graph.graph_out_node_id(), &[(0, 0), (1, 1)], false)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Both follow the stream's sample rate when it changes, and neither allocates while processing.
#![forbid(unsafe_code)]

mod renderer;
mod reverb;

pub use renderer::RendererNode;
pub use reverb::{ReverbConfig, ReverbNode, ReverbNodePatch};
pub use roomtone_host::Preset;
