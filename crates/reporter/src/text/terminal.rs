//! The colours and width of text for a terminal.

use super::paint::Palette;

pub(crate) const DEFAULT_WIDTH: usize = 100;
/// Below this a quoted line and its label have no room.
pub(crate) const MIN_WIDTH: usize = 40;
/// Keeps quoted lines far from column 65,535, beyond which miette panics.
const MAX_WIDTH: usize = 1_000;

/// What the caller says of the terminal. This crate never asks the real one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terminal {
    pub(crate) palette: Palette,
    width: usize,
}

impl Terminal {
    pub(crate) fn width(self) -> usize {
        self.width
    }

    pub(crate) fn set_width(&mut self, width: usize) {
        self.width = width.clamp(MIN_WIDTH, MAX_WIDTH);
    }
}

impl Default for Terminal {
    fn default() -> Self {
        Self {
            palette: Palette::new(false),
            width: DEFAULT_WIDTH,
        }
    }
}
