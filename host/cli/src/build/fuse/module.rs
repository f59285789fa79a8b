//! The parts of one core module.

use anyhow::{Result, bail};
use wasmparser::{Data, Element, Export, FuncType, FunctionBody, Global, Import, MemoryType, Parser, Payload, Table};

#[derive(Default)]
pub struct Module<'a> {
    pub bytes: &'a [u8],
    pub types: Vec<FuncType>,
    pub imports: Vec<Import<'a>>,
    /// The type of each of `bodies`.
    pub signatures: Vec<u32>,
    pub bodies: Vec<FunctionBody<'a>>,
    pub tables: Vec<Table<'a>>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<Global<'a>>,
    pub exports: Vec<Export<'a>>,
    pub elements: Vec<Element<'a>>,
    pub data: Vec<Data<'a>>,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut module = Self { bytes, ..Self::default() };
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::TypeSection(section) => module.types = all(section.into_iter_err_on_gc_types())?,
                Payload::ImportSection(section) => module.imports = all(section.into_imports())?,
                Payload::FunctionSection(section) => module.signatures = all(section)?,
                Payload::TableSection(section) => module.tables = all(section)?,
                Payload::MemorySection(section) => module.memories = all(section)?,
                Payload::GlobalSection(section) => module.globals = all(section)?,
                Payload::ExportSection(section) => module.exports = all(section)?,
                Payload::ElementSection(section) => module.elements = all(section)?,
                Payload::DataSection(section) => module.data = all(section)?,
                Payload::CodeSectionEntry(body) => module.bodies.push(body),
                Payload::StartSection { .. } | Payload::TagSection(_) => bail!("a module has a start function or tags"),
                _ => {}
            }
        }
        Ok(module)
    }
}

fn all<T>(items: impl IntoIterator<Item = wasmparser::Result<T>>) -> wasmparser::Result<Vec<T>> {
    items.into_iter().collect()
}
