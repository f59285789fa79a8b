//! One skill's row in an index: how it is written, and how it is read in place.

use std::fmt;

use crate::{
    Place, Skill,
    packed::{Word, number, word},
    prompt::one_line,
};

/// The Agent Skills limit on a description. A longer one is cut in the catalogue.
const MAX_DESCRIPTION: usize = 1024;
const MAX_NAME: usize = 80;

const CONTRIBUTION: usize = 0;
const SURFACES: usize = 1;
const SPECIFICITY: usize = 2;
const HAS_PERSONA: usize = 3;
// Each of these columns is where a text starts, and the next is where it ends.
const SCOPE: usize = 4;
const KEY: usize = 7;
const ID: usize = 8;
const NAME: usize = 9;
const DESCRIPTION: usize = 10;
const CHIPS: usize = 11;

pub(crate) type Row = [Word; CHIPS + 2];

/// Appends the row's texts to `texts`.
pub(crate) fn write_row(contribution: usize, key: &str, approved: bool, skill: &Skill, texts: &mut Vec<u8>) -> Row {
    let surfaces = skill.surfaces.as_ref().map_or(u32::MAX, |some| some.iter().fold(0, |bits, one| bits | one.bit()));
    let mut row = Row::default();
    row[CONTRIBUTION] = word(contribution);
    row[SURFACES] = surfaces.to_le_bytes();
    row[SPECIFICITY] = skill.scope.specificity().to_le_bytes();
    row[HAS_PERSONA] = word((skill.persona.is_some() && (approved || !skill.scope.is_global())).into());
    row[SCOPE] = word(texts.len());
    let name = one_line(skill.name.as_deref().unwrap_or(&skill.id), MAX_NAME);
    let description = one_line(&skill.description, MAX_DESCRIPTION);
    let chips: String = skill.quick_chips.iter().map(|chip| chip.replace('\0', "") + "\0").collect();
    let columns = skill.scope.keys().into_iter().chain([key, &skill.id, &name, &description, &chips]);
    for (end, text) in row[SCOPE + 1..].iter_mut().zip(columns) {
        texts.extend_from_slice(text.as_bytes());
        *end = word(texts.len());
    }
    row
}

/// What an [`Index`](crate::Index) knows of a skill. The rest is in its contribution.
///
/// It displays as its catalogue line, without a line break.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub(crate) row: &'a Row,
    pub(crate) texts: &'a [u8],
}

impl<'a> Entry<'a> {
    /// Its position among the contributions that the index was built from.
    pub fn contribution(&self) -> usize {
        number(self.row[CONTRIBUTION])
    }

    /// `<contributor>/<id>`: unique, and the same whatever other plugins are loaded.
    pub fn key(&self) -> &'a str {
        self.text(KEY)
    }

    pub fn contributor(&self) -> &'a str {
        self.key().split('/').next().unwrap_or_default()
    }

    pub fn id(&self) -> &'a str {
        self.text(ID)
    }

    /// The name, or else the id, on one line.
    pub fn name(&self) -> &'a str {
        self.text(NAME)
    }

    /// The description on one line.
    pub fn description(&self) -> &'a str {
        self.text(DESCRIPTION)
    }

    pub fn quick_chips(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text(CHIPS).split_terminator('\0')
    }

    /// Whether the skill names the place's surface, and every key of its scope equals the place's.
    pub fn applies(&self, place: &Place) -> bool {
        let Some((surface, scope)) = &place.0 else { return true };
        let key_fits = |(rank, given): (usize, &&str)| {
            let needed = self.bytes(SCOPE + rank);
            needed.is_empty() || needed == given.as_bytes()
        };
        u32::from_le_bytes(self.row[SURFACES]) & surface.bit() != 0
            && (self.specificity() == 0 || scope.keys().iter().enumerate().all(key_fits))
    }

    pub(crate) fn specificity(&self) -> usize {
        number(self.row[SPECIFICITY])
    }

    pub(crate) fn has_persona(&self) -> bool {
        number(self.row[HAS_PERSONA]) != 0
    }

    fn bytes(&self, column: usize) -> &'a [u8] {
        self.texts.get(number(self.row[column])..number(self.row[column + 1])).unwrap_or_default()
    }

    fn text(&self, column: usize) -> &'a str {
        str::from_utf8(self.bytes(column)).unwrap_or_default()
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "- {}", self.key())?;
        if self.name() != self.id() && !self.name().is_empty() {
            write!(out, " ({})", self.name())?;
        }
        write!(out, ": {}", self.description())
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.key())
    }
}
