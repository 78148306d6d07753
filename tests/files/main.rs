//! Everything that reads a file. Ignored tests need ffmpeg, or the folder in `ROOMTONE_TEST_DATA`.
#![cfg(feature = "files")]

mod codecs;
mod limits;
mod manual;
mod problems;
mod reload;
mod scenes;
mod sounds;
mod support;
