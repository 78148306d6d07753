//! The shell and stylesheet of every page that the command writes. A page fetches nothing.

use anyhow::Result;
/// Makes text safe between tags, and in a quoted attribute.
pub use html_escape::encode_quoted_attribute as escape;
use serde::Serialize;

/// `title` and `subtitle` are text. The rest is markup and code, written as it is.
#[derive(Default)]
pub struct Page<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    /// Added to the shared stylesheet.
    pub style: &'a str,
    pub body: &'a str,
    /// Run in order, after the body has loaded.
    pub scripts: &'a [&'a str],
}

impl Page<'_> {
    pub fn render(&self) -> String {
        format!(
            include_str!("shell.html"),
            title = escape(self.title),
            subtitle = escape(self.subtitle),
            shared_style = include_str!("style.css"),
            style = self.style,
            body = self.body,
            scripts = self.scripts.join("\n"),
            version = env!("CARGO_PKG_VERSION"),
        )
    }
}

/// An element that holds `value` as JSON, for a script to parse.
pub fn data(id: &str, value: &impl Serialize) -> Result<String> {
    // In JSON a `<` can only be in a string, and without one nothing can end the element.
    let json = serde_json::to_string(value)?.replace('<', "\\u003c");
    Ok(format!("<script type=\"application/json\" id=\"{}\">{json}</script>\n", escape(id)))
}
