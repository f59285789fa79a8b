//! Writes the component around the one module, defining each core item where it is first needed.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};
use wasm_encoder::{
    Alias, CanonicalFunctionSection, CanonicalOption, Component, ComponentAliasSection, ComponentSection,
    ComponentSectionId, ExportKind, InstanceSection, ModuleArg, ModuleSection, RawSection,
    reencode::{ReencodeComponent, RoundtripReencoder},
};
use wasmparser::CanonicalFunction;

use super::{
    Step,
    merge::Merger,
    wiring::{Item, Kind, Wiring},
};

/// It follows the instance that holds its imports.
const MERGED_INSTANCE: u32 = 1;

pub struct Writer<'a> {
    wiring: &'a Wiring<'a>,
    merger: Merger<'a>,
    /// All that follows the modules.
    sections: Vec<u8>,
    indexes: HashMap<Item, u32>,
    counts: [u32; 4],
    instances: u32,
}

impl<'a> Writer<'a> {
    pub fn new(wiring: &'a Wiring<'a>) -> Self {
        let (sections, indexes, counts, instances) = Default::default();
        Self { wiring, merger: Merger::new(wiring), sections, indexes, counts, instances }
    }

    pub fn write(mut self, steps: Vec<Step>) -> Result<Vec<u8>> {
        for step in steps {
            match step {
                Step::Copy(id, data) => self.add(&RawSection { id, data }),
                Step::Alias(alias) => {
                    self.add(ComponentAliasSection::new().alias(RoundtripReencoder.component_alias(alias)?))
                }
                Step::Lift(function) => {
                    // By now the component has defined every import that the modules use.
                    if self.instances == 0 {
                        self.instantiate_all()?;
                    }
                    self.canonical(&function)?;
                }
            }
        }
        let mut component = Component::new();
        component.section(&ModuleSection(&self.merger.finish()?));
        for instance in &self.wiring.late {
            let (id, data) = (ComponentSectionId::CoreModule.into(), self.wiring.modules[instance.module].bytes);
            component.section(&RawSection { id, data });
        }
        Ok([component.finish(), self.sections].concat())
    }

    fn instantiate_all(&mut self) -> Result<()> {
        let wiring = self.wiring;
        let positions = wiring.imports.iter().enumerate();
        let imports = positions.map(|(position, (function, _))| (position.to_string(), Item::Host(*function)));
        self.instantiate(0, [("", imports.collect())].into())?;

        for (instance, module) in wiring.late.iter().zip(1..) {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for (import, item) in wiring.modules[instance.module].imports.iter().zip(&instance.imported) {
                groups.entry(import.module).or_default().push((import.name.into(), *item));
            }
            self.instantiate(module, groups)?;
        }
        Ok(())
    }

    fn instantiate(&mut self, module: u32, imports: BTreeMap<&str, Vec<(String, Item)>>) -> Result<()> {
        let (mut section, mut arguments) = (InstanceSection::new(), Vec::new());
        for (group, items) in imports {
            let items = items.into_iter().map(|(name, item)| Ok((name, export_kind(item), self.index(item)?)));
            let items = items.collect::<Result<Vec<_>>>()?;
            arguments.push((group, ModuleArg::Instance(self.instances + section.len())));
            section.export_items(items);
        }
        self.instances += section.instantiate(module, arguments).len();
        self.add(&section);
        Ok(())
    }

    fn index(&mut self, item: Item) -> Result<u32> {
        if let Some(index) = self.indexes.get(&item) {
            return Ok(*index);
        }
        if let Item::Host(function) = item {
            self.canonical(&self.wiring.host_functions[function])?;
        } else {
            let kind = export_kind(item);
            let name = &self.merger.export(item, kind);
            self.add(ComponentAliasSection::new().alias(Alias::CoreInstanceExport {
                instance: MERGED_INSTANCE,
                kind,
                name,
            }));
        }
        let count = &mut self.counts[item.kind() as usize];
        self.indexes.insert(item, *count);
        *count += 1;
        Ok(*count - 1)
    }

    fn translate(&mut self, kind: Kind, index: u32) -> Result<u32> {
        self.index(self.wiring.indexes.get(kind, index)?)
    }

    fn canonical(&mut self, function: &CanonicalFunction) -> Result<()> {
        let mut section = CanonicalFunctionSection::new();
        match function {
            CanonicalFunction::Lift { core_func_index, type_index, options } => {
                section.lift(self.translate(Kind::Function, *core_func_index)?, *type_index, self.options(options)?)
            }
            CanonicalFunction::Lower { func_index, options } => section.lower(*func_index, self.options(options)?),
            CanonicalFunction::ResourceDrop { resource } => section.resource_drop(*resource),
            other => bail!("it uses {other:?}"),
        };
        self.add(&section);
        Ok(())
    }

    fn options(&mut self, options: &[wasmparser::CanonicalOption]) -> Result<Vec<CanonicalOption>> {
        use wasmparser::CanonicalOption as Read;
        let translate = |option: &Read| {
            Ok(match *option {
                Read::UTF8 => CanonicalOption::UTF8,
                Read::Memory(index) => CanonicalOption::Memory(self.translate(Kind::Memory, index)?),
                Read::Realloc(index) => CanonicalOption::Realloc(self.translate(Kind::Function, index)?),
                Read::PostReturn(index) => CanonicalOption::PostReturn(self.translate(Kind::Function, index)?),
                other => bail!("it uses {other:?}"),
            })
        };
        options.iter().map(translate).collect()
    }

    fn add(&mut self, section: &impl ComponentSection) {
        section.append_to_component(&mut self.sections);
    }
}

fn export_kind(item: Item) -> ExportKind {
    match item.kind() {
        Kind::Function => ExportKind::Func,
        Kind::Table => ExportKind::Table,
        Kind::Memory => ExportKind::Memory,
        Kind::Global => ExportKind::Global,
    }
}
