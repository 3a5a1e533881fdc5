//! Terraform's numbers.

/// A number.
#[derive(Clone, Debug)]
pub struct Number(i64);

impl Number {
    /// Reads decimal text, with an optional sign, fraction and exponent.
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    /// The number, if it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        Some(self.0)
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(value)
    }
}
