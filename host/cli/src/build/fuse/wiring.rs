//! Follows a component's instantiations, to learn which definition each import and index stands for.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use wasmparser::{CanonicalFunction, CanonicalOption, ExternalKind, FuncType, InstantiationArg, TypeRef};

use super::module::Module;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Function,
    Table,
    Memory,
    Global,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    /// One of [`Wiring::host_functions`].
    Host(usize),
    /// `index` counts the module's own definitions of that kind, without its imports.
    Defined { instance: usize, kind: Kind, index: usize },
}

impl Item {
    pub fn kind(self) -> Kind {
        if let Self::Defined { kind, .. } = self { kind } else { Kind::Function }
    }
}

/// What each index means, for each kind of item.
#[derive(Default)]
pub struct Indexes([Vec<Item>; 4]);

impl Indexes {
    pub fn get(&self, kind: Kind, index: u32) -> Result<Item> {
        self.0[kind as usize].get(index as usize).copied().context("an index is out of range")
    }

    fn exported(&self, kind: ExternalKind, index: u32) -> Result<Item> {
        match kind {
            ExternalKind::Func => self.get(Kind::Function, index),
            ExternalKind::Table => self.get(Kind::Table, index),
            ExternalKind::Memory => self.get(Kind::Memory, index),
            ExternalKind::Global => self.get(Kind::Global, index),
            other => bail!("it exports a {other:?}"),
        }
    }

    fn push(&mut self, item: Item) {
        self.0[item.kind() as usize].push(item);
    }
}

pub struct Instance {
    pub module: usize,
    /// What each of the module's imports is given.
    pub imported: Vec<Item>,
    pub indexes: Indexes,
}

#[derive(Default)]
pub struct Wiring<'a> {
    pub modules: Vec<Module<'a>>,
    pub host_functions: Vec<CanonicalFunction>,
    /// The component's core items.
    pub indexes: Indexes,
    /// The instances that become one.
    pub fused: Vec<Instance>,
    /// The host functions that they import.
    pub imports: Vec<(usize, FuncType)>,
    /// These import host functions that need the memory, and so cannot be part of the module that defines it.
    pub late: Vec<Instance>,
    exports: Vec<HashMap<&'a str, Item>>,
}

impl<'a> Wiring<'a> {
    pub fn host_function(&mut self, function: CanonicalFunction) {
        self.indexes.push(Item::Host(self.host_functions.len()));
        self.host_functions.push(function);
    }

    pub fn alias(&mut self, instance: u32, name: &str) -> Result<()> {
        let item = self.export(instance, name)?;
        self.indexes.push(item);
        Ok(())
    }

    pub fn instance(&mut self, instance: wasmparser::Instance<'a>) -> Result<()> {
        let exports = match instance {
            wasmparser::Instance::Instantiate { module_index, args } => {
                self.instantiate(module_index as usize, &args)?
            }
            wasmparser::Instance::FromExports(exports) => named(&exports, &self.indexes)?,
        };
        self.exports.push(exports);
        Ok(())
    }

    fn instantiate(&mut self, module_index: usize, arguments: &[InstantiationArg]) -> Result<HashMap<&'a str, Item>> {
        let module = self.modules.get(module_index).context("it instantiates an imported module")?;
        let mut instance = Instance { module: module_index, imported: Vec::new(), indexes: Indexes::default() };
        for import in &module.imports {
            let argument = arguments.iter().find(|argument| argument.name == import.module);
            let item = self.export(argument.context("an import is not given")?.index, import.name)?;
            instance.imported.push(item);
            instance.indexes.push(item);
        }
        if instance.imported.iter().any(|item| self.needs_memory(*item)) {
            self.late.push(instance);
            return Ok(HashMap::new());
        }

        for (import, item) in module.imports.iter().zip(&instance.imported) {
            if let (TypeRef::Func(signature), Item::Host(function)) = (import.ty, *item)
                && self.imports.iter().all(|(known, _)| *known != function)
            {
                self.imports.push((function, module.types[signature as usize].clone()));
            }
        }
        let counts = [
            (Kind::Function, module.bodies.len()),
            (Kind::Table, module.tables.len()),
            (Kind::Memory, module.memories.len()),
            (Kind::Global, module.globals.len()),
        ];
        for (kind, count) in counts {
            (0..count)
                .for_each(|index| instance.indexes.push(Item::Defined { instance: self.fused.len(), kind, index }));
        }
        let exports = named(&module.exports, &instance.indexes)?;
        self.fused.push(instance);
        Ok(exports)
    }

    fn export(&self, instance: u32, name: &str) -> Result<Item> {
        let found = self.exports.get(instance as usize).and_then(|exports| exports.get(name));
        found.copied().with_context(|| format!("{name} comes from a module that cannot be linked in"))
    }

    fn needs_memory(&self, item: Item) -> bool {
        let Item::Host(function) = item else { return false };
        matches!(&self.host_functions[function], CanonicalFunction::Lower { options, .. }
            if options.iter().any(|option| matches!(option, CanonicalOption::Memory(_))))
    }
}

fn named<'a>(exports: &[wasmparser::Export<'a>], indexes: &Indexes) -> Result<HashMap<&'a str, Item>> {
    exports.iter().map(|export| Ok((export.name, indexes.exported(export.kind, export.index)?))).collect()
}
